//! The Secrets and ConfigMaps that a kustomization generates, as far as an operator's profile reads them.

use std::path::Path;

use super::{beside, list};
use crate::kube::Object;
use crate::operator::mapping;
use crate::source::{Failure, Sources, Span, Value};

fn literals(generator: &Value) -> impl Iterator<Item = (&str, Option<Value>)> {
    list(generator, "literals").iter().filter_map(|literal| {
        let (key, value) = literal.as_str()?.split_once('=')?;
        Some((key, Some(Value::text(value.trim_matches(['"', '\'']), literal.span))))
    })
}

fn object(generator: &Value, kind: &str, section: &str, data: Value) -> Option<Object> {
    Object::read(&mapping([("metadata", Some(generator.clone())), (section, Some(data))]), "v1", kind)
}

/// None if some of its keys are in files, which are opened only where they may be a chart's values.
pub fn secret(
    sources: &mut Sources,
    folder: &Path,
    generator: &Value,
    holds_values: bool,
) -> Result<Option<Object>, Failure> {
    let is_whole = ["files", "envs", "env"].iter().all(|key| generator.get(key).is_none());
    if !is_whole && !holds_values {
        return Ok(None);
    }
    Ok(object(generator, "Secret", "stringData", data(sources, folder, generator)?))
}

pub fn config_map(sources: &mut Sources, folder: &Path, generator: &Value) -> Result<Option<Object>, Failure> {
    Ok(object(generator, "ConfigMap", "data", data(sources, folder, generator)?))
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
