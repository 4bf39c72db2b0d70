//! Causes that lie in a pod's volumes, on one node.

use super::Cause;
use crate::explain::{Explainer, slips};
use crate::model::wording::{counted, joined, listed};
use crate::model::{ALWAYS, Claim, Disk, Label, Node, NodeTerm, Place, Suggestion, Volume};

pub fn disk_in_use(disk: &Disk) -> Cause {
    Cause::new(format!("has the disk {} in use", disk.id.name))
        .asked(disk.id.span, "two pods on a node can share this only to read")
}

pub fn claim_in_use(claim: &Claim) -> Cause {
    Cause::new(format!("cannot use {}, which another pod has", claim.title()))
        .asked(claim.terms.access_modes.span, "this allows one pod in the whole cluster")
        .cure("give each pod a claim of its own".to_owned())
}

pub fn over_limit(driver: &str, limit: usize) -> Cause {
    Cause::new(format!("can attach only {} of {driver}", counted(limit, "volume")))
}

pub fn no_volume(claim: &Claim) -> Cause {
    Cause::new(format!("has no volume for {}", claim.title()))
}

pub fn no_capacity(claim: &Claim) -> Cause {
    Cause::new(format!("has too little storage capacity for {}", claim.title()))
        .asked(claim.terms.size.span, "the driver reports no room for this")
}

pub fn other_zone(volume: &Volume) -> Cause {
    Cause::new(format!("is outside the zone of the volume `{}`", volume.name.name))
        .asked(volume.name.span, "its labels name its zone or region")
}

impl Explainer<'_> {
    /// With no `volume`, the claim's is one that its class has made.
    pub(super) fn volume_elsewhere(&self, claim: &Claim, volume: Option<usize>) -> Cause {
        let storage = &self.cluster.storage;
        let (terms, subject) = match volume.map(|volume| &storage.volumes[volume]) {
            Some(volume) => (&volume.node_affinity[..], format!("the volume `{}`", volume.name.name)),
            None => {
                (storage.class_of(claim).map_or(&[][..], |class| &class.allowed_topologies), "the volume".to_owned())
            }
        };
        let title = claim.title();
        let mut cause = Cause::new(format!("cannot use the volume of {title}"));
        cause.asked.extend(self.reach(terms, &subject));
        cause
            .suggest(self.mended_reach(terms))
            .cure(format!("let the pod run where the volume of {title} is, or mend that volume's node affinity"))
    }

    /// The line at which a volume or a class limits the nodes, and which those are.
    pub(in crate::explain) fn reach(&self, terms: &[NodeTerm], subject: &str) -> Option<Place> {
        let wanted = terms.first()?.labels.first()?;
        let question = joined(terms.iter().map(|term| joined(term.labels.iter().chain(&term.fields), ",")), ";");
        let mut reaches = self.reaches.borrow_mut();
        let predicate = reaches.entry(question).or_insert_with(|| {
            let nodes =
                self.cluster.nodes.iter().filter(|node| NodeTerm::any_matches(terms, node, &ALWAYS).is_possible());
            let names = listed(nodes.map(Node::title), 3);
            if !names.is_empty() {
                return format!("can be used only on {names}");
            }
            match slips::near_label(self.cluster, wanted).and_then(Label::shown_value) {
                Some(value) => format!("needs {wanted}, which no node meets; did you mean `{value}`?"),
                None => format!("needs {wanted}, which no node meets"),
            }
        });
        Some(Place::new(wanted.span?, format!("{subject} {predicate}")))
    }

    /// Mends a volume's node affinity that a slip leaves with no node.
    pub(in crate::explain) fn mended_reach(&self, terms: &[NodeTerm]) -> Option<Suggestion> {
        let wanted = terms.first()?.labels.first()?;
        self.miss(wanted, &ALWAYS)?.change?.at(wanted.span)
    }
}
