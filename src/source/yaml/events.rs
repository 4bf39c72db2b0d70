//! Gives the YAML parser's events with spans, and words its errors.

use std::ops::Range;

use granit_parser::{Event, Marker, Options, Parser, ScanError, StrInput};

use super::QUOTE_TEMPLATE;
use crate::source::{Failure, FileId, FileKind, Problem, Refusal, Sources, Span};

pub struct Events<'a> {
    parser: Parser<'a, StrInput<'a>>,
    pub text: &'a str,
    file: FileId,
    /// Bytes of the file before `text`.
    skipped: usize,
    pub is_secret: bool,
}

impl<'a> Events<'a> {
    pub fn new(sources: &'a Sources, file: FileId, part: Range<usize>) -> Self {
        let skipped = part.start;
        let text = &sources[file].text[part];
        let mut options = Options::default();
        options.block_scalar_eof_without_line_feed = true;
        let parser = Parser::new_from_str_with_options(text, options);
        Self { parser, text, file, skipped, is_secret: sources[file].kind == FileKind::Decrypted }
    }

    pub fn next(&mut self) -> Result<(Event<'a>, Span), Problem> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => {
                let start = self.offset(&span.start);
                let end = self.offset(&span.end).max(start);
                Ok((event, Span::new(self.file, self.skipped + start..self.skipped + end)))
            }
            Some(Err(error)) => Err(self.syntax_error(&error)),
            None => Err(Refusal::new(Span::point(self.file, self.text.len()), "the YAML ends too early").into()),
        }
    }

    /// The text at a span, as it is written.
    pub fn written(&self, span: Span) -> &str {
        let range = span.range();
        self.text.get(range.start - self.skipped..range.end - self.skipped).unwrap_or("")
    }

    fn offset(&self, marker: &Marker) -> usize {
        match marker.byte_offset() {
            Some(offset) => offset.min(self.text.len()),
            None => self.text.char_indices().nth(marker.index()).map_or(self.text.len(), |(at, _)| at),
        }
    }

    fn syntax_error(&self, error: &ScanError) -> Problem {
        let at = self.offset(error.marker());
        let span = Span::point(self.file, self.skipped + at);
        let reason = error.info();
        if reason.contains("recursion limit") {
            return Failure::too_deep(span).into();
        }
        // The parser may quote the text that it met.
        let reason = if self.is_secret { "it does not parse" } else { &reason };
        let refusal = Refusal::new(span, format!("invalid YAML: {reason}"));
        match help_for(self.line_at(at)) {
            Some(help) => refusal.help(help).into(),
            None => refusal.into(),
        }
    }

    fn line_at(&self, at: usize) -> &str {
        let start = self.text.get(..at).and_then(|before| before.rfind('\n')).map_or(0, |end| end + 1);
        self.text[start..].lines().next().unwrap_or("")
    }
}

fn help_for(broken_line: &str) -> Option<&'static str> {
    if broken_line.trim_start_matches(' ').starts_with('\t') {
        Some("indent with spaces, not tabs")
    } else if broken_line.starts_with("```") {
        Some("remove the lines of backticks, which are Markdown's")
    } else if broken_line.contains(": {{") {
        Some(QUOTE_TEMPLATE)
    } else {
        None
    }
}
