//! The names that a template can use, and a record of those that it used.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use minijinja::value::{Enumerator, Object, ObjectRepr, Rest, ValueOrKwargs};
use minijinja::{State, Value as Jinja};

use super::{Resolved, Resolver, convert};
use crate::ansible::{Definition, HostId};
use crate::source::secrets::is_secret_name;
use crate::source::{Data, Unknown, Value};
use foldhash::HashMap;

/// What one rendering read.
#[derive(Default)]
pub struct Trace {
    /// The result is unknown unless this is empty.
    pub unknowns: Vec<Arc<Unknown>>,
    pub undefined: Vec<String>,
    pub read: Vec<Definition>,
    pub secret: bool,
}

/// A variable's value as a playbook has it, which may be a default, and the lines that it comes from.
#[derive(Clone)]
pub struct Given {
    pub value: Value,
    pub definitions: Vec<Definition>,
}

impl From<Resolved> for Given {
    fn from(Resolved { value, definition, via }: Resolved) -> Self {
        Self { value, definitions: std::iter::once(definition).chain(via).collect() }
    }
}

/// The variables of one host.
#[derive(Clone)]
pub struct Scope {
    resolver: Arc<Resolver>,
    host: HostId,
    given: Arc<HashMap<String, Given>>,
    /// Whether an unknown part of a value counts only when it is read, as a provider's password never is by a check.
    reads_by_part: bool,
    trace: Arc<Mutex<Trace>>,
}

impl std::fmt::Debug for Scope {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(self.resolver.inventory.host_name(self.host))
    }
}

impl Scope {
    pub fn new(resolver: Arc<Resolver>, host: HostId) -> Self {
        Self { resolver, host, given: Arc::default(), reads_by_part: false, trace: Arc::default() }
    }

    pub fn with_given(self, given: HashMap<String, Given>) -> Self {
        Self { given: Arc::new(given), reads_by_part: true, ..self }
    }

    pub fn as_context(&self) -> Jinja {
        Jinja::from_object(self.clone())
    }

    fn trace(&self) -> MutexGuard<'_, Trace> {
        self.trace.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn take_trace(&self) -> Trace {
        std::mem::take(&mut self.trace())
    }

    /// Records that the template met an unknown value, and gives it a placeholder.
    fn unknown(&self, why: Arc<Unknown>) -> Jinja {
        self.trace().unknowns.push(why.clone());
        Jinja::from_object(Placeholder { why, scope: self.clone() })
    }

    /// Records that the template read a variable, and gives it the value.
    fn defined(&self, name: &str, Given { value, definitions }: Given) -> Jinja {
        let mut secret = is_secret_name(name) || (self.reads_by_part && value.has_a_secret());
        let mut unknown = None;
        value.any(&mut |part| {
            secret |= part.secret;
            if let Data::Unknown(why) = &part.data {
                unknown = Some(why.clone());
            }
            unknown.is_some()
        });
        let mut trace = self.trace();
        trace.secret |= secret;
        trace.read.extend(definitions);
        // `self.unknown` takes the lock again.
        drop(trace);
        match unknown {
            Some(_) if self.reads_by_part => self.part(&value),
            Some(why) => self.unknown(why),
            None => convert::to_jinja(&value),
        }
    }

    fn part(&self, value: &Value) -> Jinja {
        match &value.data {
            Data::Unknown(why) => self.unknown(why.clone()),
            Data::List(_) | Data::Set(_) | Data::Map(_) => {
                Jinja::from_object(PartlyKnown { value: value.clone(), scope: self.clone() })
            }
            _ => convert::to_jinja(value),
        }
    }

    /// Records that the template asked for a name that the inventory lacks. None unless a play may have it.
    fn undefined(&self, name: &str) -> Option<Jinja> {
        let is_jinja_function = matches!(name, "range" | "dict" | "namespace");
        if is_jinja_function {
            return None;
        }
        self.trace().undefined.push(name.to_owned());
        let why = self.resolver.defined_elsewhere(name)?;
        Some(self.unknown(Arc::new(why)))
    }

    /// Ansible's magic variables, and its lookup functions.
    fn magic(&self, name: &str) -> Option<Jinja> {
        let inventory = &self.resolver.inventory;
        let host = inventory.host_name(self.host);
        Some(match name {
            "inventory_hostname" => host.into(),
            "inventory_hostname_short" => host.split('.').next().into(),
            "group_names" => {
                let mut names: Vec<_> =
                    inventory.groups_of(self.host).iter().map(|&group| inventory.group_name(group)).collect();
                names.sort_unstable();
                names.into_iter().collect()
            }
            "groups" => Jinja::from_object(Groups { scope: self.clone() }),
            "hostvars" => Jinja::from_object(HostVars { scope: self.clone() }),
            "vars" => self.as_context(),
            "lookup" | "query" | "q" => {
                let scope = self.clone();
                Jinja::from_function(move |_: &State, _: Rest<ValueOrKwargs>| {
                    scope.unknown(Arc::new(Unknown::new("a lookup runs only with the playbook", None)))
                })
            }
            _ => return None,
        })
    }
}

impl Object for Scope {
    fn get_value(self: &Arc<Self>, key: &Jinja) -> Option<Jinja> {
        let name = key.as_str()?;
        if let Some(value) = self.magic(name) {
            return Some(value);
        }
        match self.given.get(name).cloned().or_else(|| self.resolver.get(self.host, name).map(Given::from)) {
            Some(given) => Some(self.defined(name, given)),
            None => self.undefined(name),
        }
    }

    fn is_true(self: &Arc<Self>) -> bool {
        true
    }
}

/// What a template gets in place of an unknown value.
#[derive(Debug)]
struct Placeholder {
    why: Arc<Unknown>,
    scope: Scope,
}

impl Object for Placeholder {}

/// A list or a mapping that may have unknown parts.
#[derive(Debug)]
struct PartlyKnown {
    value: Value,
    scope: Scope,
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
struct Groups {
    scope: Scope,
}

impl Object for Groups {
    fn get_value(self: &Arc<Self>, key: &Jinja) -> Option<Jinja> {
        let inventory = &self.scope.resolver.inventory;
        let name = key.as_str()?;
        inventory.group_id(name)?;
        Some(inventory.hosts_in(name).into_iter().map(|host| inventory.host_name(host)).collect())
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(self.scope.resolver.inventory.group_names().map(Jinja::from).collect())
    }
}

/// The variable `hostvars`.
#[derive(Debug)]
struct HostVars {
    scope: Scope,
}

impl Object for HostVars {
    fn get_value(self: &Arc<Self>, key: &Jinja) -> Option<Jinja> {
        let host = self.scope.resolver.inventory.host_id(key.as_str()?)?;
        Some(Scope { host, given: Arc::default(), ..self.scope.clone() }.as_context())
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        let inventory = &self.scope.resolver.inventory;
        Enumerator::Values(inventory.hosts().map(|host| inventory.host_name(host).into()).collect())
    }
}
