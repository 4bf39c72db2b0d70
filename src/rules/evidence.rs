//! The two sides of a diagnostic: the lines that ask for labels, and those that give nodes theirs.

use indexmap::IndexSet;

use super::shortfall::Shortfall;
use crate::model::wording::{agree, counted, listed, quoted};
use crate::model::{Finding, Node, Place, Pool, Term, Workload};

/// Points at each term that the user wrote, and says where the others come from.
pub fn selectors(mut finding: Finding, shortfall: &Shortfall, verdict: impl Fn(&Term) -> Option<String>) -> Finding {
    let mut defaults = IndexSet::new();
    for workload in &shortfall.workloads {
        let mut is_written = false;
        for (term, verdict) in workload.terms().filter_map(|term| Some((term, verdict(term)?))) {
            is_written |= term.label.span.is_some();
            if finding.places.is_empty() {
                finding.anchor = term.set_at;
            }
            match term.label.span {
                Some(span) => {
                    finding = with_verdict(finding, span, &verdict)
                        .at(term.set_at.filter(|&name| is_far(name, term)), "by way of this")
                }
                None => _ = defaults.insert(format!("{}: {verdict}", origin(workload, term))),
            }
        }
        let via = workload.selector.via.iter().chain(&workload.project.via);
        let unseen: Vec<_> = via.filter(|via| !finding.places.iter().any(|place| via.contains(place.span))).collect();
        finding =
            finding.places(unseen.into_iter().map(|&span| Place::new(span, "the selector's template reads this")));
        if !is_written {
            finding = finding.places(workload.enabled_at.last().cloned());
        }
    }
    finding.notes.splice(0..0, defaults);
    finding
}

/// The terms of a `key=value,key=value` string share one place.
fn with_verdict(mut finding: Finding, span: crate::source::Span, verdict: &str) -> Finding {
    match finding.places.iter_mut().find(|place| place.span == span) {
        Some(place) if !place.message.contains(verdict) => place.message = format!("{}; {verdict}", place.message),
        Some(_) => {}
        None => finding.places.push(Place::new(span, verdict)),
    }
    finding
}

/// Whether the term's text is in another variable than the one that the installer reads.
fn is_far(name: crate::source::Span, term: &Term) -> bool {
    term.label.span.is_some_and(|span| span.file != name.file || span < name)
}

/// Where a term that no line sets comes from.
fn origin(workload: &Workload, term: &Term) -> String {
    let is_own = workload.selector.terms.iter().any(|own| std::ptr::eq(own, term));
    match &term.variable {
        Some(variable) if is_own => format!("{} is the default of `{variable}`", term.label),
        Some(variable) => format!("the project adds {}, the default of `{variable}`", term.label),
        None => format!("the installer always selects {}", term.label),
    }
}

/// "node1", "node1 and 2 more".
pub fn members(pool: &Pool) -> String {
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
        let labels = if pool.labels.is_empty() { "no label from the inventory" } else { &pool.labels };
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
    pools.iter().filter_map(place).chain(shortfall.cluster.groups_at.clone()).collect()
}

/// What makes each of the selected nodes unschedulable.
pub fn cordons(shortfall: &Shortfall) -> Vec<Place> {
    let mut by_line = indexmap::IndexMap::<_, Vec<_>>::new();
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
