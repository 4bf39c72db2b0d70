//! Writes a line for each finding, as compilers print them.

use std::io::{self, Write};

use super::human::filled;
use super::{colour, printable, summary_line};
use crate::check::Target;
use crate::source::Sources;

pub fn write(out: &mut dyn Write, sources: &Sources, targets: &[Target]) -> io::Result<()> {
    for target in targets {
        write_target(out, sources, target, None)?;
    }
    Ok(())
}

pub(super) fn write_target(
    out: &mut dyn Write,
    sources: &Sources,
    target: &Target,
    width: Option<usize>,
) -> io::Result<()> {
    for finding in &target.findings {
        let address = match finding.span() {
            Some(span) => sources.address(span),
            None => target.name.clone(),
        };
        let style = colour(finding.severity);
        let severity = finding.severity.name();
        let rule = finding.rule.name();
        let line =
            format!("{}: {style}{severity}[{rule}]{style:#}: {}", printable(&address), printable(&finding.message));
        writeln!(out, "{}", filled(&line, 0, 2, width))?;
    }
    writeln!(out, "{}", summary_line(target, width))
}
