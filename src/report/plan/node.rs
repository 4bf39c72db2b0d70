//! `nodefit plan --node`.

use std::io::{self, Write};

use super::cordon_suffix;
use crate::check::Target;
use crate::explain::Explainer;
use crate::model::{Node, Workload};
use crate::placement::{self, Obstacle, Placement};
use crate::report::layout::table;
use crate::report::{printable, short};
use crate::source::Sources;

/// One node, and every reason why each workload does or does not run there.
pub fn write_node(
    out: &mut dyn Write,
    sources: &Sources,
    target: &Target,
    index: usize,
    width: Option<usize>,
) -> io::Result<()> {
    let node = &target.cluster.nodes[index];
    writeln!(out, "{}{}", printable(node.title()), cordon_suffix(node))?;
    for label in node.final_labels() {
        writeln!(out, "  {}", printable(&label.to_string()))?;
    }
    for taint in &node.taints {
        writeln!(out, "  taint {}", printable(&taint.to_string()))?;
    }
    writeln!(out, "\n{}\n", node_table(target, index, width))?;
    short::write(out, sources, std::slice::from_ref(target), width)
}

fn node_table(target: &Target, index: usize, width: Option<usize>) -> String {
    let node = &target.cluster.nodes[index];
    let explainer = Explainer::new(&target.cluster, &target.workloads);
    let obstacles = placement::obstacles_at(&target.cluster, &target.workloads, index);
    let mut rows = Vec::new();
    for (position, workload) in target.workloads.iter().enumerate() {
        if workload.policy.is_hypothetical {
            continue;
        }
        let placement = &target.placements[position];
        let is_a_later_part = position > 0 && target.workloads[position - 1].id == workload.id;
        let id = if is_a_later_part { format!("  {}", part_name(workload)) } else { workload.id.to_string() };
        if let Some(pods) = placement.outcome.pods.get(&index)
            && placement.unverified.is_none()
        {
            rows.push(vec![id, pods.to_string(), "runs here".to_owned()]);
            continue;
        }
        let reasons = reasons(&explainer, workload, placement, node, &obstacles[position]);
        let why = if reasons.is_empty() { "could run here".to_owned() } else { reasons.join("; ") };
        rows.push(vec![id, "-".to_owned(), why]);
    }
    table(&["workload", "pods", "why"], rows, width)
}

fn part_name(workload: &Workload) -> &str {
    workload.origin.maker().and_then(|maker| maker.part.as_deref()).unwrap_or(&workload.name)
}

/// Why the workload cannot run on the node, or why that is not known.
fn reasons(
    explainer: &Explainer,
    workload: &Workload,
    placement: &Placement,
    node: &Node,
    obstacles: &[Obstacle],
) -> Vec<String> {
    let mut reasons = Vec::new();
    for cause in explainer.causes(workload, node, obstacles) {
        reasons.push(format!("it {}", cause.text));
    }
    // An installer's assertion counts only schedulable nodes, even for a DaemonSet.
    if workload.tolerates_cordon()
        && workload.policy.needs_schedulable_match
        && placement.is_short()
        && !node.schedulable.is_possible()
    {
        reasons.push("it is unschedulable".to_owned());
    }
    if let Some(diagnosis) = &placement.outcome.diagnosis {
        for block in &diagnosis.blocks {
            reasons.push(block.phrase().unwrap_or_else(|| "the API server refuses the pod".to_owned()));
        }
    }
    if reasons.is_empty()
        && let Some(why) = placement.unverified.clone().or_else(|| workload.selects(node).unknown())
    {
        reasons.push(format!("unverified, because {}", why.reason));
    }
    reasons
}
