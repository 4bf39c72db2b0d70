//! The selector of workloads that keep to it: the lines that ask for labels, and those that give nodes theirs.
//!
//! A diagnosis of such a workload speaks only of the nodes that it selects, so this says which those are, and why.

use std::cmp::Reverse;

use indexmap::{IndexMap, IndexSet};

use super::shortfall::{Shortfall, has_an_affinity};
use super::slips;
use crate::installer::Wording;
use crate::model::wording::{agree, counted, listed, quoted};
use crate::model::{Finding, Label, Node, Place, Pool, Rule, Steps, Workload};
use crate::source::Span;

const MOST_NEAR_LINES: usize = 8;

/// Points at each term that the user wrote, and says where the others come from.
pub fn with_terms(mut finding: Finding, shortfall: &Shortfall) -> Finding {
    if shortfall.cluster.nodes.is_empty() {
        return finding.note("there is no node at all");
    }
    // By a label and its verdict: the variables whose default it is.
    let mut defaults = IndexMap::<_, IndexSet<_>>::new();
    let missing = missing_labels(shortfall);
    for workload in shortfall.workloads() {
        let mut is_written = false;
        for term in workload.terms().filter(|term| term.narrows()) {
            let Some(verdict) = verdict(shortfall, &missing, &term.label) else { continue };
            let Some(span) = term.label.span else {
                defaults.entry((term.label.to_string(), verdict)).or_default().insert(term.variable.as_deref());
                continue;
            };
            if finding.places.is_empty() {
                finding.anchor = term.set_at;
            }
            finding = with_verdict(finding, span, &verdict)
                .at(term.set_at.filter(|&name| is_far(name, span)), "by way of this");
            is_written = true;
        }
        for &via in workload.selector.via.iter().chain(&workload.admitted.selector.via) {
            if !finding.places.iter().any(|place| via.contains(place.span)) {
                finding = finding.at(via, "the selector's template reads this");
            }
        }
        // An affinity's own line, which `account.rs` adds, says more than the switch does.
        if let Some(switch) = workload.origin.component().and_then(|component| component.enabled_at.last())
            && !has_an_affinity(workload)
        {
            finding = finding.places([Place { is_minor: is_written, ..switch.clone() }]);
        }
    }
    let notes =
        defaults.into_iter().flat_map(|((label, verdict), sources)| [origin_of_default(&label, &sources), verdict]);
    finding.notes.splice(0..0, notes.collect::<IndexSet<_>>());
    finding
}

/// Those of the selector that no node has.
pub fn missing_labels<'a>(shortfall: &Shortfall<'a>) -> Vec<&'a Label> {
    let workload = shortfall.first();
    let is_missing =
        |label: &&Label| shortfall.cluster.nodes.iter().all(|node| !node.has(label, &workload.steps).is_possible());
    workload.terms().map(|term| &term.label).filter(is_missing).collect()
}

/// What is to be said of one label of the selector. None if it has no part in the shortfall.
fn verdict(shortfall: &Shortfall, missing: &[&Label], label: &Label) -> Option<String> {
    let nodes = &shortfall.cluster.nodes;
    let workload = shortfall.first();
    Some(match shortfall.rule {
        Rule::SelectorConflict => conflict(workload, label),
        Rule::NoMatchingNode if missing.iter().any(|other| other.is_same_as(label)) => absence(shortfall, label),
        Rule::NoMatchingNode if shortfall.has_daemons_outside_the_project() => {
            if !workload.admitted.selector.labels().any(|added| added.is_same_as(label)) {
                return None;
            }
            format!("each pod gets {label}, even one that is made for a node without it")
        }
        Rule::NoMatchingNode if !missing.is_empty() || nodes.iter().any(|node| shortfall.is_selected(node)) => {
            return None;
        }
        Rule::NoMatchingNode => "some node has each of these labels, but none has them all".to_owned(),
        Rule::UnschedulableNodes => "only unschedulable nodes match".to_owned(),
        Rule::UntoleratedTaint => "every node that matches is tainted".to_owned(),
        _ => {
            let count = nodes.iter().filter(|node| node.has(label, &workload.steps).is_certain()).count();
            format!("{} {} {label}", counted(count, "node"), agree(count, "has", "have"))
        }
    })
}

fn conflict(workload: &Workload, label: &Label) -> String {
    if !workload.selector.labels().any(|own| own.is_same_as(label)) {
        return format!("the project adds {label} to every pod's own selector");
    }
    match workload.contradiction() {
        Some((own, added)) if own.label.key == label.key => format!("its project demands {}", added.label),
        _ => format!("no node has both {} and the project's {}", workload.selector, workload.admitted.selector),
    }
}

fn absence(shortfall: &Shortfall, wanted: &Label) -> String {
    let nodes = &shortfall.cluster.nodes;
    let none_has = match nodes.len() {
        _ if nodes.iter().all(Node::exists) => "no node has".to_owned(),
        1 => "the only node will not have".to_owned(),
        2 => "neither node will have".to_owned(),
        count => format!("none of the {count} nodes will have"),
    };
    let labels = nodes.iter().flat_map(|node| node.labels_during(&shortfall.first().steps));
    let values: IndexSet<_> = labels.filter(|label| label.key == wanted.key).filter_map(Label::shown_value).collect();
    if values.is_empty() || wanted.secret {
        format!("{none_has} the label `{}`", wanted.shown_key())
    } else {
        format!("{none_has} {wanted}, only {}", listed(values, 4))
    }
}

/// The terms of a `key=value,key=value` string share one place.
fn with_verdict(mut finding: Finding, span: Span, verdict: &str) -> Finding {
    match finding.places.iter_mut().find(|place| place.span == span) {
        Some(place) if !place.message.contains(verdict) => place.message = format!("{}; {verdict}", place.message),
        Some(_) => {}
        None => finding.places.push(Place::new(span, verdict)),
    }
    finding
}

/// Whether a term's text is in another variable than the one that the installer reads.
fn is_far(name: Span, term: Span) -> bool {
    term.file != name.file || term < name
}

/// Where a term that no line sets comes from: the defaults of variables, or None for the installer's own choice.
fn origin_of_default(label: &str, sources: &IndexSet<Option<&str>>) -> String {
    let defaults = listed(sources.iter().flatten().map(quoted), 12);
    match (defaults.is_empty(), sources.contains(&None)) {
        (true, _) => format!("no line sets the selector: the installer always uses {label}"),
        (false, true) => {
            format!("no line sets the selector: {label} is the default of {defaults}, and fixed for the rest")
        }
        (false, false) => format!("no line sets the selector: {label} is the default of {defaults}"),
    }
}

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
    let missing = missing_labels(shortfall);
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

/// Whether its value is what Python makes of a boolean.
pub fn is_unquoted_flag(label: &Label) -> bool {
    matches!(label.value.text(), Some("True" | "False"))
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
        Some(format!("{label} is a near miss of {wanted}"))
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
