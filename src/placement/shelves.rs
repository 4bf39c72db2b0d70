//! The volumes that name no claim, sorted so that a claim finds the best free one without trying them all.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;

use super::index::{Index, NodeSet};
use crate::model::{Claim, Mismatch, Phase, Volume};

/// Free volumes, by name.
type Pile<'a> = BTreeSet<(&'a str, usize)>;

/// Volumes that differ only in their names, labels and nodes.
struct Shelf<'a> {
    sample: &'a Volume,
    free: Pile<'a>,
    /// The nodes that can use a free one.
    served: NodeSet,
}

pub struct Shelves<'a> {
    index: &'a Index<'a>,
    shelves: Vec<Shelf<'a>>,
    /// By volume.
    shelf_of: Vec<Option<usize>>,
    /// By the index's reach, then by shelf. None is empty.
    piles: Vec<BTreeMap<usize, Pile<'a>>>,
    /// By node: the reaches that it is in.
    reaches_at: Vec<Vec<usize>>,
}

impl<'a> Shelves<'a> {
    pub fn new(index: &'a Index<'a>) -> Self {
        let (volumes, mut kinds) = (&index.cluster.storage.volumes, IndexMap::new());
        let shelf = |volume: &'a Volume| {
            let terms = &volume.terms;
            (volume.claim_ref.is_none() && volume.phase != Phase::Spent).then(|| {
                let kind = (volume.class(), terms.size.value, &terms.access_modes.value, terms.is_block.value);
                let entry = kinds.entry(kind);
                let shelf = entry.index();
                entry.or_insert_with(|| Shelf { sample: volume, free: Pile::new(), served: index.none() });
                shelf
            })
        };
        let shelf_of = volumes.iter().map(shelf).collect();
        let mut reaches_at = vec![Vec::new(); index.rank.len()];
        for (reach, nodes) in index.reaches.iter().enumerate() {
            nodes.ones().for_each(|node| reaches_at[node].push(reach));
        }
        let piles = vec![BTreeMap::new(); index.reaches.len()];
        let mut shelves = Self { index, shelves: kinds.into_values().collect(), shelf_of, piles, reaches_at };
        (0..volumes.len()).for_each(|volume| shelves.put(volume));
        shelves
    }

    fn entry(&self, volume: usize) -> (&'a str, usize) {
        (&self.index.cluster.storage.volumes[volume].name.name, volume)
    }

    pub fn put(&mut self, volume: usize) {
        let Some(shelf) = self.shelf_of[volume] else { return };
        let (entry, reach) = (self.entry(volume), self.index.reach_of[volume]);
        self.piles[reach].entry(shelf).or_default().insert(entry);
        self.shelves[shelf].free.insert(entry);
        self.shelves[shelf].served.union_with(&self.index.reaches[reach]);
    }

    pub fn take(&mut self, volume: usize) {
        let Some(shelf) = self.shelf_of[volume] else { return };
        let (entry, reach) = (self.entry(volume), self.index.reach_of[volume]);
        self.shelves[shelf].free.remove(&entry);
        if self.piles[reach].get_mut(&shelf).is_some_and(|pile| pile.remove(&entry) && pile.is_empty()) {
            self.piles[reach].remove(&shelf);
            for node in self.index.reaches[reach].ones() {
                let has_more = self.reaches_at[node].iter().any(|&other| self.piles[other].contains_key(&shelf));
                self.shelves[shelf].served.set(node, has_more);
            }
        }
    }

    /// Whether its volumes suit the claim, but for their labels.
    fn may_suit(&self, shelf: usize, claim: &Claim) -> bool {
        let class = self.index.cluster.storage.class_name(claim);
        self.shelves[shelf].sample.mismatches(claim, class).all(|mismatch| mismatch == Mismatch::Selector)
    }

    fn first_in(&self, shelf: usize, pile: &Pile, claim: &Claim, passed_over: &[usize]) -> Option<usize> {
        let storage = &self.index.cluster.storage;
        let suits = |volume: &usize| {
            !passed_over.contains(volume) && storage.volumes[*volume].suits(claim, storage.class_name(claim))
        };
        self.may_suit(shelf, claim).then(|| pile.iter().map(|&(_, volume)| volume).find(suits))?
    }

    /// The first free volume of each kind that suits the claim.
    pub fn offers(&self, claim: &Claim) -> impl Iterator<Item = usize> {
        self.shelves.iter().enumerate().filter_map(|(shelf, own)| self.first_in(shelf, &own.free, claim, &[]))
    }

    /// The smallest free volume that suits the claim and that the node can use, ties by name.
    pub fn smallest_at(&self, node: usize, claim: &Claim, passed_over: &[usize]) -> Option<usize> {
        let piles = self.reaches_at[node].iter().flat_map(|&reach| &self.piles[reach]);
        piles
            .filter_map(|(&shelf, pile)| self.first_in(shelf, pile, claim, passed_over))
            .min_by_key(|&volume| (self.index.cluster.storage.volumes[volume].terms.size.value, self.entry(volume)))
    }

    /// The nodes that can use a free volume which suits the claim, its selector aside.
    pub fn serving(&self, claim: &Claim) -> NodeSet {
        let mut nodes = self.index.none();
        let suitable = (0..self.shelves.len()).filter(|&shelf| self.may_suit(shelf, claim));
        suitable.for_each(|shelf| nodes.union_with(&self.shelves[shelf].served));
        nodes
    }
}
