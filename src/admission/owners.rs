//! Which workload a pod belongs to, by `ownerReferences`.

use indexmap::IndexMap;

use crate::kube::Object;
use crate::model::{Workload, value_of};
use crate::source::Text;

/// Kind, namespace and name.
pub type Key = (Text, Text, Text);

/// Objects by their identity, in the order given.
pub type Objects<'a> = IndexMap<Key, &'a Object, foldhash::fast::RandomState>;

/// An object of a kind that has no namespace.
pub fn global<'a>(objects: &Objects<'a>, kind: &str, name: &Text) -> Option<&'a Object> {
    objects.get(&(kind.into(), "".into(), name.clone())).copied()
}

/// The topmost controller of an object that has one, whether or not that is listed.
pub fn root(objects: &Objects, namespace: &Text, object: &Object) -> Option<Key> {
    let key = |(kind, name): &(Text, Text)| (kind.clone(), namespace.clone(), name.clone());
    let direct = key(object.owner.as_ref()?);
    let above = match objects.get(&direct) {
        Some(owner) => owner.owner.as_ref().map(key),
        None => deployment_of(&direct, object),
    };
    // What an operator owns is its own workload, once it has a manifest here.
    let is_controller = |(kind, ..): &Key| matches!(&**kind, "Deployment" | "DeploymentConfig" | "CronJob");
    Some(above.filter(is_controller).unwrap_or(direct))
}

/// `kubectl get pods` leaves the ReplicaSets out, but a Deployment names each after itself and its pods' hash.
fn deployment_of((kind, namespace, name): &Key, pod: &Object) -> Option<Key> {
    let hash =
        value_of(&pod.controller()?.template.pod.labels, "pod-template-hash").filter(|_| &**kind == "ReplicaSet")?;
    Some(("Deployment".into(), namespace.clone(), name.strip_suffix(&**hash)?.strip_suffix('-')?.into()))
}

/// The operator's workload that a pod is in, if the resource owns the pod itself, or through a controller for each member.
pub fn pod_group<'a>(
    objects: &Objects,
    namespace: &Text,
    pod: &Object,
    workloads: impl Iterator<Item = (usize, &'a Workload)>,
) -> Option<usize> {
    let root = root(objects, namespace, pod)?;
    let above = objects.get(&root).and_then(|owner| owner.owner.as_ref());
    let mut groups = workloads
        .filter(|(_, workload)| workload.kind == "PodGroup" && workload.namespace.as_deref() == Some(namespace));
    let is_its = |workload: &Workload| {
        let is_resource = |kind: &Text, name: &Text| {
            workload.maker.as_ref().is_some_and(|maker| maker.kind == *kind && maker.name == *name)
        };
        let is_member = root.2.strip_prefix(&workload.name).is_some_and(|rest| rest.starts_with('-'));
        is_resource(&root.0, &root.2)
            || (is_member && &*root.0 == "Deployment" && (above.is_some() || !objects.contains_key(&root)))
    };
    groups.find(|(_, workload)| is_its(workload)).map(|(position, _)| position)
}
