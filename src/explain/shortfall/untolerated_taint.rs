//! Components that taints keep off the nodes that they select.

use indexmap::{IndexMap, IndexSet};

use super::Shortfall;
use crate::explain::cures::Half;
use crate::explain::{causes, cures, evidence};
use crate::model::wording::{agree, joined, listed};
use crate::model::{Finding, Node, Place, Rule, Taint, Term};

pub fn finding(shortfall: &Shortfall) -> Finding {
    let finding = shortfall.finding(Rule::UntoleratedTaint, "no node to run on");
    let selects = shortfall.first().terms().any(Term::narrows);
    let verdict = "every node that matches is tainted";
    let finding = evidence::selectors(finding, shortfall, |_| Some(verdict.to_owned())).places(places(shortfall));
    let fixed: IndexSet<_> = (shortfall.workloads.iter())
        .filter(|workload| workload.tolerations_variable.is_none())
        .map(|workload| &workload.title)
        .collect();
    let home = &shortfall.cluster.node_home;
    let untainted = match easiest_node(shortfall) {
        // Such a taint comes from the groups that the host is in.
        Some(node) if node.taints.iter().all(|taint| taint.span == node.listed_at) => {
            format!("list {} in {home} too, which leaves it untainted", node.title())
        }
        _ if selects => "take the taint off a node that matches".to_owned(),
        _ => format!("leave one host of {home} without a taint"),
    };
    let reselect = if selects { cures::reselect(shortfall, Half::Own) } else { Vec::new() };
    // A toleration that helps only some of them comes last.
    let (of_all, of_some) = toleration(shortfall).map_or((None, None), |cure| match fixed.is_empty() {
        true => (Some(cure), None),
        false => (None, Some(format!("{cure}, which leaves the others"))),
    });
    finding
        .notes((!selects).then(|| "every node has a taint that the pods do not tolerate".to_owned()))
        .notes((!fixed.is_empty()).then(|| format!("no variable gives tolerations to {}", listed(fixed, 6))))
        .helps(cures::alternatives(of_all.into_iter().chain([untainted]).chain(reselect).chain(of_some)))
}

fn repelling<'a>(shortfall: &Shortfall<'a>, node: &'a Node) -> Vec<&'a Taint> {
    let repels = |taint: &&Taint| shortfall.workloads.iter().any(|workload| taint.repels(&workload.pod.tolerations));
    node.taints.iter().filter(repels).collect()
}

fn tainted_nodes<'a>(shortfall: &Shortfall<'a>) -> impl Iterator<Item = &'a Node> {
    shortfall.cluster.nodes.iter().filter(|node| shortfall.is_selected(node) && shortfall.first().is_repelled_by(node))
}

/// With the fewest taints to tolerate; a worker rather than the control plane.
fn easiest_node<'a>(shortfall: &Shortfall<'a>) -> Option<&'a Node> {
    tainted_nodes(shortfall).min_by_key(|node| {
        let taints = repelling(shortfall, node);
        (taints.iter().any(|taint| taint.key.starts_with("node-role.")), taints.len())
    })
}

/// Each line that taints a selected node, and each toleration that just misses such a taint.
pub fn places(shortfall: &Shortfall) -> Vec<Place> {
    let (mut by_line, mut misses) = (IndexMap::<_, (IndexSet<_>, IndexSet<_>)>::new(), IndexMap::new());
    for node in tainted_nodes(shortfall) {
        for taint in repelling(shortfall, node) {
            let (nodes, taints) = by_line.entry(taint.span).or_default();
            nodes.insert(node.title());
            if taints.insert(taint.to_string()) {
                let repelled = shortfall.workloads.iter().filter(|workload| taint.repels(&workload.pod.tolerations));
                let near = repelled.filter_map(|workload| causes::near_toleration(workload, taint));
                misses.extend(near.map(|place| (place.span, place)));
            }
        }
    }
    let place = |(span, (nodes, taints)): (Option<_>, (IndexSet<_>, IndexSet<_>))| {
        let (verb, noun) = (agree(nodes.len(), "gets", "get"), agree(taints.len(), "taint", "taints"));
        Some(Place::new(span?, format!("{} {verb} the {noun} {}", listed(nodes, 3), listed(taints, 3))))
    };
    misses.into_values().chain(by_line.into_iter().rev().filter_map(place)).collect()
}

/// "add … to `variable`", if there is a taint and such a variable.
pub fn toleration(shortfall: &Shortfall) -> Option<String> {
    let taints = repelling(shortfall, easiest_node(shortfall)?);
    let variables = shortfall.workloads.iter().filter_map(|workload| workload.tolerations_variable.as_deref());
    let variables: IndexSet<_> = variables.collect();
    let tolerations = joined(taints.into_iter().map(causes::toleration_of), " and ");
    (!variables.is_empty()).then(|| format!("add {tolerations} to {}", evidence::variables(variables)))
}
