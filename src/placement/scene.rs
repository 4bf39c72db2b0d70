//! The engine's input and its result, side by side.

use super::{Placement, Status};
use crate::model::{Cluster, Workload};

/// Workloads with what became of them.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub cluster: &'a Cluster,
    pub workloads: &'a [Workload],
    pub placements: &'a [Placement],
}

impl<'a> Scene<'a> {
    pub fn each(self) -> impl Iterator<Item = (&'a Workload, &'a Placement)> {
        self.workloads.iter().zip(self.placements)
    }

    /// The workloads, but for those that this install leaves out.
    pub fn deployed(self) -> impl Iterator<Item = (&'a Workload, &'a Placement)> {
        self.each().filter(|(workload, _)| !workload.policy.is_hypothetical)
    }

    pub fn fitting(self) -> impl Iterator<Item = &'a Workload> {
        self.deployed().filter(|(_, placement)| placement.status == Status::Fits).map(|(workload, _)| workload)
    }
}
