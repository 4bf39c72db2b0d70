//! What the scheduler reads of a pod, once admission has had its say.

use std::fmt;
use std::sync::Arc;

use super::{Claim, Labels, NodeTerm, Quantity, Requirement, Toleration, WorkloadId};
use crate::source::{Span, Text, Unknown};

/// The value of a label by which a controller tells its revisions from all others, until admission says whose it is.
/// No real one is like it.
pub const THIS_REVISION: &str = "(this revision)";
/// The value of a label that differs from pod to pod, until something selects by it.
pub const THIS_POD: &str = "(the pod's own)";

pub const POD_NAME: &str = "statefulset.kubernetes.io/pod-name";
pub const POD_INDEX: &str = "apps.kubernetes.io/pod-index";
pub const COMPLETION_INDEX: &str = "batch.kubernetes.io/job-completion-index";
pub const PER_POD_LABELS: [&str; 3] = [POD_NAME, POD_INDEX, COMPLETION_INDEX];

#[derive(Clone, Debug, Default)]
pub struct Pod {
    pub labels: Labels,
    pub node_name: Option<Named>,
    pub node_affinity: Vec<NodeTerm>,
    pub tolerations: Vec<Toleration>,
    /// Why it may have further tolerations.
    pub more_tolerations: Option<Arc<Unknown>>,
    pub ports: Vec<HostPort>,
    /// None of them is zero.
    pub requests: Vec<Amount>,
    pub affinity: Vec<PodTerm>,
    pub anti_affinity: Vec<PodTerm>,
    /// The constraints that are `DoNotSchedule`.
    pub spread: Vec<Spread>,
    /// Boxed, since most pods have none.
    pub preferences: Option<Box<Preferences>>,
    pub mounts: Vec<Mount>,
    pub disks: Vec<Disk>,
    pub priority: i64,
    pub never_preempts: bool,
}

impl Pod {
    /// The priority of a pod whose class is not listed: for all that is known, it outranks every other.
    pub const UNKNOWN_PRIORITY: i64 = i32::MAX as i64;

    /// The pod that a rolling update would start.
    pub fn next_revision(&self) -> Self {
        let mut next = self.clone();
        for (key, _) in self.revision_labels() {
            next.relabel(key, "(the next revision)".into());
        }
        next
    }

    /// Only the DaemonSet controller gives this label.
    pub fn is_of_a_daemon_set(&self) -> bool {
        super::value_of(&self.labels, "pod-template-generation").is_some()
    }

    pub fn may_preempt(&self, other: &Self) -> bool {
        !self.never_preempts && self.priority > other.priority
    }

    /// The labels by which its controller tells the pods of one revision from all others.
    pub fn revision_labels(&self) -> impl Iterator<Item = &(Text, Text)> {
        self.labels.iter().filter(|(key, value)| {
            matches!(&**key, "pod-template-hash" | "controller-revision-hash")
                || value.starts_with(THIS_REVISION.trim_end_matches(')'))
        })
    }

    /// Gives a label that it has another value, also where `matchLabelKeys` has copied that into a selector.
    pub fn relabel(&mut self, key: &str, new: Text) {
        let Some((_, value)) = self.labels.iter_mut().find(|(own, _)| **own == *key) else { return };
        let old = std::mem::replace(value, new.clone());
        for requirement in self.selectors_mut().flatten() {
            if *requirement.key == *key && requirement.values == std::slice::from_ref(&old) {
                requirement.values[0] = new.clone();
            }
        }
    }

    /// Its selectors of other pods.
    pub fn selectors(&self) -> impl Iterator<Item = &Vec<Requirement>> {
        let terms = self.affinity.iter().chain(&self.anti_affinity).map(|term| &term.selector);
        terms.chain(self.spread.iter().map(|spread| &spread.selector)).flatten()
    }

    /// Those of its preferences too.
    fn selectors_mut(&mut self) -> impl Iterator<Item = &mut Vec<Requirement>> {
        let mut terms: Vec<_> = self.affinity.iter_mut().chain(&mut self.anti_affinity).collect();
        let mut spreads: Vec<_> = self.spread.iter_mut().collect();
        if let Some(preferences) = &mut self.preferences {
            terms.extend(preferences.pods.iter_mut().map(|(_, term)| term));
            spreads.extend(&mut preferences.spread);
        }
        let of_terms = terms.into_iter().map(|term| &mut term.selector);
        of_terms.chain(spreads.into_iter().map(|spread| &mut spread.selector)).flatten()
    }

    pub fn selects_pods(&self) -> bool {
        !self.affinity.is_empty() || !self.anti_affinity.is_empty() || !self.spread.is_empty()
    }
}

/// A name, where it is written.
#[derive(Clone, Debug)]
pub struct Named {
    pub name: Text,
    pub span: Option<Span>,
}

#[derive(Clone, Debug)]
pub struct Amount {
    pub resource: Text,
    pub quantity: Quantity,
    /// Where the largest part of it is written.
    pub span: Option<Span>,
}

impl Amount {
    pub fn of<'a>(amounts: &'a [Self], resource: &str) -> Option<&'a Self> {
        amounts.iter().find(|amount| *amount.resource == *resource)
    }

    /// Whether two lists have the same quantities of the same resources.
    pub fn are_equal(one: &[Self], other: &[Self]) -> bool {
        let is_in_other = |own: &Self| Self::of(other, &own.resource).is_some_and(|it| it.quantity == own.quantity);
        one.len() == other.len() && one.iter().all(is_in_other)
    }

    pub fn units(&self) -> i64 {
        self.quantity.in_units_of(&self.resource)
    }
}

/// Why a size that a user gives cannot have a resource of this name.
pub fn resource_fault(name: &str) -> Option<String> {
    let is_known = ["pods", "cpu", "memory", "ephemeral-storage"].contains(&name)
        || name.contains('/')
        || name.starts_with("hugepages-");
    let known = "cpu, memory, pods, ephemeral-storage, hugepages-*, or a device such as nvidia.com/gpu";
    (!is_known).then(|| format!("`{name}` is not a resource; a size has {known}"))
}

#[derive(Clone, Debug)]
pub struct HostPort {
    pub number: u16,
    pub protocol: &'static str,
    /// None for every address.
    pub address: Option<Text>,
    pub span: Option<Span>,
}

impl HostPort {
    pub fn tcp(number: u16) -> Self {
        Self { number, protocol: "TCP", address: None, span: None }
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        (self.number, self.protocol, &self.address) == (other.number, other.protocol, &other.address)
    }

    pub fn clashes_with(&self, other: &Self) -> bool {
        (self.number, self.protocol) == (other.number, other.protocol)
            && (self.address.is_none() || other.address.is_none() || self.address == other.address)
    }
}

impl fmt::Display for HostPort {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.protocol == "TCP" {
            write!(out, "{}", self.number)
        } else {
            write!(out, "{}/{}", self.number, self.protocol)
        }
    }
}

/// What only scoring reads. Each term has its weight.
#[derive(Clone, Debug, Default)]
pub struct Preferences {
    pub nodes: Vec<(i64, NodeTerm)>,
    /// A term of anti-affinity has a negative weight.
    pub pods: Vec<(i64, PodTerm)>,
    /// The constraints that are `ScheduleAnyway`.
    pub spread: Vec<Spread>,
}

/// A term of pod affinity or anti-affinity.
#[derive(Clone, Debug)]
pub struct PodTerm {
    /// None matches no pod.
    pub selector: Option<Vec<Requirement>>,
    /// With neither, the pod's own namespace.
    pub namespaces: Vec<Text>,
    pub namespace_selector: Option<Vec<Requirement>>,
    pub topology: Named,
    /// No line has the term: the scheduler's policy brings it about for the pods of a service.
    pub is_of_a_service: bool,
}

impl PodTerm {
    /// A term that no line spells out, on the pods of the same namespace that have these labels.
    pub fn of_pods_with(labels: &Labels, topology: Named) -> Self {
        let equal = |(key, value): &(Text, Text)| Requirement::equal(key.clone(), value.clone(), None);
        Self {
            selector: Some(labels.iter().map(equal).collect()),
            namespaces: Vec::new(),
            namespace_selector: None,
            topology,
            is_of_a_service: false,
        }
    }
}

/// A topology spread constraint.
#[derive(Clone, Debug)]
pub struct Spread {
    pub selector: Option<Vec<Requirement>>,
    pub topology: Named,
    pub max_skew: usize,
    pub min_domains: usize,
    pub honours_affinity: bool,
    pub honours_taints: bool,
}

impl Spread {
    pub fn selects(&self, labels: &Labels) -> bool {
        self.selector.as_ref().is_some_and(|selector| Requirement::all_accept(selector, labels))
    }

    /// An empty selector selects the new pod, and counts no other.
    pub fn counts(&self, labels: &Labels) -> bool {
        self.selects(labels) && self.selector.as_ref().is_some_and(|selector| !selector.is_empty())
    }
}

#[derive(Clone, Debug)]
pub enum Mount {
    Claim(Named),
    /// A StatefulSet's template: a claim named `<template>-<pod>` for each pod, unless one exists.
    Template(Arc<Claim>),
    /// A claim of its own for each pod.
    Ephemeral(Arc<Claim>),
}

/// A disk named in the pod itself, which two pods on a node can share only to read.
#[derive(Clone, Debug)]
pub struct Disk {
    pub id: Named,
    /// Of an RBD image. Two of one name are the same only if they share a monitor.
    pub monitors: Vec<Text>,
    pub is_read_only: bool,
}

/// A pod that already has a node.
#[derive(Clone, Debug)]
pub struct RunningPod {
    pub name: Named,
    pub namespace: Text,
    pub node: usize,
    pub pod: Arc<Pod>,
    /// The same number for pods that are alike, so that the engine looks at them once.
    pub template: usize,
    pub is_terminating: bool,
    /// It is terminating, on a node that is ready and so will end it.
    pub is_leaving: bool,
    /// The id of the workload whose new manifest takes its place.
    pub replaced_by: Option<WorkloadId>,
    /// The id of the workload that it stays a pod of.
    pub kept_by: Option<WorkloadId>,
}
