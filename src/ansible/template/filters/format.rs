//! Python's `%` and `str.format`, in their common forms.

use minijinja::Value as Jinja;

use super::python::{self, Outcome, check_size, invalid, refuse};
use super::{Call, numbers};

/// `pattern % values`.
pub fn percent(pattern: &str, values: &[Jinja]) -> Outcome {
    let mut values = values.iter();
    let (mut text, mut rest) = (String::new(), pattern);
    while let Some((before, after)) = rest.split_once('%') {
        text += before;
        let Some(end) = after.find(['%', 's', 'd', 'f']) else { return refuse() };
        rest = &after[end + 1..];
        if after.starts_with('%') {
            text.push('%');
            continue;
        }
        let Some(value) = values.next() else { return refuse() };
        text += &converted(value, &after[..end], &after[end..=end])?;
        check_size(text.len())?;
    }
    if values.next().is_some() { refuse() } else { Ok((text + rest).into()) }
}

/// `pattern.format(…)`, with the fields `{}`, `{0}` and `{:b}`.
pub fn braces(pattern: &str, call: &Call) -> Outcome {
    let mut in_turn = call.positional.iter();
    let (mut text, mut rest) = (String::new(), pattern);
    while let Some((before, after)) = rest.split_once('{') {
        let Some((field, after)) = after.split_once('}').filter(|_| !before.contains('}')) else { return refuse() };
        let value = match field.parse::<usize>() {
            // Python does not mix the two kinds.
            Ok(index) if !pattern.contains("{}") && !pattern.contains("{:") => call.positional.get(index),
            _ if matches!(field, "" | ":b") => in_turn.next(),
            _ => None,
        };
        let Some(value) = value else { return refuse() };
        text += before;
        text += &converted(value, "", if field == ":b" { "b" } else { "s" })?;
        check_size(text.len())?;
        rest = after;
    }
    if rest.contains('}') { refuse() } else { Ok((text + rest).into()) }
}

/// One value, by a layout such as `-8` or `05.2`.
fn converted(value: &Jinja, layout: &str, kind: &str) -> Outcome<String> {
    let size = |digits: &str| {
        let size = if digits.is_empty() { 0 } else { digits.parse::<u16>().map_err(invalid)? };
        if digits.starts_with('+') { refuse() } else { Ok(usize::from(size)) }
    };
    let (width, precision) = match layout.split_once('.') {
        Some((width, precision)) if kind == "f" => (width, size(precision)?),
        _ => (layout, 6),
    };
    let text = match (kind, python::integer(value)) {
        ("s", _) => python::text(value)?,
        ("d", Some(whole)) => whole.to_string(),
        ("d", None) => numbers::truncated(python::float(value)?)?.to_string(),
        ("b", Some(whole)) if whole >= 0 => format!("{whole:b}"),
        ("f", _) if precision < 100 => format!("{:.precision$}", python::float(value)?),
        _ => return refuse(),
    };
    if let Some(width) = width.strip_prefix('-') {
        return Ok(format!("{text:<0$}", size(width)?));
    }
    if width.starts_with('0') && kind != "s" {
        let (sign, digits) = text.split_at(usize::from(text.starts_with('-')));
        return Ok(format!("{sign}{digits:0>0$}", size(width)?.saturating_sub(sign.len())));
    }
    Ok(format!("{text:>0$}", size(width)?))
}
