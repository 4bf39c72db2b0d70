//! Labels that a component puts on nodes while it is installed.

use std::sync::Arc;

use super::hosts::{self, Hosts};
use super::profile::Labelled;
use super::settings::Settings;
use crate::ansible::literal;
use crate::model::{ALWAYS, Label, LabelValue, Node, Truth, Workload};
use crate::source::{Unknown, Value};

/// `unverified` is why the component may not be installed at all.
pub fn apply(
    settings: Settings,
    hosts: &Hosts,
    nodes: &mut [Node],
    workload: &Workload,
    labelled: &Labelled,
    unverified: Option<&Arc<Unknown>>,
) {
    let is_no_node = hosts.masters.contains(&settings.host) && !hosts.nodes.contains(&settings.host);
    if matches!(labelled, Labelled::FirstMaster) && is_no_node && unverified.is_none() {
        let why = format!("the playbook would stop when it labels the first master for {}", workload.origin.title);
        hosts::report_missing(settings, &[settings.host], "masters", "nodes", &why);
    }
    let (labels, more_labels) = labels_to_add(workload, labelled);
    let chosen = chosen_nodes(settings, hosts, nodes, workload, labelled);
    for (node, is_chosen) in nodes.iter_mut().zip(chosen) {
        if !is_chosen.is_possible() {
            continue;
        }
        node.more_labels = node.more_labels.take().or(more_labels.clone());
        let unverified = unverified.cloned().or(is_chosen.unknown());
        for label in &labels {
            if node.final_labels().any(|own| own.is_same_as(label) && matches!(own.value, LabelValue::Known(_))) {
                continue;
            }
            let value = match &unverified {
                Some(why) => LabelValue::Unknown(why.clone()),
                None => label.value.clone(),
            };
            let steps = workload.steps.start..ALWAYS.end;
            node.add(Label { value, steps, added_by: Some(workload.origin.title.as_str().into()), ..label.clone() });
        }
    }
}

/// The labels, and why there may be more.
fn labels_to_add(workload: &Workload, labelled: &Labelled) -> (Vec<Label>, Option<Arc<Unknown>>) {
    if let Labelled::SomeMatching(key) = labelled {
        let why = Unknown::new(format!("the installer picks the nodes that get `{key}` as it runs"), None);
        return (vec![Label::new(key, LabelValue::Unknown(Arc::new(why)))], None);
    }
    let selector = &workload.selector;
    (selector.labels().cloned().collect(), selector.more_terms.clone().filter(|why| !why.reported))
}

/// For each node, whether it gets the labels.
fn chosen_nodes(
    settings: Settings,
    hosts: &Hosts,
    nodes: &[Node],
    workload: &Workload,
    labelled: &Labelled,
) -> Vec<Truth> {
    match labelled {
        Labelled::FirstMaster => hosts.nodes.iter().map(|&host| (host == settings.host).into()).collect(),
        Labelled::Group(group) => {
            let members = settings.inventory().hosts_in(group);
            hosts.nodes.iter().map(|host| members.contains(host).into()).collect()
        }
        Labelled::NamedIn(variable) => match settings.get(variable) {
            Some(names) => named_nodes(literal::revive(&names.value).items_or_itself(), nodes),
            None => vec![Truth::No; nodes.len()],
        },
        Labelled::SomeMatching(_) => {
            nodes.iter().map(|node| workload.selector.matches(node, &workload.steps)).collect()
        }
    }
}

pub fn describe(labelled: &Labelled) -> Option<String> {
    match labelled {
        Labelled::FirstMaster => Some("the first master".to_owned()),
        Labelled::Group(group) => Some(format!("the hosts of [{group}]")),
        Labelled::NamedIn(variable) => Some(format!("the hosts in `{variable}`")),
        Labelled::SomeMatching(_) => None,
    }
}

fn named_nodes(names: &[Value], nodes: &[Node]) -> Vec<Truth> {
    let is_named =
        |node: &Node, name: &Value| matches!(name.as_str(), Some(name) if name == "--all" || name == node.name);
    // A name that fits no node may be the real one of a node whose name is only assumed.
    let unmatched = names.iter().find(|name| !nodes.iter().any(|node| is_named(node, name)));
    let if_not_named = match unmatched.map(Value::known) {
        None => Truth::No,
        Some(Err(why)) => Truth::Maybe(why),
        Some(Ok(name)) => {
            Truth::Maybe(Arc::new(Unknown::new("no host has this name, though its machine may", name.span)))
        }
    };
    let verdict = |node| if names.iter().any(|name| is_named(node, name)) { Truth::Yes } else { if_not_named.clone() };
    nodes.iter().map(verdict).collect()
}
