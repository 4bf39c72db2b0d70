//! Pending pods that have a node: no placement failure, so what is told is the state of that node.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use crate::admission::owners;
use crate::kube::{Body, Object, ObjectIndex, Role};
use crate::model::wording::{agree, counted, joined, listed};
use crate::model::{Effect, Finding, Kind, ObjectId, Place, Rule, Severity, Taint, WorkloadId};
use crate::source::Text;

/// With `only`, just for the pods of that namespace.
pub fn findings(objects: &ObjectIndex, only: Option<&str>) -> Vec<Finding> {
    let mut by_node = BTreeMap::<_, Vec<_>>::new();
    for (id, pod) in objects.iter().filter(|(_, object)| is_waiting(object)) {
        if let Some(node) = &pod.node
            && only.is_none_or(|only| *id.namespace == *only)
        {
            by_node.entry(node).or_default().push((id, pod));
        }
    }
    by_node.into_iter().map(|(node, pods)| finding(objects, node, &pods)).collect()
}

/// For a check of files against a cluster, which leaves the cluster's own Pending pods aside.
pub fn count(objects: &ObjectIndex) -> Option<Finding> {
    let count = objects.objects().filter(|pod| pod.role() == Role::PendingPod || is_waiting(pod)).count();
    if count == 0 {
        return None;
    }
    let message = format!("{} of the cluster {} Pending already", counted(count, "pod"), agree(count, "is", "are"));
    Some(
        Finding::new(Rule::NotRead, Severity::Note, message)
            .help("check the cluster, or its snapshot, alone to see why"),
    )
}

fn is_waiting(object: &Object) -> bool {
    object.controller().is_some_and(|pod| pod.pending.is_some() && !pod.is_terminating)
        && object.role() == Role::RunningPod
}

fn finding(objects: &ObjectIndex, name: &Text, pods: &[(&ObjectId, &Object)]) -> Finding {
    let count = pods.len();
    let mut owners = IndexSet::new();
    for &(id, pod) in pods {
        // A static pod is owned by its node.
        owners.insert(
            owners::root(objects, &id.namespace, pod).filter(|owner| owner.kind != Kind::Node).unwrap_or(id.clone()),
        );
    }
    owners.sort_by_cached_key(ToString::to_string);
    let reasons: IndexSet<_> =
        pods.iter().filter_map(|(_, pod)| pod.controller()?.pending.as_ref()?.reason.as_ref()).collect();
    let message = format!("{} {} waiting on {name}", counted(count, "Pending pod"), agree(count, "is", "are"));
    let finding = Finding::new(Rule::WaitingOnNode, Severity::Note, message)
        .about(&Vec::from_iter(owners.iter().map(WorkloadId::of_object)))
        .note(format!("the scheduler has given {} that node, so placement is not at fault", agree(count, "it", "them")))
        .note(format!("pods of {}", listed(&owners, 5)))
        .notes((!reasons.is_empty()).then(|| format!("containers wait with {}", listed(reasons, 5))));
    with_state(finding, objects.global(Kind::Node, name), name)
        .places(pods.iter().filter_map(|(_, pod)| Some(Place::new(pod.name.span?, "this pod is waiting").minor())))
        .help(format!("see `kubectl describe node {name}`, the pods' events, and the kubelet's log there"))
}

fn with_state(finding: Finding, object: Option<&Object>, name: &str) -> Finding {
    let Some(Body::Node { node, status }) = object.map(|object| &object.body) else {
        return finding.note(format!("{name} is not among the nodes listed"));
    };
    let is_sign = |taint: &&Taint| taint.effect == Effect::NoExecute || taint.key.starts_with("node.kubernetes.io/");
    let ailments = status.conditions.iter().filter(|condition| condition.is_bad);
    let signs: Vec<_> = (ailments.map(|condition| (condition.span, format!("{name} has {}", condition.text))))
        .chain(node.taints.iter().filter(is_sign).map(|taint| (taint.span, format!("{name} has the taint {taint}"))))
        .collect();
    let or = |list: String, none: &str| if list.is_empty() { none.to_owned() } else { list };
    let conditions = or(joined(status.conditions.iter().map(|condition| &condition.text), ", "), "not listed");
    let taints = or(joined(&node.taints, ", "), if node.more_taints.is_some() { "not listed" } else { "none" });
    let finding =
        finding.note(format!("conditions of {name}: {conditions}")).note(format!("taints of {name}: {taints}"));
    if signs.is_empty() {
        return finding.at(node.origin.listed_at, "this node shows no sign of trouble");
    }
    signs
        .into_iter()
        .fold(Finding { severity: Severity::Warning, ..finding }, |finding, (span, text)| finding.at(span, text))
}
