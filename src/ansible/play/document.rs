//! What the Ansible collection's action plugin writes to standard input. It holds secrets, so nothing here is `Debug`.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value as Json;

use crate::ansible::listing;
use crate::source::{Data, Disk, Failure, Value};

const FORMAT: u32 = 1;

#[derive(Deserialize)]
pub struct RunningPlay {
    /// Each `-i`.
    pub sources: Vec<PathBuf>,
    /// The files among them that Ansible read without trouble; older releases do not say.
    pub parsed_sources: Vec<PathBuf>,
    pub playbook_folder: PathBuf,
    /// Each `-e`.
    pub extra_flags: Vec<String>,
    #[serde(deserialize_with = "from_hexadecimal")]
    pub vault_passwords: Vec<Vec<u8>>,
    pub ignored_endings: Vec<String>,
    #[serde(default)]
    pub ignored_patterns: Vec<String>,
    pub merges_mappings: bool,
    pub groups: Vec<Group>,
    pub hosts: Vec<Host>,
    /// Each distinct variable once, since most hosts share most of them.
    pub variables: Vec<Variable>,
    /// The task's `definition`, as YAML.
    pub definition: Option<String>,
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
    /// The host's variables, as positions in `RunningPlay::variables`.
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
fn format_of(text: &str) -> Option<u32> {
    let rest = text.trim_start().strip_prefix('{')?.trim_start().strip_prefix("\"nodefit_play\":")?;
    rest.split([',', '}']).next()?.trim().parse().ok()
}

impl RunningPlay {
    pub fn is_in(text: &str) -> bool {
        format_of(text).is_some()
    }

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

    /// Its sources, but for a list of hosts such as `localhost,` and Ansible's default where that is missing.
    pub fn inventories(&self, disk: &Disk) -> Vec<PathBuf> {
        let is_no_path = |source: &Path| source == "/etc/ansible/hosts" || source.to_string_lossy().contains(',');
        self.sources.iter().filter(|source| disk.exists(source) || !is_no_path(source)).cloned().collect()
    }

    /// A pipe gives its text only once.
    pub fn extra_flags_to_read_again(&self, disk: &Disk) -> impl Iterator<Item = &String> {
        self.extra_flags.iter().filter(|flag| flag.strip_prefix('@').is_none_or(|path| disk.is_file(Path::new(path))))
    }

    pub fn has_group(&self, name: &str) -> bool {
        self.groups.iter().any(|group| group.name == name)
    }
}

fn from_hexadecimal<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Vec<Vec<u8>>, D::Error> {
    Vec::<String>::deserialize(input)?.iter().map(|text| hex::decode(text).map_err(serde::de::Error::custom)).collect()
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
