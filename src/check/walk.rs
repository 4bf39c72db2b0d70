//! The targets in a folder and beneath it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::changed::Changed;
use super::discover::Candidate;
use super::found_inventory::{FoundInventory, as_inventory, grouped};
use crate::render::kustomize;
use crate::source::{Disk, Failure, Walk, limits};

/// What one folder holds, without its subfolders.
#[derive(Default)]
struct Folder {
    inventories: Vec<FoundInventory>,
    loose: Contents,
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
    let mut near: HashSet<_> = files.iter().map(|file| parent(file)).collect();
    near.retain(|folder| changed.is_under(folder) || changed.has_variables_in(folder));
    near.extend(files.iter().filter(|file| changed.has(file)).map(|file| parent(file)));
    near
}

use super::contents::{self, Contents, Part, Reader};
use crate::render::kustomize::Outlines;

/// With `changed`, only the files beside and above those are read, and only the kustomizations that reach one.
pub fn found_in(
    reader: &mut Reader,
    folder: &Path,
    named: &HashSet<PathBuf>,
    changed: Option<&Changed>,
) -> Result<Vec<Candidate>, Failure> {
    let disk = reader.sources.disk.clone();
    let (kustomizations, files): (Vec<_>, Vec<_>) =
        files_in(&disk, folder, changed.is_some())?.into_iter().partition(|path| kustomize::is_kustomization(path));

    // What is named, or what a kustomization refers to, is never read alone.
    let mut taken = named.clone();
    let mut outlines = Outlines::default();
    let mut outlined = Vec::new();
    for path in kustomizations {
        let outline = outlines.of(reader.sources, &path)?;
        taken.extend(outline.used.iter().cloned());
        outlined.push((path, outline));
    }
    // A hook's search takes in a folder that is named as an inventory, and what is there is part of that.
    let root = disk.real_path(folder).unwrap_or_default();
    let inventory_folders: Vec<_> =
        named.iter().filter(|named| changed.is_some() && disk.is_folder(named) && **named != root).collect();
    let is_free = |path: &Path| {
        let Some(real) = disk.real_path(path) else { return false };
        !taken.contains(&real) && !inventory_folders.iter().any(|named| parent(&real).starts_with(named))
    };

    let near = changed.map(|changed| folders_near(changed, &files));
    let mut folders = IndexMap::<&Path, Folder>::new();
    for path in
        files.iter().filter(|path| near.as_ref().is_none_or(|near| near.contains(parent(path))) && is_free(path))
    {
        folders.entry(parent(path)).or_default().read(reader, path)?;
    }

    let mut candidates = Vec::new();
    for (path, outline) in &outlined {
        let is_a_target = !outline.is_component && (outline.includes_itself || is_free(path));
        let is_reached = |changed: &Changed| {
            changed.bears_on(path)
                || outline.used.iter().any(|file| changed.bears_on(file))
                || folders.iter().any(|(above, folder)| path.starts_with(above) && folder.has_only_host_tables())
        };
        if is_a_target && changed.is_none_or(is_reached) {
            candidates.push(Candidate::of_objects(parent(path), reader.kustomization(path, &mut outlines)?));
        }
    }
    for (path, folder) in folders {
        folder.add_to(&mut candidates, path);
    }
    Ok(candidates)
}

fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// Whether a file that is met in a folder is worth a look for objects.
fn may_hold_objects(path: &Path) -> bool {
    const ENDINGS: [&str; 5] = ["yaml", "yml", "json", "txt", "j2"];
    path.extension().is_none_or(|ending| ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

impl Folder {
    fn read(&mut self, reader: &mut Reader, path: &Path) -> Result<(), Failure> {
        let part = Part::FoundFile(path.to_owned());
        let opened = reader.sources.disk.open(path)?;
        if contents::is_long_dump(&opened) {
            self.loose.append(reader.dump(opened, part)?);
            return Ok(());
        }
        if opened.is_long() && reader.sources.disk.size(path).is_some_and(|bytes| bytes > limits::FILE_BYTES) {
            return Ok(());
        }
        let file = opened.whole()?;
        if may_hold_objects(path) && contents::is_kubernetes(&file.text) {
            self.loose.append(reader.file(file, part)?);
        } else {
            self.inventories.extend(as_inventory(reader.sources, path, file));
        }
        Ok(())
    }

    fn has_only_host_tables(&self) -> bool {
        !self.loose.host_rows.is_empty() && !self.loose.has_workloads() && self.inventories.is_empty()
    }

    fn add_to(self, candidates: &mut Vec<Candidate>, path: &Path) {
        // StarlingX's tables are for the charts beside and beneath them.
        let is_beneath = |candidate: &Candidate| Path::new(&candidate.names[0]).starts_with(path);
        if self.has_only_host_tables() && candidates.iter().any(is_beneath) {
            for candidate in candidates.iter_mut().filter(|candidate| is_beneath(candidate)) {
                candidate.contents.append(self.loose.clone());
            }
            return;
        }
        let mut found = grouped(self.inventories);
        if !self.loose.is_empty() {
            let loose = Candidate::of_objects(path, self.loose);
            match &mut found[..] {
                [only] => only.join(loose),
                _ => found.push(loose),
            }
        }
        candidates.extend(found);
    }
}
