//! What depends on the nodes alone, so that all the targets of one cluster can share it.

use std::sync::Arc;

use indexmap::IndexMap;

use super::{Column, NodeSet};
use crate::model::{Effect, Node, Nodes, Truth};
use crate::placement::ranking::Load;
use crate::placement::resource;
use crate::source::Text;
use crate::source::parallel::Memo;

/// Nodes with the same taints.
pub struct TaintGroup {
    /// One of them.
    pub sample: usize,
    pub nodes: NodeSet,
}

/// The lowest of a node's limits on attached volumes, over all CSI drivers.
pub struct VolumeLimit {
    pub node: usize,
    pub lowest: usize,
}

pub struct NodeIndex {
    pub list: Nodes,
    /// The nodes in the order of their names, which breaks ties.
    pub(super) by_name: Vec<usize>,
    /// By node: its place in `by_name`.
    pub name_rank: Vec<u32>,
    /// By node.
    pub sizes: Vec<Load>,
    /// Leaves out the nodes that are sure to have no taint.
    pub(super) taint_groups: Vec<TaintGroup>,
    /// Whether any node has a `PreferNoSchedule` taint.
    pub has_soft_taints: bool,
    /// The nodes that may be schedulable.
    pub uncordoned: NodeSet,
    /// Those of `uncordoned` that are not certain to be schedulable.
    pub perhaps_cordoned: Vec<usize>,
    /// One for each node that has a limit.
    pub volume_limits: Vec<VolumeLimit>,
    /// By label key, once it is asked for.
    columns: Memo<Text, Arc<Column>>,
    /// By resource, once it is asked for.
    allocatable: Memo<Text, Arc<[i64]>>,
}

impl NodeIndex {
    pub fn new(nodes: &Nodes) -> Self {
        let mut by_name: Vec<usize> = (0..nodes.len()).collect();
        by_name.sort_by_key(|&node| &nodes[node].name);
        let mut name_rank = vec![0; nodes.len()];
        for (rank, &node) in by_name.iter().enumerate() {
            name_rank[node] = rank as u32;
        }
        let mut index = Self {
            list: nodes.clone(),
            by_name,
            name_rank,
            sizes: nodes.iter().map(Load::allocatable).collect(),
            taint_groups: taint_groups(nodes),
            has_soft_taints: nodes.iter().flat_map(|node| &node.taints).any(|it| it.effect == Effect::PreferNoSchedule),
            uncordoned: NodeSet::with_capacity(nodes.len()),
            perhaps_cordoned: Vec::new(),
            volume_limits: Vec::new(),
            columns: Memo::default(),
            allocatable: Memo::default(),
        };
        for (position, node) in nodes.iter().enumerate() {
            index.uncordoned.set(position, node.schedulable.is_possible());
            if matches!(node.schedulable, Truth::Maybe(_)) {
                index.perhaps_cordoned.push(position);
            }
            if let Some(lowest) = node.volume_limits.iter().map(|&(_, limit)| limit).min() {
                index.volume_limits.push(VolumeLimit { node: position, lowest });
            }
        }
        index
    }

    pub fn column(&self, key: &Text) -> Arc<Column> {
        self.columns.get_or(key, || Column::new(&self.list, key).into())
    }

    /// By node: how much it has of the resource.
    pub fn allocatable(&self, name: &Text) -> Arc<[i64]> {
        self.allocatable.get_or(name, || self.list.iter().map(|node| resource::allocatable(node, name)).collect())
    }

    /// The nodes with this name.
    pub fn called(&self, name: &str) -> impl Iterator<Item = usize> {
        let name_of = |node: usize| &*self.list[node].name;
        let first = self.by_name.partition_point(|&node| name_of(node) < name);
        self.by_name[first..].iter().copied().take_while(move |&node| name_of(node) == name)
    }

    pub fn in_name_order(&self, nodes: &NodeSet) -> impl Iterator<Item = usize> {
        self.by_name.iter().copied().filter(|&node| nodes.contains(node))
    }

    /// Sorts the nodes by rough size, then taints, then their labels of these keys.
    pub(super) fn by_likeness<'k>(&self, keys: impl Iterator<Item = &'k Text>) -> Vec<usize> {
        let mut columns: Vec<_> = keys.map(|key| self.column(key)).collect();
        columns.sort_by_key(|column| column.domain_count());

        let mut taint_group_of = vec![None; self.list.len()];
        for (number, group) in self.taint_groups.iter().enumerate() {
            for node in group.nodes.ones() {
                taint_group_of[node] = Some(number);
            }
        }

        let roughly = |amount: f64| (amount.log2() * 4.0).round() as i64;
        let mut nodes = self.by_name.clone();
        nodes.sort_by_cached_key(|&node| {
            let size = self.sizes[node];
            let labels: Vec<_> = columns.iter().map(|column| column.domain_of[node]).collect();
            (roughly(size.cpu), roughly(size.memory), taint_group_of[node], self.uncordoned.contains(node), labels)
        });
        nodes
    }
}

fn taint_groups(nodes: &[Node]) -> Vec<TaintGroup> {
    let mut groups = IndexMap::new();
    for (position, node) in nodes.iter().enumerate() {
        if node.taints.is_empty() && node.more_taints.is_none() {
            continue;
        }
        let taints: Vec<_> = node.taints.iter().map(|taint| (&taint.key, &taint.value, taint.effect)).collect();
        let group = groups
            .entry((taints, node.more_taints.is_some()))
            .or_insert_with(|| TaintGroup { sample: position, nodes: NodeSet::with_capacity(nodes.len()) });
        group.nodes.insert(position);
    }
    groups.into_values().collect()
}
