//! Makes each host's variables those that Ansible has, and keeps the lines of those that the files agree on.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::document::{Origin, Variable};
use super::{PLAY, Play, unwritten};
use crate::ansible::graph::Correction;
use crate::ansible::{Definition, HostId, Inventory, Vault};
use crate::source::{Data, Value};

/// Shorter text turns up in other values by chance.
const SHORTEST_TRACED_SECRET: usize = 4;

/// What is worked out once, and only if a value differs.
#[derive(Default)]
struct Memory<'a> {
    definitions: HashMap<usize, Definition>,
    files: HashMap<&'a Path, Vec<Definition>>,
    secrets: Option<HashSet<String>>,
}

impl<'a> Play<'a> {
    pub(super) fn correct_variables(&mut self) {
        self.loader.inventory.index_definitions();
        let (document, mut memory) = (self.document, Memory::default());
        for listed in &document.hosts {
            let Some(host) = self.loader.inventory.host_id(&listed.name) else { continue };
            let names: HashSet<_> = listed.variables.iter().map(|&at| document.variables[at].name.as_str()).collect();
            let written = self.loader.inventory.variable_names(host).into_iter();
            for unset in written.filter(|name| !names.contains(name)).map(str::to_owned).collect::<Vec<_>>() {
                self.loader.inventory.correct(host, &unset, Correction { definition: None, is_of_group: false });
            }
            listed.variables.iter().for_each(|&at| self.correct_variable(host, at, &mut memory));
        }
    }

    fn correct_variable(&mut self, host: HostId, at: usize, memory: &mut Memory<'a>) {
        let (variable, inventory) = (&self.document.variables[at], &self.loader.inventory);
        let written = || inventory.definitions(host, &variable.name);
        if inventory.combined(written()).is_some_and(|value| is_same(&value, &variable.value)) {
            return;
        }
        let lower = written().find(|definition| is_same(&definition.value, &variable.value)).cloned();
        // Python 2 leaves a set as text, and newer releases of Ansible make a list of it. The line is the same.
        let is_set = |definition: &&Definition| definition.value.any(&mut |part| matches!(part.data, Data::Set(_)));
        let retyped = written().next().filter(|_| variable.origin.is_inventory()).filter(is_set);
        let retyped = retyped.map(|set| Definition { value: variable.value.attributed_to(&set.value), ..set.clone() });
        let definition = lower.or(retyped).or_else(|| memory.definitions.get(&at).cloned()).unwrap_or_else(|| {
            let definition = self.found_in_file(variable, memory).unwrap_or_else(|| self.made_up(variable, memory));
            if variable.origin == Origin::Extra {
                self.loader.inventory.extra.extend([definition.clone()]);
            }
            memory.definitions.insert(at, definition.clone());
            definition
        });
        let correction = Correction { definition: Some(definition), is_of_group: variable.origin == Origin::Group };
        self.loader.inventory.correct(host, &variable.name, correction);
    }

    /// In the file that `include_vars` read.
    fn found_in_file(&mut self, variable: &'a Variable, memory: &mut Memory<'a>) -> Option<Definition> {
        let path = variable.file.as_deref().filter(|path| self.loader.sources.disk.is_file(path))?;
        let definitions = memory.files.entry(path).or_insert_with(|| {
            let file = self.loader.sources.read(path);
            file.ok().and_then(|file| self.loader.definitions_in(file).ok()?).unwrap_or_default()
        });
        definitions.iter().rfind(|each| *each.name == variable.name && is_same(&each.value, &variable.value)).cloned()
    }

    fn made_up(&mut self, variable: &Variable, memory: &mut Memory) -> Definition {
        let origin = if variable.origin == Origin::Extra { "-e" } else { PLAY };
        let span = unwritten(self.loader.sources, origin, &variable.name);
        let source = Value { secret: self.may_be_secret(variable, memory), ..Value::new(Data::Null, span) };
        Definition::new(variable.name.as_str().into(), span, variable.value.attributed_to(&source))
    }

    /// Whether a value that no file holds may have come out of a vault. A task can make anything of one.
    fn may_be_secret(&self, variable: &Variable, memory: &mut Memory) -> bool {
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
        let secrets = memory.secrets.get_or_insert_with(|| vaulted_texts(inventory, self.loader.options.vault));
        variable.value.any(&mut |part| part.as_str().is_some_and(|text| secrets.iter().any(|one| text.contains(one))))
    }
}

fn vaulted_texts(inventory: &Inventory, vault: &Vault) -> HashSet<String> {
    let mut texts = HashSet::new();
    for definition in inventory.every_definition().flatten() {
        definition.value.any(&mut |part| {
            texts.extend(match &part.data {
                Data::Vault(envelope) => {
                    vault.open(envelope).ok().map(|plain| String::from_utf8_lossy(&plain).trim().into())
                }
                _ => part.as_str().filter(|_| part.secret).map(str::to_owned),
            });
            false
        });
    }
    texts.retain(|text: &String| text.len() >= SHORTEST_TRACED_SECRET);
    texts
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
        (Data::Set(one), Data::Set(other)) => {
            let covers =
                |all: &[Value], some: &[Value]| some.iter().all(|item| all.iter().any(|own| is_same(own, item)));
            covers(one, other) && covers(other, one)
        }
        (Data::Map(one), Data::Map(other)) => {
            one.entries().count() == other.entries().count()
                && one
                    .entries()
                    .all(|entry| other.get(&entry.key.as_key()).is_some_and(|own| is_same(&entry.value, own)))
        }
        _ => false,
    }
}
