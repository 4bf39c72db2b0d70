//! The fields of a kustomization that edit its documents: `replicas`, `namespace`, `namePrefix` and `nameSuffix`.

use foldhash::HashSet;

use super::list;
use crate::kube::Document;
use crate::model::Kind;
use crate::source::{Data, Text, Value};

pub fn apply(kustomization: &Value, documents: &mut [Document]) {
    for entry in list(kustomization, "replicas") {
        set_replicas(entry, documents);
    }
    let text = |key: &str| kustomization.get(key).and_then(Value::as_str).unwrap_or("");
    if !text("namespace").is_empty() {
        set_namespace(text("namespace"), documents);
    }
    if !text("namePrefix").is_empty() || !text("nameSuffix").is_empty() {
        rename(documents, |name| format!("{}{name}{}", text("namePrefix"), text("nameSuffix")));
    }
}

fn set_replicas(entry: &Value, documents: &mut [Document]) {
    let (Some(name), Some(count)) = (entry.get("name").and_then(Value::as_str), entry.get("count")) else { return };
    // A count that is out of range, or no number, is refused when the object is read.
    let count = count.python_str().parse().map_or(count.clone(), |number| count.with(Data::Int(number)));
    for document in documents {
        let has_replicas = matches!(
            document.built_in_kind(),
            Some(
                Kind::Deployment
                    | Kind::DeploymentConfig
                    | Kind::ReplicaSet
                    | Kind::ReplicationController
                    | Kind::StatefulSet
            )
        );
        if has_replicas && document.was_named(|own| own == name) {
            document.value.set(&["spec", "replicas"], count.clone());
        }
    }
}

fn set_namespace(namespace: &str, documents: &mut [Document]) {
    for document in documents {
        set_metadata(document, "namespace", namespace);
        if matches!(document.built_in_kind(), Some(Kind::Namespace | Kind::Project)) {
            set_metadata(document, "name", namespace);
        }
    }
}

/// The field keeps its place, since that is where a reader looks for the object.
fn set_metadata(document: &mut Document, key: &str, text: &str) {
    let span = document.value.at(&["metadata", key]).and_then(|old| old.span);
    document.value.set(&["metadata", key], Value::text(text, span));
}

/// Renames workloads and claims, whose names tie them to what is running. Other kinds only have to agree among
/// themselves.
fn rename(documents: &mut [Document], renamed: impl Fn(&str) -> String) {
    let is_claim = |document: &Document| document.built_in_kind() == Some(&Kind::PersistentVolumeClaim);
    let claims: HashSet<_> = documents.iter().filter(|it| is_claim(it)).map(|it| it.name().to_owned()).collect();
    for document in documents {
        if let Some(path) = path_of_volumes(document) {
            if let Some(volumes) = document.value.at(path) {
                let volumes = volumes.map_parts(&mut |volume| with_claim_renamed(volume, &claims, &renamed));
                document.value.set(path, volumes);
            }
        } else if !is_claim(document) && !document.is_custom() {
            continue;
        }
        let name = Text::from(document.name());
        if !name.is_empty() {
            set_metadata(document, document.name_key(), &renamed(&name));
            document.former_names.push(name);
        }
    }
}

/// None unless it is a workload.
fn path_of_volumes(document: &Document) -> Option<&'static [&'static str]> {
    Some(match document.workload_kind()? {
        Kind::Pod => &["spec", "volumes"],
        Kind::CronJob => &["spec", "jobTemplate", "spec", "template", "spec", "volumes"],
        _ => &["spec", "template", "spec", "volumes"],
    })
}

fn with_claim_renamed(volume: &Value, claims: &HashSet<String>, renamed: impl Fn(&str) -> String) -> Value {
    const PATH: &[&str] = &["persistentVolumeClaim", "claimName"];
    let mut edited = volume.clone();
    if let Some(old) = volume.at(PATH)
        && let Some(name) = old.as_str()
        && claims.contains(name)
    {
        edited.set(PATH, Value::text(&renamed(name), old.span));
    }
    edited
}
