//! Pods that fit the machines, but not what the installer leaves of them.

use foldhash::HashSet;

use crate::check::pipeline::Analysis;
use crate::explain;
use crate::model::wording::listed;
use crate::model::{Amount, Finding, Node, Place, Quantity, Rule, Severity};
use crate::placement::{self, Scene};

/// Only warnings, since the figures are the installer's defaults, and a machine's own are not known.
pub fn findings(analysis: &Analysis) -> Vec<Finding> {
    let has_a_reserve = |node: &Node| node.is_whole_machine && !node.origin.reserved.is_empty();
    if !analysis.cluster.nodes.iter().any(has_a_reserve) {
        return Vec::new();
    }
    let mut cluster = analysis.cluster.clone();
    for node in cluster.nodes.iter_mut().filter(|node| has_a_reserve(node)) {
        take_reserve(node);
    }
    let workloads = &analysis.workloads;
    let placements = placement::place(&cluster, &placement::NodeIndex::new(&cluster.nodes), workloads);

    let was_short: HashSet<_> =
        analysis.scene().each().filter(|(_, placement)| placement.outcome.is_short).map(|(it, _)| &it.id).collect();
    let scene = Scene { cluster: &cluster, workloads, placements: &placements };
    let mut findings = Vec::new();
    for finding in explain::findings(scene, &analysis.wording, None) {
        if finding.rule == Rule::StuckUpdate || finding.workloads.iter().all(|id| was_short.contains(id)) {
            continue;
        }
        let diagnoses = scene.each().filter(|(workload, _)| finding.workloads.contains(&workload.id));
        let nearest = diagnoses.filter_map(|(_, placement)| placement.outcome.diagnosis.as_ref());
        let mut nearest = nearest.flat_map(|diagnosis| &diagnosis.nearest).map(|(node, _)| &cluster.nodes[*node]);
        let node = nearest.find(|node| has_a_reserve(node));
        findings.push(as_warning(finding, node));
    }
    findings
}

fn take_reserve(node: &mut Node) {
    for size in node.allocatable.iter_mut().flatten() {
        if let Some(reserved) = Amount::of(&node.origin.reserved, &size.resource) {
            size.quantity = Quantity::from_units_of(&size.resource, size.units() - reserved.units());
        }
    }
}

/// `node` is one that the pods come near to fitting.
fn as_warning(mut finding: Finding, node: Option<&Node>) -> Finding {
    finding.message += " once resources are reserved for the system";
    finding.suggestions.clear();
    if let Some(node) = node {
        let reserved = &node.origin.reserved;
        let amounts = listed(reserved.iter().map(|amount| format!("{} {}", amount.quantity, amount.resource)), 2);
        finding
            .notes
            .insert(0, format!("the machines are large enough, but on {} the system takes {amounts}", node.title()));
        finding = finding.places(reserved.iter().filter_map(|it| Some(Place::new(it.span?, "this is reserved"))));
    }
    finding.at_most(Severity::Warning)
}
