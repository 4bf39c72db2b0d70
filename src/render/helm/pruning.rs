//! Cuts a render down to what bears on pods, to store it or to compare it with another.

use super::output::{Printed, SOURCE, parse_apart};
use super::unknowns::UNKNOWN;
use super::values;
use crate::kube::other_kinds::Nature;
use crate::kube::snapshot_fields::bears_on_placement;
use crate::kube::{self, Document};
use crate::source::{Entry, Value, list};

/// Operators keep their settings in ConfigMaps that are named for them.
fn bears_on_no_pod(document: &Document) -> bool {
    match &*document.kind {
        "Secret" => true,
        "ConfigMap" => !["operator", "monitoring-config"].iter().any(|part| document.name().contains(part)),
        _ => {
            document.nature() == Some(Nature::Podless) || (!document.is_custom() && document.built_in_kind().is_none())
        }
    }
}

/// Only what a check reads, which is fit to be stored. None if it has an object for an operator, which may read any field.
pub fn pruned(text: &str) -> Option<String> {
    let mut kept = String::new();
    for Printed { template, document } in parse_apart(text)? {
        if bears_on_no_pod(&document) && kube::kinds::misnamed(&document).is_none() {
            continue;
        }
        if document.is_custom() || &*document.kind == "ConfigMap" {
            return None;
        }
        let fields = serde_saphyr::to_string(&without_settings(&document.value)).ok()?;
        kept += &format!("---{SOURCE}{template}\n{fields}");
    }
    Some(kept)
}

/// Whether two renders differ only where the first shows an unknown value.
pub fn have_the_same_pods(text: &str, other: &str) -> bool {
    fn is_like(one: &Value, other: &Value) -> bool {
        if let (Some(items), Some(others)) = (one.as_list(), other.as_list()) {
            return items.len() == others.len() && items.iter().zip(others).all(|(one, other)| is_like(one, other));
        }
        if one.as_map().is_some() {
            let has_its_like =
                |entry: &Entry| other.get(&entry.key.as_key()).is_some_and(|it| is_like(&entry.value, it));
            return one.entries().count() == other.entries().count() && one.entries().all(has_its_like);
        }
        one.as_key().contains(UNKNOWN) || one.is_same_as(other)
    }
    let objects = |text| {
        let documents = parse_apart(text).unwrap_or_default().into_iter().map(|it| it.document);
        list(documents.filter(|it| !bears_on_no_pod(it)).map(|it| without_settings(&it.value)))
    };
    is_like(&objects(text), &objects(other))
}

/// Without the fields that configure a program, which may hold its secrets.
fn without_settings(value: &Value) -> Value {
    const OF_A_CONTAINER: [&str; 11] = [
        "name",
        "image",
        "resources",
        "ports",
        "restartPolicy",
        "volumeMounts",
        "securityContext",
        "livenessProbe",
        "readinessProbe",
        "startupProbe",
        "lifecycle",
    ];
    const OF_A_VOLUME: [&str; 9] = [
        "name",
        "persistentVolumeClaim",
        "ephemeral",
        "emptyDir",
        "hostPath",
        "gcePersistentDisk",
        "awsElasticBlockStore",
        "iscsi",
        "rbd",
    ];
    let mut value = value.map_parts(&mut without_settings);
    if let Some(annotations) = value.get("annotations") {
        value.set(&["annotations"], only(annotations, &is_read_annotation));
    }
    for key in ["containers", "initContainers"] {
        if let Some(containers) = value.get(key).and_then(Value::as_list) {
            value.set(&[key], list(containers.iter().map(|it| only(it, &|key| OF_A_CONTAINER.contains(&key)))));
        }
    }
    if let Some(volumes) = value.get("volumes").and_then(Value::as_list) {
        value.set(&["volumes"], list(volumes.iter().map(|it| emptied(it, &|key| OF_A_VOLUME.contains(&key)))));
    }
    // Of a probe or a hook, Pod Security reads the host.
    for action in ["exec", "httpGet", "tcpSocket"] {
        if let Some(fields) = value.get(action) {
            value.set(&[action], only(fields, &|key| key == "host"));
        }
    }
    if value.get("scaleTargetRef").is_some() {
        value.unset(&["triggers"]);
    }
    // Those of a StorageClass and of a PersistentVolume's driver.
    for key in ["parameters", "options", "volumeAttributes"] {
        if value.get(key).is_some_and(|it| it.as_map().is_some()) {
            value.unset(&[key]);
        }
    }
    value
}

fn is_read_annotation(key: &str) -> bool {
    const BEGINNINGS: [&str; 6] = [
        "helm.sh/hook",
        "argocd.argoproj.io/hook",
        "argocd.argoproj.io/sync-wave",
        "svccontroller.k3s.cattle.io/",
        "autoscaling.keda.sh/paused",
        "kustomize.toolkit.fluxcd.io/",
    ];
    bears_on_placement(key) || BEGINNINGS.iter().any(|beginning| key.starts_with(beginning))
}

/// A copy in which each field that is not kept has only its key.
fn emptied(fields: &Value, is_kept: &dyn Fn(&str) -> bool) -> Value {
    let mut kept = fields.clone();
    for key in fields.entries().map(|entry| entry.key.as_key()).filter(|key| !is_kept(key)) {
        kept.set(&[&key], values::none());
    }
    kept
}

fn only(mapping: &Value, is_kept: &dyn Fn(&str) -> bool) -> Value {
    let mut kept = mapping.clone();
    for key in mapping.entries().map(|entry| entry.key.as_key()).filter(|key| !is_kept(key)) {
        kept.unset(&[&key]);
    }
    kept
}
