//! A component with an affinity, which is explained node by node, as a manifest's is.

use super::Shortfall;
use crate::explain::stranded;
use crate::model::wording::counted;
use crate::model::{Finding, Rule, Workload};
use crate::placement::{Obstacle, Reason};

/// Beyond the one by which an installer keeps replicas apart.
pub fn has_an_affinity(workload: &Workload) -> bool {
    let pod = &workload.pod;
    !pod.node_affinity.is_empty()
        || pod.affinity.iter().chain(&pod.anti_affinity).any(|term| term.topology.span.is_some())
}

pub fn finding(shortfall: &Shortfall) -> Finding {
    let (workload, outcome) = (shortfall.first(), &shortfall.placement.outcome);
    let diagnosis = outcome.diagnosis.clone().unwrap_or_default();
    let rule = match diagnosis.nearest.first().and_then(|(_, obstacles)| obstacles.first()).map(Obstacle::reason) {
        Some(Reason::Taint) => Rule::UntoleratedTaint,
        Some(Reason::Affinity) => Rule::UnmetAffinity,
        Some(Reason::AntiAffinity | Reason::Ports) => Rule::TooFewNodes,
        _ => Rule::NoMatchingNode,
    };
    let predicate = match outcome.placed {
        0 => "no node to run on".to_owned(),
        placed => format!("a node for {placed} of its {}", counted(outcome.wanted, "pod")),
    };
    let finding = Finding { workloads: Vec::new(), ..shortfall.finding(rule, &predicate) };
    stranded::explained(finding, shortfall.cluster, workload, &diagnosis, outcome.wanted - outcome.placed)
        .places(workload.enabled_at.last().cloned())
}
