//! A cluster once everything is placed, from which nodes can be taken away.

use std::sync::Arc;

use foldhash::HashMap;

use super::claims::Binding;
use super::filters::Fences;
use super::index::{Doubt, Index, NodeSet, Outlook};
use super::obstacle::Obstacle;
use super::pass::{Detail, Outcome, Pass};
use super::{Placement, Status, stays};
use crate::model::{Claim, Cluster, Mount, Pod, Taint, Workload};
use crate::source::Unknown;

/// Nodes that have gone silent.
pub struct Outage {
    pub nodes: NodeSet,
    /// Those that they have been given.
    pub taints: [Taint; 2],
    /// Whether a pod on one of them is Terminating by now.
    pub evicts: fn(&Pod) -> bool,
}

/// New pods for a workload.
pub struct Order {
    /// Its position.
    pub workload: usize,
    /// No pod has had these, so each gets ephemeral claims of its own.
    pub ordinals: std::ops::Range<usize>,
}

pub struct Delivery {
    pub placed: usize,
    /// An unknown that the first of them rests on.
    pub doubt: Option<Arc<Unknown>>,
    /// If one is left over: the node with the least against it, and all of that.
    pub nearest: Option<(usize, Vec<Obstacle>)>,
}

pub struct Standing<'a> {
    pass: Pass<'a>,
    /// By workload, once it is asked for.
    fences: Vec<Option<(Fences, Vec<Doubt>)>>,
}

impl<'a> Standing<'a> {
    pub fn with<T>(
        cluster: &Cluster,
        workloads: &[Workload],
        placements: &[Placement],
        work: impl FnOnce(&mut Standing) -> T,
    ) -> T {
        let index = Index::new(cluster, workloads, Outlook::Best);
        // What is sure to fit starts on nodes that are sure to suit it.
        let cautious = placements.iter().map(|placement| placement.status == Status::Fits).collect();
        let mut pass = Pass { cautious, ..Pass::new(&index, stays) };
        pass.run_in_order();
        work(&mut Standing { pass: Pass { detail: Detail::Nearest, ..pass }, fences: vec![None; workloads.len()] })
    }

    /// By workload's id: the node of each of its pods.
    pub fn pods(&self) -> HashMap<&str, Vec<usize>> {
        let mut pods = HashMap::<_, Vec<_>>::default();
        for family in self.pass.state.families.iter().filter(|family| !family.is_terminating) {
            if let Some(id) = &family.workload {
                pods.entry(&**id).or_default().extend(family.nodes.iter().map(|&node| node as usize));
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
    pub fn replace(&mut self, outage: Outage, orders: &[Order]) -> Vec<Delivery> {
        let index = self.pass.index;
        for order in orders {
            self.fences[order.workload].get_or_insert_with(|| {
                index.take_doubts();
                (Fences::new(index, &index.workloads[order.workload]), index.take_doubts())
            });
        }
        let prepared = Vec::from_iter(orders.iter().filter_map(|order| self.fences[order.workload].as_ref()));
        self.pass.outage = Some(outage);
        self.pass.state.begin_trial();
        let mut outcomes = Vec::from_iter(orders.iter().map(|order| Outcome::awaiting(order.ordinals.clone())));
        let mut doubts = vec![Vec::new(); orders.len()];
        let mut try_order = |pass: &mut Pass<'a>, position: usize, outcome: &mut Outcome| {
            pass.try_pending(&index.workloads[orders[position].workload], &prepared[position].0, outcome);
            doubts[position] = index.take_doubts();
        };
        outcomes.iter_mut().enumerate().for_each(|(position, outcome)| try_order(&mut self.pass, position, outcome));
        let waiting = orders.iter().map(|order| &index.workloads[order.workload]).enumerate();
        self.pass.retry_pending(waiting, &mut outcomes, try_order);
        self.pass.state.end_trial();
        let delivery = |(position, outcome): (usize, Outcome)| {
            let bears = |(node, _): &&Doubt| node.is_none_or(|node| outcome.pods.contains_key(&node));
            Delivery {
                placed: outcome.placed,
                doubt: prepared[position].1.iter().chain(&doubts[position]).find(bears).map(|(_, why)| why.clone()),
                nearest: outcome.diagnosis.and_then(|mut diagnosis| diagnosis.nearest.pop()),
            }
        };
        outcomes.into_iter().enumerate().map(delivery).collect()
    }
}
