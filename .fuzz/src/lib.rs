//! What the targets share.

use nodefit::readers::{FileId, FileKind, Problem, SourceFile, Sources, Span};

pub fn one_file(bytes: &[u8]) -> (Sources, FileId) {
    let mut sources = Sources::default();
    let file = sources.add(SourceFile::new("input", bytes, FileKind::Plain));
    (sources, file)
}

/// A diagnostic quotes the text at a span, so a span must lie within its file and split no character.
pub fn assert_quotable(sources: &Sources, span: Span) {
    assert!(sources[span.file].text.get(span.range()).is_some(), "{span:?} cannot be quoted");
    sources.position(span);
}

pub fn assert_located(sources: &Sources, problem: &Problem) {
    let span = match problem {
        Problem::Refused(refusal) => Some(refusal.span),
        Problem::Failed(failure) => failure.span,
    };
    span.into_iter().for_each(|span| assert_quotable(sources, span));
}
