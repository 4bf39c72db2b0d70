//! A cluster once everything is placed, from which nodes can be taken away.

use std::sync::Arc;

use foldhash::HashMap;

use super::claims::Binding;
use super::filters::StaticFilters;
use super::index::{Assumption, Index, NodeIndex, NodeSet, Outlook};
use super::obstacle::Obstacle;
use super::order::Order;
use super::outcome::Outcome;
use super::pass::{Detail, Pass};
use super::{Placement, Status, stays};
use crate::model::{Claim, Cluster, Mount, Pod, Taint, Workload, WorkloadId};
use crate::source::Unknown;

/// Nodes that have gone silent.
pub struct Outage {
    pub nodes: NodeSet,
    /// The taints that the node controller has given them.
    pub taints: [Taint; 2],
    /// Whether a pod on one of them is Terminating by now.
    pub evicts: fn(&Pod) -> bool,
}

/// The pods that a workload has lost, and wants again.
pub struct Evictions {
    /// The workload's position.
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

impl Replacements {
    fn new<'a>(outcome: Outcome, mut assumptions: impl Iterator<Item = &'a Assumption>) -> Self {
        // An assumption about a node that got no pod does not matter.
        let relevant = assumptions.find(|assumed| assumed.node.is_none_or(|node| outcome.pods.contains_key(&node)));
        Self {
            placed: outcome.placed,
            unverified: relevant.map(|assumed| assumed.why.clone()),
            nearest: outcome.diagnosis.and_then(|mut diagnosis| diagnosis.nearest.pop()),
        }
    }
}

pub struct PlacedCluster<'a> {
    pass: Pass<'a>,
    /// By workload, once it has lost a pod.
    prepared: Vec<Option<Prepared>>,
}

/// What is worked out for a workload once, for all outages.
#[derive(Clone)]
struct Prepared {
    static_filters: StaticFilters,
    /// Those that the filters rest on.
    assumptions: Vec<Assumption>,
}

impl Prepared {
    fn new(index: &Index, workload: &Workload) -> Self {
        // What was assumed so far is about other workloads.
        index.take_assumptions();
        let static_filters = StaticFilters::new(index, workload);
        Self { static_filters, assumptions: index.take_assumptions() }
    }
}

impl<'a> PlacedCluster<'a> {
    /// Places the workloads, and lends the result to `work`.
    pub fn with<T>(
        cluster: &Cluster,
        workloads: &[Workload],
        placements: &[Placement],
        work: impl FnOnce(&mut PlacedCluster) -> T,
    ) -> T {
        let nodes = NodeIndex::new(&cluster.nodes);
        let index = Index::new(cluster, &nodes, workloads, Outlook::Best);
        // What is sure to fit starts on nodes that are sure to suit it.
        let at_worst = placements.iter().map(|placement| placement.status == Status::Fits).collect();
        let mut pass = Pass { at_worst, ..Pass::new(&index, stays) };
        pass.run(&Order::first(&index).positions);
        work(&mut PlacedCluster {
            // To score every replacement of every loss would cost too much.
            pass: Pass { detail: Detail::Nearest, scores: false, ..pass },
            prepared: vec![None; workloads.len()],
        })
    }

    /// By workload's id: the node of each of its pods.
    pub fn pods(&self) -> HashMap<&WorkloadId, Vec<usize>> {
        let mut pods = HashMap::<_, Vec<_>>::default();
        for set in &self.pass.state.pod_sets {
            if let Some(id) = &set.workload
                && !set.is_terminating
            {
                pods.entry(id).or_default().extend(set.nodes.iter().map(|&node| node as usize));
            }
        }
        pods
    }

    /// The lowest priority of any pod that has a node.
    pub fn lowest_priority(&self) -> Option<i64> {
        let placed = self.pass.state.pod_sets.iter().filter(|set| !set.nodes.is_empty());
        placed.map(|set| set.pod.priority).min()
    }

    /// The claims that the workload's pods share, and whose volumes a provisioner has yet to make.
    pub fn unmade_volumes(&self, workload: &Workload) -> impl Iterator<Item = &Claim> {
        let claims = &self.pass.state.claims;
        let namespace = workload.namespace_or_default();
        workload.pod.mounts.iter().filter_map(move |mount| {
            let Mount::Claim(name) = mount else { return None };
            let state = &claims.states[claims.find(&namespace, &name.name)?];
            (state.binding == Binding::Provisioned).then_some(&*state.claim)
        })
    }

    /// Places the new pods on the nodes that are left, and then puts everything back as it was.
    pub fn replace(&mut self, outage: Outage, evictions: &[Evictions]) -> Vec<Replacements> {
        let index = self.pass.index;
        for &Evictions { workload, .. } in evictions {
            self.prepared[workload].get_or_insert_with(|| Prepared::new(index, &index.workloads[workload]));
        }
        // These three are by position among the evictions.
        let prepared: Vec<_> =
            evictions.iter().filter_map(|evicted| self.prepared[evicted.workload].as_ref()).collect();
        let mut outcomes: Vec<_> =
            evictions.iter().map(|evicted| Outcome::all_pending(evicted.ordinals.clone())).collect();
        let mut assumptions = vec![Vec::new(); evictions.len()];

        self.pass.outage = Some(outage);
        self.pass.state.begin_trial();
        let mut try_replacing = |pass: &mut Pass<'a>, position: usize, outcome: &mut Outcome| {
            pass.try_pending(evictions[position].workload, &prepared[position].static_filters, outcome);
            assumptions[position] = index.take_assumptions();
        };
        for (position, outcome) in outcomes.iter_mut().enumerate() {
            try_replacing(&mut self.pass, position, outcome);
        }
        let waiting = evictions.iter().map(|evicted| &index.workloads[evicted.workload]).enumerate();
        self.pass.retry_pending(waiting, &mut outcomes, try_replacing);
        self.pass.state.end_trial();

        let mut replacements = Vec::with_capacity(outcomes.len());
        for (position, outcome) in outcomes.into_iter().enumerate() {
            let assumed = prepared[position].assumptions.iter().chain(&assumptions[position]);
            replacements.push(Replacements::new(outcome, assumed));
        }
        replacements
    }
}
