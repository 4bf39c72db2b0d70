//! What the node controller, and then a pod's own controller, do when a kubelet goes silent.

use std::sync::LazyLock;

use foldhash::HashMap;
use indexmap::IndexSet;

use crate::model::{COMPLETION_INDEX, Cluster, Effect, Kind, Node, Pod, Replacement, Taint, Toleration, Workload};
use crate::placement::Outage;

const UNREACHABLE: &str = "node.kubernetes.io/unreachable";

/// The two taints that the node controller gives a lost node. The second evicts its pods.
static NO_SCHEDULE: LazyLock<Taint> = LazyLock::new(|| Taint::no_schedule(UNREACHABLE, None));
static NO_EXECUTE: LazyLock<Taint> = LazyLock::new(|| Taint { effect: Effect::NoExecute, ..NO_SCHEDULE.clone() });

pub fn outage(lost: &[usize]) -> Outage {
    Outage {
        nodes: lost.iter().copied().collect(),
        taints: [NO_SCHEDULE.clone(), NO_EXECUTE.clone()],
        evicts: |pod| seconds_until_eviction(pod).is_some(),
    }
}

/// Whether the node's kubelet is silent before any loss.
pub fn is_down(node: &Node) -> bool {
    node.taints.iter().any(|taint| *taint.key == *UNREACHABLE)
}

/// None if the pod is never evicted from a lost node.
pub fn seconds_until_eviction(pod: &Pod) -> Option<u64> {
    if let Some(own) = pod.tolerations.iter().find(|own| own.covers(&NO_EXECUTE)) {
        return own.seconds;
    }
    // A toleration with a value that the taint lacks keeps the default out, and the pod is evicted at once.
    Toleration::defaults_beside(&pod.tolerations)
        .find(|default| default.covers(&NO_EXECUTE))
        .map_or(Some(0), |default| default.seconds)
}

/// Whether a pod on a lost node is replaced.
#[derive(Clone, Copy)]
pub enum Recovery {
    /// After this many seconds.
    Replaced(u64),
    Never(&'static str),
    Unknown(&'static str),
}

pub fn recovery(workload: &Workload) -> Recovery {
    if workload.kind == Kind::Pod {
        return Recovery::Never("nothing replaces a bare pod");
    }
    let Some(seconds) = seconds_until_eviction(&workload.pod) else {
        return Recovery::Never("it tolerates a lost node for ever, so its pod is never evicted or replaced");
    };
    if workload.policy.one_per_node || workload.pod.node_name.is_some() {
        return Recovery::Never("each of its pods is tied to a node");
    }
    match workload.policy.retries.replacement {
        Replacement::OnceTerminating => {}
        Replacement::OnceFailed => {
            return Recovery::Never("the Job replaces a pod only once it has failed, and this one stays Terminating");
        }
        Replacement::Never => {
            return Recovery::Never("an eviction is a failure, and the Job's `backoffLimitPerIndex` allows none");
        }
    }
    if workload.kind == Kind::Job && workload.pod.selectors().flatten().any(|wanted| *wanted.key == *COMPLETION_INDEX) {
        return Recovery::Unknown("where a replacement can go depends on its completion index");
    }
    match workload.kind {
        Kind::StatefulSet => Recovery::Never(
            "a StatefulSet replaces it only after a forced delete or the taint node.kubernetes.io/out-of-service",
        ),
        Kind::Deployment | Kind::DeploymentConfig | Kind::ReplicaSet | Kind::ReplicationController | Kind::Job => {
            Recovery::Replaced(seconds)
        }
        _ => Recovery::Unknown("its operator decides whether the pod is replaced"),
    }
}

/// Whether the workload is a Job that fails as a whole once so many of its pods are evicted.
pub fn fails_as_a_whole(workload: &Workload, evicted: usize) -> bool {
    workload.policy.retries.failures_left.is_some_and(|left| evicted > left)
        && seconds_until_eviction(&workload.pod).is_some()
}

/// The node controller's zones.
pub struct Zones {
    /// By node.
    zone_of: Vec<usize>,
    /// By zone: how many nodes it has.
    sizes: Vec<usize>,
}

impl Zones {
    pub fn new(cluster: &Cluster) -> Self {
        let mut names = IndexSet::new();
        let mut zone_of = Vec::with_capacity(cluster.nodes.len());
        for node in &cluster.nodes {
            let label = node.final_labels().find(|label| label.key.ends_with("kubernetes.io/zone"));
            let (zone, _) = names.insert_full(label.and_then(|label| label.value.text()));
            zone_of.push(zone);
        }
        let mut sizes = vec![0; names.len()];
        for &zone in &zone_of {
            sizes[zone] += 1;
        }
        Self { zone_of, sizes }
    }

    /// Those of the nodes that are `down` from which nothing may be evicted.
    pub fn held_back(&self, down: &[usize]) -> Vec<usize> {
        let mut down_by_zone = HashMap::<_, usize>::default();
        for &node in down {
            *down_by_zone.entry(self.zone_of[node]).or_default() += 1;
        }
        let mut held = Vec::new();
        for &node in down {
            let zone = self.zone_of[node];
            if stops_evicting(self.sizes[zone], down_by_zone[&zone]) {
                held.push(node);
            }
        }
        held
    }
}

/// Evictions stop in a zone of up to 50 nodes once 3 nodes and 55% of it are down, unless all of it is.
fn stops_evicting(size: usize, down: usize) -> bool {
    size <= 50 && down >= 3 && down * 100 >= size * 55 && down < size
}
