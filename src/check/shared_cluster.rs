//! The bulk of a cluster that several targets go to: its nodes and its running pods, read and indexed once.

use std::sync::OnceLock;

use crate::kube::{self, Object, ObjectIndex};
use crate::model::Kind;
use crate::placement::NodeIndex;

pub struct SharedCluster {
    pub objects: Vec<Object>,
    nodes: OnceLock<NodeIndex>,
}

impl SharedCluster {
    pub fn new(objects: Vec<Object>) -> Self {
        Self { objects, nodes: OnceLock::new() }
    }

    /// Whether it is a node or a running pod, of which a cluster has many and a target changes none.
    pub fn takes(object: &Object) -> bool {
        // A document is kept for an operator, and may have yet to be parsed.
        describes_a_node(object) || (object.kind == Kind::Pod && object.is_live && object.document.is_none())
    }

    pub fn nodes(&self) -> &NodeIndex {
        self.nodes.get_or_init(|| {
            let objects: Vec<_> = self.objects.iter().filter(|object| describes_a_node(object)).collect();
            NodeIndex::new(&kube::nodes_of(&ObjectIndex::new(&objects, "")))
        })
    }
}

pub fn describes_a_node(object: &Object) -> bool {
    matches!(object.kind, Kind::Node | Kind::CsiNode)
}
