//! One file for each output format.

pub mod diff;
mod digest;
pub mod drill;
pub mod github;
pub mod html;
pub mod human;
pub mod json;
mod layout;
pub mod manifests;
mod mask;
pub mod plan;
mod repository;
pub mod sarif;
mod shared;
pub mod short;
mod snippet;
pub mod summary;
mod totals;
pub mod workflow_commands;

use std::borrow::Cow;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use serde::Serialize;

use crate::model::wording::joined;
use crate::model::{Finding, Severity};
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

/// As in `error[no-matching-node]`.
fn title(finding: &Finding) -> String {
    format!("{}[{}]", finding.severity.name(), finding.rule.name())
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
    let text = workflow_commands::defused_json(&text);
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
