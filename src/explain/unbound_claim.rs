//! Why a claim has no volume: each candidate, and every way in which it fails.

use std::sync::Arc;

use indexmap::IndexMap;

use super::{causes, slips};
use crate::model::wording::{counted, joined, listed};
use crate::model::{
    ALWAYS, Change, Claim, Cluster, Finding, Mismatch, Mount, Named, NodeTerm, Place, Storage, Suggestion, Volume,
};
use crate::placement::{Block, Diagnosis, Obstacle};
use crate::rules::refused_mode;
use crate::source::{Span, spelling};

const MOST_VOLUMES: usize = 4;

pub fn explained(mut finding: Finding, cluster: &Cluster, diagnosis: &Diagnosis) -> Finding {
    let mut unbound: Vec<&Arc<Claim>> = diagnosis.hopeless_claims.iter().collect();
    for block in &diagnosis.blocks {
        match block {
            Block::MissingClaim(claim) => {
                let others = cluster.storage.claims.iter().map(|other| &*other.name.name);
                let elsewhere = cluster.storage.claims.iter().find(|other| other.name.name == claim.name);
                let help = (elsewhere.map(|other| {
                    format!(
                        "a claim of that name is in the namespace `{}`, and a pod can use only those of its own",
                        other.namespace
                    )
                }))
                .or_else(|| {
                    spelling::closest(&claim.name, others.clone()).map(|name| format!("did you mean `{name}`?"))
                });
                finding = finding
                    .at(claim.span, "the namespace has no such claim")
                    .suggest(slips::of_name(claim, others))
                    .help(help.unwrap_or_else(|| format!("create the claim `{}`", claim.name)));
            }
            Block::UnboundClaim(claim) | Block::RefusedClaim(claim) | Block::MissingVolume(claim) => {
                unbound.push(claim)
            }
            Block::Admission | Block::NamesConflict => {}
        }
    }
    let on_nodes = diagnosis.nearest.iter().flat_map(|(_, obstacles)| obstacles);
    unbound.extend(
        on_nodes.filter_map(|obstacle| if let Obstacle::NoVolume(claim) = obstacle { Some(claim) } else { None }),
    );
    let distinct: IndexMap<_, _> = unbound.into_iter().map(|claim| (&claim.name.name, claim)).collect();
    distinct.into_values().fold(finding, |finding, claim| with_claim(finding, cluster, claim, &diagnosis.taken_by))
}

/// What is wrong with the first of a component's like claims, without the cures, which are for objects that the user writes.
pub fn with_reasons(
    finding: Finding,
    cluster: &Cluster,
    claim: &Claim,
    alike: &[Claim],
    diagnosis: &Diagnosis,
) -> Finding {
    // Another component's volume was never meant for it.
    let is_open = |volume: &Volume| volume.claim_ref.is_none() || alike.iter().any(|own| volume.is_reserved_for(own));
    let offers = cluster.storage.volumes.iter().cloned().zip(diagnosis.taken_by.iter().cloned());
    let (volumes, taken_by): (Vec<_>, Vec<_>) = offers.filter(|(volume, _)| is_open(volume)).unzip();
    let cluster = Cluster { storage: Storage { volumes, ..cluster.storage.clone() }, ..Cluster::default() };
    Finding { help: finding.help.clone(), ..with_claim(finding, &cluster, claim, &taken_by) }
}

/// One way in which a volume fails a claim.
struct Fault {
    text: String,
    of_volume: Option<Span>,
    of_claim: Option<Span>,
    cure: Option<String>,
    suggestion: Option<Suggestion>,
}

fn with_claim(finding: Finding, cluster: &Cluster, claim: &Claim, taken_by: &[Option<Arc<Claim>>]) -> Finding {
    let (storage, name) = (&cluster.storage, &claim.name.name);
    let class = storage.class_name(claim);
    let is_candidate = |volume: &Volume, is_taken: bool| match &claim.volume_name {
        Some(wanted) => wanted.name == volume.name.name,
        None => volume.class() == class || (volume.claim_ref.is_none() && !is_taken) || volume.is_reserved_for(claim),
    };
    let candidates =
        storage.volumes.iter().zip(taken_by).filter(|(volume, holder)| is_candidate(volume, holder.is_some()));
    let mut candidates: Vec<_> =
        candidates.map(|(volume, holder)| (volume, faults(cluster, claim, volume, holder.as_deref()))).collect();
    candidates.sort_by_key(|(volume, faults)| (volume.class() != class, faults.len()));
    // A mistake that was copied from volume to volume is mended in each.
    let texts = |faults: &[Fault]| Vec::from_iter(faults.iter().map(|fault| fault.text.clone()));
    let mendable = || {
        candidates
            .iter()
            .map(|(_, faults)| faults)
            .filter(|faults| !faults.is_empty() && faults.iter().all(|fault| fault.suggestion.is_some()))
    };
    let alike = mendable().filter(|faults| mendable().next().is_some_and(|first| texts(first) == texts(faults)));
    let finding = finding.suggest(alike.flatten().filter_map(|fault| fault.suggestion.clone()));
    let further = candidates.len().saturating_sub(MOST_VOLUMES);
    candidates.truncate(MOST_VOLUMES);

    let asked = format!("{} {}", claim.terms.size.value, joined(&claim.terms.access_modes.value, " and "));
    let mut finding = finding;
    for (volume, faults) in &candidates {
        for fault in faults {
            finding = finding
                .at(fault.of_volume, format!("`{}` {}", volume.name.name, fault.text))
                .helps(fault.cure.clone().filter(|_| volume.class() == candidates[0].0.class()));
        }
    }
    let of_claim = candidates.iter().flat_map(|(_, faults)| faults).filter_map(|fault| fault.of_claim);
    let verdict = |(volume, faults): &(&Volume, Vec<Fault>)| {
        let alone = || "suits it, but cannot serve two of the pod's claims".to_owned();
        format!(
            "the volume `{}` {}",
            volume.name.name,
            if faults.is_empty() { alone() } else { joined(faults.iter().map(|fault| &fault.text), "; ") }
        )
    };
    with_class(finding, cluster, claim)
        .places(of_claim.map(|span| Place::new(span, format!("the claim `{name}` asks for this"))))
        .at(claim.name.span, format!("the claim `{name}` asks for {asked}, and gets no volume"))
        .notes(candidates.iter().map(verdict))
        .notes((further > 0).then(|| {
            format!("{} no better", counted(further, "further volume") + if further == 1 { " does" } else { " do" })
        }))
        .help(format!(
            "add a volume of {asked}{}",
            if class.is_empty() { String::new() } else { format!(" in the class `{class}`") }
        ))
}

/// Why no volume will be made for it.
fn with_class(finding: Finding, cluster: &Cluster, claim: &Claim) -> Finding {
    let (storage, name) = (&cluster.storage, &claim.name.name);
    let (wanted, written) = (storage.class_name(claim), claim.terms.class.as_ref());
    let classes = || storage.classes.iter().map(|class| &*class.name.name);
    match (&claim.volume_name, storage.class_of(claim)) {
        (Some(volume), _) if storage.volumes.iter().all(|known| known.name.name != volume.name) => {
            finding.at(volume.span, "there is no such volume")
        }
        (Some(volume), _) => finding.at(volume.span, "only this volume will do"),
        (None, Some(class)) if class.refuses(claim) => refused_mode::explained(finding, claim, class),
        (None, Some(class)) if class.provisions() => {
            finding.places(causes::pinning(cluster, &class.allowed_topologies, &format!("the class `{wanted}`")))
        }
        (None, Some(_)) => finding
            .note(format!("the claim `{name}` needs a volume that exists, since the class `{wanted}` makes none")),
        (None, None) if wanted.is_empty() => {
            let why =
                if written.is_some() { "asks for no class" } else { "names no class, and no class is the default" };
            let cure = classes().next().map(|_| {
                format!(
                    "set `storageClassName` to {}, or make a class the default",
                    listed(classes(), 3).replace(" and ", " or ")
                )
            });
            finding.note(format!("the claim `{name}` {why}, so no volume will be made for it")).helps(cure)
        }
        (None, None) => {
            let meant = spelling::closest(wanted, classes()).map(|class| format!("did you mean the class `{class}`?"));
            finding
                .at(written.and_then(|class| class.span), "there is no such storage class")
                .helps(meant)
                .suggest(written.and_then(|class| slips::of_name(class, classes())))
        }
    }
}

/// Whether another claim may have been written for the pod of this one, under a name that the pod does not use.
fn may_stand_for(cluster: &Cluster, other: &Named, claim: &Claim) -> bool {
    let is_listed = |listed: &Arc<Claim>| listed.name.name == other.name && listed.namespace == claim.namespace;
    let mut mounts = cluster.pods.iter().flat_map(|running| &running.pod.mounts);
    let stem = |name: &Named| name.name.trim_end_matches(|last: char| last.is_ascii_digit()).to_owned();
    stem(other) != stem(&claim.name)
        && cluster.storage.claims.iter().any(is_listed)
        && !mounts.any(|mount| matches!(mount, Mount::Claim(used) if used.name == other.name))
}

fn faults(cluster: &Cluster, claim: &Claim, volume: &Volume, holder: Option<&Claim>) -> Vec<Fault> {
    let (offered, asked, name, class) =
        (&volume.terms, &claim.terms, &volume.name.name, cluster.storage.class_name(claim));
    let reference = volume.claim_ref.as_ref().map(|reference| &reference.name);
    let class_at = |terms: &crate::model::Terms| terms.class.as_ref().and_then(|class| class.span);
    let of_class = |class: &str| if class.is_empty() { "no class".to_owned() } else { format!("the class `{class}`") };
    let (offered_modes, asked_modes) =
        (joined(&offered.access_modes.value, " and "), joined(&asked.access_modes.value, " and "));
    let fault = |mismatch| {
        let (text, of_volume, of_claim, cure) = match mismatch {
            Mismatch::Class => (
                format!("has {}, and the claim {}", of_class(volume.class()), of_class(class)),
                class_at(offered),
                class_at(asked),
                Some(format!("give `{name}` and the claim the same class")),
            ),
            Mismatch::AccessMode => (
                format!("offers only {offered_modes}, not {asked_modes}"),
                offered.access_modes.span,
                asked.access_modes.span,
                Some(format!("add {asked_modes} to the access modes of `{name}`")),
            ),
            Mismatch::Size => (
                format!("has {}, not {}", offered.size.value, asked.size.value),
                offered.size.span,
                asked.size.span,
                Some(format!("ask for at most {}", offered.size.value)),
            ),
            Mismatch::VolumeMode => {
                ("has the other `volumeMode`".to_owned(), offered.is_block.span, asked.is_block.span, None)
            }
            Mismatch::Selector => (
                format!("does not have the labels {}", joined(&claim.selector, ", ")),
                None,
                claim.selector.first().and_then(|wanted| wanted.span),
                None,
            ),
            Mismatch::Reserved => (
                format!("is already claimed by `{}`", reference.map_or("", |claim| &claim.name)),
                reference.and_then(|claim| claim.span),
                None,
                None,
            ),
            Mismatch::Spent => (
                "has been released, and is not used again".to_owned(),
                reference.and_then(|claim| claim.span),
                None,
                Some(format!("remove the `claimRef` of `{name}`, if its data can go")),
            ),
        };
        // What several nodes can write to, one can. The other way round is a choice about the storage.
        let is_plain = offered.access_modes.value == ["ReadWriteMany"] && asked.access_modes.value == ["ReadWriteOnce"];
        let suggestion = match mismatch {
            Mismatch::AccessMode if is_plain => {
                Change::Append { last: "ReadWriteMany", item: "ReadWriteOnce" }.at(of_volume)
            }
            Mismatch::Class if cluster.storage.classes.iter().all(|known| *known.name.name != *volume.class()) => {
                offered
                    .class
                    .as_ref()
                    .and_then(|own| slips::of_name(own, cluster.storage.class_of(claim).map(|_| class).into_iter()))
            }
            _ => None,
        };
        Fault { text, of_volume: of_volume.or(volume.name.span), of_claim, cure, suggestion }
    };
    let mut faults: Vec<_> = volume.mismatches(claim, class).map(fault).collect();
    if let Some(holder) = holder.filter(|_| reference.is_none()) {
        faults.push(Fault {
            text: format!("is already claimed by `{}`", holder.name.name),
            of_volume: volume.name.span,
            of_claim: None,
            cure: None,
            suggestion: None,
        });
    }
    let rival = reference.or(holder.map(|holder| &holder.name)).filter(|rival| may_stand_for(cluster, rival, claim));
    if let ([only], Some(rival)) = (&mut faults[..], rival) {
        let (rival, own) = (&rival.name, &claim.name.name);
        only.cure = Some(format!(
            "this pod uses `{own}`, never `{rival}`: if that claim was written for it, free `{name}` of it"
        ));
    }
    // Where a volume can be used matters if that is nowhere, or if nothing else is wrong with it.
    let is_nowhere =
        cluster.nodes.iter().all(|node| !NodeTerm::any_matches(&volume.node_affinity, node, &ALWAYS).is_possible());
    let pinning = causes::pinning(cluster, &volume.node_affinity, "")
        .filter(|_| !cluster.nodes.is_empty() && (is_nowhere || faults.is_empty()));
    let cure = is_nowhere.then(|| format!("give `{name}` the node affinity of a node that exists"));
    faults.extend(pinning.map(|place| Fault {
        text: place.message.trim().to_owned(),
        of_volume: Some(place.span),
        of_claim: None,
        cure,
        suggestion: causes::repinned(cluster, &volume.node_affinity),
    }));
    faults
}
