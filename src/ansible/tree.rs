//! YAML inventories.

use super::graph::{GroupId, Inventory};
use super::variables::Definition;
use super::{Quirk, pattern};
use crate::source::{Data, Entry, Map, Problem, Refusal, Span, Value};

pub fn read(inventory: &mut Inventory, groups: &Map, whole: Span) -> Result<(), Problem> {
    groups.entries().try_for_each(|entry| group(inventory, entry, whole).map(drop))
}

fn name<'a>(key: &'a Value, what: &str, span: Span) -> Result<&'a str, Refusal> {
    key.as_str().filter(|name| !name.is_empty()).ok_or_else(|| {
        Refusal::new(span, format!("a {what}'s name must be text, and YAML reads this as {}", key.type_name()))
            .help("put quotes around it")
    })
}

fn group(inventory: &mut Inventory, entry: &Entry, outer: Span) -> Result<Option<GroupId>, Problem> {
    let span = entry.key.span.unwrap_or(outer);
    if !matches!(entry.value.data, Data::Map(_) | Data::Null) {
        let refusal = Refusal::new(span, format!("Ansible skips this group, since it is {}", entry.value.type_name()));
        inventory.quirks.push(Quirk::Misread(refusal.help("a group is a mapping of `hosts`, `vars` and `children`")));
        return Ok(None);
    }
    let id = inventory.add_group(name(&entry.key, "group", span)?, span);
    let sections = entry.value.as_map().into_iter().flat_map(Map::entries);
    let sections: Vec<_> =
        sections.map(|section| Ok((section, members(section, span)?))).collect::<Result<_, Refusal>>()?;
    for (section, members) in sections {
        match section.key.as_str() {
            Some("vars") => {
                Definition::each_in(&members).try_for_each(|each| inventory.set_group_variable(id, each))?
            }
            Some("hosts") => members.entries().try_for_each(|member| host(inventory, id, member, span))?,
            Some("children") => members.entries().try_for_each(|member| child(inventory, id, member, span))?,
            _ if section.value.is_null() => {}
            _ => {
                let refusal = Refusal::new(section.key.span.unwrap_or(span), "Ansible skips this key");
                inventory.quirks.push(Quirk::Misread(
                    refusal.help("a group takes only `hosts`, `vars` and `children`: check the indentation"),
                ));
            }
        }
    }
    Ok(Some(id))
}

/// The entries of a group's section, where a string stands for a mapping with one key.
fn members(section: &Entry, outer: Span) -> Result<Map, Refusal> {
    let value = &section.value;
    match (&value.data, section.key.as_str()) {
        (Data::Map(map), _) => Ok(Map::clone(map)),
        (Data::Text(_), _) => Ok(Map::from_iter([(value.clone(), value.with(Data::Null))])),
        (_, Some(key @ ("hosts" | "vars" | "children"))) if !value.is_null() => {
            let refusal = Refusal::new(
                section.key.span.unwrap_or(outer),
                format!("`{key}` must be a mapping, not {}", value.type_name()),
            );
            Err(refusal.help("write each entry as `name:`, without a leading `-`"))
        }
        _ => Ok(Map::default()),
    }
}

fn child(inventory: &mut Inventory, parent: GroupId, entry: &Entry, outer: Span) -> Result<(), Problem> {
    let span = entry.key.span.unwrap_or(outer);
    let known = group(inventory, entry, outer)?.or_else(|| inventory.group_id(&entry.key.as_key()));
    let child = known.ok_or_else(|| {
        Refusal::new(span, format!("a child group must be a mapping, not {}", entry.value.type_name()))
    })?;
    Ok(inventory.add_child(parent, child, span)?)
}

fn host(inventory: &mut Inventory, group: GroupId, entry: &Entry, outer: Span) -> Result<(), Problem> {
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
