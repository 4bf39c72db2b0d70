//! Fixes, each proved before it is offered: made in memory, the finding is gone and no target is worse.

mod edits;
mod guards;
mod harm;
mod mend;
mod other_targets;
mod references;
mod trial;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

pub use mend::{Mended, mend};
use other_targets::OtherTargets;
use references::References;
use trial::Trial;

use crate::ansible;
use crate::check::{Request, Target};
use crate::model::{Edit, Finding};
use crate::source::{Disk, DiskId, FileKind, Sources};

/// Each trial is a whole run, so past this many fixes they are tried together.
const MOST_TRIED_ALONE: usize = 12;

/// Where a finding is, as indexes into the targets and into that target's findings.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Position {
    target: usize,
    finding: usize,
}

impl Position {
    fn finding_in(self, targets: &[Target]) -> &Finding {
        &targets[self.target].findings[self.finding]
    }

    fn finding_in_mut(self, targets: &mut [Target]) -> &mut Finding {
        &mut targets[self.target].findings[self.finding]
    }
}

/// A fix that is yet to be proved.
#[derive(Clone)]
struct Proposal {
    position: Position,
    /// The ways to write it, the likeliest first. There is at least one.
    ways: Vec<Vec<Edit>>,
}

impl Proposal {
    fn edits(&self) -> &[Edit] {
        &self.ways[0]
    }

    fn in_its_next_way(mut self) -> Option<Self> {
        self.ways.remove(0);
        if self.ways.is_empty() { None } else { Some(self) }
    }
}

/// A pipe gives its text only once, so nothing that came from one can be checked again.
pub fn can_prove(sources: &Sources, request: &Request) -> bool {
    let mut files = sources.files().filter(|file| matches!(file.kind, FileKind::Plain | FileKind::Table));
    let disk = &sources.disk;
    request.play.is_none()
        && request.paths.iter().chain(&request.inventories).all(|path| disk.is_file(path) || disk.is_folder(path))
        && files.all(|file| file.path.is_some() || file.skipped != (0, 0))
}

/// Gives each finding its fix if one holds, or else a note if what stands against it lies outside the finding.
pub fn prove(sources: &Sources, request: &Request, targets: &mut [Target]) {
    let proposals = proposals(sources, targets);
    if proposals.is_empty() || !can_prove(sources, request) {
        return;
    }
    let mut objections = HashMap::new();
    let mut aliases = guards::Aliases::default();
    let mut references = References::default();
    let mut safe = Vec::new();
    for proposal in proposals {
        let finding = proposal.position.finding_in(targets);
        let objection = aliases.objection(sources, proposal.edits()).or_else(|| references.objection(sources, finding));
        if let Some(objection) = objection {
            objections.insert(proposal.position, objection);
        } else {
            safe.push(proposal);
        }
    }
    let mut proved = keep_proved(&Trial::new(sources, targets), safe);
    if !proved.is_empty() {
        proved = OtherTargets::find(sources, request, targets, &proved).keep_harmless(proved, &mut objections);
    }
    for mut proposal in proved {
        proposal.position.finding_in_mut(targets).fix = proposal.ways.swap_remove(0);
    }
    for (position, objection) in objections {
        position.finding_in_mut(targets).notes.push(format!("--fix leaves this to you, because {objection}"));
    }
}

fn findings(targets: &[Target]) -> Vec<(Position, &Finding)> {
    let mut findings = Vec::new();
    for (target_index, target) in targets.iter().enumerate() {
        for (finding_index, finding) in target.findings.iter().enumerate() {
            findings.push((Position { target: target_index, finding: finding_index }, finding));
        }
    }
    findings
}

fn proposals(sources: &Sources, targets: &[Target]) -> Vec<Proposal> {
    let mut proposals = Vec::new();
    for (position, finding) in findings(targets) {
        let ways = edits::ways(sources, finding);
        if !ways.is_empty() {
            proposals.push(Proposal { position, ways });
        }
    }
    proposals
}

/// The proposals that hold on the targets of this run, each with the way that holds in front.
fn keep_proved(trial: &Trial, mut proposals: Vec<Proposal>) -> Vec<Proposal> {
    if proposals.len() <= MOST_TRIED_ALONE {
        return proposals.into_iter().filter_map(|proposal| proved_alone(trial, proposal)).collect();
    }
    let trial::Outcome::Fails(blamed) = trial.run(&proposals) else { return proposals };
    if blamed.is_empty() {
        let second_half = proposals.split_off(proposals.len() / 2);
        return [keep_proved(trial, proposals), keep_proved(trial, second_half)].concat();
    }
    let (mut failed, others): (Vec<_>, Vec<_>) =
        proposals.into_iter().partition(|proposal| blamed.contains(&proposal.position));
    // A few can be tried alone, where no other fix takes their room.
    if failed.len() > MOST_TRIED_ALONE {
        failed = failed.into_iter().filter_map(Proposal::in_its_next_way).collect();
    }
    [keep_proved(trial, others), keep_proved(trial, failed)].concat()
}

fn proved_alone(trial: &Trial, mut proposal: Proposal) -> Option<Proposal> {
    while !trial.holds(std::slice::from_ref(&proposal)) {
        proposal = proposal.in_its_next_way()?;
    }
    Some(proposal)
}

/// The folder in which to look for whatever else uses a file: its repository, else the current folder if that holds it.
fn repository_of(disk: &Disk, file: &Path) -> PathBuf {
    let (file, here) = (disk.resolve(file), disk.current_folder());
    let root = match disk.repository_of(&file) {
        Some(root) => root,
        None if file.starts_with(&here) => &here,
        None => ansible::vars_folder_above(&file).or(file.parent()).unwrap_or(&file),
    };
    match here.strip_prefix(root) {
        Ok(below) if below.as_os_str().is_empty() => PathBuf::from("."),
        Ok(below) => below.components().map(|_| "..").collect(),
        Err(_) => root.to_owned(),
    }
}

fn files_of(disk: &Disk, target: &Target) -> BTreeSet<DiskId> {
    target.files.iter().filter_map(|path| disk.id(path)).collect()
}
