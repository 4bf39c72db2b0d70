//! Losses of nodes, played through the engine.

mod eviction;
mod losses;
mod simulation;

use std::borrow::Cow;

use indexmap::IndexSet;
pub use losses::Choice;
use simulation::Simulation;

use crate::check::{Target, Verdict};
use crate::model::{Finding, Node, Rule, Timing, Workload, WorkloadId};
use crate::placement::{PlacedCluster, Placement, Status};
use crate::source::{Sources, parallel};

/// Each thread has to place everything again for itself, which a few losses do not repay.
const LEAST_LOSSES_OF_A_THREAD: usize = 500;

/// Nodes that are lost together, and what follows.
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
    /// How many pods it had.
    pub before: usize,
    /// How many it has in the end; where that is unverified, how many are sure to remain.
    pub after: usize,
    /// None if no replacement is placed.
    pub wait_seconds: Option<u64>,
    pub is_unverified: bool,
    /// It has no pod left, and the user has accepted that.
    pub is_ignored: bool,
    pub message: Cow<'static, str>,
}

impl Effect<'_> {
    pub fn verdict(&self) -> Verdict {
        if self.is_ignored {
            Verdict::Pass
        } else if self.is_unverified {
            Verdict::Unverified
        } else if self.after == 0 {
            Verdict::Fail
        } else {
            Verdict::Pass
        }
    }
}

/// Whether the workload's pods are meant to keep running, and to be replaced if they cannot.
fn is_service(workload: &Workload) -> bool {
    // The workloads without a namespace only stand for those that users will add.
    workload.namespace.is_some() && workload.policy.timing == Timing::Always && !workload.is_on_every_node()
}

/// The services of which nothing is certain even before a loss.
pub fn unverified(target: &Target) -> IndexSet<&WorkloadId> {
    let mut ids = IndexSet::new();
    for (workload, placement) in target.deployed() {
        if is_service(workload) && placement.status == Status::Unverified {
            ids.insert(&workload.id);
        }
    }
    ids
}

/// Whether the user has ignored every error about the workload, so that `check` passes it.
fn is_excused(target: &Target, id: &WorkloadId) -> bool {
    let is_its_error = |finding: &Finding| finding.is_error() && finding.workloads.contains(id);
    target.silenced.iter().any(is_its_error) && !target.findings.iter().any(is_its_error)
}

/// The services that get no pod even before a loss, whatever the order of placing.
pub fn without_a_pod(target: &Target) -> Vec<&WorkloadId> {
    let mut ids = Vec::new();
    for parts in target.by_workload() {
        let (workload, _) = parts[0];
        let is_stranded = |placement: &Placement| placement.status == Status::Unplaceable && placement.rescue.is_none();
        let has_no_pod = parts.iter().all(|(_, placement)| is_stranded(placement));
        if is_service(workload) && has_no_pod && !is_excused(target, &workload.id) {
            ids.push(&workload.id);
        }
    }
    ids
}

/// Whether something is wrong that keeps pods out of the drill. A workload that has only some of its pods is drilled
/// with those.
pub fn has_other_faults(target: &Target) -> bool {
    let mut accounted_for: IndexSet<_> = without_a_pod(target).into_iter().collect();
    for parts in target.by_workload() {
        let (workload, _) = parts[0];
        match Status::of_parts(parts.iter().map(|(_, placement)| *placement)) {
            Status::Partial => _ = accounted_for.insert(&workload.id),
            Status::Unplaceable if is_excused(target, &workload.id) => {}
            Status::Unplaceable if is_service(workload) && !accounted_for.contains(&workload.id) => return true,
            _ => {}
        }
    }
    let mut errors = target.findings.iter().filter(|finding| finding.is_error());
    errors.any(|error| !error.workloads.iter().any(|id| accounted_for.contains(id)))
}

/// How many running pods would need a replacement, and have no listed workload.
pub fn unlisted_pods(target: &Target) -> usize {
    let mut count = 0;
    for running in &target.cluster.pods {
        let is_unlisted = running.kept_by.is_none() && running.replaced_by.is_none();
        if is_unlisted && !running.is_terminating && eviction::seconds_until_eviction(&running.pod).is_some() {
            count += 1;
        }
    }
    count
}

/// The nodes that are unreachable before any loss, and so are lost along with each.
pub fn down(target: &Target) -> impl Iterator<Item = &Node> {
    target.cluster.nodes.iter().filter(|node| eviction::is_down(node))
}

pub fn verdict(targets: &[Target], losses: &[Loss]) -> Verdict {
    if targets.iter().any(|target| !without_a_pod(target).is_empty()) {
        return Verdict::Fail;
    }
    let is_partial = targets.iter().any(|target| {
        target.verdict() == Verdict::Unverified
            || !unverified(target).is_empty()
            || unlisted_pods(target) > 0
            || has_other_faults(target)
    });
    let mut verdict = if is_partial { Verdict::Unverified } else { Verdict::Pass };
    for effect in losses.iter().flat_map(|loss| &loss.effects) {
        verdict = verdict.max(effect.verdict());
    }
    verdict
}

pub fn run<'a>(sources: &Sources, target_number: usize, target: &'a Target, choice: &Choice) -> Vec<Loss<'a>> {
    let losses = choice.losses(&target.cluster);
    let share = losses.len().div_ceil(parallel::thread_count()).max(LEAST_LOSSES_OF_A_THREAD);
    let play = |losses: &[Vec<usize>]| {
        PlacedCluster::with(&target.cluster, &target.workloads, &target.placements, |placed| {
            let simulation = Simulation::new(target, placed);
            let mut played = Vec::new();
            for nodes in losses {
                let mut effects = simulation.effects(placed, nodes);
                for effect in effects.iter_mut().filter(|effect| effect.after == 0) {
                    effect.is_ignored = target.accepts(sources, &single_point_of_failure(effect.workload));
                }
                played.push(Loss { target, target_number, nodes: nodes.clone(), effects });
            }
            played
        })
    };
    parallel::map(losses.chunks(share).collect(), play).into_iter().flatten().collect()
}

/// It is never printed: it is only what an ignore is matched against.
fn single_point_of_failure(workload: &Workload) -> Finding {
    Finding::error(Rule::SinglePointOfFailure, "").about([&workload.id]).at(workload.origin.defined_at, "")
}
