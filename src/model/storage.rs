//! Volumes, claims and classes, and what makes a volume suit a claim.

use std::sync::Arc;

use super::{Labels, Named, NodeTerm, Quantity, Requirement};
use crate::source::{Span, Text};

/// A field's value, where it is written.
#[derive(Clone, Debug, Default)]
pub struct At<T> {
    pub value: T,
    pub span: Option<Span>,
}

/// What a volume offers, or a claim asks for.
#[derive(Clone, Debug, Default)]
pub struct Terms {
    pub size: At<Quantity>,
    pub access_modes: At<Vec<&'static str>>,
    pub is_block: At<bool>,
    pub class: Option<Named>,
    pub attributes_class: Option<Named>,
}

impl Terms {
    /// Empty for none.
    pub fn attributes_class_name(&self) -> &str {
        self.attributes_class.as_ref().map_or("", |class| &class.name)
    }
}

#[derive(Clone, Debug)]
pub struct Claim {
    pub name: Named,
    pub namespace: Text,
    pub uid: Option<Text>,
    pub terms: Terms,
    pub selector: Vec<Requirement>,
    /// True for an empty selector too.
    pub has_selector: At<bool>,
    pub volume_name: Option<Named>,
    /// The node for which the scheduler has asked that its volume be made.
    pub selected_node: Option<Named>,
    pub is_bound: bool,
    /// Whether it is made for one pod's ephemeral volume, and goes with that pod.
    pub is_ephemeral: bool,
    /// The name of that volume, if the pod's name is chosen at random. The claim's own name is then not known.
    pub known_by_volume: Option<Text>,
    /// The index of the first workload that is applied after it.
    pub arrives_before: usize,
    /// Whether it may not be applied as written.
    pub is_unverified: bool,
}

impl Claim {
    /// As messages name it.
    pub fn title(&self) -> String {
        match &self.known_by_volume {
            Some(volume) => format!("the claim of the ephemeral volume `{volume}`"),
            None => format!("the claim `{}`", self.name.name),
        }
    }
}

#[derive(Clone, Debug)]
pub struct ClaimRef {
    pub name: Named,
    pub namespace: Text,
    pub uid: Option<Text>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Available,
    Bound,
    /// Released, failed or being deleted.
    Spent,
}

#[derive(Clone, Debug)]
pub struct Volume {
    pub name: Named,
    pub labels: Labels,
    pub terms: Terms,
    pub claim_ref: Option<ClaimRef>,
    pub phase: Phase,
    pub node_affinity: Vec<NodeTerm>,
    pub csi_driver: Option<Text>,
}

/// A way in which a volume fails a claim, whatever the node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mismatch {
    Class,
    AttributesClass,
    AccessMode,
    Size,
    VolumeMode,
    Selector,
    Reserved,
    Spent,
}

impl Volume {
    pub fn class(&self) -> &str {
        self.terms.class.as_ref().map_or("", |class| &class.name)
    }

    pub fn is_reserved_for(&self, claim: &Claim) -> bool {
        let Some(reference) = &self.claim_ref else { return false };
        if self.phase == Phase::Spent {
            return false;
        }
        // A manifest has no uid, but a volume that is bound under its name is bound to it.
        let is_this_one = reference.uid.is_none()
            || reference.uid == claim.uid
            || (claim.uid.is_none() && self.phase == Phase::Bound);
        is_this_one && reference.name.name == claim.name.name && reference.namespace == claim.namespace
    }

    /// `class` is the claim's, or the default that it gets.
    pub fn mismatches(&self, claim: &Claim, class: &str) -> impl Iterator<Item = Mismatch> + use<> {
        let (offered, asked) = (&self.terms, &claim.terms);
        // A `claimRef` overrides the claim's class and its selector, and a `volumeName` its selector.
        let is_reserved = self.is_reserved_for(claim);
        let heeds_selector = !is_reserved && claim.volume_name.is_none();
        let lacks_a_mode = asked.access_modes.value.iter().any(|mode| !offered.access_modes.value.contains(mode));
        let tests = [
            (Mismatch::Class, !is_reserved && self.class() != class),
            (Mismatch::AttributesClass, offered.attributes_class_name() != asked.attributes_class_name()),
            (Mismatch::AccessMode, lacks_a_mode),
            (Mismatch::Size, offered.size.value < asked.size.value),
            (Mismatch::VolumeMode, offered.is_block.value != asked.is_block.value),
            (Mismatch::Selector, heeds_selector && !Requirement::all_accept(&claim.selector, &self.labels)),
            (Mismatch::Reserved, !is_reserved && self.claim_ref.is_some() && self.phase != Phase::Spent),
            (Mismatch::Spent, self.phase == Phase::Spent),
        ];
        tests.into_iter().filter(|&(_, fails)| fails).map(|(mismatch, _)| mismatch)
    }

    pub fn suits(&self, claim: &Claim, class: &str) -> bool {
        self.mismatches(claim, class).next().is_none()
    }
}

#[derive(Clone, Debug)]
pub struct StorageClass {
    pub name: Named,
    pub provisioner: Named,
    /// Whether its `volumeBindingMode` is `WaitForFirstConsumer`.
    pub waits_for_a_pod: bool,
    pub allowed_topologies: Vec<NodeTerm>,
    /// Whether its driver tells the scheduler how much room it has.
    pub publishes_capacity: bool,
    /// Whether a CSIDriver has its provisioner's name.
    pub has_csi_driver: bool,
}

impl StorageClass {
    pub fn provisions(&self) -> bool {
        &*self.provisioner.name != "kubernetes.io/no-provisioner"
    }
}

/// A CSIStorageCapacity.
#[derive(Clone, Debug)]
pub struct Capacity {
    pub class: Text,
    pub nodes: Option<Vec<Requirement>>,
    pub largest_volume: Quantity,
}

#[derive(Clone, Debug, Default)]
pub struct Storage {
    pub volumes: Vec<Volume>,
    pub claims: Vec<Arc<Claim>>,
    pub classes: Vec<StorageClass>,
    pub default_class: Option<Text>,
    pub capacities: Vec<Capacity>,
}

impl Storage {
    /// The class that the claim names, or else the default one. Empty for no class.
    pub fn class_name<'a>(&'a self, claim: &'a Claim) -> &'a str {
        match &claim.terms.class {
            Some(class) => &class.name,
            None => self.default_class.as_deref().unwrap_or(""),
        }
    }

    pub fn class_of(&self, claim: &Claim) -> Option<&StorageClass> {
        self.classes.iter().find(|class| *class.name.name == *self.class_name(claim))
    }
}
