//! A cluster once everything is placed, from which nodes can be taken away.

use std::collections::BTreeMap;

use super::index::{Index, Outlook};
use super::pass::{Outcome, Pass};
use super::state::{Family, State};
use super::stays;
use crate::model::{Cluster, Pod, Workload};

pub struct Standing<'a> {
    state: State<'a>,
}

impl Standing<'_> {
    pub fn with<T>(cluster: &Cluster, workloads: &[Workload], work: impl FnOnce(&Standing) -> T) -> T {
        let index = Index::new(cluster, Outlook::Best);
        let mut pass = Pass::new(&index, workloads, stays);
        pass.run_in_order();
        work(&Standing { state: pass.state })
    }

    /// By workload's id: the node of each of its pods.
    pub fn pods(&self) -> BTreeMap<&str, Vec<usize>> {
        let mut pods = BTreeMap::<_, Vec<_>>::new();
        for family in self.state.families.iter().filter(|family| !family.is_terminating) {
            if let Some(id) = &family.workload {
                pods.entry(&**id).or_default().extend(family.nodes.iter().map(|&node| node as usize));
            }
        }
        pods
    }

    /// Places `replacements` on `after`, the same nodes with new taints. Evicted pods stay where they are, Terminating.
    pub fn replace(
        &self,
        after: &Cluster,
        is_evicted: impl Fn(&Pod, usize) -> bool,
        replacements: &[Workload],
    ) -> Vec<Outcome> {
        let mut state = self.state.clone();
        let mut terminating = Vec::new();
        for family in &mut state.families {
            let nodes: Vec<_> = family.nodes.extract_if(.., |node| is_evicted(&family.pod, *node as usize)).collect();
            terminating.extend((!nodes.is_empty()).then(|| Family { nodes, is_terminating: true, ..family.clone() }));
        }
        state.families.extend(terminating);
        let index = Index::new(after, Outlook::Best);
        Pass::resume(&index, replacements, state).run_in_order()
    }
}
