//! A release's values: their files, and how a later one is laid over an earlier.

mod set;

use std::path::Path;

pub use set::{set, split, typed};

use crate::source::{Entry, Failure, FileId, Problem, Sources, Text, Value, embedded_yaml, mapping, yaml};

pub type Keys = Vec<Text>;

pub fn none() -> Value {
    mapping([])
}

/// Mappings are merged, and all else is replaced. A null stays, since it deletes one of the chart's defaults.
pub fn merged(earlier: &Value, later: &Value) -> Value {
    let mut all = earlier.clone();
    let Some(map) = all.as_map_mut().filter(|_| later.as_map().is_some()) else { return later.clone() };
    for entry in later.entries() {
        let value = map.get(&entry.key.as_key()).map_or(entry.value.clone(), |old| merged(old, &entry.value));
        map.put(entry.key.clone(), value);
    }
    all
}

pub fn of_file(sources: &mut Sources, path: &Path) -> Result<Value, Problem> {
    if path.to_string_lossy().contains("://") {
        return Err(Failure::new("values are not fetched from a URL; download the file, and name that").into());
    }
    let file = sources.read(path)?;
    of_source(sources, file)
}

pub fn of_source(sources: &Sources, file: FileId) -> Result<Value, Problem> {
    joined(&yaml::documents_as(yaml::Dialect::Lenient, sources, file)?)
}

pub fn of_text(sources: &Sources, text: &Value) -> Result<Value, Problem> {
    joined(&embedded_yaml::documents(sources, text)?)
}

fn joined(documents: &[Value]) -> Result<Value, Problem> {
    let mut all = none();
    for document in documents.iter().filter(|document| !document.is_null()) {
        if document.as_map().is_none() {
            return Err(document.refusal_at_start("a chart's values must be a mapping").into());
        }
        all = merged(&all, document);
    }
    Ok(all)
}

/// The outermost entries that are wanted, each with the keys that lead to it.
pub fn outermost(values: &Value, is_wanted: fn(&Entry) -> bool) -> Vec<(Keys, &Entry)> {
    let mut found = Vec::new();
    for entry in values.entries() {
        let key = entry.key.as_key();
        if is_wanted(entry) {
            found.push((vec![key], entry));
        } else {
            for (keys, inner) in outermost(&entry.value, is_wanted) {
                found.push(([vec![key.clone()], keys].concat(), inner));
            }
        }
    }
    found
}

/// Each part that is no mapping, or is an empty one.
pub fn leaves(values: &Value) -> Vec<(Keys, &Value)> {
    let entries = outermost(values, |entry| entry.value.entries().next().is_none());
    entries.into_iter().map(|(keys, entry)| (keys, &entry.value)).collect()
}

pub fn as_path(keys: &[Text]) -> Vec<&str> {
    keys.iter().map(|key| &**key).collect()
}
