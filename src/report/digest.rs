//! The notes of many targets, in a few lines: one example for each thing that a user can do about them.

use std::cmp::Reverse;

use indexmap::{IndexMap, IndexSet};

use super::shared::SharedFinding;
use crate::model::Finding;

const MOST_KINDS: usize = 8;

/// Notes of one rule that have the same help.
pub struct AlikeNotes<'a> {
    pub example: &'a Finding,
    pub target: &'a str,
    pub workloads: usize,
    pub targets: usize,
}

/// The commonest kinds of note, and how many notes are of other kinds.
pub fn of<'a>(notes: &[SharedFinding<'a>]) -> (Vec<AlikeNotes<'a>>, usize) {
    let mut by_help = IndexMap::<_, Vec<_>>::new();
    for note in notes {
        by_help.entry((note.finding.rule, &note.finding.help)).or_default().push(note);
    }
    let mut kinds = Vec::new();
    for ((rule, help), alike) in by_help {
        let targets: IndexMap<_, _> =
            alike.iter().flat_map(|note| &note.targets).map(|&target| (&target.name, target)).collect();
        let mut workloads = 0;
        for target in targets.values() {
            let own = target.findings.iter().filter(|finding| finding.rule == rule && finding.help == *help);
            workloads += own.flat_map(|finding| &finding.workloads).collect::<IndexSet<_>>().len();
        }
        let first = alike[0];
        let kind =
            AlikeNotes { example: first.finding, target: &first.targets[0].name, workloads, targets: targets.len() };
        kinds.push((kind, alike.len()));
    }
    kinds.sort_by_key(|(kind, _)| (kind.example.severity, Reverse((kind.workloads, kind.targets))));
    let left_out = kinds.iter().skip(MOST_KINDS).map(|(_, notes)| notes).sum();
    (kinds.into_iter().take(MOST_KINDS).map(|(kind, _)| kind).collect(), left_out)
}
