//! Finds the targets, and takes each from its files to its findings.

mod analysis;
mod discover;
mod found_inventory;
mod install;
mod overrides;
mod pasted;
mod silence;
mod target;
mod versions;

use std::path::PathBuf;
use std::sync::Arc;

pub use target::{Target, Verdict};

use crate::cluster::Snapshot;
use crate::inventory::{AnsibleConfig, Vault};
use crate::manifest::{Context, Purpose};
use crate::model::Finding;
use crate::operator::{Choice, Operators};
use crate::profile::{Build, Release};
use crate::source::{Failure, Sources};
use crate::{placement, rules};
use discover::Candidate;

pub struct Request {
    pub paths: Vec<PathBuf>,
    /// Those of `-i`, which make one target.
    pub inventories: Vec<PathBuf>,
    pub extra_variables: Vec<String>,
    pub config: AnsibleConfig,
    pub vault: Arc<Vault>,
    pub release: Option<Release>,
    pub build: Option<Build>,
    pub namespace: Option<String>,
    pub cluster: Option<Snapshot>,
    pub purpose: Purpose,
    pub is_complete: bool,
    pub profiles: Vec<PathBuf>,
    pub operator_versions: Vec<Choice>,
}

impl Request {
    fn context(&self) -> Context<'_> {
        let focus = self.namespace.as_deref();
        let namespace = focus.or(self.cluster.as_ref().map(|cluster| &*cluster.namespace)).unwrap_or("default");
        Context { namespace, focus, is_complete: self.is_complete, purpose: self.purpose }
    }
}

pub fn run(sources: &mut Sources, request: &Request) -> Result<Vec<Target>, Failure> {
    install::vet_versions(request)?;
    let mut targets = Vec::new();
    let operators = Operators::load(sources, &request.profiles, &request.operator_versions)?;
    for mut candidate in discover::candidates(sources, request, &operators)? {
        candidate.objects.apply_additions();
        candidate.objects.expand(sources, &operators, request.context())?;
        let mut target = Target { name: candidate.name(), ..Target::default() };
        let mut findings = candidate.objects.findings();
        findings.extend(candidate.objects.pending_findings(request.context(), !candidate.inputs.is_empty()));
        if candidate.inputs.is_empty() || !install::check(sources, request, &candidate, &mut target, &mut findings)? {
            if candidate.objects.is_empty() && (!candidate.inputs.is_empty() || !targets.is_empty()) {
                continue;
            }
            check_objects(request, &candidate, &mut target, &mut findings);
        }
        findings.extend(rules::inventory_drift::findings(&target.cluster));
        let findings = findings.into_iter().map(|finding| pasted::remark(sources, finding)).collect();
        target.settle(findings, |finding| silence::is_silenced(sources, finding));
        targets.push(target);
    }
    if targets.is_empty() {
        return Err(Failure::new("nothing to check: found no installer's inventory and no Kubernetes object"));
    }
    Ok(targets)
}

fn check_objects(request: &Request, candidate: &Candidate, target: &mut Target, findings: &mut Vec<Finding>) {
    candidate.objects.assemble(request.context(), &mut target.cluster, &mut target.workloads);
    target.placements = placement::place(&target.cluster, &target.workloads);
    target.basis = Some(if target.cluster.is_complete { "a complete view" } else { "a partial view" }.to_owned());
    findings.extend(rules::shortfalls(target.scene()));
    findings.extend(rules::advice(target.scene()));
}
