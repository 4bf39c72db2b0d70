//! Patches, applied so that each value keeps its place.
//!
//! A machine's settings are only those that the user wrote, without all that an installer generates. So a path that is
//! missing is no fault, unless the caller asks `objection` first.

use std::sync::Arc;

use super::{Data, Map, Value};

/// What a patch's list does to one that is there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lists {
    Replace,
    Append,
}

/// Mappings are merged by key. Null, or `$patch: delete`, takes a key out.
pub fn merge(base: &Value, patch: &Value, lists: Lists) -> Value {
    match (&base.data, &patch.data) {
        (_, Data::Map(new)) if base.known().is_ok() => {
            let old = base.as_map();
            let is_kept = |key: &Value| new.get(&key.as_key()).is_none_or(|value| !deletes(value, lists));
            let mut entries: Vec<_> =
                old.into_iter().flat_map(Map::entries).map(|entry| (entry.key.clone(), entry.value.clone())).collect();
            for entry in new.entries().filter(|entry| !entry.value.is_null()) {
                let nothing = entry.value.with(Data::Null);
                let old = old.and_then(|old| old.get(&entry.key.as_key())).unwrap_or(&nothing);
                entries.push((entry.key.clone(), merge(old, &entry.value, lists)));
            }
            patch.with(Data::Map(Arc::new(entries.into_iter().filter(|(key, _)| is_kept(key)).collect())))
        }
        (Data::Unknown(_), Data::Map(_)) => base.clone(),
        (Data::List(old), Data::List(new)) if lists == Lists::Append => {
            let added = new.iter().filter(|item| !deletes(item, lists));
            patch.with(Data::List(old.iter().chain(added).cloned().collect()))
        }
        _ => patch.clone(),
    }
}

/// Where lists are appended, as in Talos, null says nothing.
fn deletes(value: &Value, lists: Lists) -> bool {
    (value.is_null() && lists == Lists::Replace) || value.get("$patch").and_then(Value::as_str) == Some("delete")
}

/// Applies one operation of a JSON Patch.
pub fn operate(base: &Value, operation: &Value) -> Value {
    let mut patched = base.clone();
    operate_in_place(&mut patched, operation);
    patched
}

/// As `operate`, without a copy of each mapping on the path.
pub fn operate_in_place(value: &mut Value, operation: &Value) {
    let (path, from) = (steps(operation, "path"), steps(operation, "from"));
    match operation.text_at(&["op"]) {
        "add" => edit(value, &path, operation.get("value"), true),
        "replace" => edit(value, &path, operation.get("value"), false),
        "remove" => edit(value, &path, None, false),
        op @ ("copy" | "move") => {
            let source = descendant(value, &from).cloned();
            if op == "move" {
                edit(value, &from, None, false);
            }
            edit(value, &path, source.as_ref(), true);
        }
        _ => {}
    }
}

/// Why Go's library would not apply the operation. Unlike the standard, it lets `replace` add a key.
pub fn objection(base: &Value, operation: &Value) -> Option<&'static str> {
    let (path, from) = (steps(operation, "path"), steps(operation, "from"));
    let old = descendant(base, &path);
    let op = operation.text_at(&["op"]);
    let Some((last, above)) = path.split_last() else {
        let is_for_the_whole =
            operation.get("path").and_then(Value::as_str) == Some("") && matches!(op, "replace" | "test");
        return (!is_for_the_whole).then_some("its `path` must start with `/`");
    };
    let parent = descendant(base, above);
    let has_a_place = match parent.map(|parent| &parent.data) {
        Some(Data::Map(_)) => true,
        Some(Data::List(items)) => {
            old.is_some() || (op != "replace" && (last == "-" || last == "-1" || last.parse() == Ok(items.len())))
        }
        _ => false,
    };
    let null = Value::new(Data::Null, None);
    // A key that is missing is copied as null.
    let holder = from.split_last().and_then(|(_, above)| descendant(base, above));
    let has_a_source =
        holder.is_some_and(|it| descendant(base, &from).is_some() || (op == "copy" && it.as_map().is_some()));
    match op {
        "remove" if old.is_none() => Some("there is nothing at its `path`"),
        "move" | "copy" if !has_a_source => Some("there is nothing at its `from`"),
        "test" if !old.unwrap_or(&null).is_same_as(operation.get("value").unwrap_or(&null)) => {
            Some("the object has another value at its `path`")
        }
        "add" | "replace" | "move" | "copy" if !has_a_place => {
            Some("its `path` leads through something that is not there")
        }
        "add" | "replace" | "move" | "copy" | "remove" | "test" => None,
        _ => Some("its `op` must be add, remove, replace, move, copy or test"),
    }
}

fn steps(operation: &Value, key: &str) -> Vec<String> {
    operation.text_at(&[key]).split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~")).collect()
}

/// A negative step counts from the end.
fn position(items: &[Value], step: &str) -> Option<usize> {
    let number: isize = step.parse().ok()?;
    let position = if number < 0 { items.len().checked_add_signed(number)? } else { number.unsigned_abs() };
    (position < items.len()).then_some(position)
}

fn child<'a>(value: &'a Value, step: &str) -> Option<&'a Value> {
    value.get(step).or_else(|| value.as_list().and_then(|items| Some(&items[position(items, step)?])))
}

fn descendant<'a>(value: &'a Value, path: &[String]) -> Option<&'a Value> {
    path.iter().try_fold(value, |value, step| child(value, step))
}

/// Puts `new` at the path, or takes out what is there. `inserts` keeps the item of a list that has that position.
fn edit(value: &mut Value, path: &[String], new: Option<&Value>, inserts: bool) {
    let Some((step, rest)) = path.split_first().filter(|_| path.len() <= super::limits::NESTING) else {
        if let Some(new) = new {
            *value = new.clone();
        }
        return;
    };
    if !rest.is_empty()
        && let Some(map) = value.as_map_mut()
        && map.edit(step, |part| edit(part, rest, new, inserts)).is_some()
    {
        return;
    }
    let old = child(value, step).cloned();
    if value.known().is_err() || (old.is_none() && new.is_none()) {
        return;
    }
    let replaces = old.is_some() && !(inserts && rest.is_empty());
    let mut part = Some(old.unwrap_or(Value::new(Data::Null, None))).filter(|_| new.is_some() || !rest.is_empty());
    if let Some(part) = &mut part {
        edit(part, rest, new, inserts);
    }
    if value.as_list().is_some() || (value.is_null() && (step == "-" || step == "0")) {
        let mut items = value.as_list().unwrap_or_default().to_vec();
        // What is inserted at a negative step has that step afterwards.
        let past = usize::from(!replaces && step.starts_with('-'));
        let position = position(&items, step).map_or(items.len(), |position| position + past);
        items.splice(position..position + usize::from(replaces), part);
        value.data = Data::List(items.into());
        return;
    }
    if value.as_map().is_none() {
        value.data = Data::Null;
    }
    match part {
        Some(part) => value.set(&[step], part),
        None => value.unset(&[step]),
    }
}
