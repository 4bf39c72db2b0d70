//! The volumes that name no claim, sorted so that a claim finds the best free one without trying them all.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;

use crate::model::{Claim, Mismatch, Phase, Volume};
use crate::placement::index::{Index, NodeSet};

/// A volume, which sorts by its name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry<'a> {
    name: &'a str,
    volume: usize,
}

type Volumes<'a> = BTreeSet<Entry<'a>>;

/// Volumes that differ only in their names, labels and nodes.
struct Group<'a> {
    sample: &'a Volume,
    free: Volumes<'a>,
    /// The nodes that can use a free volume of the group.
    served: NodeSet,
}

pub struct FreeVolumes<'a> {
    index: &'a Index<'a>,
    groups: Vec<Group<'a>>,
    /// By volume. None for one that is never free.
    group_of: Vec<Option<usize>>,
    /// The free volumes by `Index::volume_topologies`, then by group. An empty set is removed.
    by_topology: Vec<BTreeMap<usize, Volumes<'a>>>,
    /// By node: the topologies that it is in.
    topologies_at: Vec<Vec<usize>>,
}

impl<'a> FreeVolumes<'a> {
    pub fn new(index: &'a Index<'a>) -> Self {
        let volumes = &index.cluster.storage.volumes;
        let mut groups = IndexMap::new();
        let mut group_of = Vec::with_capacity(volumes.len());
        for volume in volumes {
            if volume.claim_ref.is_some() || volume.phase == Phase::Spent {
                group_of.push(None);
                continue;
            }
            let terms = &volume.terms;
            let classes = (volume.class(), terms.attributes_class_name());
            let entry = groups.entry((classes, terms.size.value, &terms.access_modes.value, terms.is_block.value));
            group_of.push(Some(entry.index()));
            entry.or_insert_with(|| Group { sample: volume, free: Volumes::new(), served: index.none() });
        }

        let mut topologies_at = vec![Vec::new(); index.node_count()];
        for (topology, nodes) in index.volume_topologies.iter().enumerate() {
            for node in nodes.ones() {
                topologies_at[node].push(topology);
            }
        }

        let mut free_volumes = Self {
            index,
            groups: groups.into_values().collect(),
            group_of,
            by_topology: vec![BTreeMap::new(); index.volume_topologies.len()],
            topologies_at,
        };
        for volume in 0..volumes.len() {
            free_volumes.put(volume);
        }
        free_volumes
    }

    fn entry(&self, volume: usize) -> Entry<'a> {
        Entry { name: &self.index.cluster.storage.volumes[volume].name.name, volume }
    }

    pub fn put(&mut self, volume: usize) {
        let Some(group) = self.group_of[volume] else { return };
        let entry = self.entry(volume);
        let topology = self.index.topology_of_volume[volume];
        self.by_topology[topology].entry(group).or_default().insert(entry);
        self.groups[group].free.insert(entry);
        self.groups[group].served.union_with(&self.index.volume_topologies[topology]);
    }

    pub fn take(&mut self, volume: usize) {
        let Some(group) = self.group_of[volume] else { return };
        let entry = self.entry(volume);
        let topology = self.index.topology_of_volume[volume];
        self.groups[group].free.remove(&entry);
        let Some(volumes) = self.by_topology[topology].get_mut(&group) else { return };
        volumes.remove(&entry);
        if !volumes.is_empty() {
            return;
        }
        // That was the group's last volume for these nodes, unless another topology has some of them too.
        self.by_topology[topology].remove(&group);
        for node in self.index.volume_topologies[topology].ones() {
            let has_more = self.topologies_at[node].iter().any(|&other| self.by_topology[other].contains_key(&group));
            self.groups[group].served.set(node, has_more);
        }
    }

    /// Whether the group's volumes suit the claim, but for their labels.
    fn may_suit(&self, group: usize, claim: &Claim) -> bool {
        let class = self.index.cluster.storage.class_name(claim);
        self.groups[group].sample.mismatches(claim, class).all(|mismatch| mismatch == Mismatch::Selector)
    }

    /// The first of `volumes`, which are of `group`, that suits the claim.
    fn first_in(&self, group: usize, volumes: &Volumes, claim: &Claim, passed_over: &[usize]) -> Option<usize> {
        if !self.may_suit(group, claim) {
            return None;
        }
        let storage = &self.index.cluster.storage;
        let suits = |volume: usize| storage.volumes[volume].suits(claim, storage.class_name(claim));
        volumes.iter().map(|entry| entry.volume).find(|&volume| !passed_over.contains(&volume) && suits(volume))
    }

    /// The first free volume of each group that suits the claim.
    pub fn offers(&self, claim: &Claim) -> impl Iterator<Item = usize> {
        self.groups.iter().enumerate().filter_map(|(number, group)| self.first_in(number, &group.free, claim, &[]))
    }

    /// The smallest free volume that suits the claim and that the node can use, ties by name.
    pub fn smallest_at(&self, node: usize, claim: &Claim, passed_over: &[usize]) -> Option<usize> {
        let groups = self.topologies_at[node].iter().flat_map(|&topology| &self.by_topology[topology]);
        let offers = groups.filter_map(|(&group, volumes)| self.first_in(group, volumes, claim, passed_over));
        offers.min_by_key(|&volume| (self.index.cluster.storage.volumes[volume].terms.size.value, self.entry(volume)))
    }

    /// The nodes that can use a free volume which suits the claim, its selector aside.
    pub fn serving(&self, claim: &Claim) -> NodeSet {
        let mut nodes = self.index.none();
        for (number, group) in self.groups.iter().enumerate() {
            if self.may_suit(number, claim) {
                nodes.union_with(&group.served);
            }
        }
        nodes
    }
}
