//! A pod with `nodeName` never reaches the scheduler. Only the kubelet can turn it down.

use crate::model::{Effect, Node, Pod};
use crate::placement::obstacle::Obstacle;

/// Whether the kubelet makes this test too.
pub fn kubelet_minds(obstacle: &Obstacle, pod: &Pod, node: &Node) -> bool {
    match obstacle {
        Obstacle::Taint => {
            node.taints.iter().any(|taint| taint.effect == Effect::NoExecute && taint.repels(&pod.tolerations))
        }
        other => matches!(other, Obstacle::Selector | Obstacle::Port { .. } | Obstacle::Room { .. }),
    }
}
