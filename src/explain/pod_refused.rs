//! A pod that the scheduler never sees: the API server makes none, or it names a node that will not run it.

use super::{Explainer, slips};
use crate::model::{Block, Finding, Kind, Node, Rule, Workload};
use crate::placement::Diagnosis;
use crate::source::spelling;

const NONE_PENDING: &str = "the API server refuses each pod, so none is even Pending";

impl Explainer<'_> {
    /// There are none unless the scheduler never sees the pod.
    pub(super) fn pod_refused(&self, workload: &Workload, diagnosis: &Diagnosis) -> Vec<Finding> {
        // A component's selector and its project's are both the inventory's, and make a shortfall like any other.
        if workload.origin.component().is_some() {
            return Vec::new();
        }
        if !matches!(diagnosis.blocks.first(), Some(Block::Admission)) {
            return Vec::from_iter(self.refused_by_its_node(workload, diagnosis));
        }
        let (fate, note) = if workload.kind == Kind::Pod {
            ("is not made", "the API server refuses it when it is applied")
        } else if workload.running.is_empty() {
            ("gets no pod", NONE_PENDING)
        } else {
            ("gets no further pod", NONE_PENDING)
        };
        let mut findings = Vec::new();
        for refusal in workload.admitted.refusals.iter().cloned().chain(contradiction(workload)) {
            let finding =
                Finding { message: format!("{} {fate}: {}", workload.origin.title, refusal.message), ..refusal };
            findings.push(finding.about([&workload.id]).note(note));
        }
        findings
    }

    fn refused_by_its_node(&self, workload: &Workload, diagnosis: &Diagnosis) -> Option<Finding> {
        let title = &workload.origin.title;
        let node = workload.pod.node_name.as_ref()?;
        let which = if diagnosis.nearest.is_empty() { "does not exist" } else { "will not run it" };
        let finding =
            Finding::error(Rule::PodRefused, format!("{title} names a node that {which}")).about([&workload.id]);
        if !diagnosis.nearest.is_empty() {
            let finding =
                finding.at(node.span, "this bypasses the scheduler, but the kubelet still checks that the pod fits");
            return Some(self.account(finding, workload, diagnosis, 1));
        }
        let nodes = &self.cluster.nodes;
        let meant = spelling::closest(&node.name, nodes.iter().map(Node::title));
        let finding = finding
            .at(node.span, "there is no such node")
            .helps(meant.map(|name| format!("did you mean `{name}`?")))
            .help("name a node that exists, or remove `nodeName` and let the scheduler choose");
        Some(finding.suggest(slips::of_name(node, nodes.iter().map(|node| &*node.name))))
    }
}

fn contradiction(workload: &Workload) -> Option<Finding> {
    let (own, added) = workload.contradiction()?;
    let finding = Finding::error(
        Rule::SelectorConflict,
        format!("its node selector {} contradicts {}, which is added to each of its pods", own.label, added.label),
    )
    .at(own.label.span, "the pod's own selector")
    .at(added.label.span, "its namespace or runtime class adds this");
    Some(finding.anchored(own.set_at).help("remove one of the two"))
}
