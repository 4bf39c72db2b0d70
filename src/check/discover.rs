//! Which files make which targets.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};

use super::candidate::Candidate;
use super::changed::Changed;
use super::contents::Part;
use super::reader::{self, Reader};
use super::search::Search;
use super::{Request, gitops, installs, pairing};
use crate::ansible::{Input, sniff};
use crate::installer::Extent;
use crate::kube::Object;

use crate::render::{chart, helm, kustomize};
use crate::source::{Disk, Failure};

pub fn candidates(
    reader: &mut Reader,
    request: &Request,
    changed: Option<&Changed>,
) -> Result<Vec<Candidate>, Failure> {
    let disk = reader.sources.disk.clone();
    let inventories = if request.names_nothing() { &request.project.here.inventory } else { &request.inventories };
    let is_hook = is_repository_wide(request);
    let searches_here = request.paths.is_empty() && (is_hook || (request.names_nothing() && inventories.is_empty()));
    let mut paths = if searches_here { vec![PathBuf::from(".")] } else { request.paths.clone() };
    paths.retain(|path| !request.is_of_the_past || path == Path::new("-") || disk.exists(path));

    let mut found = Found::default();
    // Whoever commits may not have the inventory that Ansible's settings name.
    if !inventories.is_empty() && (!is_hook || inventories.iter().all(|path| disk.exists(path))) {
        found.apart.push(of_inventories(&disk, request, inventories)?);
    }
    if let Some(cluster) = &request.cluster {
        found.named.names.push(format!("cluster {}", cluster.name));
        found.named.contents = reader.parts(&[Part::LiveCluster])?;
    }
    found.add_paths(reader, request, &paths, inventories, changed)?;
    let mut candidates = found.joined(reader, request, &paths)?;
    if request.shares_found_nodes {
        pairing::share_nodes(reader.sources, &mut candidates, !request.inventories.is_empty());
    }

    if let Some(name) = &request.target {
        let is_alone = candidates.len() == 1;
        for candidate in &mut candidates {
            candidate.names = vec![if is_alone { name.clone() } else { format!("{name}: {}", candidate.name()) }];
        }
    }
    if let Some(changed) = changed.filter(|changed| !changed.has_settings_of(request)) {
        candidates.retain(|candidate| changed.touches_target(candidate, request));
    }
    Ok(candidates)
}

/// With no target of nodefit.toml, a hook is for the whole repository.
fn is_repository_wide(request: &Request) -> bool {
    request.changed.is_some() && request.target.is_none()
}

/// What a request's paths hold.
#[derive(Default)]
struct Found {
    /// Each is a target of its own.
    apart: Vec<Candidate>,
    /// The files that are named one by one are all for one cluster, and so is all that a target of nodefit.toml names.
    named: Candidate,
    /// The named files that have Kustomizations or Applications.
    leading: Candidate,
}

impl Found {
    fn add_paths(
        &mut self,
        reader: &mut Reader,
        request: &Request,
        paths: &[PathBuf],
        inventories: &[PathBuf],
        changed: Option<&Changed>,
    ) -> Result<(), Failure> {
        let disk = reader.sources.disk.clone();
        let named_paths: HashSet<_> = paths.iter().chain(inventories).filter_map(|path| disk.real_path(path)).collect();
        let is_plain = |path: &Path| !disk.is_folder(path) && !kustomize::is_kustomization(path);
        // The files come first, since a search must know whether one of them is the cluster.
        let mut of_files = VecDeque::new();
        for path in paths.iter().filter(|path| is_plain(path)) {
            of_files.push_back(of_file_once(reader, path)?);
        }
        let names_a_cluster = request.cluster.is_some()
            || !request.inventories.is_empty()
            || of_files.iter().any(|it| it.describes_a_cluster() && !it.has_only_machines());
        let only_near = changed.filter(|changed| is_repository_wide(request) && !changed.has_settings_of(request));
        for path in paths {
            let is_plain_file = is_plain(path);
            let found = if is_plain_file {
                Vec::from_iter(of_files.pop_front())
            } else if disk.is_folder(path) {
                let mut search = Search::new(reader, path, &named_paths, changed)?;
                search.takes_installs = !names_a_cluster;
                match only_near {
                    Some(changed) if request.shares_found_nodes => search.near_with_their_nodes(reader, changed)?,
                    Some(changed) => search.near(reader, changed)?,
                    None => search.all(reader)?,
                }
            } else {
                let contents = reader.kustomization(path, kustomize::MissingFile::IsAnError)?;
                gitops::follow_each(reader, vec![Candidate::of_objects(path, contents)])?
            };
            let is_named = is_plain_file || request.target.is_some();
            for candidate in found {
                if candidate.is_an_install() || candidate.is_one_of_several || !is_named {
                    self.apart.push(candidate);
                } else if is_plain_file && gitops::has_a_leader(reader, &candidate.contents) {
                    self.leading.join(candidate);
                } else {
                    self.named.join(candidate);
                }
            }
        }
        Ok(())
    }

    /// With the parts of each cluster made one candidate.
    fn joined(self, reader: &mut Reader, request: &Request, paths: &[PathBuf]) -> Result<Vec<Candidate>, Failure> {
        let Self { apart: mut candidates, mut named, mut leading } = self;
        if !leading.names.is_empty() {
            // The other files may have the sources and the variables that these name.
            leading.add_first(named.contents.data_part());
            for candidate in gitops::follow_each(reader, vec![leading])? {
                if candidate.is_one_of_several { candidates.push(candidate) } else { named.join(candidate) }
            }
        }
        let is_named = |file: &Path| request.target.is_some() || paths.iter().any(|path| path == file);
        installs::gather(&mut candidates, is_named);
        // A patch that was only found says nothing without a machine.
        candidates.retain(|it| {
            installs::head(it).is_none_or(|file| file.extent != Extent::Addition || paths.contains(&file.path))
        });
        if let Some(text) = &request.definition {
            let contents = reader.parts(&[Part::Definition(text.clone())])?;
            named.join(Candidate::of_objects(Path::new(reader::DEFINITION), contents));
        }
        if !named.names.is_empty() {
            add_named(&mut candidates, named);
        }
        Ok(candidates)
    }
}

/// Those of `-i`, or else of Ansible's settings.
fn of_inventories(disk: &Disk, request: &Request, paths: &[PathBuf]) -> Result<Candidate, Failure> {
    let mut candidate = Candidate::of_inventory(paths.iter().cloned().map(Input::from).collect(), true);
    if request.names_nothing() {
        let settings = &request.project.here.inventory_named_in;
        if let Some(missing) = paths.iter().find(|path| !disk.exists(path)) {
            return Err(Failure::new(format!(
                "{settings} names the inventory {}, which does not exist; name another with -i, or a folder to search",
                missing.display()
            )));
        }
        candidate.remark = Some(format!("the inventory that {settings} names"));
    }
    Ok(candidate)
}

/// The targets of `nodefit.toml` that name the same file of nodes share what it holds.
fn of_file_once(reader: &mut Reader, path: &Path) -> Result<Candidate, Failure> {
    let Some(clusters) = reader.clusters else { return of_file(reader, path) };
    if let Some(contents) = clusters.get(path) {
        return Ok(Candidate::of_objects(path, contents));
    }
    let mut candidate = of_file(reader, path)?;
    if candidate.contents.is_only_a_cluster() {
        candidate.contents = clusters.keep(path.to_owned(), candidate.contents.into_shared());
    }
    Ok(candidate)
}

fn of_file(reader: &mut Reader, path: &Path) -> Result<Candidate, Failure> {
    if chart::is_chart_file(path) || helm::is_archive(path) {
        return Ok(Candidate::of_objects(path, reader.parts(&[Part::Chart(path.to_owned())])?));
    }
    let part = Part::NamedFile(path.to_owned());
    let opened = reader.sources.disk.open(path)?;
    if reader::is_long_dump(&opened) {
        return Ok(Candidate::of_objects(path, reader.dump(opened, part)?));
    }
    let id = reader.sources.add(opened.whole()?);
    if let Some(contents) = reader.added_file(id, part)? {
        return Ok(Candidate::of_objects(path, contents));
    }
    let file = &reader.sources[id];
    if sniff::may_be_inventory(path, &file.text) {
        return Ok(Candidate::of_inventory(vec![Input { path: path.to_owned(), file: Some(id) }], true));
    }
    let help = if file.text.contains("\u{1b}[") {
        "it has a terminal's colour codes: save it again without colour"
    } else if file.text.trim().is_empty() {
        "it is empty"
    } else {
        "if it is an inventory, name it with -i"
    };
    let kinds = "an inventory, an installer's file, Kubernetes objects or a table of nodes";
    Err(Failure::new(format!("{} does not look like {kinds}; {help}", file.name)))
}

/// Objects that were named join a lone install. Otherwise they are a target, and what they say of the cluster joins
/// every other.
fn add_named(candidates: &mut Vec<Candidate>, named: Candidate) {
    let mut installs = candidates.iter_mut().filter(|candidate| candidate.is_an_install());
    if let (Some(only), None) = (installs.next(), installs.next()) {
        only.join(named);
        return;
    }
    if !candidates.is_empty() {
        let cluster = named.contents.cluster_part();
        for candidate in candidates.iter_mut() {
            candidate.add_first(cluster.clone());
        }
    }
    // A load balancer is of the cluster, so the others have it already.
    let has_its_own_pods = named.contents.all_objects().any(Object::may_make_pods);
    if candidates.is_empty() || has_its_own_pods || named.contents.has_errors() {
        candidates.push(named);
    }
}
