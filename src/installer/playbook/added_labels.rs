//! Labels that a component puts on nodes while it is installed.

use std::sync::Arc;

use super::hosts::{
    Hosts, {self},
};
use super::schema::Labelled;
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
    let mut labels: Vec<_> = workload.selector.labels().cloned().collect();
    let mut open = workload.selector.more_terms.clone().filter(|why| !why.reported);
    let chosen: Vec<Truth> = match labelled {
        Labelled::FirstMaster => {
            if unverified.is_none() && !hosts.nodes.contains(&settings.host) && hosts.masters.contains(&settings.host) {
                let why =
                    format!("the playbook would stop when it labels the first master for {}", workload.origin.title);
                hosts::report_strays(settings, &[settings.host], ("masters", "nodes"), &why);
            }
            hosts.nodes.iter().map(|&host| (host == settings.host).into()).collect()
        }
        Labelled::Group(group) => {
            let members = settings.inventory().hosts_in(group);
            hosts.nodes.iter().map(|host| members.contains(host).into()).collect()
        }
        Labelled::NamedIn(variable) => {
            named_nodes(settings.get(variable).map(|names| literal::revive(&names.value)), nodes)
        }
        Labelled::SomeMatching(key) => {
            let why =
                Arc::new(Unknown::new(format!("the installer picks the nodes that get `{key}` as it runs"), None));
            (labels, open) = (vec![Label::new(key, LabelValue::Unknown(why))], None);
            nodes.iter().map(|node| workload.selector.matches(node, &workload.steps)).collect()
        }
    };
    for (node, chosen) in nodes.iter_mut().zip(chosen).filter(|(_, chosen)| chosen.is_possible()) {
        let unverified = unverified.cloned().or(chosen.unknown());
        node.more_labels = node.more_labels.take().or(open.clone());
        for label in &labels {
            if node.final_labels().any(|own| own.is_same_as(label) && matches!(own.value, LabelValue::Known(_))) {
                continue;
            }
            let value = unverified.clone().map_or_else(|| label.value.clone(), LabelValue::Unknown);
            let steps = workload.steps.start..ALWAYS.end;
            node.add(Label { value, steps, added_by: Some(workload.origin.title.as_str().into()), ..label.clone() });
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

fn named_nodes(names: Option<Value>, nodes: &[Node]) -> Vec<Truth> {
    let names = names.as_ref().map_or(&[][..], |names| names.as_list().unwrap_or(std::slice::from_ref(names)));
    let is_named =
        |node: &Node, name: &Value| matches!(name.as_str(), Some(name) if name == "--all" || name == node.name);
    // A name that fits no node may be the real one of a node whose name is only assumed.
    let stray = names.iter().find(|name| !nodes.iter().any(|node| is_named(node, name))).map(|name| {
        name.known()
            .err()
            .unwrap_or_else(|| Arc::new(Unknown::new("no host has this name, though its machine may", name.span)))
    });
    let otherwise = stray.map_or(Truth::No, Truth::Maybe);
    nodes
        .iter()
        .map(|node| if names.iter().any(|name| is_named(node, name)) { Truth::Yes } else { otherwise.clone() })
        .collect()
}
