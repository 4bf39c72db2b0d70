//! Which files of a folder Ansible reads, and in what order.

mod made_groups;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use super::sniff;
use crate::source::{Failure, SourceFile};

/// Whether Ansible may read a file of this name as YAML.
pub fn may_be_yaml(path: &Path) -> bool {
    path.extension().is_none_or(|ending| ["yml", "yaml", "json"].map(OsStr::new).contains(&ending))
}

/// Ansible skips `.ini` files. One that is the folder's only inventory is read all the same, since it must be meant.
pub fn inventory_files(folder: &Path, ignored_endings: &[String]) -> Result<Vec<PathBuf>, Failure> {
    let skips_ini = ignored_endings.iter().any(|ending| ending == ".ini");
    let endings: Vec<_> = ignored_endings.iter().filter(|ending| *ending != ".ini").cloned().collect();
    let mut found = files(folder, move |name, _| {
        !matches!(name, "group_vars" | "host_vars" | "vars_plugins")
            && !endings.iter().any(|ending| name.ends_with(ending))
    })?;
    let skipped: Vec<_> = found.extract_if(.., |path| skips_ini && sniff::is_ini(path)).collect();
    let gives_hosts = |path: &PathBuf| {
        SourceFile::read(path).is_ok_and(|file| {
            file.text.starts_with("#!") || file.text.contains("plugin:") || sniff::may_be_inventory(path, &file.text)
        })
    };
    Ok(if skipped.len() == 1 && !found.iter().any(gives_hosts) { skipped } else { found })
}

/// The files in a `group_vars` or `host_vars` folder that apply to a group or host.
pub fn variable_files(folder: &Path, name: &str) -> Result<Vec<PathBuf>, Failure> {
    if name.is_empty() || name.starts_with('/') {
        return Ok(Vec::new());
    }
    let mut candidates =
        ["", ".yml", ".yaml", ".json"].into_iter().map(|ending| folder.join(format!("{name}{ending}")));
    match candidates.find(|path| path.exists()) {
        Some(path) if path.is_dir() => files(&path, |name, is_folder| {
            !name.ends_with('~') && if is_folder { !name.contains('.') } else { may_be_yaml(Path::new(name)) }
        }),
        found => Ok(found.into_iter().collect()),
    }
}

fn files(folder: &Path, wanted: impl Fn(&str, bool) -> bool + Send + Sync + 'static) -> Result<Vec<PathBuf>, Failure> {
    let walk = WalkBuilder::new(folder)
        .standard_filters(false)
        .hidden(true)
        .follow_links(true)
        .sort_by_file_name(OsStr::cmp)
        .filter_entry(move |entry| wanted(&entry.file_name().to_string_lossy(), entry.path().is_dir()))
        .build();
    let mut files = Vec::new();
    for entry in walk {
        match entry {
            Ok(entry) if entry.path().is_file() => files.push(entry.into_path()),
            // A dangling link, such as an editor's lock, holds nothing to read.
            Err(error) if error.io_error().is_none_or(|cause| cause.kind() != std::io::ErrorKind::NotFound) => {
                return Err(Failure::new(format!("cannot read {}: {error}", folder.display())));
            }
            _ => {}
        }
    }
    Ok(files)
}
