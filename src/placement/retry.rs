//! Second opinions on a shortfall: the real scheduler's order is not ours, and it can preempt.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::index::Index;
use super::obstacle::Reason;
use super::outcome::Outcome;
use super::pass::{FirstNode, Pass};
use super::{ends, stays};
use crate::model::{Amount, Mount, Workload};

/// How a workload that is short in the order given gets its nodes after all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rescue {
    /// It fits if the most constrained workloads go first.
    Order,
    /// It fits if its first pod, which the others must be near, starts elsewhere.
    Start,
    /// It fits if the workloads that end run one at a time, and a Job's pods in waves.
    Timing,
    /// It fits once pods of lower priority make way.
    Preemption,
}

/// How many other starts are tried in all. Each costs a whole pass.
const MOST_STARTS: usize = 8;

/// Whether a pod that is left over gets the place of one that has finished. A finished pod keeps a volume of its own.
fn runs_in_waves(workload: &Workload) -> bool {
    ends(workload) && workload.pod.mounts.iter().all(|mount| matches!(mount, Mount::Claim(_)))
}

/// By workload: the first rescue that works. `first` has the outcomes in the order given.
pub fn rescues(index: &Index, first: &[Outcome]) -> Vec<Option<Rescue>> {
    let is_worth_a_retry = |outcome: &Outcome| outcome.is_short && usable_nodes(outcome) > 0;
    let short: Vec<_> = (0..first.len()).filter(|&position| is_worth_a_retry(&first[position])).collect();
    let mut retries = Retries { index, first, rescues: vec![None; first.len()] };
    if !short.is_empty() {
        retries.try_most_constrained_first(&short);
        retries.try_letting_jobs_end(&short);
        retries.try_other_starts(&short);
        retries.try_preemption(&short);
    }
    retries.rescues
}

/// How many nodes are of the right kind for the workload, whatever runs on them.
fn usable_nodes(outcome: &Outcome) -> usize {
    outcome.refusals.count(|refusal| refusal.is_none_or(|reason| reason > Reason::Selector))
}

struct Retries<'a> {
    index: &'a Index<'a>,
    first: &'a [Outcome],
    rescues: Vec<Option<Rescue>>,
}

impl Retries<'_> {
    fn given_order(&self) -> Vec<usize> {
        (0..self.index.workloads.len()).collect()
    }

    fn try_most_constrained_first(&mut self, short: &[usize]) {
        let mut order = self.given_order();
        order.sort_by_cached_key(|&position| {
            let outcome = &self.first[position];
            let requests = &self.index.workloads[position].pod.requests;
            let request = |resource| Amount::of(requests, resource).map_or(0, Amount::units);
            (usable_nodes(outcome), !outcome.is_short, Reverse((request("cpu"), request("memory"))))
        });
        if !order.is_sorted() {
            let retry = Pass::new(self.index, stays).run(&order);
            self.credit(&retry, Rescue::Order, short);
        }
    }

    fn try_letting_jobs_end(&mut self, short: &[usize]) {
        let workloads = self.index.workloads;
        if !workloads.iter().any(ends) {
            return;
        }
        let mut order = self.given_order();
        order.sort_by_key(|&position| workloads[position].policy.timing);
        let mut pass = Pass { lets_jobs_end: true, ..Pass::new(self.index, stays) };
        self.credit(&pass.run(&order), Rescue::Timing, short);
    }

    fn try_other_starts(&mut self, short: &[usize]) {
        let mut tries = 0;
        for &workload in short {
            for node in self.starts(workload) {
                let mut pass = Pass { first_node: Some(FirstNode { workload, node }), ..Pass::new(self.index, stays) };
                self.credit(&pass.run_in_order(), Rescue::Start, &[workload]);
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
        let column = self.index.column(&term.topology.name);
        let mut nodes: Vec<_> = outcome.refusals.eligible().collect();
        nodes.sort_by_key(|&node| self.index.name_rank[node]);
        let mut domains = BTreeSet::new();
        nodes.retain(|&node| domains.insert(column.domain_of[node]));
        nodes
    }

    /// Takes away every running pod that all the preemptors outrank, and places the highest priority first.
    fn try_preemption(&mut self, short: &[usize]) {
        let workloads = self.index.workloads;
        let staying = self.index.cluster.pods.iter().filter(|running| stays(running));
        let Some(lowest) = staying.map(|running| running.pod.priority).min() else { return };
        let mut preemptors = Vec::new();
        for &position in short {
            let pod = &workloads[position].pod;
            if !pod.never_preempts && pod.priority > lowest {
                preemptors.push(position);
            }
        }
        let Some(threshold) = preemptors.iter().map(|&position| workloads[position].pod.priority).min() else { return };
        let mut order = self.given_order();
        order.sort_by_key(|&position| Reverse(workloads[position].pod.priority));
        let mut pass = Pass::new(self.index, |running| stays(running) && running.pod.priority >= threshold);
        self.credit(&pass.run(&order), Rescue::Preemption, &preemptors);
    }

    /// Gives the rescue to those of the `candidates` that fit in the retry, unless it costs any workload a pod.
    fn credit(&mut self, retry: &[Outcome], rescue: Rescue, candidates: &[usize]) {
        if retry.iter().zip(self.first).any(|(now, before)| now.placed < before.placed) {
            return;
        }
        for &position in candidates {
            let outcome = &retry[position];
            let has_waves =
                rescue == Rescue::Timing && outcome.placed > 0 && runs_in_waves(&self.index.workloads[position]);
            if !outcome.is_short || has_waves {
                self.rescues[position].get_or_insert(rescue);
            }
        }
    }
}
