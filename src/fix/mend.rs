//! Makes the proved fixes in memory, for `--fix` and `--diff`.

use std::collections::BTreeMap;

use super::edits::{self, NewTexts};
use super::other_targets::OtherTargets;
use super::trial::Trial;
use super::{Proposal, findings, prove};
use crate::check::{self, Request, Target};
use crate::source::{DiskId, Failure, Rewrite, Sources};

const MOST_ROUNDS: usize = 50;

/// What is left once every fix has been made in memory.
pub struct Mended {
    pub sources: Sources,
    pub targets: Vec<Target>,
    pub rewrites: Vec<Rewrite>,
    /// Each edit in words, with its place and the message of the finding that is gone.
    pub fixed: Vec<String>,
}

/// Goes on until nothing is left to fix, since one fix may make another possible. `targets` have been through `prove`.
pub fn mend(mut sources: Sources, request: &Request, mut targets: Vec<Target>) -> Result<Mended, Failure> {
    let mut rewrites = BTreeMap::new();
    let mut fixed = Vec::new();
    for _ in 0..MOST_ROUNDS {
        let chosen = compatible_fixes(&sources, request, &targets);
        if chosen.is_empty() {
            break;
        }
        let Some(texts) = edits::new_texts(&sources, &chosen) else { break };
        for proposal in &chosen {
            let message = &proposal.position.finding_in(&targets).message;
            for edit in proposal.edits() {
                let (address, change) = (sources.address(edit.span), edits::in_words(&sources, edit));
                fixed.push(format!("{address}: {change} (the finding was: {message})"));
            }
        }
        record_rewrites(&mut rewrites, &sources, &chosen, &texts);
        sources = Sources::on(edits::overlaid(&sources, &texts));
        targets = check::run(&mut sources, request)?;
        prove(&sources, request, &mut targets);
    }
    let mut rewrites: Vec<_> = rewrites.into_values().collect();
    rewrites.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(Mended { sources, targets, rewrites, fixed })
}

/// A file that is edited in several rounds keeps the old text that it had in the first.
fn record_rewrites(rewrites: &mut BTreeMap<DiskId, Rewrite>, sources: &Sources, chosen: &[Proposal], texts: &NewTexts) {
    for edit in chosen.iter().flat_map(Proposal::edits) {
        let file = &sources[edit.span.file];
        let (Some(id), Some(path)) = (file.disk_id(), &file.path) else { continue };
        let rewrite = rewrites.entry(id).or_insert_with(|| Rewrite {
            name: file.name.clone(),
            path: path.clone(),
            mark: file.mark,
            old: file.text.clone(),
            new: String::new(),
        });
        rewrite.new.clone_from(&texts[&id].text);
    }
}

/// Fixes that each hold alone need not hold together. Those that are left out get their turn in a later round.
fn compatible_fixes(sources: &Sources, request: &Request, targets: &[Target]) -> Vec<Proposal> {
    let mut chosen = Vec::new();
    for (position, finding) in findings(targets) {
        if !finding.fix.is_empty() {
            chosen.push(Proposal { position, ways: vec![finding.fix.clone()] });
        }
    }
    if chosen.len() > 1 {
        let trial = Trial::new(sources, targets);
        let others = OtherTargets::find(sources, request, targets, &chosen);
        while !chosen.is_empty() && (!trial.holds(&chosen) || others.objection(&chosen).is_some()) {
            chosen.truncate(chosen.len() / 2);
        }
    }
    chosen
}
