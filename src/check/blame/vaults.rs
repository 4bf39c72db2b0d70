//! What a locked vault leaves uncertain. It is found by a second analysis, in which each variable that the vault could
//! set is unknown: only what holds there too is sure.

use std::collections::HashMap;

use super::Variants;
use crate::ansible::Vault;
use crate::check::pipeline::Analysis;
use crate::installer::playbook::Playbook;
use crate::model::wording::{agree, listed};
use crate::model::{Finding, Place, Rule, Severity, Truth, part_ids};
use crate::placement::Status;
use crate::source::Failure;

pub fn weaken(variants: Variants, vault: &Vault, analysis: &mut Analysis) -> Result<(), Failure> {
    let Playbook { resolver, installer, .. } = variants.playbook;
    if resolver.inventory.locked_files().next().is_none() {
        return Ok(());
    }
    let resolver = resolver.distrusting_vaults(installer.profile().assertion_switches.clone());
    let mut with_unknowns = variants.with_resolver(resolver.clone())?;
    let files = resolver.locked_files_met();
    if files.is_empty() {
        return Ok(());
    }
    with_unknowns.explain(None);
    for finding in &mut analysis.findings {
        weaken_finding(finding, &with_unknowns);
    }
    let unverified = weaken_placements(analysis, &with_unknowns);
    loosen_nodes(analysis, with_unknowns);

    let titles: indexmap::IndexSet<_> = unverified.iter().map(|&at| &analysis.workloads[at].origin.title).collect();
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
    analysis.findings.push(note);
    Ok(())
}

fn weaken_finding(finding: &mut Finding, with_unknowns: &Analysis) {
    if finding.is_error() && with_unknowns.errors().any(|other| other.shares_a_key_with(finding)) {
        return;
    }
    finding.suggestions.clear();
    if finding.is_error() {
        finding.severity = Severity::Warning;
        finding.notes.push("this is an error unless the locked vault changes it".to_owned());
    }
}

/// Gives the positions of the workloads that it makes unverified.
fn weaken_placements(analysis: &mut Analysis, with_unknowns: &Analysis) -> Vec<usize> {
    let others: HashMap<_, _> = part_ids(&with_unknowns.workloads).zip(&with_unknowns.placements).collect();
    let mut unverified = Vec::new();
    for (position, id) in part_ids(&analysis.workloads).enumerate() {
        let workload = &analysis.workloads[position];
        let placement = &mut analysis.placements[position];
        let other = others.get(&id);
        let is_sure =
            other.is_some_and(|other| other.status != Status::Unverified && other.is_short() == placement.is_short());
        if is_sure || workload.policy.is_hypothetical || placement.status == Status::Unverified {
            continue;
        }
        (placement.status, placement.unverified) = (Status::Unverified, Some(Vault::unknown_while_locked()));
        placement.outcome.placed = other.map_or(0, |other| other.outcome.placed.min(placement.outcome.placed));
        placement.outcome.message = None;
        unverified.push(position);
    }
    unverified
}

/// For `plan` and `drill`, which look at the nodes again.
fn loosen_nodes(analysis: &mut Analysis, with_unknowns: Analysis) {
    for (node, other) in analysis.cluster.nodes.iter_mut().zip(with_unknowns.cluster.nodes) {
        node.more_labels = node.more_labels.take().or(other.more_labels);
        node.more_taints = node.more_taints.take().or(other.more_taints);
        if matches!(other.schedulable, Truth::Maybe(_)) {
            node.schedulable = other.schedulable;
        }
    }
}
