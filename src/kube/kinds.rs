//! The kinds that make pods, and slips in their names.

use crate::model::{Change, Finding, Rule};
use crate::source::{Value, spelling};

/// Each with its `apiVersion`, and whether the core group has it.
const WORKLOADS: [(&str, &str, bool); 9] = [
    ("Pod", "v1", true),
    ("ReplicationController", "v1", true),
    ("Deployment", "apps/v1", false),
    ("ReplicaSet", "apps/v1", false),
    ("StatefulSet", "apps/v1", false),
    ("DaemonSet", "apps/v1", false),
    ("Job", "batch/v1", false),
    ("CronJob", "batch/v1", false),
    ("DeploymentConfig", "apps.openshift.io/v1", true),
];

pub fn makes_pods(kind: &str) -> bool {
    WORKLOADS.iter().any(|(known, ..)| *known == kind)
}

/// A workload that the API server would not recognise, and that would otherwise pass for a kind that makes no pods.
pub fn misnamed(object: &Value, api_version: &str, kind: &str) -> Option<Finding> {
    let group = api_version.rsplit_once('/').map_or("", |(group, _)| group);
    let &(meant, version, is_core) =
        WORKLOADS.iter().find(|(known, ..)| *known == kind || spelling::is_near(known, kind))?;
    let is_served = version.split('/').next() == Some(group) || group == "extensions" || (group.is_empty() && is_core);
    let (key, right) = if meant == kind { ("apiVersion", version) } else { ("kind", meant) };
    // A group with a dot is someone's own, and may name its kinds as it likes.
    (!group.contains('.') && (meant != kind || !is_served)).then(|| refusal(object, key, right))?
}

/// `key` is `kind` or `apiVersion`.
pub fn refusal(object: &Value, key: &str, right: &str) -> Option<Finding> {
    let entry = object.as_map()?.entry(key)?;
    let finding =
        Finding::error(Rule::InvalidObject, "the API server has no such kind in this API").at(entry.span(), "here");
    Some(
        finding
            .help(format!("write `{key}: {right}`"))
            .suggest(Change::value(&entry.value.python_str(), right).at(entry.span())),
    )
}
