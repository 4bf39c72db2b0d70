//! What became of one workload in one pass.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::obstacle::{Diagnosis, Obstacle, Reason};
use super::survey::Refusals;
use crate::model::Block;
use crate::source::Unknown;

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub wanted: usize,
    pub placed: usize,
    /// How many nodes could take its first pod.
    pub eligible: usize,
    /// By node: how many pods it got, if any.
    pub pods: BTreeMap<usize, usize>,
    /// Why each node refused its first pod.
    pub refusals: Refusals,
    pub is_short: bool,
    /// The scheduler's words on the first pod left over, from when the workload was applied.
    pub message: Option<String>,
    /// What stands against that pod in the end; or against one that a DaemonSet has no node for, or that a kubelet
    /// would refuse.
    pub diagnosis: Option<Box<Diagnosis>>,
    /// All that stood against its first pod on the watched node.
    pub watched: Vec<Obstacle>,
    /// The first unknown that bears on it.
    pub unverified: Option<Arc<Unknown>>,
    /// The pods that have no node yet: ordinals, or a DaemonSet's nodes.
    pub(super) pending: Vec<usize>,
}

impl Outcome {
    pub(super) fn all_pending(ordinals: Range<usize>) -> Self {
        Self { wanted: ordinals.len(), pending: ordinals.collect(), ..Self::default() }
    }

    /// How many nodes are of the right kind for the workload, whatever runs on them.
    pub(super) fn usable_nodes(&self) -> usize {
        self.refusals.count(|refusal| refusal.is_none_or(|reason| reason > Reason::Selector))
    }

    pub(super) fn add_pod(&mut self, node: usize) {
        self.placed += 1;
        *self.pods.entry(node).or_default() += 1;
    }

    /// Takes every pod's node away, because of a block that is known beforehand.
    pub(super) fn set_blocked(&mut self, block: &Block, node_count: usize) {
        self.placed = 0;
        self.eligible = 0;
        self.pods.clear();
        self.is_short = true;
        self.message = block.phrase().map(|phrase| format!("0/{node_count} nodes are available: {phrase}."));
        self.diagnosis = Some(Box::new(Diagnosis { blocks: vec![block.clone()], ..Diagnosis::default() }));
    }
}
