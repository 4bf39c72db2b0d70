//! One pass over the workloads: each in turn, then another try for what is still Pending.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::attempt::{Attempt, MOST_NEAREST};
use super::filters::{
    StaticFilters, Template, View, node_affinity, node_name, volume_binding, {self},
};
use super::index::{Index, Outlook};
use super::obstacle::{Diagnosis, Holder, Obstacle};
use super::placed_cluster::Outage;
use super::queue::Queue;
use super::state::{Family, Needs, State};
use super::survey::Refusals;
use crate::model::{Block, Mount, Named, Pod, Replicas, RunningPod, Workload};
use crate::source::Unknown;

/// What became of one workload.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub wanted: usize,
    pub placed: usize,
    /// The nodes that could take its first pod.
    pub eligible: usize,
    /// The nodes that got any, with how many.
    pub pods: BTreeMap<usize, usize>,
    /// Of its first pod.
    pub refusals: Refusals,
    pub is_short: bool,
    /// The scheduler's words on the first pod left over, from when the workload was applied.
    pub message: Option<String>,
    /// Of that pod in the end; or of one that a DaemonSet has no node for, or that a kubelet would refuse.
    pub diagnosis: Option<Box<Diagnosis>>,
    /// All that stood against its first pod on the watched node.
    pub watched: Vec<Obstacle>,
    /// The first unknown that bears on it.
    pub unverified: Option<Arc<Unknown>>,
    /// Ordinals, or a DaemonSet's nodes.
    pending: Vec<usize>,
}

impl Outcome {
    pub(super) fn awaiting(ordinals: Range<usize>) -> Self {
        Self { wanted: ordinals.len(), pending: ordinals.collect(), ..Self::default() }
    }

    fn strand(&mut self, block: &Block, nodes: usize) {
        self.placed = 0;
        self.eligible = 0;
        self.pods.clear();
        self.is_short = true;
        self.message = block.phrase().map(|phrase| format!("0/{nodes} nodes are available: {phrase}."));
        self.diagnosis = Some(Box::new(Diagnosis { blocks: vec![block.clone()], ..Diagnosis::default() }));
    }
}

/// How much is said of a pod that gets no node.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    None,
    /// The nearest node that is not lost.
    Nearest,
    Full,
}

pub struct Pass<'a> {
    pub index: &'a Index<'a>,
    pub state: State<'a>,
    pub detail: Detail,
    pub outage: Option<Outage>,
    /// By workload: whether to take its unknowns at their worst, whatever the index's outlook.
    pub cautious: Vec<bool>,
    pub watched: Option<usize>,
    /// A workload's position, and the node to try first for its first pod.
    pub head_start: Option<(usize, usize)>,
    /// Whether a workload that ends gives its room back.
    pub lets_jobs_end: bool,
}

/// A template being placed.
struct Turn<'a> {
    position: usize,
    workload: &'a Workload,
    attempt: Attempt,
    needs: Needs,
}

impl<'a> Pass<'a> {
    /// It starts from those of the running pods that pass `keep`.
    pub fn new(index: &'a Index<'a>, keep: impl Fn(&RunningPod) -> bool) -> Self {
        let state = State::new(index, keep);
        Self {
            index,
            state,
            detail: Detail::None,
            outage: None,
            cautious: Vec::new(),
            watched: None,
            head_start: None,
            lets_jobs_end: false,
        }
    }

    pub fn run_in_order(&mut self) -> Vec<Outcome> {
        self.run(&Vec::from_iter(0..self.index.workloads.len()))
    }

    /// The outcomes are in the workloads' own order.
    pub fn run(&mut self, order: &[usize]) -> Vec<Outcome> {
        let workloads = self.index.workloads;
        let mut outcomes = vec![Outcome::default(); workloads.len()];
        for (step, &position) in order.iter().enumerate() {
            self.state.admit_claims(step);
            let takes_no_room = self.takes_no_room(&workloads[position]);
            if takes_no_room {
                self.state.begin_trial();
            }
            let outlook = self.index.outlook.get();
            if self.cautious.get(position) == Some(&true) {
                self.index.outlook.set(Outlook::Worst);
            }
            outcomes[position] = self.apply(position);
            self.index.outlook.set(outlook);
            if takes_no_room {
                self.state.end_trial();
                outcomes[position].pending.clear();
            }
        }
        self.state.admit_claims(order.len());
        let waiting = order.iter().map(|&position| (position, &workloads[position]));
        self.retry_pending(waiting, &mut outcomes, |pass, position, outcome| {
            pass.try_pending(position, &StaticFilters::new(pass.index, &workloads[position]), outcome)
        });
        outcomes
    }

    /// What may not be deployed as described, or does not stay, takes no room from the rest.
    fn takes_no_room(&self, workload: &Workload) -> bool {
        workload.policy.is_hypothetical
            || workload.block.is_some()
            || (self.lets_jobs_end && super::ends(workload))
            || (workload.unverified.is_some() && self.index.outlook.get() == Outlook::Best)
    }

    /// Gives what is Pending further tries, until none helps. Each workload comes with the position of its outcome.
    pub fn retry_pending(
        &mut self,
        workloads: impl Iterator<Item = (usize, &'a Workload)>,
        outcomes: &mut [Outcome],
        mut retry: impl FnMut(&mut Self, usize, &mut Outcome),
    ) {
        // Only a claim, a partner or a fuller domain can come later and help.
        let may_wait = |pod: &Pod| !(pod.mounts.is_empty() && pod.affinity.is_empty() && pod.spread.is_empty());
        let mut waiting = Vec::from_iter(workloads.filter(|(_, own)| may_wait(&own.pod)).map(|(position, _)| position));
        let mut is_progress = true;
        while std::mem::take(&mut is_progress) {
            waiting.retain(|&position| !outcomes[position].pending.is_empty());
            for &position in &waiting {
                let placed = outcomes[position].placed;
                retry(self, position, &mut outcomes[position]);
                is_progress |= outcomes[position].placed > placed;
            }
        }
    }

    pub fn try_pending(&mut self, position: usize, static_filters: &StaticFilters, outcome: &mut Outcome) {
        let mut turn = self.turn(position, None, static_filters);
        self.place_pending(&mut turn, outcome);
    }

    /// For the workload's own pods, or those of `next_revision`.
    fn turn(&mut self, position: usize, next_revision: Option<&Pod>, static_filters: &StaticFilters) -> Turn<'a> {
        let workload = &self.index.workloads[position];
        let pod = next_revision.unwrap_or(&workload.pod);
        let needs = self.state.watched_needs(pod);
        let template = Template {
            index: self.index,
            workload,
            namespace: workload.namespace_or_default(),
            pod,
            own_pods: next_revision.is_none().then_some(Holder::Workload(position)),
            needs: &needs.units,
            outage: self.outage.as_ref(),
        };
        let attempt = Attempt::new(filters::prepare(&template, static_filters, &self.state));
        Turn { position, workload, attempt, needs }
    }

    fn view<'b>(&'b self, claims: &'b [usize]) -> View<'b>
    where
        'a: 'b,
    {
        View { index: self.index, state: &self.state, claims }
    }

    /// The claims of one of its pods, and what refuses that pod everywhere.
    fn preconditions(&mut self, workload: &Workload, replica: usize) -> (Vec<usize>, Vec<Block>) {
        let (claims, of_claims) = self.state.claims.of_pod(self.index, workload, replica);
        let mut blocks = Vec::new();
        if workload.admitted.refusal.is_some() || workload.contradiction().is_some() {
            blocks.push(Block::Admission);
        }
        if node_affinity::names_conflict(&workload.pod) {
            blocks.push(Block::NamesConflict);
        }
        blocks.extend(of_claims);
        (claims, blocks)
    }

    fn apply(&mut self, position: usize) -> Outcome {
        let workload = &self.index.workloads[position];
        self.index.take_assumptions();
        let replicas = self.replicas(workload);
        let is_running = |replica: &usize| workload.running.binary_search(replica).is_ok();
        let pending: Vec<_> = replicas.iter().copied().filter(|replica| !is_running(replica)).collect();
        let (claims, blocks) = pending.first().map(|&first| self.preconditions(workload, first)).unwrap_or_default();
        let mut turn = self.turn(position, None, &StaticFilters::new(self.index, workload));
        let view = self.view(&claims);
        let refusals = turn.attempt.survey(view).refusals(self.index);
        let may_start = !workload.policy.needs_schedulable_match
            || self.index.accepts(None, workload.has_schedulable_match(&self.index.cluster.nodes));
        let mut outcome = Outcome {
            wanted: replicas.len(),
            placed: replicas.len() - pending.len(),
            eligible: if may_start && blocks.is_empty() { refusals.count(|refusal| refusal.is_none()) } else { 0 },
            watched: self.watched.map(|node| turn.attempt.obstacles(view, node).0).unwrap_or_default(),
            refusals,
            pending,
            ..Outcome::default()
        };

        let is_daemon = matches!(workload.replicas, Replicas::EveryNode);
        if (is_daemon && replicas.is_empty()) || !may_start {
            let mut diagnosis = self.diagnose(&turn, view, &[], None);
            if !may_start {
                self.add_cordons(&mut diagnosis);
            }
            outcome.message = if is_daemon { None } else { diagnosis.message.clone() };
            outcome.diagnosis = Some(Box::new(diagnosis));
            outcome.is_short = workload.policy.fails_without_a_pod;
            outcome.pending.clear();
        } else if let Some(name) = &workload.pod.node_name
            && !matches!(blocks.first(), Some(Block::Admission))
        {
            self.bind_by_name(&turn, name, &mut outcome);
        } else {
            self.place_pending(&mut turn, &mut outcome);
        }
        // A lack of nodes is told first, since it would still be there once the block has gone.
        if let Some(block) = &workload.block
            && !outcome.is_short
        {
            outcome.strand(block, self.index.rank.len());
        }

        let assumptions = self.index.take_assumptions();
        let bearing = assumptions.iter().find(|(node, _)| node.is_none_or(|node| outcome.refusals[node].is_none()));
        outcome.unverified = bearing.or(assumptions.first()).map(|(_, why)| why.clone());
        outcome
    }

    /// A workload that needs a schedulable node is stopped by a cordon even if its pods tolerate one.
    fn add_cordons(&self, diagnosis: &mut Diagnosis) {
        for (node, obstacles) in &mut diagnosis.nearest {
            let is_told = obstacles.iter().any(|obstacle| matches!(obstacle, Obstacle::Unschedulable));
            if !is_told && !self.index.uncordoned.contains(*node) {
                obstacles.insert(0, Obstacle::Unschedulable);
            }
        }
    }

    /// Ordinals, or the nodes that a DaemonSet's controller picks, by name.
    fn replicas(&self, workload: &Workload) -> Vec<usize> {
        let index = self.index;
        match &workload.replicas {
            Replicas::Exactly(count) => (0..*count).collect(),
            Replicas::Between { least, most, why } => {
                (0..*if index.accepts(None, crate::model::Truth::Maybe(why.clone())) { least } else { most }).collect()
            }
            Replicas::EveryNode => {
                let (pod, steps) = (&workload.pod, &workload.steps);
                let mut nodes = index.selected_by(&workload.selector, steps);
                nodes &= index.matching_any(&pod.node_affinity, steps);
                nodes &=
                    index.tolerated(pod, &pod.tolerations[..pod.tolerations.len() - workload.admitted.tolerations]);
                if workload.admitted.limits_daemons {
                    nodes &= index.selected_by(&workload.admitted.selector, steps);
                }
                let is_named = |node: &usize| {
                    pod.node_name.as_ref().is_none_or(|name| *name.name == *index.cluster.nodes[*node].name)
                };
                let mut nodes: Vec<_> = nodes.ones().filter(is_named).collect();
                nodes.sort_unstable_by_key(|&node| index.rank[node]);
                nodes
            }
        }
    }

    fn add_family(&mut self, &Turn { position, workload, .. }: &Turn) -> usize {
        self.state.add_family(Family {
            holder: Holder::Workload(position),
            namespace: workload.namespace_or_default(),
            pod: workload.pod.clone(),
            is_terminating: false,
            workload: Some(workload.id.clone()),
            nodes: Vec::new(),
        })
    }

    /// The pods count as placed, since they have a node. The diagnosis says if that node will not run them.
    fn bind_by_name(&mut self, turn: &Turn, name: &Named, outcome: &mut Outcome) {
        let (nodes, pod) = (&self.index.cluster.nodes, &turn.workload.pod);
        let node = self.index.called(&name.name).next();
        let family = self.add_family(turn);
        for replica in std::mem::take(&mut outcome.pending) {
            outcome.placed += 1;
            let (claims, _) = self.preconditions(turn.workload, replica);
            let Some(node) = node else {
                outcome.diagnosis.get_or_insert_default();
                continue;
            };
            let (mut obstacles, _) = turn.attempt.obstacles(self.view(&claims), node);
            obstacles.retain(|obstacle| node_name::kubelet_minds(obstacle, pod, &nodes[node]));
            if !obstacles.is_empty() {
                outcome.diagnosis.get_or_insert_with(|| {
                    Box::new(Diagnosis { nearest: vec![(node, obstacles)], ..Diagnosis::default() })
                });
            }
            self.state.add_pod(family, &turn.needs, node, &claims);
            *outcome.pods.entry(node).or_default() += 1;
        }
    }

    fn place_pending(&mut self, turn: &mut Turn, outcome: &mut Outcome) {
        let (workload, placed_before) = (turn.workload, outcome.placed);
        let is_daemon = matches!(workload.replicas, Replicas::EveryNode);
        let has_own_claims = workload.pod.mounts.iter().any(|mount| !matches!(mount, Mount::Claim(_)));
        // Where the next pod is just like the last, it would fail too.
        let goes_on = is_daemon || (has_own_claims && !workload.policy.is_ordered);
        let (mut family, mut queue) = (None, None);
        let mut replicas = std::mem::take(&mut outcome.pending).into_iter();
        let (mut diagnosis, mut shared) = (None, None);
        for replica in replicas.by_ref() {
            if has_own_claims || shared.is_none() {
                shared = Some(self.preconditions(workload, replica));
            }
            let Some((claims, blocks)) = &shared else { break };
            let view = self.view(claims);
            let node = match (blocks.is_empty(), is_daemon) {
                (false, _) => None,
                (true, true) => turn.attempt.refusal(view, replica).is_none().then_some(replica),
                (true, false) => {
                    let start = self
                        .head_start
                        .filter(|&(position, _)| position == turn.position && outcome.placed == 0)
                        .map(|(_, node)| node);
                    start.filter(|&node| turn.attempt.refusal(view, node).is_none()).or_else(|| {
                        let queue = queue.get_or_insert_with(|| Queue::new(view, &turn.attempt, turn.needs.load));
                        queue.next(view, &mut turn.attempt)
                    })
                }
            };
            let mut reopened = has_own_claims;
            if let Some(node) = node {
                for (claim, binding) in volume_binding::bindings(view, node) {
                    binding.iter().for_each(|&binding| self.state.claims.bind(claim, binding));
                    reopened = true;
                }
                let family = *family.get_or_insert_with(|| self.add_family(turn));
                self.state.add_pod(family, &turn.needs, node, claims);
                reopened |= turn.attempt.placed(node);
                outcome.placed += 1;
                *outcome.pods.entry(node).or_default() += 1;
                queue.iter_mut().for_each(|queue| queue.put_back(self.view(claims), node));
            } else {
                match &mut diagnosis {
                    None => diagnosis = Some(self.diagnose(turn, view, blocks, is_daemon.then_some(replica))),
                    // Each of a DaemonSet's pods has a node of its own to be kept off.
                    Some(Diagnosis { nearest, .. }) if is_daemon && (1..MOST_NEAREST).contains(&nearest.len()) => {
                        nearest.push((replica, turn.attempt.obstacles(view, replica).0))
                    }
                    Some(_) => {}
                }
                outcome.pending.push(replica);
                if !goes_on {
                    break;
                }
            }
            if reopened {
                queue.iter_mut().for_each(|queue| queue.reopen(self.view(claims)));
            }
        }
        outcome.pending.extend(replicas);
        if outcome.diagnosis.is_none() || outcome.placed > placed_before {
            outcome.message = diagnosis.as_ref().and_then(|diagnosis| diagnosis.message.clone());
        }
        (outcome.is_short, outcome.diagnosis) = (diagnosis.is_some(), diagnosis.map(Box::new));
    }

    fn diagnose(&self, turn: &Turn, view: View, blocks: &[Block], only: Option<usize>) -> Diagnosis {
        match self.detail {
            Detail::None => Diagnosis::default(),
            Detail::Nearest => {
                let mut left = self.index.all();
                self.outage.iter().for_each(|outage| left.difference_with(&outage.nodes));
                let nearest = turn.attempt.nearest(view, &turn.attempt.survey(view), left, 1);
                Diagnosis { nearest, ..Diagnosis::default() }
            }
            Detail::Full => turn.attempt.diagnose(view, turn.workload, blocks.to_vec(), only),
        }
    }

    /// Why the first pod of a new revision would have no node beside the pods there are, if so.
    pub fn surge(&mut self, position: usize) -> Option<Diagnosis> {
        let workload = &self.index.workloads[position];
        let pod = workload.pod.next_revision();
        let (claims, blocks) = self.preconditions(workload, usize::MAX / 2);
        let turn = self.turn(position, Some(&pod), &StaticFilters::new(self.index, workload));
        let view = self.view(&claims);
        let has_a_node = blocks.is_empty() && !turn.attempt.survey(view).passing(self.index, |_| false).is_clear();
        (!has_a_node).then(|| turn.attempt.diagnose(view, workload, blocks, None))
    }
}
