//! Which nodes are lost together.

use indexmap::IndexMap;

use crate::model::Cluster;

pub enum Choice {
    EachNode,
    Nodes(Vec<String>),
    EachValue(String),
}

impl Choice {
    /// Each is sorted, and none is empty.
    pub fn losses(&self, cluster: &Cluster) -> Vec<Vec<usize>> {
        let mut losses = IndexMap::<_, Vec<_>>::new();
        for (index, node) in cluster.nodes.iter().enumerate() {
            let loss = match self {
                Self::EachNode => Some(&*node.name),
                Self::Nodes(names) => names.iter().any(|name| node.is_called(name)).then_some(""),
                Self::EachValue(key) => {
                    node.final_labels().find(|label| *label.key == **key).and_then(|label| label.value.text())
                }
            };
            loss.into_iter().for_each(|loss| losses.entry(loss).or_default().push(index));
        }
        losses.into_values().collect()
    }
}
