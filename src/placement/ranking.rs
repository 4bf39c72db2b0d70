//! The nodes from the least allocated on, so that in a large cluster a pod is put to few of them.
//!
//! Among nodes of one size, the least allocated is the same whatever the pod. So a tournament tree keeps the winner of each
//! subtree, and a search opens only the subtrees that could hold a better node than the best so far.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use super::index::{Index, NodeSet};
use crate::model::{Amount, Node, Pod};

/// Subtrees are numbered from the root, and the halves of `subtree` are `2 * subtree` and the next.
const ROOT: usize = 1;

/// How many of the first subtrees may keep their nodes as a set.
const MOST_SETS: usize = 256;

/// The resources that scoring looks at.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Load {
    pub cpu: f64,
    pub memory: f64,
}

impl Load {
    /// A pod's requests, where scoring takes a missing one for a small one.
    pub fn requested(pod: &Pod) -> Self {
        let request = |resource, default| Amount::of(&pod.requests, resource).map_or(default, Amount::units) as f64;
        Self { cpu: request("cpu", 100), memory: request("memory", 200 << 20) }
    }

    /// A node's size: never zero, and infinite if it is not known.
    pub fn allocatable(node: &Node) -> Self {
        let Some(allocatable) = &node.allocatable else { return Self { cpu: f64::INFINITY, memory: f64::INFINITY } };
        let size = |resource| Amount::of(allocatable, resource).map_or(1, Amount::units).max(1) as f64;
        Self { cpu: size("cpu"), memory: size("memory") }
    }

    fn plus(self, other: Self) -> Self {
        Self { cpu: self.cpu + other.cpu, memory: self.memory + other.memory }
    }

    fn max(self, other: Self) -> Self {
        Self { cpu: self.cpu.max(other.cpu), memory: self.memory.max(other.memory) }
    }
}

/// What is on a node.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Usage {
    load: Load,
    pods: u32,
}

impl Usage {
    pub fn with_pod(self, load: Load) -> Self {
        Self { load: self.load.plus(load), pods: self.pods + 1 }
    }

    pub fn without_pod(self, load: Load) -> Self {
        Self { load: self.load.plus(Load { cpu: -load.cpu, memory: -load.memory }), pods: self.pods - 1 }
    }

    pub fn load(self) -> Load {
        self.load
    }

    /// The sum of the shares of CPU and memory that would be taken, with `extra` on top. A node of unknown size comes
    /// before the rest, by its number of pods.
    pub fn fullness(self, extra: Load, size: Load) -> f64 {
        if size.cpu.is_infinite() {
            return f64::from(self.pods) * 1e-100;
        }
        let load = self.load.plus(extra);
        // One division, so that shares which are equal come out equal.
        (load.cpu * size.memory + load.memory * size.cpu) / (size.cpu * size.memory)
    }
}

/// Lower is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    /// The bits of a positive float, which sort as the float does.
    fullness: u64,
    name_rank: u32,
}

/// A subtree's least allocated node. It carries the node's usage, so that a search reads one place in memory for each subtree.
#[derive(Clone, Copy, PartialEq)]
struct Winner {
    /// As in `Score`, with no further pod.
    fullness: u64,
    name_rank: u32,
    node: u32,
    usage: Usage,
}

impl Winner {
    fn new(node: u32, name_rank: u32, usage: Usage, size: Load) -> Self {
        Self { fullness: usage.fullness(Load::default(), size).to_bits(), name_rank, node, usage }
    }

    fn min(self, other: Self) -> Self {
        if (self.fullness, self.name_rank) <= (other.fullness, other.name_rank) { self } else { other }
    }
}

#[derive(Clone, Copy)]
struct Subtree {
    winner: Winner,
    /// The most CPU and the most memory that any of its nodes has.
    largest: Load,
    is_one_size: bool,
}

pub struct Ranking<'a> {
    index: &'a Index<'a>,
    /// By node.
    usage: Vec<Usage>,
    /// Built for the first search. A pass that scores the nodes makes none.
    tree: OnceCell<Tree>,
}

impl<'a> Ranking<'a> {
    pub fn new(index: &'a Index<'a>) -> Self {
        Self { index, usage: vec![Usage::default(); index.node_count()], tree: OnceCell::new() }
    }

    pub fn usage(&self, node: usize) -> Usage {
        self.usage[node]
    }

    pub fn set_usage(&mut self, node: usize, usage: Usage) {
        self.usage[node] = usage;
        if let Some(tree) = self.tree.get_mut() {
            tree.set_usage(node, usage);
        }
    }

    fn tree(&self) -> &Tree {
        self.tree.get_or_init(|| Tree::new(self.index, &self.usage))
    }
}

struct Tree {
    /// The node of each leaf.
    nodes: Rc<[usize]>,
    /// By node: the subtree of it alone.
    leaves: Vec<usize>,
    /// None where a subtree has no node.
    subtrees: Vec<Option<Subtree>>,
    /// The nodes of the first subtrees, which are large enough for a set to be quicker than a list.
    members: Vec<NodeSet>,
}

impl Tree {
    fn new(index: &Index, usage: &[Usage]) -> Self {
        let nodes = index.by_likeness();
        let first_leaf = nodes.len().next_power_of_two();
        let mut tree = Self {
            nodes: nodes.clone(),
            leaves: vec![0; nodes.len()],
            subtrees: vec![None; 2 * first_leaf],
            members: Vec::new(),
        };
        for (leaf, &node) in (first_leaf..).zip(nodes.iter()) {
            let size = index.nodes.sizes[node];
            let winner = Winner::new(node as u32, index.nodes.name_rank[node], usage[node], size);
            tree.subtrees[leaf] = Some(Subtree { winner, largest: size, is_one_size: true });
            tree.leaves[node] = leaf;
        }
        for subtree in (ROOT..first_leaf).rev() {
            tree.subtrees[subtree] = tree.join_halves(subtree);
        }
        for subtree in 0..(first_leaf / 32).min(MOST_SETS) {
            // There is no subtree 0, so the root fills its place.
            let nodes = tree.nodes_of(subtree.max(ROOT)).iter().copied().collect();
            tree.members.push(nodes);
        }
        tree
    }

    fn join_halves(&self, subtree: usize) -> Option<Subtree> {
        let left = self.subtrees[2 * subtree]?;
        let Some(right) = self.subtrees[2 * subtree + 1] else { return Some(left) };
        Some(Subtree {
            winner: left.winner.min(right.winner),
            largest: left.largest.max(right.largest),
            is_one_size: left.is_one_size && right.is_one_size && left.largest == right.largest,
        })
    }

    fn set_usage(&mut self, node: usize, usage: Usage) {
        let mut subtree = self.leaves[node];
        let Some(leaf) = &mut self.subtrees[subtree] else { return };
        leaf.winner = Winner::new(leaf.winner.node, leaf.winner.name_rank, usage, leaf.largest);
        // Plays the tournament again on the way up, until a winner stays the same.
        let mut winner = leaf.winner;
        while subtree > ROOT {
            if let Some(other) = &self.subtrees[sibling(subtree)] {
                winner = other.winner.min(winner);
            }
            subtree /= 2;
            match &mut self.subtrees[subtree] {
                Some(parent) if parent.winner != winner => parent.winner = winner,
                _ => break,
            }
        }
    }

    /// A score that no node of the subtree beats, for a pod of this load.
    fn bound(&self, subtree: usize, load: Load) -> Option<Score> {
        let Subtree { winner, largest, is_one_size } = self.subtrees[subtree]?;
        if is_one_size {
            let fullness = winner.usage.fullness(load, largest);
            return Some(Score { fullness: fullness.to_bits(), name_rank: winner.name_rank });
        }
        let least = f64::from_bits(winner.fullness) + load.cpu / largest.cpu + load.memory / largest.memory;
        // A little less, against rounding.
        Some(Score { fullness: (least * (1.0 - 1e-12)).to_bits(), name_rank: 0 })
    }

    fn nodes_of(&self, subtree: usize) -> &[usize] {
        let first_leaf = self.subtrees.len() / 2;
        let height = first_leaf.ilog2() - subtree.ilog2();
        let start_of = |subtree: usize| ((subtree << height) - first_leaf).min(self.leaves.len());
        &self.nodes[start_of(subtree)..start_of(subtree + 1)]
    }

    fn has_any(&self, subtree: usize, nodes: &NodeSet) -> bool {
        match self.members.get(subtree) {
            Some(members) => !members.is_disjoint(nodes),
            None => self.nodes_of(subtree).iter().any(|&node| nodes.contains(node)),
        }
    }
}

fn sibling(subtree: usize) -> usize {
    subtree ^ 1
}

/// A subtree's bound and its number, in one integer for a quick comparison.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct HeapEntry(u128);

impl HeapEntry {
    fn new(bound: Score, subtree: usize) -> Self {
        Self(u128::from(bound.fullness) << 64 | u128::from(bound.name_rank) << 32 | subtree as u128)
    }

    fn subtree(&self) -> usize {
        self.0 as u32 as usize
    }
}

/// The node that a search gave last.
struct LastWin {
    leaf: usize,
    /// The subtree that it won, whose other nodes are not in the heap yet.
    subtree: usize,
}

/// A walk through the nodes, the least allocated first.
pub struct Search {
    load: Load,
    heap: BinaryHeap<Reverse<HeapEntry>>,
    last: Option<LastWin>,
}

impl Search {
    pub fn new(ranking: &Ranking, load: Load) -> Self {
        let mut search = Self { load, heap: BinaryHeap::with_capacity(32), last: None };
        search.restart(ranking);
        search
    }

    pub fn restart(&mut self, ranking: &Ranking) {
        self.heap.clear();
        self.last = None;
        self.push(ranking.tree(), ROOT);
    }

    /// Lets a node that `next` has given come up again.
    pub fn put_back(&mut self, ranking: &Ranking, node: usize) {
        let tree = ranking.tree();
        self.push(tree, tree.leaves[node]);
    }

    fn push(&mut self, tree: &Tree, subtree: usize) {
        if let Some(bound) = tree.bound(subtree, self.load) {
            self.heap.push(Reverse(HeapEntry::new(bound, subtree)));
        }
    }

    /// The next of the `candidates`. Other nodes are passed over until a restart.
    pub fn next(&mut self, ranking: &Ranking, candidates: &NodeSet) -> Option<usize> {
        let tree = ranking.tree();
        // The rest of a subtree is what branches off on the way up from its winner.
        if let Some(last) = self.last.take() {
            let mut below = last.leaf;
            while below != last.subtree {
                self.push(tree, sibling(below));
                below /= 2;
            }
        }
        while let Some(Reverse(entry)) = self.heap.pop() {
            let subtree = entry.subtree();
            let Subtree { winner, is_one_size, .. } = tree.subtrees[subtree]?;
            let node = winner.node as usize;
            let is_candidate = candidates.contains(node);
            if is_candidate && is_one_size {
                self.last = Some(LastWin { leaf: tree.leaves[node], subtree });
                return Some(node);
            }
            if is_candidate || tree.has_any(subtree, candidates) {
                self.push(tree, 2 * subtree);
                self.push(tree, 2 * subtree + 1);
            }
        }
        None
    }
}
