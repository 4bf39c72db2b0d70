//! Which objects a kustomization may change in a way that bears on placement. No patch is applied.

use std::path::Path;
use std::sync::Arc;

use regex_lite::Regex;

use super::{BUILD_FIRST, beside, list};
use crate::kube::{Document, Object};
use crate::source::{Failure, FileKind, Problem, SourceFile, Sources, Span, Unknown, Value, yaml};

/// Fields that no filter reads, whatever is beneath them.
const IDLE: [&str; 15] = [
    "image",
    "imagePullPolicy",
    "imagePullSecrets",
    "env",
    "envFrom",
    "args",
    "command",
    "annotations",
    "securityContext",
    "serviceAccountName",
    "livenessProbe",
    "readinessProbe",
    "startupProbe",
    "volumeMounts",
    "schedule",
];

/// Fields that only name the object, or lead down to others.
const FRAME: [&str; 9] =
    ["apiVersion", "kind", "metadata", "name", "namespace", "spec", "template", "jobTemplate", "containers"];

fn entries(kustomization: &Value) -> impl Iterator<Item = &Value> {
    ["patches", "patchesStrategicMerge", "patchesJson6902"].into_iter().flat_map(|key| list(kustomization, key))
}

/// The names of the patches that are in files. An entry that is a string may also be a patch itself, or an address.
pub fn file_names(kustomization: &Value) -> impl Iterator<Item = (&str, Span)> {
    let names = entries(kustomization).map(|entry| entry.get("path").unwrap_or(entry));
    names.filter_map(|name| name.as_str().zip(name.span)).filter(|(name, _)| !name.contains([':', '\n']))
}

pub fn mark(
    sources: &mut Sources,
    folder: &Path,
    kustomization: &Value,
    documents: &mut [Document],
) -> Result<(), Failure> {
    for entry in entries(kustomization) {
        let target = entry.get("target");
        let Some(patches) = read(sources, folder, entry)? else {
            mark_each(documents, entry, "a patch", |document| target.is_none_or(|target| is_target(target, document)));
            continue;
        };
        for patch in &patches {
            for document in documents.iter_mut().filter(|document| is_target(target.unwrap_or(patch), document)) {
                document.may_be_completed = true;
            }
            // The annotations of other kinds than workloads can hold a selector or a class.
            let matters = |document: &Document| document.workload_kind().is_none() || !is_idle(patch);
            mark_each(documents, entry, "a patch", |document| {
                is_target(target.unwrap_or(patch), document) && matters(document)
            });
        }
    }
    for entry in list(kustomization, "replacements") {
        mark_each(documents, entry, "a replacement", |document| may_replace_in(entry, document));
    }
    for entry in list(kustomization, "transformers") {
        mark_each(documents, entry, "a transformer", |_| true);
    }
    let reaches_pods = |entry: &&Value| {
        ["includeSelectors", "includeTemplates", "fields"]
            .iter()
            .any(|key| entry.get(key).is_some_and(Value::is_truthy))
    };
    let labels = list(kustomization, "labels").iter().filter(reaches_pods);
    for entry in kustomization.get("commonLabels").into_iter().chain(labels) {
        mark_each(documents, entry, "a label that is added to its pods and their selectors", selects_pods);
        for document in documents.iter_mut() {
            document.may_be_completed = true;
        }
    }
    Ok(())
}

/// Says of each document that the entry `reaches` that `what` may change it.
pub fn mark_each(documents: &mut [Document], entry: &Value, what: &str, reaches: impl Fn(&Document) -> bool) {
    let why = Arc::new(Unknown::new(format!("{what} may change it"), entry.span).remedy(BUILD_FIRST));
    for document in documents {
        if document.unverified.is_none() && reaches(document) {
            document.unverified = Some(why.clone());
        }
    }
}

fn selects_pods(document: &Document) -> bool {
    document.workload_kind().is_some()
        && Object::read(document)
            .is_some_and(|object| object.controller().is_some_and(|own| own.template.pod.selects_pods()))
}

fn may_replace_in(replacement: &Value, document: &Document) -> bool {
    let targets = list(replacement, "targets");
    let matters = |target: &Value| list(target, "fieldPaths").iter().any(|path| !is_idle_path(&path.python_str()));
    let selects = |target: &Value| target.get("select").is_none_or(|select| is_target(select, document));
    targets.is_empty() || targets.iter().any(|target| matters(target) && selects(target))
}

/// None if the patch cannot be read.
fn read(sources: &mut Sources, folder: &Path, entry: &Value) -> Result<Option<Vec<Value>>, Failure> {
    let Some(text) = entry.get("patch").or(entry.get("path")).unwrap_or(entry).as_str() else { return Ok(None) };
    let path = beside(&sources.disk, folder, text);
    let source = if sources.disk.is_file(&path) {
        sources.disk.read(&path)?
    } else {
        SourceFile::new("", text.as_bytes(), FileKind::Flag)
    };
    let (file, mut documents) = (sources.add(source), Vec::new());
    match yaml::each_object_as(yaml::Dialect::Kustomize, sources, file, &mut |document| {
        documents.extend((!document.is_null()).then(|| document.clone()))
    }) {
        Err(Problem::Failed(failure)) => Err(failure),
        outcome => {
            Ok((outcome.is_ok() && documents.iter().all(|document| document.as_str().is_none())).then_some(documents))
        }
    }
}

/// `target` is a selector with `kind` and `name` as patterns, or a patch that names its object.
fn is_target(target: &Value, document: &Document) -> bool {
    let matches = |pattern: Option<&Value>, text: &str| {
        let pattern = pattern.and_then(Value::as_str).and_then(|pattern| Regex::new(&format!("^(?:{pattern})$")).ok());
        pattern.is_none_or(|pattern| pattern.is_match(text))
    };
    matches(target.get("kind"), &document.kind)
        && document.was_named(|name| matches(target.get("metadata").unwrap_or(target).get("name"), name))
}

fn is_idle_path(path: &str) -> bool {
    path.split(['/', '.']).any(|step| IDLE.contains(&step))
}

fn is_idle(patch: &Value) -> bool {
    if let Some(path) = patch.get("op").and(patch.get("path")) {
        return is_idle_path(&path.python_str());
    }
    let is_idle_entry = |entry: &crate::source::Entry| {
        let key = entry.key.as_key();
        IDLE.contains(&&*key) || (FRAME.contains(&&*key) && is_idle(&entry.value))
    };
    !patch.is_null()
        && patch.as_map().is_none_or(|map| map.entries().all(is_idle_entry))
        && patch.as_list().is_none_or(|items| items.iter().all(is_idle))
}
