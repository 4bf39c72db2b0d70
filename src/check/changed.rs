//! `--changed`: which targets some files belong to.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::Request;
use super::candidate::Candidate;
use crate::source::{Disk, DiskId, Walk};
use crate::{ansible, installer};

pub struct Changed {
    disk: Disk,
    /// Resolved. A changed file may be one that has been deleted.
    files: Vec<PathBuf>,
    /// The same, but a link stays a link.
    as_named: Vec<PathBuf>,
    /// Those of `files` that do not exist.
    gone: Vec<PathBuf>,
    /// Of those that exist.
    ids: HashSet<DiskId>,
}

impl Changed {
    pub fn new(disk: &Disk, files: &[PathBuf]) -> Self {
        let resolved: Vec<_> = files.iter().map(|file| disk.resolve(file)).collect();
        let in_its_folder = |file: &PathBuf| Some(disk.resolve(file.parent()?).join(file.file_name()?));
        Self {
            disk: disk.clone(),
            as_named: files.iter().filter_map(in_its_folder).collect(),
            gone: resolved.iter().filter(|file| !disk.exists(file)).cloned().collect(),
            ids: files.iter().filter_map(|file| disk.id(file)).collect(),
            files: resolved,
        }
    }

    /// Whether one of the files bears on every target.
    pub fn has_settings_of(&self, request: &Request) -> bool {
        self.as_named.iter().any(|file| file.ends_with("ansible.cfg"))
            || request.profiles.iter().chain(&request.config_file).any(|path| self.has(path))
    }

    /// Whether it is a changed file, or a link to one.
    pub fn has(&self, file: &Path) -> bool {
        match self.disk.id(file) {
            Some(id) => self.ids.contains(&id),
            None => self.files.contains(&self.disk.resolve(file)),
        }
    }

    pub fn as_named(&self) -> &[PathBuf] {
        &self.as_named
    }

    /// Whether it is a changed file, a folder that has lost one, or a file that was beside one that has gone.
    pub fn bears_on(&self, file: &Path) -> bool {
        if self.has(file) {
            return true;
        }
        if self.gone.is_empty() {
            return false;
        }
        let file = self.disk.resolve(file);
        self.gone.iter().any(|gone| gone.starts_with(&file) || gone.parent() == file.parent())
    }

    /// Whether a resolved path is that of a changed file which has gone, or of a folder that went with one.
    pub fn has_deleted(&self, path: &Path) -> bool {
        self.gone.iter().any(|gone| gone.starts_with(path)) && !self.disk.exists(path)
    }

    /// Whether a changed file is among the `group_vars` and `host_vars` of a folder.
    pub fn has_variables_in(&self, folder: &Path) -> bool {
        for variables in ansible::VARS_FOLDERS.map(|name| folder.join(name)) {
            // A walk that follows links leaves out those whose target has gone.
            let walks = [Walk { follows_links: true, ..Walk::default() }, Walk::default()];
            let mut entries =
                walks.into_iter().flat_map(|walk| self.disk.walk(&variables, walk, |_, _| true)).flatten();
            if self.has_any_in(&variables) || entries.any(|entry| self.has(&entry) || self.has_any_in(&entry)) {
                return true;
            }
        }
        false
    }

    /// Whether the path is that of a changed file, or of a folder above one.
    pub fn has_any_in(&self, path: &Path) -> bool {
        let path = self.disk.resolve(path);
        self.files.iter().any(|file| file.starts_with(&path))
    }

    /// Whether a changed file is among the variables beside a playbook, which inventories elsewhere may get.
    pub fn has_playbook_variables(&self) -> bool {
        let mut folders = self.as_named.iter().filter_map(|file| ansible::vars_folder_above(file));
        folders.any(|folder| ansible::has_playbook_variables(&self.disk, folder))
    }

    /// A file that has gone can no longer show whether it was a machine's, a drop-in or a MachineSet.
    pub fn may_have_lost_a_machine(&self) -> bool {
        self.gone.iter().any(|file| installer::has_a_fitting_name(file))
    }

    /// Whether a changed file is one of the candidate's own.
    pub fn touches(&self, candidate: &Candidate) -> bool {
        let of_inventory = |path: &Path| {
            let folder = if self.disk.is_folder(path) { path } else { path.parent().unwrap_or(path) };
            self.has_any_in(path) || self.has(path) || self.has_variables_in(folder)
        };
        candidate.inputs.iter().any(|input| of_inventory(&input.path))
            || (self.may_have_lost_a_machine() && !candidate.contents.installer_files.is_empty())
            || candidate.contents.files.iter().any(|file| self.bears_on(file))
    }

    /// Also counts the files that the request adds to an inventory, and the variables beside a playbook.
    pub fn touches_target(&self, candidate: &Candidate, request: &Request) -> bool {
        if self.touches(candidate) {
            return true;
        }
        if !candidate.has_inventory() {
            return false;
        }
        let playbook_folders = match &request.playbook_dir {
            Some(folder) => vec![folder.clone()],
            None => request.project.playbook_folders(&self.disk, &candidate.inventories()),
        };
        let mut extra = request.extra_variables.iter().filter_map(|flag| flag.strip_prefix('@'));
        extra.any(|path| self.has(path.as_ref()))
            || request.facts.as_ref().is_some_and(|folder| self.has_any_in(folder))
            || playbook_folders.iter().any(|folder| self.has_variables_in(folder))
    }
}
