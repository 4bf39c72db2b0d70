//! A batch of objects into a cluster and its workloads.

use std::sync::Arc;

use foldhash::HashMap;

use super::Batch;
use super::admission::Admission;
use super::controller::Controller;
use super::object::{Body, Object};
use super::owners::{self, Key, Objects};
use crate::model::{ALWAYS, Claim, Cluster, Node, Pod, Replicas, RunningPod, Workload};
use crate::source::{Text, Unknown};

/// What the command line says of the objects.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// For those that name none.
    pub namespace: &'a str,
    pub is_complete: bool,
}

impl Batch {
    /// Adds to what an installer has put there, if any has.
    pub fn assemble(&self, context: Context, cluster: &mut Cluster, workloads: &mut Vec<Workload>) {
        let objects = self.distinct(context.namespace);
        cluster.is_complete = context.is_complete && !self.has_gap;
        add_cluster(&objects, cluster);
        let admission = Admission::new(&objects);
        let mut positions = HashMap::default();
        let mut left_pending = Vec::new();
        for (key, object) in &objects {
            match (&object.body, role(object)) {
                (Body::Claim(claim), _) => {
                    let arrives_before = if object.is_live { 0 } else { workloads.len() };
                    cluster.storage.claims.push(Arc::new(Claim {
                        name: object.name.clone(),
                        namespace: key.1.clone(),
                        arrives_before,
                        ..*claim.clone()
                    }));
                }
                (Body::Controller(controller), Role::Workload) => {
                    positions.insert(key, workloads.len());
                    workloads.push(workload(&admission, cluster, key, object, controller));
                }
                (Body::Controller(controller), Role::Pending) => left_pending.push((key, *object, controller)),
                _ => {}
            }
        }
        cluster.storage.claims.sort_by_key(|claim| (claim.arrives_before, claim.volume_name.is_none()));
        add_running_pods(&objects, &admission, &positions, cluster, workloads);
        // A workload that is listed asks for its own missing pods.
        left_pending.retain(|(key, object, _)| {
            !owners::root(&objects, &key.1, object).is_some_and(|root| positions.contains_key(&root))
        });
        let pending = left_pending
            .into_iter()
            .map(|(key, object, controller)| workload(&admission, cluster, key, object, controller));
        workloads.extend(pending.collect::<Vec<_>>());
        spread_doubts(&objects, workloads);
        if cluster.nodes.is_empty() && !cluster.is_complete {
            let why = Unknown::new("no nodes are given", None).remedy("add the output of `kubectl get nodes -o yaml`");
            cluster.gap.get_or_insert(Arc::new(why));
        }
    }

    /// One object for each identity. A manifest replaces a running workload, but a bound claim or volume stays as it is.
    fn distinct(&self, namespace: &str) -> Objects<'_> {
        let standing = |object: &Object| match &object.body {
            Body::Claim(_) | Body::Volume(_) => object.is_live,
            Body::Node { node, .. } => node.open_taints.is_none(),
            _ => !object.is_live,
        };
        let (mut objects, default) = (Objects::default(), Text::from(namespace));
        for (index, object) in self.objects.iter().enumerate() {
            let namespace = if object.is_namespaced() {
                object.namespace.as_ref().unwrap_or(&default).clone()
            } else {
                Text::default()
            };
            let name = if object.is_generated {
                format!("{}{index}", object.name.name).into()
            } else {
                object.name.name.clone()
            };
            let known = objects.entry((object.kind.clone(), namespace, name)).or_insert(object);
            if standing(object) >= standing(known) {
                *known = object;
            }
        }
        objects
    }
}

#[derive(PartialEq, Eq)]
enum Role {
    Workload,
    Running,
    Pending,
    None,
}

fn role(object: &Object) -> Role {
    let Some(controller) = object.controller().filter(|controller| !controller.is_finished) else { return Role::None };
    let exists = object.is_live || object.owner.is_some() || controller.is_terminating;
    match (&*object.kind == "Pod" && exists, controller.template.pod.node_name.is_some()) {
        (true, true) => Role::Running,
        _ if controller.is_terminating => Role::None,
        (true, false) => Role::Pending,
        (false, _) if object.owner.is_some() => Role::None,
        (false, _) => Role::Workload,
    }
}

fn add_cluster(objects: &Objects, cluster: &mut Cluster) {
    let mut default_class = None;
    let of_installer: HashMap<_, _> =
        cluster.nodes.iter().enumerate().map(|(index, node)| (node.name.clone(), index)).collect();
    let body =
        |kind: &str, name: &Text| objects.get(&(kind.into(), "".into(), name.clone())).map(|object| &object.body);
    for ((.., name), object) in objects {
        match &object.body {
            Body::Node { node, autoscaler } => {
                let mut node = Node::clone(node);
                if let Some(Body::CsiNode(limits)) = body("CSINode", name) {
                    node.volume_limits = limits.clone();
                }
                // A label that is in error may be the one that a pod needs.
                node.open = node.open.or(object.doubt.clone()).or((!object.errors.is_empty()).then(Unknown::reported));
                cluster.autoscaler = cluster.autoscaler.take().or(autoscaler.clone().map(Arc::new));
                match of_installer.get(&node.name) {
                    Some(&index) => overlay(&mut cluster.nodes[index], node),
                    None => cluster.nodes.push(node),
                }
            }
            Body::Namespace { labels, .. } => _ = cluster.namespace_labels.insert(name.clone(), labels.clone()),
            Body::Volume(volume) => cluster.storage.volumes.push(*volume.clone()),
            Body::Capacity(capacity) => cluster.storage.capacities.push(capacity.clone()),
            Body::Class { class, default_since } => {
                let mut class = class.clone();
                class.publishes_capacity = matches!(
                    body("CSIDriver", &class.provisioner.name),
                    Some(Body::CsiDriver { publishes_capacity: true })
                );
                cluster.storage.classes.push(class);
                default_class = default_class.max(default_since.as_ref().map(|since| (since, std::cmp::Reverse(name))));
            }
            _ => {}
        }
    }
    cluster.storage.default_class = default_class.map(|(_, name)| name.0.clone());
}

/// A node that the installer makes, and that exists already, has the labels of both.
fn overlay(planned: &mut Node, real: Node) {
    real.labels.into_iter().for_each(|label| planned.add(label));
    (planned.taints, planned.room, planned.volume_limits) = (real.taints, real.room, real.volume_limits);
}

fn workload(
    admission: &Admission,
    cluster: &Cluster,
    (kind, namespace, name): &Key,
    object: &Object,
    controller: &Controller,
) -> Workload {
    let template = &controller.template;
    let own_doubt =
        (!object.errors.is_empty()).then(Unknown::reported).or_else(|| template.doubt.clone().map(Arc::new));
    let mut workload = Workload {
        id: format!("{kind}/{namespace}/{name}"),
        title: format!("{kind} {namespace}/{name}"),
        kind: kind.to_string(),
        namespace: Some(namespace.to_string()),
        name: name.to_string(),
        defined_at: object.name.span,
        selector: template.selector.clone(),
        replicas: controller.replicas.clone(),
        replicas_at: controller.replicas_at,
        is_ordered: controller.is_ordered,
        first_ordinal: controller.first_ordinal,
        needs_surge: controller.needs_surge.clone(),
        // After any install.
        steps: ALWAYS.end - 1..ALWAYS.end,
        doubt: object.doubt.clone().or(own_doubt),
        ..Workload::default()
    };
    admission.admit(cluster, template, &mut workload);
    workload
}

fn add_running_pods(
    objects: &Objects,
    admission: &Admission,
    positions: &HashMap<&Key, usize>,
    cluster: &mut Cluster,
    workloads: &mut [Workload],
) {
    let nodes: HashMap<&str, usize> =
        cluster.nodes.iter().enumerate().map(|(index, node)| (&*node.name, index)).collect();
    let mut templates = HashMap::<_, Arc<Pod>>::default();
    for ((_, namespace, name), object) in objects.iter().filter(|(_, object)| role(object) == Role::Running) {
        let Some(controller) = object.controller() else { continue };
        let Some(&node) = controller.template.pod.node_name.as_ref().and_then(|node| nodes.get(&*node.name)) else {
            continue;
        };
        let pod = admission.running(&controller.template);
        // Pods of one owner and one revision are alike, and the engine then looks at their template once.
        let amounts: Vec<_> = pod.requests.iter().map(|amount| (amount.resource.clone(), amount.quantity)).collect();
        let is_plain = object.owner.is_some() && pod.mounts.is_empty() && pod.disks.is_empty() && pod.ports.is_empty();
        let likeness =
            (namespace, &object.owner, &controller.template.pod.labels, amounts, (!is_plain).then_some(name));
        let pod = templates.entry(likeness).or_insert_with(|| Arc::new(pod)).clone();

        let mut replaced_by = None;
        if let Some((root, &position)) =
            owners::root(objects, namespace, object).and_then(|root| positions.get_key_value(&root))
        {
            let (workload, owner) = (&mut workloads[position], objects[*root]);
            // A workload in the same dump as its pods is what is running. From anywhere else it may have been edited.
            if owner.is_live && owner.name.span.map(|span| span.file) == object.name.span.map(|span| span.file) {
                workload.running.extend(replica(workload, name, node).filter(|_| !controller.is_terminating));
            } else {
                (workload.replaces_pods, replaced_by) = (true, Some(workload.id.clone()));
            }
        }
        cluster.pods.push(RunningPod {
            name: object.name.clone(),
            namespace: namespace.clone(),
            node,
            pod,
            is_terminating: controller.is_terminating,
            replaced_by,
        });
    }
    workloads.iter_mut().for_each(|workload| workload.running.sort_unstable());
}

/// Which of a workload's replicas a running pod is.
fn replica(workload: &Workload, pod_name: &str, node: usize) -> Option<usize> {
    match (&workload.replicas, workload.kind.as_str()) {
        (Replicas::EveryNode, _) => Some(node),
        (_, "StatefulSet") => pod_name.rsplit('-').next()?.parse::<usize>().ok()?.checked_sub(workload.first_ordinal),
        _ => Some(workload.running.len()),
    }
}

/// An object that is in error, or that a patch may change, leaves unverified the workloads that may use it.
fn spread_doubts(objects: &Objects, workloads: &mut [Workload]) {
    for ((_, namespace, name), object) in objects {
        let Some(why) = object.doubt.clone().or((!object.errors.is_empty()).then(Unknown::reported)) else { continue };
        let uses = |workload: &Workload| match &object.body {
            Body::Claim(_) => workload
                .pod
                .mounts
                .iter()
                .any(|mount| !matches!(mount, crate::model::Mount::Claim(claim) if claim.name != *name)),
            Body::Volume(_) | Body::Class { .. } | Body::Capacity(_) | Body::CsiDriver { .. } | Body::CsiNode(_) => {
                !workload.pod.mounts.is_empty()
            }
            Body::Namespace { .. } => workload.namespace.as_deref() == Some(name),
            Body::LimitRange(_) => workload.namespace.as_deref() == Some(namespace),
            Body::Node { .. } => object.doubt.is_some(),
            Body::RuntimeClass { .. } | Body::PriorityClass { .. } => true,
            Body::Controller(_) | Body::Custom => false,
        };
        workloads
            .iter_mut()
            .filter(|workload| uses(workload))
            .for_each(|workload| _ = workload.doubt.get_or_insert(why.clone()));
    }
}
