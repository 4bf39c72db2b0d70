//! Where a workload came from, which is what an explanation needs beyond the engine's result.

use std::sync::Arc;

use super::{Finding, Kind, ObjectId, Place, Rule};
use crate::source::{Span, Text, Unknown};

#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// In the user's words, as it stands in mid-sentence.
    pub title: String,
    pub defined_at: Option<Span>,
    pub replicas_at: Option<Span>,
    /// The setting by which an update has to start a new pod before it stops an old one.
    pub surge_setting: Option<Place>,
    pub source: Source,
}

#[derive(Clone, Debug, Default)]
pub enum Source {
    #[default]
    Manifest,
    /// The pods of an owner that is not listed.
    OwnedPods {
        /// The Pending ones are of a newer revision than those that run.
        is_update: bool,
    },
    /// One Pending pod of a dump, with its owner.
    PodOf(Box<ObjectId>),
    /// A custom resource or a chart.
    Resource(Arc<Maker>),
    /// An installer's playbook.
    Component(Box<ComponentOrigin>),
}

impl Origin {
    pub fn maker(&self) -> Option<&Maker> {
        match &self.source {
            Source::Resource(maker) => Some(maker),
            _ => None,
        }
    }

    pub fn component(&self) -> Option<&ComponentOrigin> {
        match &self.source {
            Source::Component(component) => Some(component),
            _ => None,
        }
    }
}

/// The resource that a workload is made from.
#[derive(Clone, Debug, Default)]
pub struct Maker {
    pub kind: Kind,
    pub name: Text,
    pub made_by: MadeBy,
    /// What to call the workload, if not by its kind and name.
    pub title: Option<String>,
    /// Which operator makes it, in words.
    pub note: String,
    pub hints: Vec<Hint>,
    pub unverified_if_fits: Option<Arc<Unknown>>,
    pub unverified_if_short: Option<Arc<Unknown>>,
    /// How the keys begin of the further labels that an operator may give its pods. None for any key.
    pub more_labels: Option<Arc<[String]>>,
    /// What sets these pods apart, where a workload has several parts.
    pub part: Option<Text>,
    /// The application does not work without it, so a DaemonSet with no pod has failed.
    pub is_vital: bool,
}

impl Maker {
    /// The cluster has no object for a `PodGroup`, so messages name the resource that its pods are made from.
    pub fn title_of_pods(&self, group: &ObjectId) -> String {
        let ObjectId { namespace, name, .. } = group;
        if *name == self.name {
            format!("{} {namespace}/{name}", self.kind)
        } else {
            format!("{namespace}/{name} of {} {}", self.kind, self.name)
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MadeBy {
    #[default]
    Operator,
    /// The resource has no profile, and only looks as if it made pods.
    UnknownOperator,
    StarlingX,
    /// An installer's own, which the user has no manifest for.
    Installer,
    /// It stands for a chart, a template or the like that was not read.
    Unread,
}

/// What an operator's profile has to say of a workload that lacks a node.
#[derive(Clone, Debug)]
pub struct Hint {
    /// Only if this is among the causes.
    pub rule: Option<Rule>,
    pub place: Option<Place>,
    pub cure: Option<String>,
}

/// The settings that shape an installer's component, and what its playbook does when it has no node.
#[derive(Clone, Debug, Default)]
pub struct ComponentOrigin {
    /// The settings that turn it on.
    pub enabled_at: Vec<Place>,
    /// Why this install leaves it out, though the user has set it up.
    pub left_out_because: Option<String>,
    pub replicas_variable: Option<String>,
    /// Why it has that many pods, if no line says so outright.
    pub replicas_reason: Option<String>,
    /// Whether it has a pod for each node that matches, so that more nodes bring more pods.
    pub has_a_pod_for_each_match: bool,
    pub tolerations_variable: Option<String>,
    /// By resource, the variable behind the largest part of its request.
    pub request_variables: Vec<(Text, String)>,
    pub has_a_service: bool,
    /// The flag by which its namespace has a selector at all, and where that is set.
    pub project_flag: Option<(Text, Span)>,
    /// The hosts on which the installer itself puts the labels that the component selects.
    pub labelled_hosts: Option<String>,
    /// The playbook's words when it finds no schedulable node for the selector, if it looks.
    pub assertion: Option<String>,
    /// What happens otherwise when a pod has no node.
    pub outcome: String,
    /// Something that may keep it off its node even if it fits.
    pub warning_if_fits: Option<Finding>,
}
