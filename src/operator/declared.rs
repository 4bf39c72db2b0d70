//! A profile's `fields`: the paths and types of the fields that a resource may have.

use strum::{EnumString, VariantNames};

use super::expression::{as_map, known_keys, mistake, steps};
use super::profile;
use super::version::Version;
use crate::source::{Data, Entry, Failure, Value};

#[derive(Clone, Copy, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Type {
    Any,
    String,
    Yaml,
    Mapping,
    /// A mapping that has no keys but the declared ones.
    Closed,
    List,
    Number,
    Flag,
}

impl Type {
    fn read(name: &Value) -> Result<Self, Failure> {
        let parsed = name.as_str().unwrap_or_default().parse();
        parsed.map_err(|_| mistake(name, format!("a field's type is one of {}", Self::VARIANTS.join(", "))))
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Self::Any => "anything",
            Self::String => "a string",
            Self::Yaml => "a string that holds YAML",
            Self::Mapping | Self::Closed => "a mapping",
            Self::List => "a list",
            Self::Number => "a number",
            Self::Flag => "true or false",
        }
    }

    pub fn accepts(self, value: &Value) -> bool {
        if value.is_null() {
            return true;
        }
        match self {
            Self::Any => true,
            Self::String | Self::Yaml => matches!(value.data, Data::Text(_)),
            Self::Mapping | Self::Closed => matches!(value.data, Data::Map(_)),
            Self::List => matches!(value.data, Data::List(_)),
            Self::Number => matches!(value.data, Data::Int(_) | Data::Float(_)),
            Self::Flag => matches!(value.data, Data::Bool(_)),
        }
    }
}

pub struct Declared {
    /// The keys that each step allows; `*` is each item of a list, or any key.
    pub steps: Vec<Vec<String>>,
    pub kind: Type,
    pub since: Option<Version>,
}

impl Declared {
    pub fn read(fields: &Value) -> Result<Vec<Self>, Failure> {
        as_map(fields)?.entries().map(Self::read_one).collect()
    }

    /// `path: type`, or `path: {type: …, since: …}`.
    fn read_one(Entry { key, value }: &Entry) -> Result<Self, Failure> {
        if value.as_map().is_some() {
            known_keys(value, &["type", "since"])?;
        }
        let kind = Type::read(value.get("type").unwrap_or(value))?;
        let Some(path) = key.as_str().and_then(steps) else {
            return Err(mistake(key, "this is not a path, such as spec.size"));
        };
        let steps = path.iter().map(|step| step.split('|').map(String::from).collect()).collect();
        let since = value.get("since").map(profile::version).transpose()?;
        Ok(Self { steps, kind, since })
    }

    pub fn keys_at(&self, depth: usize) -> impl Iterator<Item = &str> {
        self.steps.get(depth).into_iter().flatten().map(String::as_str)
    }
}

/// A place in the resource, as the declared fields whose first `depth` steps lead to it.
pub struct Level<'a> {
    pub fields: Vec<&'a Declared>,
    pub depth: usize,
}

impl<'a> Level<'a> {
    pub fn top(fields: &'a [Declared]) -> Self {
        Self { fields: fields.iter().collect(), depth: 0 }
    }

    pub fn under(&self, key: &str) -> Self {
        let mut fields = self.fields.clone();
        fields.retain(|field| field.keys_at(self.depth).any(|step| step == key || step == "*"));
        Self { fields, depth: self.depth + 1 }
    }

    /// The keys that are declared on this level.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().flat_map(|field| field.keys_at(self.depth))
    }

    /// The declarations of this place itself.
    pub fn own_fields(&self) -> impl Iterator<Item = &'a Declared> {
        self.fields.iter().copied().filter(|field| field.steps.len() == self.depth)
    }

    pub fn deeper_fields(&self) -> impl Iterator<Item = &'a Declared> {
        self.fields.iter().copied().filter(|field| field.steps.len() > self.depth)
    }
}
