//! The names that a template can use, and a record of those that it used.

mod objects;

use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use minijinja::value::{Enumerator, Object, Rest, ValueOrKwargs};
use minijinja::{State, Value as Jinja};
pub use objects::{GroupMembers, VariableNames, discard, is_read_by_part, is_unknown};
use objects::{Groups, HostVars, PartlyKnown, Placeholder};

use super::{Resolved, Resolver, convert, needs_expanding};
use crate::ansible::{Definition, HostId};
use crate::source::secrets::is_secret_name;
use crate::source::{Data, HIDDEN, Unknown, Value};

/// What one rendering read.
#[derive(Default)]
pub struct Trace {
    /// The result is unknown unless this is empty.
    pub unknowns: Vec<Arc<Unknown>>,
    pub undefined: Vec<String>,
    pub read: Vec<Definition>,
    pub secret: bool,
    /// Whether it met a filter or a test on which Ansible's versions differ.
    pub depends_on_version: bool,
    /// Whether it printed a false `if` that has no `else`.
    pub lacked_an_else: bool,
    /// The variables as they were given out, so that one which is read twice is one object, as it is in Python.
    converted: HashMap<(HostId, String), Jinja>,
    pub values_printed: usize,
    pub last_printed: Option<Value>,
}

/// The name by which a filter finds the scope.
pub const SCOPE: &str = "__scope";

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
    /// Whether an unknown part of a value counts only once it is read. An installer's check may read an identity
    /// provider's `kind`, and never its password.
    reads_by_part: bool,
    route: Route,
    trace: Arc<Mutex<Trace>>,
}

/// How a template reached the variables.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Route {
    Direct,
    Vars,
    HostVars,
}

impl std::fmt::Debug for Scope {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(self.resolver.inventory.host_name(self.host))
    }
}

impl Scope {
    pub fn new(resolver: Arc<Resolver>, host: HostId) -> Self {
        Self {
            resolver,
            host,
            given: Arc::default(),
            reads_by_part: false,
            route: Route::Direct,
            trace: Arc::default(),
        }
    }

    pub fn with_given(self, given: HashMap<String, Given>) -> Self {
        Self { given: Arc::new(given), reads_by_part: true, ..self }
    }

    pub fn as_context(&self) -> Jinja {
        Jinja::from_object(self.clone())
    }

    /// The scope in which a template is being rendered.
    pub fn of(state: &State) -> Option<Arc<Self>> {
        state.lookup(SCOPE)?.downcast_object()
    }

    /// Whether this is the newest Ansible. Records that the result depends on that.
    pub fn asks_if_newest(&self) -> bool {
        self.trace().depends_on_version = true;
        self.resolver.is_newest
    }

    pub fn record_missing_else(&self) {
        let mut trace = self.trace();
        trace.lacked_an_else = true;
        trace.depends_on_version = true;
    }

    pub fn record_printed(&self, value: Value) {
        let mut trace = self.trace();
        trace.values_printed += 1;
        trace.last_printed = Some(value);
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
        // Through `vars`, 2.18 gives a template as it is written.
        if self.route == Route::Vars
            && self.resolver.is_newest
            && definitions.iter().any(|definition| definition.value.any(&mut needs_expanding))
        {
            return self.unknown(Unknown::reported());
        }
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
            None => {
                let key = (self.host, name.to_owned());
                self.trace().converted.entry(key).or_insert_with(|| convert::to_jinja(&value)).clone()
            }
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
        let may_be_vaulted = self.resolver.inventory.locked_files().next().is_some();
        if matches!(name, "ansible_host" | "ansible_ssh_host") && self.route == Route::Direct && !may_be_vaulted {
            let other = if name == "ansible_host" { "ansible_ssh_host" } else { "ansible_host" };
            return Some(match self.resolver.get(self.host, other) {
                Some(address) => self.defined(other, address.into()),
                None => self.resolver.inventory.host_name(self.host).into(),
            });
        }
        // In `vars[name]`, the name may be a secret's value.
        let name = if self.route != Route::Direct && self.trace().secret { HIDDEN } else { name };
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
            "inventory_hostname_short" if host.parse::<IpAddr>().is_ok() => host.into(),
            "inventory_hostname_short" => host.split('.').next().into(),
            "group_names" => {
                let mut names: Vec<_> =
                    inventory.groups_of(self.host).iter().map(|&group| inventory.group_name(group)).collect();
                names.sort_unstable();
                names.into_iter().collect()
            }
            "groups" => Jinja::from_object(Groups { scope: self.clone() }),
            "hostvars" if self.route != Route::HostVars => Jinja::from_object(HostVars { scope: self.clone() }),
            SCOPE => self.as_context(),
            "vars" if self.route == Route::Direct => Jinja::from_object(Self { route: Route::Vars, ..self.clone() }),
            "lookup" | "query" | "q" if self.route == Route::Direct => {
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

    /// A play adds variables of its own, so they cannot all be listed.
    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::NonEnumerable
    }
}
