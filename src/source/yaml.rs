//! Reads YAML and JSON into values with spans, by PyYAML's rules for Ansible and go-yaml's for Kubernetes.

mod events;
mod libyaml;
mod reader;
mod split;

use std::ops::Range;

use reader::Reader;

use super::{FileId, FileKind, Problem, Refusal, SourceFile, Sources, Span, Value, json};

const QUOTE_TEMPLATE: &str = r#"a value that starts with `{{` needs quotes: "{{ name }}""#;

/// The program that a text is written for. All parse with libyaml or a port of it, but differ in what they do around it.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Ansible,
    Kubectl,
    Kustomize,
    /// For text whose reader is not known: has go-yaml's types, but none of the refusals that only one program has.
    Lenient,
}

impl Dialect {
    fn is_go(self) -> bool {
        matches!(self, Self::Kubectl | Self::Kustomize)
    }
}

/// The only document of a file of Ansible's; null if it has none.
pub fn parse(sources: &Sources, file: FileId) -> Result<Value, Problem> {
    let text = decoded_text(sources, file, Dialect::Ansible)?;
    // Ansible tries JSON first.
    if let [only] = split::leading_json(text).as_slice()
        && text[only.end..].trim().is_empty()
    {
        return json::parse(sources, file);
    }
    Reader::new(sources, file, Dialect::Ansible, &mut |_| {}).only_document()
}

/// Gives each document of a file of kubectl's, and each whole object in a list of `items` as soon as it is read.
pub fn each_object(sources: &Sources, file: FileId, sink: &mut dyn FnMut(&Value)) -> Result<(), Problem> {
    each_object_as(Dialect::Kubectl, sources, file, sink)
}

/// As `each_object`, for a file that another program reads.
pub fn each_object_as(
    dialect: Dialect,
    sources: &Sources,
    file: FileId,
    sink: &mut dyn FnMut(&Value),
) -> Result<(), Problem> {
    let text = decoded_text(sources, file, dialect)?;
    let json_parts = split::leading_json(text);
    let mut start = 0;
    for part in &json_parts {
        json::each_object(sources, file, part.clone(), sink)?;
        start = part.end;
    }
    let rest = text[start..].trim_start();
    if start > 0 && rest.is_empty() {
        return Ok(());
    }
    // kubectl goes on in YAML after one JSON value, but not after two.
    if json_parts.len() > 1 && dialect == Dialect::Kubectl {
        return Err(Refusal::new(Span::point(file, text.len() - rest.len()), "this is not valid JSON").into());
    }
    Reader::new(sources, file, dialect, sink).each_document_from(start)
}

/// All that `each_object_as` gives.
pub fn documents_as(dialect: Dialect, sources: &Sources, file: FileId) -> Result<Vec<Value>, Problem> {
    let mut documents = Vec::new();
    each_object_as(dialect, sources, file, &mut |value| documents.push(value.clone()))?;
    Ok(documents)
}

/// Whether an item of a list can be read without the list.
pub(super) fn is_object(item: &Value) -> bool {
    item.get("kind").is_some() && item.get("apiVersion").is_some()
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
    let mut ignore = |_: &Value| {};
    let mut reader = Reader::new(&sources, file, Dialect::Lenient, &mut ignore);
    _ = reader.each_document_from(0);
    reader.outline
}

/// The file's text, unless it has bytes that the program would refuse.
fn decoded_text(sources: &Sources, file: FileId, dialect: Dialect) -> Result<&str, Refusal> {
    let source = &sources[file];
    // kubectl replaces what is not UTF-8, unless a byte-order mark says that the file is.
    let is_forgiven = dialect == Dialect::Kubectl && source.mark.is_empty();
    if source.has_undecodable_bytes && !is_forgiven {
        let at = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        let refusal = Refusal::new(Span::point(file, at), "YAML must be UTF-8, even in a comment");
        return Err(refusal.help("save the file as UTF-8"));
    }
    Ok(&source.text)
}
