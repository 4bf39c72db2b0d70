//! A snapshot: all of a cluster that placement reads, but for the lists that were forbidden.

use std::sync::Arc;

use crate::admission::owners::{Objects, global};
use crate::kube::{Batch, Body, Object};
use crate::model::wording::listed;
use crate::model::{Cluster, Finding, Rule, Severity, Workload};
use crate::source::{Data, Failure, Text, Unknown, Value};

pub const KIND: &str = "NodefitSnapshot";
pub const FORMAT: i128 = 1;

const STORAGE: [&str; 3] = ["persistentvolumes", "persistentvolumeclaims", "storageclasses"];
const GRANT: &str = "bind the ClusterRole that `nodefit snapshot --role` prints";

/// `Pod shop/web-1`.
pub fn title(object: &Value) -> String {
    let field = |key| object.get("metadata")?.get(key)?.as_str();
    let namespace = field("namespace").map(|namespace| format!("{namespace}/")).unwrap_or_default();
    let kind = object.get("kind").and_then(Value::as_str).unwrap_or_default();
    format!("{kind} {namespace}{}", field("name").unwrap_or_default())
}

fn because(resource: &str) -> String {
    format!("the permission to list {resource} is missing")
}

/// Takes out the Terminating pods whose node is there to end them, and gives one of them.
pub fn drop_leaving<'a>(objects: &mut Objects<'a>) -> Option<&'a Object> {
    let is_up = |node: &Text| match global(objects, "Node", node).map(|node| &node.body) {
        Some(Body::Node { status, .. }) => {
            !status.conditions.iter().any(|condition| condition.is_bad && &*condition.kind == "Ready")
        }
        _ => false,
    };
    let is_leaving =
        |pod: &&Object| pod.controller().is_some_and(|pod| pod.is_terminating) && pod.node.as_ref().is_some_and(is_up);
    let leaving: Vec<_> = objects.values().copied().filter(is_leaving).collect();
    let addresses: foldhash::HashSet<_> = leaving.iter().map(|pod| std::ptr::from_ref(*pod)).collect();
    if !leaving.is_empty() {
        objects.retain(|_, object| !addresses.contains(&std::ptr::from_ref(*object)));
    }
    leaving.first().copied()
}

impl Batch {
    pub fn forbids_nothing(&self) -> bool {
        self.forbidden.is_empty()
    }

    /// Takes in the top of a snapshot, once its items have been read.
    pub fn close_snapshot(&mut self, snapshot: &Value) -> Result<(), Failure> {
        let format = snapshot.get("format");
        if !format.is_some_and(|format| matches!(format.data, Data::Int(FORMAT))) {
            let message =
                format!("this nodefit reads snapshots of format {FORMAT}: upgrade it, or take the snapshot again");
            return Err(Failure::at(format.or(snapshot.get("kind")).and_then(|value| value.span), message));
        }
        self.has_snapshot = true;
        let forbidden = snapshot.get("forbidden").and_then(Value::as_list).unwrap_or_default();
        self.forbidden.extend(forbidden.iter().map(Value::as_key));
        // The API server has accepted these, so a field that does not read is one that is newer than nodefit.
        for object in &mut self.objects {
            object.is_live = true;
            if let Some(error) = std::mem::take(&mut object.errors).first() {
                let why = Unknown::new(
                    format!("nodefit cannot read all of the {} `{}`", object.kind, object.name.name),
                    error.span(),
                );
                object.doubt = Some(Arc::new(why));
            }
        }
        Ok(())
    }

    /// `resource` is without its group.
    pub fn forbids(&self, resource: &str) -> Option<Arc<Unknown>> {
        let name = self.forbidden.iter().find(|name| name.split('.').next() == Some(resource))?;
        Some(Arc::new(Unknown::new(because(name), None).remedy(GRANT)))
    }

    /// Whether a claim or a pod that is not listed may exist all the same.
    pub fn forbids_what_pods_need(&self) -> bool {
        STORAGE.iter().chain(&["pods"]).any(|resource| self.forbids(resource).is_some())
    }

    pub fn note_forbidden(&self) -> Option<Finding> {
        // Alone, a cluster is checked for its Pending pods.
        let is_vital = self.forbids("nodes").is_some() || self.forbids("pods").is_some();
        let rule = if is_vital { Rule::Unverified } else { Rule::NotRead };
        let message = format!("the cluster is not known in full, because {}", because(&listed(&self.forbidden, 20)));
        (!self.forbidden.is_empty()).then(|| Finding::new(rule, Severity::Note, message).help(GRANT))
    }

    /// What was not listed can only turn a fit into a failure, but for the nodes, namespaces' labels, and who owns a running pod.
    pub fn doubt_forbidden(&self, cluster: &mut Cluster, workloads: &mut [Workload]) {
        if self.forbidden.is_empty() {
            return;
        }
        let any = |resources: &[&str]| resources.iter().find_map(|resource| self.forbids(resource));
        cluster.gap = any(&["nodes"]).or(cluster.gap.take());
        let (of_new_pods, of_pods) = (any(&["namespaces", "limitranges"]), any(&["pods"]));
        let of_volumes = any(&STORAGE).or_else(|| any(&["csidrivers", "csinodes", "csistoragecapacities"]));
        for workload in workloads.iter_mut().filter(|workload| !workload.is_whole()) {
            let of_volumes = of_volumes.clone().filter(|_| !workload.pod.mounts.is_empty());
            workload.caveat = of_pods.clone().or(of_volumes).or(of_new_pods.clone()).or(workload.caveat.take());
            let owners = match &*workload.kind {
                "DeploymentConfig" => any(&["replicationcontrollers"]),
                "CronJob" => any(&["jobs"]),
                _ => None,
            };
            let mut terms = workload.pod.affinity.iter().chain(&workload.pod.anti_affinity);
            let reads_namespaces =
                terms.any(|term| term.namespace_selector.as_ref().is_some_and(|selector| !selector.is_empty()));
            workload.doubt = workload.doubt.take().or(owners).or(any(&["namespaces"]).filter(|_| reads_namespaces));
        }
    }
}
