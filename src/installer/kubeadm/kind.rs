//! kind: a node for each item of `nodes`, registered by kubeadm with what the file's patches say.

use std::path::Path;
use std::sync::Arc;

use super::{CURRENT, GROUP, INIT, JOIN, NO_LOAD_BALANCERS, basis, coredns, kubelet_flags, register, role_taints};
use crate::installer::files::{Format, InstallerFile, is_in_group, text_at, with_placeholders_unknown};
use crate::installer::machine::{self, Machine};
use crate::installer::own_pods::{OwnPods, manifests};
use crate::installer::{Context, Plan};
use crate::kube::{Faults, Field};
use crate::model::{Change, Finding, NodeCures, Rule, Truth, Versions};
use crate::source::patch::{self, Lists};
use crate::source::{Failure, Phrase, Problem, Sources, Span, Unknown, Value, embedded_yaml, mapping};

const CURES: NodeCures = NodeCures {
    label_home: "a node's `labels`",
    untaint: Some("give the control plane a patch of its InitConfiguration with `nodeRegistration: {taints: []}`"),
};

pub struct Kind;

/// One document of `kubeadmConfigPatches`, or one item of `kubeadmConfigPatchesJSON6902`.
struct Patch<'a> {
    kind: Option<Value>,
    api_version: Option<String>,
    /// A mapping to merge in, or a list of operations.
    change: Value,
    /// The node that it is written for, if not for all.
    node: Option<Field<'a>>,
}

impl Format for Kind {
    fn installer(&self) -> &'static str {
        "kind"
    }

    fn signs(&self) -> &'static [&'static [&'static str]] {
        &[&["kind.x-k8s.io"], &["kind.sigs.k8s.io"]]
    }

    fn is_its(&self, _: &Path, document: &Value) -> bool {
        (is_in_group(document, "kind.x-k8s.io") || is_in_group(document, "kind.sigs.k8s.io"))
            && text_at(document, &["kind"]) == Some("Cluster")
    }

    fn plan(&self, files: &[&InstallerFile], context: &Context) -> Result<Plan, Failure> {
        let sources = context.sources;
        let faults = Faults::default();
        let cluster = Field::root(files[0].main(), &faults);
        let default_node = mapping([]);
        let mut nodes: Vec<_> = cluster.get("nodes").items().collect();
        machine::limit_nodes(nodes.len(), cluster.get("nodes").span().map(Span::start))?;
        for key in ["kubeadmConfigPatches", "kubeadmConfigPatchesJSON6902", "kubeadmConfigPatchesJson6902"] {
            machine::limit_shared(cluster.get(key), nodes.len())?;
        }
        if nodes.is_empty() {
            nodes.push(Field::root(&default_node, &faults));
        }
        let stated = nodes.iter().find_map(|node| machine::minor_in(&machine::phrase(sources, node.get("image"))?));
        let minor = stated.unwrap_or(CURRENT);
        let name = machine::phrase(sources, cluster.get("name")).unwrap_or_else(|| Phrase::plain("kind", None));
        let of_cluster = patches(sources, cluster, None)?;

        let mut machines = Vec::new();
        let (mut control_planes, mut workers) = (0, 0);
        for &node in &nodes {
            let is_worker = node.get("role").one_of(&[("control-plane", false), ("worker", true)]).unwrap_or(false);
            let (role, count) =
                if is_worker { ("worker", &mut workers) } else { ("control-plane", &mut control_planes) };
            *count += 1;
            let suffix = if *count > 1 { format!("{role}{count}") } else { role.to_owned() };
            let listed_at = node.get("role").span().or(node.own_span()).or(cluster.get("kind").span());
            let mut machine = Machine::new(sources, &suffix, role, listed_at);
            if let Ok(name) = name.known() {
                machine.set_name(&Phrase::plain(&format!("{name}-{suffix}"), None));
            }
            machine.node.origin.is_new = false;
            machine.has_an_old_kubelet = minor < 16;

            let own = patches(sources, node, Some(node))?;
            let kind = if !is_worker && *count == 1 { INIT } else { JOIN };
            let settings = patched(&mut machine, kind, stated, of_cluster.iter().chain(&own));
            register_with_labels(&mut machine, node, &settings, (!is_worker).then_some(minor));
            if nodes.len() == 1 {
                machine.node.taints.retain(|taint| !role_taints(minor).contains(&&*taint.key));
                machine.node.labels.retain(|label| *label.key != *NO_LOAD_BALANCERS);
            }
            machines.push(machine);
        }

        let mut plan = Plan::of_machines(basis("kind", stated), &CURES, machines);
        plan.versions = stated.map(Versions::exactly);
        if control_planes == 0 {
            cluster.get("nodes").refuse("has no control plane", "add a node with `role: control-plane`".to_owned());
        }
        plan.add_faults(&faults, "kind");
        let own = OwnPods::new(manifests!("kubeadm"), "kind");
        for object in [coredns(&own, minor), own.object("local-path-provisioner", None), own.object("standard", None)] {
            plan.add_own(context, Truth::Yes, object);
        }
        Ok(plan)
    }
}

/// The patches of the cluster, or of a node, in the order in which they are applied.
fn patches<'a>(sources: &Sources, owner: Field<'a>, node: Option<Field<'a>>) -> Result<Vec<Patch<'a>>, Failure> {
    let mut patches = Vec::new();
    for item in owner.get("kubeadmConfigPatches").items() {
        for change in documents(sources, item)? {
            let api_version = text_at(&change, &["apiVersion"]).map(str::to_owned);
            patches.push(Patch { kind: change.get("kind").cloned(), api_version, change, node });
        }
    }
    for item in owner.get("kubeadmConfigPatchesJSON6902").or(owner.get("kubeadmConfigPatchesJson6902")).items() {
        let api_version = item.get("version").word().map(|version| format!("{GROUP}/{version}"));
        for change in documents(sources, item.get("patch"))? {
            patches.push(Patch {
                kind: item.get("kind").value().cloned(),
                api_version: api_version.clone(),
                change,
                node,
            });
        }
    }
    Ok(patches)
}

/// What a patch's string holds.
fn documents(sources: &Sources, patch: Field) -> Result<Vec<Value>, Failure> {
    let (Some(string), Some(_)) = (patch.value(), patch.prose()) else { return Ok(Vec::new()) };
    match embedded_yaml::documents(sources, string) {
        Ok(documents) => Ok(documents.iter().map(|document| with_placeholders_unknown(sources, document)).collect()),
        Err(Problem::Failed(failure)) => Err(failure),
        Err(Problem::Refused(refusal)) => {
            patch.refuse(&format!("has a patch that is not YAML: {}", refusal.message), refusal.help);
            Ok(Vec::new())
        }
    }
}

/// What the patches make of a node's InitConfiguration or JoinConfiguration, as `kind` says.
fn patched<'a>(
    machine: &mut Machine,
    kind: &str,
    minor: Option<u32>,
    patches: impl Iterator<Item = &'a Patch<'a>>,
) -> Value {
    let mut settings = mapping([]);
    for patch in patches {
        let is_for = |kind: &str| patch.kind.as_ref().and_then(Value::as_str) == Some(kind);
        let changes_the_node = patch.change.get("nodeRegistration").is_some() || patch.change.as_list().is_some();
        if patch.change.get("registerWithTaints").is_some() {
            let why = Unknown::new("a patch of the KubeletConfiguration may taint any node", patch.change.span);
            machine.node.more_taints = Some(Arc::new(why.remedy("give the taints in `nodeRegistration`")));
        }
        if !changes_the_node || !(is_for(INIT) || is_for(JOIN)) {
            continue;
        }
        match suits(patch, minor) {
            _ if !is_for(kind) => pass_over(machine, patch, kind),
            Truth::No => {
                let labels = labels_in(machine.sources, &patch.change);
                machine
                    .lose_terms(&labels, "kind writes another `apiVersion` for this image, and so ignores this patch");
            }
            Truth::Maybe(why) if bears_on_the_node(&patch.change) => machine.may_have_more(Some(why)),
            Truth::Maybe(_) => {}
            Truth::Yes => match patch.change.as_list() {
                Some(operations) => settings = operations.iter().fold(settings, |base, it| patch::operate(&base, it)),
                None => settings = patch::merge(&settings, &patch.change, Lists::Replace),
            },
        }
    }
    settings
}

/// Whether the patch has the `apiVersion` that kind writes, or none.
fn suits(patch: &Patch, minor: Option<u32>) -> Truth {
    let Some(own) = &patch.api_version else { return Truth::Yes };
    let written = match minor {
        Some(..23) => "v1beta2",
        Some(23..36) => "v1beta3",
        Some(36..) => "v1beta4",
        None => {
            let at = patch.change.get("apiVersion").or(patch.kind.as_ref()).and_then(|value| value.span);
            let why = Unknown::new("a patch counts only for some images, and the nodes name none", at);
            return Truth::Maybe(
                why.remedy("give the nodes an `image`, or take the `apiVersion` out of the patch").into(),
            );
        }
    };
    (*own == format!("{GROUP}/{written}")).into()
}

/// The terms of a patch's `node-labels`.
fn labels_in(sources: &Sources, settings: &Value) -> Vec<Phrase> {
    let faults = Faults::default();
    let arguments = Field::root(settings, &faults).get("nodeRegistration").get("kubeletExtraArgs");
    kubelet_flags(sources, arguments).items("node-labels")
}

/// Whether a patch has a word for a node's name, labels or taints.
fn bears_on_the_node(change: &Value) -> bool {
    let words = ["node-labels", "taints", "hostname-override", "cloud-provider"];
    let is_a_word = |part: &Value| {
        part.known().is_err() || part.as_str().is_some_and(|text| words.iter().any(|word| text.contains(word)))
    };
    change.at(&["nodeRegistration", "name"]).is_some() || change.any(&mut { is_a_word })
}

/// A patch of the other kind does nothing. One that is written for this very node cannot have been meant so.
fn pass_over(machine: &mut Machine, patch: &Patch, wanted: &str) {
    let (other, why) = match wanted {
        INIT => (JOIN, "the first control plane is set up by an InitConfiguration, so this patch does nothing"),
        _ => (INIT, "only the first control plane is set up by an InitConfiguration, so this patch does nothing"),
    };
    let patches_both = |node: Field| {
        let items = node.get("kubeadmConfigPatches").items();
        items.filter_map(Field::prose).any(|patch| patch.contains(wanted))
    };
    if patch.node.is_none_or(patches_both) {
        return;
    }
    let span = patch.kind.as_ref().and_then(|kind| kind.span);
    let warning = Finding::warning(Rule::IgnoredField, format!("kind ignores a patch of a node's {other}"))
        .at(span, why)
        .help(format!("make it a patch of the {wanted}"))
        .suggest(Change::value(other, wanted).at(span));
    machine.findings.push(warning);
    let labels = labels_in(machine.sources, &patch.change);
    machine.lose_terms(&labels, why);
}

/// A node's `labels` are one argument of its kubelet, which a patch of that argument replaces.
fn register_with_labels(machine: &mut Machine, node: Field, settings: &Value, control_plane: Option<u32>) {
    let faults = Faults::default();
    let registration = Field::root(settings, &faults).get("nodeRegistration");
    let no_labels = mapping([]);
    let labels = Field::called("labels", node.get("labels").value().unwrap_or(&no_labels), &faults);
    let labels = machine.labels_of_mapping(labels);
    if kubelet_flags(machine.sources, registration.get("kubeletExtraArgs")).has("node-labels") {
        machine.lose(labels, "a patch of `node-labels` replaces all of this node's `labels`");
    } else {
        machine.register_labels(labels);
    }
    register(machine, registration, control_plane);
    machine.add_faults(&faults, "kind");
}
