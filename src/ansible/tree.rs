//! Reads a YAML inventory: a tree of groups with their `hosts`, `vars` and `children`.

use super::graph::{GroupId, Inventory};
use super::variables::Definition;
use super::{Quirk, pattern};
use crate::source::{Data, Entry, Map, Problem, Refusal, Span, Value};

pub fn read(inventory: &mut Inventory, groups: &Map, whole: Span) -> Result<(), Problem> {
    for entry in groups.entries() {
        read_group(inventory, entry, whole)?;
    }
    Ok(())
}

fn name<'a>(key: &'a Value, what: &str, span: Span) -> Result<&'a str, Refusal> {
    match key.as_str() {
        Some(name) if !name.is_empty() => Ok(name),
        _ => {
            let message = format!("a {what}'s name must be text, and YAML reads this as {}", key.type_name());
            Err(Refusal::new(span, message).help("put quotes around it"))
        }
    }
}

/// None if Ansible skips the entry.
fn read_group(inventory: &mut Inventory, entry: &Entry, outer: Span) -> Result<Option<GroupId>, Problem> {
    let span = entry.key.span.unwrap_or(outer);
    if !matches!(entry.value.data, Data::Map(_) | Data::Null) {
        let refusal = Refusal::new(span, format!("Ansible skips this group, since it is {}", entry.value.type_name()));
        inventory.quirks.push(Quirk::Misread(refusal.help("a group is a mapping of `hosts`, `vars` and `children`")));
        return Ok(None);
    }
    let id = inventory.add_group(name(&entry.key, "group", span)?, span);
    let Some(sections) = entry.value.as_map() else { return Ok(Some(id)) };
    // A section of the wrong type refuses the group before any other section is read.
    let all_members: Vec<_> = sections.entries().map(|section| members(section, span)).collect::<Result<_, _>>()?;
    for (section, members) in sections.entries().zip(&all_members) {
        read_section(inventory, id, section, members, span)?;
    }
    Ok(Some(id))
}

fn read_section(
    inventory: &mut Inventory,
    group: GroupId,
    section: &Entry,
    members: &Map,
    outer: Span,
) -> Result<(), Problem> {
    match section.key.as_str() {
        Some("vars") => {
            for definition in Definition::each_in(members) {
                inventory.set_group_variable(group, definition)?;
            }
        }
        Some("hosts") => {
            for host in members.entries() {
                read_host(inventory, group, host, outer)?;
            }
        }
        Some("children") => {
            for child in members.entries() {
                read_child(inventory, group, child, outer)?;
            }
        }
        _ if section.value.is_null() => {}
        _ => {
            let refusal = Refusal::new(section.key.span.unwrap_or(outer), "Ansible skips this key")
                .help("a group takes only `hosts`, `vars` and `children`: check the indentation");
            inventory.quirks.push(Quirk::Misread(refusal));
        }
    }
    Ok(())
}

/// The entries of a group's section, where a string stands for a mapping with one key.
fn members(section: &Entry, outer: Span) -> Result<Map, Refusal> {
    let value = &section.value;
    match (&value.data, section.key.as_str()) {
        (Data::Map(map), _) => Ok(Map::clone(map)),
        (Data::Text(_), _) => Ok(Map::from_iter([(value.clone(), value.with(Data::Null))])),
        (_, Some(key @ ("hosts" | "vars" | "children"))) if !value.is_null() => {
            let message = format!("`{key}` must be a mapping, not {}", value.type_name());
            let refusal = Refusal::new(section.key.span.unwrap_or(outer), message);
            Err(refusal.help("write each entry as `name:`, without a leading `-`"))
        }
        _ => Ok(Map::default()),
    }
}

fn read_child(inventory: &mut Inventory, parent: GroupId, entry: &Entry, outer: Span) -> Result<(), Problem> {
    let span = entry.key.span.unwrap_or(outer);
    let read = read_group(inventory, entry, outer)?;
    // A skipped entry still names a child if the group is known from elsewhere.
    let Some(child) = read.or_else(|| inventory.group_id(&entry.key.as_key())) else {
        let message = format!("a child group must be a mapping, not {}", entry.value.type_name());
        return Err(Refusal::new(span, message).into());
    };
    Ok(inventory.add_child(parent, child, span)?)
}

fn read_host(inventory: &mut Inventory, group: GroupId, entry: &Entry, outer: Span) -> Result<(), Problem> {
    let span = entry.key.span.unwrap_or(outer);
    let hosts = pattern::expand(name(&entry.key, "host", span)?, span)?;
    let definitions = match entry.value.as_map() {
        Some(variables) => Definition::each_in(variables).collect(),
        None if !entry.value.is_truthy() => Vec::new(),
        None => {
            let refusal =
                Refusal::new(span, format!("a host's variables must be a mapping, not {}", entry.value.type_name()));
            return Err(refusal.help("write each as `name: value`, indented under the host").into());
        }
    };
    inventory.add_hosts(group, &hosts, span, &definitions)
}
