//! What a target's files hold, but for its inventory: objects, installers' files, and StarlingX's tables.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;

use super::shared_cluster::{SharedCluster, describes_a_node};
use crate::installer::starlingx::Row;
use crate::installer::{self, Extent, InstallerFile};
use crate::kube::{Body, Object, Objects, Omissions};
use crate::live::Coverage;
use crate::model::{Finding, Kind};
use crate::render::Pin;
use crate::render::gitops::Destination;
use crate::render::helm::Render;
use crate::render::kustomize::MissingFile;
use crate::source::FileId;

#[derive(Clone, Default)]
pub struct Contents {
    /// Nodes and running pods that other targets have too. They come before `objects`.
    pub shared: Option<Arc<SharedCluster>>,
    /// Those that are not shared. `all_objects` gives both.
    pub objects: Objects,
    pub host_rows: Vec<Row>,
    /// All of one installer, and of one cluster.
    pub installer_files: Vec<InstallerFile>,
    /// The objects of other targets that shape its cluster. Its own of the same name take their place.
    pub shapers: Vec<Object>,
    pub pins: Vec<Pin>,
    /// The charts that some of its objects come from.
    pub renders: Vec<Arc<Render>>,
    pub coverage: Coverage,
    /// Whether it has a file that is not a snapshot.
    pub has_own_files: bool,
    /// Every file that has a say in it.
    pub files: Vec<PathBuf>,
    /// The templates that an inventory is to fill in. Until then, each has a stand-in among the objects.
    pub templates: Vec<FileId>,
    /// How to give it nodes, where the search found those of several clusters.
    pub pairing: Option<Finding>,
    /// How to read it again.
    pub parts: Vec<Part>,
}

/// One of the inputs of a target.
#[derive(Clone, Debug)]
pub enum Part {
    NamedFile(PathBuf),
    /// A file that was met in a folder, and so may be a template or a patch.
    FoundFile(PathBuf),
    Kustomization(PathBuf, MissingFile),
    /// What the Kustomizations and Applications among these send to one cluster. Their own cluster gets their other objects too.
    SentTo(Vec<Part>, Destination),
    /// Its `Chart.yaml`, or its archive.
    Chart(PathBuf),
    /// What stands for something that a search could not read.
    Unread(Box<Object>),
    LiveCluster,
    /// The text of `Request::definition`.
    Definition(Arc<str>),
    /// Only what these say of the cluster.
    ClusterOf(Vec<Part>),
    /// Only the objects among these that shape a cluster.
    ShapersOf(Vec<Part>),
    /// Only the objects among these that others may read.
    DataOf(Vec<Part>),
}

impl Part {
    /// Itself, or those that it has followed.
    pub fn given(&self) -> &[Self] {
        if let Self::SentTo(given, None) = self { given } else { std::slice::from_ref(self) }
    }

    /// The file that it starts from.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::NamedFile(path) | Self::FoundFile(path) | Self::Kustomization(path, _) | Self::Chart(path) => {
                Some(path)
            }
            _ => None,
        }
    }
}

impl Contents {
    pub fn all_objects(&self) -> impl Iterator<Item = &Object> {
        self.shared.iter().flat_map(|shared| &shared.objects).chain(&self.objects.list)
    }

    /// The same, in a form whose clones share the nodes and the running pods.
    pub fn into_shared(mut self) -> Self {
        self.stop_sharing();
        let objects: Vec<_> = self.objects.list.extract_if(.., |object| SharedCluster::takes(object)).collect();
        if !objects.is_empty() {
            self.shared = Some(Arc::new(SharedCluster::new(objects)));
        }
        self
    }

    /// Takes a copy of the shared objects, to change them or to put others first.
    pub fn stop_sharing(&mut self) {
        if let Some(shared) = self.shared.take() {
            self.objects.list.splice(..0, shared.objects.iter().cloned());
        }
    }

    /// The shared nodes serve only a target that has nothing to say of them.
    pub fn stop_sharing_if_it_adds_to_nodes(&mut self) {
        if self.objects.list.iter().any(describes_a_node) {
            self.stop_sharing();
        }
    }

    pub fn append(&mut self, mut other: Self) {
        if other.shared.is_some() && self.shared.is_none() && !self.objects.list.iter().any(SharedCluster::takes) {
            self.shared = other.shared.take();
        }
        other.stop_sharing();
        self.objects.append(other.objects);
        self.host_rows.extend(other.host_rows);
        self.installer_files.extend(other.installer_files);
        self.shapers.extend(other.shapers);
        self.pins.extend(other.pins);
        self.renders.extend(other.renders);
        self.coverage.append(other.coverage);
        self.has_own_files |= other.has_own_files;
        self.files.extend(other.files);
        self.templates.extend(other.templates);
        self.pairing = self.pairing.take().or(other.pairing);
        self.parts.extend(other.parts);
    }

    pub fn is_empty(&self) -> bool {
        let is_inert = |object: &Object| match object.body {
            Body::Data => matches!(object.kind, Kind::ConfigMap | Kind::Secret),
            Body::Service { .. } => !object.is_a_load_balancer(),
            _ => false,
        };
        self.all_objects().all(is_inert)
            && self.objects.omissions.findings.is_empty()
            && self.host_rows.is_empty()
            && self.installer_files.is_empty()
            && !self.coverage.has_snapshot
    }

    /// A manifest that only adds to a node does not count.
    pub fn has_nodes(&self) -> bool {
        !self.host_rows.is_empty()
            || self.installer_files.iter().any(|file| file.extent != Extent::Addition)
            || self.objects.omissions.lacks_a_node
            || self.all_objects().any(Object::is_a_whole_node)
    }

    /// Whether it lists nodes, and has nothing that depends on the target's own profiles or charts.
    pub fn is_only_a_cluster(&self) -> bool {
        self.renders.is_empty()
            && self.all_objects().any(Object::is_a_whole_node)
            && self.all_objects().all(|object| !object.document.as_ref().is_some_and(|document| document.is_custom()))
    }

    /// Whether it holds anything to place, and not just a cluster as it stands.
    pub fn has_workloads(&self) -> bool {
        self.all_objects().any(|object| object.may_make_pods() || (object.is_a_load_balancer() && !object.is_live))
    }

    pub fn has_errors(&self) -> bool {
        self.objects.omissions.findings.iter().any(Finding::is_error)
            || self.all_objects().any(|object| object.unverified.is_none() && object.has_errors())
    }

    /// Its nodes, and all else that describes a cluster, to share with other targets.
    pub fn cluster_part(&self) -> Self {
        let is_of_the_cluster = |object: &&Object| {
            let bears_on_others =
                matches!(object.body, Body::Data | Body::LimitRange(_) | Body::Quota(_)) || object.is_a_load_balancer();
            (object.is_live || !object.is_namespaced() || bears_on_others) && !object.has_errors()
        };
        let part = Self {
            objects: Objects {
                list: self.all_objects().filter(is_of_the_cluster).cloned().collect(),
                omissions: Omissions { findings: Vec::new(), ..self.objects.omissions },
            },
            host_rows: self.host_rows.clone(),
            installer_files: self.installer_files.clone(),
            shapers: [&self.shapers[..], &self.shaping_part().shapers].concat(),
            coverage: self.coverage.clone(),
            files: self.files.clone(),
            parts: vec![Part::ClusterOf(self.parts.clone())],
            ..Self::default()
        };
        part.into_shared()
    }

    /// Its ConfigMaps, Secrets and custom resources that make no pods.
    pub fn data_part(&self) -> Self {
        let list = self.objects.list.iter().filter(|object| matches!(object.body, Body::Data)).cloned().collect();
        Self {
            objects: Objects { list, ..Objects::default() },
            parts: vec![Part::DataOf(self.parts.clone())],
            ..Self::default()
        }
    }

    /// Its objects that bear on every workload of their cluster, to share with other targets.
    pub fn shaping_part(&self) -> Self {
        let shapers: Vec<_> = self.all_objects().filter(|it| installer::shapes_a_cluster(it)).cloned().collect();
        if shapers.is_empty() {
            return Self::default();
        }
        Self { shapers, files: self.files.clone(), parts: vec![Part::ShapersOf(self.parts.clone())], ..Self::default() }
    }

    /// Puts the shapers before its own objects.
    pub fn take_in_shapers(&mut self) {
        let identity = |object: &Object| (object.kind.clone(), object.name.name.clone());
        let mut shapers = std::mem::take(&mut self.shapers);
        if shapers.is_empty() {
            return;
        }
        let own = self.all_objects().filter(|object| installer::shapes_a_cluster(object));
        let mut known: HashSet<_> = own.map(identity).collect();
        shapers.retain(|object| known.insert(identity(object)));
        if shapers.iter().any(describes_a_node) {
            self.stop_sharing();
        }
        self.objects.list.splice(..0, shapers);
    }

    /// The files that hold objects which were read from a cluster.
    pub fn dumped_files(&self) -> HashSet<FileId> {
        self.all_objects().filter(|object| object.is_live).filter_map(|object| object.file).collect()
    }
}
