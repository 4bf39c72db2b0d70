//! A cluster in the proportions of Kubernetes' limits: for 5,000 nodes, 150,000 pods in 3,000 workloads.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use fastrand::Rng;
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Value, json};

use crate::Result;

pub const MOST_NODES: usize = 5000;
pub const REPLICAS: usize = 50;
const POOLS: usize = 7;
const HOST: &str = "kubernetes.io/hostname";
const ZONE: &str = "topology.kubernetes.io/zone";

pub fn workloads(nodes: usize) -> usize {
    nodes * 3 / 5
}

/// Of three sizes, in five zones and seven pools. One in eleven is tainted.
pub fn node(number: usize) -> Value {
    let name = format!("node-{number}");
    let labels = json!({HOST: name, ZONE: format!("zone-{}", number % 5), "pool": format!("pool-{}", number % POOLS)});
    let cores = 16 << (number % 3);
    let room = json!({"cpu": cores.to_string(), "memory": format!("{}Gi", 4 * cores), "pods": "110"});
    let taints = Vec::from_iter(number.is_multiple_of(11).then(|| json!({"key": "dedicated", "effect": "NoSchedule"})));
    json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": labels},
        "spec": {"taints": taints}, "status": {"allocatable": room, "capacity": room}})
}

/// One workload in two has a selector, one in three anti-affinity, one in four a spread and one in five a toleration.
pub fn template(workload: usize) -> Value {
    let mut rng = Rng::with_seed(workload as u64);
    let requests = json!({"cpu": rng.choice(["100m", "250m", "500m", "750m"]), "memory": rng.choice(["256Mi", "512Mi", "1Gi", "2Gi"])});
    let labels = json!({"app": format!("app-{workload}")});
    let selector = json!({"matchLabels": labels});
    let container = json!({"name": "app", "image": "example.com/app:1.0", "resources": {"requests": requests}});
    let mut spec = json!({"containers": [container]});
    if !workload.is_multiple_of(2) {
        spec["nodeSelector"] = json!({"pool": format!("pool-{}", workload % POOLS)});
    }
    if workload.is_multiple_of(3) {
        spec["affinity"]["podAntiAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"] =
            json!([{"labelSelector": selector, "topologyKey": HOST}]);
    }
    if workload.is_multiple_of(4) {
        spec["topologySpreadConstraints"] = json!([{"maxSkew": 1, "topologyKey": ZONE, "whenUnsatisfiable": "DoNotSchedule", "labelSelector": selector}]);
    }
    if workload.is_multiple_of(5) {
        spec["tolerations"] = json!([{"key": "dedicated", "operator": "Exists"}]);
    }
    json!({"metadata": {"labels": labels}, "spec": spec})
}

fn pretty(object: &Value) -> Result<String> {
    let mut bytes = Vec::new();
    object.serialize(&mut Serializer::with_formatter(&mut bytes, PrettyFormatter::with_indent(b"    ")))?;
    Ok(String::from_utf8(bytes)?.replace('\n', "\n        "))
}

/// As `kubectl get -o json` prints it. It is streamed, since a child's peak memory starts from this process's.
fn write_list(path: &Path, items: impl Iterator<Item = Result<String>>) -> Result<()> {
    let mut out = BufWriter::new(File::create(path)?);
    write!(out, "{{\n    \"apiVersion\": \"v1\",\n    \"items\": [")?;
    for (position, item) in items.enumerate() {
        write!(out, "{}\n        {}", if position == 0 { "" } else { "," }, item?)?;
    }
    writeln!(
        out,
        "\n    ],\n    \"kind\": \"List\",\n    \"metadata\": {{\n        \"resourceVersion\": \"\"\n    }}\n}}"
    )?;
    Ok(out.flush()?)
}

fn write_nodes(folder: &Path, nodes: usize) -> Result<()> {
    write_list(&folder.join("nodes.json"), (0..nodes).map(|number| pretty(&node(number))))
}

/// Writes `nodes.json` and `apps.yaml`.
pub fn write_manifests(folder: &Path, nodes: usize, workloads: usize) -> Result<()> {
    write_nodes(folder, nodes)?;
    let mut out = BufWriter::new(File::create(folder.join("apps.yaml"))?);
    for number in 0..workloads {
        let template = template(number);
        let spec = json!({"replicas": REPLICAS, "selector": {"matchLabels": template["metadata"]["labels"]}, "template": template});
        let metadata = json!({"name": format!("app-{number}")});
        let deployment = json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": spec});
        writeln!(out, "{}---", serde_yaml::to_string(&deployment)?)?;
    }
    Ok(out.flush()?)
}

/// Writes `nodes.json` and `pods.json`, in which every pod is running.
pub fn write_dump(folder: &Path, nodes: usize) -> Result<()> {
    write_nodes(folder, nodes)?;
    let pods = (0..workloads(nodes)).flat_map(|workload| {
        let pattern = pretty(&running_pod(workload)).map_err(|error| error.to_string());
        (workload * REPLICAS..).take(REPLICAS).map(move |serial| {
            let node = serial % (nodes / POOLS) * POOLS + workload % POOLS;
            Ok(pattern
                .as_deref()
                .map_err(String::clone)?
                .replace("SERIAL", &format!("{serial:07}"))
                .replace("NODE", &node.to_string()))
        })
    });
    write_list(&folder.join("pods.json"), pods)
}

/// With `SERIAL` and `NODE` where its replicas differ.
fn running_pod(workload: usize) -> Value {
    let text = include_str!("pod.json").replace("APP", &format!("app-{workload}"));
    let (mut pod, mut template): (Value, _) =
        (serde_json::from_str(&text).expect("pod.json is JSON"), template(workload));
    pod["spec"]["containers"][0]["resources"] = template["spec"]["containers"][0]["resources"].take();
    for field in ["nodeSelector", "affinity", "topologySpreadConstraints"] {
        if let Some(value) = template["spec"].get(field) {
            pod["spec"][field] = value.clone();
        }
    }
    pod.sort_all_objects();
    pod
}
