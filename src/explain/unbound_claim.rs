//! Why a claim has no volume: each candidate, and every way in which it fails.

use std::sync::Arc;

use indexmap::IndexMap;

use super::volume_ranking::Rank;
use super::{Explainer, slips};
use crate::model::wording::{agree, counted, joined, listed, predicates};
use crate::model::{
    Block, Change, Claim, Cluster, Finding, Mismatch, Mount, Named, Refused, Storage, StorageClass, Suggestion, Volume,
};
use crate::placement::{Diagnosis, Obstacle, Takers};
use crate::source::{Span, spelling};

const MOST_VOLUMES: usize = 4;
/// A fix is looked for among this many of the volumes that come nearest.
const NEAREST_VOLUMES: usize = 16;

/// One way in which a volume fails a claim.
#[derive(Default)]
struct Fault {
    text: String,
    of_volume: Option<Span>,
    of_claim: Option<Span>,
    cure: Option<String>,
    suggestion: Option<Suggestion>,
}

/// A volume that could have served a claim.
struct Candidate<'a> {
    volume: &'a Volume,
    faults: Vec<Fault>,
}

impl Candidate<'_> {
    fn can_be_mended(&self) -> bool {
        !self.faults.is_empty() && self.faults.iter().all(|fault| fault.suggestion.is_some())
    }
}

impl Explainer<'_> {
    pub(super) fn with_unbound_claims(&self, mut finding: Finding, diagnosis: &Diagnosis) -> Finding {
        let mut unbound: Vec<&Arc<Claim>> = diagnosis.hopeless_claims.iter().collect();
        for block in &diagnosis.blocks {
            match block {
                Block::MissingClaim(claim) => finding = with_missing_claim(finding, &self.cluster.storage, claim),
                Block::UnboundClaim(claim) | Block::RefusedClaim(claim) | Block::MissingVolume(claim) => {
                    unbound.push(claim)
                }
                Block::ForeignClaim { claim, volume, .. } => finding = with_foreign_claim(finding, claim, volume),
                Block::Admission | Block::NamesConflict => {}
            }
        }
        for obstacle in diagnosis.obstacles() {
            if let Obstacle::NoVolume(claim) = obstacle {
                unbound.push(claim);
            }
        }
        let distinct: IndexMap<_, _> = unbound.into_iter().map(|claim| (&claim.name.name, claim)).collect();
        for claim in distinct.into_values() {
            finding = self.with_claim(finding, claim, &diagnosis.taken_by);
        }
        finding
    }

    /// `taken_by` has, for each of the cluster's volumes, the claim that has taken it.
    pub(super) fn with_claim(&self, mut finding: Finding, claim: &Claim, taken_by: &Takers) -> Finding {
        let title = claim.title();
        let class = self.cluster.storage.class_of(claim);
        if let Some(node) = &claim.selected_node
            && claim.volume_name.is_none()
            && class.is_some_and(|class| class.waits_for_a_pod)
        {
            return self
                .with_class(finding, claim)
                .at(node.span, format!("{title} can only get a new volume, made for `{}`", node.name))
                .help("remove the annotation, so that the scheduler chooses a node again");
        }
        let ranked = self.volumes.of(claim, taken_by);
        let candidate = |&Rank { volume: index, .. }: &Rank| {
            let volume = &self.cluster.storage.volumes[index];
            Candidate { volume, faults: self.faults(claim, index, taken_by[index].as_deref()) }
        };
        let mut candidates: Vec<_> = ranked.iter().take(NEAREST_VOLUMES).map(candidate).collect();
        if candidates.iter().any(Candidate::can_be_mended) {
            candidates.extend(ranked.iter().skip(NEAREST_VOLUMES).map(candidate));
            finding = finding.suggest(suggestions(&candidates));
        }
        let further = ranked.len().saturating_sub(MOST_VOLUMES);
        candidates.truncate(MOST_VOLUMES);

        for Candidate { volume, faults } in &candidates {
            for fault in faults {
                finding = finding.at(fault.of_volume, format!("`{}` {}", volume.name.name, fault.text));
                if volume.class() == candidates[0].volume.class() {
                    finding = finding.helps(fault.cure.clone());
                }
            }
        }
        finding = self.with_class(finding, claim);
        for fault in candidates.iter().flat_map(|candidate| &candidate.faults) {
            finding = finding.at(fault.of_claim, format!("{title} asks for this"));
        }
        let asked = format!("{} {}", claim.terms.size.value, joined(&claim.terms.access_modes.value, " and "));
        finding = finding
            .at(claim.name.span, format!("{title} asks for {asked}, and gets no volume"))
            .notes(candidates.iter().map(verdict));
        if further > 0 {
            finding = finding.note(format!(
                "{} {} not suit it either",
                counted(further, "other volume"),
                agree(further, "does", "do")
            ));
        }
        match self.cluster.storage.class_name(claim) {
            "" => finding.help(format!("add a volume of {asked}")),
            class => finding.help(format!("add a volume of {asked} in the class `{class}`")),
        }
    }

    /// Why no volume will be made for it.
    fn with_class(&self, finding: Finding, claim: &Claim) -> Finding {
        let storage = &self.cluster.storage;
        if let Some(volume) = &claim.volume_name {
            let exists = storage.volumes.iter().any(|known| known.name.name == volume.name);
            return finding
                .at(volume.span, if exists { "only this volume will do" } else { "there is no such volume" });
        }
        let title = claim.title();
        let wanted = storage.class_name(claim);
        let written = claim.terms.class.as_ref();
        let classes = || storage.classes.iter().map(|class| &*class.name.name);
        match storage.class_of(claim) {
            Some(class) if class.refuses(claim) => with_objection(finding, claim, class),
            Some(class) if class.provisions() => {
                finding.places(self.reach(&class.allowed_topologies, &format!("the class `{wanted}`")))
            }
            Some(_) => finding
                .note(format!("{title} needs an existing volume, since the class `{wanted}` does not provision any")),
            None if wanted.is_empty() => {
                let why =
                    if written.is_some() { "asks for no class" } else { "names no class, and no class is the default" };
                let finding = finding.note(format!("{title} {why}, so no volume will be made for it"));
                if storage.classes.is_empty() {
                    return finding;
                }
                let choices = listed(classes(), 3).replace(" and ", " or ");
                finding.help(format!("set `storageClassName` to {choices}, or make a class the default"))
            }
            None => finding
                .at(written.and_then(|class| class.span), "there is no such storage class")
                .helps(spelling::closest(wanted, classes()).map(|class| format!("did you mean the class `{class}`?")))
                .suggest(written.and_then(|class| slips::of_name(class, classes()))),
        }
    }

    /// `holder` is the claim that has taken the volume.
    fn faults(&self, claim: &Claim, index: usize, holder: Option<&Claim>) -> Vec<Fault> {
        let cluster = self.cluster;
        let volume = &cluster.storage.volumes[index];
        let name = &volume.name.name;
        let mut faults = Vec::new();
        for mismatch in volume.mismatches(claim, cluster.storage.class_name(claim)) {
            let fault = of_mismatch(mismatch, &cluster.storage, claim, volume);
            faults.push(Fault { of_volume: fault.of_volume.or(volume.name.span), ..fault });
        }
        let reference = volume.claim_ref.as_ref().map(|reference| &reference.name);
        if let (None, Some(holder)) = (reference, holder) {
            let text = match &holder.known_by_volume {
                Some(_) => format!("is already bound to {} of a pod", holder.title()),
                None => format!("is already claimed by `{}`", holder.name.name),
            };
            faults.push(Fault { text, of_volume: volume.name.span, ..Fault::default() });
        }
        if let [only] = &mut faults[..]
            && let Some(rival) = reference.or(holder.map(|holder| &holder.name))
            && may_stand_for(cluster, rival, claim)
        {
            only.cure = Some(format!(
                "this pod uses {}, never `{}`: if that claim was meant for this pod, stop it from taking `{name}`",
                claim.title(),
                rival.name
            ));
        }

        if self.volumes.is_reach_a_fault(index, faults.len())
            && let Some(place) = self.reach(&volume.node_affinity, "")
        {
            faults.push(Fault {
                text: place.message.trim().to_owned(),
                of_volume: Some(place.span),
                of_claim: None,
                cure: self
                    .volumes
                    .is_nowhere(index)
                    .then(|| format!("give `{name}` the node affinity of a node that exists")),
                suggestion: self.mended_reach(&volume.node_affinity),
            });
        }
        faults
    }
}

fn with_missing_claim(finding: Finding, storage: &Storage, claim: &Named) -> Finding {
    let others = || storage.claims.iter().map(|other| &*other.name.name);
    let help = if let Some(other) = storage.claims.iter().find(|other| other.name.name == claim.name) {
        format!(
            "a claim of that name is in the namespace `{}`, and a pod can use only those of its own",
            other.namespace
        )
    } else if let Some(name) = spelling::closest(&claim.name, others()) {
        format!("did you mean `{name}`?")
    } else {
        format!("create the claim `{}`", claim.name)
    };
    finding.at(claim.span, "the namespace has no such claim").suggest(slips::of_name(claim, others())).help(help)
}

fn with_foreign_claim(finding: Finding, claim: &Claim, volume: &Named) -> Finding {
    finding
        .at(volume.span, format!("this ephemeral volume needs a new claim named `{}`", claim.name.name))
        .at(claim.name.span, "this has that name, and is not the pod's")
        .help("rename the volume or remove the claim; to use the claim, mount it with `persistentVolumeClaim`")
}

/// Those for the first volume whose faults can all be mended, and for each volume that the same mistake was copied to.
fn suggestions(candidates: &[Candidate]) -> Vec<Suggestion> {
    let mendable: Vec<_> = candidates.iter().filter(|it| it.can_be_mended()).map(|it| &it.faults).collect();
    let Some(first) = mendable.first() else { return Vec::new() };
    let is_alike =
        |faults: &&&Vec<Fault>| faults.iter().map(|fault| &fault.text).eq(first.iter().map(|fault| &fault.text));
    mendable.iter().filter(is_alike).copied().flatten().filter_map(|fault| fault.suggestion.clone()).collect()
}

fn verdict(Candidate { volume, faults }: &Candidate) -> String {
    let name = &volume.name.name;
    if faults.is_empty() {
        format!("the volume `{name}` suits it, but cannot serve two of the pod's claims")
    } else {
        format!("the volume `{name}` {}", predicates(faults.iter().map(|fault| &fault.text)))
    }
}

fn of_mismatch(mismatch: Mismatch, storage: &Storage, claim: &Claim, volume: &Volume) -> Fault {
    let offered = &volume.terms;
    let asked = &claim.terms;
    let reference = volume.claim_ref.as_ref().map(|reference| &reference.name);
    match mismatch {
        Mismatch::Class => of_class(storage, claim, volume),
        Mismatch::AttributesClass => of_attributes_class(claim, volume),
        Mismatch::AccessMode => of_access_mode(claim, volume),
        Mismatch::Size => Fault {
            text: format!("has {}, not {}", offered.size.value, asked.size.value),
            of_volume: offered.size.span,
            of_claim: asked.size.span,
            cure: Some(format!("ask for at most {}", offered.size.value)),
            suggestion: None,
        },
        Mismatch::VolumeMode => Fault {
            text: "has a different `volumeMode` from the claim's".to_owned(),
            of_volume: offered.is_block.span,
            of_claim: asked.is_block.span,
            ..Fault::default()
        },
        Mismatch::Selector => Fault {
            text: format!("does not have the labels {}", joined(&claim.selector, ", ")),
            of_claim: claim.selector.first().and_then(|wanted| wanted.span),
            ..Fault::default()
        },
        Mismatch::Reserved => Fault {
            text: format!("is already claimed by `{}`", reference.map_or("", |claim| &claim.name)),
            of_volume: reference.and_then(|claim| claim.span),
            ..Fault::default()
        },
        Mismatch::Spent => Fault {
            text: "has been released, and is not used again".to_owned(),
            of_volume: reference.and_then(|claim| claim.span),
            cure: Some(format!("remove the `claimRef` of `{}`, if its data can go", volume.name.name)),
            ..Fault::default()
        },
    }
}

fn of_class(storage: &Storage, claim: &Claim, volume: &Volume) -> Fault {
    let class = storage.class_name(claim);
    let in_words = |class: &str| if class.is_empty() { "no class".to_owned() } else { format!("the class `{class}`") };
    let mut fault = Fault {
        text: format!("has {}, but the claim has {}", in_words(volume.class()), in_words(class)),
        of_volume: volume.terms.class.as_ref().and_then(|class| class.span),
        of_claim: claim.terms.class.as_ref().and_then(|class| class.span),
        cure: Some(format!("give `{}` and the claim the same class", volume.name.name)),
        suggestion: None,
    };
    // The volume's is the slip only if the claim's class exists, and its own does not.
    if let Some(own) = &volume.terms.class
        && storage.class_of(claim).is_some()
        && storage.classes.iter().all(|known| known.name.name != own.name)
    {
        fault.suggestion = slips::of_name(own, std::iter::once(class));
    }
    fault
}

fn of_attributes_class(claim: &Claim, volume: &Volume) -> Fault {
    let (offered, asked) = (&volume.terms.attributes_class, &claim.terms.attributes_class);
    let in_words = |class: &Option<Named>| match class {
        Some(class) => format!("the attributes class `{}`", class.name),
        None => "no attributes class".to_owned(),
    };
    Fault {
        text: format!("has {}, but the claim has {}", in_words(offered), in_words(asked)),
        of_volume: offered.as_ref().and_then(|class| class.span),
        of_claim: asked.as_ref().and_then(|class| class.span),
        cure: Some(format!("give `{}` and the claim the same `volumeAttributesClassName`", volume.name.name)),
        suggestion: None,
    }
}

fn of_access_mode(claim: &Claim, volume: &Volume) -> Fault {
    let offered = &volume.terms.access_modes;
    let asked = &claim.terms.access_modes;
    let modes = joined(&asked.value, " and ");
    let mut fault = Fault {
        text: format!("offers only {}, not {modes}", joined(&offered.value, " and ")),
        of_volume: offered.span,
        of_claim: asked.span,
        cure: Some(format!("add {modes} to the access modes of `{}`", volume.name.name)),
        suggestion: None,
    };
    // What several nodes can write to, one can. The other way round is a choice about the storage.
    if offered.value == ["ReadWriteMany"] && asked.value == ["ReadWriteOnce"] {
        fault.suggestion = Change::Append { last: "ReadWriteMany", item: "ReadWriteOnce" }.at(offered.span);
    }
    fault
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

/// For a class whose provisioner refuses the claim, or may.
pub fn with_objection(finding: Finding, claim: &Claim, class: &StorageClass) -> Finding {
    let Some(objection) = class.objection(claim) else { return finding };
    let (title, provisioner) = (claim.title(), &class.provisioner);
    let unless = objection.unless.map(|unless| format!(", unless {unless}")).unwrap_or_default();
    let class_at = claim.terms.class.as_ref().and_then(|class| class.span);
    match objection.to {
        Refused::ReadWriteMany => finding
            .at(claim.terms.access_modes.span.or(claim.name.span), format!("{title} asks for ReadWriteMany"))
            .at(class_at, "from this class")
            .at(provisioner.span, "this refuses that mode")
            .note(format!("{} makes no ReadWriteMany file system{unless}", provisioner.name))
            .help("ask for ReadWriteOnce, or use a class that shares files, such as NFS"),
        Refused::Selector => finding
            .at(claim.has_selector.span.or(claim.name.span), format!("{title} has a selector"))
            .at(class_at, "and this class")
            .at(provisioner.span, "this makes the class's volumes")
            .note(format!(
                "{} makes no volume for a claim with a selector, even an empty one{unless}",
                provisioner.name
            ))
            .help("remove the `selector`, to have a volume made"),
    }
}
