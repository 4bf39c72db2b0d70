//! Reads YAML and JSON into values with spans, by PyYAML's rules for Ansible and go-yaml's for Kubernetes.

mod events;
mod reader;

use std::ops::Range;

use reader::Reader;
use serde::de::IgnoredAny;

use super::{FileId, FileKind, Problem, Refusal, SourceFile, Sources, Span, Value};

const QUOTE_TEMPLATE: &str = r#"a value that starts with `{{` needs quotes: "{{ name }}""#;

/// The only document of a file of Ansible's; null if it has none.
pub fn parse(sources: &Sources, file: FileId) -> Result<Value, Problem> {
    let text = decoded_text(sources, file)?;
    Reader::new(sources, file, 0..text.len(), None).read()
}

/// Gives each document of a file of Kubernetes', and each whole object in a list of `items` as soon as it is read.
pub fn each_object(sources: &Sources, file: FileId, sink: &mut dyn FnMut(&Value)) -> Result<(), Problem> {
    let text = decoded_text(sources, file)?;
    // kubectl also takes JSON objects one after another, which is not YAML.
    let Some(parts) = json_stream(text) else {
        Reader::new(sources, file, 0..text.len(), Some(sink)).read()?;
        return Ok(());
    };
    for part in parts {
        Reader::new(sources, file, part, Some(&mut *sink)).read()?;
    }
    Ok(())
}

/// The bytes of each value, if the text is two or more JSON values and nothing else.
fn json_stream(text: &str) -> Option<Vec<Range<usize>>> {
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let mut parts = Vec::new();
    let mut start = 0;
    while let Some(Ok(_)) = stream.next() {
        parts.push(start..stream.byte_offset());
        start = stream.byte_offset();
    }
    if parts.len() >= 2 && text[start..].trim().is_empty() { Some(parts) } else { None }
}

/// What an edit of a file must not disturb.
#[derive(Default)]
pub struct Outline {
    /// The bytes of each value that an alias stands for.
    pub aliased: Vec<Range<usize>>,
    /// How many entries are lost to a later one with the same key, merged entries included.
    pub replaced_keys: usize,
}

/// The outline of the text up to its first fault.
pub fn outline(text: &str) -> Outline {
    let mut sources = Sources::default();
    let file = sources.add(SourceFile::new("", text.as_bytes(), FileKind::Plain));
    let Ok(text) = decoded_text(&sources, file) else { return Outline::default() };
    let mut ignore = |_: &Value| {};
    let mut reader = Reader::new(&sources, file, 0..text.len(), Some(&mut ignore));
    _ = reader.read();
    reader.outline
}

/// The file's text, if it has been decoded without loss.
fn decoded_text(sources: &Sources, file: FileId) -> Result<&str, Refusal> {
    let source = &sources[file];
    if source.has_undecodable_bytes {
        let at = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        let refusal = Refusal::new(Span::point(file, at), "YAML must be UTF-8, even in a comment");
        return Err(refusal.help("save the file as UTF-8"));
    }
    Ok(&source.text)
}
