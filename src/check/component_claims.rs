//! The claims of an installer's components, against the storage that its inventory provides.
//!
//! They are bound before anything is placed, and most that find no volume only warn, since one may still be made by
//! hand. One that cannot be meant so becomes the workload's `block`.

use std::sync::Arc;

use crate::explain::component_claim::{Blame, Unbound};
use crate::installer::playbook::{Demand, PlannedStorage, Supply};
use crate::model::{Block, Claim, ClaimRef, Cluster, Finding, Severity, Storage, Volume, Workload};
use crate::placement;

/// One kind of claim of a workload that has yet to be deployed.
struct Claimant<'a> {
    /// Among the workloads.
    position: usize,
    demand: &'a Demand,
    claims: &'a [Claim],
}

/// Also gives the cluster the installer's classes, and the volumes that are left for manifests.
pub fn bind(
    PlannedStorage { demands, supply }: &PlannedStorage,
    cluster: &mut Cluster,
    workloads: &mut [Workload],
) -> Vec<Finding> {
    // The classes that the cluster has already come first, and so stand.
    cluster.storage.classes.extend(supply.classes.iter().cloned());
    cluster.storage.default_class = cluster.storage.default_class.take().or(supply.default_class.clone());
    cluster.is_complete &= supply.more_storage.is_none();

    let mut findings = Vec::new();
    if cluster.more_nodes.is_none() {
        let claimants = claimants(demands, workloads);
        if !claimants.is_empty() {
            findings = unbound(&offered(&cluster.storage, &claimants, supply), &claimants, supply, workloads);
        }
    }

    // In a partial view these would pass for all the volumes that there are.
    if cluster.is_complete {
        let is_spare = |id: &String| demands.iter().all(|demand| demand.volume.as_ref() != Some(id));
        let spare = supply.own_volumes.iter().filter(|(id, _)| is_spare(id)).map(|(_, volume)| volume);
        add_new(&mut cluster.storage, spare.chain(&supply.extra_volumes).cloned());
    }
    findings
}

/// Marks unverified a workload that the playbook waits for, and whose claims are not known.
fn claimants<'a>(demands: &'a [Demand], workloads: &mut [Workload]) -> Vec<Claimant<'a>> {
    let mut claimants = Vec::new();
    for demand in demands {
        // What runs already has its volumes.
        let is_to_come = |it: &Workload| it.id == demand.workload && it.running.is_empty() && !it.replaces_pods;
        let Some(position) = workloads.iter().position(is_to_come) else { continue };
        match &demand.claims {
            Ok(claims) => claimants.push(Claimant { position, demand, claims }),
            Err(why) if demand.is_awaited => workloads[position].unverified_if_fits = Some(why.clone()),
            Err(_) => {}
        }
    }
    claimants
}

/// The storage as it is during the install. A component's own volume is kept for its first claim.
fn offered(existing: &Storage, claimants: &[Claimant], supply: &Supply) -> Storage {
    let mut storage = existing.clone();
    storage.claims.retain(|claim| claim.arrives_before == 0);
    storage.claims.extend(supply.extra_claims.iter().cloned().map(Arc::new));
    for Claimant { demand, claims, .. } in claimants {
        if let (Some(claim), Some(volume)) = (claims.first(), own_volume(demand, supply))
            && claim.terms.class.as_ref().is_none_or(|class| class.name.is_empty())
        {
            let claim_ref = Some(ClaimRef { name: claim.name.clone(), namespace: claim.namespace.clone(), uid: None });
            add_new(&mut storage, [Volume { claim_ref, ..volume.clone() }].into_iter());
        }
        if demand.is_made {
            storage.claims.extend(claims.iter().cloned().map(Arc::new));
        }
    }
    add_new(&mut storage, supply.extra_volumes.iter().cloned());
    storage
}

fn unbound(storage: &Storage, claimants: &[Claimant], supply: &Supply, workloads: &mut [Workload]) -> Vec<Finding> {
    let names = |claimant: &Claimant| {
        let names = claimant.claims.iter().map(|claim| claim.name.clone()).collect();
        (workloads[claimant.position].namespace_or_default(), names)
    };
    let diagnoses = placement::bind_claims(storage, &Vec::from_iter(claimants.iter().map(names)));
    let mut findings = Vec::new();
    for (&Claimant { position, demand, claims }, diagnosis) in claimants.iter().zip(diagnoses) {
        let Some(diagnosis) = diagnosis else { continue };
        let workload = &mut workloads[position];
        let blame = blame(storage, demand, &claims[0], supply);
        if let Some(why) = &supply.more_storage {
            if blame.is_some() {
                workload.unverified_if_fits.get_or_insert(why.clone());
            }
            continue;
        }
        let finding =
            Unbound { storage, workload, claims, diagnosis: &diagnosis, blame, cures: &demand.cures }.finding();
        if workload.unverified.is_some() {
            findings.push(finding.at_most(Severity::Warning));
            continue;
        }
        if finding.is_error() && workload.block.is_none() {
            let waiting = diagnosis.hopeless_claims.first().cloned().map(Block::UnboundClaim);
            workload.block = diagnosis.blocks.first().cloned().or(waiting);
        }
        findings.push(finding);
    }
    findings
}

fn add_new(storage: &mut Storage, volumes: impl Iterator<Item = Volume>) {
    for volume in volumes {
        if storage.volumes.iter().all(|known| known.name.name != volume.name.name) {
            storage.volumes.push(volume);
        }
    }
}

fn own_volume<'a>(demand: &Demand, supply: &'a Supply) -> Option<&'a Volume> {
    supply.own_volumes.iter().find(|(id, _)| Some(id) == demand.volume.as_ref()).map(|(_, volume)| volume)
}

fn blame(storage: &Storage, demand: &Demand, claim: &Claim, supply: &Supply) -> Option<Blame> {
    let is_outgrown = |volume: &Volume| {
        let (offered, asked) = (&volume.terms.size, &claim.terms.size);
        offered.span.is_some() && asked.span.is_some() && offered.value < asked.value
    };
    if demand.is_awaited {
        Some(Blame::Awaited)
    } else if demand.expects_default_class && !supply.classes.is_empty() && storage.default_class.is_none() {
        Some(Blame::NoDefaultClass)
    } else {
        own_volume(demand, supply).filter(|volume| is_outgrown(volume)).map(|_| Blame::VolumeTooSmall)
    }
}
