//! Second opinions on a shortfall: the real scheduler's order is not ours, and it can preempt.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::index::Index;
use super::obstacle::Reason;
use super::pass::{Outcome, Pass};
use super::{ends, stays};
use crate::model::{Amount, Mount, Workload};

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

/// Each try is a whole pass.
const MOST_STARTS: usize = 8;

/// Whether a pod that is left over gets the place of one that has finished. A finished pod keeps a volume of its own.
fn runs_in_waves(workload: &Workload) -> bool {
    ends(workload) && workload.pod.mounts.iter().all(|mount| matches!(mount, Mount::Claim(_)))
}

/// By workload.
pub fn rescues(index: &Index, first: &[Outcome]) -> Vec<Option<Rescue>> {
    let workloads = index.workloads;
    let mut rescues = vec![None; workloads.len()];
    let could_go = |refusal: Option<Reason>| refusal.is_none_or(|reason| reason > Reason::Selector);
    let usable = |position: usize| first[position].refusals.count(could_go);
    let short: Vec<_> = (0..first.len()).filter(|&position| first[position].is_short && usable(position) > 0).collect();
    if short.is_empty() {
        return rescues;
    }
    // A retry counts only if it costs no other workload a pod.
    let mut credit = |retry: Vec<Outcome>, rescue: Rescue, candidates: &[usize]| {
        if retry.iter().zip(first).all(|(now, before)| now.placed >= before.placed) {
            let has_waves = |position: usize| {
                rescue == Rescue::Timing && retry[position].placed > 0 && runs_in_waves(&workloads[position])
            };
            candidates
                .iter()
                .filter(|&&position| !retry[position].is_short || has_waves(position))
                .for_each(|&position| _ = rescues[position].get_or_insert(rescue));
        }
    };
    let size = |workload: &Workload| {
        ["cpu", "memory"].map(|resource| Amount::of(&workload.pod.requests, resource).map_or(0, Amount::units))
    };
    let mut order = Vec::from_iter(0..workloads.len());
    order.sort_by_cached_key(|&position| {
        (usable(position), !first[position].is_short, Reverse(size(&workloads[position])))
    });
    if !order.is_sorted() {
        credit(Pass::new(index, stays).run(&order), Rescue::Order, &short);
    }

    if workloads.iter().any(ends) {
        let mut order = Vec::from_iter(0..workloads.len());
        order.sort_by_key(|&position| workloads[position].policy.timing);
        credit(Pass { lets_jobs_end: true, ..Pass::new(index, stays) }.run(&order), Rescue::Timing, &short);
    }

    let followers = short.iter().filter(|&&position| first[position].placed > 0);
    let starts = followers.filter_map(|&position| {
        Some((position, index.column(&workloads[position].pod.affinity.first()?.topology.name)))
    });
    let starts = starts.flat_map(|(position, column)| {
        let mut nodes: Vec<_> = first[position].refusals.eligible().collect();
        nodes.sort_by_key(|&node| Reverse(index.rank[node]));
        let one_a_domain: BTreeMap<_, _> = nodes.into_iter().map(|node| (column.domain_of[node], node)).collect();
        let mut nodes = Vec::from_iter(one_a_domain.into_values());
        nodes.sort_by_key(|&node| index.rank[node]);
        nodes.into_iter().map(move |node| (position, node))
    });
    for (position, node) in starts.take(MOST_STARTS) {
        let mut pass = Pass { head_start: Some((position, node)), ..Pass::new(index, stays) };
        credit(pass.run_in_order(), Rescue::Start, &[position]);
    }

    let lowest = index.cluster.pods.iter().filter(|pod| stays(pod)).map(|running| running.pod.priority).min();
    let can_preempt = |&position: &usize| {
        !workloads[position].pod.never_preempts
            && lowest.is_some_and(|lowest| lowest < workloads[position].pod.priority)
    };
    let preemptors: Vec<_> = short.iter().copied().filter(can_preempt).collect();
    if let Some(threshold) = preemptors.iter().map(|&position| workloads[position].pod.priority).min() {
        let mut order = Vec::from_iter(0..workloads.len());
        order.sort_by_key(|&position| Reverse(workloads[position].pod.priority));
        let mut pass = Pass::new(index, |running| stays(running) && running.pod.priority >= threshold);
        credit(pass.run(&order), Rescue::Preemption, &preemptors);
    }
    rescues
}
