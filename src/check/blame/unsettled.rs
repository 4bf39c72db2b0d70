//! Weakens an analysis to what another also finds, in which something that nobody has settled is otherwise.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexSet;

use crate::check::pipeline::Analysis;
use crate::model::wording::{agree, listed};
use crate::model::{Finding, Rule, Severity, part_ids};
use crate::placement::{Placement, Status};
use crate::source::Unknown;

/// Makes a warning of each error that the other analysis lacks. Only an error that stands keeps its fix.
pub fn weaken_findings(analysis: &mut Analysis, other: &Analysis, unless: &str) {
    let errors_of_objects = analysis.of_objects.iter_mut().filter(|finding| finding.is_error());
    for finding in errors_of_objects.chain(&mut analysis.findings) {
        if finding.is_error() && other.has_error_like(finding) {
            continue;
        }
        finding.suggestions.clear();
        if finding.is_error() {
            finding.severity = Severity::Warning;
            finding.notes.push(format!("this is an error unless {unless}"));
        }
    }
}

/// Makes unverified each workload whose placement does not hold in the other analysis, and gives their positions.
pub fn weaken_placements(
    analysis: &mut Analysis,
    other: &Analysis,
    why: &Arc<Unknown>,
    holds: fn(&Placement, &Placement) -> bool,
) -> Vec<usize> {
    let others: HashMap<_, _> = part_ids(&other.workloads).zip(&other.placements).collect();
    let mut unverified = Vec::new();
    for (position, id) in part_ids(&analysis.workloads).enumerate() {
        let workload = &analysis.workloads[position];
        let placement = &mut analysis.placements[position];
        let other = others.get(&id);
        let is_sure = other.is_some_and(|other| other.status != Status::Unverified && holds(placement, other));
        if is_sure || workload.policy.is_hypothetical || placement.status == Status::Unverified {
            continue;
        }
        (placement.status, placement.unverified) = (Status::Unverified, Some(why.clone()));
        placement.outcome.placed = other.map_or(0, |other| other.outcome.placed.min(placement.outcome.placed));
        placement.outcome.message = None;
        unverified.push(position);
    }
    unverified
}

/// The one note for the workloads at these positions.
pub fn note(rule: Rule, analysis: &Analysis, unverified: &[usize], because: &str) -> Finding {
    let titles: IndexSet<_> = unverified.iter().map(|&at| &analysis.workloads[at].origin.title).collect();
    let subject = match titles.len() {
        0 => "the install is".to_owned(),
        count if count > 1 && unverified.len() == analysis.workloads.len() => "everything is".to_owned(),
        count => format!("{} {}", listed(titles, 4), agree(count, "is", "are")),
    };
    Finding::new(rule, Severity::Note, format!("{subject} unverified, because {because}"))
        .about(IndexSet::<_>::from_iter(unverified.iter().map(|&at| &analysis.workloads[at].id)))
}
