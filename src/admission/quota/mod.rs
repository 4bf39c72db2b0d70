//! ResourceQuotas: how many of each workload's pods are made.
//!
//! A pod takes its share whether or not it gets a node, so this comes before placement. What does not fit as written is an
//! error only if it does not with jobs and autoscalers at their least, and what fits is sure only if it does at worst.

mod charge;
mod creation;
mod findings;
mod judge;
mod ledger;
mod namespace;

pub use charge::Charge;
use creation::{Creation, Item, Outlook};
pub use findings::missing_values;
use indexmap::IndexMap;
pub use ledger::Ledger;
use namespace::Namespace;

use super::Admission;
use super::plugins::Plugins;
use super::running::{ExistingPod, Fate};
use crate::model::{Cluster, Finding, Kind, ObjectId, Timing, Workload};
use crate::source::Text;

/// What each pod of a workload takes.
pub struct PodCharge {
    pub charge: Charge,
    /// Why it may take something else, or nothing, in words that follow the workload's title.
    pub doubt: Option<&'static str>,
}

/// A workload in a namespace that has a quota, or bounds on claims.
pub struct Consumer {
    /// Among the workloads.
    pub position: usize,
    pub pod: PodCharge,
    pub presence: Presence,
    /// As in `Controller`.
    pub completions_left: Option<usize>,
}

/// How much of a workload the cluster has already.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    New,
    /// A manifest of an object that the cluster has.
    AppliedAgain,
    Live,
    /// It is known only by its pods.
    HasAllPods,
}

/// Cuts workloads short, and gives the findings.
pub fn apply(
    admission: &Admission,
    plugins: &Plugins,
    cluster: &Cluster,
    pods: &[ExistingPod],
    consumers: Vec<Consumer>,
    workloads: &mut [Workload],
) -> Vec<Finding> {
    let mut namespaces = IndexMap::<&Text, Namespace>::new();
    for (name, ledger) in plugins.counted_namespaces() {
        namespaces.insert(name, Namespace::new(ledger));
    }
    if namespaces.is_empty() {
        return Vec::new();
    }
    for (id, object) in admission.objects.iter() {
        if let Some(namespace) = namespaces.get_mut(&id.namespace) {
            namespace.add_object(admission.objects.live(id).unwrap_or(object), cluster);
        }
    }
    for consumer in &consumers {
        let workload = &workloads[consumer.position];
        if let Some(namespace) = namespaces.get_mut(&workload.namespace_or_default()) {
            namespace.expect(consumer, workload, cluster);
        }
    }
    let mut kept_pods = vec![0; workloads.len()];
    for pod in pods {
        if let Some(Fate::KeptBy(position)) = namespaces.get_mut(&pod.namespace).map(|it| it.add_pod(pod)) {
            kept_pods[position] += 1;
        }
    }
    for (name, item) in items(admission, cluster, consumers, workloads) {
        if let Some(namespace) = namespaces.get_mut(&name) {
            namespace.items.push(item);
        }
    }

    let mut findings = Vec::new();
    for (name, namespace) in &namespaces {
        let (ranges, listed_claims) = (plugins.limit_ranges(name), &namespace.listed_claims);
        let creation =
            Creation { cluster, workloads, ranges, listed_claims, kept_pods: &kept_pods, outlook: Outlook::AsWritten };
        let trials = judge::Trials::run(namespace, creation, namespace.lists_all_its_use(admission));
        findings.extend(trials.judge(workloads));
    }
    findings
}

/// What is to be made, with its namespace, in the order in which it is applied.
fn items(
    admission: &Admission,
    cluster: &Cluster,
    consumers: Vec<Consumer>,
    workloads: &[Workload],
) -> Vec<(Text, Item)> {
    let mut items = Vec::new();
    for claim in &cluster.storage.claims {
        let id = ObjectId::new(Kind::PersistentVolumeClaim, &claim.namespace, &claim.name.name);
        if admission.objects.get(&id).is_some_and(|object| !object.is_live) {
            items.push((claim.arrives_before, claim.namespace.clone(), Item::Claim(claim.clone())));
        }
    }
    for mut consumer in consumers {
        let workload = &workloads[consumer.position];
        if workload.unverified.is_some() {
            consumer.pod.doubt = Some("is unverified");
        } else if consumer.presence == Presence::AppliedAgain && runs_only_once(workload) {
            consumer.pod.doubt =
                Some("exists already, and counts against the quota again only if it is deleted and recreated");
        }
        items.push((consumer.position, workload.namespace_or_default(), Item::Workload(consumer)));
    }
    items.sort_by_key(|(position, ..)| *position);
    items.into_iter().map(|(_, namespace, item)| (namespace, item)).collect()
}

/// A hook is deleted and made again each time.
fn runs_only_once(workload: &Workload) -> bool {
    matches!(workload.kind, Kind::Job | Kind::Pod) && workload.policy.timing == Timing::Always
}
