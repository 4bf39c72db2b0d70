//! `--changed`: which targets some files belong to.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::Request;
use super::discover::Candidate;
use crate::source::{Disk, DiskId, Walk};

pub struct Changed {
    disk: Disk,
    /// Resolved. A changed file may be one that has been deleted.
    files: Vec<PathBuf>,
    /// Of those that exist.
    ids: HashSet<DiskId>,
}

impl Changed {
    /// None if one of the files bears on every target.
    pub fn new(disk: &Disk, files: &[PathBuf], settings: impl IntoIterator<Item = PathBuf>) -> Option<Self> {
        let ids = files.iter().filter_map(|file| disk.id(file)).collect();
        let changed = Self { disk: disk.clone(), files: files.iter().map(|file| disk.resolve(file)).collect(), ids };
        let is_ansibles = files.iter().any(|file| file.ends_with("ansible.cfg"));
        (!is_ansibles && !settings.into_iter().any(|path| changed.has(&path))).then_some(changed)
    }

    /// Whether it is a changed file, or a link to one.
    pub fn has(&self, file: &Path) -> bool {
        match self.disk.id(file) {
            Some(id) => self.ids.contains(&id),
            None => self.files.contains(&self.disk.resolve(file)),
        }
    }

    /// Whether it is a changed file, or a file that has gone may have been used along with it.
    pub fn bears_on(&self, file: &Path) -> bool {
        let mut gone = self.files.iter().filter(|changed| !self.disk.exists(changed));
        self.has(file) || gone.any(|gone| gone.parent() == self.disk.resolve(file).parent())
    }

    /// Whether a changed file is among the `group_vars` and `host_vars` of a folder.
    pub fn has_variables_in(&self, folder: &Path) -> bool {
        ["group_vars", "host_vars"].map(|name| folder.join(name)).iter().any(|variables| {
            let entries = self.disk.walk(variables, Walk { follows_links: true, ..Walk::default() }, |_, _| true);
            self.is_under(variables) || entries.flatten().any(|entry| self.has(&entry))
        })
    }

    /// Whether the path is that of a changed file, or of a folder above one.
    pub fn is_under(&self, path: &Path) -> bool {
        let path = self.disk.resolve(path);
        self.files.iter().any(|file| file.starts_with(&path))
    }

    pub fn touches(&self, candidate: &Candidate, request: &Request) -> bool {
        let of_inventory = |path: &Path| {
            let folder = if self.disk.is_folder(path) { path } else { path.parent().unwrap_or(path) };
            self.is_under(path) || self.has(path) || self.has_variables_in(folder)
        };
        let mut extra = request.extra_variables.iter().filter_map(|flag| flag.strip_prefix('@'));
        candidate.inputs.iter().any(|input| of_inventory(&input.path))
            || (!candidate.inputs.is_empty() && extra.any(|path| self.has(path.as_ref())))
            || candidate.contents.files.iter().any(|file| self.bears_on(file))
    }
}
