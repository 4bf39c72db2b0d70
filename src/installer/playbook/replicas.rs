//! How many pods a component has.

use std::sync::Arc;

use super::components::Draft;
use super::kubespray;
use super::profile::{Component, Count};
use super::settings::{Setting, Settings};
use crate::model::{Node, Replicas, Truth, Workload};
use crate::source::{Unknown, limits};

/// `count` is the component's variable, if it is set. Also notes in the draft where the number comes from.
pub fn of(
    settings: Settings,
    component: &Component,
    count: Option<Setting>,
    nodes: &[Node],
    draft: &mut Draft,
) -> Replicas {
    if let Some(count) = count.filter(|count| !count.value.is_null()) {
        draft.workload.origin.replicas_at = count.value.span;
        if count.definition.is_none() {
            draft.origin.replicas_reason =
                Some(format!("no line sets the number of pods: it is the default of `{}`", count.name));
        }
        return stated(&count, &draft.workload, nodes);
    }
    match settings.pick(&component.replicas) {
        Some(Count::EveryNode) => Replicas::EveryNode,
        Some(Count::MatchingNodes) => {
            let reason = "by default there is one pod for each node that matches its own selector, usable or not";
            draft.origin.replicas_reason = Some(reason.to_owned());
            draft.origin.has_a_pod_for_each_match = true;
            one_for_each_match(&draft.workload, nodes)
        }
        Some(Count::DnsAutoscaler) => kubespray::dns_replicas(settings, nodes.len(), draft),
        Some(Count::ItemsIn(name)) => {
            draft.origin.replicas_reason = Some(format!("by default there is one pod for each item of `{name}`"));
            let items = settings.get(name).and_then(|list| list.value.as_list().map(<[_]>::len));
            Replicas::Exactly(items.unwrap_or(1))
        }
        Some(Count::HostsIn(group)) => Replicas::Exactly(settings.inventory().hosts_in(group).len().max(1)),
        None => Replicas::Exactly(1),
    }
}

fn stated(count: &Setting, workload: &Workload, nodes: &[Node]) -> Replicas {
    let why = match (count.value.known(), count.value.python_str().trim().parse::<usize>()) {
        (Ok(_), Ok(number)) if number <= limits::REPLICAS => return Replicas::Exactly(number),
        (Err(why), _) => why,
        (Ok(_), _) => {
            let reason = format!("`{}` is not a whole number up to {}", count.name, limits::REPLICAS);
            Arc::new(Unknown::new(reason, count.value.span))
        }
    };
    // The number matters only where pods cannot share a node.
    Replicas::Between { least: 1, most: if workload.needs_a_node_for_each_pod() { nodes.len() + 1 } else { 1 }, why }
}

/// The installer counts the nodes that match the workload's own selector, unschedulable ones included.
fn one_for_each_match(workload: &Workload, nodes: &[Node]) -> Replicas {
    let mut certain = 0;
    let mut possible = Vec::new();
    for node in nodes {
        match workload.selector.matches(node, &workload.steps) {
            Truth::Yes => certain += 1,
            // A node that may match adds a pod, but if it is schedulable it adds the place for it too.
            Truth::Maybe(why) if !node.schedulable.is_certain() => possible.push(why),
            _ => {}
        }
    }
    match possible.last() {
        Some(why) => Replicas::Between { least: certain.max(1), most: certain + possible.len(), why: why.clone() },
        None => Replicas::Exactly(certain.max(1)),
    }
}
