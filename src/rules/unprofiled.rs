//! A resource with no profile whose selector matches no node.

use super::Scene;
use crate::explain::causes;
use crate::model::{Finding, NodeTerm, Rule, Workload};
use crate::placement::Obstacle;

pub fn findings(scene: Scene) -> Vec<Finding> {
    let nodes = &scene.cluster.nodes;
    let finding = |workload: &Workload| {
        let may_match = |node| {
            workload.selector.matches(node, &workload.steps).is_possible()
                && NodeTerm::any_matches(&workload.pod.node_affinity, node, &workload.steps).is_possible()
        };
        if scene.cluster.gap.is_some() || nodes.iter().any(may_match) {
            return None;
        }
        let nearest = nodes
            .iter()
            .map(|node| causes::of(scene.cluster, workload, node, &Obstacle::Selector))
            .min_by_key(Vec::len)?;
        let finding = Finding::warning(Rule::NoMatchingNode, format!("{} selects no node", workload.title))
            .places(nearest.iter().flat_map(|cause| cause.asked.iter().chain(&cause.given).cloned()))
            .note("any pod that its operator makes with this selector stays Pending")
            .helps(nearest.iter().flat_map(|cause| cause.cures.clone()));
        Some(finding.about([&workload.id]).anchored(workload.defined_at))
    };
    scene
        .workloads
        .iter()
        .filter(|workload| workload.maker.as_ref().is_some_and(|maker| maker.is_guess))
        .filter_map(finding)
        .collect()
}
