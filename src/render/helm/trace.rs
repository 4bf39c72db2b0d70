//! Moves a finding from what a chart renders to the line that gave it: in the user's values, a default, or the template.

use std::collections::HashMap;
use std::path::PathBuf;

use super::markers::{can_be_marked, marked};
use super::output::Printed;
use super::render::Render;
use super::values::{self, Keys};
use crate::model::{Change, Finding, Place, Rule};
use crate::source::{Data, FileKind, Sources, Span, Text, Value};

/// Past this many renders for one release, a field is shown in its template.
const MOST_RENDERS: usize = 40;

/// A value in one of the printed objects.
struct Field {
    object: usize,
    /// Keys, and the positions in lists.
    path: Keys,
    value: Value,
}

/// Where a field comes from.
#[derive(Clone, Copy)]
struct Origin {
    span: Span,
    /// Whether the line has the very value, so that a fix can be made there.
    is_verbatim: bool,
}

impl Origin {
    fn near(span: Span) -> Self {
        Self { span, is_verbatim: false }
    }
}

/// Each entry or item: its key or position, its place, and its value.
fn parts(value: &Value) -> impl Iterator<Item = (Text, Option<Span>, &Value)> {
    let items = value
        .as_list()
        .unwrap_or_default()
        .iter()
        .enumerate()
        .map(|(at, item)| (at.to_string().into(), item.span, item));
    value.entries().map(|entry| (entry.key.as_key(), entry.span(), &entry.value)).chain(items)
}

/// Whether a value goes into a field of another name too.
fn lands_elsewhere(marker: &str, field: &Field, rendered: &[Printed]) -> bool {
    let has_it = |(step, _, part): (Text, Option<Span>, &Value)| {
        can_be_marked(part) && part.as_key().contains(marker) && Some(&step) != field.path.last()
    };
    rendered.iter().any(|it| it.document.value.any(&mut |value| parts(value).any(has_it)))
}

impl Render {
    /// Moves each finding out of helm's output, and warns of the user's placement keys that change nothing.
    pub fn point_at_the_values(&self, sources: &mut Sources, findings: &mut Vec<Finding>) {
        let has_failed = |finding: &Finding| finding.is_error() && !self.spans_of(finding).is_empty();
        let ignored = self.ignored_keys(sources, findings.iter().any(has_failed));
        for finding in findings.iter_mut().filter(|finding| has_failed(finding)) {
            let keys = ignored.iter().filter_map(Finding::span);
            finding.places.extend(keys.map(|key| Place::new(key, "the chart does not read this key")));
        }
        let faults = findings.iter().filter(|finding| finding.rule != Rule::Unverified);
        let mut origins = self.origins(sources, &Vec::from_iter(faults.flat_map(|finding| self.spans_of(finding))));
        for finding in findings.iter_mut() {
            let is_of_this_release = !self.spans_of(finding).is_empty();
            self.move_places(finding, &mut |span| self.origin(sources, &mut origins, span));
            if is_of_this_release
                && self.folder.is_none()
                && finding.span().is_some_and(|span| sources[span.file].kind == FileKind::Packed)
            {
                finding.places.extend(self.at.map(|at| Place::new(at, "this installs the chart")));
            }
        }
        findings.extend(ignored);
    }

    /// The finding's places in helm's output. A minor one is not worth a render.
    fn spans_of(&self, finding: &Finding) -> Vec<Span> {
        let drawn = finding.places.iter().filter(|place| !place.is_minor);
        drawn.map(|place| place.span).filter(|span| span.file == self.file).collect()
    }

    /// Where a place comes from. A field that no value gave comes from its template.
    fn origin(&self, sources: &mut Sources, known: &mut HashMap<Span, Origin>, span: Span) -> Option<Origin> {
        if span.file != self.file {
            return Some(Origin { span, is_verbatim: true });
        }
        if let Some(origin) = known.get(&span) {
            return Some(*origin);
        }
        let origin = Origin::near(self.in_template(sources, &self.field_at(span)?)?);
        known.insert(span, origin);
        Some(origin)
    }

    /// A fix is kept only if each of its changes is of a value that stands as it is in a file.
    fn move_places(&self, finding: &mut Finding, origin_of: &mut dyn FnMut(Span) -> Option<Origin>) {
        let places = std::mem::take(&mut finding.places).into_iter();
        finding.places =
            places.filter_map(|place| Some(Place { span: origin_of(place.span)?.span, ..place })).collect();
        finding.also_at = finding.also_at.iter().filter_map(|&span| Some(origin_of(span)?.span)).collect();
        finding.anchor = finding.anchor.filter(|span| span.file != self.file);
        let mut suggestions = Vec::new();
        for suggestion in &finding.suggestions {
            let can_move = suggestion.span.file != self.file || matches!(suggestion.change, Change::Value { .. });
            let origin = origin_of(suggestion.span).filter(|origin| origin.is_verbatim && can_move);
            suggestions.push(origin.and_then(|origin| suggestion.change.clone().at(origin.span)));
        }
        finding.suggestions = Option::from_iter(suggestions).unwrap_or_default();
    }

    /// The deepest value that a place is in, and then its first scalar.
    fn field_at(&self, span: Span) -> Option<Field> {
        let object =
            self.printed.iter().position(|it| it.document.value.span.is_some_and(|whole| whole.contains(span)))?;
        let (mut path, mut value) = (Vec::new(), &self.printed[object].document.value);
        let has_it = |(_, whole, _): &(Text, Option<Span>, &Value)| whole.is_some_and(|whole| whole.contains(span));
        while let Some((step, _, part)) = parts(value).find(has_it).or_else(|| parts(value).next()) {
            path.push(step);
            value = part;
        }
        Some(Field { object, path, value: value.clone() })
    }

    /// The same field in another render. An object is told by its template, its kind and its turn among those.
    fn field_in<'a>(&self, other: &'a [Printed], field: &Field) -> Option<&'a Value> {
        let own = &self.printed[field.object];
        let is_alike = |it: &&Printed| it.template == own.template && it.document.kind == own.document.kind;
        let object = other.iter().filter(is_alike).nth(self.printed[..field.object].iter().filter(is_alike).count())?;
        let step = |value: &'a Value, step: &Text| {
            value.get(step).or_else(|| value.as_list()?.get(step.parse::<usize>().ok()?))
        };
        field.path.iter().try_fold(&object.document.value, step)
    }

    /// The value that gave the field at each place, where one can be found.
    fn origins(&self, sources: &mut Sources, spans: &[Span]) -> HashMap<Span, Origin> {
        let fields: Vec<_> = spans.iter().filter_map(|&span| Some((span, self.field_at(span)?))).collect();
        if fields.is_empty() {
            return HashMap::new();
        }
        // Each value that has the text of a field gets a marker, and the one that lands in the field is its own.
        let has_a_fields_text =
            |value: &Value| fields.iter().any(|(_, field)| field.value.as_key().eq_ignore_ascii_case(&value.as_key()));
        let all = values::merged(&self.defaults(sources), &self.values);
        let (mut with_markers, mut markers) = (self.values.clone(), Vec::new());
        for (keys, leaf) in values::leaves(&all) {
            if leaf.any(&mut |part| has_a_fields_text(part)) {
                with_markers.set(&values::as_path(&keys), marked(leaf, &has_a_fields_text, &mut markers));
            }
        }
        let rendered = if markers.is_empty() { Vec::new() } else { self.with(&with_markers).unwrap_or_default() };

        let mut origins = HashMap::new();
        let mut renders_left = MOST_RENDERS;
        for (span, field) in &fields {
            let landed = self.field_in(&rendered, field).map(Value::as_key);
            let marker = landed.and_then(|text| markers.iter().find(|marker| text.contains(&marker.text)));
            let marked_at = marker.and_then(|marker| marker.span);
            let is_the_users = marked_at.is_some() && self.values.any(&mut |part| part.span == marked_at);
            // A default that lands in the field is to blame only if none of the user's values has switched it on.
            if !is_the_users && let Some(switch) = self.find_by_bisection(field, &mut renders_left) {
                origins.insert(*span, Origin::near(switch));
            } else if let (Some(marker), Some(marked_at)) = (marker, marked_at) {
                let is_verbatim = !lands_elsewhere(&marker.text, field, &rendered)
                    && (is_the_users || self.is_in_its_folder(sources, marked_at));
                origins.insert(*span, Origin { span: marked_at, is_verbatim });
            } else if let Some(removed) = self.find_by_removal(field, &all, &mut renders_left) {
                origins.insert(*span, Origin::near(removed));
            }
        }
        origins
    }

    fn is_in_its_folder(&self, sources: &Sources, span: Span) -> bool {
        let real = |path: &PathBuf| sources.disk.resolve(path);
        sources[span.file]
            .path
            .as_ref()
            .zip(self.folder.as_ref())
            .is_some_and(|(file, folder)| real(file).starts_with(real(folder)))
    }

    /// The one of the user's values that, with those before it, makes the field what it is.
    fn find_by_bisection(&self, field: &Field, renders_left: &mut usize) -> Option<Span> {
        let leaves = values::leaves(&self.values);
        let mut is_made_by_the_first = |count: usize| {
            *renders_left = renders_left.checked_sub(1)?;
            let mut some = values::none();
            for (keys, leaf) in &leaves[..count] {
                some.set(&values::as_path(keys), Value::clone(leaf));
            }
            // Values that helm refuses prove nothing.
            Some(self.field_in(&self.with(&some)?, field).is_some_and(|value| value.is_same_as(&field.value)))
        };
        if leaves.is_empty() || is_made_by_the_first(0)? {
            return None;
        }
        let (mut too_few, mut enough) = (0, leaves.len());
        while enough - too_few > 1 {
            let middle = too_few.midpoint(enough);
            if is_made_by_the_first(middle)? { enough = middle } else { too_few = middle }
        }
        leaves[too_few].1.span
    }

    /// For a value that can carry no marker, such as `true`: one with the field's name, without which the field changes.
    fn find_by_removal(&self, field: &Field, all: &Value, renders_left: &mut usize) -> Option<Span> {
        for (keys, leaf) in values::leaves(all) {
            if keys.last() == field.path.last() && leaf.is_same_as(&field.value) {
                *renders_left = renders_left.checked_sub(1)?;
                let mut without = self.values.clone();
                without.set(&values::as_path(&keys), Value::new(Data::Null, None));
                if !self.field_in(&self.with(&without)?, field).is_some_and(|value| value.is_same_as(&field.value)) {
                    return leaf.span;
                }
            }
        }
        None
    }

    /// The template's line with the field's key, else with the nearest key above it, else its first. Of several, it is
    /// the one in the object's own document, with the value that is most like the field's.
    fn in_template(&self, sources: &mut Sources, field: &Field) -> Option<Span> {
        let Printed { template, document, .. } = &self.printed[field.object];
        let file = self.job.chart.open(sources, &self.path_of(template)?)?;
        let (text, value) = (&sources[file].text, field.value.as_key());
        let with_key = |key: &Text| {
            let mut best = None;
            for part in text.split("\n---") {
                let has = |key, wanted| part.lines().any(|line| written_value(line, key) == Some(wanted));
                let is_its_own = (has("kind", &*document.kind), has("name", document.name()));
                for line in part.lines() {
                    let Some(written) = written_value(line, key) else { continue };
                    let likeness = (is_its_own, written == &*value, written.contains(&*value));
                    if best.is_none_or(|(most, _)| likeness > most) {
                        best = Some((likeness, line.trim()));
                    }
                }
            }
            best.map(|(_, line)| line)
        };
        let line = field.path.iter().rev().find_map(with_key);
        Some(line.map_or(Span::point(file, 0), |line| Span::of(file, text, line)))
    }
}

/// What follows the key on a line that starts with it, without quotes.
fn written_value<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    let rest = line.trim_start().trim_start_matches(['-', ' ']).strip_prefix(key)?.strip_prefix(':')?;
    Some(rest.trim().trim_matches(['"', '\'']))
}
