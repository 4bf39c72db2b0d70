//! The lines that ask for labels, for workloads that keep to their selector. `node_labels.rs` has the nodes' side.

use indexmap::{IndexMap, IndexSet};

use super::shortfall::{Shortfall, has_an_affinity};
use crate::model::wording::{agree, counted, listed, quoted};
use crate::model::{Finding, Label, Node, Place, Rule, Workload};
use crate::source::Span;

/// Points at each term that the user wrote, and says where the others come from.
pub fn with_terms(mut finding: Finding, shortfall: &Shortfall) -> Finding {
    if shortfall.cluster.nodes.is_empty() {
        return finding.note("there is no node at all");
    }
    // By a label and its verdict: the variables whose default it is.
    let mut defaults = IndexMap::<_, IndexSet<_>>::new();
    let missing = shortfall.missing_labels();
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
            format!(
                "no line sets the selector: {label} is the default of {defaults}, and the installer always uses it for the others"
            )
        }
        (false, false) => format!("no line sets the selector: {label} is the default of {defaults}"),
    }
}
