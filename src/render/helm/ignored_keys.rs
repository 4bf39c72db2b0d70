//! Placement keys in the user's values that no template reads.

use std::cmp::Reverse;
use std::path::Path;

use super::markers::marked;
use super::output::Printed;
use super::render::Render;
use super::values::{self, Keys};
use crate::kube::other_kinds::PlacementField;
use crate::model::{Finding, Rule, Subject};
use crate::source::{Data, Entry, Sources, Value};

fn placement_keys(values: &Value) -> Vec<(Keys, &Entry)> {
    values::outermost(values, |entry| PlacementField::named(&entry.key.as_key()).is_some())
}

fn shows(printed: &[Printed], text: &str) -> bool {
    printed.iter().any(|it| it.document.value.any(&mut |part| part.as_str().is_some_and(|own| own.contains(text))))
}

/// The strings in a value that are not empty, without its keys.
fn texts(value: &Value) -> Vec<String> {
    let mut texts = Vec::new();
    let mut to_read = vec![value];
    while let Some(value) = to_read.pop() {
        texts.extend(value.as_str().filter(|text| !text.is_empty()).map(str::to_owned));
        to_read.extend(value.entries().map(|entry| &entry.value).chain(value.as_list().unwrap_or_default()));
    }
    texts
}

impl Render {
    /// A key whose text shows in the objects is looked into only if the release has failed, since that takes a render.
    pub(super) fn ignored_keys(&self, sources: &mut Sources, has_failed: bool) -> Vec<Finding> {
        if !has_failed && !placement_keys(&self.values).iter().any(|(_, entry)| self.is_suspect(entry, has_failed)) {
            return Vec::new();
        }
        let defaults = self.defaults(sources);
        let all = values::merged(&defaults, &self.values);
        let mut suspects = placement_keys(&all);
        suspects.retain(|(keys, entry)| {
            self.is_suspect(entry, has_failed) && self.is_the_users(sources, keys, entry) && !is_off(&all, keys)
        });
        if suspects.is_empty() {
            return Vec::new();
        }
        let (mut with_markers, mut markers, mut ranges) = (self.values.clone(), Vec::new(), Vec::new());
        for (keys, entry) in &suspects {
            let first = markers.len();
            with_markers.set(&values::as_path(keys), marked(&entry.value, &|it| it.as_str().is_some(), &mut markers));
            ranges.push(first..markers.len());
        }
        let Some(rendered) = self.with(&with_markers) else { return Vec::new() };
        let mut warnings = Vec::new();
        for ((keys, entry), range) in suspects.iter().zip(ranges) {
            if !markers[range].iter().any(|marker| shows(&rendered, &marker.text)) {
                warnings.push(warning(keys, entry, &defaults));
            }
        }
        warnings
    }

    fn is_suspect(&self, entry: &Entry, has_failed: bool) -> bool {
        let own = texts(&entry.value);
        entry.value.as_str().is_none()
            && !own.is_empty()
            && (has_failed || !own.iter().all(|text| shows(&self.printed, text)))
    }

    /// A chart that a user wrote around others has their values among its defaults.
    fn is_the_users(&self, sources: &Sources, keys: &Keys, entry: &Entry) -> bool {
        if let Some(own) = self.values.at(&values::as_path(keys)) {
            return !texts(own).is_empty();
        }
        let chart = &self.job.chart;
        let Some(own) = chart.files.get(Path::new("values.yaml")).filter(|file| !file.is_packed) else { return false };
        entry.key.span.is_some_and(|span| sources[span.file].path.as_ref() == Some(&own.shown))
            && chart.parts.iter().any(|(_, its)| its.first().is_some_and(|first| **first == *keys[0]))
    }
}

/// Whether a key lies beneath an `enabled: false`.
fn is_off(values: &Value, keys: &Keys) -> bool {
    let switch = |depth| values.at(&values::as_path(&keys[..depth]))?.get("enabled");
    (1..keys.len()).filter_map(switch).any(|switch| matches!(switch.data, Data::Bool(false)))
}

fn warning(keys: &Keys, entry: &Entry, defaults: &Value) -> Finding {
    let field = |keys: &Keys| PlacementField::named(keys.last()?).map(|(field, _)| field);
    let likeness = |other: &Keys| {
        let shared_steps = other.iter().zip(keys).take_while(|(one, other)| one == other).count();
        (shared_steps, Reverse(other.len()))
    };
    let others = placement_keys(defaults).into_iter().map(|(other, _)| other);
    let meant = others.filter(|other| other != keys && field(other) == field(keys)).max_by_key(likeness);
    let name = keys.join(".");
    let help = meant.map_or("look for the key in the chart's values.yaml".to_owned(), |it| {
        format!("did you mean `{}`?", it.join("."))
    });
    Finding::warning(Rule::IgnoredField, format!("`{name}` changes nothing in what the chart renders"))
        .concerning(Subject::Field(name.into()))
        .at(entry.key.span.or(entry.value.span), "this has no effect")
        .help(help)
}
