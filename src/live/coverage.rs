//! How much of a cluster some objects cover.

use std::sync::Arc;

use crate::kube::kinds;
use crate::model::wording::listed;
use crate::model::{Finding, Kind, Rule, Severity};
use crate::source::{Text, Unknown};

const GRANT: &str = "bind the ClusterRole that `nodefit snapshot --role` prints";

#[derive(Clone, Debug, Default)]
pub struct Coverage {
    /// Whether a snapshot is among them. It lists all that placement reads, but for what was forbidden.
    pub has_snapshot: bool,
    /// The resources that the snapshot lacks for want of a permission, as `kubectl auth can-i list` takes them.
    pub forbidden: Vec<Text>,
}

impl Coverage {
    pub fn append(&mut self, other: Self) {
        self.has_snapshot |= other.has_snapshot;
        self.forbidden.extend(other.forbidden);
    }

    /// Why the first of these kinds that could not be listed is unknown.
    pub fn forbids(&self, wanted: &[Kind]) -> Option<Arc<Unknown>> {
        let mut plurals = wanted.iter().filter_map(|kind| Some(kinds::of(kind)?.listed.as_ref()?.plural));
        let name =
            plurals.find_map(|plural| self.forbidden.iter().find(|name| name.split('.').next() == Some(plural)))?;
        Some(Arc::new(Unknown::new(because(name), None).remedy(GRANT)))
    }

    pub fn note(&self) -> Option<Finding> {
        if self.forbidden.is_empty() {
            return None;
        }
        // Without nodes or pods, not even the cluster's Pending pods have been checked.
        let rule = if self.forbids(&[Kind::Node, Kind::Pod]).is_some() { Rule::Unverified } else { Rule::NotRead };
        let message = format!("the cluster is not known in full, because {}", because(&listed(&self.forbidden, 20)));
        Some(Finding::new(rule, Severity::Note, message).help(GRANT))
    }
}

fn because(resources: &str) -> String {
    format!("the permission to list {resources} is missing")
}
