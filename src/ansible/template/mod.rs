//! The value that a play would see for a variable: templated, decrypted, or unknown.

mod context;
mod convert;
mod filters;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use context::{Scope, Trace};
use minijinja::{Environment, ErrorKind};

use super::vault::{Locked, Vault};
use super::{Definition, HostId, Inventory, literal};
use crate::source::{Data, Span, Text, Unknown, Value, limits, secrets};

/// Ansible's `bool` filter.
pub fn is_true(value: &Value) -> bool {
    match value.data {
        Data::Bool(flag) => flag,
        Data::Int(number) => number == 1,
        Data::Float(number) => number == 1.0,
        _ => value
            .as_str()
            .is_some_and(|text| ["true", "yes", "on", "1"].iter().any(|word| text.eq_ignore_ascii_case(word))),
    }
}

#[derive(Clone, Debug)]
pub struct Resolved {
    pub value: Value,
    pub definition: Definition,
    /// The definitions that its templates read.
    pub via: Vec<Definition>,
}

/// Variables that are defined in terms of each other, in the order that they refer.
pub type Cycle = Vec<Definition>;

#[derive(Default)]
struct Memory {
    resolved: HashMap<(HostId, Text), Resolved>,
    decrypted: HashMap<Text, Result<Text, &'static str>>,
    in_progress: Vec<(HostId, Definition)>,
    cycles: Vec<Cycle>,
    locked_files_met: BTreeSet<Span>,
}

/// Templates a variable when it is first asked for, so that the rest may hold anything.
pub struct Resolver {
    pub inventory: Arc<Inventory>,
    vault: Arc<Vault>,
    /// Names that the playbook sets while it runs.
    facts: Arc<[String]>,
    /// Definitions to pass over, to see what would happen without them.
    suppressed: Vec<Span>,
    /// If set, every variable but these is unknown where a locked vault could set it.
    safe_from_vaults: Option<Arc<[String]>>,
    memory: Mutex<Memory>,
}

impl Resolver {
    pub fn new(inventory: Arc<Inventory>, vault: Arc<Vault>, facts: Arc<[String]>) -> Arc<Self> {
        Arc::new(Self {
            inventory,
            vault,
            facts,
            suppressed: Vec::new(),
            safe_from_vaults: None,
            memory: Mutex::default(),
        })
    }

    /// The same inventory, as if the definitions whose names stand at these places were not there.
    pub fn without(&self, suppressed: Vec<Span>) -> Arc<Self> {
        Arc::new(Self { suppressed, ..self.afresh() })
    }

    /// The same inventory, in which its locked vaults may set any variable but those that are `spared`.
    pub fn doubting_vaults(&self, spared: Arc<[String]>) -> Arc<Self> {
        Arc::new(Self { safe_from_vaults: Some(spared), ..self.afresh() })
    }

    fn afresh(&self) -> Self {
        Self {
            inventory: self.inventory.clone(),
            vault: self.vault.clone(),
            facts: self.facts.clone(),
            suppressed: Vec::new(),
            safe_from_vaults: None,
            memory: Mutex::new(Memory { decrypted: self.memory().decrypted.clone(), ..Memory::default() }),
        }
    }

    /// Whether the variable has a value for any host, or may have.
    pub fn may_be_defined(&self, name: &str) -> bool {
        self.safe_from_vaults.is_some() || !self.inventory.defined_anywhere(name).is_empty()
    }

    /// The locked files that could have set a variable which has been asked for.
    pub fn locked_files_met(&self) -> BTreeSet<Span> {
        self.memory().locked_files_met.clone()
    }

    fn left_to_a_vault(&self, host: HostId, name: &str) -> Option<Resolved> {
        if self.safe_from_vaults.as_ref()?.iter().any(|spared| spared == name) {
            return None;
        }
        let file = self.inventory.locked_over(host, name)?;
        self.memory().locked_files_met.insert(file);
        let value = Value::new(Data::Unknown(Vault::may_change_it()), file);
        Some(Resolved { definition: Definition::new(name.into(), file, value.clone()), value, via: Vec::new() })
    }

    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The cycles met so far.
    pub fn cycles(&self) -> Vec<Cycle> {
        self.memory().cycles.clone()
    }

    /// The definitions of a variable for a host, untemplated, the one in force first.
    pub fn definitions<'a>(&'a self, host: HostId, name: &'a str) -> impl Iterator<Item = &'a Definition> {
        self.inventory.definitions(host, name).filter(|definition| !self.suppressed.contains(&definition.name_span))
    }

    pub fn get(self: &Arc<Self>, host: HostId, name: &str) -> Option<Resolved> {
        if let Some(unknown) = self.left_to_a_vault(host, name) {
            return Some(unknown);
        }
        let mut definitions = self.definitions(host, name).peekable();
        let definition = Definition::clone(definitions.peek()?);
        let stored = self.inventory.combined(definitions)?;
        if !stored.any(&mut needs_work) {
            return Some(Resolved { value: stored, definition, via: Vec::new() });
        }
        let key = (host, definition.name.clone());
        if let Some(resolved) = self.memory().resolved.get(&key) {
            return Some(resolved.clone());
        }
        let mut via = Vec::new();
        let value = match self.enter(host, &definition) {
            Err(unknown) => return Some(Resolved { value: stored.with(Data::Unknown(unknown)), definition, via }),
            Ok(()) => self.expand(host, name, &stored, &mut via),
        };
        via.sort_by_key(|definition| definition.name_span);
        via.dedup_by_key(|definition| definition.name_span);
        let resolved = Resolved { value: within_limit(value, name), definition, via };
        let mut memory = self.memory();
        memory.in_progress.pop();
        memory.resolved.insert(key, resolved.clone());
        Some(resolved)
    }

    fn enter(&self, host: HostId, definition: &Definition) -> Result<(), Arc<Unknown>> {
        let mut memory = self.memory();
        let is_this = |(other, known): &(HostId, Definition)| *other == host && known.name == definition.name;
        if let Some(start) = memory.in_progress.iter().position(is_this) {
            let cycle: Cycle = memory.in_progress[start..].iter().map(|(_, member)| member.clone()).collect();
            if !memory.cycles.iter().flatten().any(|known| known.name_span == definition.name_span) {
                memory.cycles.push(cycle);
            }
            return Err(Unknown::reported());
        }
        if memory.in_progress.len() >= limits::TEMPLATE_DEPTH {
            let reason = format!("variables refer to each other past the limit of {} levels", limits::TEMPLATE_DEPTH);
            return Err(Arc::new(Unknown::new(reason, Some(definition.name_span))));
        }
        memory.in_progress.push((host, definition.clone()));
        Ok(())
    }

    /// Templates every string in a value that belongs to the variable `name`.
    pub fn expand(self: &Arc<Self>, host: HostId, name: &str, value: &Value, via: &mut Vec<Definition>) -> Value {
        match &value.data {
            Data::Vault(envelope) => self.decrypt(envelope, name, value),
            Data::Text(text) if is_template(text) => self.render(host, name, text, value, via),
            Data::Map(map) if value.any(&mut needs_work) => {
                // Ansible leaves keys as they are.
                let entries =
                    map.entries().map(|entry| (entry.key.clone(), self.expand(host, name, &entry.value, via)));
                value.with(Data::Map(Arc::new(entries.collect())))
            }
            Data::List(_) => value.map_parts(&mut |item| self.expand(host, name, item, via)),
            _ => value.clone(),
        }
    }

    fn decrypt(&self, envelope: &Text, name: &str, value: &Value) -> Value {
        let open = || match self.vault.open(envelope) {
            Ok(plain) => Ok(String::from_utf8_lossy(&plain).into()),
            Err(Locked::NoPassword) => Err("is vaulted"),
            Err(Locked::WrongPassword) => Err("is vaulted with another password"),
            Err(Locked::Damaged) => Err("is vaulted, and damaged"),
        };
        let opened = self.memory().decrypted.entry(envelope.clone()).or_insert_with(open).clone();
        let data = match opened {
            Ok(plain) => Data::Text(plain),
            Err(why) => {
                Data::Unknown(Arc::new(Unknown::new(format!("`{name}` {why}"), value.span).remedy(self.vault.remedy())))
            }
        };
        Value { data, span: value.span, secret: true }
    }

    fn render(
        self: &Arc<Self>,
        host: HostId,
        name: &str,
        template: &str,
        source: &Value,
        via: &mut Vec<Definition>,
    ) -> Value {
        // Passing the value on whole keeps the places of its parts, and those parts that are known.
        if let Some(other) = only_variable(template).and_then(|other| self.get(host, other)) {
            via.push(other.definition);
            via.extend(other.via);
            let value = literal::revive(&other.value);
            return if secrets::is_secret_name(template) {
                value.attributed_to(&Value { secret: true, ..source.clone() })
            } else {
                value
            };
        }
        static ENVIRONMENT: LazyLock<Environment<'static>> = LazyLock::new(filters::environment);
        let scope = Scope::new(self.clone(), host);
        let outcome = ENVIRONMENT.render_str(&with_raw_strings(template), scope.as_context());
        let Trace { unknowns, undefined, read, secret } = scope.take_trace();
        via.extend(read);
        let source = Value { secret: source.secret || secret, ..source.clone() };
        let unknown = match (unknowns.into_iter().next(), outcome) {
            (Some(unknown), _) => Unknown::clone(&unknown),
            (None, Ok(text)) => {
                let text = source.with(Data::Text(text.into()));
                return if ends_in_text_filter(template) { text } else { literal::revive(&text) };
            }
            (None, Err(error)) => self.why_not(&error, name, undefined.last()),
        };
        let remedy = unknown.remedy.or_else(|| Some(format!("give its value with -e {name}=VALUE")));
        let prefix = template[..template.find('{').unwrap_or(0)].to_owned();
        let mut between_expressions = template.split("}}").skip(1).filter_map(|part| part.split("{{").next());
        let is_last_value = !template.contains("{%") && !between_expressions.any(|text| text.contains([',', '=']));
        let span = unknown.span.or(source.span);
        source.with(Data::Unknown(Arc::new(Unknown { span, remedy, prefix, is_last_value, ..unknown })))
    }

    /// A template that fails here may still work in Ansible, whose Jinja and filters differ. So it is no error.
    fn why_not(&self, error: &minijinja::Error, name: &str, undefined: Option<&String>) -> Unknown {
        let what = match (error.kind(), undefined) {
            (ErrorKind::SyntaxError, _) => "has a template that does not parse".to_owned(),
            (ErrorKind::OutOfFuel, _) => {
                format!("has a template that runs past the limit of {} steps", limits::TEMPLATE_STEPS)
            }
            (ErrorKind::UnknownFilter | ErrorKind::UnknownTest | ErrorKind::UnknownFunction, _) => {
                "uses a filter, test or function that nodefit does not have".to_owned()
            }
            (_, Some(missing)) => {
                let unknown = Unknown::new(format!("`{missing}` is defined nowhere in the inventory"), None);
                return unknown
                    .remedy(format!("if the playbook gets it with -e, do the same here: -e {missing}=VALUE"));
            }
            (kind, None) => format!("has a template that nodefit cannot evaluate ({kind})"),
        };
        Unknown::new(format!("`{name}` {what}"), None)
    }

    /// Why a name that the inventory does not define may still have a value in a play.
    fn defined_elsewhere(&self, name: &str) -> Option<Unknown> {
        const CONNECTION: [&str; 5] =
            ["ansible_host", "ansible_user", "ansible_port", "ansible_ssh_", "ansible_become"];
        const OF_THE_RUN: [&str; 5] = ["playbook_dir", "inventory_dir", "inventory_file", "play_hosts", "omit"];
        let is_setting =
            CONNECTION.iter().any(|known| name == *known || (known.ends_with('_') && name.starts_with(known)));
        let is_fact = name.starts_with("ansible_") && !is_setting;
        if is_fact || OF_THE_RUN.contains(&name) || self.facts.iter().any(|fact| fact == name) {
            return Some(Unknown::new(format!("`{name}` has a value only while the playbook runs"), None));
        }
        let is_locked = self.inventory.locked_files().next().is_some();
        is_locked
            .then(|| Unknown::new(format!("`{name}` may be set in a vaulted file"), None).remedy(self.vault.remedy()))
    }
}

fn is_template(text: &str) -> bool {
    text.as_bytes().windows(2).any(|pair| matches!(pair, [b'{', b'{' | b'%' | b'#']))
}

fn needs_work(value: &Value) -> bool {
    match &value.data {
        Data::Text(text) => is_template(text),
        other => matches!(other, Data::Vault(_)),
    }
}

/// The name in a template that is exactly `{{ name }}`.
fn only_variable(template: &str) -> Option<&str> {
    let name = template.strip_prefix("{{")?.strip_suffix("}}")?.trim();
    name.chars().all(|letter| letter.is_alphanumeric() || letter == '_').then_some(name)
}

/// Within `{{ }}`, Ansible makes a backslash stand for itself.
fn with_raw_strings(template: &str) -> String {
    let escaped = |part: &str| {
        let (text, expression) = part.split_at(part.find("{{").unwrap_or(part.len()));
        text.to_owned() + &expression.replace('\\', r"\\")
    };
    template.split_inclusive("}}").map(escaped).collect()
}

fn ends_in_text_filter(template: &str) -> bool {
    let last = template.trim_end().strip_suffix("}}").and_then(|body| body.rsplit_once('|'));
    let name = last.and_then(|(_, filter)| filter.split('(').next()).map(str::trim);
    matches!(name, Some("string" | "to_json" | "to_nice_json" | "to_yaml" | "to_nice_yaml"))
}

/// Variables that each repeat the one before can double without end.
fn within_limit(value: Value, name: &str) -> Value {
    let mut size = 0;
    let too_big = value.any(&mut |part| {
        size += 8 + part.as_str().map_or(0, str::len);
        size > limits::TEMPLATE_BYTES
    });
    if !too_big {
        return value;
    }
    let reason = format!("`{name}` expands past the limit of {} MiB", limits::TEMPLATE_BYTES >> 20);
    value.with(Data::Unknown(Arc::new(Unknown::new(reason, value.span))))
}
