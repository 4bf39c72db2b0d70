//! kube-scheduler's filters, under its names and in its order.

mod inter_pod_affinity;
mod node_affinity;
mod node_ports;
mod node_unschedulable;

use crate::model::{Node, Truth, Workload};

/// Why a node turns a pod away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    Unschedulable,
    Selector,
    Ports,
    AntiAffinity,
}

impl Reason {
    /// The scheduler's words, which follow a count of nodes.
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Unschedulable => "node(s) were unschedulable",
            Self::Selector => "node(s) didn't match Pod's node affinity/selector",
            Self::Ports => "node(s) didn't have free ports for the requested pod ports",
            Self::AntiAffinity => "node(s) didn't match pod anti-affinity rules",
        }
    }
}

/// A node with what has been placed on it so far.
pub struct Candidate<'a> {
    pub node: &'a Node,
    pub ports_in_use: &'a [u16],
    /// Pods of the workload being placed.
    pub siblings: usize,
}

type Filter = fn(&Workload, &Candidate) -> Truth;

const FILTERS: [(Reason, Filter); 4] = [
    (Reason::Unschedulable, node_unschedulable::admits),
    (Reason::Selector, node_affinity::admits),
    (Reason::Ports, node_ports::admits),
    (Reason::AntiAffinity, inter_pod_affinity::admits),
];

/// Each filter's answer on one more pod, worked out as it is asked for.
pub fn answers(workload: &Workload, candidate: &Candidate) -> impl Iterator<Item = (Reason, Truth)> {
    FILTERS.iter().map(move |(reason, admits)| (*reason, admits(workload, candidate)))
}
