//! Sorts the workloads that lack a node by cause, so that one cause is one finding.

use indexmap::IndexMap;

use super::awaits_machines;
use crate::model::wording::counted;
use crate::model::{Cluster, Finding, Label, Node, Rule, Workload};
use crate::placement::{Diagnosis, Placement};
use crate::source::{Span, Text};

/// A workload that is short of nodes.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub workload: &'a Workload,
    pub placement: &'a Placement,
    pub diagnosis: &'a Diagnosis,
}

/// Workloads that are short for one reason. There is at least one.
pub struct Shortfall<'a> {
    pub cluster: &'a Cluster,
    pub rule: Rule,
    pub members: Vec<Member<'a>>,
}

/// What the workloads of a shortfall have in common.
#[derive(PartialEq, Eq, Hash)]
enum CommonCause<'a> {
    /// A workload that shares its shortfall with no other, by its position.
    Own(usize),
    Selector {
        rule: Rule,
        terms: Vec<(&'a Text, Option<&'a str>)>,
        /// Placed and wanted, if any is placed.
        share: Option<(usize, usize)>,
        condition: Option<String>,
    },
}

/// Workloads that keep to their selectors share a shortfall if they select the same, since one change moves them all.
pub fn by_cause<'a>(cluster: &'a Cluster, members: Vec<Member<'a>>) -> Vec<Shortfall<'a>> {
    let mut shortfalls = IndexMap::new();
    for (number, member) in members.into_iter().enumerate() {
        let Member { workload, placement: Placement { outcome, .. }, .. } = member;
        let rule = member.rule(cluster);
        // A component that needs more nodes is cured by its own count, or its own affinity.
        let has_its_own_cure = workload.origin.component().is_some()
            && (outcome.placed > 0 || rule == Rule::TooFewNodes || has_an_affinity(workload));
        let cause = if workload.policy.keeps_to_its_selector && !has_its_own_cure {
            let mut terms: Vec<_> = workload
                .terms()
                .filter(|term| term.narrows())
                .map(|term| (&term.label.key, term.label.value.text()))
                .collect();
            terms.sort();
            let share = (outcome.placed > 0).then_some((outcome.placed, outcome.wanted));
            CommonCause::Selector { rule, terms, share, condition: member.condition(cluster) }
        } else {
            CommonCause::Own(number)
        };
        shortfalls.entry(cause).or_insert(Shortfall { cluster, rule, members: Vec::new() }).members.push(member);
    }
    shortfalls.into_values().collect()
}

/// Whether it has any affinity but the one by which an installer keeps replicas apart.
pub fn has_an_affinity(workload: &Workload) -> bool {
    let pod = &workload.pod;
    !pod.node_affinity.is_empty()
        || pod
            .affinity
            .iter()
            .chain(&pod.anti_affinity)
            .any(|term| term.topology.span.is_some() || term.is_of_a_service)
}

impl Member<'_> {
    /// Why the workload may not be deployed at all, or may get a node after all.
    pub fn condition(&self, cluster: &Cluster) -> Option<String> {
        if let Some(why) = self.workload.origin.component().and_then(|component| component.left_out_because.clone()) {
            return Some(why);
        }
        let why = self.workload.unverified.as_deref().or_else(|| awaits_machines(cluster, self.placement))?;
        Some(format!("this is not certain, because {}", why.reason))
    }

    pub fn pods_left(&self) -> usize {
        self.placement.outcome.wanted - self.placement.outcome.placed
    }

    /// Whether some of its pods have a node, and a line could ask for fewer.
    pub fn is_partly_placed(&self) -> bool {
        self.placement.is_short() && self.placement.outcome.placed > 0 && !self.workload.is_on_every_node()
    }

    /// The line that sets the count, unless the workload is only a part of what that asks for.
    pub fn count_at(&self) -> Option<Span> {
        let origin = &self.workload.origin;
        if origin.maker().is_some_and(|maker| maker.part.is_some()) { None } else { origin.replicas_at }
    }

    pub fn with_count(&self, finding: Finding) -> Finding {
        let wanted = self.placement.outcome.wanted;
        let is_of_component = self.workload.origin.component().is_some();
        if self.is_partly_placed()
            || (is_of_component && matches!(finding.rule, Rule::TooFewNodes | Rule::OrderDependent))
        {
            finding.at(self.count_at(), format!("this asks for {}", counted(wanted, "pod")))
        } else {
            finding
        }
    }
}

impl<'a> Shortfall<'a> {
    pub fn first(&self) -> &'a Workload {
        self.members[0].workload
    }

    pub fn workloads(&self) -> impl Iterator<Item = &'a Workload> {
        self.members.iter().map(|member| member.workload)
    }

    pub fn is_selected(&self, node: &Node) -> bool {
        self.first().selects(node).is_possible()
    }

    pub fn no_node_has(&self, label: &Label) -> bool {
        self.cluster.nodes.iter().all(|node| !node.has(label, &self.first().steps).is_possible())
    }

    /// The labels of the selector that no node has.
    pub fn missing_labels(&self) -> Vec<&'a Label> {
        self.first().terms().map(|term| &term.label).filter(|label| self.no_node_has(label)).collect()
    }

    /// Whether it is a DaemonSet that makes pods for nodes which its project's selector then keeps them off.
    pub fn has_daemons_outside_the_project(&self) -> bool {
        let Member { workload, placement, .. } = self.members[0];
        workload.is_on_every_node() && self.rule == Rule::NoMatchingNode && placement.outcome.wanted > 0
    }

    /// How many nodes would mend it: one, or one for each pod if some pod has a node already.
    pub fn nodes_needed(&self) -> usize {
        let outcome = &self.members[0].placement.outcome;
        if outcome.placed > 0 { outcome.wanted } else { 1 }
    }
}
