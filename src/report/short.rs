//! Writes a line for each finding, as compilers print them.

use std::io::{self, Write};

use super::layout::filled;
use super::{colour, printable, shared, summary, title};
use crate::check::Target;
use crate::source::Sources;

pub fn write(out: &mut dyn Write, sources: &Sources, targets: &[Target], width: Option<usize>) -> io::Result<()> {
    for shared in shared::findings(sources, targets) {
        let finding = shared.finding;
        let mut addresses: Vec<_> = finding.sites().into_iter().map(|span| sources.address(span)).collect();
        let mut message = finding.message.clone();
        if addresses.is_empty() {
            addresses.extend(shared.targets.iter().map(|target| target.name.clone()));
        } else if targets.len() > 1 {
            message = format!("{message} ({})", shared.whereabouts());
        }
        let style = colour(finding.severity);
        let title = format!("{style}{}{style:#}", title(finding));
        for address in addresses {
            let line = format!("{}: {title}: {}", printable(&address), printable(&message));
            writeln!(out, "{}", filled(&line, 0, 2, width))?;
        }
    }
    for target in summary::listed_targets(targets) {
        summary::write_target(out, target, width)?;
    }
    summary::write_run(out, targets, width)
}
