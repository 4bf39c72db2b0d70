//! A workload as the engine sees it. Where it came from is in `origin.rs`.

use std::sync::Arc;

use super::{
    Block, Claim, Finding, Kind, MadeBy, Node, NodeTerm, Origin, Pod, Selector, Steps, Taint, Term, Toleration, Truth,
    UNSCHEDULABLE, WorkloadId,
};
use crate::source::{Text, Unknown};

/// A pod template and a count.
///
/// Where the pods of one workload differ, it comes as several adjacent parts that share an id.
#[derive(Clone, Debug, Default)]
pub struct Workload {
    pub id: WorkloadId,
    pub kind: Kind,
    pub namespace: Option<Text>,
    pub name: Text,
    pub pod: Arc<Pod>,
    pub selector: Selector,
    pub admitted: Admitted,
    pub replicas: Replicas,
    pub first_ordinal: usize,
    /// Its pods that have a node already, sorted: ordinals from the first, or a DaemonSet's nodes.
    pub running: Vec<usize>,
    /// Whether it takes the place of pods that are running.
    pub replaces_pods: bool,
    /// When its pods can still be placed.
    pub steps: Steps,
    /// What is known beforehand to keep its pods Pending, even where they have a node.
    pub block: Option<Block>,
    /// Why it may not be deployed as described.
    pub unverified: Option<Arc<Unknown>>,
    /// Why it may not run even if it fits.
    pub unverified_if_fits: Option<Arc<Unknown>>,
    /// Why it may get its nodes after all, if it is short.
    pub unverified_if_short: Option<Arc<Unknown>>,
    pub policy: Policy,
    /// For the explanation. The engine never reads it.
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub enum Replicas {
    Exactly(usize),
    Between {
        least: usize,
        most: usize,
        why: Arc<Unknown>,
    },
    /// One on every node that matches.
    EveryNode,
}

impl Default for Replicas {
    fn default() -> Self {
        Self::Exactly(1)
    }
}

/// What admission does to each pod of a workload.
#[derive(Clone, Debug, Default)]
pub struct Admitted {
    /// What it adds to the pod's selector: the namespace's, and the runtime class's.
    pub selector: Selector,
    /// OpenShift's DaemonSet controller heeds that selector. Kubernetes' does not, and leaves pods Pending.
    pub limits_daemons: bool,
    /// How many of the pod's last tolerations it has added. No controller sees those.
    pub toleration_count: usize,
    /// Why it would let no pod in. Each message is only the reason.
    pub refusals: Vec<Finding>,
    /// Those that only some of the cluster's possible versions have.
    pub possible_refusals: Vec<Finding>,
    pub cutoff: Option<Cutoff>,
    /// What each quota has left once everything is made.
    pub room: Vec<QuotaRoom>,
}

/// A workload gets only so many pods, since the next, or a claim of it, is refused.
#[derive(Clone, Copy, Debug)]
pub struct Cutoff {
    pub pods: usize,
    /// False if the others may be made later, as when a Job has finished.
    pub is_certain: bool,
}

#[derive(Clone, Debug)]
pub struct QuotaRoom {
    pub quota: Text,
    pub key: Text,
    /// In thousandths. It is negative if more is used than the quota allows.
    pub left: i128,
    /// What one of the workload's pods takes, in thousandths. It is never 0.
    pub share: i128,
    /// Whether a pod on a lost node counts for as long as it is not deleted by force.
    pub counts_lost_pods: bool,
}

/// How the engine places and judges a workload. The default is that of a bare pod.
#[derive(Clone, Copy, Debug, Default)]
pub struct Policy {
    pub timing: Timing,
    /// Each pod waits for the one before, as a StatefulSet's do.
    pub is_ordered: bool,
    pub one_per_node: bool,
    /// With fewer pods than this, an update has to start a new pod before it stops an old one.
    pub surges_below: usize,
    /// The count to which an autoscaler may lower it.
    pub least_replicas: Option<usize>,
    /// It is placed only to see whether it would fit, and takes nothing from the others.
    pub is_hypothetical: bool,
    /// It has failed if it ends up with no pod, as a DaemonSet can with nothing Pending.
    pub fails_without_a_pod: bool,
    /// It gets no pod unless a schedulable node matches its own selector, whatever it tolerates.
    pub needs_schedulable_match: bool,
    /// It starts side by side with the others, so it fits if it does in some order.
    pub may_start_in_any_order: bool,
    /// Nothing about it is certain while the nodes are not known, since what gives them may change it too.
    pub needs_known_nodes: bool,
    /// Its selector is taken as meant: where some node matches, only those that do are diagnosed.
    pub keeps_to_its_selector: bool,
    pub retries: Retries,
}

/// What a controller does about a pod that is evicted. Only a Job's differs from the default.
#[derive(Clone, Copy, Debug, Default)]
pub struct Retries {
    pub replacement: Replacement,
    /// How many more pods may fail before the whole Job does, and ends the others.
    pub failures_left: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Replacement {
    #[default]
    OnceTerminating,
    OnceFailed,
    /// Its index has failed for good.
    Never,
}

/// When a workload's pods run, beside the others'.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Timing {
    /// Or after they have gone.
    Beforehand,
    #[default]
    Always,
    Briefly,
}

impl Workload {
    /// Whether it only stands for pods of which nothing is known.
    pub fn is_a_stand_in(&self) -> bool {
        self.origin.maker().is_some_and(|maker| matches!(maker.made_by, MadeBy::UnknownOperator | MadeBy::Unread))
    }

    pub fn is_of_starlingx(&self) -> bool {
        self.origin.maker().is_some_and(|maker| maker.made_by == MadeBy::StarlingX)
    }

    /// Its pod's tolerations without those that admission adds, which is what a DaemonSet's controller sees.
    pub fn own_tolerations(&self) -> &[Toleration] {
        &self.pod.tolerations[..self.pod.tolerations.len() - self.admitted.toleration_count]
    }

    /// Whether a DaemonSet's controller makes a pod for the node. The engine's `daemon_set_nodes` asks the same of all
    /// nodes at once.
    pub fn has_a_daemon_for(&self, node: &Node) -> Truth {
        let Self { pod, steps, admitted, .. } = self;
        if pod.node_name.as_ref().is_some_and(|only| *only.name != *node.name) {
            return Truth::No;
        }
        Truth::all([
            self.selector.matches(node, steps),
            if admitted.limits_daemons { admitted.selector.matches(node, steps) } else { Truth::Yes },
            NodeTerm::any_matches(&pod.node_affinity, node, steps),
            node.admits(pod, self.own_tolerations()),
        ])
    }

    pub fn tolerates_cordon(&self) -> bool {
        !Taint::no_schedule(UNSCHEDULABLE, None).repels(&self.pod.tolerations)
    }

    pub fn is_repelled_by(&self, node: &Node) -> bool {
        self.pod.more_tolerations.is_none() && node.taints.iter().any(|taint| taint.repels(&self.pod.tolerations))
    }

    /// Whether its pods are likely to keep each other off a node.
    pub fn needs_a_node_for_each_pod(&self) -> bool {
        self.policy.one_per_node || !self.pod.ports.is_empty() || !self.pod.anti_affinity.is_empty()
    }

    pub fn must_surge(&self) -> bool {
        let count = if let Replicas::Exactly(count) = self.replicas { count } else { 1 };
        (1..self.policy.surges_below).contains(&count)
    }

    /// Whether its pods finish, and free what they requested.
    pub fn ends(&self) -> bool {
        self.policy.timing != Timing::Always || self.kind == Kind::Job
    }

    pub fn is_on_every_node(&self) -> bool {
        matches!(self.replicas, Replicas::EveryNode)
    }

    /// Whether every pod that it wants has a node already.
    pub fn is_all_running(&self) -> bool {
        matches!(self.replicas, Replicas::Exactly(count) if count <= self.running.len())
    }

    pub fn namespace_or_default(&self) -> Text {
        self.namespace.clone().unwrap_or_else(|| "default".into())
    }

    /// The name of one of its pods. Where a controller would choose it at random, this is like no other pod's.
    pub fn pod_name(&self, replica: usize) -> String {
        let ordinal = self.first_ordinal + replica;
        match self.kind {
            Kind::Pod => self.name.to_string(),
            Kind::StatefulSet => format!("{}-{ordinal}", self.name),
            _ => format!("(pod {ordinal} of {} {})", self.kind, self.name),
        }
    }

    /// The name of one pod's claim: as a StatefulSet makes it, unless a profile marks the ordinal's place with `#`.
    pub fn claim_name(&self, template: &Claim, replica: usize) -> String {
        let name = &template.name.name;
        let ordinal = self.first_ordinal + replica;
        if name.contains('#') {
            name.replace('#', &ordinal.to_string())
        } else {
            format!("{name}-{}-{ordinal}", self.name)
        }
    }

    /// The terms of its own selector, then those that admission adds.
    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        let is_new = |term: &&Term| !self.selector.labels().any(|own| own.is_same_as(&term.label));
        self.selector.terms.iter().chain(self.admitted.selector.terms.iter().filter(is_new))
    }

    pub fn selects(&self, node: &Node) -> Truth {
        let selectors = [&self.selector, &self.admitted.selector];
        Truth::all(selectors.into_iter().map(|selector| selector.matches(node, &self.steps)))
    }

    /// Whether a schedulable node matches its own selector, leaving its namespace aside.
    pub fn has_schedulable_match(&self, nodes: &[Node]) -> Truth {
        let suits = |node: &Node| Truth::all([self.selector.matches(node, &self.steps), node.schedulable.clone()]);
        Truth::any(nodes.iter().map(suits))
    }

    /// A term of its own and one of admission's with the same key and two values, for which no pod is admitted.
    pub fn contradiction(&self) -> Option<(&Term, &Term)> {
        for own in &self.selector.terms {
            for added in &self.admitted.selector.terms {
                if own.label.key == added.label.key && !own.label.value.equals(&added.label.value).is_possible() {
                    return Some((own, added));
                }
            }
        }
        None
    }
}

/// For each workload: its id, and how many parts of that come before it.
pub fn part_ids(workloads: &[Workload]) -> impl Iterator<Item = (&WorkloadId, usize)> {
    let by_workload = workloads.chunk_by(|one, next| one.id == next.id);
    by_workload.flat_map(|parts| parts.iter().map(|part| &part.id).zip(0..))
}
