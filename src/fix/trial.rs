//! Checks the targets again with some fixes made, and compares.

use std::collections::{HashMap, HashSet};

use super::{Position, Proposal, edits, guards};
use crate::check::{
    Request, Target, {self},
};
use crate::model::{Finding, Rule};
use crate::placement::Status;
use crate::source::Sources;

pub struct Trial<'a> {
    sources: &'a Sources,
    request: &'a Request,
    targets: &'a [Target],
}

impl<'a> Trial<'a> {
    pub fn new(sources: &'a Sources, request: &'a Request, targets: &'a [Target]) -> Self {
        Self { sources, request, targets }
    }

    pub fn finding(&self, (target, finding): Position) -> &'a Finding {
        &self.targets[target].findings[finding]
    }

    /// Fails with the fixes that are to blame, or with none if that cannot be told.
    pub fn run(&self, proposals: &[Proposal]) -> Result<(), HashSet<Position>> {
        let texts = edits::new_texts(self.sources, proposals).ok_or_else(HashSet::new)?;
        if guards::repeats_a_key(self.sources, &texts) {
            return Err(HashSet::new());
        }
        let after = check::run(&mut Sources::on(edits::overlaid(self.sources, &texts)), self.request)
            .map_err(|_| HashSet::new())?;
        if after.len() != self.targets.len() {
            return Err(HashSet::new());
        }
        let (mut blamed, mut holds) = (HashSet::new(), true);
        for (index, (before, after)) in self.targets.iter().zip(&after).enumerate() {
            let mended = proposals.iter().map(|it| it.position).filter(|position| position.0 == index);
            let harm = Harm::between(before, after, &mended.clone().map(|position| position.1).collect());
            let left: HashSet<_> = after.findings.iter().map(|finding| (finding.rule, &finding.message)).collect();
            for position in mended {
                let finding = self.finding(position);
                if left.contains(&(finding.rule, &finding.message))
                    || finding.workloads.iter().any(|id| harm.workloads.contains(id.as_str()))
                {
                    blamed.insert(position);
                }
            }
            holds &= harm.is_none();
        }
        if holds && blamed.is_empty() { Ok(()) } else { Err(blamed) }
    }
}

/// How a target is worse after a fix.
#[derive(Default)]
pub struct Harm<'a> {
    /// Those that have a new error, fewer pods, or fewer terms in their selector.
    workloads: HashSet<&'a str>,
    /// Something is worse that belongs to no workload.
    is_general: bool,
}

impl<'a> Harm<'a> {
    /// `mended` are the indexes of the findings that are to go, so that an error like them counts as new.
    pub fn between(before: &Target, after: &'a Target, mended: &HashSet<usize>) -> Self {
        let mut harm = Self::default();
        harm.add_new_errors(before, after, mended);
        harm.add_worse_workloads(before, after);
        // A node with fewer labels has had one overwritten by a renamed key.
        let nodes = before.cluster.nodes.iter().zip(&after.cluster.nodes);
        let mut known_nodes = nodes.filter(|(old, new)| old.name == new.name && old.open.is_none());
        harm.is_general |= known_nodes.any(|(old, new)| {
            let written = |node: &crate::model::Node| node.labels.iter().filter(|label| label.span.is_some()).count();
            written(new) < written(old)
        });
        // Text that Ansible misreads would only hide the fault.
        let misread = |target: &Target| target.findings.iter().filter(|it| it.rule == Rule::MisreadValue).count();
        harm.is_general |= misread(after) > misread(before);
        harm
    }

    pub fn is_none(&self) -> bool {
        self.workloads.is_empty() && !self.is_general
    }

    fn add_new_errors(&mut self, before: &Target, after: &'a Target, mended: &HashSet<usize>) {
        let (mut messages, mut workloads) = (HashSet::new(), HashSet::new());
        for (index, finding) in before.findings.iter().enumerate() {
            if finding.is_error() && !mended.contains(&index) {
                messages.insert((finding.rule, &finding.message));
                workloads.extend(finding.workloads.iter().map(|id| (finding.rule, id)));
            }
        }
        for error in after.findings.iter().filter(|it| it.is_error() && !messages.contains(&(it.rule, &it.message))) {
            // An error is worded by how many workloads it strands, so one about fewer of them is not new.
            let new = error.workloads.iter().filter(|id| !workloads.contains(&(error.rule, id)));
            self.workloads.extend(new.map(String::as_str));
            self.is_general |= error.workloads.is_empty();
        }
    }

    /// Their statuses show what an ignored finding would hide.
    fn add_worse_workloads(&mut self, before: &Target, after: &'a Target) {
        let known: HashMap<_, _> = before.deployed().map(|old| ((&old.0.id, &old.0.title), old)).collect();
        for (workload, placement) in after.deployed() {
            let Some((old_workload, old)) = known.get(&(&workload.id, &workload.title)) else { continue };
            let has_fewer_pods = match old.status {
                Status::Fits => placement.status != Status::Fits,
                Status::Partial | Status::Unplaceable => placement.outcome.placed < old.outcome.placed,
                Status::Unverified => false,
            };
            let written = |workload: &crate::model::Workload| {
                let terms = workload.selector.terms.iter().chain(&workload.project.terms);
                terms.filter(|term| term.label.span.is_some()).count()
            };
            if has_fewer_pods || written(workload) < written(old_workload) {
                self.workloads.insert(&workload.id);
            }
        }
    }
}
