//! Where an inventory and the cluster that it describes disagree.

use indexmap::IndexMap;

use crate::model::wording::{agree, listed};
use crate::model::{Cluster, Finding, Label, Node, Place, Rule};

pub fn findings(cluster: &Cluster) -> Vec<Finding> {
    let has_live_nodes = cluster.nodes.iter().any(Node::exists);
    if !has_live_nodes || !cluster.nodes.iter().any(is_in_the_inventory) {
        return Vec::new();
    }
    let mut findings = missing_labels(&cluster.nodes);
    // A few nodes in a file only tell more of those nodes.
    if cluster.is_complete {
        findings.extend(only_in_the_inventory(&cluster.nodes));
        findings.extend(only_in_the_cluster(&cluster.nodes));
    }
    findings
}

fn is_in_the_inventory(node: &Node) -> bool {
    node.origin.host.is_some()
}

fn missing_labels(nodes: &[Node]) -> Vec<Finding> {
    let mut by_label = IndexMap::new();
    for node in nodes {
        for label in &node.origin.drifted {
            let (_, lacking) = by_label.entry(label.to_string()).or_insert((label, Vec::new()));
            lacking.push(node);
        }
    }
    by_label.into_values().map(|(label, nodes)| missing_label(label, &nodes)).collect()
}

fn only_in_the_inventory(nodes: &[Node]) -> Option<Finding> {
    let absent: Vec<_> =
        nodes.iter().filter(|node| is_in_the_inventory(node) && !node.exists() && !node.origin.is_new).collect();
    let finding = listed_on_one_side(&absent, "in the inventory, but not in the cluster")?;
    Some(finding.help("list a host that is still to be added in [new_nodes]; remove one that has gone"))
}

fn only_in_the_cluster(nodes: &[Node]) -> Option<Finding> {
    let unlisted: Vec<_> = nodes.iter().filter(|node| node.exists() && !is_in_the_inventory(node)).collect();
    let finding = listed_on_one_side(&unlisted, "in the cluster, but not in the inventory")?;
    Some(finding.help("list each node under the name that the cluster has for it"))
}

fn titles(nodes: &[&Node]) -> String {
    listed(nodes.iter().map(|node| node.title()), 3)
}

fn missing_label(label: &Label, nodes: &[&Node]) -> Finding {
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

fn listed_on_one_side(nodes: &[&Node], whereabouts: &str) -> Option<Finding> {
    if nodes.is_empty() {
        return None;
    }
    let message = format!("{} {} {whereabouts}", titles(nodes), agree(nodes.len(), "is", "are"));
    let places = nodes.iter().filter_map(|node| Some(Place::new(node.origin.listed_at?, "listed only here")));
    Some(Finding::warning(Rule::InventoryDrift, message).places(places))
}
