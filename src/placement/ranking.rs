//! The nodes in the order of scoring, so that a pod is put to few of them.
//!
//! Among nodes of one size, the least allocated is the same whatever the pod. So a tournament tree keeps the winner of each
//! run of nodes, and a search opens only the runs that could hold a better node than the best so far.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::index::{Index, NodeSet};
use crate::model::{Amount, Node, Pod};

/// CPU and memory.
pub type Load = [f64; 2];

const RESOURCES: [&str; 2] = ["cpu", "memory"];

const MOST_SETS: usize = 256;

/// A pod's, where the scheduler takes no request for a small one.
pub fn load(pod: &Pod) -> Load {
    let usual = [100, 200 << 20];
    [0, 1].map(|at| Amount::of(&pod.requests, RESOURCES[at]).map_or(usual[at], Amount::units) as f64)
}

/// Infinite if it is not known.
pub fn size(node: &Node) -> Load {
    let of = |room: &Vec<Amount>| RESOURCES.map(|name| Amount::of(room, name).map_or(1, Amount::units).max(1) as f64);
    node.allocatable.as_ref().map_or([f64::INFINITY; 2], of)
}

/// What is on a node.
#[derive(Clone, Copy, Default)]
pub struct Use {
    pub load: Load,
    pub pods: u32,
}

/// Lower is better: how full, then the rank of the name. The bits of positive floats sort as the floats do.
type Score = (u64, u32);

/// A run of nodes. The root is 1, and the halves of `run` are `2 * run` and the next.
#[derive(Clone, Copy, PartialEq)]
struct Run {
    /// With no further pod.
    best: (Score, u32),
    largest: Load,
    is_one_size: bool,
}

pub struct Ranking<'a> {
    index: &'a Index<'a>,
    uses: Vec<Use>,
    /// By node: the run of it alone.
    leaves: Vec<usize>,
    runs: Vec<Option<Run>>,
    /// The nodes of the first runs, which are long enough for a set to be quicker than a list.
    members: Vec<NodeSet>,
}

impl<'a> Ranking<'a> {
    pub fn new(index: &'a Index<'a>) -> Self {
        let (count, width) = (index.rank.len(), index.rank.len().next_power_of_two());
        let mut ranking = Self {
            index,
            uses: vec![Use::default(); count],
            leaves: vec![0; count],
            runs: vec![None; 2 * width],
            members: Vec::new(),
        };
        for (leaf, &node) in (width..).zip(&index.lineup) {
            let best = ((0, index.rank[node]), node as u32);
            ranking.runs[leaf] = Some(Run { best, largest: size(&index.cluster.nodes[node]), is_one_size: true });
            ranking.leaves[node] = leaf;
        }
        (1..width).rev().for_each(|run| ranking.runs[run] = ranking.joined(run));
        let members = |run: usize| NodeSet::from_iter(ranking.nodes_of(run.max(1)).iter().copied());
        ranking.members = (0..(width / 32).min(MOST_SETS)).map(members).collect();
        ranking
    }

    fn joined(&self, run: usize) -> Option<Run> {
        let (left, Some(right)) = (self.runs[2 * run]?, self.runs[2 * run + 1]) else { return self.runs[2 * run] };
        Some(Run {
            best: left.best.min(right.best),
            largest: [0, 1].map(|at| left.largest[at].max(right.largest[at])),
            is_one_size: left.is_one_size && right.is_one_size && left.largest == right.largest,
        })
    }

    pub fn use_of(&self, node: usize) -> Use {
        self.uses[node]
    }

    pub fn set_use(&mut self, node: usize, used: Use) {
        self.uses[node] = used;
        let mut run = self.leaves[node];
        let Some(leaf) = &mut self.runs[run] else { return };
        leaf.best.0.0 = fullness(used, [0.0; 2], leaf.largest).to_bits();
        let mut best = leaf.best;
        while run > 1 {
            best = self.runs[run ^ 1].map_or(best, |other| other.best.min(best));
            run /= 2;
            match &mut self.runs[run] {
                Some(above) if above.best != best => above.best = best,
                _ => break,
            }
        }
    }

    /// No node of the run scores better for such a pod.
    fn bound(&self, run: usize, load: Load) -> Option<Score> {
        let Run { best: ((base, rank), node), largest, is_one_size } = self.runs[run]?;
        if is_one_size {
            return Some((fullness(self.uses[node as usize], load, largest).to_bits(), rank));
        }
        let least = f64::from_bits(base) + load[0] / largest[0] + load[1] / largest[1];
        // A little less, against rounding.
        Some(((least * (1.0 - 1e-12)).to_bits(), 0))
    }

    fn nodes_of(&self, run: usize) -> &[usize] {
        let width = self.runs.len() / 2;
        let levels = width.ilog2() - run.ilog2();
        let [first, end] = [run, run + 1].map(|run| ((run << levels) - width).min(self.leaves.len()));
        &self.index.lineup[first..end]
    }

    fn has_any(&self, run: usize, nodes: &NodeSet) -> bool {
        match self.members.get(run) {
            Some(members) => !members.is_disjoint(nodes),
            None => self.nodes_of(run).iter().any(|&node| nodes.contains(node)),
        }
    }
}

/// The shares of its CPU and memory that a node would have taken with one more pod. A node of unknown size comes
/// before the rest, by its number of pods.
fn fullness(used: Use, [cpu, memory]: Load, size: Load) -> f64 {
    if size[0].is_infinite() {
        return f64::from(used.pods) * 1e-100;
    }
    // One division, so that shares which are equal come out equal.
    ((used.load[0] + cpu) * size[1] + (used.load[1] + memory) * size[0]) / (size[0] * size[1])
}

/// A walk through the nodes, the least allocated first.
pub struct Search {
    load: Load,
    /// Each is a run's bound and its number, in one integer for a quick comparison.
    runs: BinaryHeap<Reverse<u128>>,
    /// The leaf that was last given, and the run that it won, whose other nodes are not in the heap yet.
    last: Option<(usize, usize)>,
}

impl Search {
    pub fn new(ranking: &Ranking, load: Load) -> Self {
        let mut search = Self { load, runs: BinaryHeap::with_capacity(32), last: None };
        search.restart(ranking);
        search
    }

    pub fn restart(&mut self, ranking: &Ranking) {
        self.runs.clear();
        self.last = None;
        self.push(ranking, 1);
    }

    /// Lets a node that `next` has given come up again.
    pub fn put_back(&mut self, ranking: &Ranking, node: usize) {
        self.push(ranking, ranking.leaves[node]);
    }

    fn push(&mut self, ranking: &Ranking, run: usize) {
        if let Some((fullness, rank)) = ranking.bound(run, self.load) {
            self.runs.push(Reverse(u128::from(fullness) << 64 | u128::from(rank) << 32 | run as u128));
        }
    }

    /// Nodes that are not `open` are passed over until a restart.
    pub fn next(&mut self, ranking: &Ranking, open: &NodeSet) -> Option<usize> {
        // The rest of a run is what branches off on the way up from its winner.
        while let Some((below, run)) = self.last.take().filter(|(below, run)| below != run) {
            self.push(ranking, below ^ 1);
            self.last = Some((below / 2, run));
        }
        loop {
            let run = self.runs.pop()?.0 as u32 as usize;
            let Run { best: (_, best), is_one_size, .. } = ranking.runs[run]?;
            let is_open = open.contains(best as usize);
            if is_open && is_one_size {
                self.last = Some((ranking.leaves[best as usize], run));
                return Some(best as usize);
            }
            if is_open || ranking.has_any(run, open) {
                self.push(ranking, 2 * run);
                self.push(ranking, 2 * run + 1);
            }
        }
    }
}
