//! What the filters have against one pod, on all nodes at once.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::filters::{Filter, View};
use super::index::{Index, NodeSet};
use super::obstacle::{Obstacle, Reason};

/// The nodes that have one obstacle, whose details may differ between them.
pub struct Objection {
    /// The position of the filter that makes it.
    pub filter: usize,
    pub obstacle: Obstacle,
    pub nodes: NodeSet,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    Exact,
    /// Leaves out the objections that take a look at each node.
    Rough,
}

pub struct Survey {
    /// For any one node, these come in the order in which `Filter::examine` gives its obstacles.
    pub objections: Vec<Objection>,
    /// The position of the filter that is being asked.
    filter: usize,
    precision: Precision,
}

impl Survey {
    pub fn of(filters: &[Box<dyn Filter>], view: View, precision: Precision) -> Self {
        let mut survey = Self { objections: Vec::new(), filter: 0, precision };
        for filter in filters {
            filter.survey(view, &mut survey);
            survey.filter += 1;
        }
        survey
    }

    pub fn object(&mut self, nodes: NodeSet, obstacle: impl FnOnce() -> Obstacle) {
        if !nodes.is_clear() {
            self.objections.push(Objection { filter: self.filter, obstacle: obstacle(), nodes });
        }
    }

    pub fn allow_only(&mut self, allowed: &NodeSet, obstacle: impl FnOnce() -> Obstacle) {
        let mut others = allowed.clone();
        others.toggle_range(..);
        self.object(others, obstacle);
    }

    /// Asks a filter about nodes one by one, where it cannot speak of them as a set.
    pub fn examine_each(&mut self, filter: &dyn Filter, view: View, nodes: impl Iterator<Item = usize>) {
        if self.precision == Precision::Rough {
            return;
        }
        // The nodes' first obstacles, then their second ones, and so on, which keeps each node's in order.
        let mut by_position = Vec::<Vec<Objection>>::new();
        let mut found = Vec::new();
        for node in nodes {
            filter.examine(view, node, &mut found);
            if by_position.len() < found.len() {
                by_position.resize_with(found.len(), Vec::new);
            }
            for (objections, obstacle) in by_position.iter_mut().zip(found.drain(..)) {
                if let Some(known) = objections.iter_mut().find(|known| known.obstacle.is_like(&obstacle)) {
                    known.nodes.insert(node);
                } else {
                    let mut nodes = view.index.none();
                    nodes.insert(node);
                    objections.push(Objection { filter: self.filter, obstacle, nodes });
                }
            }
        }
        self.objections.extend(by_position.into_iter().flatten());
    }

    /// The nodes against which there is nothing.
    pub fn feasible(&self, index: &Index) -> NodeSet {
        self.passing(index, |_| false)
    }

    /// The nodes against which there is nothing, or only what `is_waived`.
    pub fn passing(&self, index: &Index, is_waived: impl Fn(Reason) -> bool) -> NodeSet {
        let mut nodes = index.all();
        for objection in &self.objections {
            if !is_waived(objection.obstacle.reason()) {
                nodes.difference_with(&objection.nodes);
            }
        }
        nodes
    }

    pub fn refusals(&self, index: &Index) -> Refusals {
        let mut not_refused = index.all();
        let mut groups = Vec::new();
        for alike in self.objections.chunk_by(|one, next| one.obstacle.reason() == next.obstacle.reason()) {
            let mut refused = not_refused.clone();
            for objection in alike {
                not_refused.difference_with(&objection.nodes);
            }
            refused.difference_with(&not_refused);
            groups.push(RefusalGroup { refusal: Some(alike[0].obstacle.reason()), nodes: index.intern(refused) });
        }
        groups.push(RefusalGroup { refusal: None, nodes: index.intern(not_refused) });
        Refusals { groups }
    }

    /// The nodes of `among` with the least against them, ties by name.
    pub fn nearest(&self, index: &Index, among: NodeSet, most: usize) -> Vec<usize> {
        let has_own_term = self.objections.iter().any(|one| matches!(one.obstacle, Obstacle::AntiAffinity { .. }));
        let mut by_distance = BTreeMap::from([(0, among)]);
        for objection in &self.objections {
            let weight = weight(&objection.obstacle, has_own_term);
            // The farthest first, so that no node moves twice.
            let distances: Vec<_> = by_distance.keys().rev().copied().collect();
            for distance in distances {
                let Some(nodes) = by_distance.get_mut(&distance) else { continue };
                if !nodes.is_disjoint(&objection.nodes) {
                    let mut moved = nodes.clone();
                    moved.intersect_with(&objection.nodes);
                    nodes.difference_with(&moved);
                    by_distance.entry(distance + weight).or_default().union_with(&moved);
                }
            }
        }
        let groups = by_distance.values().filter(|nodes| !nodes.is_clear());
        groups.flat_map(|nodes| index.nodes.in_name_order(nodes)).take(most).collect()
    }
}

/// How much farther an obstacle puts a node. `has_own_term` is whether the pod's own anti-affinity refuses any node.
fn weight(obstacle: &Obstacle, has_own_term: bool) -> i32 {
    if obstacle.reason() <= Reason::Selector {
        // Being the wrong kind of node weighs more than being busy.
        3
    } else if has_own_term && matches!(obstacle, Obstacle::Repelled { .. }) {
        // Pods of one owner repel each other from both sides, which is one cause.
        0
    } else if obstacle.reason() == Reason::Ports {
        // One pod often holds several.
        1
    } else {
        2
    }
}

/// By node: the first filter that refuses a pod, if any does.
#[derive(Clone, Debug, Default)]
pub struct Refusals {
    groups: Vec<RefusalGroup>,
}

#[derive(Clone, Debug)]
struct RefusalGroup {
    refusal: Option<Reason>,
    nodes: Arc<NodeSet>,
}

impl Refusals {
    pub fn at(&self, node: usize) -> Option<Reason> {
        self.groups.iter().find(|group| group.nodes.contains(node))?.refusal
    }

    pub fn contains(&self, refusal: &Option<Reason>) -> bool {
        self.count(|own| own == *refusal) > 0
    }

    /// How many nodes have a refusal that passes `test`.
    pub fn count(&self, test: impl Fn(Option<Reason>) -> bool) -> usize {
        self.groups.iter().filter(|group| test(group.refusal)).map(|group| group.nodes.count_ones(..)).sum()
    }

    /// The nodes that no filter refuses.
    pub fn eligible(&self) -> impl Iterator<Item = usize> {
        self.groups.iter().filter(|group| group.refusal.is_none()).flat_map(|group| group.nodes.ones())
    }
}
