//! A pod as it is written, before admission.

use super::field::Field;
use super::resources::{Container, Demand};
use super::selectors::label_selector;
use super::{resources, selectors, storage};
use crate::model::{
    Disk, HostPort, Labels, Mount, Named, Operator, Pod, PodTerm, Requirement, Selector, Spread, value_of,
};
use crate::source::Unknown;

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";
const AFFINITIES: [&str; 3] = ["nodeAffinity", "podAffinity", "podAntiAffinity"];

/// The fields of a pod's spec that place it.
pub const PLACEMENT_FIELDS: [&str; 8] = [
    "nodeSelector",
    "nodeName",
    "affinity",
    "tolerations",
    "topologySpreadConstraints",
    "priorityClassName",
    "runtimeClassName",
    "schedulerName",
];

#[derive(Clone, Debug, Default)]
pub struct Template {
    /// Without its requests and its priority.
    pub pod: Pod,
    pub selector: Selector,
    pub demand: Demand,
    pub host_network: bool,
    pub runtime_class: Option<Named>,
    pub priority_class: Option<Named>,
    pub priority: Option<i64>,
    /// Why kube-scheduler may not be the one to decide.
    pub unverified: Option<Unknown>,
}

/// Refuses placement fields on a level that has none.
pub fn refuse_misplaced(level: Field) {
    refuse_on_this_level(level, &PLACEMENT_FIELDS, "move it into the pod's `spec`, beside `containers`");
}

fn refuse_on_this_level(level: Field, keys: &[&str], help: &str) {
    for key in keys {
        let field = level.get(key);
        if field.exists() {
            field.refuse("is on the wrong level", help.to_owned());
        }
    }
}

/// `labels` are the pod's, its controller's included.
pub fn read(spec: Field, labels: Labels) -> Template {
    spec.check_spelling(&PLACEMENT_FIELDS);
    refuse_on_this_level(spec, &AFFINITIES, "move it under `affinity`");
    let mut pod = Pod { labels, ..Pod::default() };
    add_affinity(&mut pod, spec.get("affinity"));
    let host_network = spec.get("hostNetwork").flag();
    let demand = read_containers(spec, host_network, &mut pod.ports);
    pod.node_name = spec.get("nodeName").named().filter(|node| !node.name.is_empty());
    pod.tolerations = selectors::tolerations(spec.get("tolerations"));
    for constraint in spec.get("topologySpreadConstraints").items() {
        add_spread(&mut pod, constraint);
    }
    pod.mounts = spec.get("volumes").items().filter_map(mount).collect();
    pod.disks = spec.get("volumes").items().filter_map(disk).collect();
    pod.never_preempts = spec.get("preemptionPolicy").is("Never");
    let class = |name| spec.get(name).named().filter(|class| !class.name.is_empty());
    Template {
        selector: selectors::node_selector(spec.get("nodeSelector")),
        runtime_class: class("runtimeClassName"),
        priority_class: class("priorityClassName"),
        priority: spec.get("priority").integer(i32::MIN.into()..=i32::MAX.into()),
        unverified: unverified(spec, &pod),
        pod,
        demand,
        host_network,
    }
}

/// What the containers request. The host ports of those that keep running are added to `ports`.
fn read_containers(spec: Field, host_network: bool, ports: &mut Vec<HostPort>) -> Demand {
    let init_containers = spec.get("initContainers").items();
    let containers = spec.get("containers").items();
    let mut demand = resources::of_pod(spec);
    for (items, is_init) in [(init_containers, true), (containers, false)] {
        for item in items {
            refuse_misplaced(item);
            let container = Container::read(item, is_init);
            if container.keeps_running {
                ports.extend(item.get("ports").items().filter_map(|port| host_port(port, host_network)));
            }
            demand.containers.push(container);
        }
    }
    demand
}

/// The pod must have its labels already, since a term can refer to them.
pub fn add_affinity(pod: &mut Pod, affinity: Field) {
    affinity.only_keys(&AFFINITIES);
    for item in affinity.get("nodeAffinity").get(PREFERRED).items() {
        let term = selectors::node_term(item.get("preference"));
        pod.preferences.get_or_insert_default().nodes.push((weight(item), term));
    }
    for (kind, sign) in [("podAffinity", 1), ("podAntiAffinity", -1)] {
        for item in affinity.get(kind).get(PREFERRED).items() {
            if let Some(term) = pod_term(item.get("podAffinityTerm"), &pod.labels) {
                pod.preferences.get_or_insert_default().pods.push((sign * weight(item), term));
            }
        }
    }
    let required = |kind| affinity.get(kind).only_keys(&[REQUIRED, PREFERRED]).get(REQUIRED);
    pod.node_affinity = selectors::node_terms(required("nodeAffinity"));
    pod.affinity.extend(required("podAffinity").items().filter_map(|term| pod_term(term, &pod.labels)));
    pod.anti_affinity.extend(required("podAntiAffinity").items().filter_map(|term| pod_term(term, &pod.labels)));
}

fn weight(preference: Field) -> i64 {
    preference.get("weight").integer(1..=100).unwrap_or(1)
}

fn unverified(spec: Field, pod: &Pod) -> Option<Unknown> {
    if let Some(scheduler) = spec.get("schedulerName").named()
        && !matches!(&*scheduler.name, "" | "default-scheduler")
    {
        return Some(Unknown::new(format!("the scheduler `{}` places it", scheduler.name), scheduler.span));
    }
    if let Some(gate) = spec.get("schedulingGates").items().next() {
        return Some(Unknown::new(
            "a scheduling gate holds it back, and whatever lifts that may change it",
            gate.span(),
        ));
    }
    if let Some(claim) = spec.get("resourceClaims").items().next() {
        return Some(Unknown::new("it claims devices, which nodefit does not judge", claim.span()));
    }
    let per_replica = pod.requirements_on_pods().find(|requirement| {
        matches!(&*requirement.key, "statefulset.kubernetes.io/pod-name" | "apps.kubernetes.io/pod-index")
    })?;
    Some(Unknown::new("it selects pods by a label that differs from replica to replica", per_replica.span))
}

fn host_port(port: Field, host_network: bool) -> Option<HostPort> {
    let mut field = port.get("hostPort");
    let mut number = field.integer(0..=65535).unwrap_or(0);
    // On the host's network, a container's port is the host's.
    if number == 0 && host_network {
        field = port.get("containerPort");
        number = field.integer(0..=65535).unwrap_or(0);
    }
    if number == 0 {
        return None;
    }
    Some(HostPort {
        number: number as u16,
        protocol: port.get("protocol").one_of(&["TCP", "UDP", "SCTP"].map(|name| (name, name))).unwrap_or("TCP"),
        address: port.get("hostIP").word().filter(|address| &**address != "0.0.0.0"),
        span: field.span(),
    })
}

/// A selector of pods, narrowed by the pod's own values of `matchLabelKeys` and `mismatchLabelKeys`.
fn pod_selector(term: Field, labels: &Labels) -> Option<Vec<Requirement>> {
    let mut selector = label_selector(term.get("labelSelector"))?;
    for (list, operator) in [("matchLabelKeys", Operator::In), ("mismatchLabelKeys", Operator::NotIn)] {
        for item in term.get(list).items() {
            if let Some(key) = item.text()
                && let Some(value) = value_of(labels, &key)
            {
                selector.push(Requirement { values: vec![value.clone()], key, operator, span: item.span() });
            }
        }
    }
    Some(selector)
}

fn topology(term: Field) -> Option<Named> {
    let key = term.get("topologyKey");
    Some(Named { name: key.label_key()?, span: key.span() })
}

fn pod_term(term: Field, labels: &Labels) -> Option<PodTerm> {
    term.only_keys(&[
        "labelSelector",
        "topologyKey",
        "namespaces",
        "namespaceSelector",
        "matchLabelKeys",
        "mismatchLabelKeys",
    ]);
    Some(PodTerm {
        is_of_a_service: false,
        selector: pod_selector(term, labels),
        namespaces: term.get("namespaces").items().filter_map(Field::text).collect(),
        namespace_selector: label_selector(term.get("namespaceSelector")),
        topology: topology(term)?,
    })
}

fn add_spread(pod: &mut Pod, constraint: Field) -> Option<()> {
    const KEYS: [&str; 8] = [
        "maxSkew",
        "topologyKey",
        "whenUnsatisfiable",
        "labelSelector",
        "minDomains",
        "matchLabelKeys",
        "nodeAffinityPolicy",
        "nodeTaintsPolicy",
    ];
    constraint.only_keys(&KEYS);
    let honours = |policy| constraint.get(policy).one_of(&[("Honor", true), ("Ignore", false)]);
    let is_hard =
        constraint.get("whenUnsatisfiable").required().one_of(&[("DoNotSchedule", true), ("ScheduleAnyway", false)]);
    let spread = Spread {
        selector: pod_selector(constraint, &pod.labels),
        min_domains: constraint.get("minDomains").count(1).unwrap_or(1),
        honours_affinity: honours("nodeAffinityPolicy").unwrap_or(true),
        honours_taints: honours("nodeTaintsPolicy").unwrap_or(false),
        max_skew: constraint.get("maxSkew").required().count(1)?,
        topology: topology(constraint)?,
    };
    let constraints = if is_hard? { &mut pod.spread } else { &mut pod.preferences.get_or_insert_default().spread };
    constraints.push(spread);
    Some(())
}

fn mount(volume: Field) -> Option<Mount> {
    let own = volume.get("ephemeral").get("volumeClaimTemplate");
    if own.exists() {
        return Some(Mount::Ephemeral(storage::claim(own, volume.get("name").named()?).into()));
    }
    volume.get("persistentVolumeClaim").get("claimName").named().map(Mount::Claim)
}

fn disk(volume: Field) -> Option<Disk> {
    let kinds =
        [("gcePersistentDisk", "pdName"), ("awsElasticBlockStore", "volumeID"), ("iscsi", "iqn"), ("rbd", "image")];
    let (source, id) =
        kinds.into_iter().map(|(kind, id)| (volume.get(kind), id)).find(|(source, _)| source.exists())?;
    let pool = source.get("pool").word().map(|pool| format!("{pool}/")).unwrap_or_default();
    let name = format!("{} {pool}{}", source.name(), source.get(id).text()?).into();
    // An EBS volume cannot be shared even to read.
    let is_read_only = source.get("readOnly").flag() && source.name() != "awsElasticBlockStore";
    Some(Disk { id: Named { name, span: source.get(id).span() }, is_read_only })
}
