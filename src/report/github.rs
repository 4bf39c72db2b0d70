//! Writes `--format github`: workflow commands, which GitHub Actions shows on the lines of a pull request.

use std::io::{self, Write};

use super::workflow_commands::defused;
use super::{printable, repository, shared, summary, whole_text};
use crate::check::Target;
use crate::model::wording::target_title;
use crate::model::{Finding, Severity};
use crate::source::{Sources, Span};

/// The runner cuts a message after this many UTF-16 units.
const LONGEST_MESSAGE: usize = 4096;

/// A step shows only its first ten annotations of each level, and a job fifty, so the gravest go first.
pub fn write(out: &mut dyn Write, sources: &Sources, targets: &[Target]) -> io::Result<()> {
    for (_, finding) in shared::by_site(sources, targets) {
        writeln!(out, "{}", command(sources, &finding))?;
    }
    for target in summary::listed_targets(targets) {
        let line =
            format!("nodefit: {}: {}", printable(&target_title(&target.name)), printable(&summary::of_target(target)));
        writeln!(out, "{}", defused(&line))?;
    }
    if targets.len() > 1 {
        write!(out, "nodefit: ")?;
        summary::write_run(out, targets, None)?;
    }
    Ok(())
}

fn command(sources: &Sources, finding: &Finding) -> String {
    let level = if finding.severity == Severity::Note { "notice" } else { finding.severity.name() };
    let place = finding.span().and_then(|span| place_properties(sources, span)).unwrap_or_default();
    let message = escaped(&shortened(&whole_text(sources, finding)));
    format!("::{level} {place}title={}::{message}", finding.rule.name())
}

fn place_properties(sources: &Sources, span: Span) -> Option<String> {
    let name = repository::file_of(sources, span)?;
    let name = escaped(&printable(&name)).replace(':', "%3A").replace(',', "%2C");
    let (line, column) = sources.location(span);
    Some(format!("file={name},line={line},col={column},"))
}

/// The runner's own cut would leave no sign that something is missing.
fn shortened(text: &str) -> String {
    const ENDING: &str = "...\n`nodefit check` prints the rest";
    if text.encode_utf16().count() <= LONGEST_MESSAGE {
        return text.to_owned();
    }
    // No character has more units than bytes.
    let end = text.floor_char_boundary(LONGEST_MESSAGE - ENDING.len());
    format!("{}{ENDING}", &text[..end])
}

fn escaped(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}
