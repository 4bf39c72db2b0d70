//! Reads the JSON that `ansible-inventory --list` and inventory scripts print.

use std::sync::Arc;

use super::graph::Inventory;
use super::pattern::Hosts;
use super::variables::Definition;
use crate::source::{Data, Entry, Map, Problem, Refusal, Span, Unknown, Value};

pub fn is_listing(document: &Map) -> bool {
    document.get("_meta").is_some_and(|meta| meta.get("hostvars").is_some())
}

pub fn read(inventory: &mut Inventory, document: &Map, whole: Span) -> Result<(), Problem> {
    for entry in document.entries().filter(|entry| entry.key.as_str() != Some("_meta")) {
        read_group(inventory, entry, whole)?;
    }
    let Some(hostvars) = document.get("_meta").and_then(|meta| meta.get("hostvars")?.as_map()) else { return Ok(()) };
    for entry in hostvars.entries() {
        if let Some(host) = inventory.host_id(&entry.key.as_key()) {
            inventory.set_host_variables(host, definitions(Some(&entry.value)));
        }
    }
    Ok(())
}

fn read_group(inventory: &mut Inventory, entry: &Entry, whole: Span) -> Result<(), Problem> {
    let group = inventory.add_group(&entry.key.as_key(), entry.key.span.unwrap_or(whole));
    // A group may be only the list of its hosts.
    let hosts = if entry.value.as_list().is_some() { Some(&entry.value) } else { entry.value.get("hosts") };
    for (name, span) in names(hosts, whole)? {
        inventory.add_hosts(group, &Hosts::one(name), span, &[])?;
    }
    for (name, span) in names(entry.value.get("children"), whole)? {
        let child = inventory.add_group(&name, span);
        inventory.add_child(group, child, span)?;
    }
    for definition in definitions(entry.value.get("vars")) {
        inventory.set_group_variable(group, definition)?;
    }
    Ok(())
}

fn names(list: Option<&Value>, whole: Span) -> Result<Vec<(String, Span)>, Refusal> {
    let Some(list) = list else { return Ok(Vec::new()) };
    let Some(items) = list.as_list() else {
        return Err(Refusal::new(list.span.unwrap_or(whole).start(), "`hosts` and `children` must be lists of names"));
    };
    Ok(items.iter().map(|item| (untagged(item).python_str(), item.span.unwrap_or(whole))).collect())
}

fn definitions(variables: Option<&Value>) -> impl Iterator<Item = Definition> {
    let each = variables.and_then(Value::as_map).into_iter().flat_map(Definition::each_in);
    let remedy = "check the inventory's own files with --vault-password-file, or from inside a play";
    each.map(move |definition| {
        let why = Unknown::new(format!("the listing hides the vaulted value of `{}`", definition.name), None);
        Definition { value: with_redacted_unknown(&untagged(&definition.value), &why.remedy(remedy)), ..definition }
    })
}

/// Makes each text unknown that has the mark which ansible-core 2.22 prints for what came from a vault.
pub fn with_redacted_unknown(value: &Value, why: &Unknown) -> Value {
    value.with_unknown_parts(&|part| {
        let is_redacted = part.as_str()?.contains("$REDACTED$");
        is_redacted.then(|| Arc::new(Unknown { span: part.span, ..why.clone() }))
    })
}

/// Undoes the wrappers in which JSON carries `!vault` and `!unsafe`.
pub fn untagged(value: &Value) -> Value {
    if let Some(envelope) = value.get("__ansible_vault").and_then(Value::as_str) {
        value.with(Data::Vault(envelope.into()))
    } else if let Some(text) = value.get("__ansible_unsafe").and_then(Value::as_str) {
        value.with(Data::Unsafe(text.into()))
    } else {
        value.map_parts(&mut untagged)
    }
}
