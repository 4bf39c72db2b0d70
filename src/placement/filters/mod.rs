//! kube-scheduler's filters, under its names and in its order. Each is prepared once for a template.

mod inter_pod_affinity;
pub mod node_affinity;
pub mod node_name;
mod node_ports;
mod node_resources;
mod node_unschedulable;
mod node_volume_limits;
mod pod_topology_spread;
mod taint_toleration;
pub mod volume_binding;
mod volume_restrictions;
mod volume_zone;

use std::sync::Arc;

use super::index::{Index, NodeSet};
use super::obstacle::{Holder, Obstacle};
use super::placed_cluster::Outage;
use super::state::State;
use super::survey::Survey;
use crate::model::{Pod, Workload};
use crate::source::Text;

/// What a filter is prepared from.
pub struct Template<'a> {
    pub index: &'a Index<'a>,
    pub workload: &'a Workload,
    pub namespace: Text,
    /// The workload's, or that of its next revision.
    pub pod: &'a Pod,
    /// Who holds the pods of this very template. None for a next revision, which has no pods yet.
    pub own_pods: Option<Holder>,
    pub needs: &'a [(usize, i64)],
    pub outage: Option<&'a Outage>,
}

/// One pod's view of the cluster.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub index: &'a Index<'a>,
    pub state: &'a State<'a>,
    /// The pod's, as indices into the state's.
    pub claims: &'a [usize],
}

pub trait Filter {
    /// Adds everything that it has against the node, the scheduler's first reason first.
    fn examine(&self, view: View, node: usize, found: &mut Vec<Obstacle>);

    /// Says of all nodes what `examine` says of each.
    fn survey(&self, view: View, survey: &mut Survey);

    /// Whether the scheduler's message counts each of its reasons, and not only the first.
    fn reports_all(&self) -> bool {
        false
    }

    /// Takes note of a pod of the template. True if a node that it refused before may pass now.
    fn placed(&mut self, _node: usize) -> bool {
        false
    }
}

/// A filter whose answer no placement changes.
struct Fixed {
    allowed: Arc<NodeSet>,
    obstacle: Obstacle,
}

impl Filter for Fixed {
    fn examine(&self, _: View, node: usize, found: &mut Vec<Obstacle>) {
        if !self.allowed.contains(node) {
            found.push(self.obstacle.clone());
        }
    }

    fn survey(&self, _: View, survey: &mut Survey) {
        survey.allow_only(&self.allowed, || self.obstacle.clone());
    }
}

/// The nodes that each of the fixed filters lets a workload's pods onto.
#[derive(Clone)]
pub struct StaticFilters {
    named: Arc<NodeSet>,
    uncordoned: Arc<NodeSet>,
    tolerated: Arc<NodeSet>,
    selected: Arc<NodeSet>,
}

impl StaticFilters {
    pub fn new(index: &Index, workload: &Workload) -> Self {
        Self {
            selected: index.shared(node_affinity::allowed(index, workload)),
            tolerated: index.shared(taint_toleration::allowed(index, &workload.pod)),
            named: index.shared(node_affinity::named(index, &workload.pod)),
            uncordoned: index.shared(node_unschedulable::allowed(index, workload)),
        }
    }
}

/// Those that have anything to say of the pod.
pub fn prepare(template: &Template, static_filters: &StaticFilters, state: &State) -> Vec<Box<dyn Filter>> {
    let StaticFilters { named, uncordoned, tolerated, selected } = static_filters.clone();
    let (usable, tolerated) = match template.outage {
        Some(outage) => taint_toleration::during(outage, template.pod, tolerated),
        None => (tolerated.clone(), tolerated),
    };
    let spread = pod_topology_spread::prepare(template, state, &selected, &tolerated);
    let fixed = [
        (named, Obstacle::NotNamed),
        (uncordoned, Obstacle::Unschedulable),
        (usable, Obstacle::Taint),
        (selected, Obstacle::Selector),
    ];
    let fixed = fixed.into_iter().filter(|(allowed, _)| !allowed.is_full());
    let mut filters: Vec<_> =
        fixed.map(|(allowed, obstacle)| Box::new(Fixed { allowed, obstacle }) as Box<dyn Filter>).collect();
    filters.extend(node_ports::prepare(template));
    filters.push(node_resources::prepare(template));
    filters.extend(volume_restrictions::prepare(template));
    if !template.pod.mounts.is_empty() {
        filters.push(Box::new(node_volume_limits::NodeVolumeLimits));
        filters.push(Box::new(volume_binding::VolumeBinding));
        filters.push(Box::new(volume_zone::VolumeZone));
    }
    filters.extend(spread);
    filters.extend(inter_pod_affinity::prepare(template, state));
    filters
}
