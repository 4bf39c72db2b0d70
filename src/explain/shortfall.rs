//! Sorts the workloads that lack a node by cause, so that one cause is one finding.

mod constrained;
pub mod untolerated_taint;

use indexmap::{IndexMap, IndexSet};

use super::{no_matching_node, selector_conflict, too_few_nodes, unschedulable_nodes};
use crate::model::wording::{agree, listed};
use crate::model::{Cluster, Finding, Node, Rule, Selector, Severity, Workload};
use crate::placement::{Block, Diagnosis, Placement};
use crate::rules::Scene;

/// Workloads with the same effective selector, short for the same reason.
pub struct Shortfall<'a> {
    pub cluster: &'a Cluster,
    pub workloads: Vec<&'a Workload>,
    /// Of the first.
    pub placement: &'a Placement,
}

impl<'a> Shortfall<'a> {
    pub fn first(&self) -> &'a Workload {
        self.workloads[0]
    }

    pub fn is_selected(&self, node: &Node) -> bool {
        self.first().selects(node).is_possible()
    }

    /// A finding that says the workloads "have" something, such as "no node to run on".
    pub fn finding(&self, rule: Rule, predicate: &str) -> Finding {
        let first = self.first();
        let condition = first
            .dormant
            .clone()
            .or(first.doubt.as_ref().map(|why| format!("this is not certain, because {}", why.reason)));
        // The parts of one component share its title and its id.
        let titles: IndexSet<_> = self.workloads.iter().map(|workload| &workload.title).collect();
        let verb = if condition.is_some() { "would have" } else { agree(titles.len(), "has", "have") };
        let finding = Finding::error(rule, format!("{} {verb} {predicate}", listed(titles, 12)))
            .about(self.workloads.iter().map(|workload| &workload.id).collect::<IndexSet<_>>());
        match condition {
            Some(condition) => finding.at_most(Severity::Warning).note(condition),
            None => finding.note(self.consequence()),
        }
    }

    /// What the playbook meets first.
    fn consequence(&self) -> String {
        let stops = |workload: &&Workload| match &workload.assertion {
            Some(words) if !workload.has_schedulable_match(&self.cluster.nodes).is_possible() => {
                Some(format!("the playbook would stop at: {words}"))
            }
            None if workload.steps.len() == 1 => Some(workload.outcome.clone()),
            _ => None,
        };
        self.workloads.iter().find_map(stops).unwrap_or_else(|| self.first().outcome.clone())
    }
}

pub fn findings(scene: Scene) -> Vec<Finding> {
    let cluster = scene.cluster;
    let mut shortfalls = IndexMap::new();
    let is_unexplained = |workload: &Workload| {
        workload.is_component && cluster.gap.is_none() && !workload.terms().any(|term| term.rejected)
    };
    for (workload, placement) in
        scene.each().filter(|(workload, placement)| placement.outcome.is_short && is_unexplained(workload))
    {
        // A claim that gets no volume has a finding of its own.
        if placement.outcome.diagnosis.as_ref().is_some_and(|diagnosis| lacks_a_volume(diagnosis)) {
            continue;
        }
        let rule = cause(cluster, workload, placement);
        let mut selector: Vec<_> = workload
            .terms()
            .filter(|term| term.narrows())
            .map(|term| (&term.label.key, term.label.value.text()))
            .collect();
        selector.sort();
        let alone =
            matches!(rule, Rule::TooFewNodes | Rule::OrderDependent | Rule::UnmetAffinity).then_some(&workload.id);
        let key = (rule, selector, alone, &workload.dormant, workload.doubt.as_ref().map(|why| &why.reason));
        shortfalls
            .entry(key)
            .or_insert(Shortfall { cluster, workloads: Vec::new(), placement })
            .workloads
            .push(workload);
    }
    let explain = |((rule, ..), shortfall): ((Rule, _, _, _, _), Shortfall)| match rule {
        Rule::NoMatchingNode => no_matching_node::finding(&shortfall),
        Rule::SelectorConflict => selector_conflict::finding(&shortfall),
        Rule::UnschedulableNodes => unschedulable_nodes::finding(&shortfall),
        Rule::UntoleratedTaint => untolerated_taint::finding(&shortfall),
        Rule::UnmetAffinity => constrained::finding(&shortfall),
        Rule::OrderDependent => too_few_nodes::depending_on_order(&shortfall),
        _ => too_few_nodes::finding(&shortfall),
    };
    shortfalls.into_iter().map(explain).collect()
}

fn lacks_a_volume(diagnosis: &Diagnosis) -> bool {
    diagnosis.is_hopeless() && !matches!(diagnosis.blocks.first(), Some(Block::Admission | Block::NamesConflict))
}

fn cause(cluster: &Cluster, workload: &Workload, placement: &Placement) -> Rule {
    let selected = || cluster.nodes.iter().filter(|node| workload.selects(node).is_possible());
    let has_a_node =
        |selector: &Selector| cluster.nodes.iter().any(|node| selector.matches(node, &workload.steps).is_possible());
    if placement.rescue.is_some() {
        Rule::OrderDependent
    } else if workload.contradiction().is_some() {
        Rule::SelectorConflict
    } else if selected().next().is_none() {
        if has_a_node(&workload.selector) && has_a_node(&workload.project) {
            Rule::SelectorConflict
        } else {
            Rule::NoMatchingNode
        }
    } else if placement.outcome.placed == 0 && selected().all(|node| !node.schedulable.is_possible()) {
        Rule::UnschedulableNodes
    } else if constrained::has_an_affinity(workload) {
        Rule::UnmetAffinity
    } else if placement.outcome.placed == 0 && selected().all(|node| workload.is_repelled_by(node)) {
        Rule::UntoleratedTaint
    } else {
        Rule::TooFewNodes
    }
}
