//! Hosts that have the label which a workload finds on no node, and that are no nodes themselves.

use super::shortfall::Shortfall;
use crate::installer::{Outsider, Wording};
use crate::model::wording::{agree, listed};
use crate::model::{Finding, Label, Place, Rule};

const MOST_SHOWN: usize = 3;

pub fn add(mut finding: Finding, shortfall: &Shortfall, wording: &Wording) -> Finding {
    let workload = shortfall.first();
    let is_lacking = |label: &Label| match shortfall.rule {
        Rule::NoMatchingNode => shortfall.no_node_has(label),
        Rule::TooFewNodes | Rule::InsufficientResources => true,
        _ => false,
    };
    let is_wanted = |label: &Label| {
        let mut required = workload.pod.node_affinity.iter().flat_map(|term| &term.labels);
        workload.terms().any(|term| term.label.is_same_as(label))
            || required.any(|it| it.key == label.key && it.accepts(label.value.text()) && !it.accepts(None))
    };
    // A host that is in no group for nodes on purpose, such as one of etcd's, may get labels that are meant for all.
    let is_its_own = |label: &Label| {
        label.span.is_none()
            || shortfall.cluster.nodes.iter().flat_map(|node| &node.labels).all(|own| own.span != label.span)
    };
    let found =
        |host: &'_ Outsider| host.labels.iter().find(|it| is_wanted(it) && is_its_own(it) && is_lacking(it)).cloned();
    let Some(label) = wording.outsiders.iter().find_map(found) else { return finding };

    let hosts: Vec<_> =
        wording.outsiders.iter().filter(|host| host.labels.iter().any(|own| own.is_same_as(&label))).collect();
    let (names, home) = (listed(hosts.iter().map(|host| &host.name), MOST_SHOWN), &wording.node_home);
    let place = |host: &&Outsider| Some(Place::new(host.listed_at?, format!("{} is not in {home}", host.name)));
    let mut places: Vec<_> = hosts.iter().take(MOST_SHOWN).filter_map(place).collect();
    places.extend(label.span.map(|span| Place::new(span, format!("this gives {label} to no node"))));
    let after_the_first = finding.places.len().min(1);
    finding.places.splice(after_the_first..after_the_first, places);

    let (has, is) = (agree(hosts.len(), "has", "have"), agree(hosts.len(), "is", "are"));
    finding.notes.insert(0, format!("{names} {has} {label}, but {is} in no group that makes nodes"));
    if let Some(first) = finding.help.first_mut() {
        first.insert_str(0, "or ");
    }
    finding.help.insert(0, format!("list {names} in {home}"));
    finding
}
