//! The targets that a fix reaches and that were not asked for, such as another overlay of the same base.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::trial::Harm;
use super::{Position, Proposal, edits, files_of, repository_of};
use crate::check::{
    Request, Target, {self},
};
use crate::model::Edit;
use crate::source::{DiskId, Sources};

pub struct OtherTargets<'a> {
    sources: &'a Sources,
    /// What stops them from being checked, if anything does.
    runs: Result<Vec<Run>, String>,
    /// The files of each target that has nodes, be it asked for or not.
    judged: Vec<BTreeSet<DiskId>>,
}

/// A check of the targets that reach the edited files.
struct Run {
    sources: Sources,
    /// Each with its files.
    targets: Vec<(Target, BTreeSet<DiskId>)>,
}

impl<'a> OtherTargets<'a> {
    /// Looks among the targets of `nodefit.toml`, and searches the repository of each edited file.
    pub fn find(sources: &'a Sources, request: &Request, asked_for: &[Target], proposals: &[Proposal]) -> Self {
        let edits = proposals.iter().flat_map(Proposal::edits);
        let files: BTreeSet<_> = edits.filter_map(|edit| sources[edit.span.file].path.clone()).collect();
        let roots: BTreeSet<_> = files.iter().map(|file| repository_of(&sources.disk, file)).collect();

        let check = |paths| {
            let request = request.for_files(paths, files.iter().cloned().collect());
            let mut sources = Sources::on(sources.disk.clone());
            let targets = check::run(&mut sources, &request).map_err(|failure| failure.to_string())?;
            let used: Vec<_> = targets.iter().map(|target| files_of(&sources.disk, target)).collect();
            let targets = targets.into_iter().zip(used).collect();
            Ok(Run { sources, targets })
        };
        let mut searches = vec![Vec::from_iter(roots)];
        if request.config_file.is_some() {
            // With no folder to search, a request is for the targets of nodefit.toml.
            searches.insert(0, Vec::new());
        }
        let runs: Result<Vec<_>, _> = searches.into_iter().map(check).collect();
        let others = runs.iter().flatten().flat_map(|run| &run.targets).map(|(target, _)| target);
        let judged = asked_for
            .iter()
            .chain(others)
            .filter(|target| target.has_known_nodes())
            .map(|target| files_of(&sources.disk, target))
            .collect();
        Self { sources, runs, judged }
    }

    /// Keeps the fixes that no target objects to, and records the objection to each of the others.
    pub fn sift(&self, mut proposals: Vec<Proposal>, objections: &mut HashMap<Position, String>) -> Vec<Proposal> {
        let Some(objection) = self.objection(&proposals) else { return proposals };
        if let [only] = &proposals[..] {
            objections.insert(only.position, objection);
            return Vec::new();
        }
        let second_half = proposals.split_off(proposals.len() / 2);
        [self.sift(proposals, objections), self.sift(second_half, objections)].concat()
    }

    pub fn objection(&self, proposals: &[Proposal]) -> Option<String> {
        let runs = match &self.runs {
            Ok(runs) => runs,
            Err(failure) => {
                return Some(format!("the other targets that may use the file cannot be checked: {failure}"));
            }
        };
        for edit in proposals.iter().flat_map(Proposal::edits) {
            if let Some(target) = runs.iter().find_map(|run| self.unjudged(run, edit)) {
                return Some(format!("{} uses the file too, and its nodes are not known", target.name));
            }
        }
        let Some(texts) = edits::new_texts(self.sources, proposals) else { return Some("two fixes clash".to_owned()) };
        for (before, _) in runs.iter().flat_map(|run| &run.targets) {
            let after = check::again(&mut Sources::on(edits::overlaid(self.sources, &texts)), before);
            if !after.is_ok_and(|after| Harm::between(before, &after, &HashSet::new()).is_none()) {
                return Some(format!("it would make {} worse, which uses the file too", before.name));
            }
        }
        None
    }

    /// A target that shares the edited file with another, and in which the edit can be neither proved nor refuted.
    fn unjudged<'b>(&self, run: &'b Run, edit: &Edit) -> Option<&'b Target> {
        let file = self.sources[edit.span.file].disk_id()?;
        let users: Vec<_> = run.targets.iter().filter(|(_, files)| files.contains(&file)).collect();
        // A file's only user is what was asked for, though a search may not pair it with its nodes.
        if users.len() < 2 {
            return None;
        }
        let wants_it_too = |target: &Target| {
            let mut suggestions = target.findings.iter().flat_map(|finding| &finding.suggestions);
            suggestions.any(|suggestion| {
                let (wanted, edited) = (suggestion.span.range(), edit.span.range());
                wanted.start <= edited.start
                    && edited.start <= wanted.end + 1
                    && run.sources[suggestion.span.file].disk_id() == Some(file)
            })
        };
        let is_judged = |files: &BTreeSet<DiskId>| self.judged.iter().any(|judged| files.is_subset(judged));
        let (target, _) = users.into_iter().find(|(target, files)| !is_judged(files) && !wants_it_too(target))?;
        Some(target)
    }
}
