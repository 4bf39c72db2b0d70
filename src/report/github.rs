//! Writes `--format github`: workflow commands, which GitHub Actions shows on the lines of a pull request.

use std::io::{
    Write, {self},
};

use super::{printable, summary, whole_text};
use crate::check::Target;
use crate::model::{Finding, Severity};
use crate::source::{Sources, Span};

/// A step shows only its first ten annotations of each level, and a job fifty, so the gravest go first.
pub fn write(out: &mut dyn Write, sources: &Sources, targets: &[Target]) -> io::Result<()> {
    let mut findings: Vec<_> = targets.iter().flat_map(|target| &target.findings).collect();
    findings.sort_by_key(|finding| finding.severity);
    for finding in findings {
        writeln!(out, "{}", command(sources, finding))?;
    }
    for target in targets {
        let line = format!("nodefit: {}: {}", printable(&target.name), summary::of_target(target));
        // The runner obeys the old form of a command anywhere in a line.
        writeln!(out, "{}", line.replace("##[", "## ["))?;
    }
    Ok(())
}

fn command(sources: &Sources, finding: &Finding) -> String {
    let level = if finding.severity == Severity::Note { "notice" } else { finding.severity.name() };
    let place = match finding.span() {
        Some(span) if sources[span.file].kind.is_file() => place_properties(sources, span),
        _ => String::new(),
    };
    let message = escaped(&whole_text(sources, finding));
    format!("::{level} {place}title={}::{message}", finding.rule.name())
}

fn place_properties(sources: &Sources, span: Span) -> String {
    let name = printable(sources[span.file].name.trim_start_matches("./"));
    let name = escaped(&name).replace(':', "%3A").replace(',', "%2C");
    let (line, column) = sources.location(span);
    format!("file={name},line={line},col={column},")
}

fn escaped(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}
