//! One pass over the workloads: each in turn, then another try for what is still Pending.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::sync::Arc;

use super::attempt::Attempt;
use super::filters::{self, Subject, View, node_affinity, node_name, volume_binding};
use super::index::{Index, Outlook};
use super::obstacle::{Block, Diagnosis, Obstacle, Reason};
use super::state::{Family, State, scored};
use crate::model::{Mount, Named, Pod, Replicas, Timing, Workload};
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
    /// By node: the first filter that refuses its first pod.
    pub refusals: Vec<Option<Reason>>,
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

pub struct Pass<'a> {
    pub index: &'a Index<'a>,
    pub workloads: &'a [Workload],
    pub state: State<'a>,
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
    needs: Vec<(usize, i64)>,
}

impl<'a> Pass<'a> {
    /// The outcomes are in the workloads' own order.
    pub fn run(&mut self, order: &[usize]) -> Vec<Outcome> {
        let mut outcomes = vec![Outcome::default(); self.workloads.len()];
        for (position, &index) in order.iter().enumerate() {
            self.state.admit_claims(position);
            let workload = &self.workloads[index];
            // What may not be deployed as described takes no room from the rest.
            let is_ghost = workload.dormant.is_some()
                || (self.lets_jobs_end && workload.timing != Timing::Always)
                || (workload.doubt.is_some() && self.index.outlook == Outlook::Best);
            let before = is_ghost.then(|| self.state.clone());
            outcomes[index] = self.apply(workload);
            if let Some(before) = before {
                self.state = before;
                outcomes[index].pending.clear();
            }
        }
        self.state.admit_claims(order.len());
        // Only a claim, a partner or a fuller domain can come later and help.
        let may_wait = |pod: &Pod| !(pod.mounts.is_empty() && pod.affinity.is_empty() && pod.spread.is_empty());
        let mut is_progress = true;
        while std::mem::take(&mut is_progress) {
            for &index in order {
                let (workload, outcome) = (&self.workloads[index], &mut outcomes[index]);
                if !outcome.pending.is_empty() && may_wait(&workload.pod) {
                    let (placed, mut turn) = (outcome.placed, self.turn(workload, &workload.pod));
                    self.place_pending(&mut turn, outcome);
                    is_progress |= outcome.placed > placed;
                }
            }
        }
        outcomes
    }

    fn turn(&mut self, workload: &'a Workload, pod: &Arc<Pod>) -> Turn<'a> {
        let needs = self.state.needs(pod);
        let subject = Subject {
            index: self.index,
            workload,
            namespace: workload.namespace_or_default(),
            pod,
            needs: &needs,
            others: self.workloads,
        };
        Turn { workload, attempt: Attempt::new(filters::prepare(&subject, &self.state)), needs }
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
        let mut turn = self.turn(workload, &workload.pod);
        let view = self.view(&claims);
        let refusals: Vec<_> = (0..self.state.nodes.len()).map(|node| turn.attempt.refusal(view, node)).collect();
        let holds = workload.assertion.is_none()
            || self.index.accepts(None, workload.has_schedulable_match(&self.index.cluster.nodes));
        let mut outcome = Outcome {
            wanted: replicas.len(),
            placed: replicas.len() - pending.len(),
            eligible: if holds && blocks.is_empty() {
                refusals.iter().filter(|refusal| refusal.is_none()).count()
            } else {
                0
            },
            watched: self.watched.map(|node| turn.attempt.obstacles(view, node).0).unwrap_or_default(),
            refusals,
            pending,
            ..Outcome::default()
        };
        let has_no_nodes = replicas.is_empty() && matches!(workload.replicas, Replicas::EveryNode);
        if has_no_nodes || !holds {
            let diagnosis = turn.attempt.diagnose(view, &workload.pod, Vec::new(), None);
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
                nodes.sort_by_key(|&node| index.rank[node]);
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
        let node = nodes.iter().position(|node| *node.name == *name.name);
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
        let (family, mut queue) = (self.add_family(workload), Queue::new(scored(&workload.pod)));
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
                    start
                        .filter(|&node| turn.attempt.refusal(view, node).is_none())
                        .or_else(|| queue.next(view, &mut turn.attempt))
                }
            };
            let mut reopened = has_own_claims;
            if let Some(node) = node {
                for (claim, binding) in volume_binding::bindings(view, node) {
                    binding.iter().for_each(|&binding| self.state.claims.bind(claim, binding));
                    reopened = true;
                }
                self.state.add_pod(family, &turn.needs, node, claims);
                reopened |= turn.attempt.placed(node);
                outcome.placed += 1;
                *outcome.pods.entry(node).or_default() += 1;
                queue.push(self.view(claims), node);
            } else {
                diagnosis.get_or_insert_with(|| {
                    turn.attempt.diagnose(view, &workload.pod, blocks.clone(), is_daemon.then_some(replica))
                });
                outcome.pending.push(replica);
                if !goes_on {
                    break;
                }
            }
            if reopened {
                queue.reopen(self.view(claims));
            }
        }
        outcome.pending.extend(replicas);
        if outcome.diagnosis.is_none() || outcome.placed > placed_before {
            outcome.message = diagnosis.as_ref().and_then(|diagnosis| diagnosis.message.clone());
        }
        (outcome.is_short, outcome.diagnosis) = (diagnosis.is_some(), diagnosis.map(Box::new));
    }

    /// Why the first pod of a new revision would have no node beside the pods there are, if so.
    pub fn surge(&mut self, workload: &'a Workload) -> Option<Diagnosis> {
        let pod = Arc::new(workload.pod.next_revision());
        let (claims, blocks) = self.preconditions(workload, usize::MAX / 2);
        let mut turn = self.turn(workload, &pod);
        let view = self.view(&claims);
        let has_a_node =
            blocks.is_empty() && (0..self.state.nodes.len()).any(|node| turn.attempt.refusal(view, node).is_none());
        (!has_a_node).then(|| turn.attempt.diagnose(view, &pod, blocks, None))
    }
}

/// The nodes in the order of scoring, so that a pod is put to few of them.
struct Queue {
    request: [f64; 2],
    /// None until the first pod asks.
    open: Option<BinaryHeap<Reverse<(u64, u32, u32)>>>,
    /// Refused for a reason that can go away.
    parked: Vec<usize>,
}

impl Queue {
    fn new(request: [f64; 2]) -> Self {
        Self { request, open: None, parked: Vec::new() }
    }

    fn entry(request: [f64; 2], view: View, node: usize) -> Reverse<(u64, u32, u32)> {
        Reverse((view.state.fullness(node, request), view.index.rank[node], node as u32))
    }

    fn push(&mut self, view: View, node: usize) {
        self.open.iter_mut().for_each(|open| open.push(Self::entry(self.request, view, node)));
    }

    fn reopen(&mut self, view: View) {
        std::mem::take(&mut self.parked).into_iter().for_each(|node| self.push(view, node));
    }

    /// The least-allocated node that passes every filter.
    fn next(&mut self, view: View, attempt: &mut Attempt) -> Option<usize> {
        let open = self.open.get_or_insert_with(|| {
            (0..view.state.nodes.len()).map(|node| Self::entry(self.request, view, node)).collect()
        });
        while let Some(Reverse((.., node))) = open.pop() {
            match attempt.refusal(view, node as usize) {
                None => return Some(node as usize),
                Some(Reason::Spread | Reason::Volume) => self.parked.push(node as usize),
                Some(_) => {}
            }
        }
        None
    }
}
