//! A custom resource with no profile: each place in it that looks like a pod's placement, as a workload of unknown size.

use std::sync::Arc;

use crate::kube::{Body, Controller, Faults, Field, Object, Template, template};
use crate::model::{MadeBy, Maker, Replicas};
use crate::source::{Span, Unknown, Value, mapping};

const FIELDS: [&str; 5] = ["nodeSelector", "affinity", "nodeAffinity", "tolerations", "topologySpreadConstraints"];

/// A mapping in the resource that has one of `FIELDS`.
struct PodLike<'a> {
    path: String,
    value: &'a Value,
}

pub fn objects(resource: &Object, value: &Value) -> Vec<Object> {
    let mut pods = Vec::new();
    if let Some(spec) = value.get("spec") {
        find_pods(spec, "spec", &mut pods);
    }
    let reason = format!("no profile says which pods are made of this {}", resource.kind);
    let span = pods.first().and_then(PodLike::first_field);
    let why = Arc::new(Unknown::new(reason, span).remedy("write one, and load it with --profile"));

    let mut objects = Vec::new();
    for pod in &pods {
        let mut controller = Controller { replicas: Replicas::Exactly(0), ..Controller::default() };
        if resource.unverified.is_none() {
            controller.template = pod.template().unwrap_or_default();
        }
        let mut maker = Maker { made_by: MadeBy::UnknownOperator, ..Maker::default() };
        if pods.len() > 1 {
            maker.part = Some(pod.path.as_str().into());
        }
        objects.push(Object {
            namespace: resource.namespace.clone(),
            unverified: Some(why.clone()),
            maker: Some(Arc::new(maker)),
            ..Object::new(resource.kind.clone(), resource.name.clone(), Body::Controller(controller.into()))
        });
    }
    objects
}

fn find_pods<'a>(value: &'a Value, path: &str, pods: &mut Vec<PodLike<'a>>) {
    if FIELDS.iter().any(|key| value.get(key).is_some_and(Value::is_truthy)) {
        pods.push(PodLike { path: path.to_owned(), value });
    }
    if let Some(map) = value.as_map() {
        for entry in map.entries() {
            let key = entry.key.as_key();
            if !FIELDS.contains(&&*key) {
                find_pods(&entry.value, &format!("{path}.{key}"), pods);
            }
        }
    }
    for (index, item) in value.as_list().unwrap_or_default().iter().enumerate() {
        find_pods(item, &format!("{path}[{index}]"), pods);
    }
}

impl PodLike<'_> {
    fn first_field(&self) -> Option<Span> {
        let map = self.value.as_map()?;
        FIELDS.iter().find_map(|key| map.entry(key)?.key.span)
    }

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
