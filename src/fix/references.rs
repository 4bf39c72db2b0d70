//! Whatever else refers to a variable or a group, which a new name would cut off from it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::repository_of;
use crate::ansible::is_vaulted;
use crate::model::{Change, Finding, NameKind};
use crate::source::{Disk, DiskId, FileKind, Sources, Walk};

/// No playbook is larger.
const LARGEST_FILE: u64 = 4 << 20;
const MOST_FILES: usize = 50_000;

/// The files of each repository that has been searched.
#[derive(Default)]
pub struct References(HashMap<PathBuf, Result<Vec<PathBuf>, String>>);

impl References {
    /// If the finding suggests a new name for a variable or a group: why the old one must stay.
    pub fn objection(&mut self, sources: &Sources, finding: &Finding) -> Option<String> {
        let suggestion = finding.suggestions.first()?;
        let Change::Rename { kind, old, .. } = &suggestion.change else { return None };
        let own = &sources[suggestion.span.file];
        let disk = &sources.disk;
        let root = repository_of(disk, own.path.as_ref()?);
        let paths = match self.0.entry(root).or_insert_with_key(|root| paths_in(disk, root)) {
            Ok(paths) => paths,
            Err(why) => return Some(format!("what else uses `{old}` cannot be told: {why}")),
        };
        let own_id = own.disk_id();
        let refers = |text: &str, id: Option<DiskId>| match kind {
            NameKind::Variable => uses(text, old).any(|(before, after)| !is_definition(before, after)),
            // The finding's own file has the name once, in the place that is to be changed.
            NameKind::Group if id == own_id => uses(text, old).count() > 1,
            NameKind::Group => uses(text, old).count() > 0,
        };
        for path in paths.iter() {
            let is_its_variables = *kind == NameKind::Group && holds_variables_of(path, old);
            let text = searchable_text(disk, path);
            let name = path.strip_prefix(".").unwrap_or(path).display();
            if is_its_variables || refers(&text, disk.id(path)) {
                return Some(format!("{name} uses the name `{old}` too"));
            }
            if is_vaulted(&text) && !has_been_decrypted(sources, path) {
                return Some(format!("{name} is vaulted, and may use the name `{old}` too"));
            }
        }
        // The search does not see into a vault or a flag, nor a file outside the repository.
        let mut read = sources.files().filter(|file| file.kind != FileKind::Cluster);
        let other = read.find(|file| refers(&file.text, file.disk_id()))?;
        Some(format!("{} uses the name `{old}` too", other.name))
    }
}

/// Empty for a file that is too large or cannot be read.
fn searchable_text(disk: &Disk, path: &Path) -> String {
    if disk.size(path).is_none_or(|bytes| bytes > LARGEST_FILE) {
        return String::new();
    }
    disk.read(path).map(|file| file.text).unwrap_or_default()
}

fn has_been_decrypted(sources: &Sources, path: &Path) -> bool {
    let mut decrypted = sources.files().filter(|file| file.kind == FileKind::Decrypted);
    decrypted.any(|file| sources.disk.id(file.name.as_ref()) == sources.disk.id(path))
}

/// Hidden and ignored files too: Ansible reads them all the same.
fn paths_in(disk: &Disk, root: &Path) -> Result<Vec<PathBuf>, String> {
    let entries = disk.walk(root, Walk { follows_links: true, ..Walk::default() }, |name, _| name != ".git");
    let paths: Vec<_> = entries.flatten().take(MOST_FILES + 1).collect();
    if paths.len() > MOST_FILES {
        return Err(format!("{} has over {MOST_FILES} files", root.display()));
    }
    Ok(paths)
}

fn holds_variables_of(path: &Path, group: &str) -> bool {
    path.parent().is_some_and(|folder| folder.ends_with("group_vars"))
        && (path.file_name() == Some(group.as_ref()) || path.file_stem() == Some(group.as_ref()))
}

/// What stands before and after the name on its line, wherever it is a whole word outside a comment line.
fn uses<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let is_in_a_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    // Jinja fills in a comment too.
    let is_comment = |line: &str| line.trim_start().starts_with(['#', ';']) && !line.contains('{');
    let lines = text.lines().filter(move |line| !is_comment(line));
    let around =
        move |line: &'a str| line.match_indices(name).map(move |(at, _)| (&line[..at], &line[at + name.len()..]));
    lines
        .flat_map(around)
        .filter(move |(before, after)| !before.ends_with(is_in_a_name) && !after.starts_with(is_in_a_name))
}

/// Whether the line gives the variable a value, and does not read it.
fn is_definition(before: &str, after: &str) -> bool {
    let is_in_a_template = before.matches("{{").count() > before.matches("}}").count() || before.contains("{%");
    let after = after.trim_start_matches(['"', '\'']).trim_start();
    !is_in_a_template && after.starts_with([':', '=']) && !after.starts_with("==")
}
