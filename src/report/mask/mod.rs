//! Decides which parts of a line may be shown. Keys always are. A secret can stand under any name, so a value is shown
//! only if it stands where placement is written, or a finding points at that very value.

mod flags;
mod keys;
mod nesting;
mod scanner;
#[cfg(test)]
mod tests;
mod tokens;

use std::ops::Range;

use keys::Section;
use scanner::Scanner;

use crate::source::indentation::Indentation;
use crate::source::{FileKind, HIDDEN};

pub struct Masking {
    /// The parts to hide: sorted, apart and not empty.
    pub hidden: Vec<Range<usize>>,
    /// Where a trailing comment starts, or else the line's length.
    pub end: usize,
}

impl Masking {
    pub fn applied_to(&self, line: &str) -> String {
        let mut shown = line[..self.end].to_owned();
        for range in self.hidden.iter().rev() {
            shown.replace_range(range.start..range.end.min(shown.len()), HIDDEN);
        }
        shown
    }
}

/// Masks the line at `bounds` in `text`, whose `lines` those are.
///
/// `marks` are what findings point at, counted from the line's start. A mark may run past the line's end, and an empty
/// one is a place where the line does not parse.
pub fn masking(
    text: &str,
    lines: &Indentation,
    bounds: Range<usize>,
    marks: &[Range<usize>],
    kind: FileKind,
) -> Masking {
    let before = &text[..bounds.start];
    let after = &text[bounds.end..];
    let line = &text[bounds];
    let mut scanner = Scanner::new(line, marks, nesting::has_children(line, after));
    match kind {
        FileKind::Cluster => {}
        // A pasted session may have other commands among the table's rows.
        FileKind::Table => scanner.show(0..line.len(), true),
        FileKind::Plain | FileKind::Packed | FileKind::Filled | FileKind::Flag | FileKind::Decrypted => {
            let mut parent = nesting::parent_above(lines, before, line);
            // A wrapped secret has lost its indentation, and with that the keys above it.
            if scanner.is_broken && nesting::ends_in_a_secret(lines, before) {
                parent.section = Section::Secret;
            }
            // `-e` puts several settings on one line.
            let first_owns_line = kind != FileKind::Flag;
            scanner.scan(parent, first_owns_line);
            let flags = flags::on(line, before);
            let Masking { hidden, end } = &mut scanner.masking;
            if parent.section != Section::Secret && !scanner.is_broken {
                *hidden = without(sorted_and_merged(std::mem::take(hidden), *end), &flags.safe);
            }
            hidden.extend(flags.values);
        }
    }
    let Masking { hidden, end } = scanner.masking;
    Masking { hidden: sorted_and_merged(hidden, end), end }
}

/// Joins ranges that touch, and drops those that are empty or start past `end`.
fn sorted_and_merged(mut ranges: Vec<Range<usize>>, end: usize) -> Vec<Range<usize>> {
    ranges.retain(|range| !range.is_empty() && range.start < end);
    ranges.sort_by_key(|range| range.start);
    let mut merged: Vec<Range<usize>> = Vec::new();
    for range in ranges {
        match merged.last_mut() {
            Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
            _ => merged.push(range),
        }
    }
    merged
}

/// What is left of the ranges without the others. Both are sorted and apart.
fn without(ranges: Vec<Range<usize>>, others: &[Range<usize>]) -> Vec<Range<usize>> {
    let mut left = Vec::new();
    for mut range in ranges {
        for other in &others[others.partition_point(|other| other.end <= range.start)..] {
            if other.start >= range.end {
                break;
            }
            left.push(range.start..other.start);
            range.start = other.end;
        }
        left.push(range);
    }
    left
}
