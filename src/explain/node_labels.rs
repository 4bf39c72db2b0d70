//! The lines that give nodes their labels, for workloads that keep to their selector.
//!
//! A diagnosis of such a workload speaks only of the nodes that it selects, so this says which those are, and why.

use std::cmp::Reverse;

use indexmap::IndexSet;

use super::shortfall::Shortfall;
use super::slips::{self, is_unquoted_flag};
use crate::installer::Wording;
use crate::model::wording::{agree, counted, listed};
use crate::model::{Finding, Label, Node, Place, Pool, Rule, Steps, Workload};

const MOST_NEAR_LINES: usize = 8;

/// Adds the lines that give the nodes their labels, and what else a user needs in order to see the shortfall there.
pub fn with_nodes(mut finding: Finding, shortfall: &Shortfall, wording: &Wording) -> Finding {
    let workload = shortfall.first();
    let component = workload.origin.component();
    let labelled = match shortfall.rule {
        Rule::NoMatchingNode => {
            finding = with_near_misses(finding, shortfall, wording);
            labelling_lines(shortfall, wording, |_| true)
        }
        Rule::SelectorConflict => {
            let flag = component.and_then(|component| component.project_flag.as_ref());
            finding = finding.at(flag.map(|&(_, span)| span), "this gives its project the default selector");
            if workload.contradiction().is_some() {
                finding =
                    finding.note("the API server refuses a pod whose selector gives a project's key another value");
            }
            labelling_lines(shortfall, wording, |_| true)
        }
        Rule::UntoleratedTaint => Vec::new(),
        Rule::UnschedulableNodes => labelling_lines(shortfall, wording, |node| shortfall.is_selected(node)),
        _ => {
            if shortfall.members[0].placement.outcome.wanted > 1 {
                finding = finding.notes(component.and_then(|component| component.replicas_reason.clone()));
            }
            for label in workload.selector.labels() {
                finding = finding.places(near_lines(shortfall, label));
            }
            labelling_lines(shortfall, wording, |node| workload.selector.matches(node, &workload.steps).is_possible())
        }
    };
    finding.places(labelled)
}

/// Starts with the lines that taint the selected nodes. If those nodes would be enough, no other line is to be changed.
pub fn with_taints_first(mut finding: Finding, shortfall: &Shortfall) -> Finding {
    let selected: Vec<_> = shortfall.cluster.nodes.iter().filter(|node| shortfall.is_selected(node)).collect();
    let taints: IndexSet<_> = selected.iter().flat_map(|node| &node.taints).filter_map(|taint| taint.span).collect();
    if shortfall.rule == Rule::TooFewNodes {
        let hosts = listed(selected.iter().map(|node| node.title()), 3);
        let has = agree(selected.len(), "has", "have");
        let note =
            format!("each replica needs a host of its own, and only {hosts} {has} {}", shortfall.first().selector);
        finding.notes.insert(0, note);
    }
    finding.places.sort_by_key(|place| !taints.contains(&place.span));
    if selected.len() >= shortfall.nodes_needed() && finding.span().is_some_and(|span| taints.contains(&span)) {
        for place in &mut finding.places {
            place.is_minor = !taints.contains(&place.span);
        }
    }
    finding
}

/// How the nodes come near to having the labels that none has.
fn with_near_misses(mut finding: Finding, shortfall: &Shortfall, wording: &Wording) -> Finding {
    let cluster = shortfall.cluster;
    let workload = shortfall.first();
    let matches_itself =
        || cluster.nodes.iter().any(|node| workload.selector.matches(node, &workload.steps).is_possible());
    if let Some(hosts) = workload.origin.component().and_then(|component| component.labelled_hosts.as_ref())
        && !matches_itself()
    {
        return finding.note(format!("the installer puts that label on {hosts}, but no such host is a node"));
    }
    let missing = shortfall.missing_labels();
    let sought = if missing.is_empty() { workload.terms().map(|term| &term.label).collect() } else { missing.clone() };
    for label in sought {
        finding = finding.places(near_lines(shortfall, label));
    }
    for note in wording.label_notes.iter().filter(|note| missing.iter().any(|label| label.key == note.key)) {
        finding = finding.at(note.span, "this has a say in who gets the label").note(&note.note);
    }
    for label in &missing {
        let terms = shortfall.workloads().flat_map(Workload::terms);
        let asked: Vec<_> = terms.map(|term| &term.label).filter(|other| other.is_same_as(label)).collect();
        if !asked.is_empty() {
            finding = finding.suggest(slips::of_selectors(cluster, &asked));
        }
    }
    let on_nodes = || cluster.nodes.iter().flat_map(|node| &node.labels);
    let lacks_quotes = |label: &&Label| {
        is_unquoted_flag(label) || on_nodes().any(|own| is_unquoted_flag(own) && slips::is_near(own, label))
    };
    if missing.iter().any(lacks_quotes) {
        finding = finding.note("an unquoted true or false becomes True or False, and labels are case-sensitive");
    }
    finding
}

/// Lines at which a node just fails to get the label.
fn near_lines(shortfall: &Shortfall, wanted: &Label) -> Vec<Place> {
    let mut places = Vec::new();
    for node in &shortfall.cluster.nodes {
        for lost in node.origin.lost_labels.iter().filter(|lost| lost.label.is_same_as(wanted)) {
            places.extend(lost.label.span.map(|span| Place::new(span, lost.why)));
        }
        for label in node.labels.iter().filter(|label| !label.is_built_in()) {
            if let Some(how) = how_it_misses(node, label, wanted, &shortfall.first().steps) {
                places.extend(label.span.or(node.origin.labelled_at).map(|span| Place::new(span, how)));
            }
        }
        if places.len() > MOST_NEAR_LINES {
            break;
        }
    }
    places
}

fn how_it_misses(node: &Node, label: &Label, wanted: &Label, steps: &Steps) -> Option<String> {
    if let Some(component) = &label.added_by {
        if label.is_same_as(wanted) {
            let is_late = label.steps.start >= steps.end;
            return is_late.then(|| format!("the installer adds {label} only later, with {component}"));
        }
        if label.key == wanted.key && node.labels.iter().any(|old| old.is_same_as(wanted)) {
            return Some(format!("by then {component} has replaced {wanted} with {label}"));
        }
    }
    if label.key == wanted.key && label.is_left_empty() && !label.secret {
        Some(format!("this has no value, so the node gets {label}"))
    } else if label.span.is_some() && slips::is_near(label, wanted) {
        Some(format!("{label} comes close to {wanted}, but does not match"))
    } else {
        None
    }
}

/// The settings that label the chosen nodes: a place for each kind of node, those that come nearest first.
fn labelling_lines(shortfall: &Shortfall, wording: &Wording, is_chosen: impl Fn(&Node) -> bool) -> Vec<Place> {
    let workload = shortfall.first();
    // A chart's hosts are labelled by commands, whose tables have no line to change.
    if workload.origin.component().is_none() {
        return Vec::new();
    }
    let mut pools = shortfall.cluster.pools(&workload.steps, is_chosen);
    let terms_met =
        |node: &Node| workload.terms().filter(|term| node.has(&term.label, &workload.steps).is_certain()).count();
    pools.sort_by_key(|pool| Reverse((terms_met(pool.first), pool.first.schedulable.is_certain(), pool.members.len())));

    let mut places = Vec::new();
    for pool in &pools {
        places.extend(pool.first.origin.labelled_at.map(|span| Place::new(span, what_it_gets(pool))));
    }
    places.extend(wording.groups_at.clone());
    for Pool { first, .. } in &pools {
        places.extend(
            first.origin.listed_at.map(|span| Place::new(span, format!("{} is listed here", first.title())).minor()),
        );
    }
    places
}

fn what_it_gets(pool: &Pool) -> String {
    let count = pool.members.len();
    let nodes = if count == 1 { pool.first.title().to_owned() } else { counted(count, "node") };
    let labels = if !pool.labels.is_empty() {
        &pool.labels
    } else if pool.first.more_labels.is_some() {
        "labels that are not known"
    } else {
        "no label from the inventory"
    };
    let cordon = if pool.first.schedulable.is_possible() {
        ""
    } else {
        agree(count, ", and is unschedulable", ", and are unschedulable")
    };
    format!("{nodes} {} {labels}{cordon}", agree(count, "gets", "get"))
}
