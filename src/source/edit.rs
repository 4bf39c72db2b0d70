//! Values made from other values, each part of which keeps its place.

use std::sync::Arc;

use super::{Data, Map, Value};

/// A mapping with no place of its own, without the null values.
pub fn mapping<'a>(entries: impl IntoIterator<Item = (&'a str, Option<Value>)>) -> Value {
    let entries = entries.into_iter().filter_map(|(key, value)| Some((Value::text(key, None), value?)));
    Value::new(Data::Map(Arc::new(entries.collect())), None)
}

/// As a strategic merge patch: mappings by key, lists of named items by name, and anything else replaced.
pub fn merged(base: &Value, patch: &Value) -> Value {
    let name = |item: &Value| item.get("name").map(Value::python_str);
    match (&base.data, &patch.data) {
        (_, Data::Null) => base.clone(),
        (Data::Map(old), Data::Map(new)) => {
            let mut map = Map::clone(old);
            for entry in new.entries().filter(|entry| !entry.value.is_null()) {
                let value =
                    old.get(&entry.key.as_key()).map_or_else(|| entry.value.clone(), |old| merged(old, &entry.value));
                map.insert(entry.key.clone(), value);
            }
            Value::new(Data::Map(Arc::new(map)), patch.span.or(base.span))
        }
        (Data::List(old), Data::List(new)) if old.iter().chain(new.iter()).all(|item| name(item).is_some()) => {
            let mut all = old.to_vec();
            for item in new.iter() {
                match all.iter_mut().find(|known| name(known) == name(item)) {
                    Some(known) => *known = merged(known, item),
                    None => all.push(item.clone()),
                }
            }
            patch.with(Data::List(all.into()))
        }
        _ => patch.clone(),
    }
}

impl Value {
    /// The value at the end of a path of keys.
    pub fn at(&self, path: &[&str]) -> Option<&Value> {
        path.iter().try_fold(self, |value, key| value.get(key))
    }

    /// Puts `new` at the end of a path of keys, and makes the mappings on the way that are missing.
    ///
    /// The entry is then placed where `new` is written, unless that is where the old value was.
    pub fn set(&mut self, path: &[&str], new: Value) {
        let Some((key, rest)) = path.split_first() else {
            *self = new;
            return;
        };
        if self.is_null() {
            self.data = Data::Map(Arc::default());
        }
        let Some(map) = self.as_map() else { return };
        let old = map.entry(key);
        let mut value = old.map_or(Value::new(Data::Null, None), |entry| entry.value.clone());
        value.set(rest, new);
        let key = match old {
            Some(entry) if entry.value.span == value.span => entry.key.clone(),
            _ => Value::text(key, None),
        };
        // Of two entries with one key, the later takes the place of the earlier.
        let entries = map.entries().map(|entry| (entry.key.clone(), entry.value.clone())).chain([(key, value)]);
        self.data = Data::Map(Arc::new(entries.collect()));
    }
}
