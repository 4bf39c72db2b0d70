//! `--diff`. It has no lines of context, and its own are masked, since any of them may hold a secret.

use std::io::{self, Write};

use similar::{DiffOp, TextDiff};

use super::{GREEN, RED, is_unprintable, mask, printable};
use crate::source::{FileKind, HIDDEN};

/// False if a line is not shown as it is, so that `patch` cannot take it.
pub fn write(out: &mut dyn Write, name: &str, old: &str, new: &str) -> io::Result<bool> {
    let [old_lines, new_lines] = [old, new].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let mut is_exact = true;
    writeln!(out, "--- {0}\n+++ {0}", printable(name))?;
    for change in TextDiff::from_slices(&old_lines, &new_lines)
        .ops()
        .iter()
        .filter(|change| !matches!(change, DiffOp::Equal { .. }))
    {
        let (old, new) = (change.old_range(), change.new_range());
        let header = |lines: &std::ops::Range<usize>| {
            format!("{},{}", lines.start + usize::from(!lines.is_empty()), lines.len())
        };
        writeln!(out, "@@ -{} +{} @@", header(&old), header(&new))?;
        let (old, new) = (&old_lines[old], &new_lines[new]);
        for (sign, style, lines, others) in [('-', RED, old, new), ('+', GREEN, new, old)] {
            for (index, line) in lines.iter().enumerate() {
                let text = line.trim_end_matches(['\r', '\n']);
                let shown = masked(text, others.get(index).map_or("", |other| other.trim_end_matches(['\r', '\n'])));
                is_exact &= shown == text;
                let end = if line.ends_with('\n') { &line[text.len()..] } else { "\n\\ No newline at end of file\n" };
                write!(out, "{style}{sign}{shown}{style:#}{end}")?;
            }
        }
    }
    Ok(is_exact)
}

/// What differs from the other line is what a finding would point at.
fn masked(line: &str, other: &str) -> String {
    let start = line.bytes().zip(other.bytes()).take_while(|(one, other)| one == other).count();
    let tail = line
        .bytes()
        .skip(start)
        .rev()
        .zip(other.bytes().skip(start).rev())
        .take_while(|(one, other)| one == other)
        .count();
    let word = line[..line.floor_char_boundary(start)].rfind([' ', '\t']).map_or(0, |blank| blank + 1);
    let mark = word..(line.len() - tail).max(word + 1).min(line.len());
    let (hidden, end) = mask::hidden(line, std::slice::from_ref(&mark), FileKind::Plain);
    let mut shown = line[..end].to_owned();
    hidden
        .into_iter()
        .rev()
        .filter(|range| !range.is_empty())
        .for_each(|range| shown.replace_range(range.start..range.end.min(shown.len()), HIDDEN));
    shown.replace(|letter: char| letter != '\t' && letter != '\u{feff}' && is_unprintable(letter), "\u{fffd}")
}
