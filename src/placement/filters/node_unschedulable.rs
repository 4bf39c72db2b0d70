//! kube-scheduler's NodeUnschedulable plugin: a cordoned node takes only the pods that tolerate the cordon.

use crate::model::Workload;
use crate::placement::index::{Index, NodeSet};

pub fn allowed(index: &Index, workload: &Workload) -> NodeSet {
    if workload.tolerates_cordon() {
        return index.all();
    }
    let mut allowed = index.nodes.uncordoned.clone();
    for &node in &index.nodes.perhaps_cordoned {
        let schedulable = index.cluster.nodes[node].schedulable.clone();
        allowed.set(node, index.accepts(Some(node), schedulable));
    }
    allowed
}
