//! The values of YAML, JSON and INI files, each with the place where it is written.

mod python;

use std::sync::Arc;

use indexmap::IndexMap;
use serde::ser::{Serialize, Serializer};

use super::Span;
use super::secrets::without_run_on;

pub type Text = Arc<str>;

/// Stands in every output for text that is secret.
pub const HIDDEN: &str = "***";

#[derive(Clone, Debug)]
pub struct Value {
    pub data: Data,
    /// None for an installer's default.
    pub span: Option<Span>,
    /// Decrypted, or made from something that was: compared, but never printed.
    pub secret: bool,
}

#[derive(Clone, Debug)]
pub enum Data {
    Null,
    Bool(bool),
    Int(i128),
    Float(f64),
    Text(Text),
    /// Text that must not be templated.
    Unsafe(Text),
    /// Ciphertext.
    Vault(Text),
    List(Arc<[Value]>),
    Set(Arc<[Value]>),
    Map(Arc<Map>),
    Unknown(Arc<Unknown>),
}

/// Something that cannot be known offline.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Unknown {
    /// A clause that follows "because".
    pub reason: String,
    /// How to supply it.
    pub remedy: Option<String>,
    pub span: Option<Span>,
    /// What unknown text is known to start with.
    pub prefix: String,
    /// Whether no written `,` or `=` follows the prefix, so that only one value is missing.
    pub is_last_value: bool,
    /// It is one of a machine's facts, for want of which an assertion is passed over.
    pub is_a_fact: bool,
    /// The variable that it needs and that the inventory lacks, at which a playbook would stop.
    pub undefined: Option<Text>,
    /// An error already covers it, so it needs no note of its own.
    pub reported: bool,
}

impl Unknown {
    pub fn new(reason: impl Into<String>, span: Option<Span>) -> Self {
        Self { reason: reason.into(), span, ..Self::default() }
    }

    pub fn remedy(self, remedy: impl Into<String>) -> Self {
        Self { remedy: Some(remedy.into()), ..self }
    }

    /// Stands for a setting that an error already covers.
    pub fn reported() -> Arc<Self> {
        Arc::new(Self { reported: true, ..Self::new("one of its settings has an error", None) })
    }
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: Value,
    pub value: Value,
}

impl Entry {
    /// From the key to the end of the value, if the value follows it.
    pub fn span(&self) -> Option<Span> {
        match (self.key.span, self.value.span) {
            (Some(key), Some(value)) if key.file == value.file => Some(key.through(value)),
            (key, value) => key.or(value),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Map {
    entries: IndexMap<Text, Entry, foldhash::fast::RandomState>,
    /// Entries that a repeated key replaced, oldest first.
    pub shadowed: Vec<Entry>,
}

impl Map {
    pub fn with_capacity(entries: usize) -> Self {
        Self { entries: IndexMap::with_capacity_and_hasher(entries, Default::default()), shadowed: Vec::new() }
    }

    pub fn insert(&mut self, key: Value, value: Value) {
        if let Some(replaced) = self.entries.insert(key.as_key(), Entry { key, value }) {
            self.shadowed.push(replaced);
        }
    }

    /// As `insert`, for a value that is meant to take the place of another.
    pub fn put(&mut self, key: Value, value: Value) {
        self.entries.insert(key.as_key(), Entry { key, value });
    }

    pub fn remove(&mut self, key: &str) {
        self.entries.shift_remove(key);
    }

    /// None if the key is missing. An entry whose value now comes from elsewhere is placed there.
    pub fn edit<T>(&mut self, key: &str, change: impl FnOnce(&mut Value) -> T) -> Option<T> {
        let entry = self.entries.get_mut(key)?;
        let was_at = entry.value.span;
        let outcome = change(&mut entry.value);
        if entry.value.span != was_at {
            entry.key.span = None;
        }
        Some(outcome)
    }

    pub fn clear_entries(&mut self) {
        self.entries.clear();
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.entries.get(key).map(|entry| &entry.value)
    }

    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries.get(key)
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }
}

impl FromIterator<(Value, Value)> for Map {
    fn from_iter<I: IntoIterator<Item = (Value, Value)>>(pairs: I) -> Self {
        let entries = pairs.into_iter().map(|(key, value)| (key.as_key(), Entry { key, value }));
        Self { entries: entries.collect(), shadowed: Vec::new() }
    }
}

impl Value {
    pub fn new(data: Data, span: impl Into<Option<Span>>) -> Self {
        Self { data, span: span.into(), secret: false }
    }

    pub fn text(text: &str, span: impl Into<Option<Span>>) -> Self {
        Self::new(Data::Text(text.into()), span)
    }

    /// A value with other data, but the same place and secrecy.
    pub fn with(&self, data: Data) -> Self {
        Self { data, span: self.span, secret: self.secret }
    }

    pub fn as_str(&self) -> Option<&str> {
        match &self.data {
            Data::Text(text) | Data::Unsafe(text) => Some(text),
            _ => None,
        }
    }

    /// A list's items, or any other value as the only one.
    pub fn items_or_itself(&self) -> &[Self] {
        self.as_list().unwrap_or(std::slice::from_ref(self))
    }

    pub fn as_list(&self) -> Option<&[Value]> {
        match &self.data {
            Data::List(items) => Some(items),
            _ => None,
        }
    }

    pub fn as_map(&self) -> Option<&Map> {
        match &self.data {
            Data::Map(map) => Some(map),
            _ => None,
        }
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.as_map()?.get(key)
    }

    /// The items of the list under a key. None if there is no such list.
    pub fn list(&self, key: &str) -> &[Value] {
        self.get(key).and_then(Value::as_list).unwrap_or_default()
    }

    /// None unless it is a mapping.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.as_map().into_iter().flat_map(Map::entries)
    }

    /// The value under a key, unless it is null, false, zero or empty, which Go's programs take for not given.
    pub fn given(&self, key: &str) -> Option<&Value> {
        self.get(key).filter(|value| value.is_truthy())
    }

    /// Whether a switch is on.
    pub fn is_on(&self, key: &str) -> bool {
        self.given(key).is_some()
    }

    /// A field such as a version, which may be written as a number. None if it is absent, null or empty.
    pub fn scalar(&self, key: &str) -> Option<String> {
        self.given(key).map(Self::python_str)
    }

    pub fn is_null(&self) -> bool {
        matches!(self.data, Data::Null)
    }

    pub fn is_collection(&self) -> bool {
        matches!(self.data, Data::Map(_) | Data::List(_))
    }

    /// Whether it is text that something has yet to fill in.
    pub fn is_placeholder(&self) -> bool {
        let is_in_brackets = |text: &str| text.starts_with('<') && text.ends_with('>');
        self.as_str()
            .is_some_and(|text| ["{{", "${", "$("].iter().any(|mark| text.contains(mark)) || is_in_brackets(text))
    }

    /// Whether it is text that SOPS has encrypted.
    pub fn is_encrypted(&self) -> bool {
        self.as_str().is_some_and(|text| text.starts_with("ENC[AES256_GCM,"))
    }

    /// The value itself, unless it is unknown. Its parts may still be.
    pub fn known(&self) -> Result<&Self, Arc<Unknown>> {
        match &self.data {
            Data::Unknown(unknown) => Err(unknown.clone()),
            _ => Ok(self),
        }
    }

    /// Why the value, or the first such part of it, is unknown.
    pub fn first_unknown(&self) -> Option<Arc<Unknown>> {
        let mut first = None;
        self.any(&mut |part| {
            first = part.known().err();
            first.is_some()
        });
        first
    }

    /// The name that a mapping's key has in JSON.
    pub fn as_key(&self) -> Text {
        match &self.data {
            Data::Text(text) => text.clone(),
            Data::Null => "null".into(),
            Data::Bool(flag) => flag.to_string().into(),
            _ => self.python_str().into(),
        }
    }

    pub fn type_name(&self) -> &'static str {
        match self.data {
            Data::Null => "null",
            Data::Bool(_) => "a boolean",
            Data::Int(_) | Data::Float(_) => "a number",
            Data::Text(_) | Data::Unsafe(_) | Data::Vault(_) => "a string",
            Data::List(_) => "a list",
            Data::Set(_) => "a set",
            Data::Map(_) => "a mapping",
            Data::Unknown(_) => "unknown",
        }
    }

    pub fn has_a_secret(&self) -> bool {
        self.any(&mut |part| part.secret)
    }

    /// The value as a name in a message, with anything secret hidden.
    pub fn shown(&self) -> String {
        if self.has_a_secret() { HIDDEN.to_owned() } else { without_run_on(&self.python_str()).into_owned() }
    }

    /// Whether the value or any part of it passes the test.
    pub fn any(&self, test: &mut impl FnMut(&Value) -> bool) -> bool {
        if test(self) {
            return true;
        }
        match &self.data {
            Data::List(items) | Data::Set(items) => items.iter().any(|item| item.any(test)),
            Data::Map(map) => map.entries().any(|entry| entry.key.any(test) || entry.value.any(test)),
            _ => false,
        }
    }

    /// A copy with `change` applied to each item, or to each key and value.
    pub fn map_parts(&self, change: &mut impl FnMut(&Value) -> Value) -> Self {
        self.with(match &self.data {
            Data::List(items) => Data::List(items.iter().map(change).collect()),
            Data::Set(items) => Data::Set(items.iter().map(change).collect()),
            Data::Map(map) => {
                Data::Map(Arc::new(map.entries().map(|entry| (change(&entry.key), change(&entry.value))).collect()))
            }
            other => other.clone(),
        })
    }

    /// A copy in which each scalar that has a reason to be is unknown, and so is a mapping with such a key.
    pub fn with_unknown_parts(&self, reason: &impl Fn(&Value) -> Option<Arc<Unknown>>) -> Self {
        let why = match &self.data {
            Data::Map(map) => map.entries().find_map(|entry| reason(&entry.key)),
            Data::List(_) | Data::Set(_) => None,
            _ => reason(self),
        };
        match why {
            Some(why) => self.with(Data::Unknown(why)),
            None => self.map_parts(&mut |part| part.with_unknown_parts(reason)),
        }
    }

    /// A copy in which every part comes from where `source` does.
    pub fn attributed_to(&self, source: &Value) -> Self {
        source.with(self.map_parts(&mut |part| part.attributed_to(source)).data)
    }
}

/// The JSON that `ansible-inventory` prints.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match &self.data {
            Data::Null | Data::Unknown(_) => out.serialize_unit(),
            Data::Bool(flag) => out.serialize_bool(*flag),
            Data::Int(number) => out.serialize_i128(*number),
            Data::Float(number) => out.serialize_f64(*number),
            Data::Text(text) => out.serialize_str(text),
            Data::Unsafe(text) => out.collect_map([("__ansible_unsafe", text)]),
            Data::Vault(text) => out.collect_map([("__ansible_vault", text)]),
            Data::List(items) | Data::Set(items) => out.collect_seq(items.iter()),
            Data::Map(map) => out.collect_map(map.entries.iter().map(|(key, entry)| (key, &entry.value))),
        }
    }
}

impl From<&serde_json::Value> for Value {
    fn from(json: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        let data = match json {
            Json::Null => Data::Null,
            Json::Bool(flag) => Data::Bool(*flag),
            Json::Number(number) => match number.as_i128() {
                Some(integer) => Data::Int(integer),
                None => Data::Float(number.as_f64().unwrap_or(f64::NAN)),
            },
            Json::String(text) => Data::Text(text.as_str().into()),
            Json::Array(items) => Data::List(items.iter().map(Self::from).collect()),
            Json::Object(map) => {
                Data::Map(Arc::new(map.iter().map(|(key, value)| (Self::text(key, None), value.into())).collect()))
            }
        };
        Self::new(data, None)
    }
}
