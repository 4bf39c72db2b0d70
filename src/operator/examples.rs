//! The `examples` of a profile: some objects, the nodes to place them on, and what is to come of that.

use serde_json::{Map, json};

use super::Choice;
use super::expression::{as_map, known_keys, mistake};
use super::profile::{self, Origin, Profile};
use crate::model::Taint;
use crate::model::keys::HOSTNAME;
use crate::source::{Data, Failure, FileId, Sources, Span, Value, limits};

pub struct Example {
    pub about: String,
    pub span: Option<Span>,
    pub version: Option<Choice>,
    pub is_complete: bool,
    /// Its nodes, a default storage class and its objects, as a List in JSON.
    pub objects: String,
    pub expected: Value,
}

/// The profile's name, and its examples.
pub fn read(sources: &Sources, file: FileId) -> Result<(String, Vec<Example>), Failure> {
    let name = Profile::read(sources, file, Origin::User)?.name;
    let root = profile::only_document(sources, file)?;
    let examples = root.get("examples").map(Value::items_or_itself).unwrap_or_default();
    let examples = examples.iter().map(|example| read_one(&name, example)).collect::<Result<_, _>>()?;
    Ok((name, examples))
}

fn read_one(operator: &str, example: &Value) -> Result<Example, Failure> {
    known_keys(example, &["about", "version", "nodes", "complete", "given", "expect"])?;
    let expected = profile::required(example, "expect")?;
    known_keys(expected, &["verdict", "says", "workloads"])?;
    profile::required(expected, "verdict")?;
    for workload in expected.get("workloads").map(as_map).transpose()?.into_iter().flat_map(|all| all.entries()) {
        known_keys(&workload.value, &["wanted", "placed", "requests", "labels", "selector", "ports", "claims"])?;
    }

    let mut objects = nodes(example.get("nodes"))?;
    objects.push(json!({
        "apiVersion": "storage.k8s.io/v1",
        "kind": "StorageClass",
        "metadata": {"name": "standard", "annotations": {"storageclass.kubernetes.io/is-default-class": "true"}},
        "provisioner": "example.com/standard",
    }));
    objects.extend(profile::required(example, "given")?.items_or_itself().iter().map(|object| json!(object)));
    let version = example.get("version").map(profile::version).transpose()?;
    let about = profile::required(example, "about")?;
    Ok(Example {
        about: about.python_str(),
        span: about.span,
        version: version.map(|version| Choice { operator: operator.to_owned(), version }),
        is_complete: example.get("complete").is_none_or(Value::is_truthy),
        objects: json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string(),
        expected: expected.clone(),
    })
}

/// From a count, or from a list of kinds of node. Three by default.
fn nodes(written: Option<&Value>) -> Result<Vec<serde_json::Value>, Failure> {
    let three = Value::new(Data::Int(3), None);
    let mut nodes = Vec::new();
    for kind in written.unwrap_or(&three).items_or_itself() {
        if kind.as_map().is_some() {
            known_keys(kind, &["count", "labels", "taints", "size"])?;
        }
        let count = match kind.get("count").unwrap_or(kind).data {
            Data::Map(_) => 1,
            Data::Int(count @ 0..) if nodes.len() as i128 + count <= limits::POOL_NODES as i128 => count,
            _ => return Err(mistake(kind, format!("this must be a count of nodes, up to {}", limits::POOL_NODES))),
        };
        for _ in 0..count {
            nodes.push(node(&format!("node-{}", nodes.len() + 1), kind)?);
        }
    }
    Ok(nodes)
}

fn node(name: &str, kind: &Value) -> Result<serde_json::Value, Failure> {
    let laid_over = |defaults: &[(&str, &str)], key: &str| {
        let mut all: Map<_, _> = defaults.iter().map(|(key, value)| (key.to_string(), json!(value))).collect();
        for entry in kind.get(key).map(as_map).transpose()?.into_iter().flat_map(|map| map.entries()) {
            all.insert(entry.key.as_key().to_string(), json!(*entry.value.as_key()));
        }
        Ok::<_, Failure>(all)
    };
    let of_kubelet = [(HOSTNAME, name), ("kubernetes.io/os", "linux"), ("kubernetes.io/arch", "amd64")];
    let ample = [("cpu", "64"), ("memory", "256Gi"), ("ephemeral-storage", "1Ti"), ("pods", "110")];
    let mut taints = Vec::new();
    for written in kind.get("taints").map(Value::items_or_itself).unwrap_or_default() {
        let taint = Taint::parse(&written.as_key(), None).map_err(|fault| mistake(written, fault))?;
        taints.push(json!({"key": *taint.key, "value": *taint.value, "effect": format!("{:?}", taint.effect)}));
    }
    Ok(json!({
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": laid_over(&of_kubelet, "labels")?},
        "spec": {"taints": taints},
        "status": {"allocatable": laid_over(&ample, "size")?},
    }))
}
