//! One label key across all nodes, its values interned.

use indexmap::IndexMap;

use super::index::NodeSet;
use crate::model::{ALWAYS, LabelValue, Node};
use crate::source::Text;

/// The nodes with one value.
#[derive(Default)]
struct Domain {
    nodes: Vec<usize>,
    /// The same, where they are so many that a set is quicker.
    set: Option<NodeSet>,
}

#[derive(Default)]
pub struct Column {
    /// By node: the index of its value, which is its topology domain.
    pub domain_of: Vec<Option<u32>>,
    domains: IndexMap<Text, Domain, foldhash::fast::RandomState>,
    /// The nodes that are in a domain.
    pub labelled: NodeSet,
    /// Whether each of them has a domain to itself, as with host names.
    is_per_node: bool,
    /// Nodes whose label is not simply known or absent, and has to be asked about.
    pub irregular: Vec<usize>,
}

impl Column {
    pub fn new(nodes: &[Node], key: &str) -> Self {
        let mut column = Self { labelled: NodeSet::with_capacity(nodes.len()), ..Self::default() };
        for (index, node) in nodes.iter().enumerate() {
            let label = node.labels.iter().rfind(|label| *label.key == *key);
            let domain = label.and_then(|label| label.value.text()).map(|value| {
                let entry = column.domains.entry(value.into());
                let domain = entry.index() as u32;
                entry.or_default().nodes.push(index);
                column.labelled.insert(index);
                domain
            });
            column.domain_of.push(domain);
            if label.map_or(node.more_labels.is_some(), |label| {
                label.steps != ALWAYS || !matches!(label.value, LabelValue::Known(_))
            }) {
                column.irregular.push(index);
            }
        }
        for domain in column.domains.values_mut().filter(|domain| domain.nodes.len() > 1 + nodes.len() / 128) {
            domain.set.insert(NodeSet::with_capacity(nodes.len())).extend(domain.nodes.iter().copied());
        }
        column.is_per_node = column.domains.len() == column.labelled.count_ones(..);
        column
    }

    pub fn domain_count(&self) -> usize {
        self.domains.len()
    }

    /// In the order of their domains.
    pub fn values(&self) -> impl Iterator<Item = &Text> {
        self.domains.keys()
    }

    pub fn domain(&self, value: &str) -> Option<usize> {
        self.domains.get_index_of(value)
    }

    pub fn add_members(&self, domain: usize, nodes: &mut NodeSet) {
        match &self.domains[domain] {
            Domain { set: Some(set), .. } => nodes.union_with(set),
            few => few.nodes.iter().for_each(|&node| nodes.insert(node)),
        }
    }

    /// Adds the nodes of a node's domain, if it has one.
    pub fn add_neighbours(&self, node: usize, nodes: &mut NodeSet) {
        match self.domain_of[node] {
            Some(_) if self.is_per_node => nodes.insert(node),
            Some(domain) => self.add_members(domain as usize, nodes),
            None => {}
        }
    }

    /// How many domains the nodes are in.
    pub fn domains_among(&self, nodes: &NodeSet) -> usize {
        if self.is_per_node {
            return self.labelled.intersection_count(nodes);
        }
        let is_met = |domain: &&Domain| match &domain.set {
            Some(set) => !set.is_disjoint(nodes),
            None => domain.nodes.iter().any(|&node| nodes.contains(node)),
        };
        self.domains.values().filter(is_met).count()
    }
}
