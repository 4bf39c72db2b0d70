//! Definitions of variables. A replaced definition is kept, so that a finding can point at it.

use foldhash::HashMap;

use crate::source::{Entry, Map, Span, Text, Value};

#[derive(Clone, Debug)]
pub struct Definition {
    pub name: Text,
    pub name_span: Span,
    pub value: Value,
}

impl Definition {
    pub fn new(name: Text, name_span: Span, value: Value) -> Self {
        Self { name, name_span, value }
    }

    /// Each entry of a mapping that was read from a file, repeated keys included.
    pub fn each_in(map: &Map) -> impl Iterator<Item = Self> {
        let definition = |entry: &Entry| Some(Self::new(entry.key.as_key(), entry.key.span?, entry.value.clone()));
        map.shadowed.iter().chain(map.entries()).filter_map(definition)
    }

    /// From the name to the end of the value.
    pub fn span(&self) -> Span {
        self.value.span.map_or(self.name_span, |value| self.name_span.through(value))
    }
}

/// The variables of one group, host or set of files.
#[derive(Clone, Debug, Default)]
pub struct Variables {
    by_name: HashMap<Text, Vec<Definition>>,
    /// The last file of these variables that is vaulted and was not opened.
    pub locked: Option<Span>,
}

impl Variables {
    /// The locked file, unless a file that Ansible reads after it sets the name.
    pub fn locked_over(&self, name: &str) -> Option<Span> {
        let locked = self.locked?;
        let is_set_later = self.get(name).next().is_some_and(|definition| definition.name_span >= locked);
        if is_set_later { None } else { Some(locked) }
    }

    pub fn add(&mut self, definition: Definition) {
        self.by_name.entry(definition.name.clone()).or_insert_with(|| Vec::with_capacity(1)).push(definition);
    }

    pub fn defines(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    /// The definitions of a name, the one in force first.
    pub fn get(&self, name: &str) -> impl Iterator<Item = &Definition> + use<'_> {
        self.by_name.get(name).into_iter().flatten().rev()
    }

    pub fn all(&self) -> impl Iterator<Item = &Definition> {
        self.by_name.values().flatten()
    }
}

impl Extend<Definition> for Variables {
    fn extend<I: IntoIterator<Item = Definition>>(&mut self, definitions: I) {
        for definition in definitions {
            self.add(definition);
        }
    }
}
