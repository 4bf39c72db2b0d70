//! What `helm template` prints.

use std::ops::Range;

use crate::kube::{self, Document, Omissions};
use crate::source::{FileId, FileKind, Problem, SourceFile, Sources, yaml};

/// helm names the template on a line above each object.
pub const SOURCE: &str = "\n# Source: ";

/// An object, and the template that gave it.
#[derive(Clone)]
pub struct Printed {
    /// As helm names it: `web/charts/db/templates/pod.yaml`.
    pub template: String,
    pub document: Document,
}

pub fn parse(sources: &Sources, file: FileId) -> Result<Vec<Printed>, Problem> {
    let text = &sources[file].text;
    let marks: Vec<Range<usize>> = text
        .match_indices(SOURCE)
        .map(|(at, mark)| at + mark.len())
        .map(|at| at..at + text[at..].find('\n').unwrap_or(0))
        .collect();
    let mut printed = Vec::new();
    yaml::each_object(sources, file, &mut |value| {
        let start = value.span.map_or(0, |span| span.range().start);
        let template =
            marks[..marks.partition_point(|mark| mark.start < start)].last().map_or("", |mark| &text[mark.clone()]);
        let mut add = |document| printed.push(Printed { template: template.to_owned(), document });
        // A kind that no server has is refused once the object has been patched.
        match value.get("items") {
            None if kube::is_an_object(value) => add(Document::of(value.clone())),
            _ => kube::each_document(value, None, &mut Omissions::default(), &mut add),
        }
    })?;
    Ok(printed)
}

/// Parses output that is not among the sources, so its values' places mean nothing.
pub fn parse_apart(text: &str) -> Option<Vec<Printed>> {
    let mut sources = Sources::default();
    let file = sources.add(SourceFile::new("", text.as_bytes(), FileKind::Plain));
    parse(&sources, file).ok()
}
