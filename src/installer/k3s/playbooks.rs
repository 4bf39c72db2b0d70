//! A role's variables that are set in a play, where an inventory does not show them.

use std::sync::Arc;

use crate::ansible::sniff;
use crate::source::{Sources, Span, Unknown};

/// Where playbooks and their `vars_files` are kept, in an inventory's folder or in one above it.
const PLACES: [&str; 3] = ["", "playbooks", "vars"];
const MOST_LEVELS: usize = 3;

/// Why one of the variables may have a value that the inventory, which has `span`, does not give it.
pub fn set_in_a_playbook(sources: &Sources, span: Span, names: &[&str]) -> Option<Arc<Unknown>> {
    if names.is_empty() {
        return None;
    }
    let disk = &sources.disk;
    let inventory = sources[span.file].path.as_ref()?;
    for above in disk.folders_up_from(inventory.parent()?).iter().take(MOST_LEVELS) {
        for folder in PLACES.map(|place| above.join(place)) {
            for path in disk.names_in(&folder).iter().map(|name| folder.join(name)).filter(|path| sniff::is_yaml(path))
            {
                let Ok(file) = disk.read(&path) else { continue };
                if let Some(name) = names.iter().find(|name| has_key(&file.text, name))
                    && (sniff::is_playbook(&file.text) || folder.ends_with("vars"))
                {
                    let shown = path.file_name().unwrap_or_default().display();
                    let why =
                        Unknown::new(format!("{shown} sets `{name}` for a play, which nodefit does not read"), None);
                    return Some(why.remedy("move it to the inventory's `group_vars`").into());
                }
            }
        }
    }
    None
}

fn has_key(text: &str, key: &str) -> bool {
    text.lines().any(|line| line.trim_start().strip_prefix(key).is_some_and(|rest| rest.starts_with(':')))
}
