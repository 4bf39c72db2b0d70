//! Filters on mappings.

use indexmap::IndexMap;
use minijinja::Value as Jinja;

use super::call::Argument;
use super::python::{self, Outcome, is_list, is_mapping, items, pairs, refuse, tuple};
use super::{Call, Table, from_jinja, lists, operators};

pub const FILTERS: Table = &[
    ("combine", combine),
    ("dict2items", |value, call| {
        let [key_name, value_name] = call.bind(["key_name", "value_name"])?;
        let (key_name, value_name) = (key_name.string_or("key")?, value_name.string_or("value")?);
        Ok(pairs(value)?
            .into_iter()
            .map(|(key, item)| Jinja::from_pairs([(key_name, key), (value_name, item)]))
            .collect())
    }),
    ("dictsort", dictsort),
    ("extract", extract),
    ("items2dict", items2dict),
];

pub fn tuples(mapping: &Jinja) -> Outcome<Vec<Jinja>> {
    Ok(pairs(mapping)?.into_iter().map(|(key, item)| tuple(vec![key, item])).collect())
}

/// The function `dict`.
pub fn dict(_: &Jinja, call: &Call) -> Outcome {
    let mut entries = Vec::new();
    match call.positional {
        [] => {}
        [mapping] if is_mapping(mapping) => entries = pairs(mapping)?,
        [list] => {
            for pair in items(list)? {
                let Ok([key, item]) = <[Jinja; 2]>::try_from(items(&pair)?) else { return refuse() };
                entries.push((key, item));
            }
        }
        _ => return refuse(),
    }
    entries.extend(call.named.clone());
    mapping(entries)
}

fn mapping(entries: Vec<(Jinja, Jinja)>) -> Outcome {
    if entries.iter().all(|(key, _)| python::is_hashable(key)) { Ok(Jinja::from_pairs(entries)) } else { refuse() }
}

fn dictsort(value: &Jinja, call: &Call) -> Outcome {
    call.plain(lists::sorted(&tuples(value)?.into(), Argument(None), Argument(Some(&0.into())), false)?)
}

fn extract(key: &Jinja, call: &Call) -> Outcome {
    let [container, more] = call.bind(["container", "morekeys"])?;
    let deeper = match more.unless_none().0 {
        Some(keys) if is_list(keys) => items(keys)?,
        key => key.into_iter().cloned().collect(),
    };
    let mut part = operators::item(container.required()?, key)?;
    for key in deeper {
        part = operators::item(&part, &key)?;
    }
    Ok(part)
}

fn items2dict(value: &Jinja, call: &Call) -> Outcome {
    let [key_name, value_name] = call.bind(["key_name", "value_name"])?;
    if !is_list(value) {
        return refuse();
    }
    let mut entries = Vec::new();
    for item in items(value)? {
        let (key, part) = (item.get_item(&key_name.or("key"))?, item.get_item(&value_name.or("value"))?);
        if key.is_undefined() || part.is_undefined() {
            return refuse();
        }
        entries.push((key, part));
    }
    mapping(entries)
}

fn combine(value: &Jinja, call: &Call) -> Outcome {
    let [recursive] = call.bind_named(["recursive"])?;
    let mut layers = Vec::new();
    for term in std::iter::once(value).chain(call.positional) {
        // Ansible refuses an undefined part, and this bounds the depth of the merge.
        from_jinja(term)?;
        layers.extend(if is_list(term) { items(term)? } else { vec![term.clone()] });
    }
    let mut result = Jinja::from_pairs::<_, Jinja, Jinja>([]);
    for lower in layers.iter().rev().filter(|layer| !layer.is_none()) {
        result = merged(lower, &result, recursive.is_true())?;
    }
    Ok(result)
}

/// Ansible's `merge_hash`.
fn merged(lower: &Jinja, upper: &Jinja, recursive: bool) -> Outcome {
    let mut entries: IndexMap<_, _> = pairs(lower)?.into_iter().collect();
    if python::equal(lower, upper)? {
        return Ok(upper.clone());
    }
    for (key, above) in pairs(upper)? {
        let value = match entries.get(&key) {
            Some(below) if recursive && is_mapping(below) && is_mapping(&above) => merged(below, &above, recursive)?,
            _ => above,
        };
        entries.insert(key, value);
    }
    Ok(Jinja::from_pairs(entries))
}
