//! The two sides of a diagnostic: the lines that ask for labels, and those that give nodes theirs.

use indexmap::{IndexMap, IndexSet};

use super::shortfall::Shortfall;
use crate::model::wording::{agree, counted, listed, quoted};
use crate::model::{Finding, Node, Place, Pool, Term};
use crate::source::Span;

/// Points at each term that the user wrote, and says where the others come from.
pub fn selectors(mut finding: Finding, shortfall: &Shortfall, verdict: impl Fn(&Term) -> Option<String>) -> Finding {
    let mut defaults = IndexMap::<_, IndexSet<_>>::new();
    for workload in &shortfall.workloads {
        let mut is_written = false;
        for (term, verdict) in
            workload.terms().filter(|term| term.narrows()).filter_map(|term| Some((term, verdict(term)?)))
        {
            let Some(span) = term.label.span else {
                defaults.entry((term.label.to_string(), verdict)).or_default().insert(term.variable.as_deref());
                continue;
            };
            if finding.places.is_empty() {
                finding.anchor = term.set_at;
            }
            finding = with_verdict(finding, span, &verdict);
            finding = finding.at(term.set_at.filter(|&name| is_far(name, span)), "by way of this");
            is_written = true;
        }
        let via = workload.selector.via.iter().chain(&workload.project.via);
        let unseen: Vec<_> = via.filter(|via| !finding.places.iter().any(|place| via.contains(place.span))).collect();
        finding =
            finding.places(unseen.into_iter().map(|&span| Place::new(span, "the selector's template reads this")));
        let switch = workload.enabled_at.last().cloned();
        finding = finding.places(if is_written { switch.map(Place::minor) } else { switch });
    }
    let notes = defaults.into_iter().flat_map(|((label, verdict), sources)| [origin(&label, &sources), verdict]);
    finding.notes.splice(0..0, notes.collect::<IndexSet<_>>());
    finding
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
fn origin(label: &str, sources: &IndexSet<Option<&str>>) -> String {
    let defaults = variables(sources.iter().flatten().copied());
    match (defaults.is_empty(), sources.contains(&None)) {
        (true, _) => format!("no line sets the selector: the installer always uses {label}"),
        (false, true) => {
            format!("no line sets the selector: {label} is the default of {defaults}, and fixed for the rest")
        }
        (false, false) => format!("no line sets the selector: {label} is the default of {defaults}"),
    }
}

fn members(pool: &Pool) -> String {
    match pool.members.len() {
        1 => pool.first.title().to_owned(),
        count => counted(count, "node"),
    }
}

/// The labels of the chosen nodes, a place for each kind of node, those that come nearest first.
pub fn nodes(shortfall: &Shortfall, chosen: impl Fn(&Node) -> bool) -> Vec<Place> {
    let workload = shortfall.first();
    let mut pools = shortfall.cluster.pools(&workload.steps, chosen);
    let terms_met =
        |pool: &Pool| workload.terms().filter(|term| pool.first.has(&term.label, &workload.steps).is_certain()).count();
    pools.sort_by_key(|pool| {
        std::cmp::Reverse((terms_met(pool), pool.first.schedulable.is_certain(), pool.members.len()))
    });
    let place = |pool: &Pool| {
        let count = pool.members.len();
        let none = if pool.first.open.is_some() { "labels that are not known" } else { "no label from the inventory" };
        let labels = if pool.labels.is_empty() { none } else { &pool.labels };
        let cordon = if pool.first.schedulable.is_possible() {
            ""
        } else {
            agree(count, ", and is unschedulable", ", and are unschedulable")
        };
        Some(Place::new(
            pool.first.labelled_at?,
            format!("{} {} {labels}{cordon}", members(pool), agree(count, "gets", "get")),
        ))
    };
    let listing =
        |pool: &Pool| Some(Place::new(pool.first.listed_at?, format!("{} is listed here", pool.first.title())).minor());
    let places = pools.iter().filter_map(place).chain(shortfall.cluster.groups_at.clone());
    places.chain(pools.iter().filter_map(listing)).collect()
}

/// What makes each of the selected nodes unschedulable.
pub fn cordons(shortfall: &Shortfall) -> Vec<Place> {
    let mut by_line = IndexMap::<_, Vec<_>>::new();
    for node in
        shortfall.cluster.nodes.iter().filter(|node| !node.schedulable.is_possible() && shortfall.is_selected(node))
    {
        if let Some(cordon) = &node.cordon {
            by_line.entry((cordon.span, &cordon.message)).or_default().push(node.title());
        }
    }
    let place = |((span, why), names): ((_, &String), Vec<_>)| {
        Place::new(span, format!("{}{} {why}", agree(names.len(), "", "each of "), listed(names, 2)))
    };
    by_line.into_iter().map(place).collect()
}

pub fn variables<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    listed(names.into_iter().map(quoted), 12)
}
