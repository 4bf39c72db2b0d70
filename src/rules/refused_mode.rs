//! A claim whose provisioner refuses its access mode.

use super::Scene;
use crate::model::{Claim, Finding, Mount, Rule, Severity, StorageClass, Workload};

/// For the claims that strand no workload, since the finding of one that does says this already.
pub fn findings(scene: Scene) -> Vec<Finding> {
    let storage = &scene.cluster.storage;
    let listed = storage.claims.iter().map(|claim| (&**claim, None));
    let templates = scene.workloads.iter().flat_map(|workload| {
        workload.pod.mounts.iter().filter_map(move |mount| match mount {
            Mount::Template(claim) | Mount::Ephemeral(claim) => Some((&**claim, Some(workload))),
            Mount::Claim(_) => None,
        })
    });
    let finding = |(claim, owner): (&Claim, Option<&Workload>)| {
        let class = storage.class_of(claim).filter(|_| claim.volume_name.is_none())?;
        let provisioner = class.objector(claim)?;
        let uses = |workload: &Workload| match owner {
            Some(owner) => std::ptr::eq(owner, workload),
            None => {
                workload.namespace_or_default() == claim.namespace
                    && workload
                        .pod
                        .mounts
                        .iter()
                        .any(|mount| matches!(mount, Mount::Claim(name) if name.name == claim.name.name))
            }
        };
        let users: Vec<_> = scene.each().filter(|(workload, _)| uses(workload)).collect();
        let is_told = provisioner.unless.is_none() && users.iter().any(|(_, placement)| placement.is_short());
        if is_told || storage.volumes.iter().any(|volume| volume.suits(claim, &class.name.name)) {
            return None;
        }
        // A claim that nothing here mounts is certain to stay Pending, but one whose user is unverified may not be made.
        let is_certain = provisioner.unless.is_none() && users.is_empty() && !claim.is_doubted;
        let verb = if provisioner.unless.is_some() { "may get no volume" } else { "gets no volume" };
        let message =
            format!("the claim `{}` {verb}: {} refuses ReadWriteMany", claim.name.name, class.provisioner.name);
        let finding =
            Finding::new(Rule::UnboundClaim, if is_certain { Severity::Error } else { Severity::Warning }, message);
        Some(explained(finding, claim, class).about(users.iter().map(|(workload, _)| &workload.id)))
    };
    listed.chain(templates).filter_map(finding).collect()
}

pub fn explained(finding: Finding, claim: &Claim, class: &StorageClass) -> Finding {
    let (name, provisioner) = (&claim.name.name, &class.provisioner);
    let unless =
        class.objector(claim).and_then(|known| known.unless.as_ref()).map(|unless| format!(", unless {unless}"));
    finding
        .at(claim.terms.access_modes.span.or(claim.name.span), format!("the claim `{name}` asks for ReadWriteMany"))
        .at(claim.terms.class.as_ref().and_then(|class| class.span), "from this class")
        .at(provisioner.span, "this refuses that mode")
        .note(format!("{} makes no ReadWriteMany file system{}", provisioner.name, unless.unwrap_or_default()))
        .help("ask for ReadWriteOnce, or use a class that shares files, such as NFS")
}
