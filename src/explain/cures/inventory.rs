//! The cures for an installer's components, as changes to the inventory. Any one of them will do.

use indexmap::IndexSet;

use super::selectors::{Half, reselect};
use crate::explain::causes::taints::toleration_of;
use crate::explain::shortfall::Shortfall;
use crate::explain::slips;
use crate::installer::Wording;
use crate::model::wording::{agree, joined, listed, quoted};
use crate::model::{ComponentOrigin, Label, Node, Rule, Syntax, Taint, Workload};
use crate::placement::{Obstacle, Reason};
use crate::source::Text;

pub fn cures(shortfall: &Shortfall, wording: &Wording) -> Vec<String> {
    let Some(component) = shortfall.first().origin.component() else { return Vec::new() };
    match shortfall.rule {
        Rule::NoMatchingNode => for_no_match(shortfall, component, wording),
        Rule::SelectorConflict => for_conflict(shortfall, component, wording),
        Rule::UnschedulableNodes => {
            [vec![wording.uncordon.clone()], reselect(shortfall, Half::Own), reselect(shortfall, Half::Project)]
                .concat()
        }
        Rule::UntoleratedTaint => for_taints(shortfall, wording),
        Rule::InsufficientResources => for_room(shortfall),
        Rule::OrderDependent if shortfall.first().pod.ports.is_empty() => for_room(shortfall),
        Rule::OrderDependent => vec!["give workloads that share a port selectors that do not overlap".to_owned()],
        _ => for_too_few(shortfall, component, wording),
    }
}

fn for_no_match(shortfall: &Shortfall, component: &ComponentOrigin, wording: &Wording) -> Vec<String> {
    let nodes = &shortfall.cluster.nodes;
    let workload = shortfall.first();
    if nodes.is_empty() {
        return vec![format!("list the hosts that are to run pods in {}, masters included", wording.node_home)];
    }
    if shortfall.has_daemons_outside_the_project()
        && let Some(variable) = &workload.admitted.selector.own_variable
    {
        let labels = &workload.admitted.selector;
        return vec![
            format!("remove `{}`", variable.name),
            format!("give every node {labels}, in {}", wording.label_home),
        ];
    }
    let fails = |half: Half| nodes.iter().all(|node| !half.of(workload).matches(node, &workload.steps).is_possible());
    if let Some(hosts) = &component.labelled_hosts
        && fails(Half::Own)
    {
        return vec![format!("make sure that {} lists {hosts}", wording.node_home)];
    }

    let mut cures = Vec::new();
    for half in [Half::Own, Half::Project] {
        if fails(half) {
            cures.extend(reselect(shortfall, half));
        }
    }
    // The other workloads of the shortfall may have the same labels from their project.
    if cures.is_empty() {
        cures = reselect(shortfall, Half::Project);
    }
    let missing = shortfall.missing_labels();
    if let Some(component) = overwriter(nodes, &missing) {
        cures.insert(0, format!("give {component} a label key of its own"));
    } else if workload.terms().any(|term| term.label.span.is_some()) {
        cures.push(relabel(shortfall, wording));
    } else {
        // Nobody chose a default selector, so the nodes are likelier to be at fault.
        cures.insert(0, relabel(shortfall, wording));
    }
    let mut labels = nodes.iter().flat_map(|node| &node.labels);
    if let Some(own) =
        labels.find(|own| slips::is_unquoted_flag(own) && missing.iter().any(|label| slips::is_near(own, label)))
    {
        cures.insert(0, format!("put quotes around the value of `{}` on the nodes", own.key));
    }
    cures
}

/// The component that replaces one of the labels with its own.
fn overwriter<'a>(nodes: &'a [Node], missing: &[&Label]) -> Option<&'a Text> {
    let labels = || nodes.iter().flat_map(|node| &node.labels);
    let replaces = |new: &Label, wanted: &Label| {
        wanted.key == new.key && labels().any(|old| old.is_same_as(wanted) && old.steps.end == new.steps.start)
    };
    let new = labels().find(|new| new.added_by.is_some() && missing.iter().any(|wanted| replaces(new, wanted)))?;
    new.added_by.as_ref()
}

/// "add … to …", or a node group that has the labels already.
fn relabel(shortfall: &Shortfall, wording: &Wording) -> String {
    let wanted = chosen_labels(shortfall.first());
    let written = Syntax::Pairs.write(wanted.iter().copied());
    let serves = |labels: &[Label]| wanted.iter().all(|wanted| labels.iter().any(|label| label.is_same_as(wanted)));
    match wording.spare_groups.iter().find(|group| serves(&group.labels)) {
        Some(group) => format!("{}, a group with {written}", group.cure),
        None => format!("add {written} to {}", wording.label_home),
    }
}

/// The labels of the selector that narrow the choice of nodes.
fn chosen_labels(workload: &Workload) -> Vec<&Label> {
    workload.terms().filter(|term| term.narrows()).map(|term| &term.label).collect()
}

fn for_conflict(shortfall: &Shortfall, component: &ComponentOrigin, wording: &Wording) -> Vec<String> {
    let mut cures = Vec::new();
    if let Some((flag, _)) = &component.project_flag {
        cures.push(format!("set `{flag}` to false"));
    }
    // A selector that the installer writes on the nodes chooses none of them.
    if component.labelled_hosts.is_none() {
        cures.extend(reselect(shortfall, Half::Own));
    }
    cures.extend(reselect(shortfall, Half::Project));
    if shortfall.first().contradiction().is_none() {
        cures.push(relabel(shortfall, wording));
    }
    cures
}

fn for_taints(shortfall: &Shortfall, wording: &Wording) -> Vec<String> {
    let selects = !chosen_labels(shortfall.first()).is_empty();
    let home = &wording.node_home;
    let mut cures = vec![match least_tainted(shortfall) {
        // Such a taint comes from the groups that the host is in.
        Some(node) if node.taints.iter().all(|taint| taint.span == node.origin.listed_at) => {
            format!("list {} in {home} too, which leaves it untainted", node.title())
        }
        _ if selects => "take the taint off a node that matches".to_owned(),
        _ => format!("leave one host of {home} without a taint"),
    }];
    if selects {
        cures.extend(reselect(shortfall, Half::Own));
    }
    if let Some(cure) = tolerate(shortfall) {
        let fixed: IndexSet<_> =
            shortfall.workloads().filter(|it| tolerations_variable(it).is_none()).map(|it| &it.origin.title).collect();
        if fixed.is_empty() {
            cures.insert(0, cure);
        } else {
            cures.push(format!("{cure}; no variable gives tolerations to {}", listed(fixed, 6)));
        }
    }
    cures
}

fn tolerations_variable(workload: &Workload) -> Option<&str> {
    workload.origin.component()?.tolerations_variable.as_deref()
}

fn repelling<'a>(shortfall: &Shortfall, node: &'a Node) -> Vec<&'a Taint> {
    node.taints.iter().filter(|taint| shortfall.workloads().any(|it| taint.repels(&it.pod.tolerations))).collect()
}

/// The selected node with the fewest taints to tolerate: a worker rather than the control plane.
fn least_tainted<'a>(shortfall: &Shortfall<'a>) -> Option<&'a Node> {
    let nodes = shortfall.cluster.nodes.iter();
    nodes.filter(|node| shortfall.is_selected(node) && shortfall.first().is_repelled_by(node)).min_by_key(|node| {
        let taints = repelling(shortfall, node);
        (taints.iter().any(|taint| taint.key.starts_with("node-role.")), taints.len())
    })
}

/// "add … to `variable`", if there is a taint and such a variable.
fn tolerate(shortfall: &Shortfall) -> Option<String> {
    let variables: IndexSet<_> = shortfall.workloads().filter_map(tolerations_variable).collect();
    if variables.is_empty() {
        return None;
    }
    let tolerations = repelling(shortfall, least_tainted(shortfall)?).into_iter().map(toleration_of);
    Some(format!("add {} to {}", joined(tolerations, " and "), listed(variables.into_iter().map(quoted), 12)))
}

fn for_room(shortfall: &Shortfall) -> Vec<String> {
    let mut variables = IndexSet::new();
    let mut resources = IndexSet::new();
    for member in &shortfall.members {
        let of_requests = member.workload.origin.component().into_iter().flat_map(|it| &it.request_variables);
        for obstacle in member.diagnosis.obstacles() {
            if let Obstacle::Resources { resource, .. } = obstacle {
                resources.insert(resource);
                variables.extend(of_requests.clone().filter(|(of, _)| of == resource).map(|(_, name)| quoted(name)));
            }
        }
    }
    let them = agree(shortfall.members.len(), "it", "them");
    let (pods, amounts): (Vec<_>, Vec<_>) = resources.into_iter().partition(|resource| &***resource == "pods");
    let mut cures = Vec::new();
    if !amounts.is_empty() {
        cures.push(format!("give the hosts that are to run {them} more {}", listed(amounts, 3)));
    }
    if !pods.is_empty() {
        cures.push(format!("raise the kubelet's limit of pods on the hosts that are to run {them}"));
    }
    if !variables.is_empty() {
        cures.push(format!("lower {}", listed(variables, 8)));
    }
    cures
}

fn for_too_few(shortfall: &Shortfall, component: &ComponentOrigin, wording: &Wording) -> Vec<String> {
    let first = shortfall.members[0];
    let outcome = &first.placement.outcome;
    let mut cures = Vec::new();
    if let Some(variable) = &component.replicas_variable
        && outcome.placed > 0
    {
        cures.push(format!("set `{variable}` to {}", outcome.placed));
    }
    cures.extend(tolerate(shortfall));

    let nodes = format!("{} more schedulable {}", first.pods_left(), agree(first.pods_left(), "node", "nodes"));
    let labels = chosen_labels(first.workload);
    if labels.is_empty() {
        cures.push(format!("add {nodes} to {}", wording.node_home));
    } else {
        cures.push(format!("give {nodes} the {} {}", agree(labels.len(), "label", "labels"), listed(labels, 8)));
    }
    // A port that even its first pod finds taken is another workload's.
    if outcome.refusals.contains(&Some(Reason::Ports)) {
        cures.push("give it host ports of its own, the statistics port included".to_owned());
    }
    cures
}
