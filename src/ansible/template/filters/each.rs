//! The filters that apply another filter, or a test, to each item of a list.

use minijinja::value::{Rest, ValueOrKwargs};
use minijinja::{Environment, State, Value as Jinja};

use super::super::rewrite::short_name;
use super::context::{VariableNames, is_unknown};
use super::python::{self, Outcome, members, refuse};
use super::{Call, charge, lists, operators};

pub fn add(env: &mut Environment) {
    env.add_filter(
        "map",
        |state: &mut State, list: Jinja, rest: Rest<ValueOrKwargs>| {
            if is_unknown(&list) { Ok(list) } else { map(state, &list, &rest.into_values()) }
        },
    );
    for (name, by_attribute, wanted) in
        [("select", false, true), ("reject", false, false), ("selectattr", true, true), ("rejectattr", true, false)]
    {
        env.add_filter(name, move |state: &mut State, list: Jinja, rest: Rest<ValueOrKwargs>| {
            match (by_attribute, rest.into_values().as_slice()) {
                _ if is_unknown(&list) => Ok(list),
                (true, [path, test @ ..]) => select(state, &list, Some(path), test, wanted),
                (true, []) => refuse(),
                (false, test) => select(state, &list, None, test, wanted),
            }
        });
    }
}

/// The part at a path such as `a.b.0`.
pub fn part_at(item: &Jinja, path: &Jinja, default: Option<&Jinja>) -> Outcome {
    let keys = match path.as_str() {
        Some(path) => path.split('.').map(|key| key.parse::<u32>().map_or(Jinja::from(key), Jinja::from)).collect(),
        None => vec![path.clone()],
    };
    let mut part = item.clone();
    for key in keys {
        part = operators::item(&part, &key)?;
        if let Some(default) = default
            && part.is_undefined()
        {
            part = default.clone();
        }
    }
    Ok(part)
}

/// Jinja takes whatever is false for an empty list here.
fn inputs(state: &State, list: &Jinja) -> Outcome<Vec<Jinja>> {
    charge(state, list)?;
    if python::is_true(list)? { members(list) } else { Ok(Vec::new()) }
}

fn with_first(first: &Jinja, rest: &[Jinja]) -> Vec<Jinja> {
    std::iter::once(first).chain(rest).cloned().collect()
}

fn map(state: &mut State, list: &Jinja, arguments: &[Jinja]) -> Outcome {
    let mut results = Vec::new();
    for item in inputs(state, list)? {
        let result = match arguments {
            [name, rest @ ..] if !name.is_kwargs() => {
                state.consume_fuel(1)?;
                state.apply_filter(short_name(python::string(name)?), &with_first(&item, rest))?
            }
            _ => {
                let call = Call::new(arguments, &|| false)?;
                let [path, default] = call.bind(["attribute", "default"])?;
                part_at(&item, path.required()?, default.unless_none().0)?
            }
        };
        results.push(result);
    }
    Ok(lists::like(list, results))
}

fn select(state: &mut State, list: &Jinja, path: Option<&Jinja>, test: &[Jinja], wanted: bool) -> Outcome {
    let list = match (list.downcast_object_ref::<VariableNames>(), test) {
        (Some(names), [name, pattern]) if wanted && path.is_none() && name.as_str() == Some("match") => {
            &names.starting_with(literal_start(python::string(pattern)?))?
        }
        _ => list,
    };
    let mut kept = Vec::new();
    for item in inputs(state, list)? {
        let tested = match path {
            Some(path) => part_at(&item, path, None)?,
            None => item.clone(),
        };
        let holds = match test {
            [name, rest @ ..] => state.perform_test(short_name(python::string(name)?), &with_first(&tested, rest))?,
            [] => python::is_true(&tested)?,
        };
        if holds == wanted {
            kept.push(item);
        }
    }
    Ok(lists::like(list, kept))
}

/// What every match of the pattern starts with.
fn literal_start(pattern: &str) -> &str {
    let pattern = pattern.trim_start_matches('^');
    let rest = pattern.trim_start_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '_');
    if rest.contains('|') || rest.starts_with(['*', '?', '{']) { "" } else { &pattern[..pattern.len() - rest.len()] }
}
