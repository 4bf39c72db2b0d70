//! The facts that Ansible has gathered on hosts, from a folder with a file for each.

use std::collections::HashMap;
use std::path::Path;

use serde_json::value::RawValue;

use super::{Definition, HostId, Inventory};
use crate::source::{Data, Failure, FileKind, SourceFile, Sources, Span, Value};

/// The facts that sizes and assertions need. No other is kept, since a host's environment is among them.
pub const FACTS: [&str; 14] = [
    "ansible_all_ipv4_addresses",
    "ansible_all_ipv6_addresses",
    "ansible_architecture",
    "ansible_distribution",
    "ansible_distribution_major_version",
    "ansible_distribution_version",
    "ansible_kernel",
    "ansible_memtotal_mb",
    "ansible_mounts",
    "ansible_os_family",
    "ansible_processor_vcpus",
    "ansible_python",
    "ansible_selinux",
    "ansible_service_mgr",
];

type Fields<'a> = HashMap<String, &'a RawValue>;

impl Inventory {
    /// Gives each host the facts of its file. Whether any host has one.
    pub fn read_facts(&mut self, sources: &mut Sources, folder: &Path) -> Result<bool, Failure> {
        if !sources.disk.is_folder(folder) {
            return Err(Failure::new(format!("there is no folder of facts at {}", folder.display())));
        }
        let mut has_any = false;
        for host in Vec::from_iter(self.hosts()) {
            // From ansible-core 2.19, the cache puts the version of its format before the name.
            let paths = ["s1_", ""].map(|prefix| folder.join(format!("{prefix}{}", self.host_name(host))));
            let Some(path) = paths.iter().find(|path| sources.disk.is_file(path)) else { continue };
            let file = sources.disk.read(path)?;
            // serde's own message may quote a value.
            let facts = kept_facts(&file.text).map_err(|error| {
                let place = format!("{}:{}:{}", file.name, error.line(), error.column());
                Failure::new(format!("{place}: this is not the JSON that Ansible writes of a host's facts"))
            })?;
            has_any |= !facts.is_empty();
            self.add_facts(sources, host, &file.name, facts);
        }
        self.index_definitions();
        Ok(has_any)
    }

    /// Each fact gets a place that shows it alone, under the name of its `origin`.
    pub(super) fn add_facts(&mut self, sources: &mut Sources, host: HostId, origin: &str, facts: Vec<(&str, Value)>) {
        for (name, value) in facts {
            let text = format!("{name}: {}", value.python_str());
            let file = sources.add(SourceFile::new(origin, text.as_bytes(), FileKind::Flag));
            let place = Value::new(Data::Null, Span::new(file, name.len() + 2..text.len()));
            self.set_fact(
                host,
                Definition::new(name.into(), Span::new(file, 0..name.len()), value.attributed_to(&place)),
            );
        }
    }
}

/// `--tree` writes a module's whole result, and the `jsonfile` cache the facts alone or, from 2.19, a string of them.
fn kept_facts(text: &str) -> serde_json::Result<Vec<(&'static str, Value)>> {
    let mut fields: Fields = serde_json::from_str(text)?;
    let payload: String;
    if let Some(wrapped) = fields.get("__payload__") {
        payload = serde_json::from_str(wrapped.get())?;
        fields = serde_json::from_str(&payload)?;
    } else if let Some(facts) = fields.get("ansible_facts") {
        fields = serde_json::from_str(facts.get())?;
    }
    let mut facts = Vec::new();
    for name in FACTS {
        if let Some(json) = fields.get(name) {
            facts.push((name, Value::from(&serde_json::from_str(json.get())?)));
        }
    }
    Ok(facts)
}

#[cfg(test)]
#[test]
fn the_collection_passes_the_same_facts_on() {
    let plugin = include_str!("../../ansible/plugins/action/check.py");
    let listed = plugin.split("FACTS = (").nth(1).unwrap().split(')').next().unwrap();
    let names: Vec<_> = listed.split('"').skip(1).step_by(2).collect();
    assert_eq!(names, FACTS);
}
