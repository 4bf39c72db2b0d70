use crate::model::{Finding, Label, LabelValue, Rule, Severity};
use crate::placement::Scene;

/// Says so where a workload fits only by a label that is likely, not known.
pub fn findings(scene: Scene) -> Vec<Finding> {
    let mut findings = Vec::new();
    for workload in scene.fitting() {
        for term in workload.terms().filter(|term| term.label.is_built_in()) {
            let labels = scene.cluster.nodes.iter().flat_map(|node| &node.labels);
            if let Some(Label { value: LabelValue::Likely(_, why), .. }) =
                labels.into_iter().find(|label| label.is_same_as(&term.label))
            {
                let finding =
                    Finding::new(Rule::AssumedLabel, Severity::Note, format!("a node is taken to have {}", term.label));
                findings.push(
                    finding
                        .at(term.label.span, "selected here")
                        .anchored(term.set_at)
                        .note(&why.reason)
                        .about([&workload.id]),
                );
            }
        }
    }
    findings
}
