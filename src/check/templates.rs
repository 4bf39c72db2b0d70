//! Puts the objects of a target's templates in the place of their stand-ins, once its inventory has been read.

use std::sync::Arc;

use foldhash::HashSet;

use super::contents::Contents;
use super::reader::{DEFINITION, Reader};
use crate::ansible::{HostId, Resolver, UNKNOWN_MARK};
use crate::kube::{Object, Objects, Unread};
use crate::render::jinja::{self, Filled};
use crate::source::{Failure, FileKind, Sources, Unknown};

/// Without `variables`, the stand-ins stay.
pub fn replace_stand_ins(
    reader: &mut Reader,
    contents: &mut Contents,
    variables: Option<(&Arc<Resolver>, HostId)>,
) -> Result<Vec<Filled>, Failure> {
    let Some((resolver, host)) = variables else {
        contents.objects.omissions.is_partial |= !contents.templates.is_empty();
        return Ok(Vec::new());
    };
    // A template may leave a label unknown by which a running pod selects others.
    if !contents.templates.is_empty() {
        contents.stop_sharing();
    }
    let mut all_filled = Vec::new();
    for &template in &contents.templates {
        let objects = match jinja::fill(reader.sources, template, resolver, host) {
            Ok(filled) => {
                let objects = reader.filled(&filled)?;
                all_filled.push(filled);
                objects
            }
            Err(why) => {
                let mut objects = Objects::default();
                objects.add_unread(Unread::Template.object(&reader.sources[template].name, why));
                objects
            }
        };
        let list = &mut contents.objects.list;
        if let Some(stand_in) = list.iter().position(|object| object.file == Some(template)) {
            list.splice(stand_in..=stand_in, objects.list);
        }
        contents.objects.omissions.append(objects.omissions);
    }
    mark_what_selects_unknown_labels(&mut contents.objects.list);
    Ok(all_filled)
}

/// A label of pods that is unknown has only a stand-in, which serves as long as nothing selects pods by it.
fn mark_what_selects_unknown_labels(objects: &mut [Object]) {
    let labels = objects.iter().filter_map(Object::controller).flat_map(|controller| &controller.template.pod.labels);
    let unknown: HashSet<_> =
        labels.filter(|(_, value)| value.contains(UNKNOWN_MARK)).map(|(key, _)| key.clone()).collect();
    for object in objects {
        let mut requirements = object.controller().into_iter().flat_map(|it| it.template.pod.selectors().flatten());
        if let Some(requirement) = requirements.find(|requirement| unknown.contains(&requirement.key)) {
            let reason = format!("it selects pods by the label `{}`, which a template leaves unknown", requirement.key);
            let why = Unknown::new(reason, requirement.span).remedy("give that label's variable with -e");
            drop(requirements);
            object.unverified.get_or_insert(why.into());
        }
    }
}

/// A task's `definition` is what will be applied, so it replaces the same object in the target's files.
pub fn drop_what_the_definition_replaces(sources: &Sources, objects: &mut Vec<Object>) {
    let is_defined = |object: &Object| {
        object.file.is_some_and(|file| sources[file].kind == FileKind::Flag && sources[file].name == DEFINITION)
    };
    let identity = |object: &Object| (object.kind.clone(), object.namespace.clone(), object.name.name.clone());
    let defined: HashSet<_> = objects.iter().filter(|object| is_defined(object)).map(identity).collect();
    objects.retain(|object| object.is_live || is_defined(object) || !defined.contains(&identity(object)));
}
