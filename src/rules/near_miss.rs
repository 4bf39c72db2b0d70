//! A misspelt label that keeps some nodes out of a selector which others satisfy. Where none does, the error says so.

use indexmap::IndexMap;

use crate::explain::slips;
use crate::model::{ALWAYS, Finding, Rule, Subject};
use crate::placement::Scene;

pub fn findings(scene: Scene) -> Vec<Finding> {
    let wanted: IndexMap<_, _> = scene
        .fitting()
        .filter(|workload| workload.origin.component().is_some())
        .flat_map(|workload| workload.terms())
        .map(|term| (term.label.to_string(), &term.label))
        .collect();
    let mut findings = Vec::new();
    for pool in scene.cluster.pools(&ALWAYS, |node| node.origin.host.is_some()) {
        let written = pool.first.labels.iter().filter(|label| label.span.is_some() && !label.is_built_in());
        // A label that something selects is meant as it stands.
        for label in written.filter(|label| !wanted.contains_key(&label.to_string())) {
            let missed = wanted
                .values()
                .find(|wanted| slips::is_near(label, wanted) && !pool.first.has(wanted, &ALWAYS).is_possible());
            let Some(missed) = missed else { continue };
            let finding =
                Finding::warning(Rule::NearMiss, format!("the label {label} looks like a misspelling of {missed}"))
                    .at(label.span, format!("what selects {missed} will not run here"))
                    .anchored(pool.first.origin.labelled_at)
                    .concerning(Subject::Label(label.to_string().into()))
                    .help(format!("did you mean {missed}?"))
                    .suggest(slips::respelt(label, missed));
            findings.push(finding);
        }
    }
    findings
}
