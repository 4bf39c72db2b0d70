//! Which workload a pod belongs to, by `ownerReferences`.

use indexmap::IndexMap;

use super::object::Object;
use crate::model::value_of;
use crate::source::Text;

/// Kind, namespace and name.
pub type Key = (Text, Text, Text);

/// Objects by their identity, in the order given.
pub type Objects<'a> = IndexMap<Key, &'a Object, foldhash::fast::RandomState>;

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
