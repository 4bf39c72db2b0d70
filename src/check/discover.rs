//! Which files make which targets.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::changed::Changed;
use super::{Request, walk};
use crate::ansible::{Input, sniff};
use crate::kube::{
    Batch, {self},
};
use crate::live::dump;
use crate::model::wording::joined;
use crate::operator::Operators;
use crate::render::kustomize;
use crate::source::{Failure, Sources};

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

    pub fn of_objects(path: &Path, objects: Batch) -> Self {
        let name = Some(path.display().to_string()).filter(|name| !name.is_empty()).unwrap_or_else(|| ".".to_owned());
        Self { names: vec![name], objects, ..Self::default() }
    }

    pub fn join(&mut self, other: Self) {
        self.names.extend(other.names);
        self.objects.append(other.objects);
    }

    pub fn name(&self) -> String {
        joined(&self.names, ", ")
    }
}

pub fn candidates(
    sources: &mut Sources,
    request: &Request,
    operators: &Operators,
    changed: Option<&Changed>,
) -> Result<Vec<Candidate>, Failure> {
    let inventories = if request.names_nothing() { &request.config.inventory } else { &request.inventories };
    let here = [PathBuf::from(".")];
    // A hook is for the whole repository, and for an inventory that the one who commits may not have.
    let is_hook = request.changed.is_some() && request.target.is_none();
    let searches_here = request.paths.is_empty() && (is_hook || (request.names_nothing() && inventories.is_empty()));
    let paths = if searches_here { &here[..] } else { &request.paths };
    let (mut candidates, mut loose) = (Vec::new(), Candidate::default());
    if !inventories.is_empty() && (!is_hook || inventories.iter().all(|path| sources.disk.exists(path))) {
        candidates.push(Candidate::of_inventory(inventories.iter().cloned().map(Input::from).collect(), true));
    }
    if let Some(cluster) = &request.cluster {
        let objects = Batch::read_cluster(sources, &cluster.text)?;
        loose.join(Candidate { names: vec![format!("cluster {}", cluster.name)], objects, ..Candidate::default() });
    }
    let named: HashSet<_> = paths.iter().chain(inventories).filter_map(|path| sources.disk.real_path(path)).collect();
    for path in paths {
        let (found, is_loose) = match path {
            _ if sources.disk.is_folder(path) => {
                (walk::found_in(sources, path, operators, &named, changed.filter(|_| is_hook))?, false)
            }
            _ if kustomize::is_kustomization(path) => {
                (vec![Candidate::of_objects(path, kustomize::build(sources, path)?.batch)], false)
            }
            _ => (vec![of_file(sources, path, operators)?], true),
        };
        for candidate in found {
            // All that a target of nodefit.toml names is for one cluster.
            match candidate.inputs.is_empty() && (is_loose || request.target.is_some()) {
                true => loose.join(candidate),
                false => candidates.push(candidate),
            }
        }
    }
    // A folder that only describes a cluster is what the named manifests lack.
    if loose.objects.has_workloads() && !loose.objects.has_nodes() && candidates.len() == 1 {
        let is_cluster =
            |only: &mut Candidate| only.inputs.is_empty() && only.objects.has_nodes() && !only.objects.has_workloads();
        candidates.pop_if(is_cluster).into_iter().for_each(|cluster| loose.join(cluster));
    }
    if !loose.names.is_empty() {
        add_named(&mut candidates, loose);
    }
    match (&request.target, &mut candidates[..]) {
        (Some(name), [only]) => only.names = vec![name.clone()],
        (Some(name), several) => several.iter_mut().for_each(|one| one.names = vec![format!("{name}: {}", one.name())]),
        (None, _) => {}
    }
    candidates.retain(|candidate| changed.is_none_or(|changed| changed.touches(candidate, request)));
    Ok(candidates)
}

fn of_file(sources: &mut Sources, path: &Path, operators: &Operators) -> Result<Candidate, Failure> {
    let opened = sources.disk.open(path)?;
    if opened.is_long() && dump::is_dump(opened.head()) {
        return Ok(Candidate::of_objects(path, Batch::read_dump(sources, opened.into_json())?.recognised(operators)));
    }
    let file = opened.whole()?;
    let is_kubernetes = kube::is_kubernetes(&file.text);
    if !is_kubernetes && sniff::may_be_inventory(path, &file.text) {
        return Ok(Candidate::of_inventory(vec![Input { path: path.to_owned(), file: Some(sources.add(file)) }], true));
    }
    if is_kubernetes || file.text.contains("apiVersion") {
        return Ok(Candidate::of_objects(path, Batch::read(sources, file, None)?.recognised(operators)));
    }
    let help = match file.text.contains("\u{1b}[") {
        true => "it has a terminal's colour codes: save it again without colour",
        false if file.text.trim().is_empty() => "it is empty",
        false => "if it is an inventory, name it with -i",
    };
    let kinds = "an inventory, Kubernetes objects or a table of nodes";
    Err(Failure::new(format!("{} does not look like {kinds}; {help}", file.name)))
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
