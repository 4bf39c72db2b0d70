//! What is on each node so far. A trial records what it changes, and takes it back.

use std::sync::Arc;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::claims::Claims;
use super::index::{Index, NodeSet};
use super::label_index::LabelIndex;
use super::obstacle::Holder;
use super::ranking::{Load, Ranking, Usage};
use super::resource::Resource;
use super::undo_log::UndoLog;
use crate::model::{Disk, HostPort, Pod, RunningPod, WorkloadId};
use crate::source::Text;

/// Every pod takes one of its node's `pods`, which is the first of `State::resources`.
const ONE_POD: Request = Request { resource: 0, units: 1 };

/// Pods of one template, which other pods' rules cannot tell apart.
pub struct PodSet {
    pub holder: Holder,
    pub namespace: Text,
    pub pod: Arc<Pod>,
    pub is_terminating: bool,
    /// The id of the listed workload that the pods belong to.
    pub workload: Option<WorkloadId>,
    /// The node of each pod.
    pub nodes: Vec<u32>,
}

/// What the pods on one node hold.
#[derive(Clone, Default)]
pub struct NodeInfo {
    /// Each port, with the pod set that holds it.
    pub ports: Vec<(HostPort, usize)>,
    pub disks: Vec<Disk>,
    pub claims: Vec<usize>,
}

/// A host port of one protocol and address, and the nodes on which it is taken.
pub struct UsedPort {
    pub port: HostPort,
    pub nodes: NodeSet,
}

#[derive(Clone, Copy)]
pub struct Request {
    /// An index into `State::resources`.
    pub resource: usize,
    pub units: i64,
}

/// What a pod takes of a node.
pub struct Requests {
    pub each: Vec<Request>,
    /// The same, as scoring sees it.
    pub load: Load,
}

/// A change, with what it replaced.
enum Change {
    PodSet,
    Pod { pod_set: usize, node: usize, usage: Usage },
    Free { resource: usize, node: usize, free: i64 },
    Port { number: u16, position: usize, node: usize, was_taken: bool },
    Attachment { node: usize },
    Eviction { pod_set: usize, position: usize, node: usize, usage: Usage, info: Box<NodeInfo> },
}

pub struct State<'a> {
    index: &'a Index<'a>,
    /// By name.
    pub resources: IndexMap<Text, Resource, foldhash::fast::RandomState>,
    pub nodes: Vec<NodeInfo>,
    /// By port number.
    pub ports: HashMap<u16, Vec<UsedPort>>,
    /// By the id of a disk: the node of each pod that uses it.
    pub disks: HashMap<Text, Vec<usize>>,
    pub pod_sets: Vec<PodSet>,
    pub pod_sets_by_label: LabelIndex,
    /// The pod sets by the labels that their anti-affinity selects.
    pub pod_sets_by_anti_affinity: LabelIndex,
    pub claims: Claims<'a>,
    pub ranking: Ranking<'a>,
    trial: UndoLog<Change>,
}

impl<'a> State<'a> {
    /// The cluster with those of its pods that pass `keep`, and the claims that precede every workload.
    pub fn new(index: &'a Index<'a>, keep: impl Fn(&RunningPod) -> bool) -> Self {
        let mut state = Self {
            index,
            resources: IndexMap::default(),
            nodes: vec![NodeInfo::default(); index.node_count()],
            ports: HashMap::default(),
            disks: HashMap::default(),
            pod_sets: Vec::new(),
            pod_sets_by_label: LabelIndex::default(),
            pod_sets_by_anti_affinity: LabelIndex::default(),
            claims: Claims::new(index),
            ranking: Ranking::new(index),
            trial: UndoLog::new(),
        };
        state.resource_index(&"pods".into());
        state.admit_claims(0);
        state.add_running_pods(keep);
        state
    }

    fn add_running_pods(&mut self, keep: impl Fn(&RunningPod) -> bool) {
        let mut by_template = HashMap::default();
        for (position, running) in self.index.cluster.pods.iter().enumerate() {
            if !keep(running) {
                continue;
            }
            let (pod_set, requests) =
                by_template.entry((running.template, running.is_terminating)).or_insert_with(|| {
                    let pod_set = self.add_pod_set(PodSet {
                        holder: Holder::RunningPod(position),
                        namespace: running.namespace.clone(),
                        pod: running.pod.clone(),
                        is_terminating: running.is_terminating,
                        workload: running.kept_by.clone(),
                        nodes: Vec::new(),
                    });
                    (pod_set, self.requests(&running.pod))
                });
            let claims = self.claims.named_by(&running.namespace, &running.pod);
            self.add_pod(*pod_set, requests, running.node, &claims);
        }
    }

    pub fn admit_all_claims(&mut self) {
        for claim in &self.index.cluster.storage.claims {
            self.claims.add(claim.clone());
        }
    }

    /// Creates the claims that are applied just before the workload of this index.
    pub fn admit_claims(&mut self, workload: usize) {
        let claims = &self.index.cluster.storage.claims;
        let first = claims.partition_point(|claim| claim.arrives_before < workload);
        for claim in claims[first..].iter().take_while(|claim| claim.arrives_before == workload) {
            self.claims.add(claim.clone());
        }
    }

    /// Starts to track the resource, if no pod has requested it before.
    fn resource_index(&mut self, name: &Text) -> usize {
        if let Some(known) = self.resources.get_index_of(name) {
            return known;
        }
        self.resources.insert(name.clone(), Resource::new(self.index.nodes.allocatable(name)));
        self.resources.len() - 1
    }

    fn requests(&mut self, pod: &Pod) -> Requests {
        let mut each = Vec::with_capacity(1 + pod.requests.len());
        each.push(ONE_POD);
        for request in &pod.requests {
            each.push(Request { resource: self.resource_index(&request.resource), units: request.units() });
        }
        Requests { each, load: Load::requested(pod) }
    }

    /// The requests of a pod that is to be placed. From now on, each resource knows which nodes lack them.
    pub fn watched_requests(&mut self, pod: &Pod) -> Requests {
        let requests = self.requests(pod);
        for request in &requests.each {
            self.resources[request.resource].watch(request.units);
        }
        requests
    }

    pub fn add_pod_set(&mut self, set: PodSet) -> usize {
        let number = self.pod_sets.len();
        self.pod_sets_by_label.add_pod(number, &set.namespace, &set.pod.labels, &self.index.selected_labels);
        for term in &set.pod.anti_affinity {
            self.pod_sets_by_anti_affinity.add_term(number, term, &set.namespace);
        }
        self.pod_sets.push(set);
        self.trial.record(Change::PodSet);
        number
    }

    pub fn add_pod(&mut self, pod_set: usize, requests: &Requests, node: usize, claims: &[usize]) {
        for &Request { resource, units } in &requests.each {
            self.take(resource, node, units);
        }
        let usage = self.ranking.usage(node);
        self.ranking.set_usage(node, usage.with_pod(requests.load));
        self.pod_sets[pod_set].nodes.push(node as u32);
        self.trial.record(Change::Pod { pod_set, node, usage });
        self.take_ports(pod_set, node);
        self.attach_volumes(pod_set, node, claims);
    }

    fn take(&mut self, resource: usize, node: usize, units: i64) {
        let free = self.resources[resource].free(node);
        self.resources[resource].set_free(node, free.saturating_sub(units));
        self.trial.record(Change::Free { resource, node, free });
    }

    /// Takes one pod of a set of running pods off the node.
    pub fn evict(&mut self, pod_set: usize, node: usize) {
        let set = &mut self.pod_sets[pod_set];
        let Some(position) = set.nodes.iter().position(|&own| own as usize == node) else { return };
        set.nodes.remove(position);
        let (pod, claims) = (set.pod.clone(), self.claims.named_by(&set.namespace, &set.pod));
        let (usage, info) = (self.ranking.usage(node), Box::new(self.nodes[node].clone()));
        self.trial.record(Change::Eviction { pod_set, position, node, usage, info });

        let requests = self.requests(&pod);
        for &Request { resource, units } in &requests.each {
            self.take(resource, node, -units);
        }
        self.ranking.set_usage(node, usage.without_pod(requests.load));
        let info = &mut self.nodes[node];
        info.ports.retain(|&(_, holder)| holder != pod_set);
        info.disks.retain(|used| pod.disks.iter().all(|own| own.id.name != used.id.name));
        info.claims.retain(|claim| !claims.contains(claim));
        for claim in claims {
            self.claims.remove_user(claim);
        }
        for port in &pod.ports {
            for (position, used) in self.ports.entry(port.number).or_default().iter_mut().enumerate() {
                if used.port.is_same_as(port) && used.nodes.contains(node) {
                    used.nodes.remove(node);
                    self.trial.record(Change::Port { number: port.number, position, node, was_taken: true });
                }
            }
        }
    }

    fn take_ports(&mut self, pod_set: usize, node: usize) {
        for port in &self.pod_sets[pod_set].pod.ports {
            self.nodes[node].ports.push((port.clone(), pod_set));
            let same_number = self.ports.entry(port.number).or_default();
            let position = match same_number.iter().position(|used| used.port.is_same_as(port)) {
                Some(known) => known,
                None => {
                    same_number.push(UsedPort { port: port.clone(), nodes: self.index.none() });
                    same_number.len() - 1
                }
            };
            let was_taken = same_number[position].nodes.put(node);
            if !was_taken {
                self.trial.record(Change::Port { number: port.number, position, node, was_taken });
            }
        }
    }

    fn attach_volumes(&mut self, pod_set: usize, node: usize, claims: &[usize]) {
        let info = &mut self.nodes[node];
        for disk in &self.pod_sets[pod_set].pod.disks {
            info.disks.push(disk.clone());
            self.disks.entry(disk.id.name.clone()).or_default().push(node);
        }
        for &claim in claims {
            self.claims.add_user(claim);
            if !info.claims.contains(&claim) {
                info.claims.push(claim);
                self.trial.record(Change::Attachment { node });
            }
        }
    }

    pub fn begin_trial(&mut self) {
        self.trial.begin();
        self.claims.begin_trial();
    }

    /// Takes back all that was added since the trial began.
    pub fn end_trial(&mut self) {
        self.claims.end_trial();
        for change in self.trial.end() {
            match change {
                Change::PodSet => {
                    self.pod_sets.pop();
                    self.pod_sets_by_label.remove_last(self.pod_sets.len());
                    self.pod_sets_by_anti_affinity.remove_last(self.pod_sets.len());
                }
                Change::Pod { pod_set, node, usage } => {
                    self.ranking.set_usage(node, usage);
                    self.remove_last_pod(pod_set, node);
                }
                Change::Free { resource, node, free } => self.resources[resource].set_free(node, free),
                Change::Port { number, position, node, was_taken } => {
                    self.ports.entry(number).or_default()[position].nodes.set(node, was_taken);
                }
                Change::Eviction { pod_set, position, node, usage, info } => {
                    self.pod_sets[pod_set].nodes.insert(position, node as u32);
                    self.ranking.set_usage(node, usage);
                    self.nodes[node] = *info;
                }
                Change::Attachment { node } => {
                    self.nodes[node].claims.pop();
                }
            }
        }
    }

    /// The pod was the last to be added, so its ports and disks are the last in every list.
    fn remove_last_pod(&mut self, pod_set: usize, node: usize) {
        let set = &mut self.pod_sets[pod_set];
        let info = &mut self.nodes[node];
        set.nodes.pop();
        info.ports.truncate(info.ports.len() - set.pod.ports.len());
        let first_disk = info.disks.len() - set.pod.disks.len();
        for disk in info.disks.drain(first_disk..) {
            if let Some(nodes) = self.disks.get_mut(&disk.id.name) {
                nodes.pop();
            }
        }
    }
}
