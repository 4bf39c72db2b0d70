//! Custom resources into the objects that their operators make.

use indexmap::IndexSet;

use super::{made, unprofiled};
use crate::admission::Context;
use crate::admission::owners::Objects;
use crate::kube::{Batch, Body, Object, kinds};
use crate::model::wording::{agree, counted, listed};
use crate::model::{Finding, Rule, Severity};
use crate::operator::{Operators, Resource, Surroundings};
use crate::source::{Failure, Sources};

impl Object {
    fn as_resource<'a>(&'a self, default_namespace: &'a str) -> Option<Resource<'a>> {
        let written = self.written.as_ref()?;
        Some(Resource {
            value: &written.value,
            api_version: &written.api_version,
            kind: &self.kind,
            name: &self.name.name,
            name_at: self.name.span,
            namespace: self.namespace.as_deref().unwrap_or(default_namespace),
        })
    }
}

impl Batch {
    /// A ConfigMap that has a profile counts as a custom resource.
    pub fn recognised(mut self, operators: &Operators) -> Self {
        for object in &mut self.objects {
            if matches!(object.body, Body::Data)
                && object.as_resource("").is_some_and(|resource| operators.covers(&resource))
            {
                object.body = Body::Custom;
            }
        }
        self
    }

    /// Puts after each custom resource what is made of it.
    pub fn expand(&mut self, sources: &Sources, operators: &Operators, context: Context) -> Result<(), Failure> {
        let namespace = context.namespace;
        self.expand_starlingx(sources, context.is_complete)?;
        if !self.objects.iter().any(|object| matches!(object.body, Body::Custom | Body::Data)) {
            return Ok(());
        }
        let objects = self.distinct(namespace);
        let around = self.surroundings(&objects, namespace);
        let standing: foldhash::HashSet<*const Object> =
            objects.values().map(|object| std::ptr::from_ref(*object)).collect();
        let (mut additions, mut findings, mut unjudged) = (Vec::new(), Vec::new(), Vec::new());
        for (position, object) in self.objects.iter().enumerate() {
            let Some(resource) =
                object.as_resource(namespace).filter(|_| standing.contains(&std::ptr::from_ref(object)))
            else {
                continue;
            };
            let made = match operators.expand(sources, &resource, &around)? {
                Some(expansion) => {
                    findings.extend(expansion.findings.iter().filter(|_| object.doubt.is_none()).cloned());
                    made::objects(object, resource.namespace, &expansion)?
                }
                None if !matches!(object.body, Body::Custom) => continue,
                None => {
                    if let Some(meant) = operators.meant_kind(&resource) {
                        findings.extend(kinds::refusal(resource.value, "kind", meant));
                        continue;
                    }
                    unjudged.push(object.kind.clone());
                    unprofiled::objects(object, resource.value)
                }
            };
            additions.push((position, made));
        }
        for (position, made) in additions.into_iter().rev() {
            self.objects.splice(position + 1..position + 1, made);
        }
        self.findings.extend(findings);
        if !unjudged.is_empty() {
            let (count, kinds) = (unjudged.len(), listed(IndexSet::<_>::from_iter(unjudged), 5));
            let message =
                format!("{} ({kinds}) {} no profile", counted(count, "custom resource"), agree(count, "has", "have"));
            self.findings.push(
                Finding::new(Rule::NotRead, Severity::Note, message)
                    .note("most make no pods; any that do are not placed"),
            );
        }
        Ok(())
    }

    fn surroundings<'a>(&'a self, objects: &Objects<'a>, namespace: &'a str) -> Surroundings<'a> {
        let nodes = || {
            objects
                .values()
                .filter_map(|object| if let Body::Node { node, .. } = &object.body { Some(node) } else { None })
        };
        let keys: IndexSet<_> = nodes().flat_map(|node| node.final_labels()).map(|label| label.key.clone()).collect();
        Surroundings {
            resources: objects.values().filter_map(|object| object.as_resource(namespace)).collect(),
            node_count: nodes().count(),
            node_label_keys: keys.into_iter().collect(),
            pins: &self.pins,
        }
    }
}
