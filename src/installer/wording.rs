//! An installer's words for the changes that give a pod a node. `explain/` works out which change is needed.

use crate::model::{Label, Place};
use crate::source::{Span, Text};

#[derive(Debug, Default)]
pub struct Wording {
    /// Where a user adds a label. It follows "add key=value to".
    pub label_home: String,
    /// Where a user lists a node.
    pub node_home: String,
    /// How to make a node that matches schedulable.
    pub uncordon: String,
    /// The setting that defines the node groups.
    pub groups_at: Option<Place>,
    pub spare_groups: Vec<SpareGroup>,
    pub label_notes: Vec<LabelNote>,
    pub outsiders: Vec<Outsider>,
}

/// A host that is given labels, and is in no group that makes nodes.
#[derive(Debug)]
pub struct Outsider {
    pub name: String,
    pub listed_at: Option<Span>,
    pub labels: Vec<Label>,
}

/// A node group that is defined, and that no host uses.
#[derive(Clone, Debug)]
pub struct SpareGroup {
    pub labels: Vec<Label>,
    /// How to put a host in it.
    pub cure: String,
}

/// Why nodes may lack a label that users expect them to get.
#[derive(Debug)]
pub struct LabelNote {
    pub key: Text,
    pub note: String,
    /// The setting that it speaks of.
    pub span: Option<Span>,
}
