//! Which lists a patch is merged into, and by which keys of their items.

use foldhash::HashMap;

use super::fields::{BUILT_IN, Gvk};
use super::resource::Id;
use crate::source::Value;

/// What is known of one place in an object.
#[derive(Clone, Copy)]
pub enum Schema<'a> {
    Nothing,
    /// In Kubernetes' own kinds, a list is told by its name alone.
    BuiltIn {
        lists: &'static HashMap<String, Vec<String>>,
        keys: Option<&'static [String]>,
    },
    OpenApi {
        definitions: &'a Value,
        own: &'a Value,
    },
}

impl<'a> Schema<'a> {
    /// `definitions` are those of a kustomization's `openapi`.
    pub fn of(id: &Id, definitions: Option<&'a Value>) -> Self {
        let Some(definitions) = definitions else {
            let known = BUILT_IN.merged_lists.iter().find(|row| row.of.iter().any(|gvk| gvk.has(id)));
            return known.map_or(Self::Nothing, |row| Self::BuiltIn { lists: &row.lists, keys: None });
        };
        let is_its_own =
            |own: &&Value| own.list("x-kubernetes-group-version-kind").iter().any(|it| Gvk::read(it).has(id));
        let own = definitions.entries().map(|entry| &entry.value).find(is_its_own);
        own.map_or(Self::Nothing, |own| Self::OpenApi { definitions, own })
    }

    pub fn field(self, key: &str) -> Self {
        match self {
            Self::BuiltIn { lists, .. } => Self::BuiltIn { lists, keys: lists.get(key).map(Vec::as_slice) },
            _ => self.below(&["properties", key]),
        }
    }

    pub fn item(self) -> Self {
        match self {
            Self::BuiltIn { lists, .. } => Self::BuiltIn { lists, keys: None },
            _ => self.below(&["items"]),
        }
    }

    fn below(self, path: &[&str]) -> Self {
        let Self::OpenApi { definitions, own } = self else { return Self::Nothing };
        let referred = own.text_at(&["$ref"]).strip_prefix("#/definitions/").and_then(|name| definitions.get(name));
        referred.unwrap_or(own).at(path).map_or(Self::Nothing, |own| Self::OpenApi { definitions, own })
    }

    /// None for a list that is replaced, and empty for one of scalars that is merged.
    pub fn keys(self) -> Option<Vec<&'a str>> {
        match self {
            Self::Nothing => None,
            Self::BuiltIn { keys, .. } => Some(keys?.iter().map(String::as_str).collect()),
            Self::OpenApi { own, .. } => {
                own.text_at(&["x-kubernetes-patch-strategy"]).split(',').find(|it| *it == "merge")?;
                let keys = own.get("x-kubernetes-list-map-keys").or(own.get("x-kubernetes-patch-merge-key"));
                Some(keys.into_iter().flat_map(Value::items_or_itself).filter_map(Value::as_str).collect())
            }
        }
    }
}
