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

/// Workloads that ask for 85 to 100% of the nodes' CPU or memory, so that scoring often decides the outcome.
pub fn tight_case(seed: u64) -> Value {
    let mut rng = Rng::with_seed(seed);
    let mut generator = Generator { nodes: rng.usize(2..=4), rng, with_volumes: false };
    let sizes: Vec<_> =
        (0..generator.nodes).map(|_| [generator.pick(&[2000, 4000]), generator.pick(&[4096, 8192])]).collect();
    let room = [0, 1].map(|resource| sizes.iter().map(|size| size[resource]).sum::<usize>());
    let cluster: Vec<_> = sizes.iter().enumerate().map(|(index, &size)| generator.plain_node(index, size)).collect();
    let mut workloads = Vec::new();
    let mut asked = [0, 0];
    while (0..2).all(|resource| asked[resource] * 100 < room[resource] * 85) {
        let replicas = generator.rng.usize(1..=3);
        let requests = [generator.pick(&[250, 500, 750, 1000, 1500, 2000]), generator.pick(&[256, 1024, 2048, 3072])];
        let with_it = [0, 1].map(|resource| asked[resource] + replicas * requests[resource]);
        if (0..2).all(|resource| with_it[resource] <= room[resource]) {
            asked = with_it;
            workloads.push(generator.tight_workload(workloads.len(), replicas, requests));
        }
    }
    json!({"name": format!("tight-{seed}"), "cluster": cluster, "workloads": workloads})
}

/// Thousandths of a core, and mebibytes.
fn amounts([cpu, memory]: [usize; 2]) -> Value {
    json!({"cpu": format!("{cpu}m"), "memory": format!("{memory}Mi")})
}

impl Generator {
    fn plain_node(&mut self, index: usize, size: [usize; 2]) -> Value {
        let (name, mut room) = (format!("n{index}"), amounts(size));
        room["pods"] = "110".into();
        let labels = json!({HOST: name, ZONE: (["a", "b"][index % 2])});
        let taints = if self.one_in(8) { json!([{"key": "spare", "effect": "PreferNoSchedule"}]) } else { json!([]) };
        json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, "labels": labels},
            "spec": {"unschedulable": false, "taints": taints}, "status": {"capacity": room, "allocatable": room}})
    }

    fn tight_workload(&mut self, index: usize, replicas: usize, requests: [usize; 2]) -> Value {
        const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";
        let name = format!("w{index}");
        let labels = json!({"app": name});
        let mut pod =
            json!({"containers": [{"name": "main", "image": "app", "resources": {"requests": amounts(requests)}}]});
        let in_zone = json!([{"key": ZONE, "operator": "In", "values": [self.pick(&["a", "b"])]}]);
        match self.rng.u8(0..14) {
            0 => pod["nodeSelector"] = json!({ZONE: self.pick(&["a", "b"])}),
            1 => pod["affinity"]["podAntiAffinity"] = self.pod_terms(&name),
            2 => {
                pod["affinity"]["nodeAffinity"][PREFERRED] =
                    json!([{"weight": 50, "preference": {"matchExpressions": in_zone}}])
            }
            3 | 4 => {
                let other = format!("w{}", self.rng.usize(0..=index));
                let term = json!({"labelSelector": {"matchLabels": {"app": other}}, "topologyKey": HOST});
                let kind = self.pick(&["podAffinity", "podAntiAffinity"]);
                pod["affinity"][kind][PREFERRED] = json!([{"weight": 100, "podAffinityTerm": term}]);
            }
            5 => {
                pod["topologySpreadConstraints"] = json!([{"maxSkew": 1, "topologyKey": ZONE, "minDomains": 1,
                    "nodeTaintsPolicy": "Ignore", "whenUnsatisfiable": "DoNotSchedule", "labelSelector": {"matchLabels": labels}}]);
            }
            _ => {}
        }
        let spec = json!({"replicas": replicas, "strategy": {"type": "Recreate"}, "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": pod}});
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": spec})
    }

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
