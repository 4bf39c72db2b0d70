//! A selector with which stranded components would have a node, and the variables to put it in.

use std::cmp::Reverse;

use indexmap::{IndexMap, IndexSet};

use crate::explain::shortfall::Shortfall;
use crate::explain::slips;
use crate::model::wording::{listed, quoted};
use crate::model::{Label, Node, NodeTerm, Replicas, Selector, SelectorVariable, Syntax, Workload, pair_fault};

/// Which half of a workload's selector to change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Half {
    Own,
    Project,
}

impl Half {
    pub fn of(self, workload: &Workload) -> &Selector {
        match self {
            Self::Own => &workload.selector,
            Self::Project => &workload.admitted.selector,
        }
    }

    fn other(self) -> Self {
        if self == Self::Own { Self::Project } else { Self::Own }
    }
}

/// "set `variable` to …": first for a variable that moves all the workloads, and then for their own.
pub fn reselect(shortfall: &Shortfall, half: Half) -> Vec<String> {
    let selectors: Vec<_> = shortfall.workloads().map(|it| half.of(it)).filter(|it| !it.terms.is_empty()).collect();
    let labels = working_labels(shortfall, half);
    let setting = |variables: &[&SelectorVariable]| {
        let value = match &labels {
            Some(labels) => variables[0].syntax.write(labels.iter().copied()),
            None => "labels that a schedulable node has".to_owned(),
        };
        format!("{} to {value}", listed(variables.iter().map(|variable| quoted(&variable.name)), 12))
    };
    let mut cures = Vec::new();

    if selectors.len() > 1 && selectors.iter().all(|selector| selector.shared_variable.is_some()) {
        let shared: IndexSet<_> = selectors.iter().filter_map(|selector| selector.shared_variable.as_ref()).collect();
        let side_effect = shared.iter().find_map(|variable| variable.side_effect.as_ref());
        let side_effect = side_effect.map(|words| format!(" ({words})")).unwrap_or_default();
        cures.push(format!("set {}, which moves them all{side_effect}", setting(&Vec::from_iter(shared))));
    }

    let own: IndexSet<_> = selectors.iter().filter_map(|selector| selector.own_variable.as_ref()).collect();
    let mut settings = Vec::new();
    for syntax in [Syntax::Pairs, Syntax::Mapping] {
        let variables: Vec<_> = own.iter().copied().filter(|variable| variable.syntax == syntax).collect();
        if !variables.is_empty() {
            settings.push(setting(&variables));
        }
    }
    if !settings.is_empty() {
        let some_are_fixed = selectors.iter().any(|selector| selector.own_variable.is_none());
        let rest = if some_are_fixed { "; that leaves the others, which cannot be moved" } else { "" };
        cures.push(format!("set {}{rest}", settings.join(", and ")));
    }
    cures
}

/// Labels that could take the place of the selector's.
struct Candidate<'a> {
    labels: Vec<&'a Label>,
    /// How close they are to the selector's. More is closer.
    closeness: usize,
    /// Usable nodes that are known to have them.
    nodes: usize,
}

/// Labels for that half with which the workloads would have a node, as close to the present ones as can be.
fn working_labels<'a>(shortfall: &Shortfall<'a>, half: Half) -> Option<Vec<&'a Label>> {
    let nodes = &shortfall.cluster.nodes;
    let workload = shortfall.first();
    let suits_all =
        |node: &Node| node.schedulable.is_certain() && shortfall.workloads().all(|it| suits(node, it, half.other()));
    // A project's selector moves every application in it, and those belong on the compute nodes.
    let keeps_to_compute = half == Half::Project && nodes.iter().any(|node| suits_all(node) && !is_set_aside(node));
    let is_usable = |node: &Node| suits_all(node) && !(keeps_to_compute && is_set_aside(node));

    let mut candidates = IndexMap::<String, Candidate>::new();
    for pool in shortfall.cluster.pools(&workload.steps, is_usable) {
        let offered: Vec<_> =
            pool.first.labels_during(&workload.steps).filter(|label| can_be_selected(label)).collect();
        let mut choices = vec![repaired(half.of(workload), &offered)];
        choices.extend(offered.iter().filter(|label| !label.is_built_in()).map(|&label| (vec![label], 0)));
        let mut seen = IndexSet::new();
        for (labels, closeness) in choices.into_iter().filter(|(labels, _)| !labels.is_empty()) {
            let text = Syntax::Pairs.write(labels.iter().copied());
            let candidate = candidates.entry(text.clone()).or_insert(Candidate { labels, closeness, nodes: 0 });
            candidate.closeness = candidate.closeness.max(closeness);
            if seen.insert(text) {
                candidate.nodes += pool.members.len();
            }
        }
    }

    let needed = shortfall.workloads().map(nodes_needed).max().unwrap_or(1);
    let has_enough_nodes = |candidate: &Candidate| {
        let has_them =
            |node: &&Node| candidate.labels.iter().all(|label| node.has(label, &workload.steps).is_certain());
        candidate.nodes >= needed
            || nodes.iter().filter(|node| is_usable(node)).filter(has_them).take(needed).count() == needed
    };
    let merit = |candidate: &Candidate| {
        let spares_masters = !candidate.labels.iter().any(|label| is_for_masters(label));
        (candidate.closeness, spares_masters, candidate.nodes)
    };
    let best = candidates.into_values().filter(has_enough_nodes).min_by_key(|candidate| Reverse(merit(candidate)))?;
    Some(best.labels)
}

/// Whether nothing but the selector's changed half keeps the workload off the node.
fn suits(node: &Node, workload: &Workload, kept: Half) -> bool {
    !workload.is_repelled_by(node)
        && kept.of(workload).matches(node, &workload.steps).is_certain()
        && NodeTerm::any_matches(&workload.pod.node_affinity, node, &workload.steps).is_certain()
}

/// The selector with each label replaced by the nearest that is offered, and how close that is.
fn repaired<'a>(selector: &Selector, offered: &[&'a Label]) -> (Vec<&'a Label>, usize) {
    let mut labels = Vec::<&Label>::new();
    let mut closeness = 0;
    for wanted in selector.labels() {
        let find = |test: &dyn Fn(&Label) -> bool| offered.iter().copied().find(|label| test(label));
        let same = find(&|label| label.is_same_as(wanted));
        if let Some(label) = same.or_else(|| find(&|label| slips::is_near(label, wanted) || is_role_of(label, wanted)))
        {
            labels.push(label);
            closeness += 3;
        } else if let Some(label) = find(&|label| label.key == wanted.key) {
            labels.push(label);
            // A label that only shares its key is no closer than any other, if it leads to the masters.
            if !is_for_masters(label) {
                closeness += 1;
            }
        }
    }
    // Two terms may have come to the same label.
    let mut keys = IndexSet::new();
    labels.retain(|label| keys.insert(&label.key));
    (labels, closeness)
}

/// Whether `role` is the role label for `label`, as node-role.kubernetes.io/infra=true is for region=infra.
fn is_role_of(role: &Label, label: &Label) -> bool {
    role.key.strip_prefix("node-role.kubernetes.io/").is_some_and(|name| label.value.text() == Some(name))
}

fn is_for_masters(label: &Label) -> bool {
    ["master", "control-plane"].iter().any(|role| label.to_string().contains(role))
}

/// Whether a node is set aside for the cluster's own pods.
fn is_set_aside(node: &Node) -> bool {
    let has = |test: &dyn Fn(&Label) -> bool| node.final_labels().any(|label| !label.is_built_in() && test(label));
    has(&|label| is_for_masters(label) || label.to_string().contains("infra"))
        && !has(&|label| label.key.ends_with("/compute"))
}

/// How many nodes it takes to give each pod a place.
fn nodes_needed(workload: &Workload) -> usize {
    match workload.replicas {
        Replicas::Exactly(count) if workload.needs_a_node_for_each_pod() => count,
        _ => 1,
    }
}

fn can_be_selected(label: &Label) -> bool {
    let is_valid = label.shown_value().is_some_and(|value| pair_fault(label.shown_key(), value).is_none());
    is_valid && !label.is_left_empty() && label.added_by.is_none()
}
