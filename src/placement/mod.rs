//! The one engine that places workloads, whatever they came from. Pure.

mod attempt;
mod claims;
mod column;
mod directory;
mod filters;
mod index;
mod obstacle;
mod pass;
mod queue;
mod ranking;
mod retry;
mod room;
mod shelves;
mod standing;
mod state;
mod survey;

use std::sync::Arc;

pub use attempt::MOST_NEAREST;
use index::{Index, Outlook};
pub use obstacle::{Block, Diagnosis, Obstacle, Reason, RoomLeft};
pub use pass::Outcome;
use pass::{Detail, Pass};
pub use retry::Rescue;
use serde::Serialize;
pub use standing::{Delivery, Order, Outage, Standing};

use crate::model::{Cluster, Pod, Replicas, RunningPod, Timing, Workload};
use crate::source::Unknown;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Fits,
    Partial,
    Unplaceable,
    Unverified,
}

impl Status {
    pub fn of_parts<'a>(parts: impl Iterator<Item = &'a Placement> + Clone) -> Self {
        match (parts.clone().any(Placement::is_short), parts.clone().any(|part| part.outcome.placed > 0)) {
            (true, true) => Self::Partial,
            (true, false) => Self::Unplaceable,
            _ if parts.clone().any(|part| part.status == Self::Unverified) => Self::Unverified,
            _ => Self::Fits,
        }
    }
}

#[derive(Debug)]
pub struct Placement {
    pub status: Status,
    /// In the order given, with every unknown taken at its best.
    pub outcome: Outcome,
    /// Why it is unverified.
    pub doubt: Option<Arc<Unknown>>,
    /// How it gets its nodes after all, though it is short in the order given.
    pub rescue: Option<Rescue>,
    /// Why a rolling update of it could not start.
    pub stuck_update: Option<Diagnosis>,
}

impl Placement {
    pub fn is_short(&self) -> bool {
        matches!(self.status, Status::Partial | Status::Unplaceable)
    }
}

fn stays(pod: &RunningPod) -> bool {
    pod.replaced_by.is_none()
}

/// Whether its pods finish, and give their room back.
fn ends(workload: &Workload) -> bool {
    workload.timing != Timing::Always || workload.kind == "Job"
}

pub fn place(cluster: &Cluster, workloads: &[Workload]) -> Vec<Placement> {
    let index = Index::new(cluster, workloads, Outlook::Best);
    let mut pass = Pass { detail: Detail::Full, ..Pass::new(&index, stays) };
    let best = pass.run_in_order();
    let has_unknowns =
        best.iter().any(|outcome| outcome.doubt.is_some()) || workloads.iter().any(|workload| workload.doubt.is_some());
    let worst = has_unknowns.then(|| Pass::new(&Index::new(cluster, workloads, Outlook::Worst), stays).run_in_order());
    let rescues = retry::rescues(&index, &best);
    // An update of what is running starts beside the old pods; any other, beside pods like its own.
    let mut before_update = None;
    let mut placements = Vec::new();
    for (position, ((best, workload), rescue)) in best.into_iter().zip(workloads).zip(rescues).enumerate() {
        let mut placement = judge(cluster, workload, best, worst.as_ref().map(|worst| &worst[position]));
        placement.rescue = rescue;
        // Its priority is only taken at its best.
        if rescue == Some(Rescue::Preemption)
            && workload.pod.priority == Pod::UNKNOWN_PRIORITY
            && workload.caveat.is_some()
        {
            (placement.status, placement.doubt, placement.outcome.message) =
                (Status::Unverified, workload.caveat.clone(), None);
        }
        // An installer's components start side by side, so the order here is no likelier than the one that works.
        if rescue.is_some() && workload.is_component && placement.is_short() {
            (placement.status, placement.outcome.placed, placement.outcome.message) =
                (Status::Fits, placement.outcome.wanted, None);
        }
        if workload.needs_surge.is_some()
            && workload.pod.node_name.is_none()
            && placement.status == Status::Fits
            && placement.outcome.wanted > 0
            && cluster.autoscaler.is_none()
        {
            let start = || {
                let mut pass = Pass::new(&index, |_| true);
                (0..=workloads.len()).for_each(|position| pass.state.admit_claims(position));
                pass
            };
            let pass = if workload.replaces_pods { before_update.get_or_insert_with(start) } else { &mut pass };
            placement.stuck_update = pass.surge(workload);
        }
        placements.push(placement);
    }
    placements
}

fn judge(cluster: &Cluster, workload: &Workload, best: Outcome, worst: Option<&Outcome>) -> Placement {
    let is_hopeless = best.is_short
        && !workload.is_component
        && best.diagnosis.as_ref().is_some_and(|diagnosis| diagnosis.is_hopeless());
    let has_no_sure_node =
        |worst: &Outcome| matches!(workload.replicas, Replicas::EveryNode) && worst.wanted == 0 && best.wanted > 0;
    let disagreement =
        worst.filter(|worst| worst.is_short != best.is_short || (!best.is_short && has_no_sure_node(worst)));
    let rival = || Arc::new(Unknown::new("it competes with a workload that is unverified", None));
    let doubt = (cluster.gap.clone().filter(|_| !is_hopeless))
        .or(workload.doubt.clone())
        .or_else(|| disagreement.map(|worst| best.doubt.clone().or(worst.doubt.clone()).unwrap_or_else(rival)))
        .or(if best.is_short { cluster.autoscaler.clone().filter(|_| !is_hopeless) } else { workload.caveat.clone() });
    let status = match (&doubt, best.is_short, best.placed) {
        (Some(_), ..) => Status::Unverified,
        (None, false, _) => Status::Fits,
        (None, true, 0) => Status::Unplaceable,
        (None, true, _) => Status::Partial,
    };
    let mut outcome = best;
    // An unverified workload counts only the pods that are sure of a node.
    outcome.placed = disagreement.map_or(outcome.placed, |worst| worst.placed.min(outcome.placed));
    if let Some(worst) = worst.filter(|worst| !worst.is_short && worst.wanted == outcome.wanted && !outcome.is_short) {
        outcome.pods = worst.pods.clone();
    }
    outcome.message.take_if(|_| doubt.is_some() || cluster.gap.is_some());
    Placement { status, outcome, doubt, rescue: None, stuck_update: None }
}

/// For each workload, all that stands against its first pod on one node.
pub fn obstacles_at(cluster: &Cluster, workloads: &[Workload], node: usize) -> Vec<Vec<Obstacle>> {
    let index = Index::new(cluster, workloads, Outlook::Best);
    let mut pass = Pass { watched: Some(node), ..Pass::new(&index, stays) };
    pass.run_in_order().into_iter().map(|outcome| outcome.watched).collect()
}
