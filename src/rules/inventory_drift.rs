//! Where an inventory and the cluster that it describes disagree.

use indexmap::IndexMap;

use crate::model::wording::{agree, listed};
use crate::model::{Cluster, Finding, Label, Node, Place, Rule};

pub fn findings(cluster: &Cluster) -> Vec<Finding> {
    let nodes = || cluster.nodes.iter();
    if !nodes().any(|node| node.exists()) || nodes().all(|node| node.origin.host.is_none()) {
        return Vec::new();
    }
    let mut by_label = IndexMap::<_, (&Label, Vec<&Node>)>::new();
    for (node, label) in nodes().flat_map(|node| node.origin.drifted.iter().map(move |label| (node, label))) {
        by_label.entry(label.to_string()).or_insert((label, Vec::new())).1.push(node);
    }
    let mut findings = Vec::from_iter(by_label.into_values().map(|(label, nodes)| lacking(label, &nodes)));
    // A few nodes in a file only tell more of those nodes.
    if cluster.is_complete {
        let absent =
            Vec::from_iter(nodes().filter(|node| !node.exists() && !node.origin.is_new && node.origin.host.is_some()));
        findings.extend(strangers(&absent, "in the inventory, but not in the cluster").map(|finding| {
            finding.help("list a host that is still to be added in [new_nodes]; remove one that has gone")
        }));
        let unlisted = Vec::from_iter(nodes().filter(|node| node.exists() && node.origin.host.is_none()));
        findings.extend(
            strangers(&unlisted, "in the cluster, but not in the inventory")
                .map(|finding| finding.help("list each node under the name that the cluster has for it")),
        );
    }
    findings
}

fn titles(nodes: &[&Node]) -> String {
    listed(nodes.iter().map(|node| node.title()), 3)
}

fn lacking(label: &Label, nodes: &[&Node]) -> Finding {
    let message =
        format!("{} {} not have {label}, which the inventory gives", titles(nodes), agree(nodes.len(), "does", "do"));
    let instead = |node: &&Node| {
        let own = node.final_labels().find(|own| own.key == label.key)?;
        Some(Place::new(own.span?, format!("{} has this instead", node.title())))
    };
    Finding::warning(Rule::InventoryDrift, message)
        .at(label.span.or(nodes[0].origin.listed_at), format!("this gives {label}"))
        .places(nodes.iter().filter_map(instead).take(3))
        .note(if nodes[0].origin.is_new {
            "the installer will apply it"
        } else {
            "a node that exists keeps the labels that it has"
        })
        .help(format!("run `kubectl label --overwrite node {} {label}`, or change the inventory", nodes[0].name))
}

fn strangers(nodes: &[&Node], whereabouts: &str) -> Option<Finding> {
    let message = format!("{} {} {whereabouts}", titles(nodes), agree(nodes.len(), "is", "are"));
    let places = nodes.iter().filter_map(|node| Some(Place::new(node.origin.listed_at?, "listed only here")));
    (!nodes.is_empty()).then(|| Finding::warning(Rule::InventoryDrift, message).places(places))
}
