//! kube-scheduler's TaintToleration plugin: a pod must tolerate each NoSchedule and NoExecute taint of its node.

use std::sync::Arc;

use crate::model::Pod;
use crate::placement::index::{Index, NodeSet};
use crate::placement::placed_cluster::Outage;

pub fn allowed(index: &Index, pod: &Pod) -> NodeSet {
    index.tolerated(pod, &pod.tolerations)
}

/// No pod can stay on a lost node: one that is let onto it is evicted in its turn.
pub fn without_lost_nodes(tolerated: &NodeSet, outage: &Outage) -> Arc<NodeSet> {
    let mut left = tolerated.clone();
    left.difference_with(&outage.nodes);
    Arc::new(left)
}

pub fn is_repelled_by(outage: &Outage, pod: &Pod) -> bool {
    outage.taints.iter().any(|taint| taint.repels(&pod.tolerations))
}
