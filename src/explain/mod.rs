//! Why a workload lacks a node, told from the engine's obstacles: the causes, the lines on both sides, and the cures.
//!
//! `shortfall.rs` sorts the workloads by cause, `headline.rs` words the message, `account.rs` tells what the nearest
//! nodes have against each workload, and `cures/` words the change for sources that are not edited as manifests are.

mod account;
mod causes;
pub mod component_claim;
mod cures;
mod headline;
mod node_labels;
mod outsiders;
mod pod_refused;
mod proof;
mod rule;
mod selector;
mod shortfall;
pub mod slips;
pub mod unbound_claim;
mod volume_ranking;

use std::cell::RefCell;
use std::sync::Arc;

use causes::Miss;
use foldhash::HashMap;
use shortfall::{Member, Shortfall};

use volume_ranking::VolumeRanking;

use crate::installer::Wording;
use crate::model::{Cluster, Finding, Severity, Steps, Workload};
use crate::placement::{Placement, Proof, Scene, Status};
use crate::source::Unknown;

pub struct Explainer<'a> {
    cluster: &'a Cluster,
    workloads: &'a [Workload],
    /// These two keep answers that take a look at every node, since many nodes and workloads raise the same question.
    misses: RefCell<HashMap<(String, Steps), Option<Miss>>>,
    reaches: RefCell<HashMap<String, String>>,
    volumes: VolumeRanking<'a>,
    /// The words for each proof, which many workloads may share.
    proofs: RefCell<HashMap<*const Proof, String>>,
}

impl<'a> Explainer<'a> {
    pub fn new(cluster: &'a Cluster, workloads: &'a [Workload]) -> Self {
        Self {
            cluster,
            workloads,
            misses: RefCell::default(),
            reaches: RefCell::default(),
            volumes: VolumeRanking::new(cluster),
            proofs: RefCell::default(),
        }
    }
}

/// The findings that the user does not want to see.
pub trait Ignores {
    fn are_any(&self) -> bool;
    fn cover(&self, finding: &Finding) -> bool;
}

/// A finding for each cause that leaves workloads short. `wording` is the installer's, if there is one.
pub fn findings(scene: Scene, wording: &Wording, ignores: Option<&dyn Ignores>) -> Vec<Finding> {
    let explainer = Explainer::new(scene.cluster, scene.workloads);
    let mut short = Vec::new();
    let mut others = Vec::new();
    for (workload, placement) in
        scene.each().filter(|(workload, placement)| is_to_be_explained(scene.cluster, workload, placement))
    {
        if let Some(diagnosis) = &placement.stuck_update {
            others.push(explainer.stuck_update(workload, diagnosis));
        }
        let Some(diagnosis) = &placement.outcome.diagnosis else { continue };
        let refusals = explainer.pod_refused(workload, diagnosis);
        if refusals.is_empty() {
            short.push(Member { workload, placement, diagnosis });
        } else if placement.rescue.is_some() && workload.admitted.refusals.is_empty() {
            let note = "this happens only if another pod takes the room first: apply this one before the others";
            others.extend(refusals.into_iter().map(|refusal| refusal.at_most(Severity::Warning).note(note)));
        } else {
            others.extend(refusals);
        }
    }
    // An ignore is for one workload, so a workload that has one shares no finding with one that has none.
    let mut ignored = Vec::new();
    if let Some(ignores) = ignores
        && short.len() > 1
        && ignores.are_any()
    {
        let is_ignored = |member: &mut Member| {
            explainer.findings_by_cause(vec![*member], wording).iter().all(|it| ignores.cover(it))
        };
        ignored.extend(short.extract_if(.., is_ignored));
    }
    let mut findings = explainer.findings_by_cause(short, wording);
    for member in ignored {
        findings.extend(explainer.findings_by_cause(vec![member], wording));
    }
    findings.extend(others);
    findings
}

fn is_to_be_explained(cluster: &Cluster, workload: &Workload, placement: &Placement) -> bool {
    if workload.origin.component().is_none() {
        return placement.status != Status::Unverified || awaits_machines(cluster, placement).is_some();
    }
    // A component that may not be deployed gets a warning. A malformed selector, and a claim that gets no volume, have
    // findings of their own.
    let lacks_a_volume = placement.outcome.diagnosis.as_ref().is_some_and(|diagnosis| diagnosis.lacks_a_volume());
    placement.outcome.is_short
        && cluster.more_nodes.is_none()
        && !lacks_a_volume
        && !workload.terms().any(|term| term.rejected)
}

/// Why a workload that is short on an installer's nodes is only unverified: more machines may come. Since none may,
/// the shortfall is explained all the same.
fn awaits_machines<'a>(cluster: &Cluster, placement: &'a Placement) -> Option<&'a Unknown> {
    let why = placement.unverified.as_ref().filter(|_| placement.outcome.is_short)?;
    let is_of_the_cluster =
        [&cluster.may_grow, &cluster.may_have_twins].into_iter().flatten().any(|it| Arc::ptr_eq(it, why));
    (is_of_the_cluster && cluster.nodes.iter().all(|node| node.origin.cures.is_some())).then_some(why)
}

impl Explainer<'_> {
    /// A finding for each cause, which the workloads with that cause share.
    fn findings_by_cause(&self, short: Vec<Member>, wording: &Wording) -> Vec<Finding> {
        let shortfalls = shortfall::by_cause(self.cluster, short);
        headline::with_subjects(
            self.cluster,
            shortfalls.iter().map(|shortfall| (shortfall, self.shortfall(shortfall, wording))),
        )
    }

    /// The finding for one shortfall. Its message still lacks a subject.
    fn shortfall(&self, shortfall: &Shortfall, wording: &Wording) -> Finding {
        let first = &shortfall.members[0];
        let mut finding = shortfall.headline();
        if first.workload.policy.keeps_to_its_selector {
            finding = selector::with_terms(first.with_count(finding), shortfall);
        }
        finding = self.account(finding, first.workload, first.diagnosis, first.pods_left());
        for member in &shortfall.members[1..] {
            // The others add their lines, and the notes stay those of the first.
            let notes = finding.notes.clone();
            finding = Finding { notes, ..self.account(finding, member.workload, member.diagnosis, member.pods_left()) };
        }
        if let Some(proof) = &first.placement.proof {
            finding = finding.note(self.proof(first.workload, proof));
        }
        if first.workload.policy.keeps_to_its_selector {
            finding = node_labels::with_nodes(finding, shortfall, wording);
        }
        if first.workload.is_of_starlingx() {
            finding = node_labels::with_taints_first(finding, shortfall);
        }
        finding = account::with_origin(first.with_count(finding), first.workload);
        outsiders::add(cures::add(finding, shortfall, wording), shortfall, wording)
    }
}
