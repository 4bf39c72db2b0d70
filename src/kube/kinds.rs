//! The kinds that bear on placement. One table says how each is read, what a snapshot keeps of it, and so what the
//! ClusterRole has to allow.

use std::sync::LazyLock;

use super::document::Document;
use super::field::Field;
use super::object::Body;
use super::snapshot_fields::Keep;
use super::{autoscaler, budget, controller, limit_range, node, policies, quota, snapshot_fields as keep, storage};
use crate::model::wording::listed;
use crate::model::{Change, Finding, Kind, Named, Rule, Subject};
use crate::source::{Entry, Value, spelling};

pub struct BuiltIn {
    pub kind: Kind,
    /// Empty for the core group.
    pub group: &'static str,
    pub is_namespaced: bool,
    pub makes_pods: bool,
    pub read: Reader,
    /// None if a snapshot leaves the kind out.
    pub listed: Option<Listed>,
}

type Reader = fn(&Kind, Field, Named) -> Body;

/// How a snapshot gets a kind.
pub struct Listed {
    pub plural: &'static str,
    /// Tried in turn, for clusters as old as OpenShift 3.9's.
    pub versions: &'static [&'static str],
    pub keep: &'static Keep,
    /// It is wanted only where it owns a pod or an owner of one, or cannot make its pods.
    pub only_as_owner: bool,
    /// If it is forbidden, or the server lacks it, a check goes on without it.
    pub is_optional: bool,
}

const STORAGE: &str = "storage.k8s.io";

/// A snapshot lists these in this order. What a pod refers to comes after the pods, so that nothing which is made
/// meanwhile looks missing.
pub static KINDS: LazyLock<Vec<BuiltIn>> = LazyLock::new(|| {
    vec![
        workload(Kind::Pod, "").listed("pods", &keep::POD),
        workload(Kind::ReplicaSet, "apps").listed_as_owner("replicasets", &keep::OWNER),
        workload(Kind::ReplicationController, "").listed_as_owner("replicationcontrollers", &keep::OWNER),
        workload(Kind::Job, "batch").listed_as_owner("jobs", &keep::JOB),
        workload(Kind::Deployment, "apps").listed_as_owner("deployments", &keep::OWNER),
        workload(Kind::StatefulSet, "apps").listed_as_owner("statefulsets", &keep::OWNER).optional(),
        workload(Kind::DaemonSet, "apps").listed_as_owner("daemonsets", &keep::OWNER).optional(),
        workload(Kind::CronJob, "batch"),
        workload(Kind::DeploymentConfig, "apps.openshift.io"),
        global(Kind::Node, "", node::read).listed("nodes", &keep::NODE),
        global(Kind::Namespace, "", policies::namespace).listed("namespaces", &keep::NAMESPACE),
        global(Kind::Project, "project.openshift.io", policies::namespace),
        namespaced(Kind::LimitRange, "", limit_range::read).listed("limitranges", &keep::LIMIT_RANGE),
        namespaced(Kind::ResourceQuota, "", quota::read).listed("resourcequotas", &keep::QUOTA).optional(),
        namespaced(Kind::HorizontalPodAutoscaler, "autoscaling", autoscaler::horizontal)
            .listed("horizontalpodautoscalers", &keep::AUTOSCALER)
            .optional(),
        // In a cluster, KEDA has made a HorizontalPodAutoscaler of each.
        namespaced(Kind::ScaledObject, "keda.sh", autoscaler::scaled_object),
        namespaced(Kind::PodDisruptionBudget, "policy", budget::read)
            .listed_with_beta("poddisruptionbudgets", &keep::BUDGET)
            .optional(),
        namespaced(Kind::PersistentVolumeClaim, "", storage::read_claim).listed("persistentvolumeclaims", &keep::CLAIM),
        global(Kind::PersistentVolume, "", storage::volume).listed("persistentvolumes", &keep::VOLUME),
        global(Kind::StorageClass, STORAGE, storage::class).listed("storageclasses", &keep::STORAGE_CLASS),
        global(Kind::CsiDriver, STORAGE, storage::csi_driver).listed_with_beta("csidrivers", &keep::CSI_DRIVER),
        global(Kind::CsiNode, STORAGE, storage::csi_node).listed_with_beta("csinodes", &keep::CSI_NODE),
        namespaced(Kind::CsiStorageCapacity, STORAGE, storage::capacity)
            .listed_with_beta("csistoragecapacities", &keep::CAPACITY),
        global(Kind::RuntimeClass, "node.k8s.io", policies::runtime_class)
            .listed_with_beta("runtimeclasses", &keep::RUNTIME_CLASS),
        global(Kind::PriorityClass, "scheduling.k8s.io", policies::priority_class)
            .listed_with_beta("priorityclasses", &keep::PRIORITY_CLASS),
        namespaced(Kind::Service, "", policies::service),
        namespaced(Kind::ConfigMap, "", |_, _, _| Body::Data),
        namespaced(Kind::Secret, "", |_, _, _| Body::Data),
    ]
});

fn global(kind: Kind, group: &'static str, read: Reader) -> BuiltIn {
    BuiltIn { kind, group, is_namespaced: false, makes_pods: false, read, listed: None }
}

fn namespaced(kind: Kind, group: &'static str, read: Reader) -> BuiltIn {
    BuiltIn { is_namespaced: true, ..global(kind, group, read) }
}

fn workload(kind: Kind, group: &'static str) -> BuiltIn {
    BuiltIn { makes_pods: true, ..namespaced(kind, group, controller::read) }
}

impl BuiltIn {
    fn listed(self, plural: &'static str, keep: &'static Keep) -> Self {
        let listed = Listed { plural, versions: &["v1"], keep, only_as_owner: false, is_optional: false };
        Self { listed: Some(listed), ..self }
    }

    fn listed_with_beta(self, plural: &'static str, keep: &'static Keep) -> Self {
        self.listed(plural, keep).with(|listed| Listed { versions: &["v1", "v1beta1"], ..listed })
    }

    fn listed_as_owner(self, plural: &'static str, keep: &'static Keep) -> Self {
        self.listed(plural, keep).with(|listed| Listed { only_as_owner: true, ..listed })
    }

    fn optional(self) -> Self {
        self.with(|listed| Listed { is_optional: true, ..listed })
    }

    fn with(self, change: fn(Listed) -> Listed) -> Self {
        Self { listed: self.listed.map(change), ..self }
    }

    /// As `kubectl auth can-i list` takes it. None if a snapshot leaves the kind out.
    pub fn resource_name(&self) -> Option<String> {
        let plural = self.listed.as_ref()?.plural;
        Some(if self.group.is_empty() { plural.to_owned() } else { format!("{plural}.{}", self.group) })
    }

    pub fn api_version(&self, version: &str) -> String {
        if self.group.is_empty() { version.to_owned() } else { format!("{}/{version}", self.group) }
    }

    /// Whether some API server serves, or has served, this workload in the group.
    fn is_served_in(&self, group: &str) -> bool {
        group == self.group || group == OLD_GROUP || (group.is_empty() && self.kind == Kind::DeploymentConfig)
    }
}

/// Where several kinds of workload began.
const OLD_GROUP: &str = "extensions";

/// Kinds have moved between the groups of Kubernetes and of OpenShift, so any of those groups will do.
pub fn find(group: &str, kind: &str) -> Option<&'static BuiltIn> {
    let known = KINDS.iter().find(|known| known.kind.as_ref() == kind)?;
    if is_built_in_group(group) { Some(known) } else { None }
}

pub fn of(kind: &Kind) -> Option<&'static BuiltIn> {
    KINDS.iter().find(|known| known.kind == *kind)
}

fn is_built_in_group(group: &str) -> bool {
    group == OLD_GROUP || KINDS.iter().any(|known| known.group == group)
}

/// An object that the API server would not recognise, and that would otherwise pass for one of no importance.
pub fn misnamed(document: &Document) -> Option<Finding> {
    let group = document.group();
    if let Some(known) = KINDS.iter().find(|known| *known.kind.as_ref() == *document.kind) {
        // A group with a dot is someone's own, and may name its kinds as it likes.
        if !known.makes_pods || group.contains('.') || known.is_served_in(group) {
            return None;
        }
        return refusal(&document.value, "apiVersion", &known.api_version("v1"));
    }
    if let Some(meant) = meant_kind(document) {
        return refusal(&document.value, "kind", meant.as_ref());
    }
    // No one can add a kind to these two groups.
    if matches!(group, "apps" | "batch") && document.nature().is_none() {
        let kinds = KINDS.iter().filter(|known| known.group == group).map(|known| &known.kind);
        return Some(
            no_such_kind(document.value.as_map()?.entry("kind")?).help(format!("it has {}", listed(kinds, 5))),
        );
    }
    None
}

/// The kind that a document's unknown one is a slip of.
pub fn meant_kind(document: &Document) -> Option<&'static Kind> {
    let group = document.group();
    let may_be_meant = |known: &&BuiltIn| known.group == group || (known.makes_pods && !group.contains('.'));
    let meant =
        KINDS.iter().filter(may_be_meant).find(|known| spelling::is_near(known.kind.as_ref(), &document.kind))?;
    Some(&meant.kind)
}

fn no_such_kind(entry: &Entry) -> Finding {
    Finding::error(Rule::InvalidObject, "this `apiVersion` has no such kind")
        .at(entry.span(), "here")
        .concerning(Subject::Field(entry.key.as_key()))
}

/// The error for an object whose `key`, which is `kind` or `apiVersion`, should have the value `right`.
pub fn refusal(object: &Value, key: &str, right: &str) -> Option<Finding> {
    let entry = object.as_map()?.entry(key)?;
    let change = Change::value(&entry.value.python_str(), right);
    Some(no_such_kind(entry).help(format!("write `{key}: {right}`")).suggest(change.at(entry.span())))
}

#[cfg(test)]
#[test]
fn the_cluster_role_allows_just_what_a_snapshot_lists() {
    let role: serde_yaml::Value = serde_yaml::from_str(include_str!("../../deploy/cluster-role.yaml")).unwrap();
    let mut allowed = std::collections::BTreeSet::new();
    for rule in role["rules"].as_sequence().unwrap() {
        assert_eq!(rule["verbs"], serde_yaml::Value::from(vec!["list"]));
        for plural in rule["resources"].as_sequence().unwrap() {
            allowed.insert((rule["apiGroups"][0].as_str().unwrap(), plural.as_str().unwrap()));
        }
    }
    assert_eq!(allowed, KINDS.iter().filter_map(|known| Some((known.group, known.listed.as_ref()?.plural))).collect());
}
