//! Which nodes are lost together.

use indexmap::IndexMap;

use crate::model::{Cluster, Node};

pub enum Choice {
    EachNode,
    /// These nodes, all at once.
    Nodes(Vec<String>),
    /// In turn, the nodes that share each value of this label.
    EachValue(String),
}

impl Choice {
    /// The nodes of each loss. Each list is sorted, and none is empty.
    pub fn losses(&self, cluster: &Cluster) -> Vec<Vec<usize>> {
        let mut losses = IndexMap::<_, Vec<_>>::new();
        for (index, node) in cluster.nodes.iter().enumerate() {
            if let Some(key) = self.loss_of(node) {
                losses.entry(key).or_default().push(index);
            }
        }
        losses.into_values().collect()
    }

    /// A key that the nodes of one loss share. None for a node that is never lost.
    fn loss_of<'a>(&self, node: &'a Node) -> Option<&'a str> {
        match self {
            Self::EachNode => Some(&node.name),
            Self::Nodes(names) if names.iter().any(|name| node.is_called(name)) => Some(""),
            Self::Nodes(_) => None,
            Self::EachValue(key) => node.final_labels().find(|label| *label.key == **key)?.value.text(),
        }
    }
}
