//! The one engine that places workloads, whatever they came from. Pure.

mod filters;
mod pass;

use std::sync::Arc;

use serde::Serialize;

pub use filters::Reason;
pub use pass::Outcome;
use pass::{Outlook, Pass};

use crate::model::{Cluster, Truth, Workload};
use crate::source::Unknown;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Fits,
    Partial,
    Unplaceable,
    Unverified,
}

#[derive(Debug)]
pub struct Placement {
    pub status: Status,
    /// With every unknown taken at its best.
    pub outcome: Outcome,
    /// Why it is unverified.
    pub doubt: Option<Arc<Unknown>>,
    /// It is short in the order given, and not when the most constrained workloads go first.
    pub depends_on_order: bool,
}

impl Placement {
    pub fn is_short(&self) -> bool {
        matches!(self.status, Status::Partial | Status::Unplaceable)
    }
}

pub fn place(cluster: &Cluster, workloads: &[Workload]) -> Vec<Placement> {
    let mut order: Vec<usize> = (0..workloads.len()).collect();
    let best = Pass::run(cluster, workloads, &order, Outlook::Best);
    let worst = best
        .iter()
        .any(|outcome| outcome.doubt.is_some())
        .then(|| Pass::run(cluster, workloads, &order, Outlook::Worst));

    // Only host ports make one workload's place depend on another's.
    let lost_to_ports = |outcome: &Outcome| outcome.is_short && outcome.refusals.contains(&Some(Reason::Ports));
    let retry = best.iter().any(lost_to_ports).then(|| {
        let spare_nodes = |outcome: &Outcome| {
            let usable = outcome.refusals.iter().filter(|reason| matches!(reason, None | Some(Reason::Ports))).count();
            usable.saturating_sub(outcome.wanted)
        };
        order.sort_by_key(|&index| spare_nodes(&best[index]));
        Pass::run(cluster, workloads, &order, Outlook::Best)
    });
    let retry_works = retry.is_some_and(|retry| {
        retry.iter().zip(workloads).all(|(outcome, workload)| !outcome.is_short || workload.host_ports.is_empty())
    });

    let judge = |(index, (best, workload)): (usize, (Outcome, &Workload))| {
        let depends_on_order = retry_works && lost_to_ports(&best);
        let worst = worst.as_ref().map(|worst| &worst[index]).filter(|worst| worst.is_short && !best.is_short);
        // A workload may be short only because an unknown one took its ports.
        let rival_doubt = || Arc::new(Unknown::new("another workload may take its host ports", None));
        let doubt = cluster.gap.clone().or(workload.doubt.clone());
        let doubt = doubt.or_else(|| worst.map(|worst| worst.doubt.clone().unwrap_or_else(rival_doubt)));
        let status = match (&doubt, best.is_short, best.placed) {
            (Some(_), ..) => Status::Unverified,
            (None, false, _) => Status::Fits,
            (None, true, 0) => Status::Unplaceable,
            (None, true, _) => Status::Partial,
        };
        // An unverified workload counts only the pods that are sure of a node.
        let placed = worst.map_or(best.placed, |worst| worst.placed.min(best.placed));
        let outcome = Outcome { placed, message: best.message.filter(|_| doubt.is_none()), ..best };
        Placement { status, outcome, doubt, depends_on_order }
    };
    best.into_iter().zip(workloads).enumerate().map(judge).collect()
}

/// Whether a schedulable node matches the workload's own selector, leaving its namespace aside.
pub fn has_schedulable_match(cluster: &Cluster, workload: &Workload) -> Truth {
    let usable = |node| Truth::all([workload.selector.matches(node, &workload.steps), node.schedulable.clone()]);
    Truth::any(cluster.nodes.iter().map(usable))
}
