//! An operator that numbers its own claims may hold some already, under names that cannot be worked out.

use std::sync::Arc;

use crate::model::{Cluster, MadeBy, Mount, Named, Replicas, Workload};
use crate::source::{Text, Unknown};

/// Marks the parts of a workload unverified if a claim that they need is missing, and another one may stand for it.
pub fn mark_numbered_claims(cluster: &Cluster, parts: &mut [Workload]) {
    let workload = &parts[0];
    let Some(maker) = workload.origin.maker().filter(|maker| maker.made_by != MadeBy::UnknownOperator) else { return };
    let expected: Vec<_> = parts.iter().flat_map(numbered_claims).collect();
    let mut held = claims_in(cluster, &workload.namespace_or_default());
    held.retain(|claim| claim.name.contains(&*maker.name) || claim.name.contains(&*workload.name));

    let lacks_one = expected.iter().any(|name| held.iter().all(|claim| claim.name != *name));
    let unexpected = held.iter().find(|claim| !expected.contains(&claim.name));
    if lacks_one && let Some(claim) = unexpected {
        let why = Arc::new(Unknown::new(format!("the existing claim `{}` may belong to it", claim.name), claim.span));
        for part in parts {
            part.unverified.get_or_insert(why.clone());
        }
    }
}

fn numbered_claims(workload: &Workload) -> Vec<Text> {
    let mut names = Vec::new();
    for mount in &workload.pod.mounts {
        if let (Mount::Template(claim), &Replicas::Exactly(count)) = (mount, &workload.replicas)
            && claim.name.name.contains('#')
        {
            names.extend((0..count).map(|replica| Text::from(workload.claim_name(claim, replica))));
        }
    }
    names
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
