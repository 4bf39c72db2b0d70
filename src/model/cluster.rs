//! A cluster: its nodes, the pods that run on them, and its storage.

use std::sync::Arc;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::wording::joined;
use super::{Budget, Labels, Node, Nodes, PodTerm, Requirement, RunningPod, Steps, Storage};
use crate::source::{Text, Unknown};

#[derive(Clone, Debug, Default)]
pub struct Cluster {
    pub nodes: Nodes,
    /// Why it may have further nodes, which leaves every workload unverified.
    pub more_nodes: Option<Arc<Unknown>>,
    pub pods: Vec<RunningPod>,
    pub storage: Storage,
    pub budgets: Vec<Budget>,
    pub namespace_labels: HashMap<Text, Labels>,
    /// Whether an object that is not listed does not exist.
    pub is_complete: bool,
    /// Why a node that is missing may yet come, as from an autoscaler. What fits is sure all the same.
    pub may_grow: Option<Arc<Unknown>>,
    /// Why more may come of the nodes that it has. They would help only a workload that can use some node.
    pub may_have_twins: Option<Arc<Unknown>>,
}

/// Nodes that are alike for placement, but for their names.
#[derive(Debug)]
pub struct Pool<'a> {
    pub first: &'a Node,
    pub members: Vec<usize>,
    pub labels: String,
}

impl Cluster {
    /// Whether the term of a pod in the namespace `own` selects a pod with these labels in `namespace`.
    pub fn term_selects(&self, term: &PodTerm, own: &Text, namespace: &Text, labels: &Labels) -> bool {
        self.term_looks_in(term, own, namespace)
            && term.selector.as_ref().is_some_and(|selector| Requirement::all_accept(selector, labels))
    }

    pub fn term_looks_in(&self, term: &PodTerm, own: &Text, namespace: &Text) -> bool {
        if term.namespaces.contains(namespace) {
            return true;
        }
        let Some(selector) = &term.namespace_selector else { return term.namespaces.is_empty() && own == namespace };
        let mut labels = self.namespace_labels.get(namespace).cloned().unwrap_or_default();
        labels.push(("kubernetes.io/metadata.name".into(), namespace.clone()));
        Requirement::all_accept(selector, &labels)
    }

    /// Groups the chosen nodes by the labels that they have at the steps.
    pub fn pools(&self, steps: &Steps, chosen: impl Fn(&Node) -> bool) -> Vec<Pool<'_>> {
        let mut pools = IndexMap::<_, _, foldhash::fast::RandomState>::default();
        for (index, node) in self.nodes.iter().enumerate().filter(|(_, node)| chosen(node)) {
            let labels = || node.labels_during(steps).filter(|label| !label.is_built_in());
            let pairs = labels().map(|label| (&label.key, label.value.text().filter(|_| !label.secret), label.secret));
            let key = (
                Vec::from_iter(pairs),
                &node.origin.group,
                node.schedulable.is_certain(),
                node.more_labels.is_some(),
                joined(&node.taints, ","),
            );
            let new = || Pool { first: node, members: Vec::new(), labels: joined(labels(), ", ") };
            pools.entry(key).or_insert_with(new).members.push(index);
        }
        pools.into_values().collect()
    }
}
