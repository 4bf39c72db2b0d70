//! The other inventories and the playbooks of a folder, which share its `group_vars` and `host_vars`.

use std::path::Path;

use super::entries;
use super::unread::MOST_BYTES;
use crate::ansible::load::Loader;
use crate::ansible::{Inventory, Options, sniff};
use crate::source::Sources;

const MOST_FILES: usize = 200;

#[derive(Default)]
pub struct Neighbours {
    inventories: Vec<Inventory>,
    /// A script or a plugin may give any group or host.
    has_unknown_hosts: bool,
    /// The text of each YAML file that is no inventory.
    playbooks: Vec<String>,
}

impl Neighbours {
    pub fn in_folder(sources: &Sources, options: &Options, folder: &Path, own: &Inventory) -> Self {
        let disk = &sources.disk;
        let mut neighbours = Self { has_unknown_hosts: own.more_hosts().is_some(), ..Self::default() };
        let mut paths = entries(disk, folder);
        paths.retain(|path| disk.size(path).is_some_and(|bytes| bytes <= MOST_BYTES));
        for path in paths.iter().take(MOST_FILES) {
            let Ok(file) = disk.read(path) else { continue };
            let is_script = file.text.starts_with("#!") && file.text.contains("--list");
            let is_plugin = sniff::is_yaml(path) && file.text.lines().any(|line| line.starts_with("plugin:"));
            if is_script || is_plugin {
                neighbours.has_unknown_hosts = true;
            } else if sniff::stands_alone(path, &file.text) && sniff::may_be_inventory(path, &file.text) {
                // Sources of its own keep it out of the target's files.
                let mut apart = Sources::on(disk.clone());
                let file = apart.add(file);
                let mut loader = Loader::new(&mut apart, options);
                // What a broken inventory defines before its fault is still evidence.
                _ = loader.read_inventory(path, file);
                neighbours.has_unknown_hosts |= loader.inventory.more_hosts().is_some();
                neighbours.inventories.push(loader.inventory);
            } else if sniff::is_yaml(path) {
                neighbours.playbooks.push(file.text);
            }
        }
        neighbours
    }

    /// Whether one of them has, or may make, a group or host of this name.
    pub fn may_have(&self, name: &str, is_group: bool) -> bool {
        let has = |inventory: &Inventory| inventory.owner_called(name, is_group).is_some();
        self.has_unknown_hosts
            || self.inventories.iter().any(has)
            || self.playbooks.iter().any(|playbook| may_make(playbook, name))
    }

    /// Whether a playbook names the file, as in `vars_files`.
    pub fn includes(&self, path: &Path) -> bool {
        let [Some(folder), Some(name)] = [path.parent().and_then(Path::file_name), path.file_name()] else {
            return false;
        };
        let written = format!("{}/{}", folder.to_string_lossy(), name.to_string_lossy());
        self.playbooks.iter().any(|playbook| playbook.contains(&written))
    }
}

/// Whether the playbook adds groups or hosts, and spells the name out or up to a template: `os_{{ family }}`.
fn may_make(playbook: &str, name: &str) -> bool {
    if !playbook.contains("group_by") && !playbook.contains("add_host") {
        return false;
    }
    let mut words = playbook.split(|letter: char| !letter.is_alphanumeric() && !"_-.{".contains(letter));
    words.any(|word| match word.split_once("{{") {
        Some((start, _)) => !start.is_empty() && name.starts_with(start),
        None => word == name,
    })
}
