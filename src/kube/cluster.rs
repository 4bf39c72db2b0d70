//! The cluster that some objects describe, before any pod is in it.

use std::cmp::Reverse;
use std::sync::Arc;

use super::index::ObjectIndex;
use super::object::Body;
use super::other_kinds::Nature;
use crate::model::{Budget, Cluster, Kind, Listing, Node, Nodes, ObjectId, StorageClass};
use crate::source::Unknown;

pub fn nodes_of(objects: &ObjectIndex) -> Nodes {
    let mut nodes = Vec::new();
    for (id, object) in objects.iter() {
        let Body::Node { node, .. } = &object.body else { continue };
        let mut node = Node::clone(node);
        if object.is_live {
            node.origin.listing = Some(Listing::Live);
        }
        if let Some(Body::CsiNode(limits)) = objects.global(Kind::CsiNode, &id.name).map(|object| &object.body) {
            node.volume_limits = limits.clone();
        }
        // A label that is in error may be the one that a pod needs.
        node.more_labels = node.more_labels.or(object.uncertainty());
        nodes.push(node);
    }
    nodes.into()
}

/// All but its nodes.
pub fn cluster_of(objects: &ObjectIndex) -> Cluster {
    let mut cluster = Cluster::default();
    // Of several default classes the newest wins, and then the first by name.
    let mut default_class = None;
    let body = |kind, name| objects.global(kind, name).map(|object| &object.body);
    for (ObjectId { name, namespace, .. }, object) in objects.iter() {
        match &object.body {
            Body::Node { status, .. } => cluster.may_grow = cluster.may_grow.or(status.autoscaler.clone()),
            Body::Namespace { labels, .. } => {
                cluster.namespace_labels.insert(name.clone(), labels.clone());
            }
            // An operator that owns a budget changes it when a node is drained.
            Body::Budget(Some(budget)) if object.owner.is_none() && object.uncertainty().is_none() => {
                cluster.budgets.push(Budget { namespace: namespace.clone(), ..*budget.clone() });
            }
            Body::Volume(volume) => cluster.storage.volumes.push(*volume.clone()),
            Body::Capacity(capacity) => cluster.storage.capacities.push(capacity.clone()),
            Body::Class { class, default_since } => {
                let driver = body(Kind::CsiDriver, &class.provisioner.name);
                let publishes_capacity = matches!(driver, Some(Body::CsiDriver { publishes_capacity: true }));
                cluster.storage.classes.push(StorageClass {
                    publishes_capacity,
                    has_csi_driver: driver.is_some(),
                    ..class.clone()
                });
                if let Some(since) = default_since {
                    default_class = default_class.max(Some((since, Reverse(name))));
                }
            }
            Body::Data if object.document.as_ref().is_some_and(|it| it.nature() == Some(Nature::Nodes)) => {
                let reason = format!("the {} `{name}` may add the node that is missing", object.kind);
                let why = Unknown::new(reason, object.name.span).remedy("describe its nodes as a pool in nodefit.toml");
                cluster.may_grow.get_or_insert(Arc::new(why));
            }
            _ => {}
        }
    }
    cluster.storage.default_class = default_class.map(|(_, Reverse(name))| name.clone());
    cluster
}
