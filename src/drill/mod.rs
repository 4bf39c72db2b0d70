//! Losses of nodes, played through the engine.

mod eviction;
mod losses;
mod rehearsal;

use std::borrow::Cow;

use indexmap::IndexSet;
pub use losses::Choice;
use rehearsal::Rehearsal;

use crate::check::{Target, Verdict};
use crate::model::{Node, Replicas, Timing, Workload, WorkloadId};
use crate::placement::{PlacedCluster, Status};

pub struct Loss<'a> {
    pub target: &'a Target,
    /// The target's position among those of the run.
    pub target_number: usize,
    pub nodes: Vec<usize>,
    pub effects: Vec<Effect<'a>>,
}

/// What a loss does to a workload that had a pod there.
pub struct Effect<'a> {
    pub workload: &'a Workload,
    pub before: usize,
    /// Where it is unverified, those that are sure to remain.
    pub after: usize,
    /// None if no replacement is placed.
    pub wait_seconds: Option<u64>,
    pub is_unverified: bool,
    pub message: Cow<'static, str>,
}

impl Effect<'_> {
    pub fn verdict(&self) -> Verdict {
        match (self.is_unverified, self.after) {
            (true, _) => Verdict::Unverified,
            (false, 0) => Verdict::Fail,
            (false, _) => Verdict::Pass,
        }
    }
}

/// Whether its pods are meant to keep running, and to be replaced if they cannot.
fn is_service(workload: &Workload) -> bool {
    // The workloads without a namespace only stand for those that users will add.
    workload.namespace.is_some()
        && workload.policy.timing == Timing::Always
        && !matches!(workload.replicas, Replicas::EveryNode)
}

/// The services of which nothing is certain even before a loss.
pub fn unverified(target: &Target) -> IndexSet<&WorkloadId> {
    let unverified = target
        .deployed()
        .filter(|(workload, placement)| is_service(workload) && placement.status == Status::Unverified);
    unverified.map(|(workload, _)| &workload.id).collect()
}

/// Running pods that would need a replacement, but whose workload is not listed.
pub fn unlisted_pods(target: &Target) -> usize {
    let pods = target
        .cluster
        .pods
        .iter()
        .filter(|pod| pod.kept_by.is_none() && pod.replaced_by.is_none() && !pod.is_terminating);
    pods.filter(|pod| eviction::wait(&pod.pod).is_some()).count()
}

/// The nodes that are unreachable before any loss, and so are lost along with each.
pub fn down(target: &Target) -> impl Iterator<Item = &Node> {
    target.cluster.nodes.iter().filter(|node| eviction::is_down(node))
}

pub fn verdict(targets: &[Target], losses: &[Loss]) -> Verdict {
    let has_gaps = targets.iter().any(|target| {
        target.verdict() == Verdict::Unverified || !unverified(target).is_empty() || unlisted_pods(target) > 0
    });
    let least = if has_gaps { Verdict::Unverified } else { Verdict::Pass };
    losses.iter().flat_map(|loss| &loss.effects).map(Effect::verdict).fold(least, Ord::max)
}

pub fn run<'a>(target_number: usize, target: &'a Target, choice: &Choice) -> Vec<Loss<'a>> {
    PlacedCluster::with(&target.cluster, &target.workloads, &target.placements, |placed| {
        let rehearsal = Rehearsal::new(target, placed);
        let loss =
            |nodes: Vec<usize>| Loss { effects: rehearsal.effects(placed, &nodes), target, target_number, nodes };
        choice.losses(&target.cluster).into_iter().map(loss).collect()
    })
}
