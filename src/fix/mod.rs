//! Fixes, each proved before it is offered: made in memory, the finding is gone and no target is worse.

mod edits;
mod guards;
mod other_targets;
mod references;
mod trial;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use other_targets::OtherTargets;
use references::References;
use trial::Trial;

use crate::check::{
    Request, Target, {self},
};
use crate::model::{Edit, Finding};
use crate::source::{Disk, DiskId, Failure, FileKind, Rewrite, Sources};

/// Each trial is a whole run, so past this many fixes they are tried together.
const MOST_TRIED_ALONE: usize = 12;
const MOST_ROUNDS: usize = 50;

/// A finding's target, and its place among that target's findings.
type Position = (usize, usize);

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
        (!self.ways.is_empty()).then_some(self)
    }
}

/// A pipe gives its text only once, so nothing that came from one can be checked again.
pub fn can_prove(sources: &Sources, request: &Request) -> bool {
    let mut files = sources.files().filter(|file| matches!(file.kind, FileKind::Plain | FileKind::Table));
    let disk = &sources.disk;
    request.paths.iter().chain(&request.inventories).all(|path| disk.is_file(path) || disk.is_folder(path))
        && files.all(|file| file.path.is_some() || file.skipped != (0, 0))
}

/// Gives each finding its fix if one holds, or else a note if what stands against it lies outside the finding.
pub fn prove(sources: &Sources, request: &Request, targets: &mut [Target]) {
    let proposals = proposals(sources, targets);
    if proposals.is_empty() || !can_prove(sources, request) {
        return;
    }
    let (trial, mut objections) = (Trial::new(sources, targets), HashMap::new());
    let (mut aliases, mut references) = (guards::Aliases::default(), References::default());
    let mut safe = Vec::new();
    for proposal in proposals {
        let finding = trial.finding(proposal.position);
        match aliases.objection(sources, proposal.edits()).or_else(|| references.objection(sources, finding)) {
            Some(objection) => _ = objections.insert(proposal.position, objection),
            None => safe.push(proposal),
        }
    }
    let mut proved = sift(&trial, safe);
    if !proved.is_empty() {
        proved = OtherTargets::find(sources, request, targets, &proved).sift(proved, &mut objections);
    }
    for mut proposal in proved {
        let (target, finding) = proposal.position;
        targets[target].findings[finding].fix = proposal.ways.swap_remove(0);
    }
    for ((target, finding), objection) in objections {
        targets[target].findings[finding].notes.push(format!("--fix leaves this to you, because {objection}"));
    }
}

fn findings(targets: &[Target]) -> impl Iterator<Item = (Position, &Finding)> {
    targets
        .iter()
        .enumerate()
        .flat_map(|(at, target)| target.findings.iter().enumerate().map(move |(index, finding)| ((at, index), finding)))
}

fn proposals(sources: &Sources, targets: &[Target]) -> Vec<Proposal> {
    let proposal = |(position, finding)| Proposal { position, ways: edits::ways(sources, finding) };
    findings(targets).map(proposal).filter(|proposal| !proposal.ways.is_empty()).collect()
}

/// Those that hold on the targets of this run, each with the way that does in front.
fn sift(trial: &Trial, mut proposals: Vec<Proposal>) -> Vec<Proposal> {
    if proposals.len() <= MOST_TRIED_ALONE {
        return proposals.into_iter().filter_map(|proposal| proved_alone(trial, proposal)).collect();
    }
    let trial::Outcome::Fails(blamed) = trial.run(&proposals) else { return proposals };
    if blamed.is_empty() {
        let second_half = proposals.split_off(proposals.len() / 2);
        return [sift(trial, proposals), sift(trial, second_half)].concat();
    }
    let (mut failed, others): (Vec<_>, Vec<_>) = proposals.into_iter().partition(|it| blamed.contains(&it.position));
    // A few can be tried alone, where no other fix takes their room.
    if failed.len() > MOST_TRIED_ALONE {
        failed = failed.into_iter().filter_map(Proposal::in_its_next_way).collect();
    }
    [sift(trial, others), sift(trial, failed)].concat()
}

fn proved_alone(trial: &Trial, mut proposal: Proposal) -> Option<Proposal> {
    while !trial.holds(std::slice::from_ref(&proposal)) {
        proposal = proposal.in_its_next_way()?;
    }
    Some(proposal)
}

/// What is left once every fix has been made in memory.
pub struct Mended {
    pub sources: Sources,
    pub targets: Vec<Target>,
    pub rewrites: Vec<Rewrite>,
    /// Each place that was edited, with the message of the finding that is gone.
    pub fixed: Vec<String>,
}

/// Goes on until nothing is left to fix, since one fix may make another possible. `targets` have been through `prove`.
pub fn mend(mut sources: Sources, request: &Request, mut targets: Vec<Target>) -> Result<Mended, Failure> {
    let (mut rewrites, mut fixed) = (BTreeMap::<_, Rewrite>::new(), Vec::new());
    for _ in 0..MOST_ROUNDS {
        let chosen = compatible_fixes(&sources, request, &targets);
        let Some(texts) = edits::new_texts(&sources, &chosen).filter(|_| !chosen.is_empty()) else { break };
        for proposal in &chosen {
            let (target, finding) = proposal.position;
            let addresses: IndexSet<_> = proposal.edits().iter().map(|edit| sources.address(edit.span)).collect();
            let message = &targets[target].findings[finding].message;
            fixed.extend(addresses.into_iter().map(|address| format!("{address}: {message}")));
        }
        for file in chosen.iter().flat_map(Proposal::edits).map(|edit| &sources[edit.span.file]) {
            let (Some(id), Some(path)) = (file.disk_id(), file.path.clone()) else { continue };
            let first = || Rewrite {
                name: file.name.clone(),
                path,
                mark: file.mark,
                old: file.text.clone(),
                new: String::new(),
            };
            rewrites.entry(id).or_insert_with(first).new.clone_from(&texts[&id].1);
        }
        sources = Sources::on(edits::overlaid(&sources, &texts));
        targets = check::run(&mut sources, request)?;
        prove(&sources, request, &mut targets);
    }
    let mut rewrites: Vec<_> = rewrites.into_values().collect();
    rewrites.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(Mended { sources, targets, rewrites, fixed })
}

/// Fixes that each hold alone need not hold together. Those that are left out get their turn in a later round.
fn compatible_fixes(sources: &Sources, request: &Request, targets: &[Target]) -> Vec<Proposal> {
    let with_a_fix = findings(targets).filter(|(_, finding)| !finding.fix.is_empty());
    let mut chosen: Vec<_> =
        with_a_fix.map(|(position, finding)| Proposal { position, ways: vec![finding.fix.clone()] }).collect();
    if chosen.len() > 1 {
        let (trial, others) = (Trial::new(sources, targets), OtherTargets::find(sources, request, targets, &chosen));
        while !chosen.is_empty() && (!trial.holds(&chosen) || others.objection(&chosen).is_some()) {
            chosen.truncate(chosen.len() / 2);
        }
    }
    chosen
}

/// The folder in which to look for whatever else uses a file: its repository, else the current folder if that holds it.
fn repository_of(disk: &Disk, file: &Path) -> PathBuf {
    let (file, here) = (disk.resolve(file), disk.current_folder());
    let is_of_variables = |folder: &&Path| folder.ends_with("group_vars") || folder.ends_with("host_vars");
    let root = match disk.repository_of(&file) {
        Some(root) => root,
        None if file.starts_with(&here) => &here,
        None => file.ancestors().find(is_of_variables).unwrap_or(&file).parent().unwrap_or(&file),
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
