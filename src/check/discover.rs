//! Which files make which targets.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use indexmap::IndexMap;

use super::Request;
use crate::inventory::{Input, sniff};
use crate::model::wording::joined;
use crate::profile::Installer;
use crate::source::{Failure, SourceFile, Sources, limits};

pub struct Candidate {
    pub name: String,
    pub inputs: Vec<Input>,
    /// False for a found file whose groups other installers use too.
    pub is_certain: bool,
}

impl Candidate {
    fn of(inputs: Vec<Input>, is_certain: bool) -> Self {
        Self { name: joined(inputs.iter().map(|input| input.path.display()), ", "), inputs, is_certain }
    }
}

pub fn candidates(sources: &mut Sources, request: &Request, installer: &Installer) -> Result<Vec<Candidate>, Failure> {
    let nothing_named = request.paths.is_empty() && request.inventories.is_empty();
    let inventories = if nothing_named { &request.config.inventory } else { &request.inventories };
    let mut candidates = Vec::new();
    if !inventories.is_empty() {
        candidates.push(Candidate::of(inventories.iter().cloned().map(Input::from).collect(), true));
    } else if nothing_named {
        return found_in(sources, Path::new("."), installer);
    }
    for path in &request.paths {
        if path.is_dir() {
            candidates.extend(found_in(sources, path, installer)?);
            continue;
        }
        let file = SourceFile::read(path)?;
        if !sniff::may_be_inventory(path, &file.text) {
            return Err(Failure::new(format!(
                "{} does not look like an Ansible inventory; if it is one, name it with -i",
                file.name
            )));
        }
        candidates.push(Candidate::of(vec![Input { path: path.clone(), file: Some(sources.add(file)) }], true));
    }
    Ok(candidates)
}

struct Found {
    input: Input,
    is_certain: bool,
    /// It lists both masters and nodes, so it needs no other file.
    is_whole: bool,
}

fn found_in(sources: &mut Sources, folder: &Path, installer: &Installer) -> Result<Vec<Candidate>, Failure> {
    let walk = WalkBuilder::new(folder)
        .require_git(false)
        .git_global(false)
        .max_filesize(Some(limits::FILE_BYTES))
        .sort_by_file_name(OsStr::cmp)
        .filter_entry(|entry| entry.file_name() != "group_vars" && entry.file_name() != "host_vars")
        .build();
    let mut by_folder = IndexMap::<Option<PathBuf>, Vec<Found>>::new();
    for entry in walk {
        let entry = entry.map_err(|error| Failure::new(format!("cannot read {}: {error}", folder.display())))?;
        let path = entry.path().strip_prefix(".").unwrap_or(entry.path());
        if !path.is_file() {
            continue;
        }
        let file = SourceFile::read(path)?;
        if !sniff::stands_alone(path, &file.text) {
            continue;
        }
        let groups = sniff::declared_groups(path, &file.text);
        if installer.groups.iter().any(|group| groups.contains(group.as_str())) {
            let is_certain = groups.contains(installer.groups[0].as_str()) || file.text.contains(&installer.mark);
            let is_whole = groups.contains("masters") && groups.contains("nodes");
            let input = Input { path: path.to_owned(), file: Some(sources.add(file)) };
            by_folder.entry(path.parent().map(Path::to_owned)).or_default().push(Found { input, is_certain, is_whole });
        }
    }
    Ok(by_folder.into_values().flat_map(grouped).collect())
}

/// Files of one folder are alternatives if several are whole, and otherwise parts of one inventory.
fn grouped(files: Vec<Found>) -> Vec<Candidate> {
    if files.iter().filter(|found| found.is_whole).count() > 1 {
        return files.into_iter().map(|found| Candidate::of(vec![found.input], found.is_certain)).collect();
    }
    let is_certain = files.iter().any(|found| found.is_certain);
    vec![Candidate::of(files.into_iter().map(|found| found.input).collect(), is_certain)]
}
