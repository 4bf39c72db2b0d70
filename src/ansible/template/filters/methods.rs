//! Python's methods on strings, mappings and lists. Those that change their value are left out.

use minijinja::Value as Jinja;
use minijinja::value::ValueKind;

use super::call::Argument;
use super::context::VariableNames;
use super::python::{self, Outcome, check_size, pairs, refuse, string, view};
use super::{Call, Function, Table, format, mappings};

pub fn named(name: &str, value: &Jinja) -> Option<Function> {
    let table = match value.kind() {
        ValueKind::String => OF_STRINGS,
        ValueKind::Map => OF_MAPPINGS,
        ValueKind::Seq => OF_LISTS,
        _ => return None,
    };
    table.iter().find(|(known, _)| *known == name).map(|(_, method)| *method)
}

const OF_STRINGS: Table = &[
    ("count", |value, call| Ok(string(value)?.matches(string(call.only()?)?).count().into())),
    ("endswith", |value, call| has_affix(value, call, |text, suffix| text.ends_with(suffix))),
    ("format", |value, call| format::braces(string(value)?, call)),
    ("isdigit", |value, call| {
        let text = ascii(string(value)?)?;
        call.plain(!text.is_empty() && text.bytes().all(|letter| letter.is_ascii_digit()))
    }),
    ("join", |value, call| {
        let parts = python::items(call.only()?)?;
        if parts.iter().all(|part| part.as_str().is_some()) { python::join(&parts, string(value)?) } else { refuse() }
    }),
    ("lower", |value, call| call.plain(string(value)?.to_lowercase())),
    ("lstrip", |value, call| Ok(string(value)?.trim_start_matches(stripped(call.take::<1>()?[0])?).into())),
    ("replace", |value, call| {
        let [old, new, count] = call.take()?;
        replaced(string(value)?, old.string()?, new.string()?, count.integer_or(-1)?)
    }),
    ("rstrip", |value, call| Ok(string(value)?.trim_end_matches(stripped(call.take::<1>()?[0])?).into())),
    ("split", split),
    ("startswith", |value, call| has_affix(value, call, |text, prefix| text.starts_with(prefix))),
    ("strip", |value, call| Ok(string(value)?.trim_matches(stripped(call.take::<1>()?[0])?).into())),
    ("upper", |value, call| call.plain(string(value)?.to_uppercase())),
];

const OF_MAPPINGS: Table = &[
    ("get", |value, call| {
        let [key, default] = call.take()?;
        if !python::is_hashable(key.required()?) {
            return refuse();
        }
        let found = value.get_item(key.required()?)?;
        Ok(if found.is_undefined() { default.or(()) } else { found })
    }),
    ("items", |value, call| call.plain(view(mappings::tuples(value)?))),
    ("keys", |value, call| match VariableNames::of(value) {
        Some(names) => call.plain(Jinja::from_object(names)),
        None => call.plain(view(python::items(value)?)),
    }),
    ("values", |value, call| call.plain(view(pairs(value)?.into_iter().map(|(_, item)| item).collect()))),
];

const OF_LISTS: Table = &[("index", |list, call| match python::position(&python::items(list)?, call.only()?)? {
    Some(index) => Ok(index.into()),
    None => refuse(),
})];

/// Python's classes of letters are followed only as far as ASCII.
fn ascii(text: &str) -> Outcome<&str> {
    if text.is_ascii() { Ok(text) } else { refuse() }
}

pub fn capitalized(text: &str) -> Outcome<String> {
    let (first, rest) = ascii(text)?.split_at(text.len().min(1));
    Ok(first.to_ascii_uppercase() + &rest.to_ascii_lowercase())
}

pub fn is_space(letter: char) -> bool {
    letter.is_whitespace() || ('\x1c'..='\x1f').contains(&letter)
}

/// Which letters `strip` takes off.
pub fn stripped(letters: Argument<'_>) -> Outcome<impl Fn(char) -> bool> {
    let letters = letters.unless_none().0.map(string).transpose()?;
    Ok(move |letter| letters.map_or(is_space(letter), |letters| letters.contains(letter)))
}

pub fn lines(text: &str) -> Outcome<std::str::Lines<'_>> {
    let has_a_rare_break =
        text.contains(['\r', '\x0b', '\x0c', '\x1c', '\x1d', '\x1e', '\u{85}', '\u{2028}', '\u{2029}']);
    if has_a_rare_break { refuse() } else { Ok(text.lines()) }
}

fn has_affix(value: &Jinja, call: &Call, has: fn(&str, &str) -> bool) -> Outcome {
    let wanted = call.only()?;
    let affixes = if wanted.is_tuple() { python::items(wanted)? } else { vec![wanted.clone()] };
    for affix in affixes {
        if has(string(value)?, string(&affix)?) {
            return Ok(true.into());
        }
    }
    Ok(false.into())
}

/// A negative count is no limit.
fn limit(count: i64) -> usize {
    usize::try_from(count).unwrap_or(usize::MAX)
}

pub fn replaced(text: &str, old: &str, new: &str, count: i64) -> Outcome {
    check_size(text.matches(old).take(limit(count)).count().saturating_mul(new.len()))?;
    Ok(text.replacen(old, new, limit(count)).into())
}

pub fn split(value: &Jinja, call: &Call) -> Outcome {
    let [separator, most] = call.bind(["sep", "maxsplit"])?;
    let (text, most) = (string(value)?, limit(most.integer_or(-1)?));
    match separator.unless_none().0.map(string).transpose()? {
        Some("") => refuse(),
        Some(separator) => Ok(text.splitn(most.saturating_add(1), separator).collect()),
        None if most == usize::MAX => Ok(text.split(is_space).filter(|word| !word.is_empty()).collect()),
        None => refuse(),
    }
}
