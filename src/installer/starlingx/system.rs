//! What the platform makes of its hosts: which are controllers, and how many replicas it gives a component.

use std::sync::Arc;

use super::Release;
use crate::model::{ALWAYS, Effect, Node, Replicas, Requirement, Truth};
use crate::source::Unknown;

const CONTROL_PLANE: &str = "openstack-control-plane";
const COMPUTE: &str = "openstack-compute-node";

pub struct System<'a> {
    pub nodes: Vec<&'a Node>,
}

pub struct ReplicaRange {
    pub least: usize,
    pub most: usize,
    /// What is unknown about the hosts that are counted.
    pub why: Option<Arc<Unknown>>,
}

impl System<'_> {
    pub fn controllers(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().copied().filter(|node| is_controller(node))
    }

    /// As against an all-in-one system, whose controllers double as compute hosts.
    pub fn is_standard(&self) -> bool {
        let has_workers = self.nodes.iter().any(|node| !is_controller(node));
        has_workers && !self.controllers().any(|node| has_key(node, COMPUTE).is_certain())
    }

    pub fn needs_a_tie_breaker(&self) -> bool {
        self.controllers().count() > 1 && self.is_standard()
    }

    /// The replicas that the platform gives most components.
    pub fn replicas(&self, release: Release) -> ReplicaRange {
        let counted: Vec<_> = match release {
            Release::Three => self.nodes.iter().map(|node| has_key(node, CONTROL_PLANE)).collect(),
            Release::Twelve => self.controllers().map(is_working).collect(),
        };
        ReplicaRange {
            least: counted.iter().filter(|truth| truth.is_certain()).count().max(1),
            most: counted.iter().filter(|truth| truth.is_possible()).count().max(1),
            why: counted.into_iter().find_map(Truth::unknown),
        }
    }
}

impl ReplicaRange {
    pub fn into_replicas(self) -> Replicas {
        let Self { least, most, why } = self;
        if least == most {
            return Replicas::Exactly(least);
        }
        let why = why.unwrap_or_else(|| Arc::new(Unknown::new("the platform decides how many replicas it has", None)));
        Replicas::Between { least, most, why }
    }
}

/// A table gives a group only to a controller. Without a table the name tells, since the platform chooses that.
pub fn is_controller(node: &Node) -> bool {
    node.origin.group.is_some() || matches!(&*node.name, "controller-0" | "controller-1")
}

fn has_key(node: &Node, key: &str) -> Truth {
    node.meets(&Requirement::exists(key.into()), &ALWAYS)
}

fn is_working(node: &Node) -> Truth {
    if node.taints.iter().any(|taint| taint.effect == Effect::NoExecute) {
        return Truth::No;
    }
    node.more_taints.clone().map_or(Truth::Yes, Truth::Maybe)
}
