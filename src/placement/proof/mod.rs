//! Whether a workload that is short in the first order is so in every order.
//!
//! The cheap proofs come first: the workload `alone`, then `bounds` on the workloads that share its nodes. What is
//! left is tried in other orders, and at last by a `search`.

mod alone;
mod bounds;
mod preemption;
mod relations;
mod search;

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::HashSet;

use super::index::Index;
use super::order::Order;
use super::outcome::Outcome;
use super::pass::Pass;
use super::{Rescue, ends, retry, runs_in_waves, stays};
use crate::model::{HostPort, RunningPod, Timing};
use crate::source::Text;

/// Each case costs a look at every pod, and each short Job is one.
const MOST_CASES: usize = 50;

#[derive(Clone)]
pub enum Opinion {
    /// With no proof, the workload's own diagnosis is one.
    Proved(Option<Arc<Proof>>),
    Rescued(Rescue),
}

/// Why no order gives every pod a node. Workloads and nodes are given by their positions.
#[derive(Debug)]
pub enum Proof {
    /// It gets no more pods than this even with no other workload.
    Alone { pods: usize },
    /// None of its nodes is near a node that its partner can use.
    NoPartner,
    /// The workloads can use only these nodes, and need more of something than those have.
    Bound { workloads: Vec<usize>, nodes: Vec<usize>, limit: Limit, needed: i64, available: i64 },
    /// Every volume of the class is taken, and it makes none.
    Volumes { class: Text, count: usize },
    /// Every way to place these workloads was tried.
    Search { workloads: Vec<usize>, with_evictions: bool },
}

#[derive(Debug)]
pub enum Limit {
    Resource(Text),
    /// One pod a node.
    Port(HostPort),
    /// One pod for each value of this topology key.
    AntiAffinity(Text),
}

/// By workload: the replicas that have to get a node together.
type Demand = Vec<Vec<usize>>;

struct Prover<'a> {
    index: &'a Index<'a>,
    first: &'a [Outcome],
    /// The cluster before any workload that has a choice, and without the pods that may be evicted.
    empty: Pass<'a>,
    /// Whether a short workload may evict running pods.
    preempts: bool,
    /// By workload: its replicas that have no node yet. None of one that takes nothing from the others.
    pending: Demand,
    opinions: Vec<Option<Opinion>>,
}

/// By workload: none unless it is short in `first`, which has the outcomes in `order`.
pub fn opinions(index: &Index, order: &Order, first: &[Outcome]) -> Vec<Option<Opinion>> {
    let mut short: Vec<_> = (0..first.len()).filter(|&position| first[position].is_short).collect();
    short.retain(|&position| retry::usable_nodes(&first[position]) > 0);
    if short.is_empty() {
        return vec![None; first.len()];
    }
    let mut prover = Prover::new(index, first, &short);
    for &position in &order.preemptors {
        prover.opinions[position] = Some(Opinion::Rescued(Rescue::Preemption));
    }
    for position in prover.open(&short) {
        prover.opinions[position] = prover.short_alone(position).map(Opinion::Proved);
    }
    let mut usable = bounds::Usable::default();
    for subjects in prover.cases(&short).into_iter().take(MOST_CASES) {
        prover.apply_bounds(&subjects, &mut usable);
    }

    let unproved: Vec<_> = short.iter().copied().filter(|&position| prover.opinions[position].is_none()).collect();
    for (position, rescue) in retry::rescues(index, &order.positions, first, &unproved).into_iter().enumerate() {
        if let Some(rescue) = rescue {
            prover.opinions[position] = Some(Opinion::Rescued(rescue));
        }
    }
    let mut steps = search::BUDGET;
    for subjects in prover.cases(&short).into_iter().take(MOST_CASES) {
        prover.search(&subjects, &mut usable, &mut steps);
    }
    for position in prover.open(&short) {
        prover.opinions[position] = Some(Opinion::Rescued(Rescue::Undecided));
    }
    prover.opinions
}

/// The cluster with the running pods that pass `keep`, every claim, and the pods that name their node.
fn start<'a>(index: &'a Index<'a>, keep: impl Fn(&RunningPod) -> bool) -> Pass<'a> {
    let mut pass = Pass { scores: false, ..Pass::new(index, |running| stays(running) && keep(running)) };
    pass.state.admit_all_claims();
    for (position, workload) in index.workloads.iter().enumerate() {
        if workload.pod.node_name.is_some() && !pass.leaves_no_trace(workload) && !ends(workload) {
            pass.apply(position);
        }
    }
    pass
}

impl<'a> Prover<'a> {
    fn new(index: &'a Index<'a>, first: &'a [Outcome], short: &[usize]) -> Self {
        let pods = short.iter().map(|&position| &index.workloads[position].pod);
        let strongest = pods.filter(|pod| !pod.never_preempts).max_by_key(|pod| pod.priority);
        let may_go = |running: &RunningPod| strongest.is_some_and(|pod| pod.may_preempt(&running.pod));
        let empty = start(index, |running| !may_go(running));
        let mut pending = vec![Vec::new(); first.len()];
        for (position, workload) in index.workloads.iter().enumerate() {
            let has_no_node = first[position].is_short && retry::usable_nodes(&first[position]) == 0;
            if workload.pod.node_name.is_none() && !empty.leaves_no_trace(workload) && !has_no_node {
                pending[position] = empty.before_scheduling(workload).pending;
            }
        }
        let preempts = index.cluster.pods.iter().any(|running| stays(running) && may_go(running));
        Self { index, first, empty, preempts, pending, opinions: vec![None; first.len()] }
    }

    /// Those of the workloads that still need an opinion, and have pods for the scheduler.
    fn open(&self, short: &[usize]) -> Vec<usize> {
        let is_open = |&position: &usize| self.opinions[position].is_none() && !self.first[position].pending.is_empty();
        short.iter().copied().filter(is_open).collect()
    }

    /// The open workloads that have to fit together: those that stay, and then each that ends on its own. Where pods
    /// are evicted, a higher priority is served first.
    fn cases(&self, short: &[usize]) -> Vec<Vec<usize>> {
        let (ending, mut staying): (Vec<_>, Vec<_>) =
            self.open(short).into_iter().partition(|&position| ends(&self.index.workloads[position]));
        staying.sort_by_key(|&position| Reverse(self.level(position)));
        let levels = staying.chunk_by(|&one, &next| self.level(one) == self.level(next));
        let mut cases: Vec<_> = levels.map(<[usize]>::to_vec).collect();
        cases.extend(ending.into_iter().map(|position| vec![position]));
        cases
    }

    fn level(&self, position: usize) -> i64 {
        if self.preempts { self.index.workloads[position].pod.priority } else { 0 }
    }

    fn is_proved(&self, position: usize) -> bool {
        matches!(self.opinions[position], Some(Opinion::Proved(_)))
    }

    /// The replicas that a workload needs at one time.
    fn needed(&self, position: usize) -> &[usize] {
        let (workload, pending) = (&self.index.workloads[position], &self.pending[position]);
        if !runs_in_waves(workload) {
            return pending;
        }
        &pending[..pending.len().min(usize::from(workload.running.is_empty()))]
    }

    /// What the subjects need, beside the workloads that stay. One that is short with no rescue keeps what it got.
    fn demand(&self, subjects: &[usize]) -> Demand {
        let workloads = self.index.workloads;
        let mut demand = vec![Vec::new(); workloads.len()];
        if subjects.iter().all(|&subject| workloads[subject].policy.timing != Timing::Beforehand) {
            for position in (0..workloads.len()).filter(|&position| !ends(&workloads[position])) {
                let is_rescued =
                    matches!(self.opinions[position], Some(Opinion::Rescued(how)) if how != Rescue::Undecided);
                let left_over: HashSet<_> = self.first[position].pending.iter().filter(|_| !is_rescued).collect();
                demand[position].extend(self.pending[position].iter().filter(|replica| !left_over.contains(replica)));
            }
        }
        for &subject in subjects {
            demand[subject] = self.needed(subject).to_vec();
        }
        demand
    }

    fn prove(&mut self, position: usize, proof: &Arc<Proof>) {
        self.opinions[position] = Some(Opinion::Proved(Some(proof.clone())));
    }
}
