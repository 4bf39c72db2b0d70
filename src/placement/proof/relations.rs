//! What makes the order matter: pods that help each other to a node, and pods of one workload that are not alike.

use super::Prover;
use crate::model::{Mount, PodTerm, Spread};
use crate::placement::index::Index;
use crate::placement::label_index::scope;

/// The other workloads whose pods a constraint of this one counts.
pub fn counted_by(index: &Index, position: usize, spread: &Spread) -> Vec<usize> {
    let own = index.workloads[position].namespace_or_default();
    let mut counted = index.workloads_by_label().pods(&[Some(&own)], spread.selector.as_deref());
    counted.retain(|&other| {
        let workload = &index.workloads[other];
        other != position && workload.namespace_or_default() == own && spread.counts(&workload.pod.labels)
    });
    counted
}

impl Prover<'_> {
    /// The workloads whose pods a term of this one selects, which may include itself.
    pub(super) fn selected_by(&self, position: usize, term: &PodTerm) -> Vec<usize> {
        let index = self.index;
        let own = index.workloads[position].namespace_or_default();
        let mut selected = index.workloads_by_label().pods(&scope(term, &own), term.selector.as_deref());
        selected.retain(|&other| {
            let other = &index.workloads[other];
            index.cluster.term_selects(term, &own, &other.namespace_or_default(), &other.pod.labels)
        });
        selected
    }

    /// The workloads whose pods can open a node to this one's.
    pub(super) fn helpers(&self, position: usize) -> Vec<usize> {
        let pod = &self.index.workloads[position].pod;
        let partners = pod.affinity.iter().flat_map(|term| self.selected_by(position, term));
        partners.chain(pod.spread.iter().flat_map(|spread| counted_by(self.index, position, spread))).collect()
    }

    /// Whether the pods are tied to nodes of their own, or to claims of their own that exist already.
    pub(super) fn has_unlike_pods(&self, position: usize) -> bool {
        let workload = &self.index.workloads[position];
        let namespace = workload.namespace_or_default();
        let exists = |name: String| self.empty.state.claims.find(&namespace, &name.into()).is_some();
        let has_old_claims = |mount: &Mount| match mount {
            Mount::Template(claim) => {
                self.pending[position].iter().any(|&replica| exists(workload.claim_name(claim, replica)))
            }
            _ => false,
        };
        workload.is_on_every_node() || workload.pod.mounts.iter().any(has_old_claims)
    }
}
