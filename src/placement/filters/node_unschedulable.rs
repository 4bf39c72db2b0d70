use crate::model::Workload;
use crate::placement::index::{Index, NodeSet};

pub fn allowed(index: &Index, workload: &Workload) -> NodeSet {
    if workload.tolerates_cordon() {
        return index.all();
    }
    let mut allowed = index.uncordoned.clone();
    let is_open = |node: usize| index.accepts(Some(node), index.cluster.nodes[node].schedulable.clone());
    index.perhaps_cordoned.iter().for_each(|&node| allowed.set(node, is_open(node)));
    allowed
}
