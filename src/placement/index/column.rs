//! One label key across all nodes, its values interned.

use indexmap::IndexMap;

use super::NodeSet;
use crate::model::{ALWAYS, LabelValue, Node};
use crate::source::Text;

/// The nodes that share one value of the label.
#[derive(Default)]
struct Domain {
    nodes: Vec<usize>,
    /// The same nodes, where they are so many that a set is quicker.
    set: Option<NodeSet>,
}

impl Domain {
    fn has_any(&self, nodes: &NodeSet) -> bool {
        match &self.set {
            Some(set) => !set.is_disjoint(nodes),
            None => self.nodes.iter().any(|&node| nodes.contains(node)),
        }
    }
}

#[derive(Default)]
pub struct Column {
    /// By node: the index of its value, which is its topology domain.
    pub domain_of: Vec<Option<u32>>,
    domains: IndexMap<Text, Domain, foldhash::fast::RandomState>,
    /// The nodes that are in a domain.
    pub labelled: NodeSet,
    /// Whether each labelled node has a domain to itself, as with host names.
    pub is_per_node: bool,
    /// Nodes whose label is not simply known or absent, and has to be asked about.
    pub irregular: Vec<usize>,
}

impl Column {
    pub fn new(nodes: &[Node], key: &str) -> Self {
        let mut column = Self { labelled: NodeSet::with_capacity(nodes.len()), ..Self::default() };
        for (index, node) in nodes.iter().enumerate() {
            let label = node.labels.iter().rfind(|label| *label.key == *key);
            match label.and_then(|label| label.value.text()) {
                Some(value) => column.push_labelled(index, value),
                None => column.domain_of.push(None),
            }
            let is_irregular = match label {
                Some(label) => label.steps != ALWAYS || !matches!(label.value, LabelValue::Known(_)),
                None => node.more_labels.is_some(),
            };
            if is_irregular {
                column.irregular.push(index);
            }
        }
        let longest_list = 1 + nodes.len() / 128;
        for domain in column.domains.values_mut() {
            if domain.nodes.len() > longest_list {
                let mut set = NodeSet::with_capacity(nodes.len());
                set.extend(domain.nodes.iter().copied());
                domain.set = Some(set);
            }
        }
        column.is_per_node = column.domains.len() == column.labelled.count_ones(..);
        column
    }

    fn push_labelled(&mut self, node: usize, value: &str) {
        let entry = self.domains.entry(value.into());
        self.domain_of.push(Some(entry.index() as u32));
        entry.or_default().nodes.push(node);
        self.labelled.insert(node);
    }

    pub fn domain_count(&self) -> usize {
        self.domains.len()
    }

    /// The label's values, in the order of their domains.
    pub fn values(&self) -> impl Iterator<Item = &Text> {
        self.domains.keys()
    }

    pub fn domain(&self, value: &str) -> Option<usize> {
        self.domains.get_index_of(value)
    }

    pub fn add_members(&self, domain: usize, nodes: &mut NodeSet) {
        let domain = &self.domains[domain];
        if let Some(set) = &domain.set {
            nodes.union_with(set);
            return;
        }
        for &node in &domain.nodes {
            nodes.insert(node);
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
        self.domains.values().filter(|domain| domain.has_any(nodes)).count()
    }
}
