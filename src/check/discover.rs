//! Which files make which targets.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::changed::Changed;
use super::contents::{self, Contents, Part, Reader};
use super::{Request, walk};
use crate::ansible::{Input, sniff};
use crate::model::wording::joined;
use crate::render::kustomize;
use crate::source::Failure;

/// An inventory, Kubernetes objects, or both.
#[derive(Default)]
pub struct Candidate {
    pub names: Vec<String>,
    pub inputs: Vec<Input>,
    /// False for a found inventory whose groups other installers use too.
    pub is_certain: bool,
    pub contents: Contents,
}

impl Candidate {
    pub fn of_inventory(inputs: Vec<Input>, is_certain: bool) -> Self {
        let names = inputs.iter().map(|input| input.path.display().to_string()).collect();
        Self { names, inputs, is_certain, contents: Contents::default() }
    }

    pub fn of_objects(path: &Path, contents: Contents) -> Self {
        let name = if path.as_os_str().is_empty() { ".".to_owned() } else { path.display().to_string() };
        Self { names: vec![name], contents, ..Self::default() }
    }

    pub fn has_inventory(&self) -> bool {
        !self.inputs.is_empty()
    }

    pub fn join(&mut self, other: Self) {
        self.names.extend(other.names);
        self.contents.append(other.contents);
    }

    pub fn name(&self) -> String {
        joined(&self.names, ", ")
    }
}

pub fn candidates(
    reader: &mut Reader,
    request: &Request,
    changed: Option<&Changed>,
) -> Result<Vec<Candidate>, Failure> {
    let disk = reader.sources.disk.clone();
    let inventories = if request.names_nothing() { &request.config.inventory } else { &request.inventories };
    // A hook is for the whole repository, and for an inventory that the one who commits may not have.
    let is_hook = request.changed.is_some() && request.target.is_none();
    let searches_here = request.paths.is_empty() && (is_hook || (request.names_nothing() && inventories.is_empty()));
    let here = [PathBuf::from(".")];
    let paths = if searches_here { &here[..] } else { &request.paths };

    let mut candidates = Vec::new();
    if !inventories.is_empty() && (!is_hook || inventories.iter().all(|path| disk.exists(path))) {
        candidates.push(Candidate::of_inventory(inventories.iter().cloned().map(Input::from).collect(), true));
    }
    // The files that are named one by one are all for one cluster, and so is all that a target of nodefit.toml names.
    let mut named = Candidate::default();
    if let Some(cluster) = &request.cluster {
        named.names.push(format!("cluster {}", cluster.name));
        named.contents = reader.parts(&[Part::LiveCluster])?;
    }
    let named_paths: HashSet<_> = paths.iter().chain(inventories).filter_map(|path| disk.real_path(path)).collect();
    for path in paths {
        let is_plain_file = !disk.is_folder(path) && !kustomize::is_kustomization(path);
        let found = if is_plain_file {
            vec![of_file(reader, path)?]
        } else if disk.is_folder(path) {
            walk::found_in(reader, path, &named_paths, if is_hook { changed } else { None })?
        } else {
            vec![Candidate::of_objects(path, reader.parts(&[Part::Kustomization(path.clone())])?)]
        };
        for candidate in found {
            if !candidate.has_inventory() && (is_plain_file || request.target.is_some()) {
                named.join(candidate);
            } else {
                candidates.push(candidate);
            }
        }
    }
    if !named.names.is_empty() {
        add_named(&mut candidates, named);
    }

    if let Some(name) = &request.target {
        let is_alone = candidates.len() == 1;
        for candidate in &mut candidates {
            candidate.names = vec![if is_alone { name.clone() } else { format!("{name}: {}", candidate.name()) }];
        }
    }
    candidates.retain(|candidate| changed.is_none_or(|changed| changed.touches(candidate, request)));
    Ok(candidates)
}

fn of_file(reader: &mut Reader, path: &Path) -> Result<Candidate, Failure> {
    let part = Part::NamedFile(path.to_owned());
    let opened = reader.sources.disk.open(path)?;
    if contents::is_long_dump(&opened) {
        return Ok(Candidate::of_objects(path, reader.dump(opened, part)?));
    }
    let file = opened.whole()?;
    let is_kubernetes = contents::is_kubernetes(&file.text);
    if !is_kubernetes && sniff::may_be_inventory(path, &file.text) {
        let input = Input { path: path.to_owned(), file: Some(reader.sources.add(file)) };
        return Ok(Candidate::of_inventory(vec![input], true));
    }
    if is_kubernetes || file.text.contains("apiVersion") {
        return Ok(Candidate::of_objects(path, reader.file(file, part)?));
    }
    let help = if file.text.contains("\u{1b}[") {
        "it has a terminal's colour codes: save it again without colour"
    } else if file.text.trim().is_empty() {
        "it is empty"
    } else {
        "if it is an inventory, name it with -i"
    };
    let kinds = "an inventory, Kubernetes objects or a table of nodes";
    Err(Failure::new(format!("{} does not look like {kinds}; {help}", file.name)))
}

/// Objects that were named join a lone inventory. Otherwise they are a target, and what they say of the cluster joins
/// every other.
fn add_named(candidates: &mut Vec<Candidate>, mut named: Candidate) {
    // A folder that only describes a cluster is what the named manifests lack.
    if let [only] = &candidates[..]
        && !only.has_inventory()
        && only.contents.has_nodes()
        && !only.contents.has_workloads()
        && named.contents.has_workloads()
        && !named.contents.has_nodes()
    {
        named.join(candidates.remove(0));
    }

    let has_one_inventory = candidates.iter().filter(|candidate| candidate.has_inventory()).count() == 1;
    let takes_all = |candidate: &Candidate| has_one_inventory && candidate.has_inventory();
    for candidate in candidates.iter_mut().filter(|candidate| !takes_all(candidate)) {
        let own = std::mem::replace(&mut candidate.contents, named.contents.cluster_part());
        candidate.contents.append(own);
    }
    if let Some(inventory) = candidates.iter_mut().find(|candidate| takes_all(candidate)) {
        inventory.join(named);
    } else if candidates.is_empty() || named.contents.has_workloads() || named.contents.has_errors() {
        candidates.push(named);
    }
}
