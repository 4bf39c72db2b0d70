//! Values as Python tests and prints them.

use std::fmt::Write;

use super::{Data, Entry, Value};

impl Value {
    /// Whether Python's `if` takes it for true.
    pub fn is_truthy(&self) -> bool {
        match &self.data {
            Data::Null => false,
            Data::Bool(flag) => *flag,
            Data::Int(number) => *number != 0,
            Data::Float(number) => *number != 0.0,
            Data::Text(text) | Data::Unsafe(text) | Data::Vault(text) => !text.is_empty(),
            Data::List(items) | Data::Set(items) => !items.is_empty(),
            Data::Map(map) => !map.is_empty(),
            Data::Unknown(_) => true,
        }
    }

    /// What Python's `str` makes of it: `True`, `None`, `{'a': 1}`.
    pub fn python_str(&self) -> String {
        match self.as_str() {
            Some(text) => text.to_owned(),
            None => repr(self),
        }
    }
}

fn repr(value: &Value) -> String {
    match &value.data {
        Data::Null => "None".to_owned(),
        Data::Bool(true) => "True".to_owned(),
        Data::Bool(false) => "False".to_owned(),
        Data::Int(number) => number.to_string(),
        Data::Float(number) => float_repr(*number),
        Data::Text(text) | Data::Unsafe(text) | Data::Vault(text) => text_repr(text),
        Data::List(items) => format!("[{}]", joined(items.iter().map(repr))),
        Data::Set(items) => format!("{{{}}}", joined(items.iter().map(repr))),
        Data::Map(map) => format!("{{{}}}", joined(map.entries().map(entry_repr))),
        Data::Unknown(_) => "?".to_owned(),
    }
}

fn joined(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(", ")
}

fn entry_repr(entry: &Entry) -> String {
    format!("{}: {}", repr(&entry.key), repr(&entry.value))
}

fn float_repr(number: f64) -> String {
    let text = format!("{number:?}").to_lowercase();
    if let Some((digits, exponent)) = text.split_once('e')
        && let Ok(exponent) = exponent.parse::<i32>()
    {
        return format!("{digits}e{exponent:+03}");
    }
    text
}

fn text_repr(text: &str) -> String {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    let mut quoted = String::from(quote);
    for letter in text.chars() {
        match letter {
            '\n' | '\r' | '\t' | '\\' => quoted.extend(letter.escape_default()),
            _ if letter == quote => quoted.extend(['\\', quote]),
            _ if letter.is_control() => _ = write!(quoted, "\\x{:02x}", letter as u32),
            _ => quoted.push(letter),
        }
    }
    quoted.push(quote);
    quoted
}
