//! Which versions of Kubernetes serve a kind in which API, after its "Deprecated API Migration Guide".

use super::Validation;
use crate::kube::{Field, kinds};
use crate::model::{Kind, Versions};

/// The minor version that first served the kind in `v1`, where that is after OpenShift 3.6's.
fn stable_since(kind: &Kind) -> Option<u32> {
    match kind {
        Kind::Deployment | Kind::DaemonSet | Kind::ReplicaSet | Kind::StatefulSet => Some(9),
        Kind::PriorityClass => Some(14),
        Kind::CsiNode => Some(17),
        Kind::CsiDriver => Some(18),
        Kind::RuntimeClass => Some(20),
        Kind::CronJob => Some(21),
        Kind::CsiStorageCapacity => Some(24),
        _ => None,
    }
}

/// The minor version from which an earlier API is not served. None if it never was.
fn removed_in(kind: &Kind, api_version: &str) -> Option<u32> {
    match (kind, api_version) {
        (Kind::Deployment | Kind::DaemonSet | Kind::ReplicaSet | Kind::Job, "extensions/v1beta1") => Some(16),
        (
            Kind::Deployment | Kind::DaemonSet | Kind::ReplicaSet | Kind::StatefulSet,
            "apps/v1beta1" | "apps/v1beta2",
        ) => Some(16),
        (Kind::StorageClass | Kind::CsiDriver | Kind::CsiNode, "storage.k8s.io/v1beta1") => Some(22),
        (Kind::CsiStorageCapacity, "storage.k8s.io/v1beta1") => Some(27),
        (Kind::PriorityClass, "scheduling.k8s.io/v1beta1") => Some(22),
        (Kind::CronJob, "batch/v1beta1") => Some(25),
        (Kind::RuntimeClass, "node.k8s.io/v1beta1") => Some(25),
        // The guide does not date the end of an alpha API.
        (Kind::CronJob | Kind::Job, "batch/v2alpha1")
        | (Kind::PriorityClass, "scheduling.k8s.io/v1alpha1")
        | (Kind::RuntimeClass, "node.k8s.io/v1alpha1")
        | (Kind::CsiStorageCapacity, "storage.k8s.io/v1alpha1") => Some(34),
        _ => None,
    }
}

pub(super) fn check(kind: &Kind, root: Field, found: &mut Validation) {
    let field = root.get("apiVersion");
    // An item of a list may take its version from that.
    let (Some(written), Some(known)) = (field.text(), kinds::of(kind)) else { return };
    let stable = known.api_version("v1");
    let is_of_openshift_3 = matches!(kind, Kind::DeploymentConfig | Kind::Project) && &*written == "v1";
    if *written == *stable {
        if let Some(since) = stable_since(kind) {
            let refusal = field.refusal(&format!("names an API that does not have {kind} yet"), None);
            found.refuse_if_older(since, refusal);
        }
    } else if let Some(minor) = removed_in(kind, &written) {
        let mut help = format!("write `apiVersion: {stable}`");
        if known.group == "apps" && !root.get("spec").get("selector").exists() {
            help += ", and add a `selector` for the template's labels";
        }
        found
            .refuse_in(Versions::since(minor), field.refusal(&format!("names an API that no longer has {kind}"), help));
    } else if !is_of_openshift_3 && !written.contains(['$', '{']) {
        found.errors.extend(root.value().and_then(|object| kinds::refusal(object, "apiVersion", &stable)));
    }
}
