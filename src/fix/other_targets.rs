//! The targets that a fix reaches and that were not asked for, such as another overlay of the same base.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use super::harm::Harm;
use super::{Position, Proposal, edits, files_of, repository_of};
use crate::check;
use crate::check::{Request, Target};
use crate::model::Edit;
use crate::model::wording::target_title;
use crate::source::{DiskId, Sources};

pub struct OtherTargets<'a> {
    sources: &'a Sources,
    /// An error says why the other targets cannot be checked.
    runs: Result<Vec<Run>, String>,
    /// The files of each target that has nodes, be it asked for or not.
    judged: Vec<BTreeSet<DiskId>>,
}

/// A check of the targets that reach the edited files.
struct Run {
    sources: Sources,
    targets: Vec<OtherTarget>,
}

struct OtherTarget {
    target: Target,
    files: BTreeSet<DiskId>,
}

impl Run {
    /// With no folder to search, it checks the targets of `nodefit.toml`.
    fn new(
        sources: &Sources,
        request: &Request,
        folders: Vec<PathBuf>,
        edited: &BTreeSet<PathBuf>,
    ) -> Result<Self, String> {
        let request = request.for_files(folders, edited.iter().cloned().collect());
        let mut sources = Sources::on(sources.disk.clone());
        let mut targets = Vec::new();
        for target in check::run(&mut sources, &request).map_err(|failure| failure.to_string())? {
            targets.push(OtherTarget { files: files_of(&sources.disk, &target), target });
        }
        Ok(Self { sources, targets })
    }

    /// Whether one of the target's own findings suggests a change where the edit is made.
    fn suggests(&self, target: &Target, file: DiskId, edit: &Edit) -> bool {
        let edited_at = edit.span.range().start;
        let mut suggestions = target.findings.iter().flat_map(|finding| &finding.suggestions);
        suggestions.any(|suggestion| {
            let wanted = suggestion.span.range();
            // `Change::IntoText` inserts after the colon that follows its span.
            (wanted.start..=wanted.end + 1).contains(&edited_at)
                && self.sources[suggestion.span.file].disk_id() == Some(file)
        })
    }
}

impl<'a> OtherTargets<'a> {
    /// Looks among the targets of `nodefit.toml`, and searches the repository of each edited file.
    pub fn find(sources: &'a Sources, request: &Request, asked_for: &[Target], proposals: &[Proposal]) -> Self {
        let edits = proposals.iter().flat_map(Proposal::edits);
        let files: BTreeSet<_> = edits.filter_map(|edit| sources[edit.span.file].path.clone()).collect();
        let roots: BTreeSet<_> = files.iter().map(|file| repository_of(&sources.disk, file)).collect();

        let mut searches = Vec::new();
        if request.config_file.is_some() {
            searches.push(Vec::new());
        }
        searches.push(Vec::from_iter(roots));
        let runs: Result<Vec<_>, _> =
            searches.into_iter().map(|folders| Run::new(sources, request, folders, &files)).collect();
        let others = runs.iter().flatten().flat_map(|run| &run.targets).map(|other| &other.target);
        let judged = asked_for
            .iter()
            .chain(others)
            .filter(|target| target.has_known_nodes())
            .map(|target| files_of(&sources.disk, target))
            .collect();
        Self { sources, runs, judged }
    }

    /// Keeps the fixes that no target objects to, and records the objection to each of the others.
    pub fn keep_harmless(
        &self,
        mut proposals: Vec<Proposal>,
        objections: &mut HashMap<Position, String>,
    ) -> Vec<Proposal> {
        let Some(objection) = self.objection(&proposals) else { return proposals };
        if let [only] = &proposals[..] {
            objections.insert(only.position, objection);
            return Vec::new();
        }
        let second_half = proposals.split_off(proposals.len() / 2);
        [self.keep_harmless(proposals, objections), self.keep_harmless(second_half, objections)].concat()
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
                return Some(format!("{} uses the file too, and its nodes are not known", target_title(&target.name)));
            }
        }
        let Some(texts) = edits::new_texts(self.sources, proposals) else { return Some("two fixes clash".to_owned()) };
        for OtherTarget { target: before, .. } in runs.iter().flat_map(|run| &run.targets) {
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
        let users: Vec<_> = run.targets.iter().filter(|other| other.files.contains(&file)).collect();
        // A file's only user is what was asked for, though a search may not pair it with its nodes.
        if users.len() < 2 {
            return None;
        }
        for user in users {
            let is_judged = self.judged.iter().any(|judged| user.files.is_subset(judged));
            if !is_judged && !run.suggests(&user.target, file, edit) {
                return Some(&user.target);
            }
        }
        None
    }
}
