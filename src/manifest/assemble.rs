//! A batch of objects into a cluster and its workloads.

use std::sync::Arc;

use foldhash::HashMap;

use super::admission::Admission;
use super::controller::Controller;
use super::object::{Body, Object};
use super::owners::{self, Key, Objects};
use super::{Batch, made, running};
use crate::model::{ALWAYS, Claim, Cluster, Mount, Node, Workload};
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
                        is_doubted: object.doubt.is_some(),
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
        running::add_pods(&objects, &admission, &positions, cluster, workloads);
        // A workload that is listed asks for its own missing pods.
        left_pending.retain(|(key, object, _)| {
            !owners::root(&objects, &key.1, object).is_some_and(|root| positions.contains_key(&root))
                && owners::pod_group(&objects, &key.1, object, workloads.iter().enumerate()).is_none()
        });
        let pending = left_pending
            .into_iter()
            .map(|(key, object, controller)| workload(&admission, cluster, key, object, controller));
        workloads.extend(pending.collect::<Vec<_>>());
        spread_doubts(&objects, workloads);
        workloads.iter_mut().for_each(|workload| made::doubt_claim_names(cluster, workload));
        if cluster.nodes.is_empty() && !cluster.is_complete {
            let why = Unknown::new("no nodes are given", None).remedy("add the output of `kubectl get nodes -o yaml`");
            cluster.gap.get_or_insert(Arc::new(why));
        }
    }
}

#[derive(PartialEq, Eq)]
pub(super) enum Role {
    Workload,
    Running,
    Pending,
    None,
}

pub(super) fn role(object: &Object) -> Role {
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
                node.open = node.open.or(object.uncertainty());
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
    cluster.storage.default_class =
        default_class.map(|(_, name)| name.0.clone()).or(cluster.storage.default_class.take());
}

/// A node that the installer makes, and that exists already, has the labels of both.
fn overlay(planned: &mut Node, real: Node) {
    let is_lacking = |label: &&crate::model::Label| label.added_by.is_none() && !real.has(label, &ALWAYS).is_possible();
    (planned.exists, planned.drifted) = (true, planned.labels.iter().filter(is_lacking).cloned().collect());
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
    // The parts of a workload differ only in their titles.
    let (title, name) =
        (format!("{kind} {namespace}/{name}"), if object.maker.is_some() { &object.name.name } else { name });
    let mut workload = Workload {
        id: format!("{kind}/{namespace}/{name}"),
        title,
        maker: object.maker.clone(),
        caveat: object.maker.as_ref().and_then(|maker| maker.caveat.clone()),
        kind: kind.to_string(),
        namespace: Some(namespace.to_string()),
        name: name.to_string(),
        defined_at: object.name.span,
        selector: template.selector.clone(),
        replicas: controller.replicas.clone(),
        replicas_at: controller.replicas_at,
        is_ordered: controller.is_ordered,
        timing: controller.timing,
        first_ordinal: controller.first_ordinal,
        needs_surge: controller.needs_surge.clone(),
        // After any install.
        steps: ALWAYS.end - 1..ALWAYS.end,
        doubt: object.uncertainty().or_else(|| template.doubt.clone().map(Arc::new)),
        ..Workload::default()
    };
    admission.admit(cluster, template, &mut workload);
    workload
}

/// An object that is in error, or that a patch may change, leaves unverified the workloads that may use it.
fn spread_doubts(objects: &Objects, workloads: &mut [Workload]) {
    for ((_, namespace, name), object) in objects {
        let Some(why) = object.uncertainty() else { continue };
        let uses = |workload: &Workload| match &object.body {
            Body::Claim(_) => {
                workload.pod.mounts.iter().any(|mount| !matches!(mount, Mount::Claim(claim) if claim.name != *name))
            }
            Body::Volume(_) | Body::Class { .. } | Body::Capacity(_) | Body::CsiDriver { .. } | Body::CsiNode(_) => {
                !workload.pod.mounts.is_empty()
            }
            Body::Namespace { .. } => workload.namespace.as_deref() == Some(name),
            Body::LimitRange(_) => workload.namespace.as_deref() == Some(namespace),
            Body::Node { .. } => object.doubt.is_some(),
            Body::RuntimeClass { .. } | Body::PriorityClass { .. } => true,
            Body::Controller(_) | Body::Custom | Body::Data => false,
        };
        workloads
            .iter_mut()
            .filter(|workload| uses(workload))
            .for_each(|workload| _ = workload.doubt.get_or_insert(why.clone()));
    }
}
