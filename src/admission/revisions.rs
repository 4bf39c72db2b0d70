//! The labels by which a controller tells the pods of one revision from all others, such as `pod-template-hash`.

use std::sync::Arc;

use crate::model::{Pod, Workload, is_made_up_revision, value_of};
use crate::source::Text;

/// Gives them a value that no other workload's have.
pub fn name(workload: &mut Workload) {
    for key in keys(&workload.pod) {
        let value = format!("(this revision of {} {}/{})", workload.kind, workload.namespace_or_default(), workload.name);
        Arc::make_mut(&mut workload.pod).relabel(&key, value.into());
    }
}

/// Gives them the values that one of the workload's own pods has, so that a further pod is of that revision.
pub fn take_from(own_pod: &Pod, workload: &mut Workload) {
    for key in keys(&workload.pod) {
        if let Some(value) = value_of(&own_pod.labels, &key) {
            Arc::make_mut(&mut workload.pod).relabel(&key, value.clone());
        }
    }
}

fn keys(pod: &Pod) -> Vec<Text> {
    pod.labels.iter().filter(|(_, value)| is_made_up_revision(value)).map(|(key, _)| key.clone()).collect()
}
