//! What the filters have against one pod, on all nodes at once.

use std::collections::BTreeMap;
use std::ops::Index as Subscript;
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

pub struct Survey {
    /// A node's come in the order in which `Filter::examine` gives its obstacles.
    pub objections: Vec<Objection>,
    filter: usize,
    is_rough: bool,
}

impl Survey {
    /// A rough one leaves out the objections that take a look at each node.
    pub fn of(filters: &[Box<dyn Filter>], view: View, is_rough: bool) -> Self {
        let mut survey = Self { objections: Vec::new(), filter: 0, is_rough };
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

    /// For the nodes of which a filter cannot speak as a set.
    pub fn examine_each(&mut self, filter: &dyn Filter, view: View, nodes: impl Iterator<Item = usize>) {
        if self.is_rough {
            return;
        }
        let (mut by_position, mut found) = (Vec::<Vec<(Obstacle, NodeSet)>>::new(), Vec::new());
        for node in nodes {
            filter.examine(view, node, &mut found);
            by_position.resize_with(by_position.len().max(found.len()), Vec::new);
            for (kinds, obstacle) in by_position.iter_mut().zip(found.drain(..)) {
                let known = kinds.iter().position(|(kind, _)| kind.is_like(&obstacle));
                let kind = known.unwrap_or(kinds.len());
                kinds.extend(known.is_none().then(|| (obstacle, view.index.none())));
                kinds[kind].1.insert(node);
            }
        }
        by_position.into_iter().flatten().for_each(|(obstacle, nodes)| self.object(nodes, || obstacle));
    }

    /// The nodes against which there is nothing, or only what `is_waived`.
    pub fn passing(&self, index: &Index, is_waived: impl Fn(Reason) -> bool) -> NodeSet {
        let mut nodes = index.all();
        let binding = self.objections.iter().filter(|objection| !is_waived(objection.obstacle.reason()));
        binding.for_each(|objection| nodes.difference_with(&objection.nodes));
        nodes
    }

    pub fn refusals(&self, index: &Index) -> Refusals {
        let (mut left, mut groups) = (index.all(), Vec::new());
        for alike in self.objections.chunk_by(|one, next| one.obstacle.reason() == next.obstacle.reason()) {
            let mut refused = left.clone();
            alike.iter().for_each(|objection| left.difference_with(&objection.nodes));
            refused.difference_with(&left);
            groups.push((Some(alike[0].obstacle.reason()), index.shared(refused)));
        }
        groups.push((None, index.shared(left)));
        Refusals(groups)
    }

    /// Those of `among` with the least against them, ties by name.
    pub fn nearest(&self, index: &Index, among: NodeSet, most: usize) -> Vec<usize> {
        let has_own_term = self.objections.iter().any(|one| matches!(one.obstacle, Obstacle::AntiAffinity { .. }));
        let mut by_distance = BTreeMap::from([(0, among)]);
        for objection in &self.objections {
            // Being the wrong kind of node weighs more than being busy.
            let weight = match objection.obstacle {
                _ if objection.obstacle.reason() <= Reason::Selector => 3,
                // Pods of one owner repel each other from both sides, which is one cause.
                Obstacle::Repelled { .. } if has_own_term => 0,
                _ => 2,
            };
            // The farthest first, so that no node moves twice.
            for distance in Vec::from_iter(by_distance.keys().rev().copied()) {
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
        groups.flat_map(|nodes| index.by_name(nodes)).take(most).collect()
    }
}

/// By node: the first filter that refuses a pod, if any does.
#[derive(Clone, Debug, Default)]
pub struct Refusals(Vec<(Option<Reason>, Arc<NodeSet>)>);

impl Refusals {
    pub fn contains(&self, refusal: &Option<Reason>) -> bool {
        self.count(|own| own == *refusal) > 0
    }

    pub fn count(&self, test: impl Fn(Option<Reason>) -> bool) -> usize {
        self.0.iter().filter(|(refusal, _)| test(*refusal)).map(|(_, nodes)| nodes.count_ones(..)).sum()
    }

    /// The nodes that none refuses.
    pub fn eligible(&self) -> impl Iterator<Item = usize> {
        self.0.iter().filter(|(refusal, _)| refusal.is_none()).flat_map(|(_, nodes)| nodes.ones())
    }
}

impl Subscript<usize> for Refusals {
    type Output = Option<Reason>;

    fn index(&self, node: usize) -> &Option<Reason> {
        self.0.iter().find(|(_, nodes)| nodes.contains(node)).map_or(&None, |(refusal, _)| refusal)
    }
}
