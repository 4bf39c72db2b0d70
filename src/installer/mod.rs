//! Whatever gives a cluster nodes that no Node object lists. Each source is a module, behind `NodeSource`.

mod merge;
pub mod playbook;
mod pools;
pub mod starlingx;
mod wording;

use std::sync::Arc;

use foldhash::HashMap;
pub use merge::merge_nodes;
use playbook::{LateLabels, PlannedStorage};
pub use pools::Pools;
pub use wording::{LabelNote, Outsider, SpareGroup, Wording};

use crate::kube::{Object, Omissions};
use crate::model::{Admitted, Cluster, Finding, Node, Versions, Workload};
use crate::source::{Failure, Sources, Unknown};

pub trait NodeSource {
    fn plan(&self, context: &Context) -> Result<Plan, Failure>;

    /// Whether the object is this source's own input, and so is not applied to the cluster.
    fn reads(&self, _object: &Object) -> bool {
        false
    }
}

/// What a source may look at beside its own files.
pub struct Context<'a> {
    pub sources: &'a Sources,
    /// All of the target's, as they are given.
    pub objects: &'a [Object],
    /// Whether anything is applied once the install is over.
    pub has_manifests: bool,
    /// With the nodes that are listed, and those of the sources before this one.
    pub cluster: &'a Cluster,
    /// Whether the user says that what is not listed does not exist.
    pub is_complete: bool,
}

/// What a source would add to the cluster.
#[derive(Default)]
pub struct Plan {
    pub nodes: Vec<Node>,
    /// Why there may be further nodes.
    pub more_nodes: Option<Arc<Unknown>>,
    /// It accounts for every node, so an empty cluster is a fault and not a gap.
    pub lists_every_node: bool,
    /// Its nodes are all that an autoscaler can add.
    pub describes_autoscaler: bool,
    /// Placed first, and as they are.
    pub components: Vec<Workload>,
    /// Applied after the target's own objects, and admitted like them.
    pub objects: Vec<Object>,
    /// What admission adds in the namespaces that it makes; under the empty name, in any other.
    pub projects: HashMap<String, Admitted>,
    /// The label in one value of which its scheduler keeps the pods of a service.
    pub service_affinity: Option<&'static str>,
    /// How the names of the priority and runtime classes that it may make begin.
    pub class_prefixes: Vec<String>,
    /// The versions of Kubernetes that it may install.
    pub versions: Option<Versions>,
    pub storage: Option<PlannedStorage>,
    pub late_labels: LateLabels,
    pub wording: Option<Wording>,
    /// What it could not read of the target's objects.
    pub omissions: Omissions,
    pub findings: Vec<Finding>,
}

impl Plan {
    /// Merges a later plan, except `nodes`, `more_nodes` and `describes_autoscaler`, which go straight into the cluster.
    pub fn append(&mut self, other: Self) {
        self.lists_every_node |= other.lists_every_node;
        self.components.extend(other.components);
        self.objects.extend(other.objects);
        self.projects.extend(other.projects);
        self.service_affinity = other.service_affinity.or(self.service_affinity);
        self.versions = other.versions.or(self.versions);
        self.class_prefixes.extend(other.class_prefixes);
        self.storage = other.storage.or(self.storage.take());
        self.late_labels.append(other.late_labels);
        self.wording = other.wording.or(self.wording.take());
        self.omissions.append(other.omissions);
        self.findings.extend(other.findings);
    }
}
