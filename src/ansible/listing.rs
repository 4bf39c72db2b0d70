//! The JSON that `ansible-inventory --list` and inventory scripts print.

use super::graph::Inventory;
use super::pattern::Hosts;
use super::variables::Definition;
use crate::source::{Data, Map, Problem, Refusal, Span, Value};

pub fn is_listing(document: &Map) -> bool {
    document.get("_meta").is_some_and(|meta| meta.get("hostvars").is_some())
}

pub fn read(inventory: &mut Inventory, document: &Map, whole: Span) -> Result<(), Problem> {
    for entry in document.entries().filter(|entry| entry.key.as_str() != Some("_meta")) {
        let group = inventory.add_group(&entry.key.as_key(), entry.key.span.unwrap_or(whole));
        let bare_list = entry.value.as_list().map(|_| &entry.value);
        for (name, span) in names(bare_list.or(entry.value.get("hosts")), whole)? {
            inventory.add_hosts(group, &Hosts { names: vec![name], port: None }, span, &[])?;
        }
        for (name, span) in names(entry.value.get("children"), whole)? {
            let child = inventory.add_group(&name, span);
            inventory.add_child(group, child, span)?;
        }
        definitions(entry.value.get("vars")).try_for_each(|each| inventory.set_group_variable(group, each))?;
    }
    let hostvars = document.get("_meta").and_then(|meta| meta.get("hostvars")?.as_map());
    for entry in hostvars.into_iter().flat_map(Map::entries) {
        if let Some(host) = inventory.host_id(&entry.key.as_key()) {
            inventory.set_host_variables(host, definitions(Some(&entry.value)));
        }
    }
    Ok(())
}

fn names(list: Option<&Value>, whole: Span) -> Result<Vec<(String, Span)>, Refusal> {
    let Some(list) = list else { return Ok(Vec::new()) };
    let refusal = || Refusal::new(list.span.unwrap_or(whole).start(), "`hosts` and `children` must be lists of names");
    let name = |item: &Value| Ok((untagged(item).python_str(), item.span.unwrap_or(whole)));
    list.as_list().ok_or_else(refusal)?.iter().map(name).collect()
}

fn definitions(variables: Option<&Value>) -> impl Iterator<Item = Definition> {
    let each = variables.and_then(Value::as_map).into_iter().flat_map(Definition::each_in);
    each.map(|definition| Definition { value: untagged(&definition.value), ..definition })
}

/// Undoes the wrappers in which JSON carries `!vault` and `!unsafe`.
pub fn untagged(value: &Value) -> Value {
    let wrapped = |key: &str| value.get(key).and_then(Value::as_str).map(Into::into);
    match wrapped("__ansible_vault").map(Data::Vault).or_else(|| wrapped("__ansible_unsafe").map(Data::Unsafe)) {
        Some(data) => value.with(data),
        None => value.map_parts(&mut untagged),
    }
}
