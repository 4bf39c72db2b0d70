//! A batch of objects into a cluster and its workloads.

pub mod owned_pods;
pub mod owners;
pub mod plugins;
pub mod running;

use std::sync::Arc;

use owned_pods::Adopter;
use owners::{Key, Objects, global};
use plugins::Admission;
use running::Strays;

use crate::installer::merge;
use crate::installer::merge::Planned;
use crate::kube::controller::Controller;
use crate::kube::{Batch, Body, Object};
use crate::live::snapshot;
use crate::model::wording::{agree, counted};
use crate::model::{ALWAYS, Claim, Cluster, Finding, Mount, Node, Rule, Severity, Workload};
use crate::operator::made;
use crate::rules::waiting_on_node;
use crate::source::{Text, Unknown};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Check,
    /// Every running pod may have to be replaced.
    Drill,
}

/// What the command line says of the objects.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// For those that name none.
    pub namespace: &'a str,
    /// The namespace whose pods a cluster alone is checked for; None is all.
    pub focus: Option<&'a str>,
    pub is_complete: bool,
    pub purpose: Purpose,
}

impl Batch {
    /// Adds to what an installer has put there, if any has.
    pub fn assemble(&self, context: Context, cluster: &mut Cluster, workloads: &mut Vec<Workload>) {
        let mut objects = self.distinct(context.namespace);
        let leaving = if self.has_snapshot { snapshot::drop_leaving(&mut objects) } else { None };
        cluster.gap = cluster.gap.take().or(self.node_gap.clone());
        let is_complete = (context.is_complete || self.has_snapshot) && !self.has_gap;
        cluster.is_complete = is_complete && self.forbids("nodes").is_none();
        add_cluster(&objects, cluster);
        merge::doubt_absent_hosts(cluster);
        self.add_pools(cluster);
        cluster.is_complete &= !self.forbids_what_pods_need();
        let admission = Admission::new(self, &objects, is_complete);
        let is_unchanged = workloads.is_empty() && !self.has_workloads() && !(self.has_snapshot && self.has_own_files);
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
                    workloads.push(workload(&admission, cluster, key, object, controller));
                }
                _ => {}
            }
        }
        cluster.storage.claims.sort_by_key(|claim| (claim.arrives_before, claim.volume_name.is_none()));
        let mut strays = running::add_pods(&objects, &admission, cluster, workloads);
        self.choose(&mut strays, context, is_unchanged);
        let adopter = Adopter {
            objects: &objects,
            admission: &admission,
            is_unchanged,
            leaving,
            keeps_pods_apart: !self.has_snapshot,
        };
        strays.iter().for_each(|(owner, brood)| workloads.extend(adopter.workloads(owner, brood, cluster)));
        spread_doubts(&objects, workloads);
        self.doubt_forbidden(cluster, workloads);
        workloads.iter_mut().for_each(|workload| made::doubt_claim_names(cluster, workload));
        if cluster.nodes.is_empty() && !cluster.is_complete {
            let why = Unknown::new("no nodes are given", None).remedy("add the output of `kubectl get nodes -o yaml`");
            cluster.gap.get_or_insert(Arc::new(why));
        }
    }

    fn add_pools(&self, cluster: &mut Cluster) {
        // Pools that account for every node say all that the autoscaler can do.
        if !self.pools.is_empty() && cluster.nodes.iter().all(|node| self.pools.iter().any(|pool| pool.has(node))) {
            cluster.autoscaler = None;
        }
        self.pools.iter().for_each(|pool| cluster.nodes.extend(pool.further_nodes(&cluster.nodes)));
    }

    /// Keeps the owners that are to be workloads. Others' Pending pods must not fail a check of files against a cluster.
    fn choose(&self, strays: &mut Strays, context: Context, is_unchanged: bool) {
        let is_alone = self.has_snapshot && is_unchanged;
        if self.has_snapshot && !is_unchanged {
            strays.values_mut().for_each(|brood| brood.pending.clear());
        }
        let keeps_running = is_alone || context.purpose == Purpose::Drill;
        if !keeps_running {
            strays.values_mut().for_each(|brood| brood.running.clear());
        }
        strays.retain(|(kind, namespace, _), brood| {
            // A dump's bare pods may be there only to take up room.
            let is_left_out = matches!(&**kind, "DaemonSet" | "Node") || (&**kind == "Pod" && !self.has_snapshot);
            (!brood.pending.is_empty() || (!brood.running.is_empty() && !is_left_out))
                && context.focus.is_none_or(|focus| !is_alone || **namespace == *focus)
        });
        // The scheduler takes the highest priority first.
        let priority = |pod: &&Object| pod.controller()?.template.priority;
        strays.sort_by_cached_key(|_, brood| std::cmp::Reverse(brood.pending.first().and_then(priority).unwrap_or(0)));
    }

    /// What is to be said of the pods that are Pending, beside why some have no node.
    pub fn pending_findings(&self, context: Context, has_inventory: bool) -> Vec<Finding> {
        let count =
            self.objects.iter().filter(|pod| role(pod) == Role::Pending || waiting_on_node::is_waiting(pod)).count();
        if count == 0 {
            return Vec::new();
        }
        if !self.has_snapshot || !(has_inventory || self.has_own_files) {
            return waiting_on_node::findings(
                &self.distinct(context.namespace),
                context.focus.filter(|_| self.has_snapshot),
            );
        }
        let message = format!("{} of the cluster {} Pending already", counted(count, "pod"), agree(count, "is", "are"));
        vec![
            Finding::new(Rule::NotRead, Severity::Note, message)
                .help("check the cluster, or its snapshot, alone to see why"),
        ]
    }
}

#[derive(PartialEq, Eq)]
pub enum Role {
    Workload,
    Running,
    Pending,
    None,
}

pub fn role(object: &Object) -> Role {
    let Some(controller) = object.controller().filter(|controller| !controller.is_finished) else { return Role::None };
    let exists = object.is_live || object.owner.is_some() || controller.is_terminating;
    match (&*object.kind == "Pod" && exists, object.node.is_some()) {
        (true, true) => Role::Running,
        _ if controller.is_terminating => Role::None,
        (true, false) => Role::Pending,
        (false, _) if object.owner.is_some() => Role::None,
        (false, _) => Role::Workload,
    }
}

fn add_cluster(objects: &Objects, cluster: &mut Cluster) {
    let mut default_class = None;
    let mut planned = Planned::new(&cluster.nodes);
    let body = |kind: &str, name: &Text| global(objects, kind, name).map(|object| &object.body);
    cluster.storage.volumes.retain(|volume| body("PersistentVolume", &volume.name.name).is_none());
    cluster.storage.classes.retain(|class| body("StorageClass", &class.name.name).is_none());

    for ((.., name), object) in objects {
        match &object.body {
            Body::Node { node, status } => {
                let mut node = Node::clone(node);
                if let Some(Body::CsiNode(limits)) = body("CSINode", name) {
                    node.volume_limits = limits.clone();
                }
                // A label that is in error may be the one that a pod needs.
                node.open = node.open.or(object.uncertainty());
                cluster.autoscaler = cluster.autoscaler.take().or(status.autoscaler.clone());
                let is_as_dumped = object.is_live || (node.open_taints.is_some() && node.open.is_none());
                match planned.take(&node.name, &status.aliases) {
                    Some(index) => merge::overlay(&mut cluster.nodes[index], node, is_as_dumped),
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

/// With its names, and nothing to place yet.
pub fn named_workload((kind, namespace, name): &Key, object: &Object) -> Workload {
    // The parts of a workload differ only in their titles.
    let (title, name) =
        (format!("{kind} {namespace}/{name}"), if object.maker.is_some() { &object.name.name } else { name });
    Workload {
        id: format!("{kind}/{namespace}/{name}"),
        title,
        kind: kind.to_string(),
        namespace: Some(namespace.to_string()),
        name: name.to_string(),
        defined_at: object.name.span,
        // After any install.
        steps: ALWAYS.end - 1..ALWAYS.end,
        ..Workload::default()
    }
}

fn workload(admission: &Admission, cluster: &Cluster, key: &Key, object: &Object, controller: &Controller) -> Workload {
    let template = &controller.template;
    let mut workload = Workload {
        maker: object.maker.clone(),
        caveat: object.maker.as_ref().and_then(|maker| maker.caveat.clone()),
        selector: template.selector.clone(),
        replicas: controller.replicas.clone(),
        replicas_at: controller.replicas_at,
        is_ordered: controller.is_ordered,
        timing: controller.timing,
        first_ordinal: controller.first_ordinal,
        needs_surge: controller.needs_surge.clone(),
        doubt: object.uncertainty().or_else(|| template.doubt.clone().map(Arc::new)),
        ..named_workload(key, object)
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
            Body::Controller(_) | Body::Owner | Body::Row(_) | Body::Custom | Body::Data => false,
        };
        workloads
            .iter_mut()
            .filter(|workload| uses(workload))
            .for_each(|workload| _ = workload.doubt.get_or_insert(why.clone()));
    }
}
