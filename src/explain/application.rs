//! Components of a StarlingX application that lack hosts. Those with one selector have one cause, and so one finding.

use indexmap::{IndexMap, IndexSet};

use super::causes;
use crate::model::wording::{agree, counted, listed};
use crate::model::{Cluster, Finding, Node, Place, Rule, Taint, Workload};
use crate::placement::{Obstacle, Placement, Reason};
use crate::rules::Scene;

/// Whether labels, taints and one replica a host are all that is against it.
pub fn explains(workload: &Workload, placement: &Placement) -> bool {
    let diagnosis = placement.outcome.diagnosis.iter();
    let mut obstacles = diagnosis.flat_map(|diagnosis| &diagnosis.nearest).flat_map(|(_, obstacles)| obstacles);
    workload.maker.as_ref().is_some_and(|maker| maker.is_vital)
        && placement.is_short()
        && workload.contradiction().is_none()
        && obstacles
            .all(|obstacle| matches!(obstacle.reason(), Reason::Selector | Reason::Taint | Reason::AntiAffinity))
}

pub fn findings(scene: Scene) -> Vec<Finding> {
    let mut by_cause = IndexMap::<_, Vec<_>>::new();
    for (workload, placement) in scene.each().filter(|(workload, placement)| explains(workload, placement)) {
        let outcome = &placement.outcome;
        let taints: Vec<_> = bars(scene.cluster, workload).map(|(_, taint)| &taint.key).collect();
        let share = (outcome.placed > 0).then_some((outcome.placed, outcome.wanted));
        by_cause.entry((workload.selector.to_string(), taints, share)).or_default().push(workload);
    }
    by_cause.into_iter().map(|((.., share), workloads)| finding(scene.cluster, &workloads, share)).collect()
}

fn selected<'a>(cluster: &'a Cluster, workload: &'a Workload) -> impl Iterator<Item = &'a Node> {
    cluster.nodes.iter().filter(|node| workload.selects(node).is_possible())
}

/// The hosts that have its label and a taint that keeps it off, each with the first such.
fn bars<'a>(cluster: &'a Cluster, workload: &'a Workload) -> impl Iterator<Item = (&'a Node, &'a Taint)> {
    let bar = |node: &'a Node| Some((node, node.taints.iter().find(|taint| taint.repels(&workload.pod.tolerations))?));
    selected(cluster, workload).filter_map(bar)
}

fn finding(cluster: &Cluster, workloads: &[&Workload], share: Option<(usize, usize)>) -> Finding {
    let (first, names) =
        (workloads[0], listed(IndexSet::<_>::from_iter(workloads.iter().map(|workload| &workload.name)), 8));
    let (selector, hosts) = (&first.selector, Vec::from_iter(selected(cluster, first).map(Node::title)));
    let (rule, predicate) = match share {
        Some((placed, wanted)) => (Rule::TooFewNodes, format!("a node for {placed} of {}", counted(wanted, "pod"))),
        None if hosts.is_empty() => (Rule::NoMatchingNode, "no node to run on".to_owned()),
        None => (Rule::UntoleratedTaint, "no node to run on".to_owned()),
    };
    let verb = agree(workloads.len(), "has", if share.is_some() { "each have" } else { "have" });
    let mut finding = Finding::error(rule, format!("{names} {verb} {predicate}"))
        .about(workloads.iter().map(|workload| &workload.id));
    for (node, taint) in bars(cluster, first) {
        let host = node.title();
        let (state, cure) = match &*taint.key {
            "services" => (
                "is out of service, and so has",
                format!("bring {host} back: `system host-unlock {host}` if it is locked"),
            ),
            key if key.starts_with("node.kubernetes.io/") => ("has", format!("bring {host} back")),
            key => ("has", format!("tolerate {key} in the chart's `pod.tolerations`")),
        };
        finding = finding.at(taint.span, format!("{host} {state} the taint {taint}")).help(cure);
    }
    let has = match hosts.len() {
        0 => format!("no host has {selector}"),
        count => format!("only {} {} {selector}", listed(&hosts, 3), agree(count, "has", "have")),
    };
    let is_label_short = hosts.len() < share.map_or(1, |(_, wanted)| wanted);
    let asked = workloads.iter().flat_map(|workload| workload.terms()).filter_map(|term| term.label.span);
    finding = finding.places(
        asked.map(|span| Place::new(span, &has)).map(|place| if is_label_short { place } else { place.minor() }),
    );
    if is_label_short {
        let unlabelled = || cluster.nodes.iter().filter(|node| !first.selects(node).is_possible());
        let slips = unlabelled().flat_map(|node| causes::of(cluster, first, node, &Obstacle::Selector));
        let slips = slips.filter(|cause| cause.cures.len() > 1).flat_map(|cause| cause.given);
        // What runs on the controllers wants one of those, and the rest a worker.
        let is_suited =
            |node: &&Node| node.name.starts_with("controller") == selector.to_string().contains("control-plane");
        let suited: IndexSet<_> = unlabelled().filter(is_suited).map(Node::title).collect();
        let command = format!("`system host-label-assign {} {selector}`", suited.first().unwrap_or(&"HOST"));
        finding = finding
            .places(slips.take(2))
            .help(format!("label the hosts that are to run {}: {command}", agree(workloads.len(), "it", "them")));
    }
    let is_silent = share.is_none() && workloads.iter().any(|workload| workload.kind == "DaemonSet");
    finding
        .notes(share.map(|_| format!("each replica needs a host of its own, and {has}")))
        .notes(is_silent.then(|| "a DaemonSet that has no node makes no pod, and shows no error".to_owned()))
        .notes(first.maker.as_ref().filter(|_| !hosts.is_empty()).map(|maker| maker.note.clone()))
}
