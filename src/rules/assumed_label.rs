//! A workload that fits only by a label that is likely, not known.

use crate::model::{Finding, Label, LabelValue, Rule, Severity};
use crate::placement::Scene;

pub fn findings(scene: Scene) -> Vec<Finding> {
    let mut findings = Vec::new();
    for workload in scene.fitting() {
        for term in workload.terms().filter(|term| term.label.is_built_in()) {
            let mut labels = scene.cluster.nodes.iter().flat_map(|node| &node.labels);
            let matched = labels.find(|label| label.is_same_as(&term.label));
            let Some(Label { value: LabelValue::Likely(_, why), .. }) = matched else { continue };
            let message = format!("a node is taken to have {}", term.label);
            let finding = Finding::new(Rule::AssumedLabel, Severity::Note, message)
                .at(term.label.span, "selected here")
                .anchored(term.set_at)
                .note(&why.reason)
                .about([&workload.id]);
            findings.push(finding);
        }
    }
    findings
}
