//! What the node controller, and then a pod's own controller, do when a kubelet goes silent.

use std::sync::LazyLock;

use foldhash::HashMap;
use indexmap::IndexSet;

use crate::model::{Cluster, Effect, Kind, Node, Pod, Taint, Toleration, Workload};
use crate::placement::Outage;

static UNREACHABLE: LazyLock<[Taint; 2]> = LazyLock::new(|| {
    [Effect::NoSchedule, Effect::NoExecute]
        .map(|effect| Taint { effect, ..Taint::no_schedule("node.kubernetes.io/unreachable", None) })
});

pub fn outage(lost: &[usize]) -> Outage {
    Outage { nodes: lost.iter().copied().collect(), taints: UNREACHABLE.clone(), evicts: |pod| wait(pod).is_some() }
}

/// Whether its kubelet is silent before any loss.
pub fn is_down(node: &Node) -> bool {
    node.taints.iter().any(|taint| taint.key == UNREACHABLE[0].key)
}

/// The seconds until the pod is evicted; None if it never is.
pub fn wait(pod: &Pod) -> Option<u64> {
    static DEFAULTS: LazyLock<Vec<Toleration>> = LazyLock::new(|| Toleration::of_every_pod().collect());
    pod.tolerations.iter().chain(&*DEFAULTS).find(|toleration| toleration.covers(&UNREACHABLE[1]))?.seconds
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
    match (&workload.kind, wait(&workload.pod)) {
        (Kind::Pod, _) => Recovery::Never("nothing replaces a bare pod"),
        (_, None) => Recovery::Never("it tolerates a lost node for ever, so its pod is never evicted or replaced"),
        _ if workload.policy.one_per_node || workload.pod.node_name.is_some() => {
            Recovery::Never("each of its pods is tied to a node")
        }
        (Kind::StatefulSet, _) => {
            Recovery::Never("a StatefulSet waits for a forced delete, or the taint node.kubernetes.io/out-of-service")
        }
        (
            Kind::Deployment | Kind::DeploymentConfig | Kind::ReplicaSet | Kind::ReplicationController | Kind::Job,
            Some(seconds),
        ) => Recovery::Replaced(seconds),
        _ => Recovery::Unknown("its operator decides whether the pod is replaced"),
    }
}

/// The node controller's zones.
pub struct Zones {
    /// By node.
    zone_of: Vec<usize>,
    sizes: Vec<usize>,
}

impl Zones {
    pub fn new(cluster: &Cluster) -> Self {
        let mut names = IndexSet::new();
        let zone_of = Vec::from_iter(cluster.nodes.iter().map(|node| {
            let label = node.final_labels().find(|label| label.key.ends_with("kubernetes.io/zone"));
            names.insert_full(label.and_then(|label| label.value.text())).0
        }));
        let mut sizes = vec![0; names.len()];
        zone_of.iter().for_each(|&zone| sizes[zone] += 1);
        Self { zone_of, sizes }
    }

    /// The nodes from which nothing may be evicted. Evictions stop in a zone of up to 50 nodes once 3 nodes and 55% of
    /// it are down, unless all of it is.
    pub fn held_back(&self, down: &[usize]) -> Vec<usize> {
        let mut counts = HashMap::<_, usize>::default();
        down.iter().for_each(|&node| *counts.entry(self.zone_of[node]).or_default() += 1);
        let is_held = |&node: &usize| {
            let (size, down) = (self.sizes[self.zone_of[node]], counts[&self.zone_of[node]]);
            size <= 50 && (3..size).contains(&down) && down * 100 >= size * 55
        };
        down.iter().copied().filter(is_held).collect()
    }
}
