//! The Secrets and ConfigMaps that a kustomization generates, as far as an operator's profile reads them.

use std::path::Path;

use super::{beside, list};
use crate::kube::Document;
use crate::model::Kind;
use crate::source::{Failure, Sources, Span, Value, mapping};

fn literals(generator: &Value) -> impl Iterator<Item = (&str, Option<Value>)> {
    list(generator, "literals").iter().filter_map(|literal| {
        let (key, value) = literal.as_str()?.split_once('=')?;
        Some((key, Some(Value::text(value.trim_matches(['"', '\'']), literal.span))))
    })
}

pub fn add(
    sources: &mut Sources,
    folder: &Path,
    kustomization: &Value,
    documents: &mut Vec<Document>,
) -> Result<(), Failure> {
    // A Secret's files are opened only where they may be a chart's values.
    let may_hold_values = documents.iter().any(Document::is_helm_release);
    for generator in list(kustomization, "secretGenerator") {
        let has_files = ["files", "envs", "env"].iter().any(|key| generator.get(key).is_some());
        if may_hold_values || !has_files {
            documents.push(document(generator, Kind::Secret, "stringData", data(sources, folder, generator)?));
        }
    }
    for generator in list(kustomization, "configMapGenerator") {
        documents.push(document(generator, Kind::ConfigMap, "data", data(sources, folder, generator)?));
    }
    Ok(())
}

fn document(generator: &Value, kind: Kind, section: &str, data: Value) -> Document {
    Document::new(mapping([("metadata", Some(generator.clone())), (section, Some(data))]), "v1", kind.as_ref())
}

/// Of its files, only those that it keeps as YAML are read.
fn data(sources: &mut Sources, folder: &Path, generator: &Value) -> Result<Value, Failure> {
    let mut data: Vec<_> = literals(generator).collect();
    for entry in list(generator, "files").iter().filter_map(Value::as_str) {
        let (key, name) = entry.split_once('=').unwrap_or((entry.rsplit('/').next().unwrap_or(entry), entry));
        let path = beside(&sources.disk, folder, name);
        if key.ends_with(".yaml") && sources.disk.is_file(&path) {
            let file = sources.read(&path)?;
            let text = &sources[file].text;
            data.push((key, Some(Value::text(text, Span::new(file, 0..text.len())))));
        }
    }
    Ok(mapping(data))
}
