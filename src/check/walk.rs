//! The targets in a folder and beneath it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::changed::Changed;
use super::discover::Candidate;
use super::found_inventory::{FoundInventory, as_inventory, grouped};
use crate::kube::{
    Batch, {self},
};
use crate::live::dump;
use crate::operator::Operators;
use crate::render::kustomize;
use crate::source::{Disk, Failure, Sources, Walk, limits};

/// What one folder holds, without its subfolders.
#[derive(Default)]
struct Folder {
    inventories: Vec<FoundInventory>,
    loose: Batch,
}

/// With `is_lenient`, a folder that cannot be listed is passed over.
fn files_in(disk: &Disk, folder: &Path, is_lenient: bool) -> Result<Vec<PathBuf>, Failure> {
    let walk = Walk { heeds_ignore_files: true, skips_hidden: true, follows_links: false };
    let mut files = Vec::new();
    for entry in disk.walk(folder, walk, |name, _| name != "group_vars" && name != "host_vars") {
        match entry {
            Ok(path) if disk.is_file(&path) => files.push(path.strip_prefix(".").unwrap_or(&path).to_owned()),
            Err(error) if !is_lenient => return Err(Failure::io(folder, &error)),
            _ => {}
        }
    }
    Ok(files)
}

/// The folders of `files` that hold a changed file, a link to one, or variables that have changed.
fn folders_near<'a>(changed: &Changed, files: &'a [PathBuf]) -> HashSet<&'a Path> {
    let folder_of = |file: &'a PathBuf| file.parent().unwrap_or(file);
    let mut near: HashSet<_> = files.iter().map(folder_of).collect();
    near.retain(|folder| changed.is_under(folder) || changed.has_variables_in(folder));
    near.extend(files.iter().filter(|file| changed.has(file)).map(folder_of));
    near
}

/// With `changed`, only the files beside and above those are read, and every kustomization.
pub fn found_in(
    sources: &mut Sources,
    folder: &Path,
    operators: &Operators,
    named: &HashSet<PathBuf>,
    changed: Option<&Changed>,
) -> Result<Vec<Candidate>, Failure> {
    let disk = sources.disk.clone();
    let parent = |path: &Path| path.parent().unwrap_or(path).to_owned();
    let (kustomizations, files): (Vec<_>, Vec<_>) =
        files_in(&disk, folder, changed.is_some())?.into_iter().partition(|path| kustomize::is_kustomization(path));
    let (mut taken, mut built) = (named.clone(), Vec::new());
    for path in kustomizations {
        let kustomization = kustomize::build(sources, &path)?;
        taken.extend(kustomization.used);
        built.extend((!kustomization.is_component).then_some((path, kustomization.batch, kustomization.has_loop)));
    }
    // What is in a folder that is named as an inventory is part of that.
    let root = disk.real_path(folder).unwrap_or_default();
    let of_inventory: Vec<_> =
        named.iter().filter(|named| changed.is_some() && disk.is_folder(named) && **named != root).collect();
    let is_free = |path: &Path| {
        disk.real_path(path).is_some_and(|real| {
            !taken.contains(&real)
                && !real.parent().is_some_and(|folder| of_inventory.iter().any(|named| folder.starts_with(named)))
        })
    };
    let mut candidates: Vec<_> = built
        .into_iter()
        .filter(|(path, _, has_loop)| *has_loop || is_free(path))
        .map(|(path, batch, _)| Candidate::of_objects(&parent(&path), batch))
        .collect();
    let mut folders = IndexMap::<PathBuf, Folder>::new();
    let near = changed.map(|changed| folders_near(changed, &files));
    let is_near = |path: &Path| near.as_ref().is_none_or(|near| near.contains(path.parent().unwrap_or(path)));
    for path in files.iter().filter(|path| is_near(path) && is_free(path)) {
        let (opened, folder) = (sources.disk.open(path)?, folders.entry(parent(path)).or_default());
        if opened.is_long() && dump::is_dump(opened.head()) {
            folder.loose.append(Batch::read_dump(sources, opened.into_json())?.recognised(operators));
            continue;
        }
        if opened.is_long() && disk.size(path).is_some_and(|bytes| bytes > limits::FILE_BYTES) {
            continue;
        }
        let file = opened.whole()?;
        if kube::has_its_ending(path) && kube::is_kubernetes(&file.text) {
            folder.loose.append(Batch::read(sources, file, Some(path))?.recognised(operators));
        } else {
            folder.inventories.extend(as_inventory(sources, path, file));
        }
    }
    for (path, Folder { inventories, loose }) in folders {
        // StarlingX's tables are for the charts beside and beneath them.
        let mut beneath =
            candidates.iter_mut().filter(|candidate| Path::new(&candidate.names[0]).starts_with(&path)).peekable();
        if loose.has_host_tables() && !loose.has_workloads() && inventories.is_empty() && beneath.peek().is_some() {
            beneath.for_each(|candidate| candidate.objects.append(loose.clone()));
            continue;
        }
        let (mut found, loose) = (grouped(inventories), Candidate::of_objects(&path, loose));
        match &mut found[..] {
            _ if loose.objects.is_empty() => {}
            [only] => only.join(loose),
            _ => found.push(loose),
        }
        candidates.extend(found);
    }
    Ok(candidates)
}
