//! A Jinja template of manifests, filled in from an inventory, and the way back from the result to the user's lines.

use std::sync::Arc;

use foldhash::HashSet;
use indexmap::IndexSet;

use crate::ansible::{Content, Definition, HostId, Piece, Resolver, UNKNOWN_MARK};
use crate::kube::Object;
use crate::model::wording::{agree, listed, quoted};
use crate::model::{Change, Finding, Place, Suggestion};
use crate::source::{FileId, FileKind, SourceFile, Sources, Span, Unknown, Value};

const MOST_VARIABLES_SHOWN: usize = 3;

pub struct Filled {
    /// The result, which holds no secret.
    pub file: FileId,
    template: FileId,
    pieces: Vec<Piece>,
    undefined: IndexSet<String>,
}

/// An error says why nothing of the result is known.
pub fn fill(
    sources: &mut Sources,
    template: FileId,
    resolver: &Arc<Resolver>,
    host: HostId,
) -> Result<Filled, Unknown> {
    let text = &sources[template].text;
    // Jinja makes a line feed of a lone carriage return, and kubectl needs that to split documents.
    let text = if text.contains('\n') { text.clone() } else { text.replace('\r', "\n") };
    let output = resolver.fill_in(host, &text, template)?;
    let file = sources.add(SourceFile::new(sources[template].name.clone(), output.text.as_bytes(), FileKind::Filled));
    Ok(Filled { file, template, pieces: output.pieces, undefined: output.undefined })
}

/// Whether the object's name or namespace only stands for one that is unknown.
pub fn has_an_unknown_name(object: &Object) -> bool {
    object.name.name.contains(UNKNOWN_MARK) || object.namespace.as_ref().is_some_and(|it| it.contains(UNKNOWN_MARK))
}

/// The values that only tell an object and its pods from others. Unless something selects by them, any spelling will do.
fn identifying_spans(document: &Value) -> HashSet<Span> {
    let mut values = Vec::new();
    let kind = document.get("kind").and_then(Value::as_str);
    if !matches!(kind, Some("Node" | "PersistentVolume")) {
        values.extend(["name", "namespace"].iter().filter_map(|key| document.at(&["metadata", key])));
    }
    if !matches!(kind, Some("Node" | "PersistentVolume" | "Namespace")) {
        let mappings: [&[&str]; 3] = [
            &["metadata", "labels"],
            &["spec", "selector", "matchLabels"],
            &["spec", "template", "metadata", "labels"],
        ];
        let labels = mappings.iter().filter_map(|path| document.at(path)?.as_map());
        values.extend(labels.flat_map(|labels| labels.entries()).map(|label| &label.value));
    }
    values.into_iter().filter_map(|value| value.span).collect()
}

fn why_unknown(piece: &Piece) -> Option<&Arc<Unknown>> {
    if let Content::Unknown(why) = &piece.content { Some(why) } else { None }
}

impl Filled {
    /// The pieces that a span of the result covers, or the one that it is a point in.
    fn pieces_in(&self, span: Span) -> &[Piece] {
        let range = span.range();
        let first = self.pieces.partition_point(|piece| piece.range.end <= range.start);
        let past_last = self.pieces.partition_point(|piece| piece.range.start < range.end.max(range.start + 1));
        &self.pieces[first.min(past_last)..past_last]
    }

    /// It marks only a point, since a report shows all that it marks, and the piece may fill any field of a Secret.
    pub fn first_unknown(&self) -> Option<Unknown> {
        let why = self.pieces.iter().find_map(why_unknown)?;
        Some(Unknown { span: why.span.map(Span::start), ..Unknown::clone(why) })
    }

    /// A document of the result, with each value unknown that has an unknown piece.
    pub fn with_unknowns(&self, document: &Value) -> Value {
        let identifying = identifying_spans(document);
        document.with_unknown_parts(&|part| {
            let span = part.span.filter(|span| !span.range().is_empty() && !identifying.contains(span))?;
            self.pieces_in(span).iter().find_map(why_unknown).cloned()
        })
    }

    /// The place in the template of a span of the result. Any other span stays as it is.
    pub fn source_of(&self, span: Span) -> Span {
        if span.file != self.file {
            return span;
        }
        let range = span.range();
        let (Some(first), Some(last)) = (self.pieces_in(span).first(), self.pieces_in(span).last()) else {
            return Span::point(self.template, self.pieces.last().map_or(0, |piece| piece.source.range().end));
        };
        let start = match first.content {
            Content::Text => first.source.range().start + (range.start - first.range.start),
            _ => first.source.range().start,
        };
        let end = match last.content {
            _ if range.is_empty() => start,
            Content::Text => last.source.range().start + (range.end - last.range.start),
            _ => last.source.range().end,
        };
        // A loop can take the end back before the start.
        Span::new(self.template, start..end.max(start))
    }

    fn has_an_expression(&self, span: Span) -> bool {
        span.file == self.file && self.pieces_in(span).iter().any(|piece| !matches!(piece.content, Content::Text))
    }

    fn variables_in(&self, span: Span) -> Vec<&Definition> {
        let mut variables = Vec::new();
        if span.file == self.file {
            for piece in self.pieces_in(span) {
                if let Content::Value(read) = &piece.content {
                    variables.extend(read);
                }
            }
        }
        variables
    }

    /// Moves a finding from the result to the template, and adds the variables that gave the values at fault.
    pub fn point_at_the_source(&self, finding: &mut Finding) {
        let is_at_fault = finding.is_error() && finding.places.iter().any(|place| place.span.file == self.file);
        if is_at_fault && !self.undefined.is_empty() {
            let names = listed(self.undefined.iter().map(quoted), MOST_VARIABLES_SHOWN);
            let them = agree(self.undefined.len(), "it", "them");
            finding.notes.push(format!(
                "the template was filled in without {names}; if a role or a play sets {them}, give {them} with -e"
            ));
        }
        let mut places = Vec::new();
        for place in &finding.places {
            places.push(Place { span: self.source_of(place.span), ..place.clone() });
            for variable in self.variables_in(place.span).into_iter().take(MOST_VARIABLES_SHOWN) {
                let gives =
                    Place::new(variable.value.span.unwrap_or(variable.name_span), "the template takes it from here");
                places.push(Place { is_minor: place.is_minor, ..gives });
            }
        }
        finding.places = places;
        finding.anchor = finding.anchor.map(|span| self.source_of(span));
        for span in &mut finding.also_at {
            *span = self.source_of(*span);
        }
        let suggestions: Option<_> = finding.suggestions.iter().map(|suggestion| self.moved(suggestion)).collect();
        finding.suggestions = suggestions.unwrap_or_default();
    }

    /// A value is changed in the variable that gave it, and anything else in the template.
    fn moved(&self, suggestion: &Suggestion) -> Option<Suggestion> {
        let span = match (&suggestion.change, &self.variables_in(suggestion.span)[..]) {
            (Change::Value { .. }, [only]) => only.value.span?,
            // To write it anew would put one inventory's value in the place of an expression.
            (Change::Whole(_), _) if self.has_an_expression(suggestion.span) => return None,
            _ => self.source_of(suggestion.span),
        };
        suggestion.change.clone().at(span)
    }
}
