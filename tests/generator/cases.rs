//! Small random clusters and workloads that mix every filter. A seed always gives the same case.

use fastrand::Rng;
use serde_json::{Value, json};

const ZONE: &str = "topology.kubernetes.io/zone";
const HOST: &str = "kubernetes.io/hostname";
const APPS: [&str; 3] = ["web", "db", "cache"];

struct Generator {
    rng: Rng,
    nodes: usize,
    with_volumes: bool,
}

/// `{"name": …, "cluster": [objects that exist], "workloads": [objects to apply]}`.
pub fn case(seed: u64) -> Value {
    scaled_case(seed, 1)
}

/// With so many times the nodes and workloads.
pub fn scaled_case(seed: u64, scale: usize) -> Value {
    let with_volumes = seed.is_multiple_of(4);
    let mut rng = Rng::with_seed(seed);
    let mut generator = Generator { nodes: rng.usize(2..=5) * scale, rng, with_volumes };
    let mut cluster: Vec<_> = (0..generator.nodes).map(|index| generator.node(index)).collect();
    cluster.extend((0..generator.rng.usize(0..4)).map(|index| generator.running_pod(index)));
    cluster.extend(if with_volumes { generator.storage() } else { Vec::new() });
    let workloads: Vec<_> =
        (0..generator.rng.usize(1..=2) * scale).flat_map(|index| generator.workload(index)).collect();
    json!({"name": format!("seed-{seed}"), "cluster": cluster, "workloads": workloads})
}

impl Generator {
    fn one_in(&mut self, odds: u8) -> bool {
        self.rng.u8(0..odds) == 0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(0..choices.len())]
    }

    fn node_name(&mut self) -> String {
        format!("n{}", self.rng.usize(0..self.nodes))
    }

    fn node(&mut self, index: usize) -> Value {
        let name = format!("n{index}");
        let room = json!({"cpu": self.pick(&["1", "2", "3500m"]), "memory": self.pick(&["2Gi", "4G"]), "pods": self.pick(&["2", "110", "110"])});
        let mut node = json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": {HOST: name}},
            "spec": {}, "status": {"capacity": room, "allocatable": room}});
        for (key, values) in [(ZONE, ["a", "b", "c"]), ("disk", ["ssd", "ssd", "hdd"]), ("rack", ["1", "5", "12"])] {
            if !self.one_in(6) {
                node["metadata"]["labels"][key] = self.pick(&values).into();
            }
        }
        if self.one_in(5) {
            let effect = self.pick(&["NoSchedule", "NoExecute", "PreferNoSchedule"]);
            node["spec"]["taints"] = json!([{"key": "team", "value": self.pick(&["red", "blue"]), "effect": effect}]);
        }
        node["spec"]["unschedulable"] = self.one_in(10).into();
        node
    }

    fn container(&mut self) -> Value {
        let mut container = json!({"name": "main", "image": "app"});
        if !self.one_in(3) {
            let amounts = json!({"cpu": self.pick(&["250m", "0.5", "1", "1500m"]), "memory": self.pick(&["100Mi", "1Gi", "1.5G"])});
            container["resources"][self.pick(&["requests", "requests", "limits"])] = amounts;
        }
        if self.one_in(6) {
            container["ports"] = json!([{"containerPort": 80, "hostPort": self.pick(&[80, 81]), "protocol": self.pick(&["TCP", "TCP", "UDP"])}]);
        }
        container
    }

    fn pod_terms(&mut self, app: &str) -> Value {
        let term = json!({"labelSelector": {"matchLabels": {"app": app}}, "topologyKey": self.pick(&[HOST, ZONE])});
        json!({"requiredDuringSchedulingIgnoredDuringExecution": [term]})
    }

    fn running_pod(&mut self, index: usize) -> Value {
        let mut spec = json!({"nodeName": self.node_name(), "containers": [self.container()]});
        if self.one_in(4) {
            let app = self.pick(&APPS);
            spec["affinity"]["podAntiAffinity"] = self.pod_terms(app);
        }
        let metadata = json!({"name": format!("old-{index}"), "namespace": self.pick(&["default", "default", "other"]), "labels": {"app": self.pick(&APPS)}});
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec, "status": {"phase": self.pick(&["Running", "Running", "Running", "Succeeded"])}})
    }

    fn storage(&mut self) -> Vec<Value> {
        let class = |name: &str, mode: &str| {
            json!({"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": name},
                "provisioner": "kubernetes.io/no-provisioner", "volumeBindingMode": mode})
        };
        let mut objects = vec![class("late", "WaitForFirstConsumer"), class("early", "Immediate")];
        for index in 0..self.rng.usize(1..=3) {
            let pinned = json!([{"matchExpressions": [{"key": HOST, "operator": "In", "values": [self.node_name()]}]}]);
            let spec = json!({"capacity": {"storage": format!("{}Gi", 4 + 3 * index)}, "accessModes": [self.access_mode()],
                "storageClassName": self.class(), "local": {"path": "/mnt"}, "nodeAffinity": {"required": {"nodeSelectorTerms": pinned}}});
            objects.push(json!({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": format!("pv{index}")}, "spec": spec}));
        }
        objects
    }

    fn access_mode(&mut self) -> &'static str {
        if self.one_in(6) { "ReadWriteMany" } else { "ReadWriteOnce" }
    }

    fn class(&mut self) -> &'static str {
        self.pick(&["late", "late", "late", "early"])
    }

    fn requirement(&mut self) -> Value {
        match self.rng.u8(0..5) {
            0 => json!({"key": ZONE, "operator": self.pick(&["In", "NotIn"]), "values": ["a", self.pick(&["b", "c"])]}),
            1 => json!({"key": "disk", "operator": self.pick(&["Exists", "DoesNotExist"])}),
            2 => json!({"key": "rack", "operator": self.pick(&["Gt", "Lt"]), "values": ["5"]}),
            _ => json!({"key": "disk", "operator": self.pick(&["In", "NotIn"]), "values": ["ssd"]}),
        }
    }

    fn pod_spec(&mut self, app: &str) -> Value {
        let mut spec = json!({"containers": [self.container()]});
        if self.one_in(6) {
            spec["nodeSelector"] = json!({"disk": self.pick(&["ssd", "hdd"])});
        }
        if self.one_in(4) {
            let terms: Vec<_> =
                (0..self.rng.u8(1..=2)).map(|_| json!({"matchExpressions": [self.requirement()]})).collect();
            spec["affinity"]["nodeAffinity"] =
                json!({"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}});
        }
        if self.one_in(4) {
            let tolerations = [
                json!({"operator": "Exists"}),
                json!({"key": "team", "value": "red"}),
                json!({"key": "team", "operator": "Exists", "effect": "NoSchedule"}),
            ];
            spec["tolerations"] = json!([tolerations[self.rng.usize(0..3)]]);
        }
        for (kind, odds) in [("podAntiAffinity", 4), ("podAffinity", 7)] {
            if self.one_in(odds) {
                let other = self.pick(&APPS);
                let app = self.pick(&[app, other]);
                spec["affinity"][kind] = self.pod_terms(app);
            }
        }
        if self.one_in(4) {
            spec["topologySpreadConstraints"] = json!([{"maxSkew": self.pick(&[1, 1, 2]), "topologyKey": self.pick(&[HOST, ZONE]),
                "whenUnsatisfiable": "DoNotSchedule", "labelSelector": {"matchLabels": {"app": app}}, "minDomains": self.pick(&[1, 1, 3]),
                "nodeTaintsPolicy": self.pick(&["Ignore", "Honor"]), "nodeAffinityPolicy": self.pick(&["Honor", "Honor", "Ignore"])}]);
        }
        spec
    }

    /// A workload, after the claim that it uses.
    fn workload(&mut self, index: usize) -> Vec<Value> {
        let (app, name) = (self.pick(&APPS), format!("w{index}"));
        let labels = json!({"app": app, "of": name});
        let mut objects = Vec::new();
        let mut pod = self.pod_spec(app);
        let kind = self.pick(&["Deployment", "Deployment", "StatefulSet", "StatefulSet", "DaemonSet"]);
        let mut spec = json!({"selector": {"matchLabels": labels}});
        if kind != "DaemonSet" {
            spec["replicas"] = self.rng.u8(1..=4).into();
        }
        if kind == "StatefulSet" {
            spec["podManagementPolicy"] = self.pick(&["Parallel", "OrderedReady"]).into();
        }
        if self.with_volumes && !self.one_in(3) {
            let claim = json!({"accessModes": [self.access_mode()], "storageClassName": self.class(), "resources": {"requests": {"storage": self.pick(&["1Gi", "5Gi"])}}});
            if kind == "StatefulSet" {
                spec["podManagementPolicy"] = "OrderedReady".into();
                spec["volumeClaimTemplates"] = json!([{"metadata": {"name": "data"}, "spec": claim}]);
            } else {
                objects.push(json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": name}, "spec": claim}));
                pod["volumes"] = json!([{"name": "data", "persistentVolumeClaim": {"claimName": name}}]);
            }
        }
        spec["template"] = json!({"metadata": {"labels": labels}, "spec": pod});
        objects.push(json!({"apiVersion": "apps/v1", "kind": kind, "metadata": {"name": name}, "spec": spec}));
        objects
    }
}
