use std::sync::Arc;

use super::{Claim, Finding, Node, Place, Pod, Rule, Selector, Steps, Taint, Term, Truth, UNSCHEDULABLE};
use crate::source::{Span, Text, Unknown};

#[derive(Clone, Debug)]
pub enum Replicas {
    Exactly(usize),
    Between {
        least: usize,
        most: usize,
        why: Arc<Unknown>,
    },
    /// One on every node that matches.
    EveryNode,
}

impl Default for Replicas {
    fn default() -> Self {
        Self::Exactly(1)
    }
}

/// When a workload's pods run, beside the others'.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Timing {
    Beforehand,
    #[default]
    Always,
    Briefly,
}

/// What a profile has to say of a workload that lacks a node.
#[derive(Clone, Debug)]
pub struct Hint {
    /// Only if this is among the causes.
    pub rule: Option<Rule>,
    pub place: Option<Place>,
    pub cure: Option<String>,
}

/// The custom resource that a workload is made from.
#[derive(Clone, Debug, Default)]
pub struct Maker {
    pub kind: Text,
    pub name: Text,
    /// Which operator makes it, in words.
    pub note: String,
    pub hints: Vec<Hint>,
    pub caveat: Option<Arc<Unknown>>,
    /// What sets these pods apart, where the pods of one workload differ. Its parts are adjacent, and share its id.
    pub part: Option<Text>,
    /// The resource has no profile, and only looks as if it made pods.
    pub is_guess: bool,
    /// What it is part of does not work without it, so a DaemonSet with no pod has failed.
    pub is_vital: bool,
}

/// A pod template and a count.
#[derive(Clone, Debug, Default)]
pub struct Workload {
    pub id: String,
    /// In the user's words, as it stands in mid-sentence.
    pub title: String,
    pub kind: String,
    pub namespace: Option<String>,
    pub name: String,
    pub selector: Selector,
    /// What admission adds to every pod's selector: its namespace's, and its runtime class's.
    pub project: Selector,
    /// The flag by which its namespace has that selector at all, and where it is set.
    pub project_flag: Option<(Text, Span)>,
    /// OpenShift's DaemonSet controller heeds `project`; Kubernetes' does not, and leaves pods Pending.
    pub project_limits_daemons: bool,
    /// How many of the pod's last tolerations come from admission, which no controller sees.
    pub admitted_tolerations: usize,
    pub pod: Arc<Pod>,
    pub defined_at: Option<Span>,
    /// An installer deploys it; otherwise it is from a manifest.
    pub is_component: bool,
    pub maker: Option<Arc<Maker>>,
    pub replicas: Replicas,
    pub replicas_variable: Option<String>,
    pub replicas_at: Option<Span>,
    /// Why it has that many, if no line says so outright.
    pub replicas_origin: Option<String>,
    pub tolerations_variable: Option<String>,
    /// Whether each pod waits for the one before, as a StatefulSet's do.
    pub is_ordered: bool,
    pub first_ordinal: usize,
    pub timing: Timing,
    /// Its pods that have a node already, sorted: ordinals from the first, or a DaemonSet's nodes.
    pub running: Vec<usize>,
    /// Whether it takes the place of pods that are running.
    pub replaces_pods: bool,
    /// The setting by which an update has to start a new pod before it stops an old one.
    pub needs_surge: Option<Place>,
    pub one_per_node: bool,
    /// When its pods can still be placed.
    pub steps: Steps,
    /// The hosts on which the installer puts the labels of `selector` itself.
    pub labels_for_itself: Option<String>,
    /// The settings that turn it on.
    pub enabled_at: Vec<Place>,
    /// Why it may not be deployed as described.
    pub doubt: Option<Arc<Unknown>>,
    /// Why it may not run even if it fits.
    pub caveat: Option<Arc<Unknown>>,
    /// Why the API server would make none of its pods.
    pub refusal: Option<Finding>,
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
        !Taint::no_schedule(UNSCHEDULABLE, None).repels(&self.pod.tolerations)
    }

    pub fn is_repelled_by(&self, node: &Node) -> bool {
        self.pod.open_tolerations.is_none() && node.taints.iter().any(|taint| taint.repels(&self.pod.tolerations))
    }

    /// Whether it has failed if it ends up with no pod, though nothing is Pending.
    pub fn needs_a_pod(&self) -> bool {
        self.is_component || self.maker.as_ref().is_some_and(|maker| maker.is_vital)
    }

    /// Whether every pod that it wants has a node already.
    pub fn is_whole(&self) -> bool {
        matches!(self.replicas, Replicas::Exactly(count) if count <= self.running.len())
    }

    pub fn namespace_or_default(&self) -> Text {
        self.namespace.as_deref().unwrap_or("default").into()
    }

    /// As a StatefulSet names it, unless a profile marks the ordinal's place with `#`.
    pub fn claim_name(&self, template: &Claim, replica: usize) -> String {
        let (name, ordinal) = (&template.name.name, self.first_ordinal + replica);
        if name.contains('#') {
            name.replace('#', &ordinal.to_string())
        } else {
            format!("{name}-{}-{ordinal}", self.name)
        }
    }

    /// The effective selector.
    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        let is_new = |term: &&Term| !self.selector.labels().any(|own| own.is_same_as(&term.label));
        self.selector.terms.iter().chain(self.project.terms.iter().filter(is_new))
    }

    pub fn selects(&self, node: &Node) -> Truth {
        Truth::all([&self.selector, &self.project].into_iter().map(|selector| selector.matches(node, &self.steps)))
    }

    /// Whether a schedulable node matches its own selector, leaving its namespace aside.
    pub fn has_schedulable_match(&self, nodes: &[Node]) -> Truth {
        Truth::any(
            nodes.iter().map(|node| Truth::all([self.selector.matches(node, &self.steps), node.schedulable.clone()])),
        )
    }

    /// A term of its own and one of its namespace with the same key and two values, for which no pod is admitted.
    pub fn contradiction(&self) -> Option<(&Term, &Term)> {
        let pairs = self.selector.terms.iter().flat_map(|own| self.project.terms.iter().map(move |other| (own, other)));
        pairs.into_iter().find(|(own, other)| {
            own.label.key == other.label.key && !own.label.value.equals(&other.label.value).is_possible()
        })
    }
}
