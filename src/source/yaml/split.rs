//! Cuts a manifest into the parts that are parsed one at a time.

use std::ops::Range;

use serde::de::IgnoredAny;

use super::Dialect;
use crate::source::{FileId, Refusal, Span};

/// The bytes of each JSON value that the text starts with. kubectl takes them one after another, which is not YAML.
pub fn leading_json(text: &str) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    if !text.trim_start().starts_with(['{', '[']) {
        return parts;
    }
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let mut start = 0;
    while let Some(Ok(_)) = stream.next() {
        parts.push(start..stream.byte_offset());
        start = stream.byte_offset();
    }
    parts
}

/// The end of the document that begins at `start`, and the start of the next.
///
/// kubectl and kustomize cut at every line that starts with `---`, before they parse anything.
pub fn document(text: &str, file: FileId, start: usize, dialect: Dialect) -> Result<(usize, usize), Refusal> {
    let mut at = start;
    for line in text[start..].split_inclusive('\n') {
        if let Some(rest) = line.strip_prefix("---") {
            let is_bare = rest.trim().is_empty() || rest.trim_start().starts_with('#');
            // A document's first line stays in it, for the parser to judge.
            let is_first = at == start;
            let is_separator = match dialect {
                Dialect::Kubectl if !is_bare => return Err(crowded_separator(file, at)),
                Dialect::Kustomize if !is_bare && !is_first => return Err(crowded_separator(file, at)),
                Dialect::Kubectl | Dialect::Kustomize => !is_first,
                Dialect::Ansible | Dialect::Lenient => rest.starts_with('#'),
            };
            if is_separator {
                return Ok((at, at + line.len()));
            }
        }
        at += line.len();
    }
    Ok((at, at))
}

fn crowded_separator(file: FileId, at: usize) -> Refusal {
    let refusal = Refusal::new(Span::point(file, at), "invalid YAML: only a comment may follow `---` on its line");
    refusal.help("write three dashes, and start the document on the next line")
}
