//! `--format github`: workflow commands, which GitHub Actions shows on the lines of a pull request.

use std::io::{
    Write, {self},
};

use super::{printable, summary, whole_text};
use crate::check::Target;
use crate::model::{Finding, Severity};
use crate::source::Sources;

/// A step shows only its first ten of each level, and a job fifty, so the gravest go first.
pub fn write(out: &mut dyn Write, sources: &Sources, targets: &[Target]) -> io::Result<()> {
    let mut findings: Vec<_> = targets.iter().flat_map(|target| &target.findings).collect();
    findings.sort_by_key(|finding| finding.severity);
    findings.into_iter().try_for_each(|finding| writeln!(out, "{}", command(sources, finding)))?;
    // The runner obeys the old form of a command anywhere in a line.
    let plain =
        |target: &Target| format!("nodefit: {}: {}", printable(&target.name), summary(target)).replace("##[", "## [");
    targets.iter().try_for_each(|target| writeln!(out, "{}", plain(target)))
}

fn command(sources: &Sources, finding: &Finding) -> String {
    let level = if finding.severity == Severity::Note { "notice" } else { finding.severity.name() };
    let place = finding.span().filter(|span| sources[span.file].kind.is_file()).map(|span| {
        let (name, (line, column)) = (&sources[span.file].name, sources.location(span));
        let name = escaped(&printable(name.trim_start_matches("./"))).replace(':', "%3A").replace(',', "%2C");
        format!("file={name},line={line},col={column},")
    });
    format!(
        "::{level} {}title={}::{}",
        place.unwrap_or_default(),
        finding.rule.name(),
        escaped(&whole_text(sources, finding))
    )
}

fn escaped(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}
