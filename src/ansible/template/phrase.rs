//! A variable's text, in which an expression that cannot be known leaves only its own stretch unknown.

use std::sync::Arc;

use super::{Content, Resolver, is_template};
use crate::ansible::{Definition, HostId};
use crate::source::secrets::is_secret_name;
use crate::source::{Phrase, Sources, Span, Stretch, limits};

/// How many variables within each other are taken apart.
const MOST_LEVELS: usize = 5;

#[derive(Default)]
struct Collected {
    stretches: Vec<Stretch>,
    written_at: Vec<Span>,
    bytes: usize,
}

impl Resolver {
    /// None if the host has no such variable.
    pub fn phrase(self: &Arc<Self>, sources: &Sources, host: HostId, name: &str) -> Option<Phrase> {
        let mut collected = Collected::default();
        if self.collect(host, name, MOST_LEVELS, &mut collected) {
            return Some(Phrase::new(collected.stretches, collected.written_at, false));
        }
        Some(Phrase::of(sources, &self.get(host, name)?.value))
    }

    /// False, with nothing added, unless the variable is a template whose statements can be run.
    fn collect(self: &Arc<Self>, host: HostId, name: &str, levels: usize, collected: &mut Collected) -> bool {
        if levels == 0 || is_secret_name(name) || self.unknown_for_locked_vault(host, name).is_some() {
            return false;
        }
        let Some(Definition { value, .. }) = self.definitions(host, name).next() else { return false };
        let (Some(template), Some(span)) = (value.as_str(), value.span) else { return false };
        if value.secret || !is_template(template) {
            return false;
        }
        let Ok(output) = self.fill_in(host, template, span.file) else { return false };
        collected.written_at.push(span);
        for piece in &output.pieces {
            collected.bytes += piece.range.len();
            let text = &output.text[piece.range.clone()];
            match &piece.content {
                Content::Text => collected.stretches.push(Ok(text.to_owned())),
                Content::Value(read) => {
                    collected.stretches.push(Ok(text.to_owned()));
                    collected.written_at.extend(read.iter().filter_map(|definition| definition.value.span));
                }
                Content::Unknown(why) => {
                    let inner = template[piece.source.range()].trim_matches(['{', '}', '-', ' ']);
                    if collected.bytes > limits::PHRASE_BYTES || !self.collect(host, inner, levels - 1, collected) {
                        let mut why = why.clone();
                        // A place in the template's text is none in the file.
                        if why.span.map(Span::start) == Some(piece.source.start()) {
                            Arc::make_mut(&mut why).span = Some(span.start());
                        }
                        collected.stretches.push(Err(why));
                    }
                }
            }
        }
        true
    }
}
