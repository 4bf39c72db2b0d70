//! What the API server refuses in an object that reads well, after `pkg/apis/*/validation` of Kubernetes 1.34.
//!
//! It covers the fields that placement reads, and an object's name, selector and API version.

mod affinity;
mod api_version;
mod cluster;
mod names;
mod pod;
mod resources;
mod storage;
mod workload;

pub use cluster::{second_default_priority, versions_of};
pub use resources::{POD_LEVEL, resource_faults};

use super::document::Document;
use super::field::{Faults, Field};
use super::object::{Body, Object};
use crate::model::{Finding, Severity, Versions};
use crate::source::Text;

#[derive(Clone, Debug, Default)]
pub struct Validation {
    /// The errors that every version gives.
    pub errors: Vec<Finding>,
    warnings: Vec<Finding>,
    by_version: Vec<VersionedError>,
    /// Whether it lacks a part that a patch would leave out.
    pub is_incomplete: bool,
}

#[derive(Clone, Debug)]
struct VersionedError {
    finding: Finding,
    refusing: Versions,
    meant_for: MeantFor,
}

/// Which versions a file is taken to be written for, where the cluster's is not known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum MeantFor {
    Any,
    /// The others do not have the field.
    RefusingOnes,
    /// The refusing ones are older than its API.
    AcceptingOnes,
}

/// None if nothing is wrong.
pub(super) fn of(document: &Document, object: &Object) -> Option<Validation> {
    let faults = Faults::default();
    let root = Field::root(&document.value, &faults);
    let mut found = Validation::default();
    match &object.body {
        Body::Custom => {
            names::check_custom_resource(root, &mut found);
            // Only its own operator can tell what else is wrong with it.
            faults.errors.take();
        }
        Body::Data | Body::Service { .. } | Body::Owner(_) => return None,
        // A chart may choose their API by what a cluster serves, and their other faults strand no pod.
        Body::Autoscaler(_) | Body::Budget(_) => return None,
        body => {
            api_version::check(&object.kind, root, &mut found);
            names::check_metadata(object, root, &mut found);
            check_body(object, body, root, &mut found);
        }
    }
    for error in faults.errors.take() {
        // A field of the wrong type is refused each time that it is looked at.
        if !found.errors.iter().any(|known| known.span() == error.span() && known.message == error.message) {
            found.errors.push(error);
        }
    }
    if found.errors.is_empty() && found.warnings.is_empty() && found.by_version.is_empty() { None } else { Some(found) }
}

fn check_body(object: &Object, body: &Body, root: Field, found: &mut Validation) {
    match body {
        Body::Controller(controller) => workload::check(&object.kind, root, controller, found),
        Body::Claim(_) => storage::check_claim(root.get("spec")),
        Body::Volume(_) => storage::check_volume(root.get("spec"), found),
        Body::Class { .. } => storage::check_class(root),
        Body::Capacity(_) => storage::check_capacity(root),
        Body::CsiNode(_) => storage::check_csi_node(root),
        Body::Node { .. } => cluster::check_node(root, found),
        Body::RuntimeClass { .. } => cluster::check_runtime_class(root, found),
        Body::PriorityClass { .. } => cluster::check_priority_class(root),
        Body::LimitRange(_) => cluster::check_limit_range(root),
        _ => {}
    }
}

impl Validation {
    /// A refusal that only some of the `versions` would give is a warning.
    pub fn findings(&self, versions: Versions) -> Vec<Finding> {
        let mut findings = [&self.errors[..], &self.warnings].concat();
        for VersionedError { finding, refusing, meant_for } in &self.by_version {
            if versions.are_all_in(*refusing) {
                findings.push(finding.clone().note(format!("the cluster has {versions}")));
            } else if versions.overlap(*refusing) && *meant_for == MeantFor::RefusingOnes {
                findings.push(finding.clone());
            } else if versions.overlap(*refusing) && *meant_for == MeantFor::Any {
                let note = format!("this is refused in {refusing}, and no node gives the cluster's version");
                findings.push(finding.clone().at_most(Severity::Warning).note(note));
            }
        }
        findings
    }

    fn refuse_in(&mut self, refusing: Versions, finding: Option<Finding>) {
        self.add(refusing, MeantFor::Any, finding);
    }

    /// For a fault in a field that came with this minor version.
    fn refuse_new_field(&mut self, since: u32, finding: Option<Finding>) {
        self.add(Versions::since(since), MeantFor::RefusingOnes, finding);
    }

    /// For an API that came with this minor version.
    fn refuse_if_older(&mut self, since: u32, finding: Option<Finding>) {
        self.add(Versions::before(since), MeantFor::AcceptingOnes, finding);
    }

    fn add(&mut self, refusing: Versions, meant_for: MeantFor, finding: Option<Finding>) {
        if let Some(finding) = finding {
            self.by_version.push(VersionedError { finding, refusing, meant_for });
        }
    }

    /// For the lack of something that a patch need not have, and that a kustomization can add.
    fn refuse_as_incomplete(&mut self, finding: Option<Finding>) {
        if let Some(finding) = finding {
            self.errors.push(finding);
            self.is_incomplete = true;
        }
    }
}

/// Whether it is absent, or a list with no items.
fn has_no_items(list: Field) -> bool {
    list.value().is_none_or(|value| value.as_list().is_some_and(<[_]>::is_empty))
}

/// Whether it is absent, or the empty string.
fn is_blank(field: Field) -> bool {
    !field.exists() || field.is("")
}

fn require_text(field: Field) {
    if is_blank(field) {
        field.refuse("is required here", None);
    }
}

/// For a field that may be left out, but in which the empty string does not stand for the default.
fn refuse_empty(field: Field) {
    if field.is("") {
        field.refuse("must not be empty", None);
    }
}

/// Refuses each field whose key an earlier one has.
fn refuse_repeats<'a, K: Eq + std::hash::Hash>(fields: impl Iterator<Item = (K, Field<'a>)>, problem: &str) {
    let mut seen = foldhash::HashSet::default();
    for (key, field) in fields {
        if !seen.insert(key) {
            field.refuse(problem, None);
        }
    }
}

/// For `refuse_repeats`, where a field's text is its key.
fn by_text(field: Field<'_>) -> Option<(Text, Field<'_>)> {
    Some((field.word()?, field))
}
