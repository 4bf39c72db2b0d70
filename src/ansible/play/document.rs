//! What the Ansible collection's action plugin writes to standard input. It holds secrets, so nothing here is `Debug`.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value as Json;

use crate::ansible::listing;
use crate::source::{Data, Failure, Value};

const FORMAT: u32 = 1;

#[derive(Deserialize)]
pub struct Document {
    /// Each `-i`.
    pub sources: Vec<PathBuf>,
    /// The files among them that Ansible read without trouble; older releases do not say.
    pub parsed_sources: Vec<PathBuf>,
    pub playbook_folder: PathBuf,
    /// Each `-e`.
    pub extra_flags: Vec<String>,
    /// In hexadecimal.
    pub vault_passwords: Vec<String>,
    pub ignored_endings: Vec<String>,
    pub merges_mappings: bool,
    pub groups: Vec<Group>,
    pub hosts: Vec<Host>,
    /// Each distinct variable once, since most hosts share most of them.
    pub variables: Vec<Variable>,
}

#[derive(Deserialize)]
pub struct Group {
    pub name: String,
    pub hosts: Vec<String>,
    pub children: Vec<String>,
}

#[derive(Deserialize)]
pub struct Host {
    pub name: String,
    /// The host's variables, as positions in `Document::variables`.
    pub variables: Vec<usize>,
    /// Those of `facts::FACTS` that have been gathered.
    #[serde(default)]
    pub facts: serde_json::Map<String, Json>,
}

#[derive(Deserialize)]
pub struct Variable {
    pub name: String,
    /// Untemplated.
    #[serde(deserialize_with = "tagged_value")]
    pub value: Value,
    pub origin: Origin,
    /// The file that a task took the value from, if Ansible remembers.
    pub file: Option<PathBuf>,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// A source or a vars plugin, for the host or its groups.
    Inventory,
    /// A source, for one of its groups.
    Group,
    Extra,
    /// `add_host`, `set_fact`, `include_vars` or `register`.
    Task,
}

impl Origin {
    pub fn is_inventory(self) -> bool {
        matches!(self, Self::Inventory | Self::Group)
    }
}

/// The format's number, if the text opens as a play's document does.
pub fn format_of(text: &str) -> Option<u32> {
    let rest = text.trim_start().strip_prefix('{')?.trim_start().strip_prefix("\"nodefit_play\":")?;
    rest.split([',', '}']).next()?.trim().parse().ok()
}

impl Document {
    pub fn parse(text: &str) -> Result<Self, Failure> {
        if format_of(text) != Some(FORMAT) {
            return Err(Failure::new("this nodefit is too old for the collection nodefit.preflight: upgrade it"));
        }
        // serde's own message may quote a value.
        let damaged = |place: String| Failure::new(format!("the play's inventory arrived damaged: {place}"));
        let document: Self = serde_json::from_str(text)
            .map_err(|error| damaged(format!("line {}, column {}", error.line(), error.column())))?;
        if document.hosts.iter().flat_map(|host| &host.variables).any(|&at| at >= document.variables.len()) {
            return Err(damaged("a host has a variable that is not listed".to_owned()));
        }
        Ok(document)
    }
}

fn tagged_value<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Value, D::Error> {
    Ok(with_sets(&listing::untagged(&Value::from(&Json::deserialize(input)?))))
}

/// JSON has no sets, and a set where a mapping was meant is a common slip.
fn with_sets(value: &Value) -> Value {
    match value.get("__nodefit_set").and_then(Value::as_list) {
        Some(items) => value.with(Data::Set(items.into())),
        None => value.map_parts(&mut with_sets),
    }
}
