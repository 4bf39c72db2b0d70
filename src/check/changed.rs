//! `--changed`: which targets some files belong to.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use super::Request;
use super::discover::Candidate;
use crate::source::DiskId;

pub struct Changed {
    files: Vec<PathBuf>,
    /// Of those that exist.
    ids: HashSet<DiskId>,
}

/// With links resolved as far as the path exists, since a changed file may be one that has been deleted.
fn real(path: &Path) -> PathBuf {
    let path = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
    let resolved =
        path.ancestors().find_map(|above| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?)));
    resolved.unwrap_or(path).components().collect()
}

impl Changed {
    /// None if one of the files bears on every target.
    pub fn new(files: &[PathBuf], settings: impl IntoIterator<Item = PathBuf>) -> Option<Self> {
        let ids = files.iter().filter_map(|file| DiskId::of(file)).collect();
        let changed = Self { files: files.iter().map(|file| real(file)).collect(), ids };
        let is_ansibles = files.iter().any(|file| file.ends_with("ansible.cfg"));
        (!is_ansibles && !settings.into_iter().any(|path| changed.has(&path))).then_some(changed)
    }

    /// Whether it is a changed file, or a link to one.
    pub fn has(&self, file: &Path) -> bool {
        DiskId::of(file).map_or_else(|| self.files.contains(&real(file)), |id| self.ids.contains(&id))
    }

    /// Whether a changed file is among the `group_vars` and `host_vars` of a folder.
    pub fn has_variables_in(&self, folder: &Path) -> bool {
        ["group_vars", "host_vars"].map(|name| folder.join(name)).iter().any(|variables| {
            let mut entries = WalkBuilder::new(variables).standard_filters(false).follow_links(true).build().flatten();
            self.is_under(variables) || entries.any(|entry| self.has(entry.path()))
        })
    }

    /// Whether the path is that of a changed file, or of a folder above one.
    pub fn is_under(&self, path: &Path) -> bool {
        let path = real(path);
        self.files.iter().any(|file| file.starts_with(&path))
    }

    pub fn touches(&self, candidate: &Candidate, request: &Request) -> bool {
        let of_inventory = |path: &Path| {
            let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
            self.is_under(path) || self.has(path) || self.has_variables_in(folder)
        };
        let mut extra = request.extra_variables.iter().filter_map(|flag| flag.strip_prefix('@'));
        // A file that has gone may have been any of its folder's.
        let has_lost_a_sibling =
            |file: &PathBuf| self.files.iter().any(|gone| !gone.exists() && gone.parent() == real(file).parent());
        candidate.inputs.iter().any(|input| of_inventory(&input.path))
            || (!candidate.inputs.is_empty() && extra.any(|path| self.has(path.as_ref())))
            || candidate.objects.files.iter().any(|file| self.has(file) || has_lost_a_sibling(file))
    }
}
