//! A program's flags, from a command line or from a mapping of their names.

use std::sync::Arc;

use crate::model::Truth;
use crate::source::{Phrase, Sources, Unknown, Value};

/// How the flags that take no value begin. What follows one of them is another flag.
const SWITCHES: [&str; 16] = [
    "cluster-init",
    "debug",
    "disable-",
    "docker",
    "embedded-registry",
    "enable-",
    "etcd-disable-",
    "etcd-expose-",
    "no-taints",
    "prefer-",
    "protect-",
    "rootless",
    "secrets-encryption",
    "selinux",
    "single",
    "with-",
];

#[derive(Clone)]
pub struct Flag {
    pub name: String,
    /// Empty for a switch that is given alone.
    pub value: Phrase,
}

#[derive(Clone, Default)]
pub struct Flags {
    pub list: Vec<Flag>,
    /// Why there may be others.
    pub more: Option<Arc<Unknown>>,
}

impl Flags {
    pub fn unknown(why: Arc<Unknown>) -> Self {
        Self { list: Vec::new(), more: Some(why) }
    }

    /// From `--name=value` and `--name value`, split as a shell would. The lines are one command.
    pub fn parse<'a>(lines: impl IntoIterator<Item = &'a Phrase>) -> Self {
        let mut flags = Self::default();
        let mut words = Vec::new();
        for line in lines {
            match shlex::split(line.raw()) {
                Some(split) => words.extend(split.iter().map(|word| line.with_text(word))),
                None => flags.more = Some(Unknown::new("a string of flags has a quote that is left open", None).into()),
            }
        }
        let mut words = words.into_iter().peekable();
        while let Some(word) = words.next() {
            let (name, value) = match word.split_once('=') {
                Some((name, value)) => (name, Some(value)),
                None => (word.clone(), None),
            };
            let name = match name.known() {
                Ok(name) if name.starts_with('-') => name.trim_start_matches('-').to_owned(),
                Ok(_) => continue,
                Err(why) => {
                    flags.more = Some(why);
                    continue;
                }
            };
            let is_switch = SWITCHES.iter().any(|start| name.starts_with(start));
            let is_a_value = |next: &Phrase| !next.raw().starts_with('-') && (!is_switch || next.known().is_ok());
            let value = value.or_else(|| words.next_if(is_a_value)).unwrap_or_else(|| word.with_text(""));
            flags.list.push(Flag { name, value });
        }
        flags
    }

    /// A flag for each item of each key.
    pub fn of_mapping(sources: &Sources, mapping: &Value) -> Self {
        Self::of_mapping_with(mapping, |scalar| Phrase::of(sources, scalar))
    }

    /// As `of_mapping`, with `phrase` to read each scalar.
    pub fn of_mapping_with(mapping: &Value, phrase: impl Fn(&Value) -> Phrase) -> Self {
        let mut flags = Self::default();
        let Some(map) = mapping.as_map() else {
            flags.more = phrase(mapping).known().err();
            return flags;
        };
        for entry in map.entries().filter(|entry| !entry.value.is_null()) {
            match phrase(&entry.key).known() {
                Ok(name) => {
                    for item in entry.value.items_or_itself() {
                        flags.push(name, phrase(item));
                    }
                }
                Err(why) => flags.more = Some(why),
            }
        }
        flags
    }

    pub fn push(&mut self, name: &str, value: Phrase) {
        self.list.push(Flag { name: name.to_owned(), value });
    }

    pub fn append(&mut self, other: Self) {
        self.list.extend(other.list);
        self.more = self.more.take().or(other.more);
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &Phrase> {
        self.list.iter().filter(move |flag| flag.name == name).map(|flag| &flag.value)
    }

    pub fn last(&self, name: &str) -> Option<&Phrase> {
        self.all(name).last()
    }

    pub fn has(&self, name: &str) -> bool {
        self.last(name).is_some()
    }

    /// The items of a flag that may be repeated, and may have several with commas between.
    pub fn items(&self, name: &str) -> Vec<Phrase> {
        self.all(name).flat_map(Phrase::terms).collect()
    }

    /// Whether a switch is on.
    pub fn is_on(&self, name: &str) -> Truth {
        match self.last(name).map(Phrase::known) {
            Some(Ok(value)) => ["false", "no", "off", "0"].iter().all(|off| !value.eq_ignore_ascii_case(off)).into(),
            Some(Err(why)) => Truth::Maybe(why),
            None => Truth::No,
        }
    }

    /// Whether a flag has this among its items.
    pub fn lists(&self, name: &str, wanted: &str) -> Truth {
        let is_it = |item: &Phrase| item.known().map_or_else(Truth::Maybe, |item| (item == wanted).into());
        Truth::any(self.items(name).iter().map(is_it).chain(self.more.clone().map(Truth::Maybe)))
    }
}
