//! What a target's files hold, but for its inventory: objects, and StarlingX's tables.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashSet;

use crate::installer::starlingx::Row;
use crate::kube::{Body, Object, Objects, Omissions};
use crate::live::Coverage;
use crate::model::{Finding, Kind};
use crate::render::Pin;
use crate::render::kustomize::MissingFile;
use crate::source::FileId;

#[derive(Clone, Debug, Default)]
pub struct Contents {
    pub objects: Objects,
    pub host_rows: Vec<Row>,
    pub pins: Vec<Pin>,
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
    /// Its `Chart.yaml`.
    Chart(PathBuf),
    /// What stands for something that a search could not read.
    Unread(Box<Object>),
    LiveCluster,
    /// The text of `Request::definition`.
    Definition(Arc<str>),
    /// Only what these say of the cluster.
    ClusterOf(Vec<Part>),
}

impl Contents {
    pub fn append(&mut self, other: Self) {
        self.objects.append(other.objects);
        self.host_rows.extend(other.host_rows);
        self.pins.extend(other.pins);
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
            Body::Service { .. } => true,
            _ => false,
        };
        self.objects.list.iter().all(is_inert)
            && self.objects.omissions.findings.is_empty()
            && self.host_rows.is_empty()
            && !self.coverage.has_snapshot
    }

    /// A manifest that only adds to a node does not count.
    pub fn has_nodes(&self) -> bool {
        !self.host_rows.is_empty()
            || self.objects.omissions.lacks_a_node
            || self.objects.list.iter().any(Object::is_a_whole_node)
    }

    /// Whether it holds anything to place, and not just a cluster as it stands.
    pub fn has_workloads(&self) -> bool {
        self.objects.list.iter().any(Object::may_make_pods)
    }

    pub fn has_errors(&self) -> bool {
        self.objects.omissions.findings.iter().any(Finding::is_error)
            || self.objects.list.iter().any(|object| object.unverified.is_none() && object.has_errors())
    }

    /// Its nodes, and all else that describes a cluster, to share with other targets.
    pub fn cluster_part(&self) -> Self {
        let is_of_the_cluster = |object: &&Object| {
            (object.is_live || !object.is_namespaced() || matches!(object.body, Body::Data)) && !object.has_errors()
        };
        Self {
            objects: Objects {
                list: self.objects.list.iter().filter(is_of_the_cluster).cloned().collect(),
                omissions: Omissions { findings: Vec::new(), ..self.objects.omissions },
            },
            host_rows: self.host_rows.clone(),
            coverage: self.coverage.clone(),
            files: self.files.clone(),
            parts: vec![Part::ClusterOf(self.parts.clone())],
            ..Self::default()
        }
    }

    /// The files that hold objects which were read from a cluster.
    pub fn dumped_files(&self) -> HashSet<FileId> {
        self.objects.list.iter().filter(|object| object.is_live).filter_map(|object| object.file).collect()
    }
}
