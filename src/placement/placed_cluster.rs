//! A cluster once everything is placed, from which nodes can be taken away.

use std::sync::Arc;

use foldhash::HashMap;

use super::claims::Binding;
use super::filters::StaticFilters;
use super::index::{Assumption, Index, NodeSet, Outlook};
use super::obstacle::Obstacle;
use super::pass::{Detail, Outcome, Pass};
use super::{Placement, Status, stays};
use crate::model::{Claim, Cluster, Mount, Pod, Taint, Workload, WorkloadId};
use crate::source::Unknown;

/// Nodes that have gone silent.
pub struct Outage {
    pub nodes: NodeSet,
    /// Those that they have been given.
    pub taints: [Taint; 2],
    /// Whether a pod on one of them is Terminating by now.
    pub evicts: fn(&Pod) -> bool,
}

/// The pods that a workload has lost, and wants again.
pub struct Evictions {
    /// Its position.
    pub workload: usize,
    /// No pod has had these, so each gets ephemeral claims of its own.
    pub ordinals: std::ops::Range<usize>,
}

/// What became of one workload's new pods.
pub struct Replacements {
    pub placed: usize,
    /// An unknown that the first of them rests on.
    pub unverified: Option<Arc<Unknown>>,
    /// If one is left over: the node with the least against it, and all of that.
    pub nearest: Option<(usize, Vec<Obstacle>)>,
}

pub struct PlacedCluster<'a> {
    pass: Pass<'a>,
    /// By workload, once it is asked for.
    static_filters: Vec<Option<(StaticFilters, Vec<Assumption>)>>,
}

impl<'a> PlacedCluster<'a> {
    pub fn with<T>(
        cluster: &Cluster,
        workloads: &[Workload],
        placements: &[Placement],
        work: impl FnOnce(&mut PlacedCluster) -> T,
    ) -> T {
        let index = Index::new(cluster, workloads, Outlook::Best);
        // What is sure to fit starts on nodes that are sure to suit it.
        let cautious = placements.iter().map(|placement| placement.status == Status::Fits).collect();
        let mut pass = Pass { cautious, ..Pass::new(&index, stays) };
        pass.run_in_order();
        work(&mut PlacedCluster {
            pass: Pass { detail: Detail::Nearest, ..pass },
            static_filters: vec![None; workloads.len()],
        })
    }

    /// By workload's id: the node of each of its pods.
    pub fn pods(&self) -> HashMap<&WorkloadId, Vec<usize>> {
        let mut pods = HashMap::<_, Vec<_>>::default();
        for family in self.pass.state.families.iter().filter(|family| !family.is_terminating) {
            if let Some(id) = &family.workload {
                pods.entry(id).or_default().extend(family.nodes.iter().map(|&node| node as usize));
            }
        }
        pods
    }

    /// Of any pod that has a node.
    pub fn lowest_priority(&self) -> Option<i64> {
        let families = self.pass.state.families.iter().filter(|family| !family.nodes.is_empty());
        families.map(|family| family.pod.priority).min()
    }

    /// The claims that its pods share, and whose volumes a provisioner has yet to make.
    pub fn unmade_volumes(&self, workload: &Workload) -> impl Iterator<Item = &Claim> {
        let (claims, namespace) = (&self.pass.state.claims, workload.namespace_or_default());
        let held = workload.pod.mounts.iter().filter_map(move |mount| match mount {
            Mount::Claim(claim) => Some(&claims.states[claims.find(&namespace, &claim.name)?]),
            _ => None,
        });
        held.filter(|held| held.binding == Binding::Provisioned).map(|held| &*held.claim)
    }

    /// Places the new pods on the nodes that are left, and then puts everything back as it was.
    pub fn replace(&mut self, outage: Outage, evictions: &[Evictions]) -> Vec<Replacements> {
        let index = self.pass.index;
        for evicted in evictions {
            self.static_filters[evicted.workload].get_or_insert_with(|| {
                index.take_assumptions();
                (StaticFilters::new(index, &index.workloads[evicted.workload]), index.take_assumptions())
            });
        }
        let prepared =
            Vec::from_iter(evictions.iter().filter_map(|evicted| self.static_filters[evicted.workload].as_ref()));
        self.pass.outage = Some(outage);
        self.pass.state.begin_trial();
        let mut outcomes = Vec::from_iter(evictions.iter().map(|evicted| Outcome::awaiting(evicted.ordinals.clone())));
        let mut assumptions = vec![Vec::new(); evictions.len()];
        let mut try_replacing = |pass: &mut Pass<'a>, position: usize, outcome: &mut Outcome| {
            pass.try_pending(evictions[position].workload, &prepared[position].0, outcome);
            assumptions[position] = index.take_assumptions();
        };
        outcomes
            .iter_mut()
            .enumerate()
            .for_each(|(position, outcome)| try_replacing(&mut self.pass, position, outcome));
        let waiting = evictions.iter().map(|evicted| &index.workloads[evicted.workload]).enumerate();
        self.pass.retry_pending(waiting, &mut outcomes, try_replacing);
        self.pass.state.end_trial();
        let replacements = |(position, outcome): (usize, Outcome)| {
            let bears = |(node, _): &&Assumption| node.is_none_or(|node| outcome.pods.contains_key(&node));
            Replacements {
                placed: outcome.placed,
                unverified: prepared[position]
                    .1
                    .iter()
                    .chain(&assumptions[position])
                    .find(bears)
                    .map(|(_, why)| why.clone()),
                nearest: outcome.diagnosis.and_then(|mut diagnosis| diagnosis.nearest.pop()),
            }
        };
        outcomes.into_iter().enumerate().map(replacements).collect()
    }
}
