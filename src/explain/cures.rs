//! Changes that would give a stranded workload a node.

use indexmap::{IndexMap, IndexSet};

use super::evidence::variables;
use super::shortfall::Shortfall;
use crate::model::{Knob, Label, Node, NodeTerm, Replicas, Selector, Syntax, Workload, pair_fault};
use crate::source::spelling;

/// Whether the two differ by no more than a slip of the hand.
pub fn is_near(one: &Label, other: &Label) -> bool {
    let (Some(value), Some(other_value)) = (one.value.text(), other.value.text()) else { return false };
    let alike = |one: &str, other: &str| one == other || spelling::is_near(one, other);
    // A long prefix must not make two short names look alike.
    let keys_alike = match (one.key.split_once('/'), other.key.split_once('/')) {
        (Some((prefix, name)), Some((other_prefix, other_name))) => {
            alike(prefix, other_prefix) && alike(name, other_name)
        }
        _ => alike(&one.key, &other.key),
    };
    !one.secret && !other.secret && !one.is_same_as(other) && keys_alike && alike(value, other_value)
}

/// Which half of a workload's effective selector to change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Half {
    Own,
    Project,
}

impl Half {
    /// This half, then the other.
    fn of(self, workload: &Workload) -> (&Selector, &Selector) {
        if self == Self::Own {
            (&workload.selector, &workload.project)
        } else {
            (&workload.project, &workload.selector)
        }
    }
}

/// As node-role.kubernetes.io/infra=true is of region=infra, whose place it took.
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
    let keeps_apart = workload.one_per_node || !workload.pod.ports.is_empty() || !workload.pod.anti_affinity.is_empty();
    match workload.replicas {
        Replicas::Exactly(count) if keeps_apart => count,
        _ => 1,
    }
}

fn can_be_selected(label: &Label) -> bool {
    let is_valid = label.shown_value().is_some_and(|value| pair_fault(label.shown_key(), value).is_none());
    is_valid && !label.is_left_empty() && label.added_by.is_none()
}

/// Labels for that half with which the workloads would have a node, as close to the present ones as can be.
fn working_labels<'a>(shortfall: &Shortfall<'a>, half: Half) -> Option<Vec<&'a Label>> {
    let workload = shortfall.first();
    let changed = half.of(workload).0;
    let suits = |node: &Node, workload: &Workload| {
        !workload.is_repelled_by(node)
            && half.of(workload).1.matches(node, &workload.steps).is_certain()
            && NodeTerm::any_matches(&workload.pod.node_affinity, node, &workload.steps).is_certain()
    };
    let suits_all = |node: &Node| node.schedulable.is_certain() && shortfall.workloads.iter().all(|it| suits(node, it));
    // A project's selector moves every application in it, and those belong on the compute nodes.
    let keeps_to_compute =
        half == Half::Project && shortfall.cluster.nodes.iter().any(|node| suits_all(node) && !is_set_aside(node));
    let is_usable = |node: &Node| suits_all(node) && !(keeps_to_compute && is_set_aside(node));
    let mut candidates = IndexMap::<String, (Vec<&Label>, usize, usize)>::new();
    for pool in shortfall.cluster.pools(&workload.steps, is_usable) {
        let offered = || pool.first.labels_during(&workload.steps).filter(|label| can_be_selected(label));
        let nearest = |wanted: &Label| {
            let by_likeness = offered().filter_map(|label| {
                let likeness = [
                    label.is_same_as(wanted),
                    is_near(label, wanted) || is_role_of(label, wanted),
                    label.key == wanted.key,
                ];
                Some((likeness.iter().position(|&holds| holds)?, label))
            });
            by_likeness.min_by_key(|&(rank, _)| rank)
        };
        let repaired: Vec<_> = changed.labels().filter_map(nearest).collect();
        // A label that only shares its key is no closer than any other, if it leads to the masters.
        let score = |(rank, label): &(usize, &Label)| [3, 3, usize::from(!is_for_masters(label))][*rank];
        let closeness = repaired.iter().map(score).sum();
        let mut choices = vec![(repaired.into_iter().map(|(_, label)| label).collect::<Vec<_>>(), closeness)];
        choices.extend(offered().filter(|label| !label.is_built_in()).map(|label| (vec![label], 0)));
        let mut counted = IndexSet::new();
        for (labels, closeness) in choices.into_iter().filter(|(labels, _)| !labels.is_empty()) {
            let text = Syntax::Pairs.write(labels.iter().copied());
            let entry = candidates.entry(text.clone()).or_insert((labels, closeness, 0));
            entry.1 = entry.1.max(closeness);
            entry.2 += if counted.insert(text) { pool.members.len() } else { 0 };
        }
    }
    let spares_masters = |labels: &[&Label]| !labels.iter().copied().any(is_for_masters);
    let needed = shortfall.workloads.iter().map(|workload| nodes_needed(workload)).max().unwrap_or(1);
    let has_enough_nodes = |labels: &[&Label]| {
        let has_them = |node: &&Node| labels.iter().all(|label| node.has(label, &workload.steps).is_certain());
        shortfall.cluster.nodes.iter().filter(|node| is_usable(node)).filter(has_them).take(needed).count() == needed
    };
    let best = candidates
        .into_values()
        .filter(|(labels, _, nodes)| *nodes >= needed || has_enough_nodes(labels))
        .rev()
        .max_by_key(|(labels, closeness, nodes)| (*closeness, spares_masters(labels), *nodes));
    best.map(|(labels, ..)| labels)
}

/// "set `variable` to …", for each variable that is needed to move all the workloads.
pub fn reselect(shortfall: &Shortfall, half: Half) -> Vec<String> {
    let selectors =
        || shortfall.workloads.iter().map(|workload| half.of(workload).0).filter(|selector| !selector.terms.is_empty());
    let own: IndexSet<&Knob> = selectors().filter_map(|selector| selector.knob.as_ref()).collect();
    let shared: IndexSet<&Knob> = selectors().filter_map(|selector| selector.shared_knob.as_ref()).collect();
    let labels = working_labels(shortfall, half);
    let setting = |knobs: Vec<&Knob>| {
        let value = labels.as_ref().map(|labels| knobs.first().map(|knob| knob.syntax.write(labels.iter().copied())));
        let names = variables(knobs.iter().map(|knob| &*knob.variable));
        (!knobs.is_empty()).then(|| {
            format!("{names} to {}", value.flatten().as_deref().unwrap_or("labels that a schedulable node has"))
        })
    };
    let of_syntax = |syntax| setting(own.iter().copied().filter(|knob| knob.syntax == syntax).collect());
    let each: Vec<_> = [Syntax::Pairs, Syntax::Mapping].into_iter().filter_map(of_syntax).collect();
    let some_are_fixed = if selectors().any(|selector| selector.knob.is_none()) {
        "; that leaves the others, which cannot be moved"
    } else {
        ""
    };
    let each = (!each.is_empty()).then(|| format!("set {}{some_are_fixed}", each.join(", and ")));
    let all_share = selectors().count() > 1 && selectors().all(|selector| selector.shared_knob.is_some());
    let caveat =
        shared.iter().find_map(|knob| knob.caveat.as_ref()).map(|caveat| format!(" ({caveat})")).unwrap_or_default();
    let together = setting(shared.into_iter().collect()).filter(|_| all_share);
    let together = together.map(|setting| format!("set {setting}, which moves them all{caveat}"));
    together.into_iter().chain(each).collect()
}

/// "add … to …", or a node group that has the labels already.
pub fn relabel(shortfall: &Shortfall) -> String {
    let (cluster, workload) = (shortfall.cluster, shortfall.first());
    let wanted = || workload.terms().filter(|term| term.narrows()).map(|term| &term.label);
    let serves = |labels: &[Label]| wanted().all(|wanted| labels.iter().any(|label| label.is_same_as(wanted)));
    match cluster.spare_groups.iter().find(|group| serves(&group.labels)) {
        Some(group) => format!("{}, a group with {}", group.cure, Syntax::Pairs.write(wanted())),
        None => format!("add {} to {}", Syntax::Pairs.write(wanted()), cluster.label_home),
    }
}

/// Puts "or" before each cure but the first.
pub fn alternatives(cures: impl IntoIterator<Item = String>) -> impl Iterator<Item = String> {
    cures.into_iter().enumerate().map(|(index, cure)| if index == 0 { cure } else { format!("or {cure}") })
}
