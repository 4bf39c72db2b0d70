//! The scheduler's rules for the generated cases, written as plainly as can be: every pod against every node.

use std::collections::HashSet;

use serde_json::Value;

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const USUAL_MEMORY: f64 = 200.0 * 1024.0 * 1024.0;

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Thousandths of a core, or bytes.
fn amount(quantity: &Value, resource: &str) -> f64 {
    let text = quantity.as_str().unwrap_or("0");
    let (number, suffix) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let factor = [("", 1.0), ("m", 1e-3), ("G", 1e9), ("Mi", 1024.0 * 1024.0), ("Gi", 1024.0 * 1024.0 * 1024.0)];
    let factor = factor.iter().find(|(known, _)| *known == suffix).unwrap().1;
    (number.parse::<f64>().unwrap() * factor * if resource == "cpu" { 1000.0 } else { 1.0 }).round()
}

#[derive(Clone, Copy)]
struct Pod<'a> {
    app: &'a Value,
    spec: &'a Value,
    is_in_default: bool,
    is_daemon: bool,
    /// None for one that was running.
    workload: Option<&'a str>,
}

impl Pod<'_> {
    fn request(&self, resource: &str) -> f64 {
        let resources = &self.spec["containers"][0]["resources"];
        amount(&resources.get("requests").unwrap_or(&resources["limits"])[resource], resource)
    }

    fn tolerates(&self, node: &Value) -> bool {
        let is_harmless = |taint: &Value| {
            taint["effect"] == "PreferNoSchedule"
                || items(&self.spec["tolerations"]).iter().any(|own| covers(own, taint))
        };
        items(&node["spec"]["taints"]).iter().all(is_harmless)
    }

    fn tolerates_everything(&self) -> bool {
        items(&self.spec["tolerations"]).iter().any(|toleration| toleration["key"].is_null())
    }

    fn selects(&self, node: &Value) -> bool {
        let meets = |expression: &Value| {
            let (label, values) = (label(node, &expression["key"]), items(&expression["values"]));
            let number = |value: &Value| value.as_str().map(|text| text.parse::<i64>().unwrap());
            match expression["operator"].as_str().unwrap() {
                "In" => values.contains(label),
                "NotIn" => !values.contains(label),
                "Exists" => !label.is_null(),
                "DoesNotExist" => label.is_null(),
                "Gt" => number(label) > number(&values[0]),
                _ => !label.is_null() && number(label) < number(&values[0]),
            }
        };
        let terms = items(&self.spec["affinity"]["nodeAffinity"][REQUIRED]["nodeSelectorTerms"]);
        self.spec["nodeSelector"]
            .as_object()
            .is_none_or(|wanted| wanted.iter().all(|(key, value)| node["metadata"]["labels"][key] == *value))
            && (terms.is_empty() || terms.iter().any(|term| items(&term["matchExpressions"]).iter().all(meets)))
    }

    fn term(&self, kind: &str) -> Option<&Value> {
        self.spec["affinity"][kind][REQUIRED].get(0)
    }

    fn is_selected_by(&self, term: &Value, owner: &Pod) -> bool {
        self.is_in_default == owner.is_in_default && term["labelSelector"]["matchLabels"]["app"] == *self.app
    }
}

fn covers(toleration: &Value, taint: &Value) -> bool {
    ["key", "value", "effect"].iter().all(|field| toleration[field].is_null() || toleration[field] == taint[field])
}

fn label<'a>(node: &'a Value, key: &Value) -> &'a Value {
    &node["metadata"]["labels"][key.as_str().unwrap()]
}

#[derive(Clone)]
struct Claim<'a> {
    name: String,
    spec: &'a Value,
    volume: Option<&'a Value>,
}

#[derive(Clone, Default)]
struct Cluster<'a> {
    nodes: Vec<&'a Value>,
    lost: Vec<&'a str>,
    pods: Vec<(Pod<'a>, &'a Value)>,
    free_volumes: Vec<&'a Value>,
    claims: Vec<Claim<'a>>,
}

impl<'a> Cluster<'a> {
    fn is_lost(&self, node: &Value) -> bool {
        self.lost.iter().any(|name| node["metadata"]["name"] == *name)
    }

    fn on(&self, node: &'a Value) -> impl Iterator<Item = &Pod<'a>> {
        self.pods.iter().filter(move |(_, own)| std::ptr::eq(*own, node)).map(|(pod, _)| pod)
    }

    fn near(&self, node: &'a Value, term: &Value) -> impl Iterator<Item = &Pod<'a>> {
        let (key, domain) = (term["topologyKey"].clone(), label(node, &term["topologyKey"]));
        self.pods.iter().filter(move |(_, own)| !domain.is_null() && label(own, &key) == domain).map(|(pod, _)| pod)
    }

    fn has_room(&self, pod: &Pod, node: &'a Value) -> bool {
        let room = |resource| amount(&node["status"]["allocatable"][resource], resource);
        let holds = |resource| {
            pod.request(resource) == 0.0
                || self.on(node).chain([pod]).map(|each| each.request(resource)).sum::<f64>() <= room(resource)
        };
        let port = |pod: &Pod| pod.spec["containers"][0]["ports"].clone();
        holds("cpu")
            && holds("memory")
            && (self.on(node).count() as f64) < room("pods")
            && self.on(node).all(|other| port(pod).is_null() || port(other) != port(pod))
    }

    fn suits_other_pods(&self, pod: &Pod<'a>, node: &'a Value) -> bool {
        let attracts = pod.term("podAffinity").is_none_or(|term| {
            let is_alone =
                self.nodes.iter().all(|any| self.near(any, term).all(|other| !other.is_selected_by(term, pod)));
            self.near(node, term).any(|other| other.is_selected_by(term, pod))
                || (is_alone && pod.is_selected_by(term, pod) && !label(node, &term["topologyKey"]).is_null())
        });
        let repels = |one: &Pod, other: &Pod, at: &Value| {
            one.term("podAntiAffinity").is_some_and(|term| {
                let key = &term["topologyKey"];
                other.is_selected_by(term, one) && !label(node, key).is_null() && label(node, key) == label(at, key)
            })
        };
        attracts && self.pods.iter().all(|(other, at)| !repels(pod, other, at) && !repels(other, pod, at))
    }

    fn spreads(&self, pod: &Pod<'a>, node: &'a Value) -> bool {
        let Some(rule) = pod.spec["topologySpreadConstraints"].get(0) else { return true };
        let domain = |node: &'a Value| label(node, &rule["topologyKey"]);
        let counts = |other: &&'a Value| {
            !domain(other).is_null()
                && (rule["nodeAffinityPolicy"] == "Ignore"
                    || (pod.selects(other) && (!pod.is_daemon || *other == node)))
                && (rule["nodeTaintsPolicy"] == "Ignore" || (pod.tolerates(other) && !self.is_lost(other)))
        };
        let counted: Vec<_> = self.nodes.iter().copied().filter(counts).collect();
        let pods_in = |wanted: &Value| {
            counted
                .iter()
                .filter(|other| domain(other) == wanted)
                .flat_map(|other| self.on(other).filter(|pod| !self.is_lost(other) || pod.tolerates_everything()))
                .filter(|other| other.is_selected_by(rule, pod))
                .count() as u64
        };
        let domains: HashSet<_> = counted.iter().map(|other| domain(other)).collect();
        let fewest = domains
            .iter()
            .map(|each| pods_in(each))
            .min()
            .filter(|_| domains.len() as u64 >= rule["minDomains"].as_u64().unwrap());
        !domain(node).is_null() && pods_in(domain(node)) < fewest.unwrap_or(0) + rule["maxSkew"].as_u64().unwrap()
    }

    /// The generator lists volumes from the smallest up.
    fn volume_for(&self, claim: &Value, node: Option<&Value>) -> Option<&'a Value> {
        let suits = |volume: &Value| {
            ["storageClassName", "accessModes"].iter().all(|field| volume["spec"][field] == claim[field])
                && amount(&volume["spec"]["capacity"]["storage"], "")
                    >= amount(&claim["resources"]["requests"]["storage"], "")
        };
        self.free_volumes.iter().copied().find(|volume| suits(volume) && node.is_none_or(|node| is_on(volume, node)))
    }

    fn bind(&mut self, claim: usize, node: Option<&Value>) {
        let volume = self.claims[claim].volume.or(self.volume_for(self.claims[claim].spec, node));
        self.claims[claim].volume = volume;
        self.free_volumes.retain(|free| Some(*free) != volume);
    }

    fn claim(&mut self, name: String, spec: &'a Value) -> usize {
        self.claims.iter().position(|claim| claim.name == name).unwrap_or_else(|| {
            self.claims.push(Claim { name, spec, volume: None });
            if spec["storageClassName"] == "early" {
                self.bind(self.claims.len() - 1, None);
            }
            self.claims.len() - 1
        })
    }

    fn fits(&self, pod: &Pod<'a>, claim: Option<usize>, node: &'a Value) -> bool {
        let has_volume = claim.map(|claim| &self.claims[claim]).is_none_or(|claim| match claim.volume {
            Some(volume) => is_on(volume, node),
            None => claim.spec["storageClassName"] == "late" && self.volume_for(claim.spec, Some(node)).is_some(),
        });
        (node["spec"]["unschedulable"] == false || pod.is_daemon || pod.tolerates_everything())
            && !self.is_lost(node)
            && pod.tolerates(node)
            && pod.selects(node)
            && self.has_room(pod, node)
            && has_volume
            && self.spreads(pod, node)
            && self.suits_other_pods(pod, node)
    }

    /// With the pod, and with `usual` for each request that is missing.
    fn used(&self, pod: &Pod<'a>, node: &'a Value, resource: &str, usual: f64) -> f64 {
        let request = |each: &Pod| Some(each.request(resource)).filter(|&request| request > 0.0).unwrap_or(usual);
        self.on(node).chain([pod]).map(request).sum()
    }

    fn fullness(&self, pod: &Pod<'a>, node: &'a Value) -> f64 {
        let used = |resource, usual| self.used(pod, node, resource, usual);
        let [cpu, memory] =
            ["cpu", "memory"].map(|resource| amount(&node["status"]["allocatable"][resource], resource));
        (used("cpu", 100.0) * memory + used("memory", USUAL_MEMORY) * cpu) / (cpu * memory)
    }

    /// By the default spread: how many of the workload's pods are near each node.
    fn crowdings(&self, pod: &Pod<'a>, feasible: &[&'a Value]) -> Vec<i64> {
        let mut crowdings = vec![0.0; feasible.len()];
        for (key, max_skew) in [("kubernetes.io/hostname", 3.0), ("topology.kubernetes.io/zone", 5.0)] {
            let domain = |node: &'a Value| node["metadata"]["labels"][key].as_str();
            let own = self.pods.iter().filter(|(other, _)| other.workload == pod.workload);
            let own: Vec<_> = own.map(|(_, node)| domain(node)).collect();
            let domains: Vec<_> = feasible.iter().map(|node| domain(node)).collect();
            let weight = ((HashSet::<_>::from_iter(&domains).len() + 2) as f64).ln();
            for (crowding, domain) in crowdings.iter_mut().zip(&domains).filter(|(_, domain)| domain.is_some()) {
                *crowding += own.iter().filter(|other| *other == domain).count() as f64 * weight + max_skew - 1.0;
            }
        }
        crowdings.into_iter().map(|crowding| crowding.round() as i64).collect()
    }

    /// How many pods near each node must be near this one.
    fn pulls(&self, pod: &Pod<'a>, feasible: &[&'a Value]) -> Vec<i64> {
        let mut pulls = vec![0; feasible.len()];
        for (other, at) in &self.pods {
            let Some(term) = other.term("podAffinity").filter(|term| pod.is_selected_by(term, other)) else { continue };
            let domain = label(at, &term["topologyKey"]);
            for (pull, node) in pulls.iter_mut().zip(feasible) {
                *pull += i64::from(!domain.is_null() && domain == label(node, &term["topologyKey"]));
            }
        }
        pulls
    }

    fn score_of_resources(&self, pod: &Pod<'a>, node: &'a Value) -> i64 {
        let size = |resource| amount(&node["status"]["allocatable"][resource], resource);
        let left = |resource, usual| {
            ((size(resource) - self.used(pod, node, resource, usual)).max(0.0) * 100.0 / size(resource)) as i64
        };
        let share = |resource| (self.used(pod, node, resource, 0.0) / size(resource)).min(1.0);
        let balance =
            if pod.request("cpu") > 0.0 { (1.0 - (share("cpu") - share("memory")).abs() / 2.0) * 100.0 } else { 0.0 };
        (left("cpu", 100.0) + left("memory", USUAL_MEMORY)) / 2 + balance as i64
    }

    /// By those of the stock scores that `case` can bring into play. A drill's replacements go to the least allocated.
    fn best(&self, pod: &Pod<'a>, feasible: &[&'a Value]) -> Option<&'a Value> {
        let (crowdings, pulls) = (self.crowdings(pod, feasible), self.pulls(pod, feasible));
        let (least, most) = (crowdings.iter().min()?, crowdings.iter().max()?);
        let (weakest, strongest) = (pulls.iter().min()?, pulls.iter().max()?);
        let score = |at: usize| {
            let taint = &feasible[at]["spec"]["taints"][0];
            let is_shunned = taint["effect"] == "PreferNoSchedule"
                && !items(&pod.spec["tolerations"]).iter().any(|own| covers(own, taint));
            let spread = if pod.spec["topologySpreadConstraints"].is_null() {
                100 * (most + least - crowdings[at]) / most
            } else {
                0
            };
            let affinity = (100 * (pulls[at] - weakest)).checked_div(strongest - weakest).unwrap_or(0);
            2 * (spread + affinity) + self.score_of_resources(pod, feasible[at]) - 300 * i64::from(is_shunned)
        };
        let rank = |&at: &usize| {
            (if self.lost.is_empty() { -score(at) } else { 0 }, self.fullness(pod, feasible[at]).to_bits())
        };
        (0..feasible.len()).min_by_key(rank).map(|at| feasible[at])
    }

    /// The nodes that the replica fits on, and its claim.
    fn feasible(&mut self, workload: &'a Value, replica: usize) -> (Vec<&'a Value>, Option<usize>) {
        let (pod, name) = (pod_of(workload), workload["metadata"]["name"].as_str().unwrap());
        let own = workload["spec"]["volumeClaimTemplates"]
            .get(0)
            .map(|template| self.claim(format!("{name}-{replica}"), &template["spec"]));
        let claim = own.or(self.claims.iter().position(|claim| claim.name == name));
        let nodes = if pod.is_daemon { &self.nodes[replica..=replica] } else { &self.nodes[..] };
        (nodes.iter().copied().filter(|node| self.fits(&pod, claim, node)).collect(), claim)
    }

    fn put(&mut self, pod: Pod<'a>, claim: Option<usize>, node: &'a Value) {
        claim.into_iter().for_each(|claim| self.bind(claim, Some(node)));
        self.pods.push((pod, node));
    }

    /// Tries every pod next, on every node.
    fn can_place(&self, applied: &[Applied<'a>], seen: &mut HashSet<Vec<String>>) -> bool {
        let mut state: Vec<_> = self.pods.iter().map(|(pod, node)| format!("{:?} {:p}", pod.workload, *node)).collect();
        state.extend(
            self.claims.iter().map(|claim| format!("{} {:?}", claim.name, claim.volume.map(std::ptr::from_ref))),
        );
        state.sort();
        if !seen.insert(state) {
            return false;
        }
        for (at, (workload, _, pending)) in applied.iter().enumerate() {
            for &replica in pending.iter().take(if pod_of(workload).is_daemon { usize::MAX } else { 1 }) {
                let (mut cluster, mut rest) = (self.clone(), applied.to_vec());
                rest[at].2.retain(|&other| other != replica);
                let (nodes, claim) = cluster.feasible(workload, replica);
                for node in nodes {
                    let mut next = cluster.clone();
                    next.put(pod_of(workload), claim, node);
                    if next.can_place(&rest, seen) {
                        return true;
                    }
                }
            }
        }
        applied.iter().all(|(.., pending)| pending.is_empty())
    }

    /// Places what it can of the pending replicas: ordinals, or a DaemonSet's nodes.
    fn place(&mut self, workload: &'a Value, pending: &mut Vec<usize>) {
        let pod = pod_of(workload);
        for replica in pending.clone() {
            let (feasible, claim) = self.feasible(workload, replica);
            match self.best(&pod, &feasible) {
                Some(node) => {
                    self.put(pod, claim, node);
                    pending.retain(|&other| other != replica);
                }
                None if pod.is_daemon => {}
                None => break,
            }
        }
    }

    /// Tries what is pending again, until that places nothing.
    fn retry(&mut self, applied: &mut [Applied<'a>]) {
        let mut pods_before = 0;
        while self.pods.len() > std::mem::replace(&mut pods_before, self.pods.len()) {
            applied.iter_mut().for_each(|(object, _, pending)| self.place(object, pending));
        }
    }
}

/// A workload, the pods that it wants, and those that are pending.
type Applied<'a> = (&'a Value, usize, Vec<usize>);

fn is_on(volume: &Value, node: &Value) -> bool {
    volume["spec"]["nodeAffinity"]["required"]["nodeSelectorTerms"][0]["matchExpressions"][0]["values"][0]
        == node["metadata"]["name"]
}

fn pod_of(workload: &Value) -> Pod<'_> {
    let template = &workload["spec"]["template"];
    Pod {
        app: &template["metadata"]["labels"]["app"],
        spec: &template["spec"],
        is_in_default: true,
        is_daemon: workload["kind"] == "DaemonSet",
        workload: workload["metadata"]["name"].as_str(),
    }
}

/// With `places` off, every pod is left pending.
fn apply(case: &Value, places: bool) -> (Cluster<'_>, Vec<Applied<'_>>) {
    let of_kind = |kind: &'static str| items(&case["cluster"]).iter().filter(move |object| object["kind"] == kind);
    let mut cluster = Cluster {
        nodes: of_kind("Node").collect(),
        free_volumes: of_kind("PersistentVolume").collect(),
        ..Cluster::default()
    };
    cluster.nodes.sort_by_key(|node| node["metadata"]["name"].as_str());
    for running in of_kind("Pod").filter(|pod| pod["status"]["phase"] == "Running") {
        let (metadata, spec) = (&running["metadata"], &running["spec"]);
        let node = of_kind("Node").find(|node| node["metadata"]["name"] == spec["nodeName"]).unwrap();
        cluster.pods.push((
            Pod {
                app: &metadata["labels"]["app"],
                spec,
                is_in_default: metadata["namespace"] == "default",
                is_daemon: false,
                workload: None,
            },
            node,
        ));
    }
    let mut applied = Vec::new();
    for object in items(&case["workloads"]) {
        if object["kind"] == "PersistentVolumeClaim" {
            cluster.claim(object["metadata"]["name"].as_str().unwrap().to_owned(), &object["spec"]);
            continue;
        }
        let pod = pod_of(object);
        let mut pending: Vec<_> = match object["spec"]["replicas"].as_u64() {
            Some(count) => (0..count as usize).collect(),
            None => (0..cluster.nodes.len())
                .filter(|&node| pod.selects(cluster.nodes[node]) && pod.tolerates(cluster.nodes[node]))
                .collect(),
        };
        let wanted = pending.len();
        if places {
            cluster.place(object, &mut pending);
        }
        applied.push((object, wanted, pending));
    }
    if places {
        cluster.retry(&mut applied);
    }
    (cluster, applied)
}

/// For each workload, the pods wanted and placed.
pub fn schedule(case: &Value) -> Vec<[usize; 2]> {
    apply(case, true).1.into_iter().map(|(_, wanted, pending)| [wanted, wanted - pending.len()]).collect()
}

/// Whether brute force finds a node for every pod. None if there are more pods than `most`.
pub fn has_a_placement(case: &Value, most: usize) -> Option<bool> {
    let (cluster, applied) = apply(case, false);
    let pods: usize = applied.iter().map(|(_, wanted, _)| wanted).sum();
    (pods <= most).then(|| cluster.can_place(&applied, &mut HashSet::new()))
}

/// For each node in turn, played on a copy of the whole cluster: the pods before and after of each workload that was there.
pub fn drill(case: &Value) -> Vec<Vec<[usize; 2]>> {
    let (standing, applied) = apply(case, true);
    let lose = |lost: &Value| {
        let mut cluster = Cluster { lost: vec![lost["metadata"]["name"].as_str().unwrap()], ..standing.clone() };
        let count = |cluster: &Cluster, object: &Value, is_lost: bool| {
            let own = cluster.pods.iter().filter(|(pod, _)| pod.workload == pod_of(object).workload);
            own.filter(|(_, node)| cluster.is_lost(node) == is_lost).count()
        };
        let services = applied.iter().map(|(object, ..)| *object).filter(|object| object["kind"] != "DaemonSet");
        let hit: Vec<_> = services.filter(|object| count(&cluster, object, true) > 0).collect();
        let mut replacements: Vec<_> = (hit.iter())
            .filter(|object| object["kind"] == "Deployment" && !pod_of(object).tolerates_everything())
            .map(|&object| (object, 0, Vec::from_iter(0..count(&cluster, object, true))))
            .collect();
        cluster.retry(&mut replacements);
        hit.into_iter().map(|object| [count(&standing, object, false), count(&cluster, object, false)]).collect()
    };
    items(&case["cluster"]).iter().filter(|object| object["kind"] == "Node").map(lose).collect()
}
