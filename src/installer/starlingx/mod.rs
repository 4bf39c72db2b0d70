//! StarlingX: nodes from the tables of its `system` command, and workloads from the charts of stx-openstack.

mod charts;
mod components;
mod hosts;
mod profile;
mod system;
pub mod tables;

pub use tables::Row;

use super::{Context, NodeSource, Plan};
use crate::kube::{Object, controller};
use crate::model::Replicas;
use crate::source::Failure;

/// StarlingX 3.0 or 12.0, told by the form of the charts: Armada's in the one, and FluxCD's in the other.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Release {
    Three,
    Twelve,
}

pub struct StarlingX<'a> {
    pub rows: &'a [Row],
}

impl NodeSource for StarlingX<'_> {
    fn plan(&self, context: &Context) -> Result<Plan, Failure> {
        let mut plan = Plan::default();
        let charts = charts::read(context.objects, context.sources, &mut plan.omissions)?;
        let release = charts.first().map(|chart| chart.release);
        (plan.nodes, plan.more_nodes) = hosts::nodes(self.rows, context, release);
        let system = system::System { nodes: context.cluster.nodes.iter().chain(&plan.nodes).collect() };
        plan.objects = charts.iter().flat_map(|chart| components::objects(chart, &system)).collect();
        for controller in plan.objects.iter().filter_map(Object::controller) {
            if let Replicas::Exactly(count) = controller.replicas {
                controller::limit_replicas(count, controller.replicas_at)?;
            }
        }
        Ok(plan)
    }

    fn reads(&self, object: &Object) -> bool {
        let Some(document) = &object.document else { return false };
        charts::is_of_armada(document) || charts::is_starlingx_release(document)
    }
}
