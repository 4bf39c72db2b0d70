//! What the scheduler reads of a pod, once admission has had its say.

use std::fmt;
use std::sync::Arc;

use super::{Claim, Labels, NodeTerm, Quantity, Requirement, Toleration, WorkloadId};
use crate::source::{Span, Text, Unknown};

/// The value of the label by which a controller tells its revisions apart. No real one is like it.
pub const THIS_REVISION: &str = "(this revision)";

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
        for (_, value) in &mut next.labels {
            advance_revision(value);
        }
        for term in next.affinity.iter_mut().chain(&mut next.anti_affinity) {
            select_next_revision(&mut term.selector);
        }
        for spread in &mut next.spread {
            select_next_revision(&mut spread.selector);
        }
        next
    }

    /// Those of its required affinity, anti-affinity and spread.
    pub fn requirements_on_pods(&self) -> impl Iterator<Item = &Requirement> {
        let terms = self.affinity.iter().chain(&self.anti_affinity).map(|term| &term.selector);
        terms.chain(self.spread.iter().map(|spread| &spread.selector)).flatten().flatten()
    }

    pub fn may_preempt(&self, other: &Self) -> bool {
        !self.never_preempts && self.priority > other.priority
    }

    pub fn selects_pods(&self) -> bool {
        !self.affinity.is_empty() || !self.anti_affinity.is_empty() || !self.spread.is_empty()
    }
}

fn select_next_revision(selector: &mut Option<Vec<Requirement>>) {
    let Some(requirements) = selector else { return };
    for requirement in requirements {
        for value in &mut requirement.values {
            advance_revision(value);
        }
    }
}

fn advance_revision(value: &mut Text) {
    if **value == *THIS_REVISION {
        *value = "(the next revision)".into();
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
    (!is_known).then(|| format!("`{name}` is no resource; a size has {known}"))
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
    /// The id of the workload whose new manifest takes its place.
    pub replaced_by: Option<WorkloadId>,
    /// The id of the workload that it stays a pod of.
    pub kept_by: Option<WorkloadId>,
}
