//! Why a claim of an installer's component has no volume, in the inventory's terms.

use super::Explainer;
use super::cures::alternatives;
use crate::model::wording::{agree, joined, listed, quoted};
use crate::model::{Block, Claim, Cluster, Finding, Place, Rule, Storage, Volume, Workload};
use crate::placement::Diagnosis;

/// Why a volume that is made by hand afterwards cannot be the plan.
#[derive(Clone, Copy)]
pub enum Blame {
    Awaited,
    NoDefaultClass,
    VolumeTooSmall,
}

/// One kind of claim of a component, of which some get no volume.
pub struct Unbound<'a> {
    pub storage: &'a Storage,
    pub workload: &'a Workload,
    /// Alike but for their names. There is at least one.
    pub claims: &'a [Claim],
    pub diagnosis: &'a Diagnosis,
    /// None if a volume that is made by hand afterwards may be the plan.
    pub blame: Option<Blame>,
    pub cures: &'a [String],
}

impl Unbound<'_> {
    pub fn finding(&self) -> Finding {
        let unbound = self.unbound();
        let claim = unbound.first().copied().unwrap_or(&self.claims[0]);
        let count = unbound.len().max(1);
        let names = std::iter::once(claim).chain(unbound.iter().skip(1).copied()).map(|it| quoted(&it.name.name));
        let subject =
            format!("the {} {} of {}", agree(count, "claim", "claims"), listed(names, 3), self.workload.origin.title);
        let mut finding = match self.blame {
            Some(_) => {
                Finding::error(Rule::UnboundClaim, format!("{subject} {} no volume", agree(count, "gets", "get")))
            }
            None => Finding::warning(Rule::UnboundClaim, format!("the inventory provides no volume for {subject}")),
        };

        if unbound.is_empty() {
            finding = finding.at(claim.name.span, "its pods mount this claim, which the installer is told not to make");
        } else {
            let asked = format!("{} {}", claim.terms.size.value, joined(&claim.terms.access_modes.value, " and "));
            finding = match claim.name.span {
                Some(span) => finding.at(span, format!("this asks for a claim of {asked}")),
                None => finding.note(format!("no line asks for it: the installer always makes this claim, of {asked}")),
            };
            finding = self.with_volumes(finding, claim);
        }
        if let Some(switch) = self.workload.origin.component().and_then(|component| component.enabled_at.last()) {
            let is_minor = !finding.places.is_empty();
            finding = finding.places([Place { is_minor, ..switch.clone() }]);
        }

        let mut cures = self.cures.to_vec();
        if let Some(Blame::VolumeTooSmall) = self.blame {
            cures.insert(0, "make the volume as large as the claim".to_owned());
        }
        Finding { help: alternatives(cures), ..finding }.about([&self.workload.id]).note(self.consequence())
    }

    /// Empty if the claim does not even exist.
    fn unbound(&self) -> Vec<&Claim> {
        let mut claims = Vec::new();
        for block in &self.diagnosis.blocks {
            if let Block::UnboundClaim(claim) | Block::RefusedClaim(claim) | Block::MissingVolume(claim) = block {
                claims.push(&**claim);
            }
        }
        claims.extend(self.diagnosis.hopeless_claims.iter().map(|claim| &**claim));
        claims
    }

    /// What is wrong with each volume, but for those of other components, which were never meant for it.
    fn with_volumes(&self, finding: Finding, claim: &Claim) -> Finding {
        let is_open =
            |volume: &Volume| volume.claim_ref.is_none() || self.claims.iter().any(|own| volume.is_reserved_for(own));
        let offers = self.storage.volumes.iter().cloned().zip(self.diagnosis.taken_by.iter().cloned());
        let (volumes, taken_by): (Vec<_>, Vec<_>) = offers.filter(|(volume, _)| is_open(volume)).unzip();
        let cluster = Cluster { storage: Storage { volumes, ..self.storage.clone() }, ..Cluster::default() };
        Explainer::new(&cluster, &[]).with_claim(finding, claim, &taken_by.into())
    }

    fn consequence(&self) -> String {
        const PENDING: &str = "the install would succeed, but the pods would stay Pending";
        match self.blame {
            Some(Blame::Awaited) => "the playbook would wait for its pods in vain".to_owned(),
            Some(Blame::NoDefaultClass) => {
                let classes = self.storage.classes.iter().map(|class| quoted(&class.name.name));
                format!("the inventory makes {}, but not as the default; {PENDING}", listed(classes, 3))
            }
            Some(Blame::VolumeTooSmall) => PENDING.to_owned(),
            None => format!("{PENDING} until a volume is made by hand"),
        }
    }
}
