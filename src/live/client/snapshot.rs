//! The text of a snapshot. It has no time in it, so two of a cluster that has not changed are the same.

use std::collections::HashSet;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish};
use serde_json::{Value, json};

use super::connect::Server;
use super::lists;
use super::resources::Resource;
use crate::live::snapshot::{FORMAT, KIND};
use crate::model::Kind;
use crate::source::Failure;

struct Item {
    text: String,
    /// Namespace, kind and name of each.
    owners: Vec<[String; 3]>,
}

/// With the resources that were forbidden.
pub async fn take(server: &Server) -> Result<(Vec<u8>, Vec<String>), Failure> {
    // It draws only on a terminal.
    let progress = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    progress.enable_steady_tick(Duration::from_millis(150));
    let (mut items, mut forbidden, mut owners) = (Vec::new(), Vec::new(), HashSet::new());
    let resources = super::resources::all();
    for resource in &resources {
        match lists::all(server, resource, &progress, |version, text| item(resource, version, text, &owners)).await? {
            Some(list) => list.into_iter().for_each(|item| {
                owners.extend(item.owners);
                items.push(item.text);
            }),
            None => forbidden.push(resource.name()),
        }
    }
    if forbidden.len() == resources.len() {
        let context = &server.context;
        return Err(Failure::new(format!(
            "the context {context} has no permission to list nodes, pods or anything else that is needed; \
             log in, or bind the ClusterRole that `nodefit snapshot --role` prints"
        )));
    }
    let mut text = format!(
        r#"{{"apiVersion": "nodefit/v1", "kind": "{KIND}", "format": {FORMAT}, "forbidden": {}, "items": ["#,
        json!(forbidden)
    );
    for (index, item) in items.into_iter().enumerate() {
        text.extend([if index == 0 { "\n" } else { ",\n" }, &item]);
    }
    Ok(((text + "\n]}\n").into_bytes(), forbidden))
}

fn item(
    resource: &Resource,
    version: &str,
    text: &str,
    owners: &HashSet<[String; 3]>,
) -> serde_json::Result<Option<Item>> {
    let mut object = json!({"apiVersion": version, "kind": resource.kind.as_ref()});
    if let (Value::Object(object), Value::Object(kept)) = (&mut object, resource.keep.of(text)?) {
        object.extend(kept);
    }
    let word = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let namespace = word(&object["metadata"]["namespace"]);
    let identity = [namespace.clone(), resource.kind.to_string(), word(&object["metadata"]["name"])];
    if (resource.only_as_owner && !owners.contains(&identity))
        || (*resource.kind == Kind::Pod && !trim_pod(&mut object))
    {
        return Ok(None);
    }
    tidy(&mut object);
    let references = object["metadata"]["ownerReferences"].as_array().into_iter().flatten();
    let owners = references.map(|owner| [namespace.clone(), word(&owner["kind"]), word(&owner["name"])]).collect();
    Ok(Some(Item { text: serde_json::to_string_pretty(&object)?, owners }))
}

/// False for a pod that has ended.
fn trim_pod(pod: &mut Value) -> bool {
    let phase = pod["status"]["phase"].clone();
    if let Some(volumes) = pod.pointer_mut("/spec/volumes").and_then(Value::as_array_mut) {
        volumes.retain(|volume| volume.as_object().is_some_and(|fields| fields.len() > 1));
    }
    if phase != "Pending" {
        pod["status"] = json!({"phase": phase});
    }
    phase != "Succeeded" && phase != "Failed"
}

/// Drops the fields that nothing is left in. An empty selector or toleration has a meaning, and so has a rule without a selector.
fn tidy(value: &mut Value) {
    const FRAMES: [&str; 17] = [
        "annotations",
        "spec",
        "status",
        "affinity",
        "nodeAffinity",
        "podAffinity",
        "podAntiAffinity",
        "containers",
        "initContainers",
        "resources",
        "volumes",
        "ports",
        "containerStatuses",
        "initContainerStatuses",
        "state",
        "labels",
        "metadata",
    ];
    match value {
        Value::Array(items) => items.iter_mut().for_each(tidy),
        Value::Object(fields) => fields.retain(|key, field| {
            let is_frame = FRAMES.contains(&key.as_str());
            if is_frame {
                tidy(field);
            }
            let is_empty = |value: &Value| value.as_object().is_some_and(serde_json::Map::is_empty);
            !(is_frame && (is_empty(field) || field.as_array().is_some_and(|items| items.iter().all(is_empty))))
        }),
        _ => {}
    }
}
