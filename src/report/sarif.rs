//! `--format sarif`: SARIF 2.1.0, for code scanning.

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
    let findings = || targets.iter().flat_map(|target| target.findings.iter().map(move |finding| (target, finding)));
    let rules: IndexSet<_> = findings().map(|(_, finding)| finding.rule).collect();
    let results =
        findings().map(|(target, finding)| result(sources, target, finding, rules.get_index_of(&finding.rule)));
    let driver = json!({"name": "nodefit", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": Vec::from_iter(rules.iter().map(rule))});
    let run =
        json!({"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": Vec::from_iter(results)});
    super::write_json(out, &json!({"version": "2.1.0", "runs": [run]}))
}

fn rule(rule: &Rule) -> Value {
    let page = rule.page().replace('{', "{{").replace('}', "}}");
    json!({"id": rule.name(), "shortDescription": {"text": rule.summary()}, "help": {"text": page, "markdown": page}})
}

/// In a message, braces mark a placeholder, and `[a](b)` is a link.
fn message(text: &str) -> Value {
    let text = text.replace('{', "{{").replace('}', "}}");
    json!({"text": if text.contains("](") { text.replace('[', "\\[").replace(']', "\\]") } else { text }})
}

fn artifact(name: &str) -> Value {
    let scheme = if name.starts_with('/') { "file://" } else { "" };
    let path = name.trim_start_matches("./").replace(std::path::MAIN_SEPARATOR, "/");
    json!({"uri": format!("{scheme}{}", utf8_percent_encode(&path, NOT_IN_A_PATH))})
}

fn region(sources: &Sources, span: Span) -> Value {
    let (start, end) = (sources.location(span), sources.location(Span::point(span.file, span.range().end)));
    json!({"startLine": start.0, "startColumn": start.1, "endLine": end.0, "endColumn": end.1})
}

fn result(sources: &Sources, target: &Target, finding: &Finding, rule_index: Option<usize>) -> Value {
    let location = |place: &Place| {
        let physical = json!({"artifactLocation": artifact(&sources[place.span.file].name), "region": region(sources, place.span)});
        json!({"physicalLocation": physical, "message": message(&printable(&place.message))})
    };
    let mut places = finding.places.iter().filter(|place| sources[place.span.file].kind.is_file()).map(location);
    // Code scanning drops a result that is in no file.
    let nowhere = || match target.name.split(", ").find(|name| sources.disk.is_file(Path::new(name))) {
        Some(name) => json!({"physicalLocation": {"artifactLocation": artifact(name), "region": {"startLine": 1}}}),
        None => json!({"logicalLocations": [{"name": target.name}]}),
    };
    let mut result = json!({
        "ruleId": finding.rule.name(),
        "ruleIndex": rule_index,
        "level": finding.severity.name(),
        "message": message(&whole_text(sources, finding)),
        "locations": [places.next().unwrap_or_else(nowhere)],
    });
    let numbered = |(mut place, id): (Value, usize)| {
        place["id"] = id.into();
        place
    };
    let change = |edit: &Edit| {
        let replacement = json!({"deletedRegion": region(sources, edit.span), "insertedContent": {"text": edit.text}});
        json!({"artifactLocation": artifact(&sources[edit.span.file].name), "replacements": [replacement]})
    };
    // The last goes first, so that each edit's place is still right when its turn comes.
    let fix = (!finding.fix.is_empty())
        .then(|| json!({"artifactChanges": Vec::from_iter(finding.fix.iter().rev().map(change))}));
    for (key, items) in
        [("relatedLocations", Vec::from_iter(places.zip(1..).map(numbered))), ("fixes", Vec::from_iter(fix))]
    {
        if !items.is_empty() {
            result[key] = items.into();
        }
    }
    result
}
