//! Writes `--format sarif`: SARIF 2.1.0, for code scanning.

use std::io::{
    Write, {self},
};
use std::path::Path;

use indexmap::IndexSet;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{printable, whole_text};
use crate::check::Target;
use crate::model::{Edit, Finding, Place, Rule};
use crate::source::{Sources, Span};

const NOT_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn write(out: &mut dyn Write, sources: &Sources, targets: &[Target]) -> io::Result<()> {
    let mut rules = IndexSet::new();
    let mut results = Vec::new();
    for target in targets {
        for finding in &target.findings {
            let (rule_index, _) = rules.insert_full(finding.rule);
            results.push(result(sources, target, finding, rule_index));
        }
    }
    let rules: Vec<_> = rules.iter().map(rule).collect();
    let driver = json!({"name": "nodefit", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": rules});
    let run = json!({"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results});
    super::write_json(out, &json!({"version": "2.1.0", "runs": [run]}))
}

fn rule(rule: &Rule) -> Value {
    let page = rule.page().replace('{', "{{").replace('}', "}}");
    json!({"id": rule.name(), "shortDescription": {"text": rule.summary()}, "help": {"text": page, "markdown": page}})
}

/// In a message, braces mark a placeholder, and `[a](b)` is a link.
fn message(text: &str) -> Value {
    let mut text = text.replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text.replace('[', "\\[").replace(']', "\\]");
    }
    json!({"text": text})
}

fn artifact(name: &str) -> Value {
    let scheme = if name.starts_with('/') { "file://" } else { "" };
    let path = name.trim_start_matches("./").replace(std::path::MAIN_SEPARATOR, "/");
    json!({"uri": format!("{scheme}{}", utf8_percent_encode(&path, NOT_IN_A_PATH))})
}

fn region(sources: &Sources, span: Span) -> Value {
    let (start_line, start_column) = sources.location(span);
    let (end_line, end_column) = sources.location(Span::point(span.file, span.range().end));
    json!({"startLine": start_line, "startColumn": start_column, "endLine": end_line, "endColumn": end_column})
}

fn result(sources: &Sources, target: &Target, finding: &Finding, rule_index: usize) -> Value {
    let mut places = finding.places.iter().filter(|place| sources[place.span.file].kind.is_file());
    let primary = match places.next() {
        Some(place) => location(sources, place),
        None => location_of_target(sources, target),
    };
    let mut result = json!({
        "ruleId": finding.rule.name(),
        "ruleIndex": rule_index,
        "level": finding.severity.name(),
        "message": message(&whole_text(sources, finding)),
        "locations": [primary],
    });
    let mut related = Vec::new();
    for (index, place) in places.enumerate() {
        let mut numbered = location(sources, place);
        numbered["id"] = json!(index + 1);
        related.push(numbered);
    }
    if !related.is_empty() {
        result["relatedLocations"] = related.into();
    }
    if !finding.fix.is_empty() {
        // The last edit goes first, so that each edit's place is still right when its turn comes.
        let changes: Vec<_> = finding.fix.iter().rev().map(|edit| change(sources, edit)).collect();
        result["fixes"] = json!([{"artifactChanges": changes}]);
    }
    result
}

fn location(sources: &Sources, place: &Place) -> Value {
    let file = artifact(&sources[place.span.file].name);
    let physical = json!({"artifactLocation": file, "region": region(sources, place.span)});
    json!({"physicalLocation": physical, "message": message(&printable(&place.message))})
}

/// Code scanning drops a result that is in no file, so a finding without a place goes in the target's first file.
fn location_of_target(sources: &Sources, target: &Target) -> Value {
    match target.name.split(", ").find(|name| sources.disk.is_file(Path::new(name))) {
        Some(name) => json!({"physicalLocation": {"artifactLocation": artifact(name), "region": {"startLine": 1}}}),
        None => json!({"logicalLocations": [{"name": target.name}]}),
    }
}

fn change(sources: &Sources, edit: &Edit) -> Value {
    let replacement = json!({"deletedRegion": region(sources, edit.span), "insertedContent": {"text": edit.text}});
    json!({"artifactLocation": artifact(&sources[edit.span.file].name), "replacements": [replacement]})
}
