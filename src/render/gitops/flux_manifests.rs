//! The manifests that Flux takes from a folder which has no kustomization.

use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;

use super::Follower;
use crate::render::ignore_rules;
use crate::render::kustomize::kustomization_in;
use crate::source::{Disk, Value, Walk};

/// The files of YAML that Flux leaves out of every source.
const LEFT_OUT: &str = ".git/ .github/ .circleci/ .travis.yml .gitlab-ci.yml appveyor.yml .drone.yml cloudbuild.yaml \
    codeship-services.yml codeship-steps.yml .goreleaser.yml .sops.yaml .flux.yaml";

impl Follower<'_> {
    /// By their paths from the folder. A subfolder that has a kustomization counts as a whole.
    pub(super) fn manifests_in(&mut self, folder: &Path, ignore: Option<&Value>) -> Vec<PathBuf> {
        let disk = &self.sources.disk;
        let real = disk.resolve(folder);
        let mut ignores = vec![ignore_rules(&self.repository.real, LEFT_OUT.split_whitespace())];
        let above =
            Vec::from_iter(real.ancestors().skip(1).take_while(|above| above.starts_with(&self.repository.real)));
        let mut add_own = |folder: &Path, ignores: &mut Vec<Gitignore>| {
            self.followed.files.insert(folder.join(".sourceignore"));
            ignores.extend(source_ignore(disk, folder));
        };
        for folder in above.iter().rev() {
            add_own(folder, &mut ignores);
        }
        let of_source = ignore_rules(&self.repository.real, ignore.and_then(Value::as_str).unwrap_or_default().lines());

        let mut found: Vec<PathBuf> = Vec::new();
        for path in
            disk.walk(&real, Walk { heeds_ignore_files: true, ..Walk::default() }, |name, _| name != ".git").flatten()
        {
            let Ok(name) = path.strip_prefix(&real) else { continue };
            if found.last().is_some_and(|whole| name.starts_with(whole)) {
                continue;
            }
            let is_a_folder = disk.is_folder(&path);
            let is_wanted = if is_a_folder {
                kustomization_in(disk, &path).is_some()
            } else {
                path.extension().is_some_and(|ending| ending == "yaml" || ending == "yml")
            };
            if is_wanted && !is_ignored(ignores.iter().chain([&of_source]), &path, is_a_folder) {
                found.push(name.to_owned());
            } else if is_a_folder {
                add_own(&path, &mut ignores);
            }
        }
        found
    }
}

/// The last list that matches the path decides.
fn is_ignored<'a>(lists: impl DoubleEndedIterator<Item = &'a Gitignore>, path: &Path, is_a_folder: bool) -> bool {
    let above = lists.rev().filter(|list| path.starts_with(list.path()));
    let mut verdicts = above.map(|list| list.matched_path_or_any_parents(path, is_a_folder));
    verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
}

fn source_ignore(disk: &Disk, folder: &Path) -> Option<Gitignore> {
    let path = folder.join(".sourceignore");
    if !disk.is_file(&path) {
        return None;
    }
    Some(ignore_rules(folder, disk.read(&path).ok()?.text.lines()))
}
