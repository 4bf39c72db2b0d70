//! Compares a target before and after a fix.

use std::collections::{HashMap, HashSet};

use crate::check::Target;
use crate::model::{Finding, FindingKey, Node, Rule, Subject, Workload, WorkloadId, part_ids};
use crate::placement::Status;

/// How a target is worse after a fix.
#[derive(Default)]
pub struct Harm {
    /// Those that have a new error, fewer pods, or fewer terms in their selector.
    workloads: HashSet<WorkloadId>,
    /// Something is worse that belongs to no workload.
    is_general: bool,
}

impl Harm {
    /// `mended` are the indexes of the findings that are to go, so that an error like them counts as new.
    pub fn between(before: &Target, after: &Target, mended: &HashSet<usize>) -> Self {
        let mut harm = Self::default();
        harm.add_new_errors(before, after, mended);
        harm.add_worse_workloads(before, after);
        // A node with fewer labels has had one overwritten by a renamed key.
        let written = |node: &Node| node.labels.iter().filter(|label| label.span.is_some()).count();
        for (old, new) in before.cluster.nodes.iter().zip(&after.cluster.nodes) {
            harm.is_general |= old.name == new.name && old.more_labels.is_none() && written(new) < written(old);
        }
        // Text that Ansible misreads would only hide the fault.
        let misread =
            |target: &Target| target.findings.iter().filter(|finding| finding.rule == Rule::MisreadValue).count();
        harm.is_general |= misread(after) > misread(before);
        harm
    }

    pub fn is_none(&self) -> bool {
        self.workloads.is_empty() && !self.is_general
    }

    fn add_new_errors(&mut self, before: &Target, after: &Target, mended: &HashSet<usize>) {
        let known = count_keys(unmended(before, mended).filter(|finding| finding.is_error()));
        let errors = || after.findings.iter().filter(|finding| finding.is_error());
        let now = count_keys(errors());
        for error in errors() {
            for key in error.keys().into_iter().filter(|key| now.get(key) > known.get(key)) {
                match key.subject {
                    Subject::Workload(id) => {
                        self.workloads.insert(id);
                    }
                    _ if error.workloads.is_empty() => self.is_general = true,
                    _ => self.workloads.extend(error.workloads.iter().cloned()),
                }
            }
        }
    }

    /// Compares the workloads' statuses, which show the harm even where its finding is ignored.
    fn add_worse_workloads(&mut self, before: &Target, after: &Target) {
        let known: HashMap<_, _> = part_ids(&before.workloads).zip(before.scene().each()).collect();
        let written = |workload: &Workload| {
            let terms = workload.selector.terms.iter().chain(&workload.admitted.selector.terms);
            terms.filter(|term| term.label.span.is_some()).count()
        };
        for (id, (workload, placement)) in part_ids(&after.workloads).zip(after.scene().each()) {
            let Some((old_workload, old)) = known.get(&id) else { continue };
            if workload.policy.is_hypothetical || old_workload.policy.is_hypothetical {
                continue;
            }
            let has_fewer_pods = match old.status {
                Status::Fits => placement.status != Status::Fits,
                Status::Partial | Status::Unplaceable => placement.outcome.placed < old.outcome.placed,
                Status::Unverified => false,
            };
            if has_fewer_pods || written(workload) < written(old_workload) {
                self.workloads.insert(workload.id.clone());
            }
        }
    }
}

/// The indexes of the findings that were to go, but are still there or whose workloads are now worse.
pub fn failed_fixes(before: &Target, after: &Target, mended: &HashSet<usize>, harm: &Harm) -> Vec<usize> {
    let expected = count_keys(unmended(before, mended));
    let left = count_keys(after.findings.iter());
    let mut failed = Vec::new();
    for &index in mended {
        let finding = &before.findings[index];
        let is_left = finding.keys().iter().any(|key| left.get(key) > expected.get(key));
        if is_left || finding.workloads.iter().any(|id| harm.workloads.contains(id)) {
            failed.push(index);
        }
    }
    failed
}

fn unmended<'a>(target: &'a Target, mended: &HashSet<usize>) -> impl Iterator<Item = &'a Finding> {
    target.findings.iter().enumerate().filter(|(index, _)| !mended.contains(index)).map(|(_, finding)| finding)
}

fn count_keys<'a>(findings: impl Iterator<Item = &'a Finding>) -> HashMap<FindingKey, usize> {
    let mut counts = HashMap::new();
    for key in findings.flat_map(Finding::keys) {
        *counts.entry(key).or_default() += 1;
    }
    counts
}
