//! The text of a snapshot. It has no time in it, so two of a cluster that has not changed are the same.

use std::collections::HashSet;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish};
use serde_json::{Value, json};

use super::connect::Server;
use super::lists::{self, List};
use super::stalled;
use crate::kube::kinds::{BuiltIn, KINDS, Listed};
use crate::kube::snapshot_fields::{PROGRESS, STALLED};
use crate::live::snapshot::{FORMAT, KIND};
use crate::model::Kind;
use crate::source::Failure;

/// An object as the snapshot has it.
struct Item {
    text: String,
    owners: Vec<Identity>,
    is_stalled: bool,
}

#[derive(PartialEq, Eq, Hash)]
struct Identity {
    namespace: String,
    kind: String,
    name: String,
}

/// The snapshot's text, and the resources that could not be listed for lack of permission.
pub async fn take(server: &Server) -> Result<(Vec<u8>, Vec<String>), Failure> {
    // It draws only on a terminal.
    let progress = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    progress.enable_steady_tick(Duration::from_millis(150));
    let (mut items, mut stalled) = (Vec::new(), Vec::new());
    let (mut listed, mut forbidden) = (Vec::new(), Vec::new());
    let mut owners = HashSet::new();
    for known in KINDS.iter() {
        let (Some(resource), Some(name)) = (&known.listed, known.resource_name()) else { continue };
        let cut = |version: &str, text: &str| item(known, resource, version, text, &owners);
        let list = lists::all(server, known, resource, &progress, cut).await?;
        match list {
            List::Of(list) => {
                listed.push(name);
                for item in list {
                    owners.extend(item.owners);
                    if item.is_stalled { stalled.push(item.text) } else { items.push(item.text) }
                }
            }
            List::Forbidden => forbidden.push(name),
            List::Unserved => {}
        }
    }
    if listed.is_empty() {
        let context = &server.context;
        return Err(Failure::new(format!(
            "the context {context} has no permission to list nodes, pods or anything else that is needed; \
             log in, or bind the ClusterRole that `nodefit snapshot --role` prints"
        )));
    }
    Ok((document(&items, &stalled, &listed, &forbidden).into_bytes(), forbidden))
}

/// The stalled controllers have a list of their own, since a release that does not know them would take them for manifests.
fn document(items: &[String], stalled: &[String], listed: &[String], forbidden: &[String]) -> String {
    let mut text = format!(
        r#"{{"apiVersion": "nodefit/v1", "kind": "{KIND}", "format": {FORMAT}, "listed": {}, "forbidden": {}"#,
        json!(listed),
        json!(forbidden)
    );
    for (key, objects) in [("items", items), ("stalled", stalled)] {
        text += &format!(r#", "{key}": ["#);
        for (index, object) in objects.iter().enumerate() {
            text.extend([if index == 0 { "\n" } else { ",\n" }, object]);
        }
        text += "\n]";
    }
    text + "}\n"
}

/// None for an object that a snapshot leaves out. `owners` are those of the items so far.
fn item(
    known: &BuiltIn,
    resource: &Listed,
    version: &str,
    text: &str,
    owners: &HashSet<Identity>,
) -> serde_json::Result<Option<Item>> {
    let mut object = json!({"apiVersion": version, "kind": known.kind.as_ref()});
    let is_stalled = resource.only_as_owner && stalled::lacks_pods(&known.kind, &PROGRESS.of(text)?);
    let keep = if is_stalled { &STALLED } else { resource.keep };
    if let (Value::Object(object), Value::Object(kept)) = (&mut object, keep.of(text)?) {
        object.extend(kept);
    }
    let word = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let identity = Identity {
        namespace: word(&object["metadata"]["namespace"]),
        kind: known.kind.to_string(),
        name: word(&object["metadata"]["name"]),
    };
    // To apply a Job again makes no pod, so it matters that one exists.
    if resource.only_as_owner && !is_stalled && known.kind != Kind::Job && !owners.contains(&identity) {
        return Ok(None);
    }
    if known.kind == Kind::Pod {
        if matches!(object["status"]["phase"].as_str(), Some("Succeeded" | "Failed")) {
            return Ok(None);
        }
        trim_pod(&mut object);
    }
    drop_empty_fields(&mut object);

    let mut owners = Vec::new();
    for owner in object["metadata"]["ownerReferences"].as_array().into_iter().flatten() {
        owners.push(Identity {
            namespace: identity.namespace.clone(),
            kind: word(&owner["kind"]),
            name: word(&owner["name"]),
        });
    }
    Ok(Some(Item { text: serde_json::to_string_pretty(&object)?, owners, is_stalled }))
}

/// Drops the volumes of which only a name is kept, and all but the phase of a pod that is not Pending.
fn trim_pod(pod: &mut Value) {
    if let Some(volumes) = pod.pointer_mut("/spec/volumes").and_then(Value::as_array_mut) {
        volumes.retain(|volume| volume.as_object().is_some_and(|fields| fields.len() > 1));
    }
    let phase = pod["status"]["phase"].clone();
    if phase != "Pending" {
        pod["status"] = json!({"phase": phase});
    }
}

/// Only the fields that mean nothing when empty are dropped: an empty selector or toleration matches everything.
fn drop_empty_fields(value: &mut Value) {
    const DROPPED_IF_EMPTY: [&str; 17] = [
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
        Value::Array(items) => items.iter_mut().for_each(drop_empty_fields),
        Value::Object(fields) => fields.retain(|key, field| {
            if !DROPPED_IF_EMPTY.contains(&key.as_str()) {
                return true;
            }
            drop_empty_fields(field);
            !is_empty(field)
        }),
        _ => {}
    }
}

/// `{}`, or a list that holds nothing else.
fn is_empty(field: &Value) -> bool {
    let is_empty_object = |value: &Value| value.as_object().is_some_and(serde_json::Map::is_empty);
    match field {
        Value::Array(items) => items.iter().all(is_empty_object),
        _ => is_empty_object(field),
    }
}
