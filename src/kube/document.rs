//! A document: an object as it is written, which a renderer can still edit.

use std::sync::Arc;

use super::kinds;
use super::other_kinds::{self, Nature};
use crate::model::{Finding, Kind, Rule, Severity};
use crate::source::{FileId, Refusal, Text, Unknown, Value};

/// The `apiVersion` that is given to Armada's documents, which have a `schema` in the place of that and of a kind.
pub const ARMADA: &str = "armada/v1";

#[derive(Clone, Debug)]
pub struct Document {
    pub value: Value,
    pub api_version: Text,
    pub kind: Text,
    /// Why it may not be applied as written.
    pub unverified: Option<Arc<Unknown>>,
    /// Whether all that it installs stands beside it, as for an Application whose folder has been read.
    pub is_followed: bool,
    /// The text to parse, if `value` has been dropped to save memory.
    pub left_in: Option<FileId>,
}

/// What could not be read of some files.
#[derive(Clone, Debug, Default)]
pub struct Omissions {
    pub findings: Vec<Finding>,
    /// Whether some objects were not read.
    pub is_partial: bool,
    /// Whether a Node is among them.
    pub lacks_a_node: bool,
}

impl Omissions {
    /// Records a finding that says why some objects were not read.
    pub fn report(&mut self, finding: Finding) {
        self.findings.push(finding);
        self.is_partial = true;
    }

    pub fn refuse(&mut self, refusal: &Refusal) {
        self.report(Finding::refusal(Rule::InvalidObject, Severity::Error, refusal));
    }

    pub fn append(&mut self, other: Self) {
        self.findings.extend(other.findings);
        self.is_partial |= other.is_partial;
        self.lacks_a_node |= other.lacks_a_node;
    }
}

impl Document {
    pub fn new(value: Value, api_version: &str, kind: &str) -> Self {
        Self {
            value,
            api_version: api_version.into(),
            kind: kind.into(),
            unverified: None,
            is_followed: false,
            left_in: None,
        }
    }

    /// For a value that a renderer has made or changed.
    pub fn of(value: Value) -> Self {
        Self::new(value.clone(), value.text_at(&["apiVersion"]), value.text_at(&["kind"]))
    }

    /// Empty for the core group.
    pub fn group(&self) -> &str {
        self.api_version.rsplit_once('/').map_or("", |(group, _)| group)
    }

    /// None for a custom resource, and for a kind that has no bearing on placement.
    pub fn built_in_kind(&self) -> Option<&'static Kind> {
        kinds::find(self.group(), &self.kind).map(|known| &known.kind)
    }

    /// Whether it is of a kind that an operator or an installer may turn into pods.
    pub fn is_custom(&self) -> bool {
        if self.built_in_kind().is_some() || self.nature() == Some(Nature::BuiltIn) {
            return false;
        }
        match self.group() {
            // OpenShift 3 has kinds of its own in the core group.
            "" => other_kinds::sign_of_pods(&self.value).is_some(),
            // A group with no dot can be no custom resource's: the file is some other tool's.
            group => group.contains('.') || *self.api_version == *ARMADA,
        }
    }

    /// None if `schemas/kinds.yaml` does not have its kind.
    pub fn nature(&self) -> Option<Nature> {
        other_kinds::nature(self.group(), &self.kind)
    }

    pub fn is_helm_release(&self) -> bool {
        &*self.kind == "HelmRelease" && self.group() == "helm.toolkit.fluxcd.io"
    }

    /// The key under `metadata` that names it.
    pub fn name_key(&self) -> &'static str {
        if self.value.at(&["metadata", "name"]).is_some_and(|name| !name.is_null()) { "name" } else { "generateName" }
    }

    pub fn name(&self) -> &str {
        self.value.at(&["metadata", self.name_key()]).and_then(Value::as_str).unwrap_or_default()
    }

    /// Empty if it names none.
    pub fn namespace(&self) -> &str {
        self.value.text_at(&["metadata", "namespace"])
    }
}

/// Whether a value says what kind of object it is.
pub fn is_an_object(value: &Value) -> bool {
    let text = |key: &str| value.get(key).and_then(Value::as_str);
    (text("apiVersion").is_some() && text("kind").is_some())
        || text("schema").is_some_and(|it| it.starts_with("armada/"))
}

/// Gives the document that a value is, or each one of a list of them.
///
/// `inherited` is the `apiVersion` and kind that the items of a `PodList` and its like take from their list.
pub fn each_document(
    value: &Value,
    inherited: Option<(&str, &str)>,
    omissions: &mut Omissions,
    sink: &mut dyn FnMut(Document),
) {
    omissions.findings.extend(missing_separator(value));
    let text = |key: &str| value.get(key).and_then(Value::as_str);
    let Some((api_version, kind)) = text("apiVersion").zip(text("kind")).or(inherited) else {
        if let Some(schema) = text("schema").and_then(|schema| schema.strip_prefix("armada/")) {
            sink(Document::new(value.clone(), ARMADA, schema.split('/').next().unwrap_or(schema)));
        } else if let Some(span) = value.span
            && is_meant_as_an_object(value)
        {
            let message = "this is not a Kubernetes object: it needs an `apiVersion` and a `kind`";
            omissions.refuse(&Refusal::new(span.start(), message));
        }
        return;
    };
    if let Some(item_kind) = kind.strip_suffix("List")
        && let Some(items) = value.get("items").and_then(Value::as_list)
    {
        for item in items {
            each_document(item, Some((api_version, item_kind)), omissions, sink);
        }
        return;
    }
    unless_misnamed(Document::new(value.clone(), api_version, kind), omissions, sink);
}

/// Gives the document, unless no server has its kind under its `apiVersion`.
pub fn unless_misnamed(document: Document, omissions: &mut Omissions, sink: &mut dyn FnMut(Document)) {
    if document.api_version.is_empty() {
        return omissions
            .refuse(&document.value.refusal_at_start("this is not a Kubernetes object: it needs an `apiVersion`"));
    }
    match kinds::misnamed(&document) {
        Some(finding) => {
            omissions.lacks_a_node |= kinds::meant_kind(&document) == Some(&Kind::Node);
            omissions.report(finding);
        }
        None => sink(document),
    }
}

/// Two objects with no `---` between them read as one mapping, whose later keys replace the earlier ones.
fn missing_separator(value: &Value) -> Option<Finding> {
    let replaced = value.as_map()?.shadowed.iter().find(|entry| entry.key.as_str() == Some("kind"))?;
    let finding = Finding::warning(Rule::NotRead, "two objects are in one document, and the first is lost");
    Some(finding.at(replaced.span(), "a later `kind` replaces this").help("put `---` between them"))
}

fn is_meant_as_an_object(value: &Value) -> bool {
    value.get("schema").is_none() && (value.at(&["metadata", "name"]).is_some() || value.as_list().is_some())
}
