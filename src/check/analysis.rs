//! One run from variables to findings, cheap enough to repeat with something changed.

mod storage;

use std::sync::Arc;

use crate::admission::Context;
use crate::ansible::{HostId, Resolver};
use crate::installer::playbook::{
    Build, Install, Installer, Trail, {self},
};
use crate::kube::Batch;
use crate::model::{Cluster, Finding, Severity, Workload};
use crate::placement::{
    Placement, {self},
};
use crate::rules::{
    Scene, {self},
};

#[derive(Clone, Copy)]
pub struct Analyser<'a> {
    pub installer: &'a Installer,
    pub resolver: &'a Arc<Resolver>,
    /// The first master.
    pub host: HostId,
    pub build: &'a Build,
    /// What is applied once the install is over.
    pub objects: &'a Batch,
    pub context: Context<'a>,
}

pub struct Analysis {
    pub cluster: Cluster,
    pub workloads: Vec<Workload>,
    pub placements: Vec<Placement>,
    pub trail: Trail,
    /// At first only the profile's: explaining a placement is costly, and a trial needs only its status.
    pub findings: Vec<Finding>,
}

impl Analyser<'_> {
    pub fn run(self) -> Analysis {
        let Install { mut cluster, mut workloads, demands, supply, late_labels, mut trail } =
            playbook::evaluate(self.installer, self.resolver, self.host, self.build, !self.objects.is_empty());
        if !self.objects.is_empty() {
            self.objects.assemble(self.context, &mut cluster, &mut workloads);
        }
        storage::add_classes(&mut cluster, &supply);
        let unbound = storage::unbound(&cluster, &mut workloads, &demands, &supply);
        storage::add_volumes(&mut cluster, &demands, &supply);
        late_labels.apply(&mut cluster, &workloads);
        let mut placements = placement::place(&cluster, &workloads);
        let mut findings = std::mem::take(&mut trail.findings);
        findings.extend(unbound.into_iter().map(|unbound| unbound.strand(&cluster, &mut placements)));
        let certainty = if cluster.gap.is_some() { Severity::Warning } else { Severity::Error };
        findings.extend(
            self.resolver.cycles().iter().map(|cycle| playbook::template_cycle::finding(cycle).at_most(certainty)),
        );
        Analysis { cluster, workloads, placements, trail, findings }
    }

    /// Takes the analysis's findings, and adds the warnings and notes.
    pub fn all_findings(self, analysis: &mut Analysis) -> Vec<Finding> {
        let inventory = &*self.resolver.inventory;
        let mut findings = std::mem::take(&mut analysis.findings);
        findings.extend(
            analysis
                .trail
                .out_of_reach
                .iter()
                .map(|name| playbook::ignored_variable::out_of_reach(self.installer, inventory, self.host, name)),
        );
        findings.extend(rules::near_miss::groups(inventory, self.installer));
        findings.extend(rules::near_miss::variables(inventory, self.installer));
        findings.extend(rules::advice(analysis.scene()));
        findings
    }
}

impl Analysis {
    fn scene(&self) -> Scene<'_> {
        Scene { cluster: &self.cluster, workloads: &self.workloads, placements: &self.placements }
    }

    pub fn explain_shortfalls(&mut self) {
        self.findings.extend(rules::shortfalls(self.scene()));
    }

    pub fn errors(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.is_error())
    }

    fn failed_workloads(&self) -> impl Iterator<Item = &String> {
        let stranded =
            self.scene().deployed().filter(|(_, placement)| placement.is_short() && placement.rescue.is_none());
        stranded.map(|(workload, _)| &workload.id).chain(self.errors().flat_map(|error| &error.workloads))
    }

    /// Whether an error from another analysis is in this one too, perhaps in other words.
    pub fn has_error(&self, error: &Finding) -> bool {
        self.errors().any(|own| own.message == error.message)
            || self.failed_workloads().any(|id| error.workloads.contains(id))
    }

    pub fn has_error_beyond(&self, other: &Self) -> bool {
        self.errors().any(|error| !other.has_error(error))
            || self.failed_workloads().any(|id| other.failed_workloads().all(|known| known != id))
    }
}
