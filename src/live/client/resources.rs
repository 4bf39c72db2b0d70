//! What is listed, which is also all that the ClusterRole has to allow.

use crate::kube::essentials::{
    Keep, {self},
};

pub const CLUSTER_ROLE: &str = include_str!("../../../deploy/cluster-role.yaml");

pub struct Resource {
    pub group: &'static str,
    /// Tried in turn, for clusters as old as OpenShift 3.9's.
    pub versions: &'static [&'static str],
    pub plural: &'static str,
    pub kind: &'static str,
    pub keep: &'static Keep,
    /// Wanted only where it owns a pod, or an owner of one.
    pub is_owner: bool,
}

const fn resource(group: &'static str, plural: &'static str, kind: &'static str, keep: &'static Keep) -> Resource {
    Resource { group, versions: &["v1"], plural, kind, keep, is_owner: false }
}

const fn once_beta(group: &'static str, plural: &'static str, kind: &'static str, keep: &'static Keep) -> Resource {
    Resource { versions: &["v1", "v1beta1"], ..resource(group, plural, kind, keep) }
}

const fn owner(group: &'static str, plural: &'static str, kind: &'static str) -> Resource {
    Resource { is_owner: true, ..resource(group, plural, kind, &essentials::OWNER) }
}

const STORAGE: &str = "storage.k8s.io";

/// What a pod refers to comes after the pods, so that nothing made meanwhile looks missing.
pub const RESOURCES: [Resource; 16] = [
    resource("", "pods", "Pod", &essentials::POD),
    owner("apps", "replicasets", "ReplicaSet"),
    owner("", "replicationcontrollers", "ReplicationController"),
    owner("batch", "jobs", "Job"),
    owner("apps", "deployments", "Deployment"),
    resource("", "nodes", "Node", &essentials::NODE),
    resource("", "namespaces", "Namespace", &essentials::NAMESPACE),
    resource("", "limitranges", "LimitRange", &essentials::LIMIT_RANGE),
    resource("", "persistentvolumeclaims", "PersistentVolumeClaim", &essentials::CLAIM),
    resource("", "persistentvolumes", "PersistentVolume", &essentials::VOLUME),
    resource(STORAGE, "storageclasses", "StorageClass", &essentials::STORAGE_CLASS),
    once_beta(STORAGE, "csidrivers", "CSIDriver", &essentials::CSI_DRIVER),
    once_beta(STORAGE, "csinodes", "CSINode", &essentials::CSI_NODE),
    once_beta(STORAGE, "csistoragecapacities", "CSIStorageCapacity", &essentials::CAPACITY),
    once_beta("node.k8s.io", "runtimeclasses", "RuntimeClass", &essentials::RUNTIME_CLASS),
    once_beta("scheduling.k8s.io", "priorityclasses", "PriorityClass", &essentials::PRIORITY_CLASS),
];

impl Resource {
    /// As `kubectl auth can-i list` takes it.
    pub fn name(&self) -> String {
        format!("{}.{}", self.plural, self.group).trim_end_matches('.').to_owned()
    }

    pub fn api_version(&self, version: &str) -> String {
        format!("{}/{version}", self.group).trim_start_matches('/').to_owned()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use serde_yaml::Value;

    #[test]
    fn the_role_allows_just_what_is_listed() {
        let role: Value = serde_yaml::from_str(super::CLUSTER_ROLE).unwrap();
        let mut allowed = BTreeSet::new();
        for rule in role["rules"].as_sequence().unwrap() {
            assert_eq!(rule["verbs"], Value::from(vec!["list"]));
            let plurals = rule["resources"].as_sequence().unwrap().iter();
            allowed.extend(plurals.map(|plural| (rule["apiGroups"][0].as_str().unwrap(), plural.as_str().unwrap())));
        }
        assert_eq!(allowed, super::RESOURCES.iter().map(|resource| (resource.group, resource.plural)).collect());
    }
}
