//! A workload that is short even with the cluster to itself.
//!
//! Pods that are alike, and limited only node by node and by one rule across nodes, come to the same count whichever
//! nodes they take. So the workload is placed with one such rule at a time, and each count is an upper bound.

use std::sync::Arc;

use super::relations::counted_by;
use super::{Opinion, Proof, Prover};
use crate::model::{Pod, PodTerm, RunningPod, Workload};
use crate::placement::claims::Binding;

impl Prover<'_> {
    pub(super) fn short_alone(&mut self, position: usize) -> Option<Opinion> {
        let workload = &self.index.workloads[position];
        let first = &self.first[position];
        let needed = self.needed(position).to_vec();
        let running = self.empty.before_scheduling(workload).placed;
        for pod in self.with_one_rule_each(position) {
            let relaxed = Workload { pod: pod.into(), ..workload.clone() };
            let placed = self.empty.count_placed(position, &relaxed, &needed);
            if placed < needed.len() {
                let pods = running + placed;
                let has_rivals = pods > first.placed;
                return Some(if has_rivals {
                    Opinion::Proved(Arc::new(Proof::Alone { pods }))
                } else {
                    Opinion::Evident
                });
            }
        }
        // Volumes that leave a choice were left out above. The pod that was left over may suit no node with its own.
        if workload.pod.mounts.is_empty() || !needed.contains(&first.pending[0]) {
            return None;
        }
        let pod = Pod { affinity: Vec::new(), spread: Vec::new(), ..(*workload.pod).clone() };
        let relaxed = Workload { pod: pod.into(), ..workload.clone() };
        (self.empty.count_placed(position, &relaxed, &first.pending[..1]) == 0).then_some(Opinion::Evident)
    }

    fn with_one_rule_each(&self, position: usize) -> Vec<Pod> {
        let mut plain = (*self.index.workloads[position].pod).clone();
        if self.has_a_choice_of_volumes(position) {
            plain.mounts.clear();
        }
        // An eviction can even out a spread, and a pod that may be evicted may stay to be a partner.
        let (cluster, namespace) = (self.index.cluster, self.index.workloads[position].namespace_or_default());
        let may_gain_a_partner = |term: &PodTerm| {
            let selects =
                |running: &&RunningPod| cluster.term_selects(term, &namespace, &running.namespace, &running.pod.labels);
            !self.selected_by(position, term).is_empty() || self.evictable.iter().any(selects)
        };
        if plain.affinity.iter().any(may_gain_a_partner) {
            plain.affinity.clear();
        }
        let mut spreads = std::mem::take(&mut plain.spread);
        spreads.retain(|spread| {
            let is_counted =
                |running: &&RunningPod| running.namespace == namespace && spread.counts(&running.pod.labels);
            counted_by(self.index, position, spread).is_empty() && !self.evictable.iter().any(is_counted)
        });
        let is_across_nodes = |term: &mut PodTerm| {
            !self.index.nodes.column(&term.topology.name).is_per_node
                && self.selected_by(position, term).contains(&position)
        };
        let terms: Vec<_> = plain.anti_affinity.extract_if(.., is_across_nodes).collect();

        let mut pods = Vec::new();
        for spread in spreads {
            pods.push(Pod { spread: vec![spread], ..plain.clone() });
        }
        for term in terms {
            pods.push(Pod { anti_affinity: [&plain.anti_affinity[..], &[term]].concat(), ..plain.clone() });
        }
        // A DaemonSet's pod that is refused at first may pass once others have a node.
        if pods.is_empty() || self.index.workloads[position].is_on_every_node() {
            pods.retain(|pod| pod.spread.is_empty());
            pods.push(plain);
        }
        pods
    }

    /// Whether one pod's node can decide which volumes are left for the next.
    fn has_a_choice_of_volumes(&self, position: usize) -> bool {
        let workload = &self.index.workloads[position];
        let topologies = &self.index.volume_topologies;
        if workload.pod.mounts.is_empty() || topologies.is_empty() {
            return false;
        }
        let claims = &self.empty.state.claims;
        let shared = claims.named_by(&workload.namespace_or_default(), &workload.pod);
        let has_own_claims = shared.len() < workload.pod.mounts.len();
        // Nodes take volumes from each other unless each has its own, or all have the same.
        let are_per_node = topologies.iter().all(|nodes| nodes.count_ones(..) <= 1);
        let are_everywhere = topologies.iter().all(|nodes| nodes.is_full());
        shared.iter().any(|&claim| claims.states[claim].binding == Binding::Waiting)
            || (has_own_claims && (!(are_per_node || are_everywhere) || self.has_unlike_pods(position)))
    }
}
