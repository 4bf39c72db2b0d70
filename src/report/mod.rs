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
use std::io::{
    Write, {self},
};

use anstyle::{AnsiColor, Style};
use serde::Serialize;

use crate::check::{Target, Verdict};
use crate::model::wording::{counted, joined};
use crate::model::{Finding, Place, Severity};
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
    text.chars()
        .map(|letter| if is_unprintable(letter) { letter.escape_default().to_string() } else { letter.into() })
        .collect()
}

/// JSON escapes only the first 32 control characters itself.
pub fn write_json(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    let text = serde_json::to_string_pretty(value)?;
    let mut rest = text.as_str();
    if text.is_ascii() && !text.contains('\x7f') {
        return writeln!(out, "{text}");
    }
    while let Some((at, letter)) = rest.match_indices(|letter| letter > '~' && is_unprintable(letter)).next() {
        write!(out, "{}\\u{:04x}", &rest[..at], letter.chars().next().map_or(0, u32::from))?;
        rest = &rest[at + letter.len()..];
    }
    writeln!(out, "{rest}")
}

/// All of a finding as lines of text, for where its source cannot be drawn.
fn whole_text(sources: &Sources, finding: &Finding) -> String {
    let place = |place: &Place| format!("{}: {}", sources.address(place.span), place.message);
    let places = finding.places.iter().filter(|place| !place.is_minor).take(human::MOST_PLACES).map(place);
    let help = finding.help.iter().map(|help| format!("help: {help}"));
    let lines = [finding.message.clone()].into_iter().chain(places).chain(finding.notes.clone()).chain(help);
    joined(lines.map(|line| printable(&line).into_owned()), "\n")
}

/// What was checked, and how it went.
fn summary(target: &Target) -> String {
    let Some(basis) = &target.basis else { return "Ansible would refuse it, so nothing was checked".to_owned() };
    let by_workload = target.by_workload();
    if by_workload.is_empty() && target.cluster.nodes.is_empty() && target.verdict() == Verdict::Unverified {
        return "nothing was checked".to_owned();
    }
    let with = |status| {
        by_workload
            .iter()
            .filter(|parts| Status::of_parts(parts.iter().map(|(_, placement)| *placement)) == status)
            .count()
    };
    let (total, fit, unverified) = (by_workload.len(), with(Status::Fits), with(Status::Unverified));
    let is_install = target.workloads.last().is_some_and(|workload| workload.origin.component().is_some());
    let noun = if is_install { "component" } else { "workload" };
    let share = if fit == total && total > 1 { "all".to_owned() } else { format!("{fit} of") };
    let mut parts =
        vec![format!("{share} {} fit on {}", counted(total, noun), counted(target.cluster.nodes.len(), "node"))];
    parts.extend((unverified > 0).then(|| format!("{unverified} unverified")));
    let tally = [Severity::Error, Severity::Warning].map(|severity| (target.count(severity), severity.name()));
    parts.extend(
        tally
            .into_iter()
            .chain([(target.silenced, "ignored finding")])
            .filter(|(count, _)| *count > 0)
            .map(|(count, noun)| counted(count, noun)),
    );
    let sizes = if is_install || target.cluster.nodes.iter().any(|node| node.allocatable.is_none()) {
        "; node sizes not judged"
    } else {
        ""
    };
    format!("{} ({basis}{sizes})", joined(parts, ", "))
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
