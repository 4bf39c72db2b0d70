//! From the model and the placements to findings: one file a rule.

pub mod assumed_label;
pub mod inventory_drift;
pub mod near_miss;
pub mod overwritten_label;
pub mod refused_mode;
pub mod unprofiled;
pub mod unverified;
pub mod waiting_on_node;

use crate::explain::{application, shortfall, stranded};
use crate::model::{Cluster, Finding, Workload};
use crate::placement::{Placement, Status};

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

    /// Without those that this install leaves out.
    pub fn deployed(self) -> impl Iterator<Item = (&'a Workload, &'a Placement)> {
        self.each().filter(|(workload, _)| workload.dormant.is_none())
    }

    fn fitting(self) -> impl Iterator<Item = &'a Workload> {
        self.deployed().filter(|(_, placement)| placement.status == Status::Fits).map(|(workload, _)| workload)
    }
}

/// The rules that can give an error.
pub fn shortfalls(scene: Scene) -> Vec<Finding> {
    [shortfall::findings(scene), stranded::findings(scene), application::findings(scene), refused_mode::findings(scene)]
        .concat()
}

/// The rules that only warn or take note.
pub fn advice(scene: Scene) -> Vec<Finding> {
    let mut findings = near_miss::labels(scene);
    findings.extend(overwritten_label::findings(scene));
    findings.extend(scene.fitting().filter_map(|workload| workload.hazard.clone()));
    findings.extend(unprofiled::findings(scene));
    findings.extend(assumed_label::findings(scene));
    findings.extend(unverified::findings(scene));
    findings
}
