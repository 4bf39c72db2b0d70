//! Writes findings with the lines that they point at.

use std::io::{self, Write};

use super::digest::{self, AlikeNotes};
use super::layout::wrapped;
use super::shared::{self, SharedFinding};
use super::{BOLD, CYAN, GREEN, colour, snippet, summary, title};
use crate::check::{Target, Verdict};
use crate::model::wording::counted;
use crate::model::{Finding, Rule, Severity};
use crate::source::Sources;

pub(super) const MOST_PLACES: usize = 7;

/// Past these, a report on several targets gives a digest of its notes, and a line only to a target that fails.
const MOST_NOTES: usize = 3;
const MOST_TARGETS: usize = 8;

/// `width` is the terminal's. Without one nothing is wrapped, so that the output can be searched.
pub fn write(out: &mut dyn Write, sources: &Sources, targets: &[Target], width: Option<usize>) -> io::Result<()> {
    let is_lone = targets.len() == 1;
    let mut findings = shared::findings(sources, targets);
    // A warning that one manifest hides another says, as notes do, what was not checked.
    let is_minor = |shared: &SharedFinding| match shared.finding.severity {
        Severity::Error => false,
        Severity::Warning => shared.finding.rule == Rule::NotRead,
        Severity::Note => true,
    };
    let mut digested = Vec::new();
    if !is_lone && findings.iter().filter(|shared| is_minor(shared)).count() > MOST_NOTES {
        digested.extend(findings.extract_if(.., |shared| is_minor(shared)));
    }
    for shared in &findings {
        let whereabouts = if is_lone { None } else { Some(shared.whereabouts()) };
        write_finding(out, sources, shared.finding, whereabouts, width)?;
    }
    if !digested.is_empty() {
        write_digest(out, sources, &digested, width)?;
    }
    for target in targets {
        let has_a_line = match target.verdict() {
            Verdict::Fail => true,
            _ => is_lone || (targets.len() <= MOST_TARGETS && target.is_judged()),
        };
        if has_a_line {
            summary::write_target(out, target, width)?;
        }
    }
    summary::write_run(out, targets, width)
}

fn write_digest(
    out: &mut dyn Write,
    sources: &Sources,
    notes: &[SharedFinding],
    width: Option<usize>,
) -> io::Result<()> {
    let (kinds, left_out) = digest::of(notes);
    for AlikeNotes { example, target, workloads, targets } in kinds {
        let style = colour(example.severity);
        let title = title(example);
        let extent = match workloads {
            0 => counted(targets, "target"),
            _ => format!("{} in {}", counted(workloads, "workload"), counted(targets, "target")),
        };
        let address = example.span().map_or(target.to_owned(), |span| sources.address(span));
        writeln!(out, "{style}{title}{style:#}{BOLD}: findings of this kind concern {extent}; here is one{BOLD:#}")?;
        writeln!(out, "  {}", wrapped(&format!("{address}: {}", example.message), 2, 4, width))?;
        write_advice(out, example, width)?;
    }
    let more = if left_out > 0 {
        format!("There are {} of other kinds. ", counted(left_out, "more note"))
    } else {
        String::new()
    };
    writeln!(out, "{more}--format short lists every note and target.\n")
}

fn write_finding(
    out: &mut dyn Write,
    sources: &Sources,
    finding: &Finding,
    whereabouts: Option<String>,
    width: Option<usize>,
) -> io::Result<()> {
    let style = colour(finding.severity);
    let title = title(finding);
    let message = wrapped(&finding.message, title.len() + 2, 2, width);
    writeln!(out, "{style}{title}{style:#}{BOLD}: {message}{BOLD:#}")?;
    write_places(out, sources, finding, width)?;
    if let Some(whereabouts) = whereabouts {
        writeln!(out, "  {}", wrapped(&whereabouts, 2, 4, width))?;
    }
    write_advice(out, finding, width)?;
    writeln!(out)
}

pub(super) fn write_places(
    out: &mut dyn Write,
    sources: &Sources,
    finding: &Finding,
    width: Option<usize>,
) -> io::Result<()> {
    let style = colour(finding.severity);
    let places: Vec<_> = finding.places.iter().filter(|place| !place.is_minor).collect();
    let (shown, left_out) = places.split_at(places.len().min(MOST_PLACES));
    out.write_all(snippet::render(sources, shown, style, width).as_bytes())?;
    if !left_out.is_empty() {
        writeln!(out, "  and {}, which --format json lists", counted(left_out.len(), "more place"))?;
    }
    Ok(())
}

pub(super) fn write_advice(out: &mut dyn Write, finding: &Finding, width: Option<usize>) -> io::Result<()> {
    for note in &finding.notes {
        writeln!(out, "  {}", wrapped(note, 2, 4, width))?;
    }
    for help in &finding.help {
        writeln!(out, "  {CYAN}help:{CYAN:#} {}", wrapped(help, 8, 10, width))?;
    }
    if !finding.fix.is_empty() {
        writeln!(out, "  {GREEN}fix:{GREEN:#}  --fix mends this, and --diff shows how")?;
    }
    Ok(())
}
