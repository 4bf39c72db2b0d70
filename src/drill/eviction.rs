//! What the node controller, and then a pod's own controller, do when a kubelet goes silent.

use std::collections::HashMap;

use crate::model::{Cluster, Effect, Node, Pod, Taint, Toleration, Workload};

fn unreachable(effect: Effect) -> Taint {
    Taint { effect, ..Taint::no_schedule("node.kubernetes.io/unreachable", None) }
}

/// The cluster's nodes and storage, which is all that placing a replacement reads of it.
pub fn tainted(cluster: &Cluster, lost: &[usize]) -> Cluster {
    let mut nodes = cluster.nodes.clone();
    lost.iter().for_each(|&node| nodes[node].taints.extend([Effect::NoSchedule, Effect::NoExecute].map(unreachable)));
    Cluster {
        nodes,
        storage: cluster.storage.clone(),
        namespace_labels: cluster.namespace_labels.clone(),
        is_complete: cluster.is_complete,
        ..Cluster::default()
    }
}

/// The seconds until the pod is evicted; None if it never is.
pub fn wait(pod: &Pod) -> Option<u64> {
    let (taint, defaults) = (unreachable(Effect::NoExecute), Vec::from_iter(Toleration::of_every_pod()));
    pod.tolerations.iter().chain(&defaults).find(|toleration| toleration.covers(&taint))?.seconds
}

pub enum Sequel {
    /// After this many seconds.
    Replaced(u64),
    Never(&'static str),
    Unknown(&'static str),
}

pub fn sequel(workload: &Workload) -> Sequel {
    match (&*workload.kind, wait(&workload.pod)) {
        ("Pod", _) => Sequel::Never("nothing replaces a bare pod"),
        (_, None) => Sequel::Never("it tolerates a lost node for ever, so its pod is never evicted or replaced"),
        _ if workload.one_per_node => Sequel::Never("each of its pods is tied to a node"),
        ("StatefulSet", _) => {
            Sequel::Never("a StatefulSet waits for a forced delete, or the taint node.kubernetes.io/out-of-service")
        }
        ("Deployment" | "DeploymentConfig" | "ReplicaSet" | "ReplicationController" | "Job", Some(seconds)) => {
            Sequel::Replaced(seconds)
        }
        _ => Sequel::Unknown("its operator decides whether the pod is replaced"),
    }
}

/// Evictions stop in a zone of up to 50 nodes once 3 nodes and 55% of it are down, unless all of it is.
pub fn is_held_back(cluster: &Cluster, lost: &[usize]) -> bool {
    let zone = |node: &Node| {
        let label = node.final_labels().find(|label| label.key.ends_with("kubernetes.io/zone"));
        label.and_then(|label| label.value.text()).map(str::to_owned)
    };
    let mut zones = HashMap::<_, (usize, usize)>::new();
    for (index, node) in cluster.nodes.iter().enumerate().filter(|_| lost.len() >= 3) {
        let (size, down) = zones.entry(zone(node)).or_default();
        (*size, *down) = (*size + 1, *down + usize::from(lost.binary_search(&index).is_ok()));
    }
    zones.into_values().any(|(size, down)| size <= 50 && (3..size).contains(&down) && down * 100 >= size * 55)
}
