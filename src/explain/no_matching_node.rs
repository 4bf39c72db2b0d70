use indexmap::IndexSet;

use super::cures::{
    Half, {self},
};
use super::shortfall::Shortfall;
use super::{evidence, slips};
use crate::model::wording::listed;
use crate::model::{Finding, Label, Place, Rule, Selector, Term};

pub fn finding(shortfall: &Shortfall) -> Finding {
    let (cluster, workload) = (shortfall.cluster, shortfall.first());
    let finding = shortfall.finding(Rule::NoMatchingNode, "no node to run on");
    if cluster.nodes.is_empty() {
        return finding
            .note("the inventory makes no node")
            .help(format!("list the hosts that are to run pods in {}, masters included", cluster.node_home));
    }
    let is_missing = |label: &Label| cluster.nodes.iter().all(|node| !node.has(label, &workload.steps).is_possible());
    let missing: Vec<&Label> = workload.terms().map(|term| &term.label).filter(|label| is_missing(label)).collect();
    let verdict = |term: &Term| match missing.is_empty() {
        true => Some("some node has each of these labels, but none has them all".to_owned()),
        false => is_missing(&term.label).then(|| absence(shortfall, &term.label)),
    };
    let fails =
        |selector: &Selector| cluster.nodes.iter().all(|node| !selector.matches(node, &workload.steps).is_possible());
    if let Some(hosts) = workload.labels_for_itself.as_ref().filter(|_| fails(&workload.selector)) {
        return evidence::selectors(finding, shortfall, verdict)
            .places(evidence::nodes(shortfall, |_| true))
            .note(format!("the installer puts that label on {hosts}, but no such host is a node"))
            .help(format!("see that {} lists {hosts}", cluster.node_home));
    }
    let notes = || cluster.label_notes.iter().filter(|note| missing.iter().any(|label| label.key == note.key));
    let sought = if missing.is_empty() { workload.terms().map(|term| &term.label).collect() } else { missing.clone() };
    let finding = evidence::selectors(finding, shortfall, verdict)
        .places(sought.iter().flat_map(|label| almost(shortfall, label)))
        .places(notes().filter_map(|note| Some(Place::new(note.span?, "this has a say in who gets the label"))))
        .places(evidence::nodes(shortfall, |_| true))
        .notes(notes().map(|note| note.note.clone()));
    let halves = [(Half::Own, &workload.selector), (Half::Project, &workload.project)];
    let mut reselect: Vec<_> = halves
        .iter()
        .filter(|(_, selector)| fails(selector))
        .flat_map(|(half, _)| cures::reselect(shortfall, *half))
        .collect();
    // Others may have the same labels from their project, as the service broker once did.
    if reselect.is_empty() {
        reselect = cures::reselect(shortfall, Half::Project);
    }
    let is_written = workload.terms().any(|term| term.label.span.is_some());
    let labels = || cluster.nodes.iter().flat_map(|node| &node.labels);
    let is_replaced = |new: &&Label| {
        missing.iter().any(|label| {
            label.key == new.key && labels().any(|old| old.is_same_as(label) && old.steps.end == new.steps.start)
        })
    };
    match labels().filter(|label| label.added_by.is_some()).find(is_replaced).and_then(|label| label.added_by.as_ref())
    {
        Some(adder) => reselect.insert(0, format!("give {adder} a label key of its own")),
        None => reselect.insert(if is_written { reselect.len() } else { 0 }, cures::relabel(shortfall)),
    }
    let is_unquoted = |label: &Label| matches!(label.value.text(), Some("True" | "False"));
    let of_node = labels().find(|own| is_unquoted(own) && missing.iter().any(|label| cures::is_near(own, label)));
    reselect.splice(0..0, of_node.map(|own| format!("put quotes around the value of `{}` on the nodes", own.key)));
    let terms = || shortfall.workloads.iter().flat_map(|workload| workload.terms()).map(|term| &term.label);
    let asked = |missing: &&Label| Vec::from_iter(terms().filter(|label| label.is_same_as(missing)));
    let slips = missing
        .iter()
        .map(asked)
        .filter(|asked| !asked.is_empty())
        .flat_map(|asked| slips::of_selectors(cluster, &asked));
    let finding = finding.suggest(slips);
    let quoting = of_node.is_some() || missing.iter().any(|label| is_unquoted(label));
    finding
        .notes(
            quoting
                .then(|| "an unquoted true or false becomes True or False, and labels are case-sensitive".to_owned()),
        )
        .helps(cures::alternatives(reselect))
}

fn absence(shortfall: &Shortfall, wanted: &Label) -> String {
    let (nodes, steps) = (&shortfall.cluster.nodes, &shortfall.first().steps);
    let same_key = nodes.iter().flat_map(|node| node.labels_during(steps)).filter(|label| label.key == wanted.key);
    let values: IndexSet<_> = same_key.filter_map(Label::shown_value).collect();
    let none = match nodes.len() {
        1 => "the only node will not".to_owned(),
        2 => "neither node will".to_owned(),
        count => format!("none of the {count} nodes will"),
    };
    if values.is_empty() || wanted.secret {
        format!("{none} have the label `{}`", wanted.shown_key())
    } else {
        format!("{none} have {wanted}, only {}", listed(values, 4))
    }
}

/// Lines at which a node just fails to get the label.
fn almost(shortfall: &Shortfall, wanted: &Label) -> Vec<Place> {
    let steps = &shortfall.first().steps;
    let mut places = Vec::new();
    for node in &shortfall.cluster.nodes {
        let lost = node.lost_labels.iter().filter(|lost| lost.label.is_same_as(wanted));
        places.extend(lost.filter_map(|lost| Some(Place::new(lost.label.span?, lost.why))));
        for label in node.labels.iter().filter(|label| !label.is_built_in()) {
            let (span, message) = match (&label.added_by, label.is_same_as(wanted)) {
                (Some(adder), true) if label.steps.start >= steps.end => {
                    (label.span, format!("the installer adds {label} only later, with {adder}"))
                }
                (Some(adder), false)
                    if label.key == wanted.key && node.labels.iter().any(|old| old.is_same_as(wanted)) =>
                {
                    (label.span, format!("by then {adder} has replaced {wanted} with {label}"))
                }
                _ if label.key == wanted.key && label.is_left_empty() && !label.secret => {
                    (label.span, format!("this has no value, so the node gets {label}"))
                }
                _ if label.span.is_some() && cures::is_near(label, wanted) => {
                    (label.span, format!("{label} is a near miss of {wanted}"))
                }
                _ => continue,
            };
            places.extend(span.or(node.labelled_at).map(|span| Place::new(span, message)));
        }
        if places.len() > 8 {
            break;
        }
    }
    places
}
