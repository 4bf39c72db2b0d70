//! A profile's descriptions of workloads and claims into objects, read as strictly as a manifest.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Expansion;
use crate::kube::{
    Body, Controller, Faults, Field, Object, controller, controller_labels, selectors, storage, template,
};
use crate::model::{
    Claim, Hint, Kind, Label, Maker, Mount, Named, NodeTerm, Place, Pod, PodTerm, Replicas, Requirement, Rule, Timing,
    Toleration,
};
use crate::source::{Failure, Span, Unknown, Value, list, mapping, merged};

/// Claims first, since an operator makes them before the pods that mount them.
pub fn objects(resource: &Object, namespace: &str, expansion: &Expansion) -> Result<Vec<Object>, Failure> {
    let reader = Reader { resource, namespace, expansion };
    let mut objects = Vec::new();
    for description in &expansion.claims {
        objects.extend(reader.claim(description));
    }
    for description in &expansion.workloads {
        objects.extend(reader.workload(description)?);
    }
    Ok(objects)
}

/// Reads the descriptions that are made of one resource.
struct Reader<'a> {
    resource: &'a Object,
    namespace: &'a str,
    expansion: &'a Expansion,
}

impl Reader<'_> {
    fn claim(&self, value: &Value) -> Vec<Object> {
        let faults = Faults::default();
        let description = Field::root(value, &faults);
        let name = name(description, &self.resource.name);
        let body = Body::Claim(claim(value, &faults, &name).into());
        self.finish(vec![Object::new(Kind::PersistentVolumeClaim, name, body)], description, &faults)
    }

    fn workload(&self, value: &Value) -> Result<Vec<Object>, Failure> {
        let faults = Faults::default();
        let description = Field::root(value, &faults);
        let name = name(description, &self.resource.name);
        let maker = self.maker(description);
        let kind = description.get("kind").word().map_or(Kind::PodGroup, |kind| Kind::from(&*kind));
        let whole = controller(description, &faults, &name, &kind)?;
        let mut objects = Vec::new();
        for (controller, maker) in split_by_turns(description.get("turns"), whole, maker) {
            let object = Object::new(kind.clone(), name.clone(), Body::Controller(controller.into()));
            objects.push(Object { maker: Some(Arc::new(maker)), ..object });
        }
        Ok(self.finish(objects, description, &faults))
    }

    fn maker(&self, description: Field) -> Maker {
        let Self { resource, namespace, expansion } = self;
        let mut note =
            format!("{} makes these pods from {} {namespace}/{}", expansion.maker, resource.kind, resource.name.name);
        if let Some(assumption) = &expansion.assumption {
            note = format!("{note}; {assumption}");
        }
        Maker {
            kind: resource.kind.clone(),
            name: resource.name.name.clone(),
            note,
            hints: description.get("hints").one_or_many().into_iter().map(hint).collect(),
            unverified_if_fits: remark(description.get("caveat"), resource.name.span),
            unverified_if_short: remark(description.get("doubt"), resource.name.span),
            more_labels: expansion.more_labels.clone(),
            part: description.get("part").value().map(Value::as_key),
            ..Maker::default()
        }
    }

    /// Why a field that the profile does not read may change what is described. Such a field bears on the workloads
    /// of the nearest section around it that has any, or else on all.
    fn unread_field(&self, description: Field) -> Option<Arc<Unknown>> {
        let place_of = |description: &Value| description.get("at")?.span;
        let is_in = |section: Span, description: &Value| {
            place_of(description).is_some_and(|at| {
                at.start() == section.start() || (section.range().len() > at.range().len() && section.contains(at))
            })
        };
        for field in &self.expansion.unread {
            let has_workloads = |section: &&Span| self.expansion.workloads.iter().any(|it| is_in(**section, it));
            let bears_on_it = match field.within.iter().rfind(has_workloads) {
                Some(&section) => description.value().is_some_and(|it| is_in(section, it)),
                None => true,
            };
            if bears_on_it {
                return Some(field.why.clone());
            }
        }
        None
    }

    /// Gives the objects of one description their namespace, and what was found wrong or unknown in reading it.
    fn finish(&self, mut objects: Vec<Object>, description: Field, faults: &Faults) -> Vec<Object> {
        let namespace = description.get("namespace").word().unwrap_or_else(|| self.namespace.into());
        let own_reason = remark(description.get("unverified"), self.resource.name.span);
        let inherited_reason = self.resource.unverified.clone().or(self.expansion.unverified.clone());
        let unverified =
            inherited_reason.or(faults.placeholder.take()).or(own_reason).or_else(|| self.unread_field(description));

        let name_at = objects.first().and_then(|object| object.name.span);
        let mut errors = Vec::new();
        for mut error in faults.errors.take() {
            // A value that a profile computes has no line of its own.
            if error.places.is_empty() {
                error = error.at(name_at, "in what is made of this");
            }
            errors.push(error);
        }
        for object in &mut objects {
            object.namespace = Some(namespace.clone());
            object.unverified = unverified.clone();
            object.errors = errors.clone();
        }
        objects
    }
}

/// A name is made by the profile, so it is placed at the field that gives rise to it.
fn name(description: Field, fallback: &Named) -> Named {
    Named {
        name: description.get("name").word().unwrap_or_else(|| fallback.name.clone()),
        span: description.get("at").own_span().or(fallback.span),
    }
}

fn remark(remark: Field, fallback: Option<Span>) -> Option<Arc<Unknown>> {
    let reason = remark.get("says").prose()?;
    let mut why = Unknown::new(&*reason, remark.get("at").own_span().or(fallback));
    why.remedy = remark.get("help").prose().map(|help| help.to_string());
    Some(Arc::new(why))
}

fn hint(hint: Field) -> Hint {
    let rules: Vec<_> = Rule::ALL.iter().map(|&rule| (rule.name(), rule)).collect();
    let rule = hint.get("with").one_of(&rules);
    let place = match (hint.get("at").own_span(), hint.get("says").prose()) {
        (Some(span), Some(says)) => Some(Place::new(span, &*says)),
        _ => None,
    };
    Hint { rule, place, cure: hint.get("help").prose().map(|help| help.to_string()) }
}

/// The description's `size`, `class` and `access-modes` are laid over its `spec`, and that over the default.
fn claim(description: &Value, faults: &Faults, fallback: &Named) -> Claim {
    let mut spec = mapping([("accessModes", Some(list([Value::text("ReadWriteOnce", None)])))]);
    if let Some(written) = description.get("spec") {
        spec = merged(&spec, written);
    }
    let size = description.get("size").cloned();
    let shorthands = mapping([
        ("accessModes", description.get("access-modes").cloned()),
        ("storageClassName", description.get("class").cloned()),
        ("resources", size.map(|size| mapping([("requests", Some(mapping([("storage", Some(size))])))]))),
    ]);
    let manifest = mapping([("spec", Some(merged(&spec, &shorthands)))]);
    storage::claim(Field::root(&manifest, faults), name(Field::root(description, faults), fallback))
}

fn controller(description: Field, faults: &Faults, name: &Named, kind: &Kind) -> Result<Controller, Failure> {
    let mut labels = description.get("labels").labels();
    controller_labels::add(&mut labels, kind, &name.name, description);
    let mut template = template::read(description.get("pod"), labels);
    let pod = &mut template.pod;
    let claims = description.get("claims").one_or_many().into_iter().filter_map(Field::value);
    pod.mounts.splice(0..0, claims.map(|description| Mount::Template(claim(description, faults, name).into())));
    pod.anti_affinity.extend(description.get("apart").one_or_many().into_iter().filter_map(pod_term));
    let requirements =
        description.get("node-requirements").one_or_many().into_iter().filter_map(selectors::node_requirement);
    add_node_requirements(pod, requirements.collect());
    if *kind == Kind::DaemonSet {
        pod.tolerations.extend(Toleration::of_daemons(template.host_network));
    }
    let count = description.get("replicas").count(0).unwrap_or(1);
    let replicas_at = description.get("replicas").own_span();
    controller::limit_replicas(count, replicas_at)?;
    Ok(Controller {
        template,
        replicas: if *kind == Kind::DaemonSet { Replicas::EveryNode } else { Replicas::Exactly(count) },
        replicas_at,
        timing: if kind.is_job() { Timing::Briefly } else { Timing::Always },
        first_ordinal: description.get("first-ordinal").count(0).unwrap_or(0),
        ..Controller::default()
    })
}

/// A node need match only one term of an affinity, so every term gets the requirements.
fn add_node_requirements(pod: &mut Pod, requirements: Vec<Requirement>) {
    if pod.node_affinity.is_empty() && !requirements.is_empty() {
        pod.node_affinity.push(NodeTerm { labels: Vec::new(), fields: Vec::new(), span: None });
    }
    for term in &mut pod.node_affinity {
        term.labels.extend_from_slice(&requirements);
    }
}

fn pod_term(apart: Field) -> Option<PodTerm> {
    let topology = Named { name: apart.get("by").label_key()?, span: apart.get("by").own_span() };
    Some(PodTerm::of_pods_with(&apart.get("from").labels(), topology))
}

/// With `turns`, the pods take the values of a label in turn: one part for each value that gets a pod.
fn split_by_turns(turns: Field, whole: Controller, maker: Maker) -> Vec<(Controller, Maker)> {
    let key = turns.get("label").word().unwrap_or_default();
    let mut values = BTreeMap::new();
    for item in turns.get("values").items() {
        if let Some(value) = item.label_value(&key) {
            values.insert(value, item.span());
        }
    }
    let count = match whole.replicas {
        Replicas::Exactly(count) if count > 0 && !values.is_empty() => count,
        _ => return vec![(whole, maker)],
    };

    let mut parts = Vec::new();
    let mut first_ordinal = whole.first_ordinal;
    for (turn, (value, &span)) in values.iter().take(count).enumerate() {
        let share = (count - turn).div_ceil(values.len());
        let mut part = Controller { replicas: Replicas::Exactly(share), first_ordinal, ..whole.clone() };
        part.template.selector.terms.retain(|term| term.label.key != key);
        part.template.selector.terms.push(Label { span, ..Label::known(&key, value) }.into());
        let name = maker.part.as_ref().map_or(value.clone(), |own| format!("{own}, {value}").into());
        parts.push((part, Maker { part: Some(name), ..maker.clone() }));
        first_ordinal += share;
    }
    parts
}
