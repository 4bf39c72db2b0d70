//! The order in which workloads are first placed: as given, unless one would evict the pods of an earlier one.

use super::index::Index;
use super::pass::Pass;
use super::stays;
use crate::model::{Pod, Workload};

pub struct Order {
    pub positions: Vec<usize>,
    /// The workloads that are short in this order, and fit by evicting listed pods, which then fit elsewhere.
    pub preemptors: Vec<usize>,
}

impl Order {
    /// An evicted pod is made again, so things end as if its preemptor had come first.
    pub fn first(index: &Index) -> Self {
        let given = Self { positions: (0..index.workloads.len()).collect(), preemptors: Vec::new() };
        let by_priority = with_preemptors_ahead(index.workloads);
        if by_priority == given.positions {
            return given;
        }
        let before = Pass::new(index, stays).run(&given.positions);
        if before.iter().all(|outcome| !outcome.is_short) {
            return given;
        }
        let after = Pass::new(index, stays).run(&by_priority);
        let mut gainers = given.positions.clone();
        gainers.retain(|&position| after[position].placed > before[position].placed);
        if gainers.is_empty() {
            given
        } else if after.iter().zip(&before).any(|(after, before)| after.placed < before.placed) {
            // The evicted pods find no other node, so they are the ones to report.
            Self { positions: by_priority, ..given }
        } else {
            gainers.retain(|&position| !after[position].is_short);
            Self { preemptors: gainers, ..given }
        }
    }
}

/// Moves each workload ahead of the first that it may preempt.
fn with_preemptors_ahead(workloads: &[Workload]) -> Vec<usize> {
    let mut order = Vec::<usize>::with_capacity(workloads.len());
    let mut lowest = i64::MAX;
    for (position, Workload { pod, .. }) in workloads.iter().enumerate() {
        let mut place = None;
        if pod.priority > lowest && pod.priority != Pod::UNKNOWN_PRIORITY {
            place = order.iter().position(|&earlier| pod.may_preempt(&workloads[earlier].pod));
        }
        order.insert(place.unwrap_or(order.len()), position);
        lowest = lowest.min(pod.priority);
    }
    order
}
