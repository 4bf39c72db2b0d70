use super::{slips, stranded};
use crate::model::{Cluster, Finding, Node, Rule, Workload};
use crate::placement::{Block, Diagnosis};
use crate::source::spelling;

/// A pod that the scheduler never sees: the API server makes none, or it names a node that will not run it.
pub fn finding(cluster: &Cluster, workload: &Workload, diagnosis: &Diagnosis) -> Option<Finding> {
    let title = &workload.title;
    let finding = if matches!(diagnosis.blocks.first(), Some(Block::Admission)) {
        let refusal = workload.refusal.clone().or_else(|| contradiction(workload))?;
        Finding { message: format!("{title} gets no pod: {}", refusal.message), ..refusal }
            .note("the API server refuses each pod, so none is even Pending")
    } else {
        let node = workload.pod.node_name.as_ref()?;
        let finding = Finding::error(Rule::PodRefused, format!("{title} names a node that will not run it"));
        if diagnosis.nearest.is_empty() {
            let meant = spelling::closest(&node.name, cluster.nodes.iter().map(Node::title))
                .map(|name| format!("did you mean `{name}`?"));
            finding
                .at(node.span, "there is no such node")
                .helps(meant)
                .suggest(slips::of_name(node, cluster.nodes.iter().map(|node| &*node.name)))
        } else {
            let finding = finding.at(node.span, "this bypasses the scheduler, but the kubelet makes its own tests");
            return Some(stranded::explained(finding, cluster, workload, diagnosis, 1));
        }
    };
    Some(finding.about([&workload.id]))
}

fn contradiction(workload: &Workload) -> Option<Finding> {
    let (own, added) = workload.contradiction()?;
    let finding = Finding::error(
        Rule::SelectorConflict,
        format!("its {} contradicts the {} that admission adds", own.label, added.label),
    )
    .at(own.label.span, "the pod's own selector")
    .at(added.label.span, "its namespace or runtime class adds this");
    Some(finding.anchored(own.set_at).help("remove one of the two"))
}
