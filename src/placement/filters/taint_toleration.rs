use std::sync::Arc;

use crate::model::Pod;
use crate::placement::index::{Index, NodeSet};
use crate::placement::placed_cluster::Outage;

pub fn allowed(index: &Index, pod: &Pod) -> NodeSet {
    index.tolerated(pod, &pod.tolerations)
}

/// The nodes that the pod can stay on, and those whose taints it tolerates. One that is let onto a lost node is
/// evicted in its turn.
pub fn during(outage: &Outage, pod: &Pod, tolerated: Arc<NodeSet>) -> (Arc<NodeSet>, Arc<NodeSet>) {
    let mut left = NodeSet::clone(&tolerated);
    left.difference_with(&outage.nodes);
    let left = Arc::new(left);
    let is_repelled = outage.taints.iter().any(|taint| taint.repels(&pod.tolerations));
    (left.clone(), if is_repelled { left } else { tolerated })
}
