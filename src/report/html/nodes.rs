//! The nodes of a target by group and zone, with the pods that each holds and how full that makes it.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::shown;
use crate::check::Target;
use crate::model::keys::ZONE;
use crate::model::wording::joined;
use crate::model::{Amount, Label, Node, Pod, Quantity};
use crate::report::plan::cordon_suffix;

const RESOURCES: [&str; 2] = ["cpu", "memory"];
const ZONE_KEYS: [&str; 2] = [ZONE, "failure-domain.beta.kubernetes.io/zone"];

#[derive(Serialize)]
pub struct Group {
    name: String,
    /// Those that all its nodes have.
    labels: Vec<String>,
    taints: Vec<String>,
    node_count: usize,
    zones: Vec<Zone>,
}

#[derive(Serialize)]
struct Zone {
    /// Empty if the nodes have none, or it is not known.
    name: String,
    cards: Vec<Card>,
}

#[derive(Serialize)]
struct Card {
    name: String,
    /// Those that the rest of its group lacks.
    labels: Vec<String>,
    gauges: Vec<Gauge>,
    /// The percentage of its fullest resource.
    fullest: Option<i128>,
    pod_count: usize,
    pods: IndexMap<String, usize>,
}

#[derive(Serialize)]
struct Gauge {
    resource: &'static str,
    requested: String,
    /// None if the node's size is not known.
    allocatable: Option<String>,
    percent: Option<i128>,
}

/// What the pods of one node come to.
#[derive(Clone, Default)]
struct Load {
    /// By workload, or by pod if no workload of the target has it.
    pods: IndexMap<String, usize>,
    /// In thousandths, for each of `RESOURCES`.
    requested: [i128; 2],
}

impl Load {
    fn add(&mut self, name: String, pod: &Pod, count: usize) {
        *self.pods.entry(name).or_default() += count;
        for (sum, resource) in self.requested.iter_mut().zip(RESOURCES) {
            let request = Amount::of(&pod.requests, resource).map_or(0, |amount| amount.quantity.thousandths());
            *sum = sum.saturating_add(request.saturating_mul(count as i128));
        }
    }
}

pub fn groups(target: &Target) -> Vec<Group> {
    let mut alike = IndexMap::<_, Vec<_>>::new();
    for (node, load) in target.cluster.nodes.iter().zip(loads(target)) {
        let taints: Vec<_> = node.taints.iter().map(shown).collect();
        alike.entry((group_name(node), taints)).or_default().push((node, load));
    }
    let mut groups = Vec::new();
    for ((name, taints), members) in alike {
        let mut shared = labels(members[0].0);
        for (node, _) in &members[1..] {
            let own = labels(node);
            shared.retain(|label| own.contains(label));
        }
        let node_count = members.len();
        let mut zones = BTreeMap::<_, Vec<_>>::new();
        for (node, load) in members {
            let zone = node.final_labels().find(|label| is_a_zone(label)).and_then(Label::shown_value);
            zones.entry(shown(zone.unwrap_or_default())).or_default().push(card(node, load, &shared));
        }
        let zones = zones.into_iter().map(|(name, cards)| Zone { name, cards }).collect();
        groups.push(Group { name, labels: Vec::from_iter(shared), taints, node_count, zones });
    }
    groups
}

/// By node. Where the pods of an unverified workload go is not known, so they are left out.
fn loads(target: &Target) -> Vec<Load> {
    let mut loads = vec![Load::default(); target.cluster.nodes.len()];
    for (workload, placement) in target.deployed().filter(|(_, placement)| placement.unverified.is_none()) {
        let name = shown(&workload.id);
        for (&node, &count) in &placement.outcome.pods {
            loads[node].add(name.clone(), &workload.pod, count);
        }
    }
    for running in target.cluster.pods.iter().filter(|running| running.replaced_by.is_none()) {
        let name = match &running.kept_by {
            Some(workload) => shown(workload),
            None => shown(format!("Pod/{}/{}", running.namespace, running.name.name)),
        };
        loads[running.node].add(name, &running.pod, 1);
    }
    loads
}

/// The installer's name for nodes like it, or else its roles.
fn group_name(node: &Node) -> String {
    if let Some(group) = &node.origin.group {
        return shown(group);
    }
    let roles = node.final_labels().filter_map(|label| label.shown_key().strip_prefix("node-role.kubernetes.io/"));
    let mut roles: Vec<_> = roles.collect();
    roles.sort_unstable();
    if roles.is_empty() { "Nodes with no role".to_owned() } else { shown(joined(roles, ", ")) }
}

fn is_a_zone(label: &Label) -> bool {
    ZONE_KEYS.contains(&&*label.key)
}

fn labels(node: &Node) -> IndexSet<String> {
    node.final_labels().filter(|label| !label.is_built_in() && !is_a_zone(label)).map(shown).collect()
}

fn card(node: &Node, load: Load, shared_labels: &IndexSet<String>) -> Card {
    let size_of = |resource| Amount::of(node.allocatable.as_ref()?, resource).map(|amount| amount.quantity);
    let mut gauges = Vec::new();
    for (resource, requested) in RESOURCES.into_iter().zip(load.requested) {
        gauges.push(gauge(resource, requested, size_of(resource)));
    }
    let pod_count = load.pods.values().sum();
    gauges.extend(size_of("pods").map(|size| gauge("pods", 1000 * pod_count as i128, Some(size))));
    Card {
        name: shown(node.title()) + cordon_suffix(node),
        labels: labels(node).difference(shared_labels).cloned().collect(),
        fullest: gauges.iter().filter_map(|gauge| gauge.percent).max(),
        gauges,
        pod_count,
        pods: load.pods,
    }
}

/// `requested` is in thousandths.
fn gauge(resource: &'static str, requested: i128, size: Option<Quantity>) -> Gauge {
    Gauge {
        resource,
        requested: Quantity::from_thousandths(requested).to_string(),
        allocatable: size.map(|size| size.to_string()),
        percent: size.and_then(|size| requested.saturating_mul(100).checked_div(size.thousandths())),
    }
}
