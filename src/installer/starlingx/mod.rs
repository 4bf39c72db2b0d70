//! StarlingX: nodes from the tables of its `system` command, and workloads from the charts of stx-openstack.

mod charts;
mod components;
mod hosts;
pub mod tables;

pub use charts::{is_armada, is_helm_release, read_armada};
pub use tables::Row;

use crate::kube::{Batch, Body};
use crate::source::{Failure, Sources};

/// Told by the form of the charts, which went from Armada's to FluxCD's between the two.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Release {
    Three,
    Twelve,
}

impl Batch {
    pub fn has_host_tables(&self) -> bool {
        self.objects.iter().any(|object| matches!(object.body, Body::Row(_)))
    }

    /// Puts nodes in the place of the tables' rows, and workloads in that of the charts.
    pub fn expand_starlingx(&mut self, sources: &Sources, is_complete: bool) -> Result<(), Failure> {
        let charts = charts::take(self, sources)?;
        let release = charts.first().map(|chart| chart.release);
        self.node_gap = hosts::make_nodes(&mut self.objects, release, is_complete).map(Into::into);
        if !charts.is_empty() {
            let system = hosts::System::of(&self.objects);
            let made: Vec<_> = charts.iter().flat_map(|chart| components::objects(chart, &system)).collect();
            made.into_iter().try_for_each(|object| self.add(object))?;
        }
        Ok(())
    }
}
