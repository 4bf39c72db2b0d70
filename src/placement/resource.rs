//! What the nodes have left of one resource.

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Included};
use std::sync::Arc;

use super::index::NodeSet;
use crate::model::{Amount, Node};

/// What a node has if its size is not known.
const UNLIMITED: i64 = i64::MAX / 2;

pub struct Resource {
    /// By node.
    pub allocatable: Arc<[i64]>,
    /// By node.
    free: Vec<i64>,
    /// By each request that is watched: the nodes that have less than that free.
    lacking: BTreeMap<i64, NodeSet>,
}

/// How much the node has of a resource.
pub fn allocatable(node: &Node, name: &str) -> i64 {
    let Some(amounts) = &node.allocatable else { return UNLIMITED };
    let if_left_out = if node.is_whole_machine { UNLIMITED } else { 0 };
    Amount::of(amounts, name).map_or(if_left_out, Amount::units)
}

impl Resource {
    pub fn new(allocatable: Arc<[i64]>) -> Self {
        Self { free: allocatable.to_vec(), allocatable, lacking: BTreeMap::new() }
    }

    pub fn free(&self, node: usize) -> i64 {
        self.free[node]
    }

    pub fn set_free(&mut self, node: usize, free: i64) {
        let before = std::mem::replace(&mut self.free[node], free);
        // The answer changes only for the requests between the old amount and the new.
        let between = (Excluded(before.min(free)), Included(before.max(free)));
        for (_, nodes) in self.lacking.range_mut(between) {
            nodes.set(node, free < before);
        }
    }

    /// Keeps `lacking` up to date for this request from now on.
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
