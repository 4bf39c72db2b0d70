//! Objects that are given more than once.

use foldhash::HashMap;

use super::Batch;
use super::object::{Body, Object};
use crate::admission::owners::Objects;
use crate::model::{Finding, Rule};
use crate::source::Text;

impl Object {
    /// Unrelated operators use the same kinds, so a custom resource's comes with its group.
    fn full_kind(&self) -> Text {
        let written = self.written.as_ref().filter(|_| matches!(self.body, Body::Custom));
        match written.and_then(|written| written.api_version.split_once('/')) {
            Some((group, _)) => format!("{}.{group}", self.kind).into(),
            None => self.kind.clone(),
        }
    }
}

impl Batch {
    /// One object for each identity. A manifest replaces a running workload, but a bound claim or volume stays as it is.
    pub fn distinct(&self, namespace: &str) -> Objects<'_> {
        let standing = |object: &Object| match &object.body {
            Body::Claim(_) | Body::Volume(_) => object.is_live,
            Body::Node { node, .. } => node.open_taints.is_none(),
            _ => !object.is_live && object.owner.is_none(),
        };
        let (default, none) = (Text::from(namespace), Text::default());
        let mut objects = Objects::with_capacity_and_hasher(self.objects.len(), Default::default());
        for (index, object) in self.objects.iter().enumerate() {
            let namespace =
                if object.is_namespaced() { object.namespace.as_ref().unwrap_or(&default) } else { &none }.clone();
            let name = if object.is_generated {
                format!("{}{index}", object.name.name).into()
            } else if let Some(part) = object.maker.as_ref().and_then(|maker| maker.part.as_ref()) {
                format!("{} ({part})", object.name.name).into()
            } else {
                object.name.name.clone()
            };
            let known = objects.entry((object.full_kind(), namespace, name)).or_insert(object);
            if standing(object) >= standing(known) && !matches!(object.body, Body::Owner) {
                *known = object;
            }
        }
        objects
    }

    /// Applying the manifest of a node or a namespace that exists only adds to it.
    pub fn apply_additions(&mut self) {
        let is_addition = |object: &Object| match &object.body {
            Body::Node { node, .. } => !object.is_live && node.room.is_none() && node.open_taints.is_none(),
            Body::Namespace { .. } => !object.is_live,
            _ => false,
        };
        let is_base =
            |object: &Object| matches!(object.body, Body::Node { .. } | Body::Namespace { .. }) && !is_addition(object);
        let key = |object: &Object| (object.kind.clone(), object.name.name.clone());
        let bases: HashMap<_, _> = self
            .objects
            .iter()
            .enumerate()
            .filter(|(_, object)| is_base(object))
            .map(|(at, object)| (key(object), at))
            .collect();
        let has_base =
            |object: &Object| is_addition(object) && object.errors.is_empty() && bases.contains_key(&key(object));
        for addition in Vec::from_iter(self.objects.iter().filter(|object| has_base(object)).cloned()) {
            match (&mut self.objects[bases[&key(&addition)]].body, addition.body) {
                (Body::Node { node, .. }, Body::Node { node: more, .. }) => {
                    node.labels.retain(|label| more.labels.iter().all(|new| new.key != label.key));
                    node.labels.extend(more.labels);
                    if !more.taints.is_empty() {
                        node.taints = more.taints;
                    }
                    if more.cordon.is_some() {
                        (node.schedulable, node.cordon) = (more.schedulable, more.cordon);
                    }
                }
                (
                    Body::Namespace { labels, selector, is_openshift },
                    Body::Namespace { labels: more, selector: new, is_openshift: is_new_openshift },
                ) => {
                    labels.retain(|(key, _)| more.iter().all(|(new, _)| new != key));
                    labels.extend(more);
                    labels.sort();
                    if new.is_some() {
                        (*selector, *is_openshift) = (new, is_new_openshift);
                    }
                }
                _ => {}
            }
        }
        self.objects.retain(|object| !has_base(object));
    }

    /// A warning for each manifest of a workload that a later one replaces.
    pub fn repeats(&self) -> Vec<Finding> {
        let is_manifest = |object: &&Object| {
            (object.controller().is_some() || matches!(object.body, Body::Custom))
                && !(object.is_live || object.is_generated || object.owner.is_some() || object.maker.is_some())
        };
        let mut seen = HashMap::default();
        let repeat = |object: &Object| {
            let earlier = seen
                .insert((object.full_kind(), object.namespace.clone(), object.name.name.clone()), object.name.span)?;
            let finding = Finding::warning(
                Rule::NotRead,
                format!("{} {} is given twice, and only the last is checked", object.kind, object.name.name),
            );
            Some(
                finding
                    .at(earlier, "this one is replaced")
                    .at(object.name.span, "by this one")
                    .help("if they are for two clusters, check each alone"),
            )
        };
        self.objects.iter().filter(is_manifest).filter_map(repeat).collect()
    }
}
