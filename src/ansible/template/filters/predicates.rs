//! Jinja's and Ansible's tests, but for those of patterns and addresses.

use std::cmp::Ordering;

use foldhash::HashSet;
use minijinja::value::ValueKind;
use minijinja::{Environment, State, Value as Jinja};

use super::operators::{EQ, GE, GT, LE, LT, NE, contains, remainder};
use super::python::{self, Outcome, equal, invalid, members, order, refuse, text};
use super::{Call, Table, context, is_newest};

pub const TESTS: Table = &[
    ("==", EQ),
    ("eq", EQ),
    ("equalto", EQ),
    ("!=", NE),
    ("ne", NE),
    ("<", LT),
    ("lt", LT),
    ("lessthan", LT),
    ("<=", LE),
    ("le", LE),
    (">", GT),
    ("gt", GT),
    ("greaterthan", GT),
    (">=", GE),
    ("ge", GE),
    ("contains", |value, call| Ok(contains(value, call.only()?)?.into())),
    ("even", |value, call| call.plain(equal(&remainder(value, &2.into())?, &0.into())?)),
    ("in", |value, call| Ok(contains(call.only()?, value)?.into())),
    ("odd", |value, call| call.plain(equal(&remainder(value, &2.into())?, &1.into())?)),
    ("sameas", same_as),
    ("subset", |value, call| Ok(set(value)?.is_subset(&set(call.only()?)?).into())),
    ("superset", |value, call| Ok(set(value)?.is_superset(&set(call.only()?)?).into())),
    ("version", version),
    ("version_compare", version),
];

pub fn add_tests_of_type(env: &mut Environment) {
    env.add_test("defined", |value: Jinja| !value.is_undefined());
    env.add_test("undefined", |value: Jinja| value.is_undefined());
    let mut add = |name: &'static str, holds: fn(&Jinja) -> bool| {
        env.add_test(name, move |state: &State, value: Jinja| match value.kind() {
            _ if context::is_unknown(&value) => Ok(value.is_true()),
            // The newest Ansible fails on any other test of an undefined value, and 2.18 if it iterates.
            ValueKind::Undefined if name == "iterable" || is_newest(state) => refuse(),
            ValueKind::Iterable if name == "sequence" => refuse(),
            ValueKind::Plain if python::is_unordered(&value) => Ok(holds(&Vec::<Jinja>::new().into())),
            ValueKind::Plain => refuse(),
            _ => Ok(holds(&value)),
        });
    };
    add("boolean", |value| value.kind() == ValueKind::Bool);
    add("false", |value| value.kind() == ValueKind::Bool && !value.is_true());
    add("float", |value| value.is_number() && !value.is_integer());
    add("integer", Jinja::is_integer);
    add("iterable", |value| !value.is_none() && !python::is_number(value));
    add("mapping", python::is_mapping);
    add("none", Jinja::is_none);
    add("number", python::is_number);
    add("sequence", |value| matches!(value.kind(), ValueKind::Seq | ValueKind::Map | ValueKind::String));
    add("string", |value| value.kind() == ValueKind::String);
    add("true", |value| value.kind() == ValueKind::Bool && value.is_true());
}

/// Only `True`, `False` and `None` are sure to be one object each.
fn same_as(value: &Jinja, call: &Call) -> Outcome {
    let other = call.only()?;
    match other.kind() {
        ValueKind::Bool | ValueKind::None => Ok((value.kind() == other.kind() && value == other).into()),
        _ => refuse(),
    }
}

fn set(list: &Jinja) -> Outcome<HashSet<String>> {
    let hashed = |item| if python::is_hashable(item) { python::identity(item) } else { refuse() };
    members(list)?.iter().map(hashed).collect()
}

fn version(value: &Jinja, call: &Call) -> Outcome {
    let [other, operator, strict, version_type] = call.bind(["version", "operator", "strict", "version_type"])?;
    let holds: fn(Ordering) -> bool = match operator.string_or("eq")? {
        "==" | "=" | "eq" => Ordering::is_eq,
        "!=" | "<>" | "ne" => Ordering::is_ne,
        "<" | "lt" => Ordering::is_lt,
        "<=" | "le" => Ordering::is_le,
        ">" | "gt" => Ordering::is_gt,
        ">=" | "ge" => Ordering::is_ge,
        _ => return refuse(),
    };
    let other = other.required()?;
    let is_loose = match (strict.unless_none().0, version_type.unless_none().0) {
        (Some(_), Some(_)) => return refuse(),
        (_, None) => !strict.is_true(),
        (_, Some(_)) => match version_type.string()? {
            "loose" => true,
            "strict" | "semver" | "semantic" => false,
            _ => return refuse(),
        },
    };
    // The stricter types are followed only for three plain numbers, on which all agree.
    if !(is_loose || (is_three_numbers(value)? && is_three_numbers(other)?)) {
        return refuse();
    }
    Ok(holds(order(&version_parts(value)?.into(), &version_parts(other)?.into())?).into())
}

fn is_three_numbers(version: &Jinja) -> Outcome<bool> {
    let parts = version_parts(version)?;
    Ok(parts.len() == 3 && parts.iter().all(Jinja::is_integer) && python::join(&parts, ".")? == *version)
}

/// The parts of a `LooseVersion`: runs of digits, of small letters, and of anything else but dots.
fn version_parts(version: &Jinja) -> Outcome<Vec<Jinja>> {
    let text = text(version)?;
    if !version.is_true() || !text.is_ascii() {
        return refuse();
    }
    let class = |letter: &u8| (letter.is_ascii_digit(), letter.is_ascii_lowercase());
    let mut parts = Vec::new();
    for piece in text.split('.') {
        for run in piece.as_bytes().chunk_by(|one, other| class(one) == class(other)) {
            let run = String::from_utf8_lossy(run);
            let is_number = run.starts_with(|letter: char| letter.is_ascii_digit());
            parts.push(if is_number { run.parse::<u64>().map_err(invalid)?.into() } else { run.as_ref().into() });
        }
    }
    Ok(parts)
}
