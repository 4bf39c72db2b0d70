//! Reads the `name=value` form of `-e`.

use std::ops::Range;

use super::variables::Definition;
use super::words::unquote;
use crate::source::{Failure, FileId, Span, Value};

/// Every value is text. As in Ansible, a word without `=` after the first is dropped.
pub fn assignments(text: &str, file: FileId) -> Result<Vec<Definition>, Failure> {
    let words = words(text).ok_or_else(|| Failure::new("a quote or a template in -e is never closed"))?;
    let definitions: Vec<_> = words.into_iter().filter_map(|word| assignment(text, word, file)).collect();
    if definitions.is_empty() && !text.trim().is_empty() {
        return Err(Failure::new("-e takes name=value, JSON, or @FILE"));
    }
    Ok(definitions)
}

fn assignment(text: &str, word: Range<usize>, file: FileId) -> Option<Definition> {
    let (name, value) = text[word].split_once('=')?;
    let value = Value::text(&unescaped(unquote(value)), Span::of(file, text, value));
    Some(Definition::new(name.into(), Span::of(file, text, name), value))
}

fn unescaped(text: &str) -> String {
    let unescape = |part: &str| part.replace("\\\"", "\"").replace("\\'", "'").replace("\\n", "\n");
    text.split("\\\\").map(unescape).collect::<Vec<_>>().join("\\")
}

/// Splits at blanks that are outside quotes and templates. None if one of those is left open.
fn words(text: &str) -> Option<Vec<Range<usize>>> {
    let bytes = text.as_bytes();
    let mut words = Vec::new();
    let mut start = 0;
    let mut quote = None;
    let mut open_templates = 0usize;
    for at in 0..bytes.len() {
        match bytes[at..] {
            [b'{', b'{' | b'%', ..] => open_templates += 1,
            [b'}' | b'%', b'}', ..] => open_templates = open_templates.saturating_sub(1),
            [mark @ (b'"' | b'\''), ..] if !bytes[..at].ends_with(b"\\") => {
                if quote.is_none() {
                    quote = Some(mark);
                } else if quote == Some(mark) {
                    quote = None;
                }
            }
            [b' ' | b'\n', ..] if quote.is_none() && open_templates == 0 => {
                words.push(start..at);
                start = at + 1;
            }
            _ => {}
        }
    }
    words.push(start..bytes.len());
    if quote.is_none() && open_templates == 0 { Some(words) } else { None }
}
