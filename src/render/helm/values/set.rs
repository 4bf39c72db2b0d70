//! The syntax of `--set`: the path to a value, and its type.

use super::none;
use crate::source::{Data, Span, Value, limits, list};

enum Step {
    Key(String),
    Index(usize),
}

/// Puts a value at a path such as `a.b\.c[0]`, as `--set` does. False if the path is malformed.
pub fn set(values: &mut Value, path: &str, new: Value) -> bool {
    let mut steps = Vec::new();
    for part in split(path, '.') {
        let mut pieces = part.split('[');
        let Some(key) = pieces.next().filter(|key| !key.is_empty()) else { return false };
        steps.push(Step::Key(unescaped(key)));
        for piece in pieces {
            let Some(Ok(index @ 0..1000)) = piece.strip_suffix(']').map(str::parse::<usize>) else { return false };
            steps.push(Step::Index(index));
        }
    }
    let is_sound = steps.len() < limits::NESTING;
    if is_sound {
        put(values, &steps, new);
    }
    is_sound
}

fn put(value: &mut Value, steps: &[Step], new: Value) {
    let null = || Value::new(Data::Null, None);
    match steps.split_first() {
        None => *value = new,
        Some((&Step::Index(index), rest)) => {
            let lacking = (index + 1).saturating_sub(value.as_list().unwrap_or_default().len());
            value.extend(std::iter::repeat_with(null).take(lacking));
            put(&mut value.items_mut()[index], rest, new);
        }
        Some((Step::Key(key), rest)) => {
            let mut part = value.get(key).cloned().unwrap_or_else(null);
            put(&mut part, rest, new);
            if value.as_map().is_none() {
                *value = none();
            }
            value.set(&[key], part);
        }
    }
}

/// The value of a setting: a whole number, a boolean, null, `{a,b}` or text.
pub fn typed(text: &str, span: Option<Span>) -> Value {
    let data = match (&*text.to_ascii_lowercase(), text.parse()) {
        ("true", _) => Data::Bool(true),
        ("false", _) => Data::Bool(false),
        ("null", _) => Data::Null,
        (_, Ok(number)) if text == "0" || !text.starts_with('0') => Data::Int(number),
        _ => match text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).filter(|it| !it.contains('{')) {
            Some(items) => list(split(items, ',').into_iter().map(|item| typed(item, span))).data,
            None => Data::Text(unescaped(text).into()),
        },
    };
    Value::new(data, span)
}

/// A backslash stands for the letter after it.
fn unescaped(text: &str) -> String {
    let mut plain = String::new();
    let mut letters = text.chars();
    while let Some(letter) = letters.next() {
        plain.extend(if letter == '\\' { letters.next() } else { Some(letter) });
    }
    plain
}

/// Splits at each delimiter that is not after a backslash or in a list, which starts with `={`.
pub fn split(text: &str, delimiter: char) -> Vec<&str> {
    let (mut is_escaped, mut is_in_a_list, mut last) = (false, false, ' ');
    let splits = |letter| {
        is_in_a_list = (is_in_a_list || (last, letter) == ('=', '{')) && letter != '}';
        let splits = letter == delimiter && !is_escaped && !is_in_a_list;
        (is_escaped, last) = (letter == '\\' && !is_escaped, letter);
        splits
    };
    text.split(splits).collect()
}
