//! An object in a build, with every name that it has had.

use std::fmt;
use std::sync::Arc;

use super::fields::is_cluster_wide;
use super::shared_pairs::SharedPair;
use crate::source::{Data, Span, Text, Unknown, Value};

#[derive(Clone)]
pub struct Resource {
    pub value: Value,
    /// The oldest first.
    pub former_ids: Vec<Id>,
    pub prefixes: Vec<Text>,
    pub suffixes: Vec<Text>,
    pub is_generated: bool,
    /// A place in its file, or in the settings that generate it.
    pub origin: Option<Span>,
    pub needs_hash: bool,
    /// A chart has been given the namespace, and has put it where it belongs.
    pub keeps_its_namespace: bool,
    pub shared_pairs: Vec<SharedPair>,
    /// The names of the `vars` that read it.
    pub vars: Vec<Text>,
    /// Why something that is not applied may change it.
    pub unverified: Option<Arc<Unknown>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Id {
    pub api_version: Text,
    pub kind: Text,
    pub name: Text,
    /// None for a kind that has none, and `default` for an object that names none.
    pub namespace: Option<Text>,
}

impl Id {
    pub fn new(api_version: Text, kind: Text, name: Text, namespace: Text) -> Self {
        let is_namespaced = !is_cluster_wide(&api_version, &kind);
        let namespace = is_namespaced.then(|| if namespace.is_empty() { "default".into() } else { namespace });
        Self { api_version, kind, name, namespace }
    }

    pub fn of(object: &Value) -> Self {
        let text = |path: &[&str]| object.at(path).filter(|it| !it.is_null()).map(Value::as_key).unwrap_or_default();
        Self::new(text(&["apiVersion"]), text(&["kind"]), text(&["metadata", "name"]), text(&["metadata", "namespace"]))
    }

    pub fn group_and_version(&self) -> (&str, &str) {
        self.api_version.split_once('/').unwrap_or(("", &self.api_version))
    }
}

impl fmt::Display for Id {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let shown = |text: &str| Value::text(text, None).shown();
        write!(out, "{} `{}`", shown(&self.kind), shown(&self.name))?;
        match self.namespace.as_deref() {
            None | Some("default") => Ok(()),
            Some(namespace) => write!(out, " in `{}`", shown(namespace)),
        }
    }
}

impl Resource {
    pub fn new(value: Value) -> Self {
        Self {
            origin: value.span,
            value,
            former_ids: Vec::new(),
            prefixes: Vec::new(),
            suffixes: Vec::new(),
            is_generated: false,
            needs_hash: false,
            keeps_its_namespace: false,
            shared_pairs: Vec::new(),
            vars: Vec::new(),
            unverified: None,
        }
    }

    pub fn id(&self) -> Id {
        Id::of(&self.value)
    }

    pub fn first_id(&self) -> Id {
        self.former_ids.first().cloned().unwrap_or_else(|| self.id())
    }

    pub fn has_had(&self, test: impl Fn(&Id) -> bool) -> bool {
        self.former_ids.iter().any(&test) || test(&self.id())
    }

    /// To be called before a change of its name, namespace or kind.
    pub fn remember_id(&mut self) {
        let id = self.id();
        if self.former_ids.last() != Some(&id) {
            self.former_ids.push(id);
        }
    }

    /// The name keeps its place, since that is where a reader looks for the object.
    pub fn rename(&mut self, name: &str) {
        let old = self.value.at(&["metadata", "name"]).and_then(|old| old.span);
        self.value.set(&["metadata", "name"], Value::new(Data::Text(name.into()), old));
    }
}
