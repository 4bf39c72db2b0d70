//! Losses of nodes, played through the engine.

mod eviction;
mod losses;

use indexmap::{IndexMap, IndexSet};

pub use losses::Choice;

use crate::check::{Target, Verdict};
use crate::model::wording::joined;
use crate::model::{Cluster, Replicas, Timing, Workload};
use crate::placement::{Outcome, Standing, Status};
use crate::rules::causes;
use eviction::Sequel;

pub struct Loss<'a> {
    pub target: &'a Target,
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
    pub message: String,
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
        && workload.timing == Timing::Always
        && !matches!(workload.replicas, Replicas::EveryNode)
}

/// The services of which nothing is certain even before a loss.
pub fn unverified(target: &Target) -> IndexSet<&str> {
    let doubted = target
        .deployed()
        .filter(|(workload, placement)| is_service(workload) && placement.status == Status::Unverified);
    doubted.map(|(workload, _)| &*workload.id).collect()
}

/// Running pods that would need a replacement, but whose workload is not listed.
pub fn strays(target: &Target) -> usize {
    let pods = target
        .cluster
        .pods
        .iter()
        .filter(|pod| pod.kept_by.is_none() && pod.replaced_by.is_none() && !pod.is_terminating);
    pods.filter(|pod| eviction::wait(&pod.pod).is_some()).count()
}

pub fn verdict(targets: &[Target], losses: &[Loss]) -> Verdict {
    let has_gaps = targets.iter().any(|target| !unverified(target).is_empty() || strays(target) > 0);
    let least = if has_gaps { Verdict::Unverified } else { Verdict::Pass };
    losses.iter().flat_map(|loss| &loss.effects).map(Effect::verdict).fold(least, Ord::max)
}

pub fn run<'a>(target: &'a Target, choice: &Choice) -> Vec<Loss<'a>> {
    Standing::with(&target.cluster, &target.workloads, |standing| {
        let (pods, unverified) = (standing.pods(), unverified(target));
        let services = target
            .deployed()
            .map(|(workload, _)| workload)
            .filter(|workload| is_service(workload) && !unverified.contains(&*workload.id));
        let services: IndexMap<_, _> =
            services.filter_map(|workload| Some((&workload.id, (workload, &pods.get(&*workload.id)?[..])))).collect();
        let loss = |nodes: Vec<usize>| Loss {
            effects: effects(&target.cluster, standing, services.values().copied(), &nodes),
            target,
            nodes,
        };
        choice.losses(&target.cluster).into_iter().map(loss).collect()
    })
}

/// `services` come with the node of each of their pods. `lost` is sorted.
fn effects<'a, 'b>(
    cluster: &Cluster,
    standing: &Standing,
    services: impl Iterator<Item = (&'a Workload, &'b [usize])>,
    lost: &[usize],
) -> Vec<Effect<'a>> {
    let is_lost = |node: &usize| lost.binary_search(node).is_ok();
    let is_held_back = eviction::is_held_back(cluster, lost);
    let (mut effects, mut waiting) = (Vec::new(), Vec::new());
    for (workload, nodes) in services.filter(|(_, nodes)| nodes.iter().any(is_lost)) {
        let after = nodes.iter().filter(|node| !is_lost(node)).count();
        let (message, is_unverified) = match eviction::sequel(workload) {
            Sequel::Replaced(_) if is_held_back => {
                ("so much of a zone is down that the node controller may evict nothing", after == 0)
            }
            Sequel::Replaced(seconds) => {
                waiting.push((seconds, effects.len()));
                ("", false)
            }
            Sequel::Never(why) => (why, false),
            Sequel::Unknown(why) => (why, after == 0),
        };
        effects.push(Effect {
            workload,
            before: nodes.len(),
            after,
            wait_seconds: None,
            is_unverified,
            message: message.to_owned(),
        });
    }
    if waiting.is_empty() {
        return effects;
    }
    waiting.sort_unstable();
    let replacement = |&(_, position): &(u64, usize)| {
        let Effect { workload, before, after, .. } = effects[position];
        // New ordinals give the pods ephemeral claims of their own.
        Workload {
            replicas: Replicas::Exactly(before - after),
            first_ordinal: before,
            running: Vec::new(),
            assertion: None,
            ..workload.clone()
        }
    };
    let (replacements, after) = (Vec::from_iter(waiting.iter().map(replacement)), eviction::tainted(cluster, lost));
    let outcomes = standing.replace(&after, |pod, node| is_lost(&node) && eviction::wait(pod).is_some(), &replacements);
    for ((seconds, position), outcome) in waiting.into_iter().zip(outcomes) {
        let effect = &mut effects[position];
        let moved: usize = outcome.pods.iter().filter(|(node, _)| !is_lost(node)).map(|(_, pods)| pods).sum();
        (effect.after, effect.wait_seconds) = (effect.after + moved, (moved > 0).then_some(seconds));
        effect.is_unverified = effect.after == 0 && cluster.autoscaler.is_some();
        effect.message = if effect.after == effect.before {
            format!("moves after {seconds} s")
        } else {
            let hope = cluster.autoscaler.as_ref().map(|autoscaler| format!("; {}", autoscaler.reason));
            stranding(&after, effect.workload, &outcome, &is_lost) + &hope.unwrap_or_default()
        };
    }
    effects
}

/// What keeps a replacement off the nearest node that is left.
fn stranding(cluster: &Cluster, workload: &Workload, outcome: &Outcome, is_lost: &impl Fn(&usize) -> bool) -> String {
    let mut nearest = outcome.diagnosis.iter().flat_map(|diagnosis| &diagnosis.nearest);
    match nearest.find(|(node, _)| !is_lost(node)) {
        Some((node, obstacles)) => {
            let node = &cluster.nodes[*node];
            let causes = obstacles.iter().flat_map(|obstacle| causes::of(cluster, workload, node, obstacle));
            format!(
                "a replacement has no node: {} {}",
                node.title(),
                joined(IndexSet::<_>::from_iter(causes.map(|cause| cause.text)), "; ")
            )
        }
        None => "a replacement can go only to a lost node".to_owned(),
    }
}
