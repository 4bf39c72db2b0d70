//! The volumes that name no claim, sorted so that a claim finds the best free one without trying them all.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;

use super::index::{Index, NodeSet};
use crate::model::{Claim, Mismatch, Phase, Volume};

/// Free volumes, by name.
type Volumes<'a> = BTreeSet<(&'a str, usize)>;

/// Volumes that differ only in their names, labels and nodes.
struct Group<'a> {
    sample: &'a Volume,
    free: Volumes<'a>,
    /// The nodes that can use a free one.
    served: NodeSet,
}

pub struct FreeVolumes<'a> {
    index: &'a Index<'a>,
    groups: Vec<Group<'a>>,
    /// By volume.
    group_of: Vec<Option<usize>>,
    /// By the index's reach, then by group. None is empty.
    by_reach: Vec<BTreeMap<usize, Volumes<'a>>>,
    /// By node: the reaches that it is in.
    reaches_at: Vec<Vec<usize>>,
}

impl<'a> FreeVolumes<'a> {
    pub fn new(index: &'a Index<'a>) -> Self {
        let (volumes, mut kinds) = (&index.cluster.storage.volumes, IndexMap::new());
        let group = |volume: &'a Volume| {
            let terms = &volume.terms;
            (volume.claim_ref.is_none() && volume.phase != Phase::Spent).then(|| {
                let kind = (volume.class(), terms.size.value, &terms.access_modes.value, terms.is_block.value);
                let entry = kinds.entry(kind);
                let group = entry.index();
                entry.or_insert_with(|| Group { sample: volume, free: Volumes::new(), served: index.none() });
                group
            })
        };
        let group_of = volumes.iter().map(group).collect();
        let mut reaches_at = vec![Vec::new(); index.rank.len()];
        for (reach, nodes) in index.reaches.iter().enumerate() {
            nodes.ones().for_each(|node| reaches_at[node].push(reach));
        }
        let by_reach = vec![BTreeMap::new(); index.reaches.len()];
        let mut free_volumes = Self { index, groups: kinds.into_values().collect(), group_of, by_reach, reaches_at };
        (0..volumes.len()).for_each(|volume| free_volumes.put(volume));
        free_volumes
    }

    fn entry(&self, volume: usize) -> (&'a str, usize) {
        (&self.index.cluster.storage.volumes[volume].name.name, volume)
    }

    pub fn put(&mut self, volume: usize) {
        let Some(group) = self.group_of[volume] else { return };
        let (entry, reach) = (self.entry(volume), self.index.reach_of[volume]);
        self.by_reach[reach].entry(group).or_default().insert(entry);
        self.groups[group].free.insert(entry);
        self.groups[group].served.union_with(&self.index.reaches[reach]);
    }

    pub fn take(&mut self, volume: usize) {
        let Some(group) = self.group_of[volume] else { return };
        let (entry, reach) = (self.entry(volume), self.index.reach_of[volume]);
        self.groups[group].free.remove(&entry);
        if self.by_reach[reach].get_mut(&group).is_some_and(|volumes| volumes.remove(&entry) && volumes.is_empty()) {
            self.by_reach[reach].remove(&group);
            for node in self.index.reaches[reach].ones() {
                let has_more = self.reaches_at[node].iter().any(|&other| self.by_reach[other].contains_key(&group));
                self.groups[group].served.set(node, has_more);
            }
        }
    }

    /// Whether its volumes suit the claim, but for their labels.
    fn may_suit(&self, group: usize, claim: &Claim) -> bool {
        let class = self.index.cluster.storage.class_name(claim);
        self.groups[group].sample.mismatches(claim, class).all(|mismatch| mismatch == Mismatch::Selector)
    }

    fn first_in(&self, group: usize, volumes: &Volumes, claim: &Claim, passed_over: &[usize]) -> Option<usize> {
        let storage = &self.index.cluster.storage;
        let suits = |volume: &usize| {
            !passed_over.contains(volume) && storage.volumes[*volume].suits(claim, storage.class_name(claim))
        };
        self.may_suit(group, claim).then(|| volumes.iter().map(|&(_, volume)| volume).find(suits))?
    }

    /// The first free volume of each kind that suits the claim.
    pub fn offers(&self, claim: &Claim) -> impl Iterator<Item = usize> {
        self.groups.iter().enumerate().filter_map(|(group, own)| self.first_in(group, &own.free, claim, &[]))
    }

    /// The smallest free volume that suits the claim and that the node can use, ties by name.
    pub fn smallest_at(&self, node: usize, claim: &Claim, passed_over: &[usize]) -> Option<usize> {
        let by_reach = self.reaches_at[node].iter().flat_map(|&reach| &self.by_reach[reach]);
        by_reach
            .filter_map(|(&group, volumes)| self.first_in(group, volumes, claim, passed_over))
            .min_by_key(|&volume| (self.index.cluster.storage.volumes[volume].terms.size.value, self.entry(volume)))
    }

    /// The nodes that can use a free volume which suits the claim, its selector aside.
    pub fn serving(&self, claim: &Claim) -> NodeSet {
        let mut nodes = self.index.none();
        let suitable = (0..self.groups.len()).filter(|&group| self.may_suit(group, claim));
        suitable.for_each(|group| nodes.union_with(&self.groups[group].served));
        nodes
    }
}
