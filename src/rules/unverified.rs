//! One note for each unknown, with the workloads that depend on it.

use indexmap::{IndexMap, IndexSet};

use crate::model::wording::{agree, listed};
use crate::model::{Finding, Rule, Severity, Workload};
use crate::placement::Scene;
use crate::source::Unknown;

pub fn findings(scene: Scene) -> Vec<Finding> {
    let mut by_cause = IndexMap::new();
    for (workload, placement) in scene.deployed() {
        // Nodes would not help with what was never read.
        let why = if workload.is_a_stand_in() { &workload.unverified } else { &placement.unverified };
        if let Some(why) = why
            && !why.reported
        {
            let (_, workloads) = by_cause.entry((&why.reason, why.span)).or_insert((why, Vec::new()));
            workloads.push(workload);
        }
    }
    by_cause.into_values().map(|(why, workloads)| finding(scene, why, &workloads)).collect()
}

fn finding(scene: Scene, why: &Unknown, workloads: &[&Workload]) -> Finding {
    let has_all_nodes = scene.cluster.more_nodes.is_none();
    let subject = if !has_all_nodes && workloads.len() > 1 && workloads.len() == scene.deployed().count() {
        "everything is".to_owned()
    } else {
        // The parts of a workload share an id, and most share a title. "each" lets a reason speak of one workload.
        let named: IndexSet<_> = workloads.iter().map(|workload| (&workload.id, &workload.origin.title)).collect();
        format!("{} {}", listed(named.iter().map(|(_, title)| title), 4), agree(named.len(), "is", "are each"))
    };
    let message = format!("{subject} unverified, because {}", why.reason);
    let mut finding = Finding::new(Rule::Unverified, Severity::Note, message);
    if let Some(span) = why.span {
        finding = finding.at(span, "this cannot be judged from the files");
    } else if has_all_nodes {
        let selector = workloads.iter().flat_map(|workload| workload.terms()).find_map(|term| term.label.span);
        finding = finding.at(selector, "this may or may not match");
    }
    let ids: IndexSet<_> = workloads.iter().map(|workload| &workload.id).collect();
    finding.about(ids).helps(why.remedy.clone())
}
