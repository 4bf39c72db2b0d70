//! Writes `--format sarif`: SARIF 2.1.0, for code scanning.

use std::io::{self, Write};

use indexmap::{IndexMap, IndexSet};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{printable, repository, shared, whole_text};
use crate::check::Target;
use crate::model::{Edit, Finding, Place, Rule};
use crate::source::{Sources, Span};

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";
const NOT_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

// GitHub's limits, for a run and for a result.
const MOST_RESULTS: usize = 25_000;
const MOST_LOCATIONS: usize = 1_000;

pub fn write(out: &mut dyn Write, sources: &Sources, targets: &[Target]) -> io::Result<()> {
    let mut findings = shared::by_site(sources, targets);
    let mut notifications = Vec::new();
    if findings.len() > MOST_RESULTS {
        let text = format!("Only the gravest {MOST_RESULTS} of {} findings are listed.", findings.len());
        notifications.push(json!({"level": "warning", "message": message(&text)}));
        findings.truncate(MOST_RESULTS);
    }

    let mut rules = IndexSet::new();
    let mut results = Vec::new();
    for (target, finding) in &findings {
        let (rule_index, _) = rules.insert_full(finding.rule);
        match result(sources, target, finding, rule_index) {
            Some(result) => results.push(result),
            // One result that is in no file would make GitHub refuse the whole upload.
            None => notifications.push(notification(sources, finding, rule_index)),
        }
    }
    let rules: Vec<_> = rules.iter().map(rule).collect();
    let driver = json!({"name": "nodefit", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": rules});
    let mut run = json!({"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results});
    if !notifications.is_empty() {
        run["invocations"] = json!([{"executionSuccessful": true, "toolExecutionNotifications": notifications}]);
    }
    super::write_json(out, &json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}))
}

fn rule(rule: &Rule) -> Value {
    let page = rule.page().replace('{', "{{").replace('}', "}}");
    // A page starts with its title and its summary, and most go on with a paragraph of prose.
    let mut description = rule.summary().to_owned();
    if let Some(paragraph) = page.split("\n\n").nth(2).filter(|text| text.starts_with(char::is_alphabetic)) {
        description += &format!(" {}", paragraph.trim_end().replace('\n', " "));
    }
    json!({
        "id": rule.name(),
        "shortDescription": {"text": rule.summary()},
        "fullDescription": {"text": description},
        "help": {"text": page, "markdown": page},
    })
}

/// In a message, braces mark a placeholder, and `[a](b)` is a link.
fn message(text: &str) -> Value {
    let mut text = text.replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text = text.replace('[', "\\[").replace(']', "\\]");
    }
    json!({"text": text})
}

fn artifact(path: &str) -> Value {
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    json!({"uri": format!("{scheme}{}", utf8_percent_encode(path, NOT_IN_A_PATH))})
}

fn region(sources: &Sources, span: Span) -> Value {
    let (start_line, start_column) = sources.location(span);
    let (end_line, end_column) = sources.location(Span::point(span.file, span.range().end));
    json!({"startLine": start_line, "startColumn": start_column, "endLine": end_line, "endColumn": end_column})
}

/// None if neither the finding nor its target has a file.
fn result(sources: &Sources, target: &Target, finding: &Finding, rule_index: usize) -> Option<Value> {
    let mut locations = finding.places.iter().filter_map(|place| location(sources, place)).take(MOST_LOCATIONS);
    let primary = locations.next().or_else(|| location_of_target(sources, target))?;
    let mut result = json!({
        "ruleId": finding.rule.name(),
        "ruleIndex": rule_index,
        "level": finding.severity.name(),
        "message": message(&whole_text(sources, finding)),
        "locations": [primary],
    });
    let mut related = Vec::new();
    for (index, mut location) in locations.enumerate() {
        location["id"] = json!(index + 1);
        related.push(location);
    }
    if !related.is_empty() {
        result["relatedLocations"] = related.into();
    }
    if !finding.fix.is_empty()
        && let Some(changes) = changes(sources, &finding.fix)
    {
        result["fixes"] = json!([{"artifactChanges": changes}]);
    }
    Some(result)
}

fn notification(sources: &Sources, finding: &Finding, rule_index: usize) -> Value {
    json!({
        "associatedRule": {"id": finding.rule.name(), "index": rule_index},
        "level": finding.severity.name(),
        "message": message(&whole_text(sources, finding)),
    })
}

fn location(sources: &Sources, place: &Place) -> Option<Value> {
    let file = repository::file_of(sources, place.span)?;
    let physical = json!({"artifactLocation": artifact(&file), "region": region(sources, place.span)});
    Some(json!({"physicalLocation": physical, "message": message(&printable(&place.message))}))
}

/// The start of the target's first file. One in the current folder is preferred, since GitHub can show no other.
fn location_of_target(sources: &Sources, target: &Target) -> Option<Value> {
    let files = || target.files.iter().filter_map(|file| repository::path_of(&sources.disk, file));
    let is_inside = |file: &String| !file.starts_with('/') && !file.starts_with("../");
    let file = files().find(is_inside).or_else(|| files().next())?;
    let start = json!({"startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": 1});
    Some(json!({"physicalLocation": {"artifactLocation": artifact(&file), "region": start}}))
}

/// One change for each file, since a fix may name a file only once.
fn changes(sources: &Sources, edits: &[Edit]) -> Option<Vec<Value>> {
    let mut by_file: IndexMap<String, Vec<Value>> = IndexMap::new();
    // The last edit goes first, so that each edit's place is still right when its turn comes.
    for edit in edits.iter().rev() {
        let replacement = json!({"deletedRegion": region(sources, edit.span), "insertedContent": {"text": edit.text}});
        by_file.entry(repository::file_of(sources, edit.span)?).or_default().push(replacement);
    }
    let mut changes = Vec::new();
    for (file, replacements) in by_file {
        changes.push(json!({"artifactLocation": artifact(&file), "replacements": replacements}));
    }
    Some(changes)
}
