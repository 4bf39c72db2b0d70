//! An operator that numbers its own claims may hold some already, under names that cannot be worked out.

use std::sync::Arc;

use crate::model::{Cluster, MadeBy, Mount, Named, Replicas, Workload};
use crate::source::Unknown;

/// Marks the workload unverified if a claim that it needs is missing, and another one may stand for it.
pub fn mark_numbered_claims(cluster: &Cluster, workload: &mut Workload) {
    let Some(maker) = workload.origin.maker().filter(|maker| maker.made_by != MadeBy::UnknownOperator) else { return };
    let Replicas::Exactly(count) = workload.replicas else { return };
    let mut expected = Vec::new();
    for mount in &workload.pod.mounts {
        if let Mount::Template(claim) = mount
            && claim.name.name.contains('#')
        {
            expected.extend((0..count).map(|replica| workload.claim_name(claim, replica)));
        }
    }

    let mut held = claims_in(cluster, &workload.namespace_or_default());
    held.retain(|claim| claim.name.contains(&*maker.name) || claim.name.contains(&*workload.name));

    let lacks_one = expected.iter().any(|name| held.iter().all(|claim| *claim.name != **name));
    let unexpected = held.iter().find(|claim| expected.iter().all(|name| **name != *claim.name));
    if lacks_one && let Some(claim) = unexpected {
        let why = Unknown::new(format!("the claim `{}` may be one of its own", claim.name), claim.span);
        workload.unverified.get_or_insert(Arc::new(why));
    }
}

/// The namespace's claims that are listed, and those that a volume refers to.
fn claims_in<'a>(cluster: &'a Cluster, namespace: &str) -> Vec<&'a Named> {
    let mut names = Vec::new();
    for claim in &cluster.storage.claims {
        if *claim.namespace == *namespace {
            names.push(&claim.name);
        }
    }
    for volume in &cluster.storage.volumes {
        if let Some(claim) = &volume.claim_ref
            && *claim.namespace == *namespace
        {
            names.push(&claim.name);
        }
    }
    names
}
