//! The `name=value` form of `-e`.

use std::ops::Range;

use super::variables::Definition;
use crate::source::{Failure, FileId, Span, Value};

/// Every value is text. As in Ansible, a word without `=` after the first is dropped.
pub fn assignments(text: &str, file: FileId) -> Result<Vec<Definition>, Failure> {
    let definition = |word: Range<usize>| {
        let (name, value) = text[word.clone()].split_once('=')?;
        let unquoted = ['"', '\''].iter().find_map(|&quote| value.strip_prefix(quote)?.strip_suffix(quote));
        let value =
            Value::text(&unescaped(unquoted.unwrap_or(value)), Span::new(file, word.end - value.len()..word.end));
        Some(Definition::new(name.into(), Span::new(file, word.start..word.start + name.len()), value))
    };
    let words = words(text).ok_or_else(|| Failure::new("a quote or a template in -e is never closed"))?;
    let definitions: Vec<_> = words.into_iter().filter_map(definition).collect();
    if definitions.is_empty() && !text.trim().is_empty() {
        return Err(Failure::new("-e takes name=value, JSON, or @FILE"));
    }
    Ok(definitions)
}

fn unescaped(text: &str) -> String {
    let single = |part: &str| part.replace("\\\"", "\"").replace("\\'", "'").replace("\\n", "\n");
    text.split("\\\\").map(single).collect::<Vec<_>>().join("\\")
}

/// Splits at blanks that are outside quotes and templates.
fn words(text: &str) -> Option<Vec<Range<usize>>> {
    let bytes = text.as_bytes();
    let (mut words, mut start, mut quote, mut templates) = (Vec::new(), 0, None, 0usize);
    for at in 0..bytes.len() {
        match bytes[at..] {
            [b'{', b'{' | b'%', ..] => templates += 1,
            [b'}' | b'%', b'}', ..] => templates = templates.saturating_sub(1),
            [mark @ (b'"' | b'\''), ..] if !bytes[..at].ends_with(b"\\") => {
                quote = if quote == Some(mark) { None } else { quote.or(Some(mark)) };
            }
            [b' ' | b'\n', ..] if quote.is_none() && templates == 0 => {
                words.push(start..at);
                start = at + 1;
            }
            _ => {}
        }
    }
    words.push(start..bytes.len());
    (quote.is_none() && templates == 0).then_some(words)
}
