//! One pass over the workloads: each in turn, then another try for what is still Pending.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::attempt::{Attempt, MOST_NEAREST};
use super::filters::{
    Fences, Subject, View, node_affinity, node_name, volume_binding, {self},
};
use super::index::{Index, Outlook};
use super::obstacle::{Block, Diagnosis, Obstacle};
use super::queue::Queue;
use super::standing::Outage;
use super::state::{Family, Needs, State};
use super::survey::Refusals;
use crate::model::{Mount, Named, Pod, Replicas, RunningPod, Workload};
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
    pub doubt: Option<Arc<Unknown>>,
    /// Ordinals, or a DaemonSet's nodes.
    pending: Vec<usize>,
}

impl Outcome {
    pub(super) fn awaiting(ordinals: Range<usize>) -> Self {
        Self { wanted: ordinals.len(), pending: ordinals.collect(), ..Self::default() }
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
    /// A workload's id, and the node to try first for its first pod.
    pub head_start: Option<(&'a str, usize)>,
    /// Whether a workload that ends gives its room back.
    pub lets_jobs_end: bool,
}

/// A template being placed.
struct Turn<'a> {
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
        for (position, &index) in order.iter().enumerate() {
            self.state.admit_claims(position);
            let workload = &workloads[index];
            // What may not be deployed as described takes no room from the rest.
            let is_ghost = workload.dormant.is_some()
                || (self.lets_jobs_end && super::ends(workload))
                || (workload.doubt.is_some() && self.index.outlook.get() == Outlook::Best);
            if is_ghost {
                self.state.begin_trial();
            }
            let outlook = self.index.outlook.get();
            self.index.outlook.set(if self.cautious.get(index) == Some(&true) { Outlook::Worst } else { outlook });
            outcomes[index] = self.apply(workload);
            self.index.outlook.set(outlook);
            if is_ghost {
                self.state.end_trial();
                outcomes[index].pending.clear();
            }
        }
        self.state.admit_claims(order.len());
        let waiting = order.iter().map(|&index| (index, &workloads[index]));
        self.retry_pending(waiting, &mut outcomes, |pass, index, outcome| {
            pass.try_pending(&workloads[index], &Fences::new(pass.index, &workloads[index]), outcome)
        });
        outcomes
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

    pub fn try_pending(&mut self, workload: &'a Workload, fences: &Fences, outcome: &mut Outcome) {
        let mut turn = self.turn(workload, &workload.pod, fences);
        self.place_pending(&mut turn, outcome);
    }

    fn turn(&mut self, workload: &'a Workload, pod: &Arc<Pod>, fences: &Fences) -> Turn<'a> {
        let needs = self.state.watched_needs(pod);
        let subject = Subject {
            index: self.index,
            workload,
            namespace: workload.namespace_or_default(),
            pod,
            needs: &needs.units,
            outage: self.outage.as_ref(),
        };
        Turn { workload, attempt: Attempt::new(filters::prepare(&subject, fences, &self.state)), needs }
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
        let is_refused = workload.refusal.is_some() || workload.contradiction().is_some();
        let own =
            [(is_refused, Block::Admission), (node_affinity::names_conflict(&workload.pod), Block::NamesConflict)];
        (claims, own.into_iter().filter(|(applies, _)| *applies).map(|(_, block)| block).chain(of_claims).collect())
    }

    fn apply(&mut self, workload: &'a Workload) -> Outcome {
        self.index.take_doubts();
        let replicas = self.replicas(workload);
        let is_running = |replica: &usize| workload.running.binary_search(replica).is_ok();
        let pending: Vec<_> = replicas.iter().copied().filter(|replica| !is_running(replica)).collect();
        let (claims, blocks) = pending.first().map(|&first| self.preconditions(workload, first)).unwrap_or_default();
        let mut turn = self.turn(workload, &workload.pod, &Fences::new(self.index, workload));
        let view = self.view(&claims);
        let refusals = turn.attempt.survey(view).refusals(self.index);
        let holds = workload.assertion.is_none()
            || self.index.accepts(None, workload.has_schedulable_match(&self.index.cluster.nodes));
        let mut outcome = Outcome {
            wanted: replicas.len(),
            placed: replicas.len() - pending.len(),
            eligible: if holds && blocks.is_empty() { refusals.count(|refusal| refusal.is_none()) } else { 0 },
            watched: self.watched.map(|node| turn.attempt.obstacles(view, node).0).unwrap_or_default(),
            refusals,
            pending,
            ..Outcome::default()
        };
        let has_no_nodes = replicas.is_empty() && matches!(workload.replicas, Replicas::EveryNode);
        if has_no_nodes || !holds {
            let diagnosis = self.diagnose(&turn, view, &[], None);
            outcome.message = diagnosis.message.clone().filter(|_| !matches!(workload.replicas, Replicas::EveryNode));
            outcome.diagnosis = Some(Box::new(diagnosis));
            (outcome.is_short, outcome.pending) = (workload.needs_a_pod(), Vec::new());
        } else if let Some(name) =
            workload.pod.node_name.as_ref().filter(|_| !matches!(blocks.first(), Some(Block::Admission)))
        {
            self.bind_by_name(&turn, name, &mut outcome);
        } else {
            self.place_pending(&mut turn, &mut outcome);
        }
        let doubts = self.index.take_doubts();
        let bearing = doubts.iter().find(|(node, _)| node.is_none_or(|node| outcome.refusals[node].is_none()));
        outcome.doubt = bearing.or(doubts.first()).map(|(_, why)| why.clone());
        outcome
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
                    index.tolerated(pod, &pod.tolerations[..pod.tolerations.len() - workload.admitted_tolerations]);
                if workload.project_limits_daemons {
                    nodes &= index.selected_by(&workload.project, steps);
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

    fn add_family(&mut self, workload: &Workload) -> usize {
        let name = Named { name: workload.title.as_str().into(), span: workload.defined_at };
        self.state.add_family(Family {
            name,
            namespace: workload.namespace_or_default(),
            pod: workload.pod.clone(),
            is_terminating: false,
            workload: Some(workload.id.as_str().into()),
            nodes: Vec::new(),
        })
    }

    /// The pods count as placed, since they have a node. The diagnosis says if that node will not run them.
    fn bind_by_name(&mut self, turn: &Turn, name: &Named, outcome: &mut Outcome) {
        let (nodes, pod) = (&self.index.cluster.nodes, &turn.workload.pod);
        let node = self.index.called(&name.name).next();
        let family = self.add_family(turn.workload);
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
        let goes_on = is_daemon || (has_own_claims && !workload.is_ordered);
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
                        .filter(|&(id, _)| id == workload.id && outcome.placed == 0)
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
                let family = *family.get_or_insert_with(|| self.add_family(workload));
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
            Detail::Full => turn.attempt.diagnose(view, &turn.workload.pod, blocks.to_vec(), only),
        }
    }

    /// Why the first pod of a new revision would have no node beside the pods there are, if so.
    pub fn surge(&mut self, workload: &'a Workload) -> Option<Diagnosis> {
        let pod = Arc::new(workload.pod.next_revision());
        let (claims, blocks) = self.preconditions(workload, usize::MAX / 2);
        let turn = self.turn(workload, &pod, &Fences::new(self.index, workload));
        let view = self.view(&claims);
        let has_a_node = blocks.is_empty() && !turn.attempt.survey(view).passing(self.index, |_| false).is_clear();
        (!has_a_node).then(|| turn.attempt.diagnose(view, &pod, blocks, None))
    }
}
