//! Pending pods that have a node: no placement failure, so what is told is the state of that node.

use indexmap::{IndexMap, IndexSet};

use crate::admission::owners::Objects;
use crate::admission::{Role, owners, role};
use crate::kube::{Body, Object};
use crate::model::wording::{agree, counted, joined, listed};
use crate::model::{Effect, Finding, Place, Rule, Severity, Taint};
use crate::source::Text;

/// With `only`, just for the pods of that namespace.
pub fn findings(objects: &Objects, only: Option<&str>) -> Vec<Finding> {
    let mut by_node = IndexMap::<_, Vec<_>>::new();
    for ((_, namespace, _), pod) in objects.iter().filter(|(_, object)| is_waiting(object)) {
        if let Some(node) = pod.node.as_ref().filter(|_| only.is_none_or(|only| **namespace == *only)) {
            by_node.entry(node).or_default().push((namespace, *pod));
        }
    }
    by_node.sort_keys();
    by_node.into_iter().map(|(node, pods)| finding(objects, node, &pods)).collect()
}

pub fn is_waiting(object: &Object) -> bool {
    role(object) == Role::Running && object.controller().is_some_and(|pod| pod.pending.is_some() && !pod.is_terminating)
}

fn finding(objects: &Objects, name: &Text, pods: &[(&Text, &Object)]) -> Finding {
    let count = pods.len();
    let owner = |&(namespace, pod): &(&Text, &Object)| {
        let own = || (pod.kind.clone(), namespace.clone(), pod.name.name.clone());
        owners::root(objects, namespace, pod).filter(|(kind, ..)| &**kind != "Node").unwrap_or_else(own)
    };
    let mut owners: IndexSet<_> = pods.iter().map(owner).collect();
    owners.sort();
    let reasons: IndexSet<_> =
        pods.iter().filter_map(|(_, pod)| pod.controller()?.pending.as_ref()?.reason.as_ref()).collect();
    let message = format!("{} {} waiting on {name}", counted(count, "Pending pod"), agree(count, "is", "are"));
    let finding = Finding::new(Rule::WaitingOnNode, Severity::Note, message)
        .about(owners.iter().map(|(kind, namespace, name)| format!("{kind}/{namespace}/{name}")))
        .note(format!("the scheduler has given {} that node, so placement is not at fault", agree(count, "it", "them")))
        .note(format!(
            "pods of {}",
            listed(owners.iter().map(|(kind, namespace, name)| format!("{kind} {namespace}/{name}")), 5)
        ))
        .notes((!reasons.is_empty()).then(|| format!("containers wait with {}", listed(reasons, 5))));
    with_state(finding, owners::global(objects, "Node", name), name)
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
    let taints = or(joined(&node.taints, ", "), if node.open_taints.is_some() { "not listed" } else { "none" });
    let finding =
        finding.note(format!("conditions of {name}: {conditions}")).note(format!("taints of {name}: {taints}"));
    if signs.is_empty() {
        return finding.at(node.listed_at, "this node shows no sign of trouble");
    }
    signs
        .into_iter()
        .fold(Finding { severity: Severity::Warning, ..finding }, |finding, (span, text)| finding.at(span, text))
}
