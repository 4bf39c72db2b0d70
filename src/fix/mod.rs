//! Fixes, each proved before it is offered: made in memory, the finding is gone and no error is new.

mod edits;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::check::{self, Request, Target};
use crate::model::{Edit, Finding, Rule};
use crate::source::{Failure, FileKind, Overlay, Sources};

/// Each trial is a whole run, so past this many findings with a suggestion, they are tried together.
const MOST_TRIED_ALONE: usize = 12;
const MOST_ROUNDS: usize = 50;

/// A pipe gives its text only once, so nothing that came from one can be checked again.
pub fn can_prove(sources: &Sources, request: &Request) -> bool {
    let mut files = sources.files().filter(|file| matches!(file.kind, FileKind::Plain | FileKind::Table));
    request.paths.iter().chain(&request.inventories).all(|path| path.is_file() || path.is_dir())
        && files.all(|file| file.skipped != (0, 0) || Path::new(&file.name).is_file())
}

/// Gives each finding its fix, if it has one that holds.
pub fn prove(sources: &Sources, request: &Request, targets: &mut [Target]) {
    let suggested = findings(targets).enumerate().filter(|(_, (_, finding))| !finding.suggestions.is_empty());
    let candidates: Vec<_> = suggested
        .map(|(position, (_, finding))| (position, ways(sources, finding)))
        .filter(|(_, ways)| !ways.is_empty())
        .collect();
    if candidates.is_empty() || !can_prove(sources, request) {
        return;
    }
    let trial = Trial { sources, request, targets };
    let mut proved = BTreeMap::new();
    let together = sorted(candidates.iter().flat_map(|(_, ways)| ways[0].clone()));
    if candidates.len() > MOST_TRIED_ALONE
        && trial.holds(&together, &Vec::from_iter(candidates.iter().map(|(position, _)| *position)))
    {
        proved.extend(candidates.into_iter().map(|(position, mut ways)| (position, ways.swap_remove(0))));
    } else {
        let alone = |(position, ways): (usize, Vec<Vec<Edit>>)| {
            Some((position, ways.into_iter().find(|edits| trial.holds(edits, &[position]))?))
        };
        proved.extend(candidates.into_iter().take(MOST_TRIED_ALONE).filter_map(alone));
    }
    for (position, finding) in targets.iter_mut().flat_map(|target| &mut target.findings).enumerate() {
        finding.fix = proved.remove(&position).unwrap_or_default();
    }
}

/// Each with the name of its target.
fn findings(targets: &[Target]) -> impl Iterator<Item = (&str, &Finding)> {
    targets.iter().flat_map(|target| target.findings.iter().map(|finding| (&*target.name, finding)))
}

fn sorted(edits: impl IntoIterator<Item = Edit>) -> Vec<Edit> {
    let mut edits = Vec::from_iter(edits);
    edits.sort();
    edits.dedup();
    edits
}

/// All of a finding's suggestions at once, in each way that they can be written.
fn ways(sources: &Sources, finding: &Finding) -> Vec<Vec<Edit>> {
    let each: Vec<_> = finding
        .suggestions
        .iter()
        .map(|suggestion| edits::of(sources, suggestion))
        .filter(|ways| !ways.is_empty())
        .collect();
    let way = |choice: usize| sorted(each.iter().map(|ways| ways[choice.min(ways.len() - 1)].clone()));
    (0..each.iter().map(Vec::len).max().unwrap_or(0)).map(way).collect()
}

/// The overlay with the edits made; None if two of them clash.
fn edited(sources: &Sources, edits: &[Edit]) -> Option<Overlay> {
    // A file that two targets read is there twice.
    let mut by_file = BTreeMap::<PathBuf, Vec<&Edit>>::new();
    for edit in edits {
        by_file.entry(Path::new(&sources[edit.span.file].name).canonicalize().ok()?).or_default().push(edit);
    }
    let mut overlay = sources.overlay.clone();
    for (path, mut edits) in by_file {
        edits.sort_by_key(|edit| (edit.span.range().start, edit.span.range().end));
        edits.dedup_by_key(|edit| (edit.span.range(), &edit.text));
        let clash = |pair: &[&Edit]| {
            pair[0].span.range().end > pair[1].span.range().start || pair[0].span.range() == pair[1].span.range()
        };
        if edits.windows(2).any(clash) {
            return None;
        }
        overlay.insert(path, edits::applied(&sources[edits[0].span.file].text, edits.into_iter()));
    }
    Some(overlay)
}

struct Trial<'a> {
    sources: &'a Sources,
    request: &'a Request,
    targets: &'a [Target],
}

impl Trial<'_> {
    /// `mended` are the positions of the findings that are to go.
    fn holds(&self, edits: &[Edit], mended: &[usize]) -> bool {
        let Some(overlay) = edited(self.sources, edits) else { return false };
        let Ok(after) = check::run(&mut Sources::with_overlay(overlay), self.request) else { return false };
        let before = || findings(self.targets).enumerate();
        let is_same = |one: (&str, &Finding), other: (&str, &Finding)| {
            (one.0, one.1.rule, &one.1.message) == (other.0, other.1.rule, &other.1.message)
        };
        // One cause that strands several workloads is worded by how many, so fewer of them is nothing new.
        let is_part = |new: (&str, &Finding), old: (&str, &Finding)| {
            (new.0, new.1.rule) == (old.0, old.1.rule)
                && !new.1.workloads.is_empty()
                && new.1.workloads.iter().all(|id| old.1.workloads.contains(id))
        };
        let stays = |new| {
            before().any(|(position, old)| {
                !mended.contains(&position) && old.1.is_error() && (is_same(new, old) || is_part(new, old))
            })
        };
        let is_gone = |&position: &usize| {
            before().nth(position).is_some_and(|(_, old)| findings(&after).all(|new| !is_same(new, old)))
        };
        // Text that Ansible misreads would only hide the fault.
        let misread = |targets| findings(targets).filter(|(_, finding)| finding.rule == Rule::MisreadValue).count();
        after.len() == self.targets.len()
            && mended.iter().all(is_gone)
            && findings(&after).filter(|(_, finding)| finding.is_error()).all(stays)
            && misread(&after) <= misread(self.targets)
    }
}

/// What is left once every fix has been made in memory.
pub struct Mended {
    /// Its overlay has the new text of each file that changes.
    pub sources: Sources,
    pub targets: Vec<Target>,
    /// The place and the message of each finding that is gone.
    pub fixed: Vec<String>,
}

/// Goes on until nothing is left to fix, since one fix may make another possible. `targets` have been through `prove`.
pub fn mend(sources: Sources, request: &Request, targets: Vec<Target>) -> Result<Mended, Failure> {
    let mut mended = Mended { sources, targets, fixed: Vec::new() };
    for _ in 0..MOST_ROUNDS {
        let Mended { sources, targets, fixed } = &mut mended;
        let mut fixable: Vec<_> = findings(targets)
            .map(|(_, finding)| finding)
            .enumerate()
            .filter(|(_, finding)| !finding.fix.is_empty())
            .collect();
        let edits = |fixable: &[(usize, &Finding)]| sorted(fixable.iter().flat_map(|(_, finding)| finding.fix.clone()));
        let positions = Vec::from_iter(fixable.iter().map(|(position, _)| *position));
        // Each holds alone, which does not show that they hold together.
        if fixable.len() > 1 && !(Trial { sources, request, targets }).holds(&edits(&fixable), &positions) {
            fixable.truncate(1);
        }
        let Some(overlay) = edited(sources, &edits(&fixable)).filter(|_| !fixable.is_empty()) else { break };
        fixed.extend(
            fixable.iter().map(|(_, finding)| format!("{}: {}", sources.address(finding.fix[0].span), finding.message)),
        );
        *sources = Sources::with_overlay(overlay);
        *targets = check::run(sources, request)?;
        prove(sources, request, targets);
    }
    Ok(mended)
}
