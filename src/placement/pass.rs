//! One pass over the workloads, with every unknown taken the same way.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::filters::{self, Candidate, Reason};
use crate::model::{Cluster, Replicas, Truth, Workload};
use crate::source::Unknown;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outlook {
    /// What falls short even so is certain to.
    Best,
    /// What fits even so is certain to.
    Worst,
}

impl Outlook {
    fn accepts(self, answer: &Truth) -> bool {
        if self == Self::Best { answer.is_possible() } else { answer.is_certain() }
    }
}

/// What became of one workload.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub wanted: usize,
    pub placed: usize,
    /// The nodes that could take its first pod.
    pub eligible: usize,
    /// By node: its pods there.
    pub pods: Vec<usize>,
    /// By node: the first filter that refuses its first pod.
    pub refusals: Vec<Option<Reason>>,
    pub is_short: bool,
    /// The scheduler's words on the first pod left over.
    pub message: Option<String>,
    /// The first unknown that this pass had to take one way.
    pub doubt: Option<Arc<Unknown>>,
}

pub struct Pass<'a> {
    cluster: &'a Cluster,
    outlook: Outlook,
    /// By node.
    load: Vec<usize>,
    ports_in_use: Vec<Vec<u16>>,
}

impl<'a> Pass<'a> {
    /// Places the workloads in the given order; the outcomes keep the workloads' own.
    pub fn run(cluster: &'a Cluster, workloads: &[Workload], order: &[usize], outlook: Outlook) -> Vec<Outcome> {
        let size = cluster.nodes.len();
        let mut pass = Self { cluster, outlook, load: vec![0; size], ports_in_use: vec![Vec::new(); size] };
        let mut outcomes = vec![Outcome::default(); workloads.len()];
        for &index in order {
            outcomes[index] = pass.place(&workloads[index]);
        }
        outcomes
    }

    fn refusal(
        &self,
        workload: &Workload,
        node: usize,
        siblings: usize,
        doubt: &mut Option<Arc<Unknown>>,
    ) -> Option<Reason> {
        let candidate = Candidate { node: &self.cluster.nodes[node], ports_in_use: &self.ports_in_use[node], siblings };
        if doubt.is_none() {
            let verdict = Truth::all(filters::answers(workload, &candidate).map(|(_, answer)| answer));
            if verdict.is_certain() {
                return None;
            }
            *doubt = verdict.doubt();
        }
        filters::answers(workload, &candidate)
            .find(|(_, answer)| !self.outlook.accepts(answer))
            .map(|(reason, _)| reason)
    }

    fn place(&mut self, workload: &Workload) -> Outcome {
        let (nodes, mut doubt) = (&self.cluster.nodes, None);
        let refusals: Vec<_> = (0..nodes.len()).map(|node| self.refusal(workload, node, 0, &mut doubt)).collect();
        let mut eligible: Vec<usize> = (0..nodes.len()).filter(|&node| refusals[node].is_none()).collect();
        let assertion_holds = self.passes_assertion(workload, &mut doubt);
        if !assertion_holds {
            eligible.clear();
        }
        let wanted = match &workload.replicas {
            Replicas::Exactly(count) => *count,
            Replicas::EveryNode => eligible.len(),
            Replicas::Between { least, most, why } => {
                doubt.get_or_insert_with(|| why.clone());
                if self.outlook == Outlook::Best { *least } else { *most }
            }
        };
        let pods = self.spread(workload, wanted, &mut eligible);
        let placed = pods.iter().sum();
        let has_no_pods = matches!(workload.replicas, Replicas::EveryNode) && placed == 0;
        let is_left_pending = placed < wanted && workload.contradiction().is_none();
        Outcome {
            message: is_left_pending.then(|| self.message(workload, &pods)),
            is_short: placed < wanted || has_no_pods || !assertion_holds,
            eligible: eligible.len(),
            wanted,
            placed,
            pods,
            refusals,
            doubt,
        }
    }

    /// An installer that looks for nodes first counts only schedulable ones, even for a DaemonSet.
    fn passes_assertion(&self, workload: &Workload, doubt: &mut Option<Arc<Unknown>>) -> bool {
        if workload.assertion.is_none() {
            return true;
        }
        let answer = super::has_schedulable_match(self.cluster, workload);
        let holds = self.outlook.accepts(&answer);
        *doubt = doubt.take().or(answer.doubt());
        holds
    }

    /// Deals the pods out evenly, to the emptiest nodes first and then by name.
    fn spread(&mut self, workload: &Workload, wanted: usize, eligible: &mut [usize]) -> Vec<usize> {
        let mut pods = vec![0; self.load.len()];
        let most_each = if workload.one_per_node || !workload.host_ports.is_empty() { 1 } else { usize::MAX };
        let count = eligible.len();
        if count > 0 && !wanted.is_multiple_of(count) {
            eligible
                .select_nth_unstable_by_key(wanted % count, |&node| (self.load[node], &self.cluster.nodes[node].name));
        }
        for (rank, &node) in eligible.iter().enumerate() {
            pods[node] = (wanted / count + usize::from(rank < wanted % count)).min(most_each);
            if pods[node] > 0 && workload.dormant.is_none() {
                self.load[node] = self.load[node].saturating_add(pods[node]);
                self.ports_in_use[node].extend(&workload.host_ports);
            }
        }
        pods
    }

    fn message(&self, workload: &Workload, pods: &[usize]) -> String {
        if pods.is_empty() {
            return "no nodes available to schedule pods".to_owned();
        }
        let mut counts = BTreeMap::new();
        for reason in
            pods.iter().enumerate().filter_map(|(node, &siblings)| self.refusal(workload, node, siblings, &mut None))
        {
            *counts.entry(reason).or_insert(0) += 1;
        }
        // The scheduler sorts these as text, count included.
        let mut parts: Vec<_> = counts.iter().map(|(reason, count)| format!("{count} {}", reason.phrase())).collect();
        parts.sort();
        format!("0/{} nodes are available: {}.", pods.len(), parts.join(", "))
    }
}
