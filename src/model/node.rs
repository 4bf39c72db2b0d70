//! A node: what the scheduler sees of it, and where that comes from.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use super::keys::{CONTROL_PLANE, MASTER};
use super::{ALWAYS, Amount, Label, LabelValue, Place, Pod, Requirement, Steps, Taint, Toleration, Truth};
use crate::source::{Span, Text, Unknown};

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub name: String,
    pub labels: Vec<Label>,
    /// Why it may have further labels.
    pub more_labels: Option<Arc<Unknown>>,
    pub taints: Vec<Taint>,
    /// Why it may have further taints.
    pub more_taints: Option<Arc<Unknown>>,
    pub schedulable: Truth,
    /// None if its size is not known, and so not judged.
    pub allocatable: Option<Vec<Amount>>,
    /// Its size is that of the machine: nothing is set aside yet, and a resource that is left out is not judged.
    pub is_whole_machine: bool,
    /// An autoscaler adds it only for a pod that needs it.
    pub is_on_demand: bool,
    /// By CSI driver: how many volumes it can attach.
    pub volume_limits: Vec<(Text, usize)>,
    /// For the explanation. The engine never reads it.
    pub origin: NodeOrigin,
}

/// A cluster's nodes. Clones share them until one is changed, so that many targets can have one large cluster.
#[derive(Clone, Debug, Default)]
pub struct Nodes(Arc<Vec<Node>>);

impl Nodes {
    /// Whether one is a clone of the other, and neither has been changed since.
    pub fn is_shared_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl From<Vec<Node>> for Nodes {
    fn from(nodes: Vec<Node>) -> Self {
        Self(Arc::new(nodes))
    }
}

impl Deref for Nodes {
    type Target = Vec<Node>;

    fn deref(&self) -> &Vec<Node> {
        &self.0
    }
}

impl DerefMut for Nodes {
    fn deref_mut(&mut self) -> &mut Vec<Node> {
        Arc::make_mut(&mut self.0)
    }
}

impl<'a> IntoIterator for &'a Nodes {
    type Item = &'a Node;
    type IntoIter = std::slice::Iter<'a, Node>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

#[derive(Clone, Debug, Default)]
pub struct NodeOrigin {
    /// None for a node that is only planned.
    pub listing: Option<Listing>,
    pub listed_at: Option<Span>,
    /// The setting that gives it its labels, or else the line that lists it.
    pub labelled_at: Option<Span>,
    /// What makes it unschedulable.
    pub cordon: Option<Place>,
    /// Its addresses and host names, by any of which an inventory may list it.
    pub aliases: Vec<Text>,
    /// The inventory's name for it.
    pub host: Option<String>,
    /// The installer's name for nodes like it.
    pub group: Option<String>,
    /// The installer adds it if the cluster lacks it.
    pub is_new: bool,
    /// The labels that the inventory gives it, and that it does not have.
    pub drifted: Vec<Label>,
    pub lost_labels: Vec<LostLabel>,
    /// What the installer sets aside of a whole machine.
    pub reserved: Vec<Amount>,
    pub cures: Option<&'static NodeCures>,
}

/// How the user of an installer changes a node.
#[derive(Debug)]
pub struct NodeCures {
    /// It follows "add key=value to".
    pub label_home: &'static str,
    /// How to let pods onto a control plane that the installer has tainted.
    pub untaint: Option<&'static str>,
}

/// How a node that exists is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listing {
    /// An object that was read from a cluster.
    Live,
    /// An object that someone wrote, which may only add to the node.
    Manifest,
    /// A row of what a command printed.
    Table,
}

impl NodeOrigin {
    /// For a node whose labels are given where it is listed.
    pub fn at(span: Option<Span>) -> Self {
        Self { listed_at: span, labelled_at: span, ..Self::default() }
    }
}

/// A label that the user wrote for a node, and that the node will not get.
#[derive(Clone, Debug)]
pub struct LostLabel {
    pub label: Label,
    pub why: &'static str,
}

impl Node {
    /// Whether it is read from a cluster, or from a file about one.
    pub fn exists(&self) -> bool {
        self.origin.listing.is_some()
    }

    /// Whether this is its name in the cluster, or in the inventory.
    pub fn is_called(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name) || self.title() == name
    }

    pub fn is_of_the_control_plane(&self) -> bool {
        self.final_labels().any(|label| matches!(&*label.key, CONTROL_PLANE | MASTER))
    }

    /// The name that the user knows it by.
    pub fn title(&self) -> &str {
        self.origin.host.as_ref().unwrap_or(&self.name)
    }

    /// Whether it has the label at any of the steps.
    pub fn has(&self, wanted: &Label, steps: &Steps) -> Truth {
        self.judge(&wanted.key, steps, false, |value| value.equals(&wanted.value))
    }

    pub fn meets(&self, requirement: &Requirement, steps: &Steps) -> Truth {
        self.judge(&requirement.key, steps, requirement.accepts(None), |value| {
            value.judged(|text| requirement.accepts(Some(text)))
        })
    }

    /// Whether any value that the key has during the steps passes the test.
    fn judge(&self, key: &str, steps: &Steps, if_absent: bool, test: impl Fn(&LabelValue) -> Truth) -> Truth {
        let mut same_key = self.labels_during(steps).filter(|label| *label.key == *key).peekable();
        if same_key.peek().is_some() {
            return Truth::any(same_key.map(|label| test(&label.value)));
        }
        match &self.more_labels {
            Some(why) => Truth::Maybe(why.clone()),
            None => if_absent.into(),
        }
    }

    /// Whether its taints let a pod in that has these tolerations.
    pub fn admits(&self, pod: &Pod, tolerations: &[Toleration]) -> Truth {
        if self.taints.iter().any(|taint| taint.repels(tolerations)) {
            return pod.more_tolerations.clone().map_or(Truth::No, Truth::Maybe);
        }
        match &self.more_taints {
            Some(why) if !tolerations.iter().any(Toleration::covers_everything) => Truth::Maybe(why.clone()),
            _ => Truth::Yes,
        }
    }

    pub fn labels_during(&self, steps: &Steps) -> impl Iterator<Item = &Label> {
        self.labels.iter().filter(move |label| label.lasts_into(steps))
    }

    /// The labels that it has once the install is over.
    pub fn final_labels(&self) -> impl Iterator<Item = &Label> {
        self.labels.iter().filter(|label| label.steps.end == ALWAYS.end)
    }

    /// Adds a label, which from its first step replaces one with the same key.
    pub fn add(&mut self, label: Label) {
        for old in self.labels.iter_mut().filter(|old| old.key == label.key) {
            old.steps.end = old.steps.end.min(label.steps.start);
        }
        self.labels.retain(|old| !old.steps.is_empty());
        self.labels.push(label);
    }
}
