//! A profile's operations on mappings, lists and text.

use std::sync::Arc;

use indexmap::IndexMap;
use regex_lite::Regex;

use super::evaluate::{items, null};
use crate::source::{Data, Text, Value, list, mapping, merged, patch};

/// Each entry of a mapping, as its `key` and its `value`.
pub fn entries(value: &Value) -> Value {
    list(value.entries().map(|it| mapping([("key", Some(it.key.clone())), ("value", Some(it.value.clone()))])))
}

/// The reverse of `entries`.
pub fn from_entries(entries: &Value) -> Value {
    let entries = items(entries);
    let pairs = entries.iter().filter_map(|entry| Some((entry.get("key")?.clone(), entry.get("value")?.clone())));
    Value::new(Data::Map(Arc::new(pairs.collect())), None)
}

pub fn without(value: &Value, keys: &Value) -> Value {
    let Some(map) = value.as_map() else { return value.clone() };
    let keys: Vec<_> = items(keys).iter().map(Value::as_key).collect();
    let kept = map.entries().filter(|entry| !keys.contains(&entry.key.as_key()));
    value.with(Data::Map(Arc::new(kept.map(|entry| (entry.key.clone(), entry.value.clone())).collect())))
}

/// Items that agree in the key are merged, as a strategic merge patch does it, and the others are kept in order.
pub fn merge_by(key: &Value, lists: &Value) -> Value {
    let key = key.as_key();
    let mut by_key = IndexMap::<_, Value>::new();
    for (position, item) in items(lists).iter().enumerate() {
        let identity = item.get(&key).map(Value::as_key).ok_or(position);
        by_key.entry(identity).and_modify(|known| *known = merged(known, item)).or_insert_with(|| item.clone());
    }
    list(by_key.into_values())
}

/// Applies a list of JSON operations.
pub fn patched(base: &Value, operations: &Value) -> Value {
    items(operations).iter().fold(base.clone(), |base, operation| patch::operate(&base, operation))
}

pub fn sorted(values: &Value) -> Value {
    let mut values = items(values).to_vec();
    values.sort_by_key(Value::as_key);
    values.dedup_by_key(|value| value.as_key());
    list(values)
}

fn as_text(value: &Value) -> Option<Text> {
    if matches!(value.data, Data::Null | Data::List(_) | Data::Map(_) | Data::Unknown(_)) {
        None
    } else {
        Some(value.as_key())
    }
}

/// The whole match and then each group, or null. A group that takes no part is empty.
pub fn matched(text: &Value, pattern: &Value) -> Value {
    let (Some(own), Ok(pattern)) = (as_text(text), Regex::new(&pattern.as_key())) else { return null() };
    let Some(groups) = pattern.captures(&own) else { return null() };
    list(groups.iter().map(|group| text.with(Data::Text(group.map_or("", |it| it.as_str()).into()))))
}

pub fn split(text: &Value, separator: &Value) -> Value {
    let (Some(own), Some(separator)) = (as_text(text), as_text(separator)) else { return null() };
    let parts = own.split(&*separator).map(str::trim).filter(|part| !part.is_empty());
    list(parts.map(|part| text.with(Data::Text(part.into()))))
}

pub fn join(parts: &Value, separator: &Value) -> Value {
    let parts = items(parts);
    let texts: Vec<_> = parts.iter().filter_map(as_text).collect();
    Value::text(&texts.join(&separator.as_key()), parts.iter().find_map(|part| part.span))
}

pub fn lower(text: &Value) -> Value {
    as_text(text).map_or_else(|| text.clone(), |own| text.with(Data::Text(own.to_lowercase().into())))
}
