use std::sync::Arc;

use super::{Finding, Node, Place, Selector, Steps, Term, Truth};
use crate::source::{Span, Unknown};

#[derive(Clone, Debug)]
pub enum Replicas {
    Exactly(usize),
    Between {
        least: usize,
        most: usize,
        why: Arc<Unknown>,
    },
    /// One on every node that matches, and a failure if that is none.
    EveryNode,
}

/// A pod template and a count.
#[derive(Clone, Debug)]
pub struct Workload {
    pub id: String,
    /// In the user's words, as it stands in mid-sentence.
    pub title: String,
    pub kind: String,
    pub namespace: Option<String>,
    pub name: String,
    pub selector: Selector,
    /// What its namespace adds to every pod's selector.
    pub project: Selector,
    pub replicas: Replicas,
    pub replicas_variable: Option<String>,
    pub replicas_at: Option<Span>,
    pub host_ports: Vec<u16>,
    pub one_per_node: bool,
    /// When its pods can still be placed.
    pub steps: Steps,
    /// The hosts on which the installer puts the labels of `selector` itself.
    pub labels_for_itself: Option<String>,
    /// The settings that turn it on.
    pub enabled_at: Vec<Place>,
    /// Why it may not be deployed as described.
    pub doubt: Option<Arc<Unknown>>,
    /// Why this install leaves it out, though the user has set it up.
    pub dormant: Option<String>,
    /// The installer's words when it finds no schedulable node for `selector`, if it looks.
    pub assertion: Option<String>,
    /// What happens otherwise when a pod has no node.
    pub outcome: String,
    /// To report if it fits: something else may still keep it off its node.
    pub hazard: Option<Finding>,
}

impl Workload {
    pub fn tolerates_cordon(&self) -> bool {
        self.kind == "DaemonSet"
    }

    /// The effective selector.
    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        let is_new = |term: &&Term| !self.selector.labels().any(|own| own.is_same_as(&term.label));
        self.selector.terms.iter().chain(self.project.terms.iter().filter(is_new))
    }

    pub fn selects(&self, node: &Node) -> Truth {
        Truth::all([&self.selector, &self.project].into_iter().map(|selector| selector.matches(node, &self.steps)))
    }

    /// A term of its own and one of its namespace with the same key and two values, for which no pod is admitted.
    pub fn contradiction(&self) -> Option<(&Term, &Term)> {
        let pairs = self.selector.terms.iter().flat_map(|own| self.project.terms.iter().map(move |other| (own, other)));
        pairs.into_iter().find(|(own, other)| {
            own.label.key == other.label.key && !own.label.value.equals(&other.label.value).is_possible()
        })
    }
}
