//! Both kinds of patch, and the objects that each reaches.

use serde::de::IgnoredAny;

use super::gathered::Gathered;
use super::loader::{Folder, Loader, objects_among};
use super::merge::merge;
use super::merge_keys::Schema;
use super::resource::{Id, Resource};
use super::scalars;
use super::selector::Selector;
use crate::source::yaml::Dialect;
use crate::source::{Failure, Problem, Refusal, Sources, Span, Value, embedded_yaml, limits, mapping, patch};

enum Patch {
    Merges(Vec<Value>),
    Operations(Value),
}

/// The list of a kustomization that a patch is in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Listed {
    InPatches,
    InJson6902,
}

pub fn apply(
    loader: &mut Loader,
    folder: &Folder,
    entry: &Value,
    listed: Listed,
    gathered: &mut Gathered,
) -> Result<(), Problem> {
    let target = entry.get("target").map(Selector::read).transpose()?;
    let Some(patch) = read(loader, folder, entry, listed, gathered)? else {
        gathered.mark_unverified(entry, "a patch that is not read", |it| {
            target.as_ref().is_none_or(|target| target.targets(it))
        });
        return Ok(());
    };
    let sources = &*loader.sources;
    match (patch, target) {
        (Patch::Operations(_), None) => Err(entry.refusal_at_start("a JSON patch needs a `target`").into()),
        (Patch::Operations(operations), Some(target)) => {
            let all = operations.as_list().unwrap_or_default();
            if all.len() > limits::PATCH_OPERATIONS {
                let message = format!("this patch is over the limit of {} operations", limits::PATCH_OPERATIONS);
                return Err(Failure::at(operations.span.map(Span::start), message).into());
            }
            let resources = gathered.resources.iter().enumerate();
            let reached: Vec<_> = resources.filter(|(_, it)| target.targets(it)).map(|(at, _)| at).collect();
            gathered.count_steps(all, reached.len())?;
            for position in reached {
                operate(&mut gathered.resources[position], all)?;
            }
            Ok(())
        }
        (Patch::Merges(patches), None) => {
            count_further_documents(&patches, gathered)?;
            for patch in &patches {
                merge_into_its_object(sources, patch, entry.get("options"), gathered)?;
            }
            Ok(())
        }
        (Patch::Merges(patches), Some(target)) => match &patches[..] {
            [] => Ok(()),
            [patch] => {
                let patch = with_metadata_as_strings(sources, patch);
                merge_into(sources, &patch, entry.get("options"), gathered, |_, resource| target.targets(resource))?;
                Ok(())
            }
            [_, second, ..] => {
                let refusal = second.refusal_at_start("a patch that has a `target` must be one document");
                Err(refusal.help("give each document an entry of its own").into())
            }
        },
    }
}

/// An entry of `patchesStrategicMerge`: a file's name, or the patches themselves.
pub fn apply_merges(
    loader: &mut Loader,
    folder: &Folder,
    entry: &Value,
    gathered: &mut Gathered,
) -> Result<(), Problem> {
    let patches = match loader.inline_objects(entry)? {
        Some(patches) => patches,
        None => {
            let Some(file) = loader.find(folder, entry, entry.as_str().unwrap_or_default(), gathered)? else {
                gathered.mark_unverified(entry, "a patch that is not read", |_| true);
                return Ok(());
            };
            let file = loader.sources.read_once(&file.shown)?;
            objects_among(loader.documents(file, Dialect::Kustomize)?)?
        }
    };
    count_further_documents(&patches, gathered)?;
    for patch in &patches {
        merge_into_its_object(loader.sources, &with_metadata_as_strings(loader.sources, patch), None, gathered)?;
    }
    Ok(())
}

/// The first has been counted as its entry.
fn count_further_documents(patches: &[Value], gathered: &mut Gathered) -> Result<(), Failure> {
    gathered.count_passes(patches.get(1..).unwrap_or_default())
}

/// None if it cannot be read here.
fn read(
    loader: &mut Loader,
    folder: &Folder,
    entry: &Value,
    listed: Listed,
    gathered: &mut Gathered,
) -> Result<Option<Patch>, Problem> {
    let file = match (entry.given("patch"), entry.given("path")) {
        (Some(text), None) if text.known().is_err() => return Ok(None),
        (Some(_), None) => None,
        (None, Some(path)) => match loader.find(folder, path, path.as_str().unwrap_or_default(), gathered)? {
            Some(file) => Some(loader.sources.read_once(&file.shown)?),
            None => return Ok(None),
        },
        _ => return Err(entry.refusal_at_start("a patch needs either a `path` or a `patch`").into()),
    };
    let parse = |dialect| match (file, entry.given("patch")) {
        (Some(file), _) => loader.documents(file, dialect),
        (None, text) => text.map_or(Ok(Vec::new()), |text| embedded_yaml::documents_as(dialect, loader.sources, text)),
    };
    let documents = parse(Dialect::Kustomize)?;
    let operations = documents.first().filter(|first| first.as_list().is_some());
    if listed == Listed::InJson6902 && !operations.is_some_and(Value::is_truthy) {
        let refusal = entry.refusal_at_start("this patch has no list of operations");
        return Err(refusal.help("remove it, or list it under `patches`").into());
    }
    if let Some(operations) = operations {
        // kustomize takes a text whose very first byte is `[` for JSON. It trims only an inline one of `patches`.
        let text = match file.map(|file| &loader.sources[file]) {
            Some(file) if file.mark.is_empty() => &file.text,
            Some(_) => "",
            None if listed == Listed::InPatches => entry.text_at(&["patch"]).trim(),
            None => entry.text_at(&["patch"]),
        };
        if text.starts_with('[') && serde_json::from_str::<IgnoredAny>(text).is_err() {
            let refusal = operations.refusal_at_start("a patch that starts with `[` must be JSON, and this is not");
            return Err(refusal.help("quote each string, and remove comments and any comma before a bracket").into());
        }
        // Operations go through the older go-yaml, in which a bare `yes` is a boolean.
        return Ok(parse(Dialect::Lenient)?.into_iter().next().map(Patch::Operations));
    }
    Ok(Some(Patch::Merges(objects_among(documents)?)))
}

fn operate(resource: &mut Resource, operations: &[Value]) -> Result<(), Problem> {
    resource.remember_id();
    resource.shared_pairs.clear();
    // kustomize has just noted the id among the annotations, so an operation finds those there.
    if resource.value.at(&["metadata", "annotations"]).is_none_or(Value::is_null) {
        resource.value.set(&["metadata", "annotations"], mapping([]));
    }
    for operation in operations {
        if let Some(objection) = patch::objection(&resource.value, operation) {
            // What has not been applied may be what the operation needs.
            if resource.unverified.is_some() {
                continue;
            }
            let refusal = operation
                .get("path")
                .unwrap_or(operation)
                .refusal(format!("this operation cannot be applied to the {}: {objection}", resource.id()));
            return Err(refusal.help("add each level that is missing first, and write a `/` in a key as `~1`").into());
        }
        patch::operate_in_place(&mut resource.value, operation);
        if operation.get("from").is_some() {
            keep_within_limits(&resource.value, operation)?;
        }
    }
    Ok(())
}

/// A copy of an object's own part doubles it, at no cost until something walks through it.
pub fn keep_within_limits(object: &Value, cause: &Value) -> Result<(), Failure> {
    fn fits(value: &Value, levels: usize, left: &mut usize) -> bool {
        *left = left.saturating_sub(1 + value.as_str().map_or(0, str::len));
        let mut parts = value.entries().map(|entry| &entry.value).chain(value.as_list().unwrap_or_default());
        *left > 0 && levels > 0 && parts.all(|part| fits(part, levels - 1, left))
    }
    let (most, deepest) = (limits::COPIED_VALUES, limits::NESTING);
    if fits(object, deepest, &mut { most }) {
        return Ok(());
    }
    let message = format!("this takes an object over the limit of {} MiB, {deepest} levels deep", most >> 20);
    Err(Failure::at(cause.span.map(|span| span.start()), message))
}

/// kustomize copies a patch's labels and annotations as text before it aims the patch at an object.
fn with_metadata_as_strings(sources: &Sources, patch: &Value) -> Value {
    let mut patch = patch.clone();
    for path in [["metadata", "labels"], ["metadata", "annotations"]] {
        match patch.at(&path) {
            Some(pairs) if pairs.as_map().is_some() && pairs.is_truthy() => {
                patch.set(&path, pairs.map_parts(&mut |part| scalars::as_string(sources, part)));
            }
            _ => patch.unset(&path),
        }
    }
    patch
}

fn merge_into_its_object(
    sources: &Sources,
    patch: &Value,
    options: Option<&Value>,
    gathered: &mut Gathered,
) -> Result<(), Refusal> {
    let wanted = Id::of(patch);
    let name = patch.at(&["metadata", "name"]).unwrap_or(patch);
    let resources = gathered.resources.iter().enumerate();
    let found: Vec<_> = resources.filter(|(_, it)| it.has_had(|id| *id == wanted)).map(|(at, _)| at).collect();
    match found[..] {
        [only] => merge_into(sources, patch, options, gathered, |position, _| position == only),
        [] => {
            let is_a_namesake = |id: &Id| id.kind == wanted.kind && id.name == wanted.name;
            let help = match gathered.resources.iter().find(|it| it.has_had(is_a_namesake)).map(Resource::id) {
                Some(near) if near.api_version != wanted.api_version => {
                    format!("that object's `apiVersion` is {}", near.api_version)
                }
                Some(near) => format!("give the patch the namespace of the {near}"),
                None => "name an object of this kustomization's resources, without its own prefix or suffix".to_owned(),
            };
            gathered.refuse_if_all_is_read(
                name.refusal(format!("this patch is for the {wanted}, which the build does not have")).help(help),
            )
        }
        _ => Err(name.refusal(format!("several objects have been the {wanted}")).help("use the name that it has now")),
    }
}

fn merge_into(
    sources: &Sources,
    patch: &Value,
    options: Option<&Value>,
    gathered: &mut Gathered,
    reaches: impl Fn(usize, &Resource) -> bool,
) -> Result<(), Refusal> {
    let allows = |option| options.is_some_and(|options| options.is_on(option));
    let (renames, changes_kind) = (allows("allowNameChange"), allows("allowKindChange"));
    let identity: [&[&str]; 4] = [&["apiVersion"], &["kind"], &["metadata", "name"], &["metadata", "namespace"]];
    let mut patch = patch.clone();
    patch.unset(&["apiVersion"]);
    patch.unset(&["metadata", "namespace"]);
    if !changes_kind {
        patch.unset(&["kind"]);
    }
    if !renames {
        patch.unset(&["metadata", "name"]);
    }
    for (position, mut resource) in std::mem::take(&mut gathered.resources).into_iter().enumerate() {
        if reaches(position, &resource) {
            if renames || changes_kind {
                resource.remember_id();
            }
            let schema = Schema::of(&resource.id(), gathered.definitions.as_ref());
            let Some(mut merged) = merge(sources, Some(&resource.value), Some(&patch), schema)? else { continue };
            // A patch that replaces the whole object leaves it its identity.
            for path in identity {
                if let (None, Some(old)) = (merged.at(path), resource.value.at(path)) {
                    merged.set(path, old.clone());
                }
            }
            resource.value = merged;
            resource.spread_changes();
        }
        gathered.resources.push(resource);
    }
    if renames { gathered.refuse_duplicates(patch.at(&["metadata", "name"]).unwrap_or(&patch)) } else { Ok(()) }
}
