//! A claim whose provisioner refuses its access mode or its selector.

use crate::explain::unbound_claim::with_objection;
use crate::model::{Claim, Cluster, Finding, Mount, Refused, Rule, Severity, Subject, Workload};
use crate::placement::{Placement, Scene};

/// Leaves out a claim that strands a workload, since that workload's finding says the same.
pub fn findings(scene: Scene) -> Vec<Finding> {
    let mut findings = Vec::new();
    for claim in &scene.cluster.storage.claims {
        let users = || scene.each().filter(|(workload, _)| mounts(workload, claim)).collect();
        findings.extend(finding(scene.cluster, claim, users));
    }
    for (workload, placement) in scene.each() {
        for mount in &workload.pod.mounts {
            if let Mount::Template(claim) | Mount::Ephemeral(claim) = mount {
                findings.extend(finding(scene.cluster, claim, || vec![(workload, placement)]));
            }
        }
    }
    findings
}

fn mounts(workload: &Workload, claim: &Claim) -> bool {
    let is_it = |mount: &Mount| matches!(mount, Mount::Claim(name) if name.name == claim.name.name);
    workload.namespace_or_default() == claim.namespace && workload.pod.mounts.iter().any(is_it)
}

/// `users` gives the workloads that mount the claim, and is asked only if it is refused.
fn finding<'a>(
    cluster: &Cluster,
    claim: &Claim,
    users: impl FnOnce() -> Vec<(&'a Workload, &'a Placement)>,
) -> Option<Finding> {
    let storage = &cluster.storage;
    if claim.volume_name.is_some() {
        return None;
    }
    let class = storage.class_of(claim)?;
    let objection = class.objection(claim)?;
    let always_refuses = objection.unless.is_none();
    let users = users();
    let is_reported_already = always_refuses && users.iter().any(|(_, placement)| placement.is_short());
    if is_reported_already || storage.volumes.iter().any(|volume| volume.suits(claim, &class.name.name)) {
        return None;
    }
    // A claim that nothing here mounts is certain to stay Pending, but one whose user is unverified may not be made.
    // A selector is written for a volume that exists, and that may not be listed.
    let may_bind = objection.to == Refused::Selector && !cluster.is_complete;
    let is_certain = always_refuses && users.is_empty() && !claim.is_unverified && !may_bind;
    let refused = match objection.to {
        Refused::ReadWriteMany => "refuses ReadWriteMany",
        Refused::Selector if always_refuses => "refuses a selector",
        Refused::Selector => "may refuse a selector",
    };
    let verb = if always_refuses && !may_bind { "gets no volume" } else { "may get no volume" };
    let message = format!("the claim `{}` {verb}: {} {refused}", claim.name.name, class.provisioner.name);
    let severity = if is_certain { Severity::Error } else { Severity::Warning };
    let finding = Finding::new(Rule::UnboundClaim, severity, message)
        .concerning(Subject::Claim(claim.name.name.clone()))
        .about(users.iter().map(|(workload, _)| &workload.id));
    Some(with_objection(finding, claim, class))
}
