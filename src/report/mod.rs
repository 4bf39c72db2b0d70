//! One file for each output format.

pub mod diff;
pub mod drill;
pub mod github;
pub mod human;
pub mod json;
mod mask;
pub mod plan;
pub mod sarif;
pub mod short;
mod snippet;

use std::borrow::Cow;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use serde::Serialize;

use crate::check::{Target, Verdict};
use crate::model::wording::{counted, joined};
use crate::model::{Finding, Severity};
use crate::placement::Status;
use crate::source::Sources;

const BOLD: Style = Style::new().bold();
const RED: Style = AnsiColor::Red.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const GREEN: Style = AnsiColor::Green.on_default().bold();
const CYAN: Style = AnsiColor::Cyan.on_default().bold();

fn colour(severity: Severity) -> Style {
    match severity {
        Severity::Error => RED,
        Severity::Warning => YELLOW,
        Severity::Note => CYAN,
    }
}

/// Whether a terminal would act on the character instead of showing it.
fn is_unprintable(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// Users' text with control characters spelt out, so that it stays text.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    let mut escaped = String::new();
    for letter in text.chars() {
        if is_unprintable(letter) {
            escaped.extend(letter.escape_default());
        } else {
            escaped.push(letter);
        }
    }
    escaped.into()
}

/// Escapes every unprintable character. JSON itself does that only for the first 32.
pub fn write_json(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    let text = serde_json::to_string_pretty(value)?;
    if text.is_ascii() && !text.contains('\x7f') {
        return writeln!(out, "{text}");
    }
    let mut written = 0;
    for (at, letter) in text.char_indices() {
        if letter > '~' && is_unprintable(letter) {
            write!(out, "{}\\u{:04x}", &text[written..at], u32::from(letter))?;
            written = at + letter.len_utf8();
        }
    }
    writeln!(out, "{}", &text[written..])
}

/// All of a finding as lines of text, for where its source cannot be drawn.
fn whole_text(sources: &Sources, finding: &Finding) -> String {
    let mut lines = vec![finding.message.clone()];
    for place in finding.places.iter().filter(|place| !place.is_minor).take(human::MOST_PLACES) {
        lines.push(format!("{}: {}", sources.address(place.span), place.message));
    }
    lines.extend(finding.notes.iter().cloned());
    for help in &finding.help {
        lines.push(format!("help: {help}"));
    }
    joined(lines.iter().map(|line| printable(line)), "\n")
}

/// What was checked, and how it went.
fn summary(target: &Target) -> String {
    let Some(basis) = &target.basis else { return "Ansible would refuse it, so nothing was checked".to_owned() };
    let nodes = &target.cluster.nodes;
    let by_workload = target.by_workload();
    if by_workload.is_empty() && nodes.is_empty() && target.verdict() == Verdict::Unverified {
        return "nothing was checked".to_owned();
    }
    let total = by_workload.len();
    let mut fit = 0;
    let mut unverified = 0;
    for parts in &by_workload {
        match Status::of_parts(parts.iter().map(|(_, placement)| *placement)) {
            Status::Fits => fit += 1,
            Status::Unverified => unverified += 1,
            Status::Partial | Status::Unplaceable => {}
        }
    }
    let is_install = target.workloads.last().is_some_and(|workload| workload.origin.component().is_some());
    let noun = if is_install { "component" } else { "workload" };
    let share = if fit == total && total > 1 { "all".to_owned() } else { format!("{fit} of") };
    let mut parts = vec![format!("{share} {} fit on {}", counted(total, noun), counted(nodes.len(), "node"))];
    if unverified > 0 {
        parts.push(format!("{unverified} unverified"));
    }
    parts.extend(finding_counts(target));
    let lacks_sizes = is_install || nodes.iter().any(|node| node.allocatable.is_none());
    let sizes = if lacks_sizes { "; node sizes not judged" } else { "" };
    format!("{} ({basis}{sizes})", parts.join(", "))
}

/// Such as "2 errors" and "1 ignored finding". A count of zero is left out.
fn finding_counts(target: &Target) -> Vec<String> {
    let mut counts = Vec::new();
    for severity in [Severity::Error, Severity::Warning] {
        let count = target.count(severity);
        if count > 0 {
            counts.push(counted(count, severity.name()));
        }
    }
    if target.silenced > 0 {
        counts.push(counted(target.silenced, "ignored finding"));
    }
    counts
}

fn verdict_word(verdict: Verdict) -> String {
    let (style, word) = match verdict {
        Verdict::Pass => (GREEN, "pass"),
        Verdict::Unverified => (YELLOW, "unverified"),
        Verdict::Fail => (RED, "fail"),
    };
    format!("{style}{word}{style:#}")
}

fn summary_line(target: &Target, width: Option<usize>) -> String {
    let line = format!("{}: {}: {}", verdict_word(target.verdict()), printable(&target.name), summary(target));
    human::filled(&line, 0, 2, width)
}
