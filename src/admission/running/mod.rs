//! Pods that exist already, and the workloads that keep or replace them.

mod reader;

use std::cell::LazyCell;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use reader::{Ownership, PodReader, Reading};

use super::owned_pods::OwnedPods;
use super::plugins::Plugins;
use super::{owners, revisions};
use crate::kube::controller::Controller;
use crate::kube::{Body, Object, ObjectIndex, Role};
use crate::model::{Cluster, Kind, ObjectId, Replicas, RunningPod, Term, Workload};
use crate::source::Text;

/// By owner, the pods that no listed workload answers for.
pub type UnlistedOwners<'a> = IndexMap<ObjectId, OwnedPods<'a>, foldhash::fast::RandomState>;

/// A pod that a quota may count.
pub struct ExistingPod<'a> {
    pub namespace: Text,
    pub object: &'a Object,
    pub fate: Fate,
}

/// What becomes of a pod that exists. A number is the position of a workload.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    KeptBy(usize),
    ReplacedBy(usize),
    /// It is of no workload here, or has finished.
    Stays,
    Ends,
}

pub fn terminating_pods<'a>(objects: &ObjectIndex<'a>) -> Vec<ExistingPod<'a>> {
    let mut pods = Vec::new();
    for (id, object) in objects.iter() {
        if id.kind == Kind::Pod && object.controller().is_some_and(|pod| pod.is_terminating) {
            pods.push(ExistingPod { namespace: id.namespace.clone(), object, fate: Fate::Ends });
        }
    }
    pods
}

/// The nodes that are not known to be unready. Only such a node's kubelet can end a Terminating pod.
fn ready_nodes<'a>(objects: &ObjectIndex<'a>) -> HashSet<&'a Text> {
    let mut ready = HashSet::default();
    for object in objects.objects() {
        if let Body::Node { status, .. } = &object.body
            && !status.conditions.iter().any(|condition| condition.is_bad && &*condition.kind == "Ready")
        {
            ready.insert(&object.name.name);
        }
    }
    ready
}

/// Takes out the Terminating pods of nodes that are ready, and gives one of them.
pub fn drop_leaving<'a>(objects: &mut ObjectIndex<'a>) -> Option<&'a Object> {
    let ready = ready_nodes(objects);
    let is_leaving = |pod: &Object| {
        pod.controller().is_some_and(|pod| pod.is_terminating)
            && pod.node.as_ref().is_some_and(|node| ready.contains(node))
    };
    let first = objects.objects().find(|pod| is_leaving(pod))?;
    objects.retain(|object| !is_leaving(object));
    Some(first)
}

/// Puts the running pods into the cluster, and tells each workload of its own. Also gives the pods under a quota that
/// are not terminating.
pub fn add_pods<'a>(
    objects: &'a ObjectIndex<'a>,
    plugins: &Plugins,
    cluster: &mut Cluster,
    workloads: &mut [Workload],
) -> (UnlistedOwners<'a>, Vec<ExistingPod<'a>>) {
    let mut existing = Vec::new();
    // Most targets list no running pod, and need neither.
    let nodes = LazyCell::new(|| HashMap::from_iter(cluster.nodes.iter().map(|node| &*node.name).zip(0..)));
    let ready = LazyCell::new(|| ready_nodes(objects));
    let mut reader = PodReader::new(objects, plugins, workloads);
    let mut unlisted = UnlistedOwners::default();
    let mut pending = Vec::new();
    for (id, object) in objects.iter() {
        let Some(controller) = object.controller() else { continue };
        if id.kind == Kind::Pod && plugins.is_counted(&id.namespace) {
            existing.extend(counted_pod(&reader, id, object, controller, workloads));
        }
        let node = match object.role() {
            Role::RunningPod => object.node.as_ref().and_then(|name| nodes.get(&**name)),
            Role::PendingPod => {
                pending.push((reader.ownership_of(&id.namespace, object, workloads), object));
                None
            }
            Role::Workload | Role::Other => None,
        };
        let Some(&node) = node else { continue };
        let Reading { template, pod, ownership } = reader.read(id, object, controller, workloads);
        let is_terminating = controller.is_terminating;
        let mut running = RunningPod {
            name: object.name.clone(),
            namespace: id.namespace.clone(),
            node,
            pod,
            template,
            is_terminating,
            is_leaving: is_terminating && object.node.as_ref().is_some_and(|name| ready.contains(name)),
            replaced_by: None,
            kept_by: None,
        };
        match ownership {
            Ownership::Kept(position) => {
                let workload = &mut workloads[position];
                if !is_terminating {
                    workload.running.extend(replica(workload, &id.name, node));
                    revisions::take_from(&running.pod, workload);
                }
                running.kept_by = Some(workload.id.clone());
            }
            Ownership::Replaced(position) => {
                workloads[position].replaces_pods = true;
                running.replaced_by = Some(workloads[position].id.clone());
            }
            Ownership::Unlisted(_) if is_terminating => {}
            Ownership::Unlisted(owner) => unlisted.entry(owner).or_default().running.push((cluster.pods.len(), object)),
        }
        cluster.pods.push(running);
    }
    for workload in workloads.iter_mut() {
        workload.running.sort_unstable();
    }

    for (ownership, pod) in pending {
        match ownership {
            Ownership::Unlisted(owner) => unlisted.entry(owner).or_default().pending.push(pod),
            // A workload asks for its own missing pods. If it misses none, this is the new pod of an update.
            Ownership::Kept(position) if workloads[position].is_all_running() => {
                unlisted.entry(owners::id_of(&workloads[position])).or_default().pending.push(pod);
            }
            Ownership::Kept(position) => take_admitted_values(&mut workloads[position], pod),
            Ownership::Replaced(_) => {}
        }
    }
    (unlisted, existing)
}

/// The pod of this id that exists and is not terminating, if there is one.
fn counted_pod<'a>(
    reader: &PodReader<'a, '_>,
    id: &ObjectId,
    object: &'a Object,
    controller: &Controller,
    workloads: &[Workload],
) -> Option<ExistingPod<'a>> {
    let namespace = id.namespace.clone();
    if object.role() == Role::Workload || controller.is_terminating {
        // A Pod's manifest replaces the cluster's pod of that name.
        let fate = Fate::ReplacedBy(*reader.positions.get(id)?);
        return Some(ExistingPod { namespace, object: reader.objects.live(id)?, fate });
    }
    let fate = match reader.ownership_of(&namespace, object, workloads) {
        Ownership::Kept(position) if !controller.is_finished => Fate::KeptBy(position),
        Ownership::Replaced(position) if !controller.is_finished => Fate::ReplacedBy(position),
        _ => Fate::Stays,
    };
    Some(ExistingPod { namespace, object, fate })
}

/// A Pending pod shows what admission makes of its workload's template, such as a default request or a sidecar.
fn take_admitted_values(workload: &mut Workload, pod: &Object) {
    let Some(pod) = pod.controller() else { return };
    revisions::take_from(&pod.template.pod, workload);
    Arc::make_mut(&mut workload.pod).requests = pod.template.demand.requests();
    let is_new = |term: &&Term| {
        workload.selector.labels().chain(workload.admitted.selector.labels()).all(|own| own.key != term.label.key)
    };
    let added = Vec::from_iter(pod.template.selector.terms.iter().filter(is_new).cloned());
    workload.admitted.selector.terms.extend(added);
}

/// Which of a workload's replicas a running pod is.
fn replica(workload: &Workload, pod_name: &str, node: usize) -> Option<usize> {
    match (&workload.replicas, &workload.kind) {
        (Replicas::EveryNode, _) => Some(node),
        (_, Kind::StatefulSet) => {
            pod_name.rsplit('-').next()?.parse::<usize>().ok()?.checked_sub(workload.first_ordinal)
        }
        _ => Some(workload.running.len()),
    }
}
