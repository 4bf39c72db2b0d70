//! kube-scheduler's filters, under its names and in its order. Each is prepared once for a template.

mod inter_pod_affinity;
pub mod node_affinity;
pub mod node_name;
mod node_ports;
mod node_resources_fit;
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
use super::state::{Request, State};
use super::survey::Survey;
use crate::model::{Pod, Workload};
use crate::source::Text;

/// What a filter is prepared from.
pub struct Template<'a> {
    pub index: &'a Index<'a>,
    pub workload: &'a Workload,
    pub namespace: Text,
    /// The workload's pod, or that of its next revision.
    pub pod: &'a Pod,
    /// Who holds the pods of this very template. None for a next revision, which has no pods yet.
    pub own_pods: Option<Holder>,
    pub requests: &'a [Request],
    pub outage: Option<&'a Outage>,
}

/// One pod's view of the cluster.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub index: &'a Index<'a>,
    pub state: &'a State<'a>,
    /// The pod's claims, as indices into the state's.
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

    /// Notes that a pod of the template went to the node. True if a node that it refused before may pass now.
    fn placed(&mut self, _node: usize) -> bool {
        false
    }
}

/// A filter whose answer no placement changes.
struct StaticFilter {
    allowed: Arc<NodeSet>,
    obstacle: Obstacle,
}

impl Filter for StaticFilter {
    fn examine(&self, _: View, node: usize, found: &mut Vec<Obstacle>) {
        if !self.allowed.contains(node) {
            found.push(self.obstacle.clone());
        }
    }

    fn survey(&self, _: View, survey: &mut Survey) {
        survey.allow_only(&self.allowed, || self.obstacle.clone());
    }
}

/// The nodes that each of the static filters lets a workload's pods onto.
#[derive(Clone)]
pub struct StaticFilters {
    named: Arc<NodeSet>,
    uncordoned: Arc<NodeSet>,
    pub tolerated: Arc<NodeSet>,
    pub selected: Arc<NodeSet>,
}

impl StaticFilters {
    pub fn new(index: &Index, workload: &Workload) -> Self {
        Self {
            selected: index.intern(node_affinity::allowed(index, workload)),
            tolerated: index.intern(taint_toleration::allowed(index, &workload.pod)),
            named: index.intern(node_affinity::named(index, &workload.pod)),
            uncordoned: index.intern(node_unschedulable::allowed(index, workload)),
        }
    }
}

/// The filters that have anything to say of the pod.
pub fn prepare(template: &Template, static_filters: &StaticFilters, state: &State) -> Vec<Box<dyn Filter>> {
    let StaticFilters { named, uncordoned, mut tolerated, selected } = static_filters.clone();
    let mut can_stay = tolerated.clone();
    if let Some(outage) = template.outage {
        can_stay = taint_toleration::without_lost_nodes(&tolerated, outage);
        // A pod that tolerates the lost nodes still spreads over them.
        if taint_toleration::is_repelled_by(outage, template.pod) {
            tolerated = can_stay.clone();
        }
    }
    let spread = pod_topology_spread::prepare(template, state, &selected, &tolerated);

    let mut filters = Vec::<Box<dyn Filter>>::new();
    let mut allow_only = |allowed: Arc<NodeSet>, obstacle| {
        if !allowed.is_full() {
            filters.push(Box::new(StaticFilter { allowed, obstacle }));
        }
    };
    allow_only(named, Obstacle::NotNamed);
    allow_only(uncordoned, Obstacle::Unschedulable);
    allow_only(can_stay, Obstacle::Taint);
    allow_only(selected, Obstacle::Selector);
    filters.extend(node_ports::prepare(template));
    filters.push(node_resources_fit::prepare(template));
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
