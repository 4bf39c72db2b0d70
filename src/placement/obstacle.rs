//! Why a pod is turned away.

use std::sync::Arc;

use super::claims::Takers;
use crate::model::{Block, Claim, Named};
use crate::source::Text;

/// Something that keeps a pod off one node. Indices are into the pod's own lists, or the cluster's volumes.
#[derive(Clone, Debug)]
pub enum Obstacle {
    /// The pod's affinity, or its DaemonSet, names other nodes.
    NotNamed,
    Unschedulable,
    Taint,
    Selector,
    Port {
        port: usize,
        /// None in a survey, which speaks of many nodes at once.
        holder: Option<Holder>,
    },
    Resources {
        resource: Text,
        free: i64,
    },
    Disk {
        disk: usize,
    },
    ClaimInUse(Arc<Claim>),
    VolumeLimit {
        driver: Text,
        limit: usize,
    },
    VolumeElsewhere {
        claim: Arc<Claim>,
        /// None for a volume that a provisioner has made.
        volume: Option<usize>,
    },
    NoVolume(Arc<Claim>),
    NoStorageCapacity(Arc<Claim>),
    VolumeZone {
        volume: usize,
    },
    NoTopology {
        spread: usize,
    },
    Skew {
        spread: usize,
        /// How many matching pods the node's domain has.
        here: usize,
        /// How many the emptiest domain has.
        fewest: usize,
        domains: usize,
    },
    Affinity {
        term: usize,
    },
    AntiAffinity {
        /// None for the rule of one pod a node.
        term: Option<usize>,
    },
    /// Another pod's anti-affinity.
    Repelled {
        by: Holder,
        term: Named,
    },
}

/// Whose pod stands in the way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    /// By its position among the workloads.
    Workload(usize),
    /// By its position among the cluster's pods.
    RunningPod(usize),
}

impl Obstacle {
    /// The scheduler's words, which follow a count of nodes.
    pub fn phrase(&self) -> String {
        let of_nodes = match self {
            Self::Resources { resource, .. } if &**resource == "pods" => return "Too many pods".to_owned(),
            Self::Resources { resource, .. } => return format!("Insufficient {resource}"),
            Self::NotNamed => "didn't satisfy plugin(s) [NodeAffinity]",
            Self::Unschedulable => "were unschedulable",
            Self::Taint => "had untolerated taint(s)",
            Self::Selector => "didn't match Pod's node affinity/selector",
            Self::Port { .. } => "didn't have free ports for the requested pod ports",
            Self::Disk { .. } => "had no available disk",
            Self::ClaimInUse(_) => {
                "unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod"
            }
            Self::VolumeLimit { .. } => "exceed max volume count",
            Self::VolumeElsewhere { .. } => "didn't match PersistentVolume's node affinity",
            Self::NoVolume(_) => "didn't find available persistent volumes to bind",
            Self::NoStorageCapacity(_) => "did not have enough free storage",
            Self::VolumeZone { .. } => "had no available volume zone",
            Self::NoTopology { .. } => "didn't match pod topology spread constraints (missing required label)",
            Self::Skew { .. } => "didn't match pod topology spread constraints",
            Self::Affinity { .. } => "didn't match pod affinity rules",
            Self::AntiAffinity { .. } => "didn't match pod anti-affinity rules",
            Self::Repelled { .. } => "didn't satisfy existing pods anti-affinity rules",
        };
        format!("node(s) {of_nodes}")
    }

    /// Whether the scheduler has the same words for both.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Resources { resource: one, .. }, Self::Resources { resource: other, .. }) => one == other,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    pub fn reason(&self) -> Reason {
        match self {
            Self::Unschedulable => Reason::Unschedulable,
            Self::Taint => Reason::Taint,
            Self::NotNamed | Self::Selector => Reason::Selector,
            Self::Port { .. } => Reason::Ports,
            Self::Resources { .. } => Reason::Resources,
            Self::NoTopology { .. } | Self::Skew { .. } => Reason::Spread,
            Self::Affinity { .. } => Reason::Affinity,
            Self::AntiAffinity { .. } | Self::Repelled { .. } => Reason::AntiAffinity,
            Self::Disk { .. }
            | Self::ClaimInUse(_)
            | Self::VolumeLimit { .. }
            | Self::VolumeElsewhere { .. }
            | Self::NoVolume(_)
            | Self::NoStorageCapacity(_)
            | Self::VolumeZone { .. } => Reason::Volume,
        }
    }
}

/// The kind of an obstacle, in the order of the scheduler's filters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    Unschedulable,
    Taint,
    Selector,
    Ports,
    Resources,
    Volume,
    Spread,
    Affinity,
    AntiAffinity,
}

/// Everything that stands against one pod.
#[derive(Clone, Debug, Default)]
pub struct Diagnosis {
    /// The scheduler's words.
    pub message: Option<String>,
    pub blocks: Vec<Block>,
    /// The nodes with the least against them, each with all of it.
    pub nearest: Vec<(usize, Vec<Obstacle>)>,
    /// Whether further nodes are left out of `nearest`.
    pub is_cut: bool,
    /// Its claims that have no volume, and for which none is left on any node.
    pub hopeless_claims: Vec<Arc<Claim>>,
    /// Empty unless a claim of the pod gets no volume.
    pub taken_by: Takers,
    /// One for each request that is too large for every node that the pod could otherwise use.
    pub free: Vec<FreeResource>,
}

impl Diagnosis {
    pub fn lacks_a_volume(&self) -> bool {
        self.is_hopeless() && !matches!(self.blocks.first(), Some(Block::Admission | Block::NamesConflict))
    }

    /// The obstacles of all the nearest nodes.
    pub fn obstacles(&self) -> impl Iterator<Item = &Obstacle> {
        self.nearest.iter().flat_map(|(_, obstacles)| obstacles)
    }

    /// Whether no node, listed or not, could help.
    pub fn is_hopeless(&self) -> bool {
        !self.blocks.is_empty() || !self.hopeless_claims.is_empty()
    }
}

#[derive(Clone, Debug)]
pub struct FreeResource {
    pub resource: Text,
    pub total: i64,
    pub most_on_one: i64,
    pub largest_node: i64,
}
