//! Gives each host the variables that the running play has. A value that the files agree on keeps its line.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::document::{Host, Origin, Variable};
use super::{PLAY, Play, unwritten};
use crate::ansible::graph::Correction;
use crate::ansible::{Definition, HostId, Inventory, Vault};
use crate::source::{Data, Map, Value};

/// Shorter text turns up in other values by chance.
const SHORTEST_TRACED_SECRET: usize = 4;

/// What is worked out once, and only if a value differs.
#[derive(Default)]
struct Cache<'a> {
    /// By position in `RunningPlay::variables`.
    definitions: HashMap<usize, Definition>,
    files: HashMap<&'a Path, Vec<Definition>>,
    secrets: Option<HashSet<String>>,
}

impl<'a> Play<'a> {
    pub(super) fn correct_variables(&mut self) {
        self.loader.inventory.index_definitions();
        let mut cache = Cache::default();
        for listed in &self.document.hosts {
            let Some(host) = self.loader.inventory.host_id(&listed.name) else { continue };
            self.unset_unlisted(host, listed);
            for &at in &listed.variables {
                self.correct_variable(host, at, &mut cache);
            }
            let facts = listed.facts.iter().map(|(name, value)| (&**name, value.into())).collect();
            self.loader.inventory.add_facts(self.loader.sources, host, &format!("the facts of {}", listed.name), facts);
        }
    }

    /// Unsets the variables that the files give the host, but the play does not.
    fn unset_unlisted(&mut self, host: HostId, listed: &Host) {
        let in_play: HashSet<_> = listed.variables.iter().map(|&at| &*self.document.variables[at].name).collect();
        let in_files = self.loader.inventory.variable_names(host);
        let unlisted: Vec<_> = in_files.into_iter().filter(|name| !in_play.contains(name)).map(String::from).collect();
        for name in unlisted {
            self.loader.inventory.correct(host, &name, Correction { definition: None, is_of_group: false });
        }
    }

    /// `at` is the variable's position in the document.
    fn correct_variable(&mut self, host: HostId, at: usize, cache: &mut Cache<'a>) {
        let variable = &self.document.variables[at];
        let inventory = &self.loader.inventory;
        let in_files = inventory.combined(inventory.definitions(host, &variable.name));
        if in_files.is_some_and(|value| is_same(&value, &variable.value)) {
            return;
        }
        let definition = match found_in_inventory(inventory, host, variable) {
            Some(definition) => definition,
            None => self.definition_from_play(at, cache),
        };
        let correction = Correction { definition: Some(definition), is_of_group: variable.origin == Origin::Group };
        self.loader.inventory.correct(host, &variable.name, correction);
    }

    /// The definition of a value that the inventory's files do not have. Every host with that value shares it.
    fn definition_from_play(&mut self, at: usize, cache: &mut Cache<'a>) -> Definition {
        if let Some(definition) = cache.definitions.get(&at) {
            return definition.clone();
        }
        let variable = &self.document.variables[at];
        let definition = self.found_in_included_file(variable, cache).unwrap_or_else(|| self.made_up(variable, cache));
        if variable.origin == Origin::Extra {
            self.loader.inventory.extra.add(definition.clone());
        }
        cache.definitions.insert(at, definition.clone());
        definition
    }

    /// The definition in the file that `include_vars` read.
    fn found_in_included_file(&mut self, variable: &'a Variable, cache: &mut Cache<'a>) -> Option<Definition> {
        let path = variable.file.as_deref().filter(|path| self.loader.sources.disk.is_file(path))?;
        let definitions = cache.files.entry(path).or_insert_with(|| self.definitions_at(path).unwrap_or_default());
        definitions.iter().rfind(|each| *each.name == variable.name && is_same(&each.value, &variable.value)).cloned()
    }

    fn definitions_at(&mut self, path: &Path) -> Option<Vec<Definition>> {
        let file = self.loader.sources.read(path).ok()?;
        self.loader.definitions_in(file).ok().flatten()
    }

    fn made_up(&mut self, variable: &Variable, cache: &mut Cache) -> Definition {
        let origin = if variable.origin == Origin::Extra { "-e" } else { PLAY };
        let span = unwritten(self.loader.sources, origin, &variable.name);
        let source = Value { secret: self.may_be_secret(variable, cache), ..Value::new(Data::Null, span) };
        Definition::new(variable.name.as_str().into(), span, variable.value.attributed_to(&source))
    }

    /// Whether a value that no file holds may have come out of a vault. A task can make anything of one.
    fn may_be_secret(&self, variable: &Variable, cache: &mut Cache) -> bool {
        if self.document.vault_passwords.is_empty() {
            return false;
        }
        let inventory = &self.loader.inventory;
        if !variable.origin.is_inventory()
            || self.has_unread_file
            || inventory.defined_anywhere(&variable.name).iter().any(|definition| definition.value.secret)
        {
            return true;
        }
        // An inventory plugin can build a value from other variables.
        let secrets = cache.secrets.get_or_insert_with(|| vaulted_texts(inventory, self.loader.options.vault));
        variable.value.any(&mut |part| part.as_str().is_some_and(|text| secrets.iter().any(|one| text.contains(one))))
    }
}

/// The line behind the play's value, when the value that wins in the files is another.
fn found_in_inventory(inventory: &Inventory, host: HostId, variable: &Variable) -> Option<Definition> {
    let outranked = inventory.definitions(host, &variable.name).find(|each| is_same(&each.value, &variable.value));
    if outranked.is_some() {
        return outranked.cloned();
    }
    // Python 2 leaves a set as text, and newer releases of Ansible make a list of it. The line is the same.
    let winner = inventory.definitions(host, &variable.name).next()?;
    if variable.origin.is_inventory() && winner.value.any(&mut |part| matches!(part.data, Data::Set(_))) {
        return Some(Definition { value: variable.value.attributed_to(&winner.value), ..winner.clone() });
    }
    None
}

fn vaulted_texts(inventory: &Inventory, vault: &Vault) -> HashSet<String> {
    let mut texts = HashSet::new();
    for definition in inventory.every_definition().flatten() {
        // No part passes the test, so that `any` visits them all.
        definition.value.any(&mut |part| {
            texts.extend(vaulted_text(part, vault));
            false
        });
    }
    texts.retain(|text| text.len() >= SHORTEST_TRACED_SECRET);
    texts
}

/// The plain text of a `!vault` value, or of a string from a vaulted file.
fn vaulted_text(value: &Value, vault: &Vault) -> Option<String> {
    match &value.data {
        Data::Vault(envelope) => {
            let plain = vault.open(envelope).ok()?;
            Some(String::from_utf8_lossy(&plain).trim().to_owned())
        }
        _ if value.secret => value.as_str().map(str::to_owned),
        _ => None,
    }
}

/// Python's equality, but with types kept apart.
fn is_same(one: &Value, other: &Value) -> bool {
    match (&one.data, &other.data) {
        (Data::Null, Data::Null) => true,
        (Data::Bool(one), Data::Bool(other)) => one == other,
        (Data::Int(one), Data::Int(other)) => one == other,
        (Data::Float(one), Data::Float(other)) => one == other,
        (Data::Text(one), Data::Text(other)) | (Data::Unsafe(one), Data::Unsafe(other)) => one == other,
        // Being unsafe matters only to a template.
        (Data::Text(one), Data::Unsafe(other)) | (Data::Unsafe(one), Data::Text(other)) => {
            one == other && !["{{", "{%", "{#"].iter().any(|mark| one.contains(mark))
        }
        (Data::Vault(one), Data::Vault(other)) => one.split_whitespace().eq(other.split_whitespace()),
        (Data::List(one), Data::List(other)) => {
            one.len() == other.len() && one.iter().zip(other.iter()).all(|(one, other)| is_same(one, other))
        }
        (Data::Set(one), Data::Set(other)) => is_subset(one, other) && is_subset(other, one),
        (Data::Map(one), Data::Map(other)) => is_same_map(one, other),
        _ => false,
    }
}

fn is_subset(part: &[Value], whole: &[Value]) -> bool {
    part.iter().all(|item| whole.iter().any(|other| is_same(other, item)))
}

fn is_same_map(one: &Map, other: &Map) -> bool {
    one.entries().count() == other.entries().count()
        && one.entries().all(|entry| other.get(&entry.key.as_key()).is_some_and(|value| is_same(&entry.value, value)))
}
