//! Components' claims against the inventory's storage. They are bound apart from the placement,
//! since a volume may still be made by hand: most that find none only warn.

use std::sync::Arc;

use crate::explain::causes::of_component;
use crate::explain::causes::of_component::Blame;
use crate::installer::playbook::{Demand, Supply};
use crate::model::{Claim, ClaimRef, Cluster, Finding, Mount, Pod, Severity, Storage, Volume, Workload};
use crate::placement::{
    Block, Diagnosis, Placement, Status, {self},
};

/// Those that the cluster has already stand.
pub fn add_classes(cluster: &mut Cluster, supply: &Supply) {
    let storage = &mut cluster.storage;
    storage.classes.extend(supply.classes.iter().cloned());
    storage.default_class = storage.default_class.take().or(supply.default_class.clone());
    cluster.is_complete &= supply.doubt.is_none();
}

/// For manifests' claims. In a partial view they would pass for all the volumes there are.
pub fn add_volumes(cluster: &mut Cluster, demands: &[Demand], supply: &Supply) {
    let is_spare = |id: &String| demands.iter().all(|demand| demand.volume.as_ref() != Some(id));
    let spare = supply.own_volumes.iter().filter(|(id, _)| is_spare(id)).map(|(_, volume)| volume);
    if cluster.is_complete {
        add_new(&mut cluster.storage, spare.chain(&supply.extra_volumes).cloned());
    }
}

fn add_new(storage: &mut Storage, volumes: impl Iterator<Item = Volume>) {
    for volume in volumes {
        if storage.volumes.iter().all(|known| known.name.name != volume.name.name) {
            storage.volumes.push(volume);
        }
    }
}

pub struct Unbound {
    position: usize,
    finding: Finding,
    diagnosis: Diagnosis,
}

pub fn unbound(cluster: &Cluster, workloads: &mut [Workload], demands: &[Demand], supply: &Supply) -> Vec<Unbound> {
    let mut cases = Vec::new();
    for demand in demands.iter().filter(|_| cluster.gap.is_none()) {
        // What runs already has its volumes.
        let is_to_come = |it: &Workload| it.id == demand.workload && it.running.is_empty() && !it.replaces_pods;
        let Some(position) = workloads.iter().position(is_to_come) else { continue };
        match &demand.claims {
            Ok(claims) => cases.push((position, demand, &claims[..])),
            Err(why) if demand.is_awaited => workloads[position].caveat = Some(why.clone()),
            Err(_) => {}
        }
    }
    if cases.is_empty() {
        return Vec::new();
    }
    let trial = Cluster { storage: offered(cluster, &cases, supply), is_complete: true, ..Cluster::default() };
    let claimant = |&(position, _, claims): &Case| {
        let mounts = claims.iter().map(|claim| Mount::Claim(claim.name.clone())).collect();
        let pod = Arc::new(Pod { mounts, ..Pod::default() });
        Workload { pod, namespace: workloads[position].namespace.clone(), ..Workload::default() }
    };
    let placements = placement::place(&trial, &Vec::from_iter(cases.iter().map(claimant)));
    let mut unbound = Vec::new();
    for ((position, demand, claims), placement) in cases.into_iter().zip(placements) {
        let Some(diagnosis) = placement.outcome.diagnosis.filter(|diagnosis| diagnosis.is_hopeless()) else { continue };
        let (workload, blame) = (&mut workloads[position], blame(&trial.storage, demand, &claims[0], supply));
        if let Some(why) = &supply.doubt {
            workload.caveat = workload.caveat.take().or(blame.is_some().then(|| why.clone()));
            continue;
        }
        let finding = of_component::finding(&trial, workload, (claims, &diagnosis), blame, &demand.cures);
        let finding = if workload.doubt.is_some() { finding.at_most(Severity::Warning) } else { finding };
        unbound.push(Unbound { position, finding, diagnosis: *diagnosis });
    }
    unbound
}

/// A workload's position, with one of its demands and the claims of that.
type Case<'a> = (usize, &'a Demand, &'a [Claim]);

/// A component's own volume is kept for its first claim, and serves no other component.
fn offered(cluster: &Cluster, cases: &[Case], supply: &Supply) -> Storage {
    let mut storage = cluster.storage.clone();
    let own = cases.iter().filter_map(|&(_, demand, claims)| {
        let claim =
            claims.first().filter(|claim| claim.terms.class.as_ref().is_none_or(|class| class.name.is_empty()))?;
        let claim_ref = Some(ClaimRef { name: claim.name.clone(), namespace: claim.namespace.clone(), uid: None });
        Some(Volume { claim_ref, ..own_volume(demand, supply)?.clone() })
    });
    add_new(&mut storage, own.chain(supply.extra_volumes.iter().cloned()));
    let made = cases.iter().filter(|(_, demand, _)| demand.is_made).flat_map(|(.., claims)| *claims);
    storage.claims.retain(|claim| claim.arrives_before == 0);
    storage.claims.extend(supply.extra_claims.iter().chain(made).cloned().map(Arc::new));
    storage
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

impl Unbound {
    /// With an error, the workload gets no pod on any node.
    pub fn strand(self, cluster: &Cluster, placements: &mut [Placement]) -> Finding {
        let placement = &mut placements[self.position];
        if self.finding.is_error() && !placement.is_short() {
            let phrase = self.diagnosis.blocks.first().and_then(Block::phrase);
            let outcome = &mut placement.outcome;
            outcome.message = phrase.map(|phrase| format!("0/{} nodes are available: {phrase}.", cluster.nodes.len()));
            (outcome.placed, outcome.eligible, outcome.is_short) = (0, 0, true);
            (outcome.pods, outcome.diagnosis) = (Default::default(), Some(Box::new(self.diagnosis)));
            (placement.status, placement.doubt) = (Status::Unplaceable, None);
        }
        self.finding
    }
}
