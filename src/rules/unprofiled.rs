//! A resource with no profile whose selector matches no node.

use crate::explain::Explainer;
use crate::model::{Finding, MadeBy, Node, NodeTerm, Rule, Workload};
use crate::placement::{Obstacle, Scene};

pub fn findings(scene: Scene) -> Vec<Finding> {
    if scene.cluster.more_nodes.is_some() {
        return Vec::new();
    }
    let explainer = Explainer::new(scene.cluster, scene.workloads);
    let has_no_profile =
        |workload: &&Workload| workload.origin.maker().is_some_and(|maker| maker.made_by == MadeBy::UnknownOperator);
    let workloads = scene.workloads.iter().filter(has_no_profile);
    workloads.filter_map(|workload| finding(&explainer, &scene.cluster.nodes, workload)).collect()
}

fn finding(explainer: &Explainer, nodes: &[Node], workload: &Workload) -> Option<Finding> {
    let may_match = |node| {
        workload.selector.matches(node, &workload.steps).is_possible()
            && NodeTerm::any_matches(&workload.pod.node_affinity, node, &workload.steps).is_possible()
    };
    if nodes.iter().any(may_match) {
        return None;
    }
    let nearest =
        nodes.iter().map(|node| explainer.causes(workload, node, &[Obstacle::Selector])).min_by_key(Vec::len)?;
    let finding = Finding::warning(Rule::NoMatchingNode, format!("{} selects no node", workload.origin.title))
        .places(nearest.iter().flat_map(|cause| cause.asked.iter().chain(&cause.given).cloned()))
        .note("any pod that its operator makes with this selector stays Pending")
        .helps(nearest.iter().flat_map(|cause| cause.cures.clone()));
    Some(finding.about([&workload.id]).anchored(workload.origin.defined_at))
}
