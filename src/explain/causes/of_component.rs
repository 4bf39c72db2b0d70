//! Why a claim of an installer's component has no volume, in the inventory's terms.

use crate::explain::{cures, unbound_claim};
use crate::model::wording::{agree, joined, listed, quoted};
use crate::model::{Claim, Cluster, Finding, Place, Rule, Workload};
use crate::placement::{Block, Diagnosis};

/// Why a volume that is made by hand afterwards cannot be the plan.
#[derive(Clone, Copy)]
pub enum Blame {
    Awaited,
    NoDefaultClass,
    VolumeTooSmall,
}

/// `claims` are alike but for their names, and the diagnosis says which of them are unbound.
pub fn finding(
    cluster: &Cluster,
    workload: &Workload,
    (claims, diagnosis): (&[Claim], &Diagnosis),
    blame: Option<Blame>,
    remedies: &[String],
) -> Finding {
    let blocked = diagnosis.blocks.iter().filter_map(|block| match block {
        Block::UnboundClaim(claim) | Block::RefusedClaim(claim) | Block::MissingVolume(claim) => Some(&**claim),
        _ => None,
    });
    let unbound: Vec<_> = blocked.chain(diagnosis.hopeless_claims.iter().map(|claim| &**claim)).collect();
    let (claim, count) = (unbound.first().copied().unwrap_or(&claims[0]), unbound.len().max(1));
    let names =
        listed(std::iter::once(claim).chain(unbound.iter().skip(1).copied()).map(|it| quoted(&it.name.name)), 3);
    let subject = format!("the {} {names} of {}", agree(count, "claim", "claims"), workload.title);
    let finding = match blame {
        Some(_) => Finding::error(Rule::UnboundClaim, format!("{subject} {} no volume", agree(count, "gets", "get"))),
        None => Finding::warning(Rule::UnboundClaim, format!("the inventory provides no volume for {subject}")),
    };
    let terms = &claim.terms;
    let asked = format!("{} {}", terms.size.value, joined(&terms.access_modes.value, " and "));
    let finding = match (unbound.is_empty(), claim.name.span) {
        (true, span) => finding.at(span, "its pods mount this claim, which the installer is told not to make"),
        (false, Some(span)) => finding.at(span, format!("this asks for a claim of {asked}")),
        (false, None) => {
            finding.note(format!("no line asks for it: the installer always makes this claim, of {asked}"))
        }
    };
    let finding = if unbound.is_empty() {
        finding
    } else {
        unbound_claim::with_reasons(finding, cluster, claim, claims, diagnosis)
    };
    let classes = cluster.storage.classes.iter().map(|class| quoted(&class.name.name));
    let switch = workload.enabled_at.last().cloned();
    let switch = if finding.places.is_empty() { switch } else { switch.map(Place::minor) };
    let smaller =
        matches!(blame, Some(Blame::VolumeTooSmall)).then(|| "make the volume as large as the claim".to_owned());
    finding.helps(cures::alternatives(smaller.into_iter().chain(remedies.iter().cloned()))).about([&workload.id]).places(switch).note(match blame {
        Some(Blame::Awaited) => "the playbook would wait for its pods in vain".to_owned(),
        Some(Blame::NoDefaultClass) => format!(
            "the inventory makes {}, but not as the default; the install would end well, and the pods would stay Pending",
            listed(classes, 3)
        ),
        Some(Blame::VolumeTooSmall) => "the install would end well, and the pods would stay Pending".to_owned(),
        None => "the install would end well, and the pods would stay Pending until a volume is made by hand".to_owned(),
    })
}
