//! Other orders, which may give a workload its nodes after all. They are cheap beside a search, and say more.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::index::{Index, NodeIndex, Outlook};
use super::obstacle::Obstacle;
use super::outcome::Outcome;
use super::pass::{FirstNode, Pass};
use super::{Rescue, runs_in_waves, stays};
use crate::model::{Amount, Cluster, Phase, Replicas, Volume, Workload};

/// How many other starts are tried in all. Each costs a whole pass.
const MOST_STARTS: usize = 8;

/// By workload: the first rescue that works for those that are `short`. `first` has the outcomes in `order`.
pub fn rescues(index: &Index, order: &[usize], first: &[Outcome], short: &[usize]) -> Vec<Option<Rescue>> {
    let mut retries = Retries { index, order, first, rescues: vec![None; first.len()] };
    if !short.is_empty() {
        retries.try_most_constrained_first(short);
        retries.try_letting_jobs_end(short);
        retries.try_other_starts(short);
    }
    retries.rescues
}

/// By workload: the rescues that no proof about orders takes in, and which therefore come before any.
pub fn by_chance(index: &Index, order: &[usize], first: &[Outcome], short: &[usize]) -> Vec<Option<Rescue>> {
    let mut retries = Retries { index, order, first, rescues: vec![None; first.len()] };
    retries.try_named_nodes_first();
    if !short.is_empty() {
        retries.try_without_terminating_pods(short);
        retries.try_without_idle_nodes(short);
        retries.try_least_counts(short);
    }
    for &position in short.iter().filter(|&&position| has_an_equal_volume(index, &first[position])) {
        retries.rescues[position].get_or_insert(Rescue::Volume);
    }
    retries.rescues
}

/// Whether a node lacks only the volume that the controller has bound at once, and can use another that is just as good.
fn has_an_equal_volume(index: &Index, outcome: &Outcome) -> bool {
    let storage = &index.cluster.storage;
    let Some(diagnosis) = &outcome.diagnosis else { return false };
    diagnosis.nearest.iter().any(|(node, obstacles)| {
        obstacles.iter().all(|obstacle| {
            let Obstacle::VolumeElsewhere { claim, volume: Some(bound) } = obstacle else { return false };
            let bound = &storage.volumes[*bound];
            let is_equal = |(position, other): (usize, &Volume)| {
                other.claim_ref.is_none()
                    && other.phase != Phase::Spent
                    && other.terms.size.value == bound.terms.size.value
                    && other.terms.access_modes.value.len() == bound.terms.access_modes.value.len()
                    && other.suits(claim, storage.class_name(claim))
                    && index.volume_topology(position).contains(*node)
            };
            let waits = storage.class_of(claim).is_some_and(|class| class.waits_for_a_pod);
            claim.volume_name.is_none()
                && bound.claim_ref.is_none()
                && !waits
                && storage.volumes.iter().enumerate().any(is_equal)
        }) && !obstacles.is_empty()
    })
}

struct Retries<'a> {
    index: &'a Index<'a>,
    order: &'a [usize],
    first: &'a [Outcome],
    rescues: Vec<Option<Rescue>>,
}

impl Retries<'_> {
    fn try_most_constrained_first(&mut self, short: &[usize]) {
        let mut order = self.order.to_vec();
        order.sort_by_cached_key(|&position| {
            let outcome = &self.first[position];
            let requests = &self.index.workloads[position].pod.requests;
            let request = |resource| Amount::of(requests, resource).map_or(0, Amount::units);
            (outcome.usable_nodes(), !outcome.is_short, Reverse((request("cpu"), request("memory"))))
        });
        if order != self.order {
            let retry = Pass::new(self.index, stays).run(&order);
            self.credit(&retry, Rescue::Order, short);
        }
    }

    /// The kubelet refuses a pod that names its node only if another pod happens to have taken the room.
    fn try_named_nodes_first(&mut self) {
        let is_named = |position: usize| self.index.workloads[position].pod.node_name.is_some();
        let mut refused = self.order.to_vec();
        refused.retain(|&position| is_named(position) && self.first[position].diagnosis.is_some());
        if refused.is_empty() {
            return;
        }
        let mut order = self.order.to_vec();
        order.sort_by_key(|&position| !is_named(position));
        let retry = Pass::new(self.index, stays).run(&order);
        refused.retain(|&position| retry[position].diagnosis.is_none());
        self.credit(&retry, Rescue::Order, &refused);
    }

    fn try_without_terminating_pods(&mut self, short: &[usize]) {
        if self.index.cluster.pods.iter().any(|running| running.is_leaving) {
            let retry = Pass::new(self.index, |running| stays(running) && !running.is_leaving).run(self.order);
            self.credit(&retry, Rescue::Termination, short);
        }
    }

    /// A node that no pod can use is still an empty domain of a spread, but one on demand would never be added.
    fn try_without_idle_nodes(&mut self, short: &[usize]) {
        let Index { cluster, workloads, .. } = *self.index;
        let spreading: Vec<_> =
            short.iter().copied().filter(|&position| !workloads[position].pod.spread.is_empty()).collect();
        if spreading.is_empty() {
            return;
        }
        let mut idle = self.index.filtered(|_, node| node.is_on_demand);
        for (workload, outcome) in workloads.iter().zip(self.first) {
            for &node in outcome.pods.keys().filter(|_| !workload.is_on_every_node()) {
                idle.remove(node);
            }
        }
        for running in &cluster.pods {
            idle.remove(running.node);
        }
        if idle.is_clear() {
            return;
        }
        let kept = cluster.nodes.iter().enumerate().filter(|(position, _)| !idle.contains(*position));
        let mut smaller =
            Cluster { nodes: Vec::from_iter(kept.map(|(_, node)| node.clone())).into(), ..cluster.clone() };
        for running in &mut smaller.pods {
            running.node -= idle.count_ones(..running.node);
        }
        let nodes = NodeIndex::new(&smaller.nodes);
        let index = Index::new(&smaller, &nodes, workloads, Outlook::Best);
        let retry = Pass::new(&index, stays).run(self.order);
        if retry.iter().zip(self.first).all(|(now, before)| before.is_short || !now.is_short) {
            for position in spreading.into_iter().filter(|&position| !retry[position].is_short) {
                self.rescues[position].get_or_insert(Rescue::IdleNodes);
            }
        }
    }

    /// A count above an autoscaler's minimum lasts only as long as the load does.
    fn try_least_counts(&mut self, short: &[usize]) {
        if self.index.workloads.iter().all(|workload| workload.policy.least_replicas.is_none()) {
            return;
        }
        let mut fewer = self.index.workloads.to_vec();
        for workload in &mut fewer {
            if let Some(least) = workload.policy.least_replicas {
                workload.replicas = Replicas::Exactly(least);
                workload.policy.least_replicas = None;
            }
        }
        let placements = super::place(self.index.cluster, self.index.nodes, &fewer);
        for &position in short {
            if !placements[position].outcome.is_short || placements[position].rescue.is_some() {
                self.rescues[position].get_or_insert(Rescue::Autoscaler);
            }
        }
    }

    fn try_letting_jobs_end(&mut self, short: &[usize]) {
        let workloads = self.index.workloads;
        if !workloads.iter().any(Workload::ends) {
            return;
        }
        let mut order = self.order.to_vec();
        order.sort_by_key(|&position| workloads[position].policy.timing);
        let mut pass = Pass { lets_jobs_end: true, ..Pass::new(self.index, stays) };
        self.credit(&pass.run(&order), Rescue::Timing, short);
    }

    fn try_other_starts(&mut self, short: &[usize]) {
        let mut tries = 0;
        for &workload in short {
            for node in self.starts(workload) {
                let mut pass = Pass { first_node: Some(FirstNode { workload, node }), ..Pass::new(self.index, stays) };
                self.credit(&pass.run(self.order), Rescue::Start, &[workload]);
                tries += 1;
                if tries == MOST_STARTS {
                    return;
                }
            }
        }
    }

    /// For a workload with pod affinity that got some pods: the first eligible node of each domain, by name.
    fn starts(&self, position: usize) -> Vec<usize> {
        let outcome = &self.first[position];
        let Some(term) = self.index.workloads[position].pod.affinity.first() else { return Vec::new() };
        if outcome.placed == 0 {
            return Vec::new();
        }
        let column = self.index.nodes.column(&term.topology.name);
        let mut nodes: Vec<_> = outcome.refusals.eligible().collect();
        nodes.sort_by_key(|&node| self.index.nodes.name_rank[node]);
        let mut domains = BTreeSet::new();
        nodes.retain(|&node| domains.insert(column.domain_of[node]));
        nodes
    }

    /// Gives the rescue to those of the `candidates` that fit in the retry, unless it costs any workload a pod.
    fn credit(&mut self, retry: &[Outcome], rescue: Rescue, candidates: &[usize]) {
        if retry.iter().zip(self.first).any(|(now, before)| now.placed < before.placed) {
            return;
        }
        for &position in candidates {
            let outcome = &retry[position];
            let has_waves = rescue == Rescue::Timing && outcome.placed > 0 && runs_in_waves(self.index, position);
            if !outcome.is_short || has_waves {
                self.rescues[position].get_or_insert(rescue);
            }
        }
    }
}
