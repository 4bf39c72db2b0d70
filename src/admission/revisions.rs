//! The labels by which a controller tells the pods of one revision from all others, such as `pod-template-hash`.

use std::sync::Arc;

use crate::model::{Pod, THIS_REVISION, Workload, value_of};

/// Gives the workload's revision labels a value that no other workload's have.
pub fn name(workload: &mut Workload) {
    let mut labels = Vec::from_iter(workload.pod.revision_labels().cloned());
    labels.retain(|(_, value)| **value == *THIS_REVISION);
    for (key, _) in labels {
        let value =
            format!("(this revision of {} {}/{})", workload.kind, workload.namespace_or_default(), workload.name);
        Arc::make_mut(&mut workload.pod).relabel(&key, value.into());
    }
}

/// Gives the workload's revision labels the values that one of its own pods has, so that a further pod is of that revision.
pub fn take_from(own_pod: &Pod, workload: &mut Workload) {
    let mut changes = Vec::new();
    for (key, old) in workload.pod.revision_labels() {
        if let Some(new) = value_of(&own_pod.labels, key).filter(|new| *new != old) {
            changes.push((key.clone(), new.clone()));
        }
    }
    for (key, new) in changes {
        Arc::make_mut(&mut workload.pod).relabel(&key, new);
    }
}
