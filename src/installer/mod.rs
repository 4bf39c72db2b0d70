//! Whatever gives a cluster nodes that no Node object lists. Each source is a module, behind `NodeSource`.

mod files;
pub mod flags;
mod k0sctl;
pub mod k3s;
mod kubeadm;
mod kubelet;
mod late_labels;
mod machine;
mod merge;
mod openshift4;
mod own_pods;
pub mod playbook;
mod pools;
mod sizes;
mod sniff;
pub mod starlingx;
mod talos;
mod wording;

use std::sync::Arc;

pub use files::{Extent, InstallerFile, Reading};
use foldhash::HashMap;
pub use kubelet::is_reserved;
use late_labels::LateLabels;
pub use merge::{mark_users_of_unknown_names, merge_nodes};
use playbook::PlannedStorage;
pub use pools::Pools;
pub use sniff::{has_a_fitting_name, may_be_a_file, may_have_far_companions};
pub use wording::{LabelNote, Outsider, SpareGroup, Wording};

use crate::kube::other_kinds::Nature;
use crate::kube::{Object, Omissions};
use crate::model::{Admitted, Cluster, Finding, Kind, Listing, Node, Versions, Workload};
use crate::source::{Failure, Sources, Unknown, Value};

/// The kinds beside those of nodes that change a cluster for all its workloads, each with its name if only one counts.
const SHAPING_KINDS: [(&str, Option<&str>); 3] =
    [("HelmChartConfig", None), ("Scheduler", Some("cluster")), ("IngressController", Some("default"))];

/// The sources of nodes that a target's own files make: an installer's files, or else what adds to its listed nodes.
pub fn of_files<'a>(files: &'a [InstallerFile], objects: &[&Object]) -> Vec<Box<dyn NodeSource + 'a>> {
    if !files.is_empty() {
        return vec![Box::new(files::Files(files.iter().collect()))];
    }
    if objects.iter().any(|object| object.is_a_whole_node()) {
        return vec![Box::new(k3s::Dumped), Box::new(openshift4::MachineSets)];
    }
    Vec::new()
}

/// Whether the object bears on every workload of its cluster, in whatever folder it is kept.
pub fn shapes_a_cluster(object: &Object) -> bool {
    let is_it = |(kind, name): &(&str, Option<&str>)| {
        object.kind.as_ref() == *kind && name.is_none_or(|name| *name == *object.name.name)
    };
    (object.kind == Kind::Node && !object.is_a_whole_node() && !object.has_errors())
        || object.document.as_ref().is_some_and(|document| document.nature() == Some(Nature::Nodes))
        || SHAPING_KINDS.iter().any(is_it)
}

/// Whether a text may have an object that `shapes_a_cluster`.
pub fn may_shape_a_cluster(text: &str) -> bool {
    let of_nodes = ["MachineSet", "MachineAutoscaler", "MachineDeployment", "NodePool"];
    of_nodes.into_iter().chain(SHAPING_KINDS.map(|(kind, _)| kind)).any(|kind| text.contains(kind))
}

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
    pub objects: &'a [&'a Object],
    /// Whether anything is applied once the install is over.
    pub has_manifests: bool,
    /// With the nodes that are listed, and those of the sources before this one.
    pub cluster: &'a Cluster,
    /// Whether the user says that what is not listed does not exist.
    pub is_complete: bool,
    /// For the objects that name none.
    pub namespace: &'a str,
}

impl Context<'_> {
    /// Whether the files list the cluster's nodes too.
    fn has_listed_nodes(&self) -> bool {
        self.objects.iter().any(|object| object.is_a_whole_node())
    }

    /// Whether the cluster runs already.
    fn is_installed(&self) -> bool {
        self.cluster.nodes.iter().any(|node| node.origin.listing == Some(Listing::Live))
    }

    /// The objects of a custom kind, with their documents.
    fn resources(&self, group: &str, kind: &str) -> impl Iterator<Item = (&Object, &Value)> {
        self.objects.iter().copied().filter_map(move |object| {
            let document = object.document.as_ref().filter(|it| it.group() == group && *it.kind == *kind)?;
            Some((object, &document.value))
        })
    }
}

/// What a source would add to the cluster.
#[derive(Default)]
pub struct Plan {
    pub nodes: Vec<Node>,
    /// Why there may be further nodes.
    pub more_nodes: Option<Arc<Unknown>>,
    /// As in `Cluster`.
    pub may_grow: Option<Arc<Unknown>>,
    pub may_have_twins: Option<Arc<Unknown>>,
    /// The installer and its release, in words.
    pub basis: Option<String>,
    /// It accounts for every node, so an empty cluster is a fault and not a gap.
    pub lists_every_node: bool,
    /// Its nodes are all that an autoscaler can add.
    pub describes_autoscaler: bool,
    /// Placed first, and as they are.
    pub components: Vec<Workload>,
    /// Applied before the target's objects, which replace those of the same name.
    pub own_objects: Vec<Object>,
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
    /// Merges a later plan, except its nodes and what it says of further ones, which go straight into the cluster.
    pub fn append(&mut self, other: Self) {
        self.lists_every_node |= other.lists_every_node;
        self.components.extend(other.components);
        self.basis = other.basis.or(self.basis.take());
        self.own_objects.extend(other.own_objects);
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
