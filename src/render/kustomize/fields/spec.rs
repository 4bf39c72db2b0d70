//! A field spec: a path in the objects of some kinds, and how a transformer goes down it.

use std::sync::Arc;

use serde::Deserialize;

use crate::render::kustomize::field_path;
use crate::render::kustomize::resource::Id;
use crate::source::{Data, Value};

/// A group, a version and a kind, of which an empty one is any.
#[derive(Clone, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(from = "String")]
pub struct Gvk {
    group: String,
    version: String,
    kind: String,
}

#[derive(Clone)]
pub struct FieldSpec {
    pub of: Gvk,
    pub path: Arc<[String]>,
    pub creates: bool,
}

/// `group/version/kind`, of which the first parts may be left out.
impl From<String> for Gvk {
    fn from(text: String) -> Self {
        let (rest, kind) = text.rsplit_once('/').unwrap_or(("", &text));
        let (group, version) = rest.rsplit_once('/').unwrap_or(("", rest));
        Self::new(group, version, kind)
    }
}

impl Gvk {
    pub fn new(group: &str, version: &str, kind: &str) -> Self {
        Self { group: group.to_owned(), version: version.to_owned(), kind: kind.to_owned() }
    }

    pub fn read(value: &Value) -> Self {
        Self::new(value.text_at(&["group"]), value.text_at(&["version"]), value.text_at(&["kind"]))
    }

    pub fn has(&self, id: &Id) -> bool {
        if !accepts(&self.kind, &id.kind) {
            return false;
        }
        let (group, version) = id.group_and_version();
        accepts(&self.group, group) && accepts(&self.version, version)
    }

    pub fn names_a_kind(&self) -> bool {
        !self.kind.is_empty()
    }

    pub fn covers(&self, other: &Self) -> bool {
        accepts(&self.group, &other.group) && accepts(&self.version, &other.version) && accepts(&self.kind, &other.kind)
    }
}

fn accepts(wanted: &str, text: &str) -> bool {
    wanted.is_empty() || wanted == text
}

impl FieldSpec {
    pub fn new(path: &str, creates: bool) -> Self {
        Self { of: Gvk::default(), path: field_path::split(path, '/').into(), creates }
    }

    /// Reads a list of `fieldSpecs` that is in shape.
    pub fn read_all(specs: &[Value]) -> Vec<Self> {
        let read =
            |spec: &Value| Self { of: Gvk::read(spec), ..Self::new(spec.text_at(&["path"]), spec.is_on("create")) };
        specs.iter().map(read).collect()
    }

    /// Adds those whose path is new. As in kustomize, one is dropped if a narrower one is there already.
    pub fn merge(specs: &mut Vec<Self>, more: &[Self]) {
        for new in more {
            if !specs.iter().any(|known| new.of.covers(&known.of) && known.path == new.path) {
                specs.push(new.clone());
            }
        }
    }

    pub fn is_at(&self, path: [&str; 2]) -> bool {
        *self.path == path
    }

    /// Gives `set` each value at the path, through any lists on the way. A value that is made for it is null.
    pub fn set(&self, object: &mut Value, set: &mut dyn FnMut(&mut Value)) {
        descend(object, &self.path, self.creates, set);
    }

    /// As `set`, but no value is made.
    pub fn change(&self, object: &mut Value, change: &mut dyn FnMut(&mut Value)) {
        descend(object, &self.path, false, change);
    }
}

fn descend(value: &mut Value, path: &[String], creates: bool, set: &mut dyn FnMut(&mut Value)) {
    let Some((step, rest)) = path.split_first() else { return set(value) };
    for item in value.items_mut() {
        descend(item, path, creates, set);
    }
    let (key, is_a_list) = step.strip_suffix("[]").map_or((&**step, false), |key| (key, true));
    if value.get(key).is_none() {
        if !creates || is_a_list || value.as_map().is_none() {
            return;
        }
        value.set(&[key], Value::new(Data::Null, None));
    }
    let Some(map) = value.as_map_mut() else { return };
    map.edit(key, |part| {
        if part.is_null() && is_a_list {
            part.extend([]);
        } else if part.is_null() && creates && !rest.is_empty() {
            part.data = Data::Map(Arc::default());
        }
        descend(part, rest, creates, set);
    });
}
