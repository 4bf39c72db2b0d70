//! JSON, as Python reads and writes it.

use std::fmt::Write;

use minijinja::Value as Jinja;
use minijinja::value::ValueKind;

use super::super::convert::to_jinja;
use super::call::Argument;
use super::python::{self, Outcome, check_size, invalid, refuse};
use super::values::lasting_text;
use super::{Call, Table, from_jinja};
use crate::source::{Data, Value};

pub const FILTERS: Table = &[
    ("from_json", from_json),
    ("to_json", |value, call| {
        if !call.positional.is_empty() {
            return refuse();
        }
        let [indent, sort_keys] = call.bind(["indent", "sort_keys"])?;
        dumped(value, indent, sort_keys.is_true()).map(lasting_text)
    }),
    ("to_nice_json", |value, call| {
        let [indent, sort_keys] = call.bind(["indent", "sort_keys"])?;
        let indent = indent.or(4);
        if indent.is_none() {
            return refuse();
        }
        dumped(value, Argument(Some(&indent)), sort_keys.or(true).is_true()).map(lasting_text)
    }),
];

fn from_json(value: &Jinja, call: &Call) -> Outcome {
    let text = python::string(value)?;
    // serde makes a float of `-0`, and of an integer that does not fit in 64 bits.
    let is_too_long = text.split(|letter: char| !letter.is_ascii_digit()).any(|digits| digits.len() > 18);
    let parsed = Value::from(&serde_json::from_str(text).map_err(invalid)?);
    let may_be_integer = |part: &Value| matches!(part.data, Data::Float(number) if number == 0.0 || is_too_long);
    // Ansible gives such keys a meaning.
    if parsed.any(&mut |part| may_be_integer(part)) || text.contains("__ansible_") {
        return refuse();
    }
    call.plain(to_jinja(&parsed))
}

fn dumped(value: &Jinja, indent: Argument, sorts_keys: bool) -> Outcome<String> {
    // This bounds its depth.
    from_jinja(value)?;
    let indent = if indent.unless_none().0.is_some() { Some(indent.size_or(0)?) } else { None };
    let mut writer = Writer { text: String::new(), indent, sorts_keys };
    writer.value(value, 0)?;
    Ok(writer.text)
}

struct Writer {
    text: String,
    indent: Option<usize>,
    sorts_keys: bool,
}

impl Writer {
    fn value(&mut self, value: &Jinja, depth: usize) -> Outcome<()> {
        match value.kind() {
            ValueKind::String => self.string(python::string(value)?),
            ValueKind::Seq => {
                let items = python::items(value)?.into_iter().map(|item| (None, item));
                self.collection(['[', ']'], items.collect(), depth)?;
            }
            ValueKind::Map => {
                let pairs = python::pairs(value)?;
                let pairs = if self.sorts_keys { python::sorted(pairs)? } else { pairs };
                self.collection(['{', '}'], pairs.into_iter().map(|(key, item)| (Some(key), item)).collect(), depth)?;
            }
            _ => self.text += &word(value)?,
        }
        Ok(())
    }

    fn collection(
        &mut self,
        [open, close]: [char; 2],
        parts: Vec<(Option<Jinja>, Jinja)>,
        depth: usize,
    ) -> Outcome<()> {
        self.text.push(open);
        for (index, (key, item)) in parts.iter().enumerate() {
            if index > 0 {
                self.text += if self.indent.is_some() { "," } else { ", " };
            }
            self.new_line(depth + 1)?;
            if let Some(key) = key {
                self.string(&key.as_str().map_or_else(|| word(key), |text| Ok(text.to_owned()))?);
                self.text += ": ";
            }
            self.value(item, depth + 1)?;
        }
        if !parts.is_empty() {
            self.new_line(depth)?;
        }
        self.text.push(close);
        Ok(())
    }

    fn new_line(&mut self, depth: usize) -> Outcome<()> {
        if let Some(indent) = self.indent {
            check_size(self.text.len() + indent * depth)?;
            self.text.push('\n');
            self.text += &" ".repeat(indent * depth);
        }
        Ok(())
    }

    /// Python escapes all but ASCII.
    fn string(&mut self, text: &str) {
        for unit in serde_json::Value::from(text).to_string().encode_utf16() {
            match u8::try_from(unit) {
                Ok(byte) if byte < 0x7f => self.text.push(byte.into()),
                _ => _ = write!(self.text, "\\u{unit:04x}"),
            }
        }
    }
}

/// A number, `true`, `false` or `null`.
pub fn word(value: &Jinja) -> Outcome<String> {
    match value.kind() {
        ValueKind::None => Ok("null".to_owned()),
        ValueKind::Bool => Ok(value.is_true().to_string()),
        ValueKind::Number if value.is_integer() || python::float(value)?.is_finite() => python::text(value),
        _ => refuse(),
    }
}
