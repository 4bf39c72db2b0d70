//! A custom resource with no profile: each place in it that looks like a pod's placement, as a workload of unknown size.

use std::sync::Arc;

use crate::kube::controller::Controller;
use crate::kube::field::{Faults, Field};
use crate::kube::{Body, Object, template};
use crate::model::{MadeBy, Maker, Replicas};
use crate::source::{Unknown, Value, mapping};

const FIELDS: [&str; 5] = ["nodeSelector", "affinity", "nodeAffinity", "tolerations", "topologySpreadConstraints"];

pub fn objects(resource: &Object, value: &Value) -> Vec<Object> {
    let mut holders = Vec::new();
    value.get("spec").into_iter().for_each(|spec| collect(spec, "spec".to_owned(), &mut holders));
    let first_field =
        holders.first().and_then(|(_, holder)| FIELDS.iter().find_map(|key| holder.as_map()?.entry(key)?.key.span));
    let why = Unknown::new(format!("no profile says which pods are made of this {}", resource.kind), first_field)
        .remedy("write one, and load it with --profile");
    let (why, is_split) = (Arc::new(why), holders.len() > 1);
    let object = |(path, holder): (String, &Value)| {
        let selector = holder.get("nodeSelector").map(|selector| selector.get("matchLabels").unwrap_or(selector));
        let affinity = holder.get("affinity").unwrap_or(holder).get("nodeAffinity");
        let pod = mapping([
            ("nodeSelector", selector.cloned()),
            ("affinity", Some(mapping([("nodeAffinity", affinity.cloned())]))),
        ]);
        // The shapes are only guessed, so what does not read is no fault, and says nothing about nodes.
        let faults = Faults::default();
        let template = template::read(Field::root(&pod, &faults), Vec::new());
        let is_sound =
            faults.errors.take().is_empty() && faults.placeholder.take().is_none() && resource.unverified.is_none();
        let controller = Controller {
            template: if is_sound { template } else { Default::default() },
            replicas: Replicas::Exactly(0),
            ..Controller::default()
        };
        Object {
            namespace: resource.namespace.clone(),
            unverified: Some(why.clone()),
            maker: Some(Arc::new(Maker {
                made_by: MadeBy::UnknownOperator,
                part: is_split.then(|| path.into()),
                ..Maker::default()
            })),
            ..Object::new(resource.kind.clone(), resource.name.clone(), Body::Controller(controller.into()))
        }
    };
    holders.into_iter().map(object).collect()
}

fn collect<'a>(value: &'a Value, path: String, holders: &mut Vec<(String, &'a Value)>) {
    if FIELDS.iter().any(|key| value.get(key).is_some_and(Value::is_truthy)) {
        holders.push((path.clone(), value));
    }
    for entry in
        value.as_map().into_iter().flat_map(|map| map.entries()).filter(|entry| !FIELDS.contains(&&*entry.key.as_key()))
    {
        collect(&entry.value, format!("{path}.{}", entry.key.as_key()), holders);
    }
    for (index, item) in value.as_list().unwrap_or_default().iter().enumerate() {
        collect(item, format!("{path}[{index}]"), holders);
    }
}
