//! The scheduling of one workload's Pending pods, one after another.

use super::{Detail, Pass};
use crate::model::{Block, Mount, Pod, Workload};
use crate::placement::attempt::{Attempt, MOST_NEAREST};
use crate::placement::claims::PodClaims;
use crate::placement::filters::{self, StaticFilters, Template, View, node_affinity, volume_binding};
use crate::placement::obstacle::{Diagnosis, Holder};
use crate::placement::outcome::Outcome;
use crate::placement::queue::Queue;
use crate::placement::scoring::Scorer;
use crate::placement::state::{PodSet, Requests};

/// An ordinal that no pod has, so that a surge pod gets claims of its own.
const SURGE_ORDINAL: usize = usize::MAX / 2;

/// One try at placing a workload's pods, with what they share.
pub(super) struct Turn<'a> {
    position: usize,
    pub workload: &'a Workload,
    pub attempt: Attempt,
    pub requests: Requests,
    /// Made when the first pod gets a node.
    pod_set: Option<usize>,
    /// Made when the first pod needs a search.
    queue: Option<Queue>,
    /// None if the pass does not score.
    scorer: Option<Scorer>,
}

impl Turn<'_> {
    pub fn is_daemon_set(&self) -> bool {
        self.workload.is_on_every_node()
    }
}

impl<'a> Pass<'a> {
    /// Prepares the filters for the workload's own pods, or for those of `next_revision`. The workload is the one at
    /// `position`, or a copy of it with fewer rules.
    pub(super) fn turn<'w>(
        &mut self,
        position: usize,
        workload: &'w Workload,
        next_revision: Option<&Pod>,
        static_filters: &StaticFilters,
    ) -> Turn<'w> {
        let (pod, own_pods) = match next_revision {
            Some(pod) => (pod, None),
            None => (&*workload.pod, Some(Holder::Workload(position))),
        };
        let requests = self.state.watched_requests(pod);
        let template = Template {
            index: self.index,
            workload,
            namespace: workload.namespace_or_default(),
            pod,
            own_pods,
            requests: &requests.each,
            outage: self.outage.as_ref(),
        };
        let attempt = Attempt::new(filters::prepare(&template, static_filters, &self.state));
        let has_a_choice = !workload.is_on_every_node() && !workload.is_all_running();
        let scorer = (self.scores && has_a_choice).then(|| Scorer::new(&template, static_filters, &self.state));
        Turn { position, workload, attempt, requests, pod_set: None, queue: None, scorer }
    }

    pub(super) fn view<'b>(&'b self, claims: &'b [usize]) -> View<'b>
    where
        'a: 'b,
    {
        View { index: self.index, state: &self.state, claims }
    }

    /// Admission and the scheduler's PreFilter: the claims of one pod, and what refuses that pod everywhere.
    pub(super) fn pre_filter(&mut self, workload: &Workload, replica: usize) -> PodClaims {
        let claims = self.state.claims.of_pod(self.index, workload, replica);
        let mut blocks = Vec::new();
        if !workload.admitted.refusals.is_empty() || workload.contradiction().is_some() {
            blocks.push(Block::Admission);
        }
        if node_affinity::names_conflict(&workload.pod) {
            blocks.push(Block::NamesConflict);
        }
        blocks.extend(claims.blocks);
        PodClaims { usable: claims.usable, blocks }
    }

    pub(super) fn pod_set_of(&mut self, turn: &mut Turn) -> usize {
        *turn.pod_set.get_or_insert_with(|| {
            self.state.add_pod_set(PodSet {
                holder: Holder::Workload(turn.position),
                namespace: turn.workload.namespace_or_default(),
                pod: turn.workload.pod.clone(),
                is_terminating: false,
                workload: Some(turn.workload.id.clone()),
                nodes: Vec::new(),
            })
        })
    }

    /// Gives the outcome's Pending pods another try.
    pub fn try_pending(&mut self, position: usize, static_filters: &StaticFilters, outcome: &mut Outcome) {
        let mut turn = self.turn(position, &self.index.workloads[position], None, static_filters);
        self.schedule_pending(&mut turn, outcome);
    }

    pub(super) fn schedule_pending(&mut self, turn: &mut Turn, outcome: &mut Outcome) {
        let workload = turn.workload;
        let placed_before = outcome.placed;
        let has_own_claims = workload.pod.mounts.iter().any(|mount| !matches!(mount, Mount::Claim(_)));
        // After a failure, a pod that is just like the last would fail too, and an ordered one is never made.
        let goes_on_after_a_failure = turn.is_daemon_set() || (has_own_claims && !workload.policy.is_ordered);

        let mut diagnosis = None;
        let mut claims = PodClaims::default();
        let mut needs_pre_filter = true;
        let mut replicas = std::mem::take(&mut outcome.pending).into_iter();
        for replica in replicas.by_ref() {
            if needs_pre_filter {
                claims = self.pre_filter(workload, replica);
                needs_pre_filter = has_own_claims;
            }
            // A node that was refused for one pod's own claims may suit the next pod's.
            let mut is_reopened = has_own_claims;
            if let Some(node) = self.select_node(turn, &claims, replica, outcome.placed == 0) {
                is_reopened |= self.bind(turn, &claims.usable, node);
                outcome.add_pod(node);
            } else {
                self.add_failure(&mut diagnosis, turn, &claims, replica);
                outcome.pending.push(replica);
                if !goes_on_after_a_failure {
                    break;
                }
            }
            if is_reopened && let Some(queue) = &mut turn.queue {
                queue.reopen(&self.state.ranking);
            }
        }
        outcome.pending.extend(replicas);

        // A retry that places nothing leaves the scheduler's first words as they were.
        if outcome.diagnosis.is_none() || outcome.placed > placed_before {
            outcome.message = diagnosis.as_ref().and_then(|diagnosis| diagnosis.message.clone());
        }
        outcome.is_short = diagnosis.is_some();
        outcome.diagnosis = diagnosis.map(Box::new);
    }

    fn select_node(&self, turn: &mut Turn, claims: &PodClaims, replica: usize, is_first_pod: bool) -> Option<usize> {
        if !claims.blocks.is_empty() {
            return None;
        }
        let view = self.view(&claims.usable);
        if turn.is_daemon_set() {
            let own_node = replica;
            return turn.attempt.refusal(view, own_node).is_none().then_some(own_node);
        }
        if let Some(first) = self.first_node
            && first.workload == turn.position
            && is_first_pod
            && turn.attempt.refusal(view, first.node).is_none()
        {
            return Some(first.node);
        }
        if let Some(scorer) = &turn.scorer {
            return scorer.best(view, &turn.attempt.survey(view).feasible(self.index));
        }
        let queue = turn.queue.get_or_insert_with(|| Queue::new(view, &turn.attempt, turn.requests.load));
        queue.next(view, &mut turn.attempt)
    }

    /// Puts a pod on the node, and binds its waiting claims. True if a node that was refused may pass now.
    pub(super) fn bind(&mut self, turn: &mut Turn, claims: &[usize], node: usize) -> bool {
        let mut is_reopened = false;
        for (claim, binding) in volume_binding::bindings(self.view(claims), node) {
            if let Ok(binding) = binding {
                self.state.claims.bind(claim, binding);
            }
            is_reopened = true;
        }
        let pod_set = self.pod_set_of(turn);
        self.state.add_pod(pod_set, &turn.requests, node, claims);
        is_reopened |= turn.attempt.placed(node);
        if let Some(scorer) = &mut turn.scorer {
            scorer.placed(node);
        }
        if let Some(queue) = &mut turn.queue {
            queue.put_back(&self.state.ranking, node);
        }
        is_reopened
    }

    /// Diagnoses the first pod that gets no node. A DaemonSet's later ones each add the node that they are kept off.
    fn add_failure(&self, diagnosis: &mut Option<Diagnosis>, turn: &Turn, claims: &PodClaims, replica: usize) {
        let view = self.view(&claims.usable);
        let own_node = turn.is_daemon_set().then_some(replica);
        let Some(Diagnosis { nearest, is_cut, .. }) = diagnosis else {
            *diagnosis = Some(self.diagnose(turn, view, &claims.blocks, own_node));
            return;
        };
        if let Some(node) = own_node
            && !nearest.is_empty()
        {
            *is_cut = nearest.len() == MOST_NEAREST;
            if !*is_cut {
                nearest.push((node, turn.attempt.obstacles(view, node)));
            }
        }
    }

    pub(super) fn diagnose(&self, turn: &Turn, view: View, blocks: &[Block], only: Option<usize>) -> Diagnosis {
        match self.detail {
            Detail::None => Diagnosis::default(),
            Detail::Nearest => {
                let mut left = self.index.all();
                if let Some(outage) = &self.outage {
                    left.difference_with(&outage.nodes);
                }
                let nearest = turn.attempt.nearest(view, &turn.attempt.survey(view), left, 1);
                Diagnosis { nearest, ..Diagnosis::default() }
            }
            Detail::Full => turn.attempt.diagnose(view, turn.workload, blocks.to_vec(), only),
        }
    }

    /// Why the first pod of a new revision would have no node beside the pods there are, if so. A DaemonSet needs room
    /// for one on each of its nodes.
    pub fn surge(&mut self, position: usize) -> Option<Diagnosis> {
        let workload = &self.index.workloads[position];
        let pod = workload.pod.next_revision();
        let PodClaims { usable: claims, blocks } = self.pre_filter(workload, SURGE_ORDINAL);
        let turn = self.turn(position, workload, Some(&pod), &StaticFilters::new(self.index, workload));
        let view = self.view(&claims);
        let feasible = turn.attempt.survey(view).feasible(self.index);
        let mut refusing = None;
        if turn.is_daemon_set() {
            refusing = Some(self.daemon_set_nodes(workload).into_iter().find(|&node| !feasible.contains(node))?);
        } else if blocks.is_empty() && !feasible.is_clear() {
            return None;
        }
        Some(turn.attempt.diagnose(view, workload, blocks, refusing))
    }
}
