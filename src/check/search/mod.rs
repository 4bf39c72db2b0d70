//! The targets in a folder and beneath it.

mod folder;
mod inventories;
mod listing;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use folder::Folder;
pub use folder::may_list_nodes;
use indexmap::IndexMap;
use listing::Listing;

use super::candidate::Candidate;
use super::changed::Changed;
use super::contents::Part;
use super::documents::is_applied_by_kubectl;
use super::reader::Reader;
use super::{gitops, installs};
use crate::installer;
use crate::kube::{Object, Unread};
use crate::render::chart;
use crate::render::gitops::may_lead_further;
use crate::render::kustomize::{self, MissingFile, Outline};
use crate::source::{Disk, Failure, Unknown, parallel};

/// The files of a folder, sorted by what they are part of.
pub struct Search<'a> {
    disk: Disk,
    real_root: PathBuf,
    changed: Option<&'a Changed>,
    /// False if the user has named the cluster, so that an installer's file which is only found describes another.
    pub takes_installs: bool,
    /// Those that no other includes.
    kustomizations: Vec<(PathBuf, Outline)>,
    /// The `Chart.yaml` of each chart, with the files that bear on it.
    charts: Vec<(PathBuf, Vec<PathBuf>)>,
    /// Those that are part of neither.
    loose: Vec<PathBuf>,
    /// What stands for each folder or component that cannot be checked, with the files that bear on it.
    unread: Vec<(Object, Vec<PathBuf>)>,
}

/// Which targets to read.
#[derive(Clone, Copy)]
enum Scope<'a> {
    All,
    /// Those that a changed file may belong to, and those that have one of these files.
    Near(&'a Changed, &'a [PathBuf]),
}

/// What the starts of a search's files show.
#[derive(Default)]
struct Glance {
    /// Whether one may have a Kustomization or an Application. Which files that reaches is known only once it has been followed.
    may_lead_further: bool,
    /// Those that may describe a cluster.
    with_nodes: Vec<PathBuf>,
}

fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

impl<'a> Search<'a> {
    /// `named` are the real paths of what is read anyway.
    pub fn new(
        reader: &mut Reader,
        root: &Path,
        named: &HashSet<PathBuf>,
        changed: Option<&'a Changed>,
    ) -> Result<Self, Failure> {
        let disk = reader.sources.disk.clone();
        let listing = Listing::of(&disk, root, changed);
        let mut files = Vec::from_iter(listing.files);
        let mut charts = take_charts(&mut files);

        // What is named, or what a kustomization refers to, is never read alone.
        let mut taken = named.clone();
        let paths = files.extract_if(.., |path| kustomize::is_kustomization(path)).collect();
        let mut kustomizations = reader.each(paths, |reader, path| {
            let outline = reader.kustomize.outline(reader.sources, &path)?;
            Ok((path, outline))
        })?;
        taken.extend(kustomizations.iter().flat_map(|(_, outline)| &outline.used).cloned());
        // A hook's search takes in a folder that is named as an inventory, and what is there is part of that.
        let real_root = disk.resolve(root);
        let is_beneath_the_root = |named: &PathBuf| *named != real_root && named.starts_with(&real_root);
        let inventory_folders: Vec<_> = named
            .iter()
            .filter(|named| changed.is_some() && is_beneath_the_root(named) && disk.is_folder(named))
            .collect();
        let is_free = |path: &Path| {
            let real = disk.resolve(path);
            !taken.contains(&real) && !inventory_folders.iter().any(|named| parent(&real).starts_with(named))
        };
        kustomizations.retain(|(path, outline)| outline.includes_itself || is_free(path));
        let mut unread: Vec<_> = listing.unread.into_iter().map(|stand_in| (stand_in, Vec::new())).collect();
        for (path, outline) in kustomizations.extract_if(.., |(_, outline)| outline.is_component) {
            let why = Unknown::new("no kustomization here includes it", None).remedy("check a kustomization that does");
            let stand_in = Unread::Component.object(&parent(&path).display().to_string(), why);
            unread.push((stand_in, outline.used.into_iter().chain([path]).collect()));
        }
        files.retain(|path| is_free(path));
        charts.retain(|(path, _)| is_free(path));
        Ok(Self { disk, real_root, changed, takes_installs: true, kustomizations, charts, loose: files, unread })
    }

    pub fn all(&mut self, reader: &mut Reader) -> Result<Vec<Candidate>, Failure> {
        self.read(reader, Scope::All)
    }

    /// Those that a changed file may belong to.
    pub fn near(&mut self, reader: &mut Reader, changed: &Changed) -> Result<Vec<Candidate>, Failure> {
        let may_lead_further = self.glance().may_lead_further;
        self.read(reader, if may_lead_further { Scope::All } else { Scope::Near(changed, &[]) })
    }

    /// Also those whose nodes may serve these. If a cluster has changed, it is all of them.
    pub fn near_with_their_nodes(&mut self, reader: &mut Reader, changed: &Changed) -> Result<Vec<Candidate>, Failure> {
        let is_an_installers = |path: &PathBuf| folder::may_be_an_installers(&self.disk, path);
        let Glance { may_lead_further, with_nodes } = self.glance();
        if may_lead_further || (changed.may_have_lost_a_machine() && self.loose.iter().any(is_an_installers)) {
            return self.read(reader, Scope::All);
        }
        let near = self.read(reader, Scope::Near(changed, &[]))?;
        if !near.iter().any(|candidate| changed.touches(candidate)) {
            return Ok(near);
        }
        let has_a_changed_cluster = near.iter().any(|it| it.bears_on_a_cluster() && changed.touches(it));
        if has_a_changed_cluster {
            return self.read(reader, Scope::All);
        }

        if with_nodes.is_empty() { Ok(near) } else { self.read(reader, Scope::Near(changed, &with_nodes)) }
    }

    /// Looks at the start of the loose files, and of those that kustomizations use.
    fn glance(&self) -> Glance {
        let included: foldhash::HashSet<_> =
            self.kustomizations.iter().flat_map(|(_, outline)| &outline.used).collect();
        let files = self.loose.iter().chain(included).collect();
        let signs = parallel::map(files, |path| {
            let opened = self.disk.open(path).ok().filter(|opened| !opened.is_binary())?;
            let head = String::from_utf8_lossy(opened.head());
            let leads = is_applied_by_kubectl(path) && may_lead_further(&head);
            Some((path, leads, folder::head_may_list_nodes(&self.disk, path, &head)))
        });
        let mut glance = Glance::default();
        for (path, leads, lists_nodes) in signs.into_iter().flatten() {
            glance.may_lead_further |= leads;
            if lists_nodes {
                glance.with_nodes.push(path.clone());
            }
        }
        glance
    }

    fn read(&mut self, reader: &mut Reader, scope: Scope) -> Result<Vec<Candidate>, Failure> {
        let wanted = self.folders_in(scope);
        let mut by_folder = IndexMap::<&Path, Vec<&Path>>::new();
        for path in self.loose.iter().filter(|path| wanted.contains(parent(path))) {
            by_folder.entry(parent(path)).or_default().push(path);
        }
        let folders = reader.each(Vec::from_iter(by_folder), |reader, (path, files)| {
            let mut folder = Folder::default();
            for file in files {
                folder.read(reader, file)?;
            }
            Ok((path, folder))
        })?;
        let mut folders = IndexMap::<_, _>::from_iter(folders);

        let with_host_tables: Vec<_> = folders.iter().filter(|(_, folder)| folder.has_only_host_tables()).collect();
        let is_wanted = |(path, outline): &&(PathBuf, Outline)| {
            scope.reaches(outline.used.iter().chain([path]))
                || with_host_tables.iter().any(|(above, _)| path.starts_with(above))
        };
        let wanted = self.kustomizations.iter().filter(is_wanted).collect();
        let mut candidates = reader.each(wanted, |reader, (path, outline)| {
            let contents = reader.kustomization(path, self.missing_file_of(path, outline))?;
            Ok(Candidate::of_objects(parent(path), contents))
        })?;
        let wanted = self.charts.iter().filter(|(_, files)| scope.reaches(files)).collect();
        let charts = reader.each(wanted, |reader, (path, files)| {
            let mut contents = reader.parts(&[Part::Chart(path.clone())])?;
            contents.files.extend(files.iter().cloned());
            Ok((path, contents))
        })?;
        for (path, contents) in charts {
            // The manifests beside a chart are of the same folder, and a target is named after that.
            folders.entry(parent(path)).or_default().loose.append(contents);
        }
        let mut installs = Vec::new();
        if self.takes_installs {
            installs.extend(folders.values_mut().flat_map(|folder| std::mem::take(&mut folder.installs)));
            installs::gather(&mut installs, |_| false);
        }
        for (path, folder) in folders {
            folder.add_to(&mut candidates, &mut installs, path, self.changed);
        }
        candidates.extend(installs);
        for (stand_in, files) in &self.unread {
            let contents = reader.stand_in(stand_in.clone(), files.clone());
            candidates.push(Candidate::of_objects(Path::new(&*stand_in.name.name), contents));
        }
        gitops::follow_each(reader, candidates)
    }

    /// A missing file is an error where the user named the kustomization's folder, or may have just broken it.
    fn missing_file_of(&self, path: &Path, outline: &Outline) -> MissingFile {
        let mut files = outline.used.iter().map(PathBuf::as_path).chain([path]);
        let is_at_fault = match self.changed {
            Some(changed) => {
                files.any(|file| (kustomize::is_kustomization(file) && changed.has(file)) || changed.has_deleted(file))
            }
            None => self.disk.resolve(parent(path)) == self.real_root,
        };
        if is_at_fault { MissingFile::IsAnError } else { MissingFile::MayBeGenerated }
    }

    /// The folders whose loose files are to be read.
    fn folders_in(&self, scope: Scope) -> HashSet<PathBuf> {
        let mut folders: HashSet<_> = self.loose.iter().map(|file| parent(file)).collect();
        if let Scope::Near(changed, others) = scope {
            folders.retain(|folder| changed.has_any_in(folder) || changed.has_variables_in(folder));
            let is_wanted = |file: &&PathBuf| {
                changed.has(file) || others.contains(file) || installer::may_have_far_companions(file)
            };
            folders.extend(self.loose.iter().filter(is_wanted).map(|file| parent(file)));
            if changed.has_playbook_variables() {
                let with_nodes = self.loose.iter().filter(|file| folder::may_list_nodes(&self.disk, file));
                folders.extend(with_nodes.map(|file| parent(file)));
            }
        }
        folders.into_iter().map(Path::to_owned).collect()
    }
}

impl Scope<'_> {
    fn reaches<'a>(self, files: impl IntoIterator<Item = &'a PathBuf>) -> bool {
        match self {
            Self::All => true,
            Self::Near(changed, others) => {
                files.into_iter().any(|file| changed.bears_on(file) || others.contains(file))
            }
        }
    }
}

/// Takes the files that only Helm reads out of a sorted list. A chart that is inside another is part of that.
fn take_charts(files: &mut Vec<PathBuf>) -> Vec<(PathBuf, Vec<PathBuf>)> {
    let mut chart_files: Vec<_> = files.extract_if(.., |path| chart::is_chart_file(path)).collect();
    chart_files.sort_by_key(|path| path.components().count());
    let mut charts = Vec::new();
    let mut own_folders: Vec<PathBuf> = Vec::new();
    for path in chart_files {
        if own_folders.iter().any(|folder| path.starts_with(folder)) {
            continue;
        }
        let top = parent(&path);
        let its_folders = chart::OWN_FOLDERS.map(|name| top.join(name));
        let mut its: Vec<_> =
            files.extract_if(.., |file| its_folders.iter().any(|folder| file.starts_with(folder))).collect();
        // Any file of YAML beside it may be its values.
        its.extend(files.iter().filter(|file| parent(file) == top && is_applied_by_kubectl(file)).cloned());
        its.push(path.clone());
        own_folders.extend(its_folders);
        charts.push((path, its));
    }
    charts.sort();
    charts
}
