//! The node selector, what admission adds to it, and required node affinity.

use super::Subject;
use crate::model::{NodeTerm, Operator, Pod, Requirement};
use crate::placement::index::NodeSet;

pub fn allowed(Subject { index, workload, pod, .. }: &Subject) -> NodeSet {
    let mut allowed = index.matching_any(&pod.node_affinity, &workload.steps);
    allowed &= index.selected_by(&workload.selector, &workload.steps);
    allowed &= index.selected_by(&workload.project, &workload.steps);
    allowed
}

fn naming(term: &NodeTerm) -> impl Iterator<Item = &Requirement> {
    term.fields.iter().filter(|field| field.operator == Operator::In)
}

fn names_nodes(pod: &Pod) -> bool {
    !pod.node_affinity.is_empty() && pod.node_affinity.iter().all(|term| naming(term).next().is_some())
}

fn is_named(pod: &Pod, name: &str) -> bool {
    pod.node_affinity.iter().any(|term| naming(term).all(|field| field.accepts(Some(name))))
}

/// If every term names its nodes, the scheduler looks at no other.
pub fn named(Subject { index, pod, .. }: &Subject) -> NodeSet {
    if names_nodes(pod) { index.filtered(|_, node| is_named(pod, &node.name)) } else { index.all() }
}

/// Whether every term asks for two different names.
pub fn names_conflict(pod: &Pod) -> bool {
    names_nodes(pod)
        && !pod.node_affinity.iter().flat_map(naming).flat_map(|field| &field.values).any(|name| is_named(pod, name))
}
