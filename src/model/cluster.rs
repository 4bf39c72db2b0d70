use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use indexmap::IndexMap;

use super::wording::joined;
use super::{
    Amount, Change, Label, LabelValue, Labels, Place, PodTerm, Requirement, RunningPod, Selector, Steps, Storage,
    Taint, Truth,
};
use crate::source::{Span, Text, Unknown};

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub name: String,
    /// The inventory's name for it.
    pub host: Option<String>,
    /// The installer adds it if the cluster lacks it.
    pub is_new: bool,
    /// It is read from a cluster, or a file about one.
    pub exists: bool,
    /// The labels that the inventory gives it, and that it does not have.
    pub drifted: Vec<Label>,
    pub labels: Vec<Label>,
    /// Why it may have further labels.
    pub open: Option<Arc<Unknown>>,
    pub schedulable: Truth,
    /// What makes it unschedulable.
    pub cordon: Option<Place>,
    /// The installer's name for nodes like it.
    pub group: Option<String>,
    pub listed_at: Option<Span>,
    /// The setting that gives it its labels, or else the line that lists it.
    pub labelled_at: Option<Span>,
    pub lost_labels: Vec<LostLabel>,
    pub taints: Vec<Taint>,
    /// Why it may have further taints.
    pub open_taints: Option<Arc<Unknown>>,
    /// What it has for pods; None if that is not known, and so not judged.
    pub room: Option<Vec<Amount>>,
    /// By CSI driver: how many volumes it can attach.
    pub volume_limits: Vec<(Text, usize)>,
}

/// A label that the user wrote for a node, and that the node will not get.
#[derive(Clone, Debug)]
pub struct LostLabel {
    pub label: Label,
    pub why: &'static str,
}

impl Node {
    /// By its name in the cluster, or in the inventory.
    pub fn is_called(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name) || self.title() == name
    }

    /// The name that the user knows it by.
    pub fn title(&self) -> &str {
        self.host.as_ref().unwrap_or(&self.name)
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

    fn judge(&self, key: &str, steps: &Steps, if_absent: bool, test: impl Fn(&LabelValue) -> Truth) -> Truth {
        let mut same_key = self.labels_during(steps).filter(|label| *label.key == *key).peekable();
        match (same_key.peek(), &self.open) {
            (None, Some(why)) => Truth::Maybe(why.clone()),
            (None, None) => if_absent.into(),
            _ => Truth::any(same_key.map(|label| test(&label.value))),
        }
    }

    pub fn labels_during(&self, steps: &Steps) -> impl Iterator<Item = &Label> {
        self.labels.iter().filter(move |label| label.lasts_into(steps))
    }

    /// What it has once the install is over.
    pub fn final_labels(&self) -> impl Iterator<Item = &Label> {
        self.labels.iter().filter(|label| label.steps.end == usize::MAX)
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

/// A node group that is defined, and that no host uses.
#[derive(Clone, Debug)]
pub struct SpareGroup {
    pub labels: Vec<Label>,
    /// How to put a host in it.
    pub cure: String,
}

#[derive(Debug, Default)]
pub struct Cluster {
    pub nodes: Vec<Node>,
    /// Why it may have further nodes, which leaves every workload unverified.
    pub gap: Option<Arc<Unknown>>,
    /// Where a user adds a label; it follows "add key=value to".
    pub label_home: String,
    /// Where a user lists a node.
    pub node_home: String,
    /// How to make a node that matches schedulable.
    pub uncordon: String,
    /// The setting that defines the node groups.
    pub groups_at: Option<Place>,
    pub spare_groups: Vec<SpareGroup>,
    pub label_notes: Vec<LabelNote>,
    /// The selectors of the namespaces that an installer makes; under the empty name, that of any other.
    pub projects: HashMap<String, Selector>,
    /// How the names of the priority and runtime classes that an installer may make begin.
    pub planned_classes: Vec<String>,
    pub pods: Vec<RunningPod>,
    pub storage: Storage,
    pub namespace_labels: HashMap<Text, Labels>,
    /// Whether an object that is not listed does not exist.
    pub is_complete: bool,
    /// Why a missing node may be added on demand.
    pub autoscaler: Option<Arc<Unknown>>,
    /// By a requirement; None if some node meets it.
    pub misses: Memo<(String, Steps), Option<Miss>>,
    /// By a volume's or a class's terms: the nodes that they allow, in words.
    pub pinnings: Memo<String, (String, String)>,
}

/// The label that a requirement just misses, and the change that mends that.
pub type Miss = (Option<Label>, Option<Change>);

/// Answers that take a look at every node, kept because diagnostics ask the same for many nodes and workloads.
#[derive(Debug)]
pub struct Memo<K, V>(Mutex<HashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + std::hash::Hash, V: Clone> Memo<K, V> {
    pub fn get(&self, question: K, answer: impl FnOnce() -> V) -> V {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(question).or_insert_with(answer).clone()
    }
}

/// Why nodes may lack a label that users expect them to get.
#[derive(Debug)]
pub struct LabelNote {
    pub key: Text,
    pub note: String,
    /// The setting that it speaks of.
    pub span: Option<Span>,
}

/// Nodes that are alike for placement, but for their names.
#[derive(Debug)]
pub struct Pool<'a> {
    pub first: &'a Node,
    pub members: Vec<usize>,
    pub labels: String,
}

impl Cluster {
    /// Whether the term of a pod in the namespace `own` selects a pod with these labels in `namespace`.
    pub fn term_selects(&self, term: &PodTerm, own: &Text, namespace: &Text, labels: &Labels) -> bool {
        let is_in_scope = match &term.namespace_selector {
            _ if term.namespaces.contains(namespace) => true,
            None => term.namespaces.is_empty() && own == namespace,
            Some(selector) => {
                let mut labels = self.namespace_labels.get(namespace).cloned().unwrap_or_default();
                labels.push(("kubernetes.io/metadata.name".into(), namespace.clone()));
                Requirement::all_accept(selector, &labels)
            }
        };
        is_in_scope && term.selector.as_ref().is_some_and(|selector| Requirement::all_accept(selector, labels))
    }

    /// Groups the chosen nodes by the labels that they have at the steps.
    pub fn pools(&self, steps: &Steps, chosen: impl Fn(&Node) -> bool) -> Vec<Pool<'_>> {
        let mut pools = IndexMap::new();
        for (index, node) in self.nodes.iter().enumerate().filter(|(_, node)| chosen(node)) {
            let labels = joined(node.labels_during(steps).filter(|label| !label.is_built_in()), ", ");
            let key = (
                labels.clone(),
                &node.group,
                node.schedulable.is_certain(),
                node.open.is_some(),
                joined(&node.taints, ","),
            );
            pools.entry(key).or_insert(Pool { first: node, members: Vec::new(), labels }).members.push(index);
        }
        pools.into_values().collect()
    }
}
