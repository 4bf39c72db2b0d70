//! Names a file of variables that Ansible does not read as an error's cause. That is proved: with it, the error is gone.

use std::sync::Arc;

use super::Variants;
use crate::ansible::{Owner, Resolver};
use crate::check::pipeline::Analysis;
use crate::installer::playbook::LostFile;
use crate::model::{Finding, Place};
use crate::placement::Status;

/// Each try is a whole analysis.
const MOST_TRIED_ALONE: usize = 6;
const MOST_NAMED: usize = 3;

/// A file, and the group or host that it is tried on.
type Trial<'a> = (&'a LostFile<'a>, Owner);

pub fn explain(variants: Variants, analysis: &mut Analysis) {
    if analysis.errors().next().is_none() {
        return;
    }
    let files = variants.playbook.lost_files();
    let mut meant = Vec::new();
    let mut guessed = Vec::new();
    for lost in &files {
        match lost.file.meant {
            Some(owner) => meant.push((lost, owner)),
            None if lost.file.may_serve_others => {}
            None => guessed.extend(variants.playbook.last_node().map(|node| (lost, node))),
        }
    }
    let mut is_explained = false;
    for trial in meant.iter().chain(&guessed).take(MOST_TRIED_ALONE) {
        is_explained |= try_with(variants, analysis, &[*trial]);
    }
    if !is_explained && meant.len() > 1 {
        try_with(variants, analysis, &meant);
    }
}

/// Whether some error goes once the files are read. Each that does names them.
fn try_with(variants: Variants, analysis: &mut Analysis, trials: &[Trial]) -> bool {
    let playbook = variants.playbook;
    let files: Vec<_> = trials.iter().map(|&(lost, owner)| (lost.file, owner)).collect();
    let inventory = Arc::new(playbook.resolver.inventory.reading(&files));
    let vault = playbook.resolver.vault.clone();
    let resolver = Resolver::new(inventory, vault, playbook.installer.profile().set_by_the_playbook());
    // A file that cannot be used explains nothing, and Ansible would never have met its fault.
    let Ok(mut other) = variants.with_resolver(resolver) else { return false };
    other.explain(None);

    let mut is_explained = false;
    for error in analysis.findings.iter_mut().filter(|finding| finding.is_error()) {
        let labels = wanted_labels(&other, error, trials);
        // A label that the selector lacked is a cause even if something else then keeps the pod off that node.
        let is_gone = if labels.is_empty() {
            !other.has_error(error) && !is_unverified(&other, error)
        } else {
            !other.errors().any(|own| own.shares_a_key_with(error))
        };
        if !is_gone {
            continue;
        }
        is_explained = true;
        let has_labels = !labels.is_empty();
        *error = error.clone().places(labels);
        for (position, (lost, _)) in trials.iter().take(MOST_NAMED).enumerate() {
            if !has_labels {
                *error = error.clone().places(lost.places());
            }
            error.notes.insert(position, lost.headline());
            error.help.insert(position, lost.cure());
        }
    }
    is_explained
}

fn is_unverified(analysis: &Analysis, error: &Finding) -> bool {
    let mut deployed = analysis.scene().deployed();
    deployed
        .any(|(workload, placement)| placement.status == Status::Unverified && error.workloads.contains(&workload.id))
}

/// The lines of the files that give a node a label which the error's workloads select.
fn wanted_labels(other: &Analysis, error: &Finding, trials: &[Trial]) -> Vec<Place> {
    let workloads = other.workloads.iter().filter(|workload| error.workloads.contains(&workload.id));
    let wanted: Vec<_> = workloads.flat_map(|workload| workload.terms()).map(|term| &term.label).collect();
    let mut places = Vec::new();
    for label in other.cluster.nodes.iter().flat_map(|node| &node.labels) {
        let Some(span) = label.span else { continue };
        if label.secret || !wanted.iter().any(|wanted| wanted.is_same_as(label)) {
            continue;
        }
        let mut definitions = trials.iter().flat_map(|(lost, _)| &lost.file.definitions);
        if definitions.any(|definition| definition.name_span.file == span.file) {
            places.push(Place::new(span, "this would match, but Ansible does not read the file"));
        }
        if places.len() == MOST_NAMED {
            break;
        }
    }
    places
}
