//! Checks the targets again with some fixes made.

use std::collections::{BTreeSet, HashSet};

use super::harm::{Harm, failed_fixes};
use super::{Position, Proposal, edits, guards};
use crate::check::{self, Target};
use crate::source::{DiskId, Sources};

pub struct Trial<'a> {
    sources: &'a Sources,
    targets: &'a [Target],
    /// The files of each target.
    files: Vec<BTreeSet<DiskId>>,
}

pub enum Outcome {
    Holds,
    /// With the fixes that are to blame, or with none if that cannot be told.
    Fails(HashSet<Position>),
}

impl<'a> Trial<'a> {
    pub fn new(sources: &'a Sources, targets: &'a [Target]) -> Self {
        Self { sources, targets, files: targets.iter().map(|target| super::files_of(&sources.disk, target)).collect() }
    }

    pub fn holds(&self, proposals: &[Proposal]) -> bool {
        matches!(self.run(proposals), Outcome::Holds)
    }

    pub fn run(&self, proposals: &[Proposal]) -> Outcome {
        let fails = Outcome::Fails(HashSet::new());
        let Some(texts) = edits::new_texts(self.sources, proposals) else { return fails };
        if guards::repeats_a_key(self.sources, &texts) {
            return fails;
        }
        // A file that is no target's own, such as nodefit.toml, bears on them all.
        let edits_settings = texts.keys().any(|file| !self.files.iter().any(|files| files.contains(file)));
        let mut is_harmless = true;
        let mut blamed = HashSet::new();
        for (number, before) in self.targets.iter().enumerate() {
            let mut mended = HashSet::new();
            for proposal in proposals.iter().filter(|proposal| proposal.position.target == number) {
                mended.insert(proposal.position.finding);
            }
            if mended.is_empty() && !edits_settings && !texts.keys().any(|file| self.files[number].contains(file)) {
                continue;
            }
            let Ok(after) = check::again(&mut Sources::on(edits::overlaid(self.sources, &texts)), before) else {
                return fails;
            };
            let harm = Harm::between(before, &after, &mended);
            is_harmless &= harm.is_none();
            for finding in failed_fixes(before, &after, &mended, &harm) {
                blamed.insert(Position { target: number, finding });
            }
        }
        if is_harmless && blamed.is_empty() { Outcome::Holds } else { Outcome::Fails(blamed) }
    }
}
