//! A pod with `nodeName` never reaches the scheduler. Only the kubelet can turn it down.

use crate::model::{Effect, Node, Pod};
use crate::placement::obstacle::Obstacle;

/// Whether the kubelet, like the scheduler, turns a pod down for this obstacle.
pub fn kubelet_refuses(obstacle: &Obstacle, pod: &Pod, node: &Node) -> bool {
    match obstacle {
        Obstacle::Taint => {
            node.taints.iter().any(|taint| taint.effect == Effect::NoExecute && taint.repels(&pod.tolerations))
        }
        Obstacle::Selector | Obstacle::Port { .. } | Obstacle::Resources { .. } => true,
        _ => false,
    }
}
