use super::shortfall::{Shortfall, untolerated_taint};
use super::{cures, evidence};
use crate::model::wording::{agree, counted, listed};
use crate::model::{Finding, Node, Rule, Severity, Term};
use crate::placement::Reason;

pub fn finding(shortfall: &Shortfall) -> Finding {
    let (workload, outcome) = (shortfall.first(), &shortfall.placement.outcome);
    let predicate = format!("a node for {} of its {}", outcome.placed, counted(outcome.wanted, "pod"));
    let fewer = workload
        .replicas_variable
        .as_ref()
        .filter(|_| outcome.placed > 0)
        .map(|name| format!("set `{name}` to {}", outcome.placed));
    let more = outcome.wanted - outcome.placed;
    let more = more_nodes(shortfall, more);
    let ports = outcome
        .refusals
        .contains(&Some(Reason::Ports))
        .then(|| "give it host ports of its own, the statistics port included".to_owned());
    explained(shortfall.finding(Rule::TooFewNodes, &predicate), shortfall).helps(cures::alternatives(
        fewer.into_iter().chain(untolerated_taint::toleration(shortfall)).chain([more]).chain(ports),
    ))
}

pub fn depending_on_order(shortfall: &Shortfall) -> Finding {
    let mut finding =
        shortfall.finding(Rule::OrderDependent, "a node only if others with the same host ports leave it one");
    finding.notes =
        vec!["everything fits if the most constrained goes first, but the scheduler does not look ahead".to_owned()];
    explained(finding.at_most(Severity::Warning), shortfall)
        .help("give workloads that share a port selectors that do not overlap")
}

fn more_nodes(shortfall: &Shortfall, count: usize) -> String {
    let labels: Vec<_> = shortfall.first().terms().filter(|term| term.narrows()).map(|term| &term.label).collect();
    let nodes = format!("{count} more schedulable {}", agree(count, "node", "nodes"));
    if labels.is_empty() {
        format!("add {nodes} to {}", shortfall.cluster.node_home)
    } else {
        format!("give {nodes} the {} {}", agree(labels.len(), "label", "labels"), listed(labels, 8))
    }
}

fn explained(finding: Finding, shortfall: &Shortfall) -> Finding {
    let (workload, outcome) = (shortfall.first(), &shortfall.placement.outcome);
    let nodes = &shortfall.cluster.nodes;
    let matching =
        |term: &Term| nodes.iter().filter(|node| node.has(&term.label, &workload.steps).is_certain()).count();
    let verdict = |term: &Term| {
        Some(format!("{} {} {}", counted(matching(term), "node"), agree(matching(term), "has", "have"), term.label))
    };
    let is_own_match = |node: &Node| workload.selector.matches(node, &workload.steps).is_possible();
    let limit = match &workload.pod.ports[..] {
        [] => "each pod needs a node of its own".to_owned(),
        ports => format!("each pod needs a node of its own, since it binds the host's ports {}", listed(ports, 6)),
    };
    let taken = outcome.refusals.iter().filter(|&&reason| reason == Some(Reason::Ports)).count();
    evidence::selectors(
        finding.at(workload.replicas_at, format!("{} asked for", counted(outcome.wanted, "pod"))),
        shortfall,
        verdict,
    )
    .places(evidence::cordons(shortfall).into_iter().filter(|_| !workload.tolerates_cordon()))
    .places(untolerated_taint::places(shortfall))
    .places(evidence::nodes(shortfall, is_own_match))
    .notes(workload.replicas_origin.clone().filter(|_| outcome.wanted > 1))
    .note(limit)
    .notes(
        (taken > 0)
            .then(|| format!("another workload holds one of those ports on {}", counted(taken, "matching node"))),
    )
}
