//! An obstacle in words: what the node has against the pod, the lines on both sides, and what would remove it.

pub mod of_component;

use super::{cures, slips};
use crate::model::wording::{counted, joined, listed};
use crate::model::{
    Amount, Cluster, Label, Miss, Node, NodeTerm, Operator, Place, PodTerm, Quantity, Requirement, Steps, Suggestion,
    Taint, Workload,
};
use crate::placement::Obstacle;
use crate::source::{HIDDEN, Span, spelling};

#[derive(Default)]
pub struct Cause {
    /// What is so of the node; the same for nodes that fail alike.
    pub text: String,
    /// The lines of the pod, and those of the cluster.
    pub asked: Vec<Place>,
    pub given: Vec<Place>,
    pub cures: Vec<String>,
    pub suggestion: Option<Suggestion>,
}

impl Cause {
    fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    fn asked(mut self, span: Option<Span>, message: impl Into<String>) -> Self {
        self.asked.extend(span.map(|span| Place::new(span, message)));
        self
    }

    fn given(mut self, span: Option<Span>, message: impl Into<String>) -> Self {
        self.given.extend(span.map(|span| Place::new(span, message)));
        self
    }

    fn cure(mut self, cure: impl Into<Option<String>>) -> Self {
        self.cures.extend(cure.into());
        self
    }
}

pub fn of(cluster: &Cluster, workload: &Workload, node: &Node, obstacle: &Obstacle) -> Vec<Cause> {
    let (pod, name) = (&workload.pod, node.title());
    let cause = match obstacle {
        // The node affinity that names other nodes fails too, and says it better.
        Obstacle::NotNamed => return Vec::new(),
        Obstacle::Selector => return labels(cluster, workload, node),
        Obstacle::Taint => {
            return node
                .taints
                .iter()
                .filter(|taint| taint.repels(&pod.tolerations))
                .map(|own| taint(cluster, workload, node, own))
                .collect();
        }
        Obstacle::Unschedulable => {
            let cordon = node.cordon.as_ref();
            Cause::new("is unschedulable")
                .given(cordon.map(|cordon| cordon.span), format!("{name} is unschedulable"))
                .cure(format!("uncordon {name}"))
        }
        Obstacle::Port { port, holder } => {
            let port = &pod.ports[*port];
            let is_own = *holder.name == *workload.title;
            Cause::new(format!(
                "has the host port {port} taken by {}",
                if is_own { "another of its pods" } else { &holder.name }
            ))
            .asked(port.span, "only one pod on a node can have this port")
            .given(holder.span.filter(|_| !is_own), format!("this holds the port {port}"))
            .cure(format!("drop the host port {port}, or choose another"))
        }
        Obstacle::Room { resource, free } => {
            let (request, size) =
                (Amount::of(&pod.requests, resource), node.room.as_ref().and_then(|room| Amount::of(room, resource)));
            let left = size.map_or_else(
                || format!("{name} has no {resource}"),
                |_| format!("{name} has {} of this free", Quantity::from_units_of(resource, *free)),
            );
            Cause::new(if request.is_some() {
                format!("has too little {resource} left")
            } else {
                "has no room for another pod".to_owned()
            })
            .asked(
                request.and_then(|request| request.span),
                request.map_or_else(String::new, |request| {
                    format!("each pod needs {} {resource} in all", request.quantity)
                }),
            )
            .given(size.map_or(node.listed_at, |size| size.span), left)
        }
        Obstacle::Disk { disk } => {
            let id = &pod.disks[*disk].id;
            Cause::new(format!("has the disk {} in use", id.name))
                .asked(id.span, "two pods on a node can share this only to read")
        }
        Obstacle::ClaimInUse(claim) => {
            Cause::new(format!("cannot use the claim `{}`, which another pod has", claim.name.name))
                .asked(claim.terms.access_modes.span, "this allows one pod in the whole cluster")
                .cure("give each pod a claim of its own".to_owned())
        }
        Obstacle::VolumeLimit { driver, limit } => {
            Cause::new(format!("can attach only {} of {driver}", counted(*limit, "volume")))
        }
        Obstacle::VolumeElsewhere { claim, volume } => {
            let volume = volume.map(|volume| &cluster.storage.volumes[volume]);
            let terms = volume
                .map(|volume| &volume.node_affinity)
                .or(cluster.storage.class_of(claim).map(|class| &class.allowed_topologies));
            let mut cause = Cause::new(format!("is out of reach of the volume of the claim `{}`", claim.name.name));
            cause.asked.extend(pinning(
                cluster,
                terms.map_or(&[], Vec::as_slice),
                &format!("the volume{}", volume.map(|volume| format!(" `{}`", volume.name.name)).unwrap_or_default()),
            ));
            cause.suggestion = terms.and_then(|terms| repinned(cluster, terms));
            cause.cure(format!(
                "let the pod run where the volume of `{}` is, or mend that volume's node affinity",
                claim.name.name
            ))
        }
        Obstacle::NoVolume(claim) => Cause::new(format!("has no volume for the claim `{}`", claim.name.name)),
        Obstacle::NoStorageCapacity(claim) => {
            Cause::new(format!("has no storage published that holds the claim `{}`", claim.name.name))
                .asked(claim.terms.size.span, "the driver reports no room for this")
        }
        Obstacle::VolumeZone { volume } => {
            let volume = &cluster.storage.volumes[*volume].name;
            Cause::new(format!("is outside the zone of the volume `{}`", volume.name))
                .asked(volume.span, "its labels name its zone or region")
        }
        Obstacle::NoTopology { spread } => {
            let key = &pod.spread[*spread].topology;
            let keys = || node.labels.iter().filter(|label| !label.secret).map(|label| &*label.key);
            let meant = spelling::closest(&key.name, keys()).map(|key| format!("did you mean `{key}`?"));
            let suggestion = slips::of_name(key, keys());
            Cause { suggestion, ..Cause::new(format!("has no label `{}` to spread by", key.name)) }
                .asked(key.span, "a node without this label is refused")
                .cure(meant)
                .cure(format!("label the nodes with `{}`, or set `whenUnsatisfiable` to ScheduleAnyway", key.name))
        }
        Obstacle::Skew { spread, here, fewest, domains } => {
            let spread = &pod.spread[*spread];
            let floor = if *domains < spread.min_domains {
                format!("there are fewer than {} domains", spread.min_domains)
            } else {
                format!("another has {fewest}")
            };
            Cause::new(format!(
                "is in a `{}` that has {} while {floor}",
                spread.topology.name,
                counted(*here, "matching pod")
            ))
            .asked(
                spread.topology.span,
                format!("domains may differ by {} at most, even those where no pod can go", spread.max_skew),
            )
            .cure(
                (!spread.honours_taints && cluster.nodes.iter().any(|node| !node.taints.is_empty()))
                    .then(|| "set `nodeTaintsPolicy` to Honor, so that tainted nodes form no domain".to_owned()),
            )
            .cure("raise `maxSkew`, or set `whenUnsatisfiable` to ScheduleAnyway".to_owned())
        }
        Obstacle::Affinity { term } => {
            let term = &pod.affinity[*term];
            let (key, has_key) =
                (&term.topology.name, node.final_labels().any(|label| label.key == term.topology.name));
            Cause::new(if has_key {
                format!("has no pod with {} in its `{key}`", pods(term))
            } else {
                format!("has no label `{key}`")
            })
            .asked(term.topology.span, format!("it must share this with a pod that has {}", pods(term)))
            .cure("run such a pod where this one can go, or make the affinity preferred".to_owned())
        }
        Obstacle::AntiAffinity { term: Some(term) } => {
            let term = &pod.anti_affinity[*term];
            Cause::new(format!("already has a pod with {} in its `{}`", pods(term), term.topology.name))
                .asked(term.topology.span, format!("it cannot share this with a pod that has {}", pods(term)))
                // A term that an operator adds is not written anywhere.
                .cure(
                    term.selector
                        .iter()
                        .flatten()
                        .all(|wanted| wanted.span.is_some())
                        .then(|| "make the anti-affinity preferred".to_owned()),
                )
        }
        Obstacle::AntiAffinity { term: None } => Cause::new("already has one of its pods"),
        Obstacle::Repelled { by, term } => Cause::new("is closed to it by another pod's anti-affinity")
            .given(term.span, format!("{} keeps this pod out of its domain", by.name))
            .cure(format!("narrow the anti-affinity of {}, or add a node outside its domain", by.name)),
    };
    vec![cause]
}

fn pods(term: &PodTerm) -> String {
    term.selector.as_ref().map_or_else(
        || "a selector that is missing".to_owned(),
        |selector| if selector.is_empty() { "any labels".to_owned() } else { joined(selector, ", ") },
    )
}

/// A toleration of the pod's that was meant for the taint, and misses it.
pub fn near_toleration(workload: &Workload, taint: &Taint) -> Option<Place> {
    let is_alike =
        |key: &str| *key == *taint.key || spelling::is_near(key, &taint.key) || renamed(key) == Some(&taint.key);
    let alike = workload.pod.tolerations.iter().filter(|toleration| toleration.key.as_deref().is_some_and(is_alike));
    // Admission gives every pod its tolerations of a node's states.
    let span = alike
        .filter_map(|toleration| toleration.span)
        .next()
        .filter(|_| !taint.secret && !taint.key.starts_with("node.kubernetes.io/"))?;
    Some(Place::new(span, format!("this is a near miss of the taint {taint}")))
}

pub fn toleration_of(taint: &Taint) -> String {
    if taint.secret {
        return format!("{{key: {HIDDEN}, value: {HIDDEN}, effect: {:?}}}", taint.effect);
    }
    let value =
        if taint.value.is_empty() { "operator: Exists".to_owned() } else { format!("value: {:?}", taint.value) };
    format!("{{key: {}, {value}, effect: {:?}}}", taint.key, taint.effect)
}

fn taint(cluster: &Cluster, workload: &Workload, node: &Node, taint: &Taint) -> Cause {
    let cause = Cause::new(format!("has the taint {taint}"));
    // No toleration would put the pod on a node that it passes over for others.
    if !workload.selects(node).is_possible() && cluster.nodes.iter().any(|other| workload.selects(other).is_certain()) {
        return cause;
    }
    // The node controller's taints tell of a state that the node should leave.
    let cure = match taint.key.strip_prefix("node.kubernetes.io/").filter(|_| !taint.secret) {
        Some("unschedulable") => format!("uncordon {}", node.title()),
        Some(state) => format!("bring {} out of the state `{state}`", node.title()),
        None => format!("add the toleration {}", toleration_of(taint)),
    };
    Cause { asked: Vec::from_iter(near_toleration(workload, taint)), ..cause }
        .given(taint.span, format!("{} has this taint, which the pod does not tolerate", node.title()))
        .cure(cure)
}

/// The other name of a label or taint that Kubernetes has renamed.
fn renamed(key: &str) -> Option<&'static str> {
    const NAMES: [[&str; 2]; 6] = [
        ["node-role.kubernetes.io/master", "node-role.kubernetes.io/control-plane"],
        ["beta.kubernetes.io/os", "kubernetes.io/os"],
        ["beta.kubernetes.io/arch", "kubernetes.io/arch"],
        ["beta.kubernetes.io/instance-type", "node.kubernetes.io/instance-type"],
        ["failure-domain.beta.kubernetes.io/zone", "topology.kubernetes.io/zone"],
        ["failure-domain.beta.kubernetes.io/region", "topology.kubernetes.io/region"],
    ];
    NAMES.iter().find_map(|[old, new]| {
        [(old, new), (new, old)].into_iter().find(|(one, _)| **one == key).map(|(_, other)| *other)
    })
}

/// A label of some node that the requirement just misses.
fn near_label<'a>(cluster: &'a Cluster, wanted: &Requirement) -> Option<&'a Label> {
    let labels =
        || cluster.nodes.iter().flat_map(Node::final_labels).filter(|label| !label.secret && !label.is_left_empty());
    let same_key = || labels().filter(|label| label.key == wanted.key);
    let near_value = wanted
        .values
        .iter()
        .filter(|_| wanted.operator == Operator::In)
        .find_map(|value| spelling::closest(value, same_key().filter_map(|label| label.value.text())));
    let has_near_key = |label: &&Label| {
        let twin = Label { key: wanted.key.clone(), ..Label::clone(label) };
        same_key().next().is_none() && (renamed(&wanted.key) == Some(&label.key) || cures::is_near(label, &twin))
    };
    same_key()
        .find(|label| near_value.is_some() && label.value.text() == near_value)
        .or_else(|| labels().find(has_near_key))
}

/// None if some node meets it.
fn miss(cluster: &Cluster, wanted: &Requirement, steps: &Steps) -> Option<Miss> {
    cluster.misses.get((wanted.to_string(), steps.clone()), || {
        let is_met_nowhere = cluster.nodes.iter().all(|node| !node.meets(wanted, steps).is_possible());
        is_met_nowhere.then(|| (near_label(cluster, wanted).cloned(), slips::of_requirement(cluster, wanted)))
    })
}

/// The labels that the node lacks: those of the selector, and those of the affinity term that it comes nearest to.
fn labels(cluster: &Cluster, workload: &Workload, node: &Node) -> Vec<Cause> {
    let steps = &workload.steps;
    let of_selector = workload.terms().filter(|term| !node.has(&term.label, steps).is_possible()).map(|term| {
        let label = &term.label;
        let wanted = Requirement {
            key: label.shown_key().into(),
            operator: Operator::In,
            values: label.shown_value().map(Into::into).into_iter().collect(),
            span: label.span,
        };
        let is_own = workload.selector.terms.iter().any(|own| std::ptr::eq(own, term));
        let source = if is_own { "from" } else { "which its project adds from" };
        let origin = term.variable.as_ref().map(|variable| format!(", {source} `{variable}`"));
        unmet(cluster, node, &wanted, steps, &origin.unwrap_or_default())
    });
    let of_term = |term: &NodeTerm| {
        let unmet_labels = term
            .labels
            .iter()
            .filter(|wanted| !node.meets(wanted, steps).is_possible())
            .map(|wanted| unmet(cluster, node, wanted, steps, ""));
        let unmet_names = term.fields.iter().filter(|field| !field.accepts(Some(&node.name))).map(|field| {
            Cause::new(format!("fails {field}"))
                .asked(field.span, "this picks nodes by name")
                .cure("name one node in each term; the fields of a term must all hold".to_owned())
        });
        let empty =
            term.is_empty().then(|| Cause::new("matches no term").asked(term.span, "an empty term matches no node"));
        unmet_labels.chain(unmet_names).chain(empty).collect::<Vec<_>>()
    };
    of_selector.chain(workload.pod.node_affinity.iter().map(of_term).min_by_key(Vec::len).unwrap_or_default()).collect()
}

fn unmet(cluster: &Cluster, node: &Node, wanted: &Requirement, steps: &Steps, origin: &str) -> Cause {
    let own = node.labels_during(steps).find(|label| label.key == wanted.key);
    let cause = Cause::new(format!("fails {wanted}{origin}"));
    let Some((near, change)) = miss(cluster, wanted, steps) else {
        return cause.asked(wanted.span, format!("only some nodes meet {wanted}"));
    };
    let cause = Cause { suggestion: change.and_then(|change| change.at(wanted.span)), ..cause }
        .asked(wanted.span, format!("no node meets {wanted}"));
    let relabel = format!("label a node so that it meets {wanted}, or ask for a label that the nodes have");
    match near {
        Some(near) => {
            let why = if renamed(&wanted.key) == Some(&near.key) { ": Kubernetes has renamed the key" } else { "" };
            cause
                .given(near.span, format!("{near} is a near miss{why}"))
                .cure(format!("did you mean {near}?"))
                .cure(relabel)
        }
        None => {
            let instead = own.map_or_else(|| format!("no label `{}`", wanted.key), Label::to_string);
            cause
                .given(own.and_then(|label| label.span).or(node.labelled_at), format!("{} has {instead}", node.title()))
                .cure(relabel)
        }
    }
}

/// Mends a volume's node affinity that a slip leaves with no node.
pub fn repinned(cluster: &Cluster, terms: &[NodeTerm]) -> Option<Suggestion> {
    let wanted = terms.first()?.labels.first()?;
    miss(cluster, wanted, &crate::model::ALWAYS)?.1?.at(wanted.span)
}

/// Where a volume or a class limits the nodes, and which those are.
pub fn pinning(cluster: &Cluster, terms: &[NodeTerm], subject: &str) -> Option<Place> {
    let (steps, wanted) = (&crate::model::ALWAYS, terms.first()?.labels.first()?);
    let question = joined(terms.iter().map(|term| joined(term.labels.iter().chain(&term.fields), ",")), ";");
    let (nodes, meant) = cluster.pinnings.get(question, || {
        let nodes = listed(
            cluster
                .nodes
                .iter()
                .filter(|node| NodeTerm::any_matches(terms, node, steps).is_possible())
                .map(Node::title),
            3,
        );
        let meant = nodes
            .is_empty()
            .then(|| near_label(cluster, wanted))
            .flatten()
            .and_then(Label::shown_value)
            .map(|value| format!("; did you mean `{value}`?"))
            .unwrap_or_default();
        (nodes, meant)
    });
    let message = if nodes.is_empty() {
        format!("{subject} needs {wanted}, which no node meets{meant}")
    } else {
        format!("{subject} can be used only on {nodes}")
    };
    Some(Place::new(wanted.span?, message))
}
