//! nodefit's readers as a library, which nodefit itself is not, and what the targets share.

// The lints of a public API do not apply to modules that are only borrowed.
#![allow(dead_code, private_interfaces, clippy::should_implement_trait)]

#[path = "../../src/config/mod.rs"]
mod config;
#[path = "../../src/inventory/mod.rs"]
pub mod inventory;
#[path = "../../src/profile/labels.rs"]
pub mod labels;
#[path = "../../src/manifest/mod.rs"]
pub mod manifest;
#[path = "../../src/model/mod.rs"]
pub mod model;
#[path = "../../src/operator/mod.rs"]
mod operator;
#[path = "../../src/inventory/pattern.rs"]
#[allow(clippy::duplicate_mod)]
pub mod pattern;
#[path = "../../src/source/mod.rs"]
pub mod source;

use source::{FileId, FileKind, Problem, SourceFile, Sources, Span};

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
