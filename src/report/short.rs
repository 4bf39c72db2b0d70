//! A line for each finding, as compilers print them.

use std::io::{
    Write, {self},
};

use super::human::filled;
use super::{colour, printable, summary_line};
use crate::check::Target;
use crate::source::Sources;

pub fn write(out: &mut dyn Write, sources: &Sources, targets: &[Target]) -> io::Result<()> {
    targets.iter().try_for_each(|target| write_target(out, sources, target, None))
}

pub(super) fn write_target(
    out: &mut dyn Write,
    sources: &Sources,
    target: &Target,
    width: Option<usize>,
) -> io::Result<()> {
    for finding in &target.findings {
        let address = finding.span().map_or_else(|| target.name.clone(), |span| sources.address(span));
        let (style, severity, rule) = (colour(finding.severity), finding.severity.name(), finding.rule.name());
        let line =
            format!("{}: {style}{severity}[{rule}]{style:#}: {}", printable(&address), printable(&finding.message));
        writeln!(out, "{}", filled(&line, 0, 2, width))?;
    }
    writeln!(out, "{}", summary_line(target, width))
}
