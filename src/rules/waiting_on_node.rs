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
            .help("to see why, check the cluster or its snapshot without other files"),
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
        let owner = owners::root(objects, &id.namespace, pod).filter(|owner| owner.kind != Kind::Node);
        owners.insert(owner.unwrap_or(id.clone()));
    }
    owners.sort_by_cached_key(ToString::to_string);
    let reasons: IndexSet<_> =
        pods.iter().filter_map(|(_, pod)| pod.controller()?.pending.as_ref()?.reason.as_ref()).collect();
    let message = format!("{} {} waiting on {name}", counted(count, "Pending pod"), agree(count, "is", "are"));
    let mut finding = Finding::new(Rule::WaitingOnNode, Severity::Note, message)
        .about(&Vec::from_iter(owners.iter().map(WorkloadId::of_object)))
        .note(format!("the scheduler has given {} that node, so placement is not at fault", agree(count, "it", "them")))
        .note(format!("{} to {}", agree(count, "it belongs", "they belong"), listed(&owners, 5)));
    if !reasons.is_empty() {
        finding = finding.note(format!("the containers are waiting because of {}", listed(reasons, 5)));
    }
    with_node_state(finding, objects.global(Kind::Node, name), name)
        .places(pods.iter().filter_map(|(_, pod)| Some(Place::new(pod.name.span?, "this pod is waiting").minor())))
        .help(format!("see `kubectl describe node {name}`, the pods' events, and the kubelet's log there"))
}

fn with_node_state(finding: Finding, object: Option<&Object>, name: &str) -> Finding {
    let Some(Body::Node { node, status }) = object.map(|object| &object.body) else {
        return finding.note(format!("{name} is not among the nodes listed"));
    };
    let conditions = if status.conditions.is_empty() {
        "not listed".to_owned()
    } else {
        joined(status.conditions.iter().map(|condition| &condition.text), ", ")
    };
    let taints = if !node.taints.is_empty() {
        joined(&node.taints, ", ")
    } else if node.more_taints.is_some() {
        "not listed".to_owned()
    } else {
        "none".to_owned()
    };
    let mut finding =
        finding.note(format!("conditions of {name}: {conditions}")).note(format!("taints of {name}: {taints}"));

    let bad_conditions: Vec<_> = status.conditions.iter().filter(|condition| condition.is_bad).collect();
    let bad_taints: Vec<_> = node.taints.iter().filter(|taint| is_a_sign_of_trouble(taint)).collect();
    if bad_conditions.is_empty() && bad_taints.is_empty() {
        return finding.at(node.origin.listed_at, "this node shows no sign of trouble");
    }
    for condition in bad_conditions {
        finding = finding.at(condition.span, format!("{name} has {}", condition.text));
    }
    for taint in bad_taints {
        finding = finding.at(taint.span, format!("{name} has the taint {taint}"));
    }
    Finding { severity: Severity::Warning, ..finding }
}

fn is_a_sign_of_trouble(taint: &Taint) -> bool {
    taint.effect == Effect::NoExecute || taint.key.starts_with("node.kubernetes.io/")
}
