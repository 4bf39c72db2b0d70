//! What the nodes have left of one resource.

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Included};

use super::index::NodeSet;
use crate::model::{Amount, Node};

/// The room of a node whose size is not known.
const UNLIMITED: i64 = i64::MAX / 2;

pub struct Room {
    /// By node.
    pub whole: Vec<i64>,
    free: Vec<i64>,
    /// By each request that has been watched: the nodes that lack it.
    lacking: BTreeMap<i64, NodeSet>,
}

impl Room {
    pub fn new(nodes: &[Node], resource: &str) -> Self {
        let of = |room: &Vec<Amount>| Amount::of(room, resource).map_or(0, Amount::units);
        let whole = Vec::from_iter(nodes.iter().map(|node| node.allocatable.as_ref().map_or(UNLIMITED, of)));
        Self { free: whole.clone(), whole, lacking: BTreeMap::new() }
    }

    pub fn free(&self, node: usize) -> i64 {
        self.free[node]
    }

    pub fn set_free(&mut self, node: usize, free: i64) {
        let before = std::mem::replace(&mut self.free[node], free);
        let crossed = self.lacking.range_mut((Excluded(before.min(free)), Included(before.max(free))));
        crossed.for_each(|(_, nodes)| nodes.set(node, free < before));
    }

    pub fn watch(&mut self, request: i64) {
        self.lacking.entry(request).or_insert_with(|| {
            let mut nodes = NodeSet::with_capacity(self.free.len());
            nodes.extend((0..self.free.len()).filter(|&node| self.free[node] < request));
            nodes
        });
    }

    pub fn lacking(&self, watched_request: i64) -> &NodeSet {
        &self.lacking[&watched_request]
    }
}
