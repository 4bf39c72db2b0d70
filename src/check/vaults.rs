//! What a locked vault leaves uncertain. It is found by a second analysis, in which each variable that the vault could
//! set is unknown: only what holds there too is sure.

use std::collections::HashMap;

use super::analysis::{Analyser, Analysis};
use crate::ansible::Vault;
use crate::model::wording::{agree, listed};
use crate::model::{Finding, Place, Rule, Severity, Truth};
use crate::placement::Status;

/// `findings` are those of the analysis.
pub fn weaken(analyser: Analyser, vault: &Vault, analysis: &mut Analysis, findings: &mut Vec<Finding>) {
    if analyser.resolver.inventory.locked_files().next().is_none() {
        return;
    }
    let resolver = analyser.resolver.doubting_vaults(analyser.installer.assertion_switches.clone());
    let mut doubting = Analyser { resolver: &resolver, ..analyser }.run();
    let files = resolver.locked_files_met();
    if files.is_empty() {
        return;
    }
    doubting.explain_shortfalls();
    for finding in findings.iter_mut() {
        weaken_finding(finding, &doubting);
    }
    let unverified = weaken_placements(analysis, &doubting);
    loosen_nodes(analysis, doubting);

    let titles: indexmap::IndexSet<_> = unverified.iter().map(|&at| &analysis.workloads[at].title).collect();
    let subject = match titles.len() {
        0 => "the install is".to_owned(),
        count if count > 1 && unverified.len() == analysis.workloads.len() => "everything is".to_owned(),
        count => format!("{} {}", listed(titles, 4), agree(count, "is", "are")),
    };
    let message = format!("{subject} unverified, because a vaulted file of variables was not read");
    let note = Finding::new(Rule::LockedVault, Severity::Note, message)
        .places(files.into_iter().map(|span| Place::new(span, "this is locked, and may set any variable")))
        .about(indexmap::IndexSet::<_>::from_iter(unverified.iter().map(|&at| &analysis.workloads[at].id)))
        .help(vault.remedy())
        .help("or, if no vault sets what the installer places pods by, put `vaults-hold-only-secrets = true` in nodefit.toml");
    findings.push(note);
}

fn weaken_finding(finding: &mut Finding, doubting: &Analysis) {
    let is_like_it = |other: &Finding| {
        other.rule == finding.rule
            && (other.message == finding.message || other.workloads.iter().any(|id| finding.workloads.contains(id)))
    };
    if finding.is_error() && doubting.errors().any(is_like_it) {
        return;
    }
    finding.suggestions.clear();
    if finding.is_error() {
        finding.severity = Severity::Warning;
        finding.notes.push("this is an error unless the locked vault changes it".to_owned());
    }
}

/// Gives the positions of the workloads that it makes unverified.
fn weaken_placements(analysis: &mut Analysis, doubting: &Analysis) -> Vec<usize> {
    let others = doubting.workloads.iter().zip(&doubting.placements);
    let others: HashMap<_, _> =
        others.map(|(workload, placement)| ((&workload.id, &workload.title), placement)).collect();
    let mut unverified = Vec::new();
    for (position, (workload, placement)) in analysis.workloads.iter().zip(&mut analysis.placements).enumerate() {
        let other = others.get(&(&workload.id, &workload.title));
        let is_sure =
            other.is_some_and(|other| other.status != Status::Unverified && other.is_short() == placement.is_short());
        if is_sure || workload.dormant.is_some() || placement.status == Status::Unverified {
            continue;
        }
        (placement.status, placement.doubt) = (Status::Unverified, Some(Vault::may_change_it()));
        placement.outcome.placed = other.map_or(0, |other| other.outcome.placed.min(placement.outcome.placed));
        placement.outcome.message = None;
        unverified.push(position);
    }
    unverified
}

/// For `plan` and `drill`, which look at the nodes again.
fn loosen_nodes(analysis: &mut Analysis, doubting: Analysis) {
    for (node, other) in analysis.cluster.nodes.iter_mut().zip(doubting.cluster.nodes) {
        node.open = node.open.take().or(other.open);
        node.open_taints = node.open_taints.take().or(other.open_taints);
        if matches!(other.schedulable, Truth::Maybe(_)) {
            node.schedulable = other.schedulable;
        }
    }
}
