//! The node selector, what admission adds to it, and required node affinity.

use crate::model::{NodeTerm, Operator, Pod, Requirement, Workload};
use crate::placement::index::{Index, NodeSet};

pub fn allowed(index: &Index, workload: &Workload) -> NodeSet {
    let mut allowed = index.matching_any(&workload.pod.node_affinity, &workload.steps);
    allowed &= index.selected_by(&workload.selector, &workload.steps);
    allowed &= index.selected_by(&workload.admitted.selector, &workload.steps);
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

/// Those that some term asks for throughout.
fn names(pod: &Pod) -> impl Iterator<Item = &str> {
    let mentioned = pod.node_affinity.iter().flat_map(naming).flat_map(|field| &field.values);
    mentioned.map(|name| &**name).filter(|name| is_named(pod, name))
}

/// If every term names its nodes, the scheduler looks at no other.
pub fn named(index: &Index, pod: &Pod) -> NodeSet {
    if !names_nodes(pod) {
        return index.all();
    }
    let mut nodes = index.none();
    nodes.extend(names(pod).flat_map(|name| index.called(name)));
    nodes
}

/// Whether every term asks for two different names.
pub fn names_conflict(pod: &Pod) -> bool {
    names_nodes(pod) && names(pod).next().is_none()
}
