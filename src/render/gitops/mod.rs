//! Follows Flux's Kustomizations and Argo CD's Applications to all that they install.

mod application_set;
mod argocd;
mod argocd_helm;
mod artifacts;
mod directory;
mod flux;
mod flux_manifests;
mod generators;
mod git_generator;
mod go_template;
mod helm_chart;
mod helm_release;
mod queue;
mod releases;
mod repository;
pub mod substitution;
pub mod variables;

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use queue::{Queue, Waiting};
use repository::Repository;

use super::Rendered;
use super::budget::Budget;
use super::helm::Stop;
use super::kustomize::{Boundary, Kustomize, MissingFile, Options};
use crate::kube::{Document, Omissions, Unread};
use crate::source::{Failure, Problem, Sources, Span, Text, Unknown, Value, limits};

/// The cluster that something is sent to, by its name or its server. None for the one that the first objects are in.
pub type Destination = Option<Text>;

#[derive(Default)]
pub struct Followed {
    /// Each Kustomization or Application stands before what it installs, and is unverified if that was not read.
    pub clusters: IndexMap<Destination, Rendered>,
    /// The real path of each file that has a say, and of those that are missing.
    pub files: HashSet<PathBuf>,
    /// The real path of each folder that was followed.
    pub folders: HashSet<PathBuf>,
}

/// The kinds that install other objects.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FollowedKind {
    Kustomization,
    Application,
    ApplicationSet,
    HelmRelease,
    HelmChart,
}

impl FollowedKind {
    fn of(document: &Document) -> Option<Self> {
        match (document.group(), &*document.kind) {
            (flux::GROUP, "Kustomization") => Some(Self::Kustomization),
            (argocd::GROUP, "Application") => Some(Self::Application),
            (argocd::GROUP, "ApplicationSet") => Some(Self::ApplicationSet),
            // StarlingX's are planned with its hosts.
            _ if document.value.text_at(&["spec", "chart", "spec", "sourceRef", "name"]) == "starlingx" => None,
            ("helm.toolkit.fluxcd.io", "HelmRelease") => Some(Self::HelmRelease),
            ("helm.cattle.io", "HelmChart") => Some(Self::HelmChart),
            _ => None,
        }
    }
}

/// Whether the object is followed. One that installs a chart is only if charts are rendered.
pub fn leads_further(document: &Document, has_helm: bool) -> bool {
    match FollowedKind::of(document) {
        Some(FollowedKind::HelmRelease | FollowedKind::HelmChart) => has_helm,
        Some(_) => true,
        None => false,
    }
}

/// A quick look, before the text is parsed.
pub fn may_lead_further(text: &str) -> bool {
    text.contains(".toolkit.fluxcd.io")
        || text.contains("helm.cattle.io")
        || (text.contains(argocd::GROUP) && text.contains("Application"))
}

/// `given` are the objects of one folder, and `near` is a path in its repository.
pub fn follow(
    sources: &mut Sources,
    kustomize: &mut Kustomize,
    near: &Path,
    given: &[&Document],
) -> Result<Followed, Failure> {
    let has_helm = kustomize.helm.is_some();
    let repository = Repository::of(&sources.disk, near);
    let mut follower = Follower {
        sources,
        kustomize,
        repository,
        listed: HashMap::default(),
        followed: Followed::default(),
        seen: HashMap::default(),
        waiting: Queue::default(),
        objects: 0,
        budget: Budget::default(),
        manifests: HashMap::default(),
        tree: git_generator::Tree::default(),
    };
    for document in given {
        follower.list(&None, document);
    }
    // A bootstrap applies its own folder and may patch the other objects there, so it is followed before them.
    let to_follow = given.iter().copied().filter(|document| leads_further(document, has_helm));
    let (bootstraps, others): (Vec<_>, Vec<_>) = to_follow.partition(|document| follower.applies_itself(document));
    for group in [bootstraps, others] {
        for document in group {
            follower.enqueue(document.clone(), &None, 0)?;
        }
        while let Some(next) = follower.take_next() {
            follower.follow(next)?;
        }
    }
    Ok(follower.followed)
}

/// An object's cluster, kind, namespace and name.
type Key = (Destination, Text, Text, Text);

struct Follower<'a> {
    sources: &'a mut Sources,
    kustomize: &'a mut Kustomize,
    repository: Repository,
    /// The ConfigMaps, Secrets and sources that have been met.
    listed: HashMap<Key, Document>,
    followed: Followed,
    /// Each Kustomization and Application that has been met, with its depth.
    seen: HashMap<Key, (Value, usize)>,
    waiting: Queue,
    objects: usize,
    budget: Budget,
    /// What each plain file holds, since many sources may name one folder.
    manifests: HashMap<PathBuf, (Vec<Document>, Omissions)>,
    tree: git_generator::Tree,
}

/// What one Kustomization or Application comes to.
#[derive(Default)]
struct Installed {
    rendered: Rendered,
    /// Why it may install more.
    unread: Option<Unknown>,
}

impl Installed {
    /// Takes in one of its sources.
    fn add(&mut self, part: Result<Self, Stop>) -> Result<(), Failure> {
        let unread = match part {
            Ok(Self { rendered, unread }) => {
                self.rendered.append(rendered);
                unread
            }
            Err(Stop::Unread(why)) => Some(why),
            Err(Stop::Failed(failure)) => return Err(failure),
        };
        self.unread = self.unread.take().or(unread);
        Ok(())
    }
}

impl From<Rendered> for Installed {
    fn from(rendered: Rendered) -> Self {
        Self { rendered, unread: None }
    }
}

/// At a place that shows none of the value, which may be an address with a token.
fn unread(reason: impl Into<String>, at: &Value, remedy: &str) -> Unknown {
    Unknown::new(reason, at.span.map(Span::start)).remedy(remedy)
}

/// For an object that lacks a field which it needs.
fn incomplete(reason: &str, spec: &Value) -> Unknown {
    unread(reason, spec, "if it is a patch, name it in its kustomization")
}

fn too_many_applications(at: Option<Span>) -> Failure {
    let (most, deepest) = (limits::APPLICATIONS, limits::APPLICATION_DEPTH);
    Failure::at(at, format!("this is over the limit of {most} Kustomizations and Applications, {deepest} deep"))
}

fn key(home: &Destination, kind: &str, namespace: &str, name: &str) -> Key {
    (home.clone(), kind.into(), namespace.into(), name.into())
}

/// An error says why the first unknown part of these fields is unknown.
fn need_known(spec: &Value, fields: &[&str]) -> Result<(), Unknown> {
    match fields.iter().find_map(|field| spec.get(field)?.first_unknown()) {
        Some(why) => Err(Unknown::clone(&why)),
        None => Ok(()),
    }
}

impl Follower<'_> {
    /// Remembers an object that a later one may refer to.
    fn list(&mut self, home: &Destination, document: &Document) {
        if matches!(&*document.kind, "ConfigMap" | "Secret" | "HelmChartConfig")
            || document.group() == "source.toolkit.fluxcd.io"
        {
            self.list_as(key(home, &document.kind, document.namespace(), document.name()), document);
        }
        // A generator is found by the names of the artifacts that it makes.
        if &*document.kind == "ArtifactGenerator"
            && let Some(spec) = document.value.get("spec")
        {
            for artifact in spec.list("artifacts") {
                let key = key(home, "ExternalArtifact", document.namespace(), artifact.text_at(&["name"]));
                self.list_as(key, document);
            }
        }
    }

    fn list_as(&mut self, key: Key, document: &Document) {
        self.waiting.wake(&key);
        self.listed.insert(key, document.clone());
    }

    /// An object that names no namespace gets that of whoever applies it, which may be any.
    fn find(&self, home: &Destination, kind: &str, namespace: &str, name: &str) -> Option<&Document> {
        [namespace, ""].into_iter().find_map(|namespace| self.listed.get(&key(home, kind, namespace, name)))
    }

    fn applies_itself(&self, document: &Document) -> bool {
        let file = document.value.span.and_then(|span| self.sources[span.file].path.as_ref());
        let path = document.value.at(&["spec", "path"]).or(document.value.at(&["spec", "source", "path"]));
        let disk = &self.sources.disk;
        let folder =
            self.repository.root.join(path.and_then(Value::as_str).unwrap_or_default().trim_start_matches('/'));
        path.is_some() && file.is_some_and(|file| disk.resolve(file).starts_with(disk.resolve(&folder)))
    }

    fn enqueue(&mut self, document: Document, home: &Destination, depth: usize) -> Result<(), Failure> {
        let name_at = document.value.at(&["metadata", "name"]).and_then(|name| name.span);
        // An object whose name is not known gets a key of its own.
        let name = if document.name().is_empty() { self.seen.len().to_string() } else { document.name().to_owned() };
        let key = key(home, &document.kind, document.namespace(), &name);
        if let Some((first, its_depth)) = self.seen.get(&key) {
            // An object of the first folder may come again, as the bootstrap has patched it.
            let place =
                |object: &Value| object.span.map(|span| (self.sources[span.file].disk_id(), span.range().start));
            let is_itself = depth.min(*its_depth) == 0 && place(first) == place(&document.value);
            if !is_itself && !first.is_same_as(&document.value) {
                let why = Unknown::new("another has the same name, and only the first is followed", name_at);
                let stand_in = Unread::Manifest
                    .object(&format!("of the {} {name}", document.kind), why.remedy("rename one, or check each alone"));
                self.followed.clusters.entry(home.clone()).or_default().unread.push(stand_in);
            }
            return Ok(());
        }
        self.seen.insert(key, (document.value.clone(), depth));
        if self.seen.len() > limits::APPLICATIONS || depth > limits::APPLICATION_DEPTH {
            return Err(too_many_applications(name_at));
        }
        self.waiting.push(Waiting { document, home: home.clone(), depth });
        Ok(())
    }

    /// What a Kustomization reads may be installed by another, whatever their order in the files.
    fn take_next(&mut self) -> Option<Waiting> {
        let mut queue = std::mem::take(&mut self.waiting);
        let next = queue.take(|waiting| self.lacks(&waiting.document, &waiting.home));
        self.waiting = queue;
        next
    }

    fn follow(&mut self, Waiting { mut document, home, depth }: Waiting) -> Result<(), Failure> {
        let kind = FollowedKind::of(&document);
        let destination = match kind {
            Some(FollowedKind::Kustomization | FollowedKind::HelmRelease) => flux::destination(&document),
            Some(FollowedKind::Application) => argocd::destination(&document),
            _ => None,
        };
        let destination = destination.or(home.clone());
        let mut installed = Installed::default();
        installed.add(match (&document.unverified, kind) {
            (Some(why), _) => Err(Unknown::clone(why).into()),
            (None, Some(FollowedKind::Kustomization)) => self.kustomization(&document, &home),
            (None, Some(FollowedKind::Application)) => self.application(&document),
            (None, Some(FollowedKind::HelmRelease)) => self.helm_release(&document, &home),
            (None, Some(FollowedKind::HelmChart)) => self.helm_chart(&document, &home),
            (None, _) => self.application_set(&document),
        })?;
        let Installed { mut rendered, unread } = installed;
        for path in rendered.renders.iter().flat_map(|render| render.files()) {
            self.followed.files.insert(self.sources.disk.resolve(&path));
        }
        self.count(rendered.documents.len(), &document.value)?;
        for installed in &rendered.documents {
            self.list(&destination, installed);
        }
        let has_helm = self.kustomize.helm.is_some();
        for inner in rendered.documents.extract_if(.., |installed| leads_further(installed, has_helm)) {
            self.enqueue(inner, &destination, depth + 1)?;
        }
        rendered.omissions.is_partial |= unread.is_some();
        document.is_followed = unread.is_none();
        document.unverified = unread.map(Into::into);
        let cluster = self.followed.clusters.entry(destination).or_default();
        cluster.documents.push(document);
        cluster.append(rendered);
        Ok(())
    }

    /// Builds a folder as if it had this kustomization.
    fn build(&mut self, folder: &Path, kustomization: &Value, loads_from_anywhere: bool) -> Result<Rendered, Problem> {
        self.followed.files.extend(self.kustomize.outline_as(self.sources, folder, kustomization)?.used);
        let boundary = Boundary::Repository(self.repository.real.clone());
        let options = Options { missing_file: MissingFile::IsAnError, loads_from_anywhere, boundary };
        self.kustomize.build_as(self.sources, folder, kustomization, &options)
    }

    /// Objects and generated parameters count towards one limit.
    fn count(&mut self, objects: usize, cause: &Value) -> Result<(), Failure> {
        self.need_room(objects, cause)?;
        self.objects += objects;
        Ok(())
    }

    /// For objects that will be counted once they are all there.
    fn need_room(&self, objects: usize, cause: &Value) -> Result<(), Failure> {
        if self.objects + objects <= limits::BUILT_OBJECTS {
            return Ok(());
        }
        Err(Failure::at(
            cause.span.map(Span::start),
            format!("this leads past the limit of {} objects", limits::BUILT_OBJECTS),
        ))
    }

    /// The folder that a source's `path` names. An error says why it is not read.
    fn folder(&mut self, url: Option<&Value>, path: &Value) -> Result<PathBuf, Unknown> {
        self.repository.refuse_another(url)?;
        let disk = &self.sources.disk;
        let folder = self.repository.locate(disk, path)?;
        if !disk.is_folder(&Path::new(".").join(&folder)) {
            // A commit may have deleted it.
            self.followed.files.insert(disk.resolve(&folder));
            let why = Unknown::new("this repository has no folder at its path", path.span);
            return Err(why.remedy("mend the path, or if it is in another repository, check that too"));
        }
        Ok(folder)
    }
}
