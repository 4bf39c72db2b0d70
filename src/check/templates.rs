//! Puts the objects of a target's templates in the place of their stand-ins, once its inventory has been read.

use std::sync::Arc;

use foldhash::HashSet;

use super::contents::Contents;
use super::reader::{DEFINITION, Reader};
use crate::ansible::{HostId, Resolver};
use crate::kube::{Object, Objects, Unread};
use crate::render::jinja::{self, Filled};
use crate::source::{Failure, FileKind, Sources};

/// Without `variables`, the stand-ins stay.
pub fn fill_in(
    reader: &mut Reader,
    contents: &mut Contents,
    variables: Option<(&Arc<Resolver>, HostId)>,
) -> Result<Vec<Filled>, Failure> {
    let Some((resolver, host)) = variables else {
        contents.objects.omissions.is_partial |= !contents.templates.is_empty();
        return Ok(Vec::new());
    };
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
    Ok(all_filled)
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
