//! Which files make which targets.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use indexmap::IndexMap;

use super::Request;
use super::found_inventory::{FoundInventory, as_inventory, grouped};
use crate::inventory::{Input, sniff};
use crate::manifest::{self, Batch, kustomize};
use crate::model::wording::joined;
use crate::operator::Operators;
use crate::source::{Failure, Opened, Sources, limits};

/// An inventory, Kubernetes objects, or both.
#[derive(Default)]
pub struct Candidate {
    pub names: Vec<String>,
    pub inputs: Vec<Input>,
    /// False for a found inventory whose groups other installers use too.
    pub is_certain: bool,
    pub objects: Batch,
}

impl Candidate {
    pub fn of_inventory(inputs: Vec<Input>, is_certain: bool) -> Self {
        Self {
            names: inputs.iter().map(|input| input.path.display().to_string()).collect(),
            inputs,
            is_certain,
            objects: Batch::default(),
        }
    }

    fn of_objects(path: &Path, objects: Batch) -> Self {
        let name = Some(path.display().to_string()).filter(|name| !name.is_empty()).unwrap_or_else(|| ".".to_owned());
        Self { names: vec![name], objects, ..Self::default() }
    }

    fn join(&mut self, other: Self) {
        self.names.extend(other.names);
        self.objects.append(other.objects);
    }

    pub fn name(&self) -> String {
        joined(&self.names, ", ")
    }
}

pub fn candidates(sources: &mut Sources, request: &Request, operators: &Operators) -> Result<Vec<Candidate>, Failure> {
    let nothing_named = request.paths.is_empty() && request.inventories.is_empty() && request.cluster.is_none();
    let inventories = if nothing_named { &request.config.inventory } else { &request.inventories };
    let here = [PathBuf::from(".")];
    let paths = if nothing_named && inventories.is_empty() { &here[..] } else { &request.paths };
    let (mut candidates, mut loose) = (Vec::new(), Candidate::default());
    if !inventories.is_empty() {
        candidates.push(Candidate::of_inventory(inventories.iter().cloned().map(Input::from).collect(), true));
    }
    if let Some(cluster) = &request.cluster {
        let objects = Batch::read_cluster(sources, &cluster.text)?;
        loose.join(Candidate { names: vec![format!("cluster {}", cluster.name)], objects, ..Candidate::default() });
    }
    let named: HashSet<_> = paths.iter().chain(inventories).filter_map(|path| path.canonicalize().ok()).collect();
    for path in paths {
        if path.is_dir() {
            candidates.extend(found_in(sources, path, operators, &named)?);
        } else if kustomize::is_kustomization(path) {
            candidates.push(Candidate::of_objects(path, kustomize::build(sources, path)?.batch));
        } else {
            let opened = Opened::new(path)?;
            if opened.is_long() && manifest::is_dump(&opened.head) {
                loose.join(Candidate::of_objects(
                    path,
                    Batch::read_dump(sources, opened.into_json())?.recognised(operators),
                ));
                continue;
            }
            let file = opened.whole()?;
            let is_inventory = !manifest::is_kubernetes(&file.text) && sniff::may_be_inventory(path, &file.text);
            if is_inventory {
                candidates.push(Candidate::of_inventory(
                    vec![Input { path: path.clone(), file: Some(sources.add(file)) }],
                    true,
                ));
            } else if manifest::is_kubernetes(&file.text) || file.text.contains("apiVersion") {
                loose.join(Candidate::of_objects(path, Batch::read(sources, file, None)?.recognised(operators)));
            } else {
                let kinds = "an inventory, Kubernetes objects or a table of nodes";
                let help = match file.text.contains("\u{1b}[") {
                    true => "it has a terminal's colour codes: save it again without colour",
                    false => "if it is an inventory, name it with -i",
                };
                return Err(Failure::new(format!("{} does not look like {kinds}; {help}", file.name)));
            }
        }
    }
    if !loose.names.is_empty() {
        add_named(&mut candidates, loose);
    }
    Ok(candidates)
}

/// Objects that were named join a lone inventory. Otherwise they are a target, and what they say of the cluster joins every other.
fn add_named(candidates: &mut Vec<Candidate>, named: Candidate) {
    let is_one_inventory = candidates.iter().filter(|candidate| !candidate.inputs.is_empty()).count() == 1;
    for candidate in candidates.iter_mut().filter(|candidate| !is_one_inventory || candidate.inputs.is_empty()) {
        let own = std::mem::replace(&mut candidate.objects, named.objects.cluster_part());
        candidate.objects.append(own);
    }
    let has_more = candidates.is_empty()
        || named.objects.has_workloads()
        || named.objects.findings().iter().any(|finding| finding.is_error());
    match candidates.iter_mut().find(|candidate| is_one_inventory && !candidate.inputs.is_empty()) {
        Some(inventory) => inventory.join(named),
        None => candidates.extend(has_more.then_some(named)),
    }
}

/// What one folder holds, without its subfolders.
#[derive(Default)]
struct Folder {
    inventories: Vec<FoundInventory>,
    loose: Batch,
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>, Failure> {
    let walk = WalkBuilder::new(folder)
        .require_git(false)
        .git_global(false)
        .sort_by_file_name(OsStr::cmp)
        .filter_entry(|entry| entry.file_name() != "group_vars" && entry.file_name() != "host_vars")
        .build();
    let entries: Vec<_> = walk
        .collect::<Result<_, _>>()
        .map_err(|error| Failure::new(format!("cannot read {}: {error}", folder.display())))?;
    Ok(entries
        .iter()
        .map(|entry| entry.path().strip_prefix(".").unwrap_or(entry.path()).to_owned())
        .filter(|path| path.is_file())
        .collect())
}

fn found_in(
    sources: &mut Sources,
    folder: &Path,
    operators: &Operators,
    named: &HashSet<PathBuf>,
) -> Result<Vec<Candidate>, Failure> {
    let parent = |path: &Path| path.parent().unwrap_or(path).to_owned();
    let (kustomizations, files): (Vec<_>, Vec<_>) =
        files_in(folder)?.into_iter().partition(|path| kustomize::is_kustomization(path));
    let (mut taken, mut built) = (named.clone(), Vec::new());
    for path in kustomizations {
        let kustomization = kustomize::build(sources, &path)?;
        taken.extend(kustomization.used);
        built.extend((!kustomization.is_component).then_some((path, kustomization.batch, kustomization.has_loop)));
    }
    let is_free = |path: &Path| path.canonicalize().is_ok_and(|real| !taken.contains(&real));
    let mut candidates: Vec<_> = built
        .into_iter()
        .filter(|(path, _, has_loop)| *has_loop || is_free(path))
        .map(|(path, batch, _)| Candidate::of_objects(&parent(&path), batch))
        .collect();
    let mut folders = IndexMap::<PathBuf, Folder>::new();
    for path in files.iter().filter(|path| is_free(path)) {
        let (opened, folder) = (Opened::new(path)?, folders.entry(parent(path)).or_default());
        if opened.is_long() && manifest::is_dump(&opened.head) {
            folder.loose.append(Batch::read_dump(sources, opened.into_json())?.recognised(operators));
            continue;
        }
        if opened.is_long() && path.metadata().is_ok_and(|file| file.len() > limits::FILE_BYTES) {
            continue;
        }
        let file = opened.whole()?;
        if manifest::has_its_ending(path) && manifest::is_kubernetes(&file.text) {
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
