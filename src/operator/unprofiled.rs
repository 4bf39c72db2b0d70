//! A custom resource with no profile, as unverified workloads if it installs others or shows a sign of pods.

use std::sync::Arc;

use crate::kube::other_kinds::{self, Nature, PLACEMENT_FIELDS};
use crate::kube::{Body, Controller, Document, Faults, Field, Object, Template, template};
use crate::model::{MadeBy, Maker, Replicas};
use crate::source::{Unknown, Value, mapping};

/// A mapping in the resource that has one of `PLACEMENT_FIELDS`.
struct PodLike<'a> {
    path: String,
    value: &'a Value,
}

/// Empty if nothing suggests that it makes pods. Each place in it that looks like a pod's placement is a part.
pub fn objects(resource: &Object, document: &Document) -> Vec<Object> {
    let Some(why) = why_unverified(resource, document).map(Arc::new) else { return Vec::new() };
    let stand_in = |template, part| {
        let controller = Controller { replicas: Replicas::Exactly(0), template, ..Controller::default() };
        Object {
            namespace: resource.namespace.clone(),
            unverified: Some(why.clone()),
            maker: Some(Arc::new(Maker { made_by: MadeBy::UnknownOperator, part, ..Maker::default() })),
            ..Object::new(resource.kind.clone(), resource.name.clone(), Body::Controller(controller.into()))
        }
    };
    let mut pods = Vec::new();
    if let Some(spec) = document.value.get("spec")
        && resource.unverified.is_none()
    {
        find_pods(spec, "spec", &mut pods);
    }
    match &pods[..] {
        [] => vec![stand_in(Template::default(), None)],
        [only] => vec![stand_in(only.template().unwrap_or_default(), None)],
        several => several
            .iter()
            .map(|pod| stand_in(pod.template().unwrap_or_default(), Some(pod.path.as_str().into())))
            .collect(),
    }
}

fn why_unverified(resource: &Object, document: &Document) -> Option<Unknown> {
    let name_at = resource.name.span;
    Some(match document.nature() {
        Some(Nature::Release) => Unknown::new("the chart that it installs is not rendered", name_at).remedy(
            "pipe in what the chart renders to with these values: helm template CHART | nodefit check - nodes.yaml",
        ),
        Some(Nature::Installer) => Unknown::new("what it installs is not followed", name_at)
            .remedy("check the manifests that it installs, by naming their folder or piping them in"),
        _ => {
            let sign = other_kinds::sign_of_pods(&document.value)?;
            Unknown::new(format!("no profile says which pods are made of this {}", resource.kind), Some(sign))
                .remedy("write a profile, and load it with --profile")
        }
    })
}

fn find_pods<'a>(value: &'a Value, path: &str, pods: &mut Vec<PodLike<'a>>) {
    if PLACEMENT_FIELDS.iter().any(|key| value.get(key).is_some_and(Value::is_truthy)) {
        pods.push(PodLike { path: path.to_owned(), value });
    }
    if let Some(map) = value.as_map() {
        for entry in map.entries() {
            let key = entry.key.as_key();
            if !PLACEMENT_FIELDS.contains(&&*key) {
                find_pods(&entry.value, &format!("{path}.{key}"), pods);
            }
        }
    }
    for (index, item) in value.as_list().unwrap_or_default().iter().enumerate() {
        find_pods(item, &format!("{path}[{index}]"), pods);
    }
}

impl PodLike<'_> {
    /// None if the fields do not read as a pod's. Their shapes are only guessed, so that is no fault of the resource.
    fn template(&self) -> Option<Template> {
        let selector = self.value.get("nodeSelector").map(|selector| selector.get("matchLabels").unwrap_or(selector));
        let affinity = self.value.get("affinity").unwrap_or(self.value).get("nodeAffinity");
        let spec = mapping([
            ("nodeSelector", selector.cloned()),
            ("affinity", Some(mapping([("nodeAffinity", affinity.cloned())]))),
        ]);
        let faults = Faults::default();
        let template = template::read(Field::root(&spec, &faults), Vec::new());
        if faults.errors.take().is_empty() && faults.placeholder.take().is_none() { Some(template) } else { None }
    }
}
