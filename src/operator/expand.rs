//! A target's custom resources into the objects that their operators make.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use super::{Operators, Resource, Surroundings, made, unprofiled};
use crate::kube::{Body, Object, ObjectIndex, kinds};
use crate::model::wording::{agree, counted, listed};
use crate::model::{Finding, Kind, Node, Rule, Severity};
use crate::render::Pin;
use crate::source::{Failure, Sources};

#[derive(Default)]
pub struct Expanded {
    /// By the position of the resource in the index.
    pub made: BTreeMap<usize, Vec<Object>>,
    pub findings: Vec<Finding>,
}

fn as_resource<'a>(object: &'a Object, namespace: &'a str) -> Option<Resource<'a>> {
    let document = object.document.as_ref()?;
    Some(Resource {
        value: &document.value,
        api_version: &document.api_version,
        kind: object.kind.as_ref(),
        name: &object.name.name,
        name_at: object.name.span,
        namespace,
        unverified: object.unverified.as_ref(),
    })
}

impl Operators {
    /// Makes each object that has a profile count as one that makes pods, whatever its kind.
    pub fn recognise(&self, objects: &mut [Object]) {
        for object in objects {
            if matches!(object.body, Body::Data)
                && as_resource(object, "").is_some_and(|resource| self.recipe(&resource).is_some())
            {
                object.body = Body::Custom;
            }
        }
    }

    pub fn expand(
        &self,
        sources: &Sources,
        objects: &ObjectIndex,
        nodes: &[Node],
        pins: &[Pin],
        is_complete: bool,
    ) -> Result<Expanded, Failure> {
        let mut expanded = Expanded::default();
        if !objects.objects().any(|object| matches!(object.body, Body::Custom)) {
            return Ok(expanded);
        }
        let around = surroundings(objects, nodes, pins, is_complete);
        let mut without_a_profile = Vec::new();
        for (position, (id, object)) in objects.iter().enumerate() {
            let Some(resource) = as_resource(object, &id.namespace) else { continue };
            if let Some(expansion) = self.expand_one(sources, &resource, &around)? {
                expanded.made.insert(position, made::objects(object, resource.namespace, &expansion)?);
                if object.unverified.is_none() {
                    expanded.findings.extend(expansion.findings);
                }
            } else if matches!(object.body, Body::Custom) {
                if let Some(meant) = self.meant_kind(&resource) {
                    expanded.findings.extend(kinds::refusal(resource.value, "kind", meant));
                } else if let Some(document) = &object.document {
                    let stand_ins = unprofiled::objects(object, document);
                    if stand_ins.is_empty() {
                        without_a_profile.push(&object.kind);
                    }
                    expanded.made.insert(position, stand_ins);
                }
            }
        }
        if !without_a_profile.is_empty() {
            expanded.findings.push(note_on(&without_a_profile));
        }
        Ok(expanded)
    }
}

fn surroundings<'a>(objects: &'a ObjectIndex, nodes: &[Node], pins: &'a [Pin], is_complete: bool) -> Surroundings<'a> {
    // A label whose value is not known may not be there at all.
    let labels = nodes.iter().flat_map(Node::final_labels).filter(|label| label.value.text().is_some());
    let keys: IndexSet<_> = labels.map(|label| label.key.clone()).collect();
    Surroundings {
        resources: objects.iter().filter_map(|(id, object)| as_resource(object, &id.namespace)).collect(),
        node_count: nodes.len(),
        node_label_keys: keys.into_iter().collect(),
        pins,
        is_complete,
    }
}

/// `kinds` has one for each resource that has no profile.
fn note_on(kinds: &[&Kind]) -> Finding {
    let count = kinds.len();
    let names = listed(IndexSet::<_>::from_iter(kinds), 5);
    let message = format!("nodefit has no operator profile for {} ({names})", counted(count, "custom resource"));
    let them = agree(count, "it", "them");
    Finding::new(Rule::NotRead, Severity::Note, message).note(format!(
        "nothing in {them} suggests pods; if an operator does make pods from {them}, those are not checked"
    ))
}
