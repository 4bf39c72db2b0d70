//! What is on each node so far. A trial notes what it changes, and takes it back.

use std::sync::Arc;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::claims::Claims;
use super::directory::Directory;
use super::index::{Index, NodeSet};
use super::obstacle::Holder;
use super::ranking::{
    Load, Ranking, Use, {self},
};
use super::room::Room;
use crate::model::{Disk, HostPort, Mount, Pod, RunningPod, WorkloadId};
use crate::source::Text;

/// Pods of one template, which other pods' rules cannot tell apart.
pub struct Family {
    pub holder: Holder,
    pub namespace: Text,
    pub pod: Arc<Pod>,
    pub is_terminating: bool,
    /// The id of the listed workload that they belong to.
    pub workload: Option<WorkloadId>,
    /// The node of each.
    pub nodes: Vec<u32>,
}

#[derive(Clone, Default)]
pub struct Occupancy {
    /// Each with the family that holds it.
    pub ports: Vec<(HostPort, usize)>,
    pub disks: Vec<Disk>,
    pub claims: Vec<usize>,
}

/// What a pod takes of a node.
pub struct Needs {
    /// By index into `State::rooms`.
    pub units: Vec<(usize, i64)>,
    pub load: Load,
}

/// A change, with what it replaced.
enum Change {
    Family,
    Pod { family: usize, node: usize, used: Use },
    Free { resource: usize, node: usize, free: i64 },
    Port { number: u16, kind: usize, node: usize },
    Attachment { node: usize },
}

pub struct State<'a> {
    index: &'a Index<'a>,
    /// By resource. The first is `pods`.
    pub rooms: IndexMap<Text, Room, foldhash::fast::RandomState>,
    pub nodes: Vec<Occupancy>,
    /// By number: each protocol and address that it is bound with, and where.
    pub ports: HashMap<u16, Vec<(HostPort, NodeSet)>>,
    /// By the id of a disk: the node of each pod that uses it.
    pub disks: HashMap<Text, Vec<usize>>,
    pub families: Vec<Family>,
    /// The families by their labels, and by what they repel.
    pub labelled: Directory,
    pub repelling: Directory,
    pub claims: Claims<'a>,
    pub ranking: Ranking<'a>,
    trial: Option<Vec<Change>>,
}

impl<'a> State<'a> {
    /// The cluster with those of its pods that pass `keep`, and the claims that precede every workload.
    pub fn new(index: &'a Index<'a>, keep: impl Fn(&RunningPod) -> bool) -> Self {
        let mut state = Self {
            index,
            rooms: IndexMap::default(),
            nodes: vec![Occupancy::default(); index.rank.len()],
            ports: HashMap::default(),
            disks: HashMap::default(),
            families: Vec::new(),
            labelled: Directory::default(),
            repelling: Directory::default(),
            claims: Claims::new(index),
            ranking: Ranking::new(index),
            trial: None,
        };
        state.resource(&"pods".into());
        state.admit_claims(0);
        let mut families = HashMap::default();
        for (position, running) in index.cluster.pods.iter().enumerate().filter(|(_, running)| keep(running)) {
            let (family, needs) = families.entry((running.template, running.is_terminating)).or_insert_with(|| {
                let family = state.add_family(Family {
                    holder: Holder::RunningPod(position),
                    namespace: running.namespace.clone(),
                    pod: running.pod.clone(),
                    is_terminating: running.is_terminating,
                    workload: running.kept_by.clone(),
                    nodes: Vec::new(),
                });
                (family, state.needs(&running.pod))
            });
            let mut claims = Vec::new();
            for mount in &running.pod.mounts {
                if let Mount::Claim(claim) = mount {
                    claims.extend(state.claims.find(&running.namespace, &claim.name));
                }
            }
            state.add_pod(*family, needs, running.node, &claims);
        }
        state
    }

    /// Creates the claims that are applied just before the workload of this index.
    pub fn admit_claims(&mut self, workload: usize) {
        let claims = &self.index.cluster.storage.claims;
        let arriving = &claims[claims.partition_point(|claim| claim.arrives_before < workload)..];
        arriving
            .iter()
            .take_while(|claim| claim.arrives_before == workload)
            .for_each(|claim| _ = self.claims.add(claim.clone()));
    }

    fn resource(&mut self, name: &Text) -> usize {
        let known = self.rooms.get_index_of(name);
        known.unwrap_or_else(|| self.rooms.insert_full(name.clone(), Room::new(&self.index.cluster.nodes, name)).0)
    }

    fn needs(&mut self, pod: &Pod) -> Needs {
        let requests = pod.requests.iter().map(|request| (self.resource(&request.resource), request.units()));
        Needs { units: std::iter::once((0, 1)).chain(requests).collect(), load: ranking::load(pod) }
    }

    /// The needs of a pod that is to be placed. From now on, the rooms know which nodes lack them.
    pub fn watched_needs(&mut self, pod: &Pod) -> Needs {
        let needs = self.needs(pod);
        needs.units.iter().for_each(|&(resource, units)| self.rooms[resource].watch(units));
        needs
    }

    pub fn add_family(&mut self, family: Family) -> usize {
        let number = self.families.len();
        self.labelled.add_pod(number, &family.namespace, &family.pod.labels, &self.index.interests);
        family.pod.anti_affinity.iter().for_each(|term| self.repelling.add_term(number, term, &family.namespace));
        self.families.push(family);
        note(&mut self.trial, Change::Family);
        number
    }

    pub fn add_pod(&mut self, family: usize, needs: &Needs, node: usize, claims: &[usize]) {
        for &(resource, units) in &needs.units {
            let free = self.rooms[resource].free(node);
            self.rooms[resource].set_free(node, free.saturating_sub(units));
            note(&mut self.trial, Change::Free { resource, node, free });
        }
        let used = self.ranking.use_of(node);
        self.ranking.set_use(node, Use { load: [0, 1].map(|at| used.load[at] + needs.load[at]), pods: used.pods + 1 });
        note(&mut self.trial, Change::Pod { family, node, used });
        let (members, occupancy) = (&mut self.families[family], &mut self.nodes[node]);
        members.nodes.push(node as u32);
        for port in &members.pod.ports {
            occupancy.ports.push((port.clone(), family));
            let kinds = self.ports.entry(port.number).or_default();
            let known = kinds.iter().position(|(own, _)| own.protocol == port.protocol && own.address == port.address);
            let kind = known.unwrap_or(kinds.len());
            kinds.extend(known.is_none().then(|| (port.clone(), self.index.none())));
            if !kinds[kind].1.put(node) {
                note(&mut self.trial, Change::Port { number: port.number, kind, node });
            }
        }
        for disk in &members.pod.disks {
            occupancy.disks.push(disk.clone());
            self.disks.entry(disk.id.name.clone()).or_default().push(node);
        }
        for &claim in claims {
            self.claims.add_user(claim);
            if !occupancy.claims.contains(&claim) {
                occupancy.claims.push(claim);
                note(&mut self.trial, Change::Attachment { node });
            }
        }
    }

    pub fn begin_trial(&mut self) {
        self.trial = Some(Vec::new());
        self.claims.begin_trial();
    }

    /// Takes back all that was added since the trial began.
    pub fn end_trial(&mut self) {
        self.claims.end_trial();
        for change in self.trial.take().into_iter().flatten().rev() {
            match change {
                Change::Family => {
                    self.families.pop();
                    self.labelled.remove_last(self.families.len());
                    self.repelling.remove_last(self.families.len());
                }
                Change::Pod { family, node, used } => {
                    self.ranking.set_use(node, used);
                    let (members, occupancy) = (&mut self.families[family], &mut self.nodes[node]);
                    members.nodes.pop();
                    occupancy.ports.truncate(occupancy.ports.len() - members.pod.ports.len());
                    for disk in occupancy.disks.drain(occupancy.disks.len() - members.pod.disks.len()..) {
                        self.disks.get_mut(&disk.id.name).and_then(Vec::pop);
                    }
                }
                Change::Free { resource, node, free } => self.rooms[resource].set_free(node, free),
                Change::Port { number, kind, node } => self.ports.entry(number).or_default()[kind].1.remove(node),
                Change::Attachment { node } => _ = self.nodes[node].claims.pop(),
            }
        }
    }
}

pub fn note<T>(trial: &mut Option<Vec<T>>, change: T) {
    if let Some(changes) = trial {
        changes.push(change);
    }
}
