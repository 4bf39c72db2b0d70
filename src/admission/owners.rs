//! Which workload a pod belongs to, by `ownerReferences`.

use crate::kube::{Object, ObjectIndex, Owner};
use crate::model::{Kind, ObjectId, Workload, value_of};
use crate::source::Text;

/// The id by which a pod's owner names the workload.
pub(super) fn id_of(workload: &Workload) -> ObjectId {
    ObjectId::new(workload.kind.clone(), &workload.namespace_or_default(), &workload.name)
}

/// The topmost controller of an object that has one, whether or not that is listed.
pub fn root(objects: &ObjectIndex, namespace: &Text, object: &Object) -> Option<ObjectId> {
    let id = |owner: &Owner| ObjectId::new(owner.kind.clone(), namespace, &owner.name);
    let direct = id(object.owner.as_ref()?);
    let above = match objects.get(&direct) {
        Some(owner) => owner.owner.as_ref().map(id),
        None => deployment_of(&direct, object),
    };
    // What an operator owns is its own workload, once it has a manifest here.
    let is_controller = |id: &ObjectId| matches!(id.kind, Kind::Deployment | Kind::DeploymentConfig | Kind::CronJob);
    let rolls_it_out = direct.kind == Kind::ReplicaSet;
    Some(above.filter(|above| rolls_it_out || is_controller(above)).unwrap_or(direct))
}

/// `kubectl get pods` leaves the ReplicaSets out, but a Deployment or a Rollout names each after itself and its pods' hash.
fn deployment_of(owner: &ObjectId, pod: &Object) -> Option<ObjectId> {
    if owner.kind != Kind::ReplicaSet {
        return None;
    }
    let labels = &pod.controller()?.template.pod.labels;
    let (kind, hash) = match value_of(labels, "rollouts-pod-template-hash") {
        Some(hash) => (Kind::from("Rollout"), hash),
        None => (Kind::Deployment, value_of(labels, "pod-template-hash")?),
    };
    let name = owner.name.strip_suffix(&**hash)?.strip_suffix('-')?;
    Some(ObjectId::new(kind, &owner.namespace, &name.into()))
}

/// Whether the pods under `root` are those of an operator's workload: its resource owns them itself, or through a
/// Deployment for each member.
pub(super) fn is_of_pod_group(objects: &ObjectIndex, root: &ObjectId, workload: &Workload) -> bool {
    if workload.kind != Kind::PodGroup || workload.namespace.as_ref() != Some(&root.namespace) {
        return false;
    }
    if workload.origin.maker().is_some_and(|maker| maker.kind.as_ref() == root.kind.as_ref() && maker.name == root.name)
    {
        return true;
    }
    let is_member = root.name.strip_prefix(&*workload.name).is_some_and(|rest| rest.starts_with('-'));
    is_member && root.kind == Kind::Deployment && objects.get(root).is_none_or(|listed| listed.owner.is_some())
}

/// Whether the pod is one of a component's, from an earlier run of the installer. Its host ports and its requests are then
/// no obstacle to that component.
pub(super) fn is_of_component(namespace: &Text, pod: &Object, workload: &Workload) -> bool {
    let ports = || pod.controller().into_iter().flat_map(|pod| &pod.template.pod.ports);
    workload.origin.component().is_some()
        && workload.namespace.as_ref() == Some(namespace)
        && pod.owner.as_ref().is_some_and(|owner| owner.name.contains(&*workload.name))
        && (workload.pod.ports.iter().any(|own| ports().any(|port| port.clashes_with(own)))
            || (workload.pod.ports.is_empty() && !workload.pod.requests.is_empty()))
}
