//! The cures for a chart's workloads, in the commands of StarlingX.

use indexmap::IndexSet;

use crate::explain::shortfall::Shortfall;
use crate::model::Rule;
use crate::model::wording::agree;

/// Empty unless hosts' labels or taints are what they lack.
pub fn cures(shortfall: &Shortfall) -> Vec<String> {
    if !matches!(shortfall.rule, Rule::NoMatchingNode | Rule::UntoleratedTaint | Rule::TooFewNodes) {
        return Vec::new();
    }
    let workload = shortfall.first();
    let (labelled, unlabelled): (Vec<_>, Vec<_>) =
        shortfall.cluster.nodes.iter().partition(|node| shortfall.is_selected(node));
    let mut cures = IndexSet::new();
    for node in &labelled {
        let Some(taint) = node.taints.iter().find(|taint| taint.repels(&workload.pod.tolerations)) else { continue };
        let host = node.title();
        cures.insert(match &*taint.key {
            "services" => format!("bring {host} back: `system host-unlock {host}` if it is locked"),
            key if key.starts_with("node.kubernetes.io/") => format!("bring {host} back"),
            key => format!("tolerate {key} in the chart's `pod.tolerations`"),
        });
    }

    if labelled.len() < shortfall.nodes_needed() {
        // What runs on the controllers wants one of those, and the rest a worker.
        let selector = workload.selector.to_string();
        let suited =
            unlabelled.iter().find(|node| node.name.starts_with("controller") == selector.contains("control-plane"));
        let host = suited.map_or("HOST", |node| node.title());
        let them = agree(shortfall.members.len(), "it", "them");
        cures.insert(format!("label the hosts that are to run {them}: `system host-label-assign {host} {selector}`"));
    }
    cures.into_iter().collect()
}
