//! What is on each node so far.

use std::sync::Arc;

use indexmap::IndexMap;

use super::claims::Claims;
use crate::model::{Amount, Cluster, Disk, HostPort, Mount, Named, Pod, RunningPod};
use crate::source::Text;

/// Pods of one template, which other pods' rules cannot tell apart.
#[derive(Clone)]
pub struct Family {
    pub name: Named,
    pub namespace: Text,
    pub pod: Arc<Pod>,
    pub is_terminating: bool,
    /// The id of the listed workload that they belong to.
    pub workload: Option<Text>,
    /// The node of each.
    pub nodes: Vec<u32>,
}

#[derive(Clone, Default)]
pub struct Occupancy {
    /// Each with the family that holds it.
    pub ports: Vec<(HostPort, usize)>,
    pub disks: Vec<Disk>,
    pub claims: Vec<usize>,
    /// What scoring counts as used.
    scored: [f64; 2],
}

#[derive(Clone)]
pub struct State<'a> {
    cluster: &'a Cluster,
    /// By resource, then by node. The first is `pods`.
    pub free: IndexMap<Text, Vec<i64>>,
    pub nodes: Vec<Occupancy>,
    pub families: Vec<Family>,
    pub claims: Claims<'a>,
    /// By node: one over its CPU and memory, or None if they are not known.
    shares: Vec<Option<[f64; 2]>>,
}

/// The room of a node whose size is not known.
const UNLIMITED: i64 = i64::MAX / 2;

/// A pod's CPU and memory for scoring, where the scheduler takes no request for a small one.
pub fn scored(pod: &Pod) -> [f64; 2] {
    [("cpu", 100), ("memory", 200 << 20)]
        .map(|(resource, usual)| Amount::of(&pod.requests, resource).map_or(usual, Amount::units) as f64)
}

impl<'a> State<'a> {
    /// The cluster with those of its pods that pass `keep`, and the claims that precede every workload.
    pub fn new(cluster: &'a Cluster, keep: impl Fn(&RunningPod) -> bool) -> Self {
        let share = |room: &Vec<Amount>| {
            ["cpu", "memory"].map(|name| 1.0 / Amount::of(room, name).map_or(1, Amount::units).max(1) as f64)
        };
        let mut state = Self {
            cluster,
            free: IndexMap::new(),
            nodes: vec![Occupancy::default(); cluster.nodes.len()],
            families: Vec::new(),
            claims: Claims::new(&cluster.storage, cluster.is_complete),
            shares: cluster.nodes.iter().map(|node| node.room.as_ref().map(share)).collect(),
        };
        state.resource(&"pods".into());
        state.admit_claims(0);
        let mut families = foldhash::HashMap::default();
        for running in cluster.pods.iter().filter(|running| keep(running)) {
            let key = (Arc::as_ptr(&running.pod), &running.namespace, running.is_terminating);
            let (family, needs) = families.entry(key).or_insert_with(|| {
                let RunningPod { name, namespace, pod, is_terminating, kept_by: workload, .. } = running.clone();
                (
                    state.add_family(Family { name, namespace, pod, is_terminating, workload, nodes: Vec::new() }),
                    state.needs(&running.pod),
                )
            });
            let claim = |mount: &Mount| {
                if let Mount::Claim(claim) = mount { state.claims.find(&running.namespace, &claim.name) } else { None }
            };
            let claims: Vec<_> = running.pod.mounts.iter().filter_map(claim).collect();
            state.add_pod(*family, needs, running.node, &claims);
        }
        state
    }

    /// Creates the claims that are applied just before the workload of this index.
    pub fn admit_claims(&mut self, workload: usize) {
        let claims = &self.cluster.storage.claims;
        let arriving = &claims[claims.partition_point(|claim| claim.arrives_before < workload)..];
        arriving
            .iter()
            .take_while(|claim| claim.arrives_before == workload)
            .for_each(|claim| _ = self.claims.add(claim.clone()));
    }

    fn resource(&mut self, name: &Text) -> usize {
        let room = |room: &Vec<Amount>| Amount::of(room, name).map_or(0, Amount::units);
        let entry = self.free.entry(name.clone());
        let index = entry.index();
        entry.or_insert_with(|| {
            self.cluster.nodes.iter().map(|node| node.room.as_ref().map_or(UNLIMITED, room)).collect()
        });
        index
    }

    /// What a pod takes of a node, by index into `free`.
    pub fn needs(&mut self, pod: &Pod) -> Vec<(usize, i64)> {
        std::iter::once((0, 1))
            .chain(pod.requests.iter().map(|request| (self.resource(&request.resource), request.units())))
            .collect()
    }

    pub fn add_family(&mut self, family: Family) -> usize {
        self.families.push(family);
        self.families.len() - 1
    }

    pub fn add_pod(&mut self, family: usize, needs: &[(usize, i64)], node: usize, claims: &[usize]) {
        for &(resource, units) in needs {
            self.free[resource][node] = self.free[resource][node].saturating_sub(units);
        }
        let (members, occupancy) = (&mut self.families[family], &mut self.nodes[node]);
        members.nodes.push(node as u32);
        occupancy.ports.extend(members.pod.ports.iter().map(|port| (port.clone(), family)));
        occupancy.disks.extend(members.pod.disks.iter().cloned());
        let [cpu, memory] = scored(&members.pod);
        occupancy.scored = [occupancy.scored[0] + cpu, occupancy.scored[1] + memory];
        for &claim in claims {
            self.claims.states[claim].users += 1;
            occupancy.claims.extend((!occupancy.claims.contains(&claim)).then_some(claim));
        }
    }

    /// How full the node would be with one more such pod; lower is better. Without a size, its number of pods.
    pub fn fullness(&self, node: usize, [cpu, memory]: [f64; 2]) -> u64 {
        let used = self.nodes[node].scored;
        match self.shares[node] {
            // The bits of positive floats sort as the floats do.
            Some(share) => ((used[0] + cpu) * share[0] + (used[1] + memory) * share[1]).to_bits(),
            None => (UNLIMITED - self.free[0][node]) as u64,
        }
    }
}
