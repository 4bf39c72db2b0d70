//! Which files of a folder Ansible reads, and in what order.

mod endings;
mod made_groups;
mod neighbours;
mod unread;

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
pub use unread::{UnreadVariables, WhyUnread};

use super::config::IgnoredNames;
use super::sniff;
use crate::source::{Disk, Failure, PathKind, Walk};

pub const VARS_FOLDERS: [&str; 2] = ["group_vars", "host_vars"];

/// What Ansible puts after the name of a group or host. It reads only the first entry that exists.
const ENDINGS: [&str; 4] = ["", ".yml", ".yaml", ".json"];

/// Whether Ansible may read a file of this name as YAML.
pub fn may_be_yaml(path: &Path) -> bool {
    path.extension().is_none_or(|ending| ["yml", "yaml", "json"].map(OsStr::new).contains(&ending))
}

/// The folder whose `group_vars` and `host_vars` go with an inventory. A pipe or a list of hosts has none.
pub fn vars_folder_of<'a>(disk: &Disk, inventory: &'a Path) -> Option<&'a Path> {
    match disk.kind(inventory).ok()? {
        PathKind::Folder => Some(inventory),
        PathKind::File { .. } => inventory.parent(),
        PathKind::Other => None,
    }
}

/// The folder whose `group_vars` or `host_vars` a file is in, at any depth.
pub fn vars_folder_above(file: &Path) -> Option<&Path> {
    file.ancestors().find(|folder| VARS_FOLDERS.iter().any(|name| folder.ends_with(name)))?.parent()
}

/// The folders whose `group_vars` and `host_vars` Ansible reads, in its order.
pub fn vars_folders<'a>(
    disk: &Disk,
    inventories: impl Iterator<Item = &'a PathBuf>,
    playbook_dir: Option<&'a Path>,
) -> IndexSet<PathBuf> {
    let mut folders = IndexSet::<PathBuf>::new();
    for folder in inventories.filter_map(|path| vars_folder_of(disk, path)).chain(playbook_dir) {
        // A folder that comes twice counts where it comes last.
        folders.retain(|known| disk.resolve(known) != disk.resolve(folder));
        folders.insert(if folder == Path::new(".") { PathBuf::new() } else { folder.to_owned() });
    }
    folders
}

/// The sources in an inventory folder.
#[derive(Default)]
pub struct InventoryFiles {
    pub to_read: Vec<PathBuf>,
    /// The `.ini` files that Ansible skips. One that is the only inventory is read all the same, since it must be meant.
    pub skipped: Vec<PathBuf>,
}

pub fn inventory_files(disk: &Disk, folder: &Path, ignored: &IgnoredNames) -> Result<InventoryFiles, Failure> {
    let IgnoredNames { mut endings, patterns } = ignored.clone();
    let skips_ini = endings.iter().any(|ending| ending == ".ini");
    endings.retain(|ending| ending != ".ini");
    let mut found = files(disk, folder, move |name, _| {
        !matches!(name, "group_vars" | "host_vars" | "vars_plugins")
            && !endings.iter().any(|ending| name.ends_with(ending))
            && !patterns.iter().any(|pattern| pattern.is_match(name))
    })?;
    let skipped: Vec<_> = found.extract_if(.., |path| skips_ini && sniff::is_ini(path)).collect();
    if skipped.len() == 1 && !found.iter().any(|path| may_give_hosts(disk, path)) {
        found.clone_from(&skipped);
    }
    Ok(InventoryFiles { to_read: found, skipped })
}

fn may_give_hosts(disk: &Disk, path: &Path) -> bool {
    let Ok(file) = disk.read(path) else { return false };
    file.text.starts_with("#!") || file.text.contains("plugin:") || sniff::may_be_inventory(path, &file.text)
}

/// The files in a `group_vars` or `host_vars` folder that apply to a group or host.
pub fn variable_files(disk: &Disk, folder: &Path, name: &str) -> Result<Vec<PathBuf>, Failure> {
    if name.is_empty() || name.starts_with('/') {
        return Ok(Vec::new());
    }
    for ending in ENDINGS {
        let path = folder.join(format!("{name}{ending}"));
        match kind_of(disk, &path)? {
            Some(PathKind::Folder) => return files(disk, &path, may_hold_variables),
            Some(_) => return Ok(vec![path]),
            None => {}
        }
    }
    Ok(Vec::new())
}

fn may_hold_variables(name: &str, is_folder: bool) -> bool {
    if name.ends_with('~') {
        return false;
    }
    if is_folder { !name.contains('.') } else { may_be_yaml(Path::new(name)) }
}

/// None if there is no such file. A denied permission is a failure: whoever runs Ansible may be able to see the file.
pub fn kind_of(disk: &Disk, path: &Path) -> Result<Option<PathKind>, Failure> {
    match disk.kind(path) {
        Ok(kind) => Ok(Some(kind)),
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            Err(Failure::io(path.parent().unwrap_or(path), &error))
        }
        Err(_) => Ok(None),
    }
}

/// What is directly in a folder and is not hidden, by name. Nothing if the folder cannot be read.
pub(super) fn entries(disk: &Disk, folder: &Path) -> Vec<PathBuf> {
    let mut names = disk.names_in(folder);
    names.retain(|name| !name.as_encoded_bytes().starts_with(b"."));
    names.into_iter().map(|name| folder.join(name)).collect()
}

fn files(
    disk: &Disk,
    folder: &Path,
    wanted: impl Fn(&str, bool) -> bool + Clone + Send + Sync + 'static,
) -> Result<Vec<PathBuf>, Failure> {
    let mut files = Vec::new();
    for entry in disk.walk(folder, Walk { skips_hidden: true, follows_links: true, ..Walk::default() }, wanted) {
        match entry {
            Ok(path) if matches!(kind_of(disk, &path)?, Some(PathKind::File { .. })) => files.push(path),
            Ok(_) => {}
            // A dangling link, such as an editor's lock, holds nothing to read.
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Err(Failure::io(folder, &error)),
        }
    }
    Ok(files)
}
