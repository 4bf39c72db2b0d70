//! The applying of one workload: which pods its controller makes, and whether they reach the scheduler.

use std::sync::Arc;

use super::Pass;
use super::schedule::Turn;
use crate::model::{Block, Named, Replicas, Truth, Workload};
use crate::placement::claims::PodClaims;
use crate::placement::filters::{StaticFilters, node_name};
use crate::placement::obstacle::{Diagnosis, Obstacle};
use crate::placement::outcome::Outcome;
use crate::placement::survey::Refusals;
use crate::source::Unknown;

impl Pass<'_> {
    pub fn apply(&mut self, position: usize) -> Outcome {
        let workload = &self.index.workloads[position];
        // What was assumed so far is about other workloads.
        self.index.take_assumptions();
        let mut outcome = self.before_scheduling(workload);
        let claims = match outcome.pending.first() {
            Some(&first) => self.pre_filter(workload, first),
            None => PodClaims::default(),
        };
        let mut turn = self.turn(position, workload, None, &StaticFilters::new(self.index, workload));
        self.survey_nodes(&turn, &claims, &mut outcome);
        let may_start = !workload.policy.needs_schedulable_match
            || self.index.accepts(None, workload.has_schedulable_match(&self.index.cluster.nodes));
        if !may_start {
            outcome.eligible = 0;
        }

        if !may_start || (turn.is_daemon_set() && outcome.wanted == 0) {
            let mut diagnosis = self.diagnose(&turn, self.view(&claims.usable), &[], None);
            if !may_start {
                self.add_cordons(&mut diagnosis);
            }
            if !turn.is_daemon_set() {
                outcome.message = diagnosis.message.clone();
            }
            outcome.diagnosis = Some(Box::new(diagnosis));
            outcome.is_short = workload.policy.fails_without_a_pod;
            outcome.pending.clear();
        } else if let Some(name) = &workload.pod.node_name
            && !matches!(claims.blocks.first(), Some(Block::Admission))
        {
            self.bind_by_name(&mut turn, name, &mut outcome);
        } else {
            self.schedule_pending(&mut turn, &mut outcome);
        }

        // A lack of nodes is told first, since it would still be there once the block has gone.
        if let Some(block) = &workload.block
            && !outcome.is_short
        {
            outcome.set_blocked(block, self.index.node_count());
        }
        outcome.unverified = self.take_main_assumption(&outcome.refusals);
        outcome
    }

    /// Tries the Pending pods again. A claim or a partner that has come since may bring an unknown with it.
    pub(super) fn apply_again(&mut self, position: usize, outcome: &mut Outcome) {
        let workload = &self.index.workloads[position];
        let static_filters = StaticFilters::new(self.index, workload);
        self.index.take_assumptions();
        // The nodes were first surveyed without the claim, which says nothing of where the pod can go.
        let mut blocks = outcome.diagnosis.iter().flat_map(|diagnosis| &diagnosis.blocks);
        if blocks.any(|block| matches!(block, Block::MissingClaim(_)))
            && let Some(&first) = outcome.pending.first()
        {
            let claims = self.pre_filter(workload, first);
            let turn = self.turn(position, workload, None, &static_filters);
            self.survey_nodes(&turn, &claims, outcome);
        }
        self.try_pending(position, &static_filters, outcome);
        if outcome.unverified.is_none() {
            outcome.unverified = self.take_main_assumption(&outcome.refusals);
        }
    }

    /// Records what each node has against the workload's first Pending pod.
    fn survey_nodes(&self, turn: &Turn, claims: &PodClaims, outcome: &mut Outcome) {
        let view = self.view(&claims.usable);
        outcome.refusals = turn.attempt.survey(view).refusals(self.index);
        if claims.blocks.is_empty() {
            outcome.eligible = outcome.refusals.count(|refusal| refusal.is_none());
        }
        if let Some(node) = self.watched {
            outcome.watched = turn.attempt.obstacles(view, node);
        }
    }

    /// The outcome with the running pods placed, and all the others that are made Pending.
    pub fn before_scheduling(&self, workload: &Workload) -> Outcome {
        let mut pending = self.replicas(workload);
        let wanted = pending.len();
        pending.retain(|replica| workload.running.binary_search(replica).is_err());
        let placed = wanted - pending.len();
        if let Some(cutoff) = workload.admitted.cutoff.filter(|cutoff| cutoff.is_certain) {
            pending.truncate(cutoff.pods.saturating_sub(placed));
        }
        Outcome { wanted, placed, pending, ..Outcome::default() }
    }

    /// The pods that the controller makes: ordinals, or a DaemonSet's nodes.
    fn replicas(&self, workload: &Workload) -> Vec<usize> {
        match &workload.replicas {
            Replicas::Exactly(count) => (0..*count).collect(),
            Replicas::Between { least, most, why } => {
                let count = if self.index.accepts(None, Truth::Maybe(why.clone())) { *least } else { *most };
                (0..count).collect()
            }
            Replicas::EveryNode => self.daemon_set_nodes(workload),
        }
    }

    /// The nodes of which `Workload::has_a_daemon_for` is true, by name.
    pub(super) fn daemon_set_nodes(&self, workload: &Workload) -> Vec<usize> {
        let index = self.index;
        let Workload { pod, steps, admitted, .. } = workload;

        let mut picked = index.selected_by(&workload.selector, steps);
        picked &= index.matching_any(&pod.node_affinity, steps);
        picked &= index.tolerated(pod, workload.own_tolerations());
        if admitted.limits_daemons {
            picked &= index.selected_by(&admitted.selector, steps);
        }
        let mut nodes: Vec<_> = picked.ones().collect();
        if let Some(name) = &pod.node_name {
            nodes.retain(|&node| *name.name == *index.cluster.nodes[node].name);
        }
        nodes.sort_unstable_by_key(|&node| index.nodes.name_rank[node]);
        nodes
    }

    /// A workload that needs a schedulable node is stopped by a cordon even if its pods tolerate one.
    fn add_cordons(&self, diagnosis: &mut Diagnosis) {
        for (node, obstacles) in &mut diagnosis.nearest {
            let is_told = obstacles.iter().any(|obstacle| matches!(obstacle, Obstacle::Unschedulable));
            if !is_told && !self.index.nodes.uncordoned.contains(*node) {
                obstacles.insert(0, Obstacle::Unschedulable);
            }
        }
    }

    /// Pods with a `nodeName` count as placed. The diagnosis says if that node is missing, or will not run them.
    fn bind_by_name(&mut self, turn: &mut Turn, name: &Named, outcome: &mut Outcome) {
        let workload = turn.workload;
        let node = self.index.nodes.called(&name.name).next();
        let pod_set = self.pod_set_of(turn);
        for replica in std::mem::take(&mut outcome.pending) {
            let claims = self.pre_filter(workload, replica).usable;
            let Some(node) = node else {
                outcome.placed += 1;
                outcome.diagnosis.get_or_insert_default();
                continue;
            };
            let mut obstacles = turn.attempt.obstacles(self.view(&claims), node);
            obstacles.retain(|obstacle| {
                node_name::kubelet_refuses(obstacle, &workload.pod, &self.index.cluster.nodes[node])
            });
            if !obstacles.is_empty() && outcome.diagnosis.is_none() {
                let diagnosis = Diagnosis { nearest: vec![(node, obstacles)], ..Diagnosis::default() };
                outcome.diagnosis = Some(Box::new(diagnosis));
            }
            self.state.add_pod(pod_set, &turn.requests, node, &claims);
            outcome.add_pod(node);
        }
    }

    /// The first unknown that was assumed, preferring one that is not about a node which refused the pod.
    fn take_main_assumption(&self, refusals: &Refusals) -> Option<Arc<Unknown>> {
        let assumptions = self.index.take_assumptions();
        for assumption in &assumptions {
            if assumption.node.is_none_or(|node| refusals.at(node).is_none()) {
                return Some(assumption.why.clone());
            }
        }
        assumptions.first().map(|first| first.why.clone())
    }
}
