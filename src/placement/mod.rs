//! The one engine that places workloads, whatever they came from. It does no I/O.
//!
//! A `Pass` applies the workloads in turn to a `State`, and puts each pod to the scheduler's `filters`. An `Index`
//! answers what no placement changes, with every unknown taken at its best or at its worst. `proof` decides whether a
//! shortfall holds in every order.

mod attempt;
mod claims;
mod filters;
mod index;
mod label_index;
mod obstacle;
mod order;
mod outcome;
mod pass;
mod placed_cluster;
mod proof;
mod queue;
mod ranking;
mod resource;
mod retry;
mod scene;
mod scoring;
mod state;
mod survey;
mod undo_log;

use std::sync::Arc;

pub use claims::Takers;
use claims::{Claims, PodClaims};
pub use index::NodeIndex;
use index::{Index, Outlook};
pub use obstacle::{Diagnosis, FreeResource, Holder, Obstacle, Reason};
use order::Order;
pub use outcome::Outcome;
use pass::{Detail, Pass};
pub use placed_cluster::{Evictions, Outage, PlacedCluster, Replacements};
use proof::Opinion;
pub use proof::{Limit, Proof};
pub use scene::Scene;
use serde::Serialize;

use crate::model::{Cluster, Cutoff, Mount, Named, Pod, RunningPod, Storage, Workload};
use crate::source::{Text, Unknown};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Fits,
    Partial,
    Unplaceable,
    Unverified,
}

impl Status {
    /// The status of a whole workload, from those of its parts.
    pub fn of_parts<'a>(parts: impl Iterator<Item = &'a Placement> + Clone) -> Self {
        if parts.clone().any(Placement::is_short) {
            if parts.clone().any(|part| part.outcome.placed > 0) { Self::Partial } else { Self::Unplaceable }
        } else if parts.clone().any(|part| part.status == Self::Unverified) {
            Self::Unverified
        } else {
            Self::Fits
        }
    }
}

/// How a workload that is short in the first order gets its nodes after all, or may.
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
    /// It fits once the pods that are terminating have gone.
    Termination,
    /// It may fit if a claim is bound to another of several equal volumes.
    Volume,
    /// It fits as long as the nodes on demand that get no pod do not exist.
    IdleNodes,
    /// It fits once autoscalers have lowered their counts.
    Autoscaler,
    /// A search has found a node for every pod.
    Packing,
    /// A search has neither found a way nor ruled one out.
    Undecided,
}

impl Rescue {
    /// Whether the cluster as it is has a place for every pod of the workload.
    fn is_by_another_order(self) -> bool {
        matches!(self, Self::Order | Self::Start | Self::Timing | Self::Preemption | Self::Packing)
    }
}

/// The engine's answer for one workload.
#[derive(Debug)]
pub struct Placement {
    pub status: Status,
    /// What it gets in the first order, with every unknown taken at its best.
    pub outcome: Outcome,
    /// Why it is unverified.
    pub unverified: Option<Arc<Unknown>>,
    pub rescue: Option<Rescue>,
    /// Why no order would do, where its own diagnosis does not show that.
    pub proof: Option<Arc<Proof>>,
    /// Why a rolling update of it could not start.
    pub stuck_update: Option<Diagnosis>,
}

impl Placement {
    pub fn is_short(&self) -> bool {
        matches!(self.status, Status::Partial | Status::Unplaceable)
    }

    /// Pods that are never made are lacking whatever the nodes are.
    fn take_cutoff(&mut self, workload: &Workload, Cutoff { pods, is_certain }: Cutoff) {
        if workload.unverified.is_some() || (self.unverified.is_some() && !is_certain) {
            return;
        }
        if self.unverified.take().is_some() {
            self.outcome.diagnosis = None;
        }
        if !is_certain && !self.is_short() {
            self.rescue = Some(Rescue::Timing);
        }
        self.outcome.placed = self.outcome.placed.min(pods.max(workload.running.len()));
        self.status = if self.outcome.placed > 0 { Status::Partial } else { Status::Unplaceable };
        if pods == 0 {
            self.outcome.eligible = 0;
        }
    }

    fn take_rescue(&mut self, workload: &Workload, rescue: Rescue) {
        self.rescue = Some(rescue);
        // A priority that is not known was taken at its best.
        let rests_on_a_guess = rescue == Rescue::Preemption && workload.pod.priority == Pod::UNKNOWN_PRIORITY;
        if rests_on_a_guess && workload.unverified_if_fits.is_some() {
            self.status = Status::Unverified;
            self.unverified = workload.unverified_if_fits.clone();
            self.outcome.message = None;
        } else if workload.policy.may_start_in_any_order && self.is_short() && rescue != Rescue::Undecided {
            self.status = Status::Fits;
            self.outcome.placed = self.outcome.wanted;
            self.outcome.message = None;
        }
    }
}

/// Whether a running pod outlives the install, since no manifest replaces it.
fn stays(pod: &RunningPod) -> bool {
    pod.replaced_by.is_none()
}

/// Whether a pod that is left over gets the place of one that has finished. That keeps its own volumes, which matters
/// only where those are not made on demand.
fn runs_in_waves(index: &Index, position: usize) -> bool {
    let workload = &index.workloads[position];
    let shares_its_claims = workload.pod.mounts.iter().all(|mount| matches!(mount, Mount::Claim(_)));
    workload.ends() && (shares_its_claims || index.cluster.storage.volumes.is_empty())
}

/// Places everything with each unknown at its best and, if there is one, again with each at its worst.
/// `nodes` is the index of the cluster's nodes.
pub fn place(cluster: &Cluster, nodes: &NodeIndex, workloads: &[Workload]) -> Vec<Placement> {
    let index = Index::new(cluster, nodes, workloads, Outlook::Best);
    let mut pass = Pass { detail: Detail::Full, ..Pass::new(&index, stays) };
    let order = Order::first(&index);
    let best = pass.run(&order.positions);
    let has_unknowns = best.iter().any(|outcome| outcome.unverified.is_some())
        || workloads.iter().any(|workload| workload.unverified.is_some());
    let mut worst = None;
    if has_unknowns {
        let index = Index::new(cluster, nodes, workloads, Outlook::Worst);
        worst = Some(Pass::new(&index, stays).run(&order.positions));
    }
    let opinions = proof::opinions(&index, &order, &best);

    let mut beside_old_pods = None;
    let mut placements = Vec::new();
    for (position, (outcome, opinion)) in best.into_iter().zip(opinions).enumerate() {
        let workload = &workloads[position];
        let at_worst = worst.as_ref().map(|outcomes| &outcomes[position]);
        let mut placement = judge(cluster, workload, outcome, at_worst);
        match opinion {
            Some(Opinion::Rescued(rescue)) => placement.take_rescue(workload, rescue),
            Some(Opinion::Proved(proof)) => placement.proof = Some(proof),
            Some(Opinion::Evident) | None => {}
        }
        if let Some(cutoff) = workload.admitted.cutoff {
            placement.take_cutoff(workload, cutoff);
        }
        if workload.admitted.refusals.is_empty() && may_be_stuck_in_an_update(cluster, workload, &placement) {
            // An update of what is running starts beside the old pods; any other, beside pods like its own.
            placement.stuck_update = if workload.replaces_pods {
                beside_old_pods.get_or_insert_with(|| before_any_update(&index)).surge(position)
            } else {
                pass.surge(position)
            };
        }
        placements.push(placement);
    }
    placements
}

fn may_be_stuck_in_an_update(cluster: &Cluster, workload: &Workload, placement: &Placement) -> bool {
    workload.must_surge()
        && workload.pod.node_name.is_none()
        && placement.status == Status::Fits
        && placement.outcome.wanted > 0
        && cluster.may_grow.is_none()
        && cluster.may_have_twins.is_none()
}

/// The cluster with every running pod and every claim, and no workload applied.
fn before_any_update<'a>(index: &'a Index<'a>) -> Pass<'a> {
    let mut pass = Pass::new(index, |_| true);
    pass.state.admit_all_claims();
    pass
}

/// Short at best is certain to be short, and whole at worst is certain to fit. The rest is unverified.
fn judge(cluster: &Cluster, workload: &Workload, best: Outcome, worst: Option<&Outcome>) -> Placement {
    let disagreement = worst.filter(|worst| disagree(workload, &best, worst));
    let unverified = why_unverified(cluster, workload, &best, disagreement);
    let status = if unverified.is_some() {
        Status::Unverified
    } else if !best.is_short {
        Status::Fits
    } else if best.placed == 0 {
        Status::Unplaceable
    } else {
        Status::Partial
    };
    let mut outcome = best;
    // An unverified workload counts only the pods that are sure of a node.
    if let Some(worst) = disagreement {
        outcome.placed = outcome.placed.min(worst.placed);
    }
    // Where it fits either way, its pods are shown on the nodes that are sure to suit them.
    if let Some(worst) = worst
        && !worst.is_short
        && !outcome.is_short
        && worst.wanted == outcome.wanted
    {
        outcome.pods = worst.pods.clone();
    }
    if unverified.is_some() || cluster.more_nodes.is_some() {
        outcome.message = None;
    }
    Placement { status, outcome, unverified, rescue: None, proof: None, stuck_update: None }
}

fn disagree(workload: &Workload, best: &Outcome, worst: &Outcome) -> bool {
    let has_no_sure_node = workload.is_on_every_node() && worst.wanted == 0 && best.wanted > 0;
    worst.is_short != best.is_short || (!best.is_short && has_no_sure_node)
}

/// `disagreement` is the outcome at worst, if that differs.
fn why_unverified(
    cluster: &Cluster,
    workload: &Workload,
    best: &Outcome,
    disagreement: Option<&Outcome>,
) -> Option<Arc<Unknown>> {
    let no_node_could_help = best.is_short && best.diagnosis.as_ref().is_some_and(|diagnosis| diagnosis.is_hopeless());
    if cluster.more_nodes.is_some() && (workload.policy.needs_known_nodes || !no_node_could_help) {
        cluster.more_nodes.clone()
    } else if workload.unverified.is_some() {
        workload.unverified.clone()
    } else if let Some(worst) = disagreement {
        let own = best.unverified.clone().or(worst.unverified.clone());
        own.or_else(|| Some(Arc::new(Unknown::new("it competes with a workload that is unverified", None))))
    } else if !best.is_short {
        workload.unverified_if_fits.clone()
    } else if workload.unverified_if_short.is_some() {
        workload.unverified_if_short.clone()
    } else if no_node_could_help {
        None
    } else if cluster.may_grow.is_none() && best.usable_nodes() > 0 && !workload.is_on_every_node() {
        cluster.may_have_twins.clone()
    } else {
        cluster.may_grow.clone()
    }
}

/// For each workload, all that stands against its first pod on one node.
pub fn obstacles_at(cluster: &Cluster, workloads: &[Workload], node: usize) -> Vec<Vec<Obstacle>> {
    let nodes = NodeIndex::new(&cluster.nodes);
    let index = Index::new(cluster, &nodes, workloads, Outlook::Best);
    let mut pass = Pass { watched: Some(node), ..Pass::new(&index, stays) };
    pass.run(&Order::first(&index).positions).into_iter().map(|outcome| outcome.watched).collect()
}

/// By volume: whether its node affinity is sure to match no node.
pub fn volumes_without_a_node(cluster: &Cluster) -> Vec<bool> {
    let nodes = NodeIndex::new(&cluster.nodes);
    let index = Index::new(cluster, &nodes, &[], Outlook::Best);
    (0..cluster.storage.volumes.len()).map(|volume| index.volume_topology(volume).is_clear()).collect()
}

/// Binds claims as the persistent volume controller does, with no pod placed. Each claimant is a namespace, and claims
/// in it that are used together. Gives, for each, what leaves one of them without a volume.
pub fn bind_claims(storage: &Storage, claimants: &[(Text, Vec<Named>)]) -> Vec<Option<Diagnosis>> {
    let cluster = Cluster { storage: storage.clone(), is_complete: true, ..Cluster::default() };
    let nodes = NodeIndex::new(&cluster.nodes);
    let index = Index::new(&cluster, &nodes, &[], Outlook::Best);
    let mut claims = Claims::new(&index);
    for claim in &storage.claims {
        claims.add(claim.clone());
    }
    let mut diagnoses = Vec::new();
    for (namespace, names) in claimants {
        let PodClaims { usable, blocks } = claims.of_names(&index, namespace, names);
        let hopeless_claims = claims.hopeless(&usable);
        let diagnosis = Diagnosis { blocks, hopeless_claims, taken_by: claims.takers(), ..Diagnosis::default() };
        diagnoses.push(diagnosis.is_hopeless().then_some(diagnosis));
    }
    diagnoses
}
