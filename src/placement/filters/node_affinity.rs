//! kube-scheduler's NodeAffinity plugin: the node selector, what admission adds to it, and required node affinity.

use crate::model::{NodeTerm, Operator, Pod, Requirement, Workload};
use crate::placement::index::{Index, NodeSet};

pub fn allowed(index: &Index, workload: &Workload) -> NodeSet {
    let mut allowed = index.matching_any(&workload.pod.node_affinity, &workload.steps);
    allowed &= index.selected_by(&workload.selector, &workload.steps);
    allowed &= index.selected_by(&workload.admitted.selector, &workload.steps);
    allowed
}

/// The term's `matchFields` that list the names to choose from.
fn name_fields(term: &NodeTerm) -> impl Iterator<Item = &Requirement> {
    term.fields.iter().filter(|field| field.operator == Operator::In)
}

fn every_term_names_nodes(pod: &Pod) -> bool {
    !pod.node_affinity.is_empty() && pod.node_affinity.iter().all(|term| name_fields(term).next().is_some())
}

fn is_named(pod: &Pod, name: &str) -> bool {
    pod.node_affinity.iter().any(|term| name_fields(term).all(|field| field.accepts(Some(name))))
}

/// The names that are in every list of some term.
fn wanted_names(pod: &Pod) -> impl Iterator<Item = &str> {
    let mentioned = pod.node_affinity.iter().flat_map(name_fields).flat_map(|field| &field.values);
    mentioned.map(|name| &**name).filter(|name| is_named(pod, name))
}

/// The nodes that the plugin's PreFilter leaves: if every term names its nodes, the scheduler looks at no other.
pub fn named(index: &Index, pod: &Pod) -> NodeSet {
    if !every_term_names_nodes(pod) {
        return index.all();
    }
    let mut nodes = index.none();
    nodes.extend(wanted_names(pod).flat_map(|name| index.nodes.called(name)));
    nodes
}

/// Whether every term asks for two different names.
pub fn names_conflict(pod: &Pod) -> bool {
    every_term_names_nodes(pod) && wanted_names(pod).next().is_none()
}
