//! Refusals of admission that leave no pod unmade for sure: the pods run already, or only some versions refuse them.

use crate::model::{Finding, Kind, Severity};
use crate::placement::Scene;

pub fn findings(scene: Scene) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (workload, placement) in scene.deployed().filter(|(workload, _)| workload.unverified.is_none()) {
        let title = &workload.origin.title;
        let mut warn = |fate: &str, reason: &Finding| {
            let finding = Finding { message: format!("{title} {fate}: {}", reason.message), ..reason.clone() };
            findings.push(finding.at_most(Severity::Warning).about([&workload.id]));
        };
        let outcome = &placement.outcome;
        if outcome.wanted == 0 && !workload.is_on_every_node() {
            continue;
        }
        for reason in &workload.admitted.possible_refusals {
            warn(if workload.kind == Kind::Pod { "may be refused" } else { "may get no pod" }, reason);
        }
        if !outcome.is_short {
            let fate =
                if outcome.wanted > 0 { "runs, but none of its pods could be replaced" } else { "would get no pod" };
            for reason in &workload.admitted.refusals {
                warn(fate, reason);
            }
        }
    }
    findings
}
