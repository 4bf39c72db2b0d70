use super::Subject;
use crate::placement::index::NodeSet;

pub fn allowed(Subject { index, workload, .. }: &Subject) -> NodeSet {
    let mut allowed = index.all();
    if !index.cordoned.is_empty() && !workload.tolerates_cordon() {
        let is_open = |node: usize| index.accepts(Some(node), index.cluster.nodes[node].schedulable.clone());
        index.cordoned.iter().for_each(|&node| allowed.set(node, is_open(node)));
    }
    allowed
}
