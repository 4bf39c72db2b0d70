//! The objects through which a template reads what cannot be handed over as a plain value: unknown values, `groups`,
//! `hostvars`, and the names of a host's variables.

use std::sync::Arc;

use indexmap::IndexSet;
use minijinja::Value as Jinja;
use minijinja::value::{Enumerator, Object, ObjectRepr};

use super::{Route, Scope};
use crate::ansible::template::python::{self, Outcome};
use crate::source::{Data, Text, Unknown, Value};

/// What `hostvars[host].keys()` gives.
#[derive(Debug)]
pub struct VariableNames(Arc<Scope>);

impl VariableNames {
    pub fn of(mapping: &Jinja) -> Option<Self> {
        mapping.downcast_object().map(Self)
    }

    pub fn variables(&self) -> Jinja {
        self.0.as_context()
    }

    /// The names with a prefix, unless a play or a vault may add to them.
    pub fn starting_with(&self, prefix: &str) -> Outcome {
        let resolver = &self.0.resolver;
        let of_a_play = ["ansible_", "discovered_", "group_names", "groups", "inventory_", "omit", "play", "role_"];
        let mut added = of_a_play.into_iter().chain(resolver.facts.iter().map(String::as_str));
        if added.any(|name| name.starts_with(prefix) || prefix.starts_with(name))
            || resolver.inventory.locked_files().next().is_some()
        {
            return python::refuse();
        }
        let names = resolver.inventory.variable_names(self.0.host).into_iter();
        Ok(python::unordered(names.filter(|name| name.starts_with(prefix)).map(Jinja::from).collect()))
    }
}

impl Object for VariableNames {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }
}

/// What a template gets in place of an unknown value.
#[derive(Debug)]
pub struct Placeholder {
    pub why: Arc<Unknown>,
    pub scope: Scope,
}

impl Object for Placeholder {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    /// A choice that is made on it is unknown, even if it is discarded elsewhere.
    fn is_true(self: &Arc<Self>) -> bool {
        self.scope.trace().unknowns.push(self.why.clone());
        false
    }
}

pub fn is_unknown(value: &Jinja) -> bool {
    value.downcast_object_ref::<Placeholder>().is_some()
}

/// Whether to look into the value is to read variables, or parts that may be unknown.
pub fn is_read_by_part(value: &Jinja) -> bool {
    value.downcast_object_ref::<PartlyKnown>().is_some()
        || value.downcast_object_ref::<Scope>().is_some()
        || value.downcast_object_ref::<HostVars>().is_some()
        || value.downcast_object_ref::<Groups>().is_some()
}

/// A list or a mapping that may have unknown parts.
#[derive(Debug)]
pub struct PartlyKnown {
    pub value: Value,
    pub scope: Scope,
}

impl Object for PartlyKnown {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        if self.value.as_map().is_some() { ObjectRepr::Map } else { ObjectRepr::Seq }
    }

    fn get_value(self: &Arc<Self>, key: &Jinja) -> Option<Jinja> {
        let part = match &self.value.data {
            Data::List(items) | Data::Set(items) => items.get(key.as_usize()?)?,
            _ => &self.value.as_map()?.entries().find(|entry| self.scope.part(&entry.key) == *key)?.value,
        };
        Some(self.scope.part(part))
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        match &self.value.data {
            Data::List(items) | Data::Set(items) => Enumerator::Seq(items.len()),
            Data::Map(map) => Enumerator::Values(map.entries().map(|entry| self.scope.part(&entry.key)).collect()),
            _ => Enumerator::Empty,
        }
    }
}

/// Marks a filter's argument as unused, so that the result does not depend on its being unknown.
pub fn discard(argument: &Jinja) {
    if let Some(placeholder) = argument.downcast_object_ref::<Placeholder>() {
        let unknowns = &mut placeholder.scope.trace().unknowns;
        if let Some(at) = unknowns.iter().rposition(|why| Arc::ptr_eq(why, &placeholder.why)) {
            unknowns.remove(at);
        }
    }
}

/// The variable `groups`.
#[derive(Debug)]
pub struct Groups {
    pub scope: Scope,
}

impl Object for Groups {
    fn get_value(self: &Arc<Self>, key: &Jinja) -> Option<Jinja> {
        let (resolver, name) = (&self.scope.resolver, key.as_str()?);
        let inventory = &resolver.inventory;
        inventory.group_id(name)?;
        let members = || {
            let names = inventory.hosts_in(name).into_iter().map(|host| inventory.host_name(host).into());
            Jinja::from_object(GroupMembers(names.collect()))
        };
        Some(resolver.state().groups.entry(name.into()).or_insert_with(members).clone())
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(self.scope.resolver.inventory.group_names().map(Jinja::from).collect())
    }
}

/// The list `groups[name]`, in which every host may look for itself.
#[derive(Debug)]
pub struct GroupMembers(pub IndexSet<Text>);

impl Object for GroupMembers {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Seq
    }

    fn get_value(self: &Arc<Self>, key: &Jinja) -> Option<Jinja> {
        self.0.get_index(key.as_usize()?).map(|name| Jinja::from(&**name))
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Seq(self.0.len())
    }
}

/// The variable `hostvars`.
#[derive(Debug)]
pub struct HostVars {
    pub scope: Scope,
}

impl Object for HostVars {
    fn get_value(self: &Arc<Self>, key: &Jinja) -> Option<Jinja> {
        let name = key.as_str()?;
        let Some(host) = self.scope.resolver.inventory.host_id(name) else {
            let why = Unknown::new("`localhost` has variables only while the playbook runs", None);
            return (name == "localhost").then(|| self.scope.unknown(Arc::new(why)));
        };
        Some(Scope { host, given: Arc::default(), route: Route::HostVars, ..self.scope.clone() }.as_context())
    }

    fn is_true(self: &Arc<Self>) -> bool {
        true
    }

    /// In 2.18 it also lists `localhost`, once the play has used that.
    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::NonEnumerable
    }
}
