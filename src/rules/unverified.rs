use indexmap::IndexMap;

use crate::model::wording::{agree, listed};
use crate::model::{Finding, Rule, Severity, Workload};
use crate::placement::Scene;

/// One note for each unknown, with the workloads that depend on it.
pub fn findings(scene: Scene) -> Vec<Finding> {
    let mut by_cause = IndexMap::<_, (_, Vec<&Workload>)>::new();
    for (workload, placement) in scene.deployed() {
        if let Some(why) = placement.unverified.as_ref().filter(|why| !why.reported) {
            by_cause.entry((&why.reason, why.span)).or_insert((why, Vec::new())).1.push(workload);
        }
    }
    let note = |(why, workloads): (&std::sync::Arc<crate::source::Unknown>, Vec<&Workload>)| {
        let subject = match scene.cluster.more_nodes {
            Some(_) if workloads.len() == scene.deployed().count() && workloads.len() > 1 => "everything is".to_owned(),
            _ => format!(
                "{} {}",
                listed(workloads.iter().map(|workload| &workload.origin.title), 4),
                agree(workloads.len(), "is", "are")
            ),
        };
        let selector = workloads.iter().flat_map(|workload| workload.terms()).find_map(|term| term.label.span);
        Finding::new(Rule::Unverified, Severity::Note, format!("{subject} unverified, because {}", why.reason))
            .at(why.span, "this cannot be judged from the files")
            .at(
                selector.filter(|_| why.span.is_none() && scene.cluster.more_nodes.is_none()),
                "this may or may not match",
            )
            .about(workloads.iter().map(|workload| &workload.id))
            .helps(why.remedy.clone())
    };
    by_cause.into_values().map(note).collect()
}
