//! Writes findings with the lines that they point at.

use std::io::{self, Write};

use super::{BOLD, CYAN, GREEN, colour, printable, snippet, summary_line};
use crate::check::Target;
use crate::model::Finding;
use crate::model::wording::counted;
use crate::source::Sources;

pub(super) const MOST_PLACES: usize = 7;

/// `width` is the terminal's. Without one nothing is wrapped, so that the output can be searched.
pub fn write(out: &mut dyn Write, sources: &Sources, targets: &[Target], width: Option<usize>) -> io::Result<()> {
    for target in targets {
        for finding in &target.findings {
            write_finding(out, sources, finding, width)?;
        }
        writeln!(out, "{}", summary_line(target, width))?;
    }
    Ok(())
}

fn write_finding(out: &mut dyn Write, sources: &Sources, finding: &Finding, width: Option<usize>) -> io::Result<()> {
    let style = colour(finding.severity);
    let title = format!("{}[{}]", finding.severity.name(), finding.rule.name());
    let message = wrapped(&finding.message, title.len() + 2, 2, width);
    writeln!(out, "{style}{title}{style:#}{BOLD}: {message}{BOLD:#}")?;
    let places: Vec<_> = finding.places.iter().filter(|place| !place.is_minor).collect();
    let (shown, left_out) = places.split_at(places.len().min(MOST_PLACES));
    out.write_all(snippet::render(sources, shown, style, width).as_bytes())?;
    if !left_out.is_empty() {
        writeln!(out, "  and {}, which --format json lists", counted(left_out.len(), "more place"))?;
    }
    for note in &finding.notes {
        writeln!(out, "  {}", wrapped(note, 2, 4, width))?;
    }
    for help in &finding.help {
        let lead = if help.starts_with("or ") { "     " } else { "help:" };
        writeln!(out, "  {CYAN}{lead}{CYAN:#} {}", wrapped(help, 8, 10, width))?;
    }
    if !finding.fix.is_empty() {
        writeln!(out, "  {GREEN}fix:{GREEN:#}  --fix mends this, and --diff shows how")?;
    }
    writeln!(out)
}

/// Text that starts at column `start`, and hangs at column `indent`.
pub(super) fn wrapped(text: &str, start: usize, indent: usize, width: Option<usize>) -> String {
    filled(&printable(text), start, indent, width)
}

/// Like `wrapped`, for text that is printable already, and may have colours.
pub(super) fn filled(text: &str, start: usize, indent: usize, width: Option<usize>) -> String {
    let Some(width) = width else { return text.to_owned() };
    let first = " ".repeat(start);
    let others = " ".repeat(indent);
    let options = textwrap::Options::new(width)
        .initial_indent(&first)
        .subsequent_indent(&others)
        .break_words(false)
        .wrap_algorithm(textwrap::WrapAlgorithm::FirstFit)
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(text, options).trim_start().to_owned()
}

#[cfg(test)]
mod tests {
    use super::filled;

    #[test]
    fn a_coloured_line_breaks_between_words() {
        assert_eq!(filled("\x1b[31mfail\x1b[0m: one two", 0, 2, Some(10)), "\x1b[31mfail\x1b[0m: one\n  two");
    }
}
