//! Writes `--diff`. Any line may hold a secret, so the diff has only the lines that `patch` and `git apply` need, and
//! masks them.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use anstyle::Style;
use similar::{DiffOp, TextDiff};

use super::{GREEN, RED, is_unprintable, mask};
use crate::source::indentation::Indentation;
use crate::source::{Disk, FileKind, Rewrite};

/// Gives a note for the user if the diff cannot be applied in the usual way.
pub fn write(out: &mut dyn Write, disk: &Disk, rewrites: &[Rewrite]) -> io::Result<Option<&'static str>> {
    let mut diff = Diff { out, is_masked: false, lacks_context: false };
    for rewrite in rewrites {
        diff.file(&header_name(disk, &rewrite.path), rewrite)?;
    }
    let is_outside = |rewrite: &Rewrite| !header_name(disk, &rewrite.path).trim_start_matches('"').starts_with("./");
    Ok(if diff.is_masked {
        Some("note: values and comments that may be secret are masked, so apply this with --fix")
    } else if rewrites.iter().any(is_outside) {
        Some("note: a file is outside the current folder, where `patch` and `git apply` do not reach; use --fix")
    } else if diff.lacks_context {
        Some("note: a line of context may hold a secret and is left out, so `git apply` needs --unidiff-zero")
    } else {
        None
    })
}

struct Diff<'a> {
    out: &'a mut dyn Write,
    is_masked: bool,
    lacks_context: bool,
}

/// A text, and its lines with their ends.
struct Lines<'a> {
    byte_order_mark: &'a str,
    text: &'a str,
    lines: Vec<&'a str>,
    indentation: Indentation,
}

impl<'a> Lines<'a> {
    fn of(byte_order_mark: &'a str, text: &'a str) -> Self {
        Self { byte_order_mark, text, indentation: Indentation::of(text), lines: text.split_inclusive('\n').collect() }
    }

    fn without_end(&self, index: usize) -> &'a str {
        self.lines[index].trim_end_matches(['\r', '\n'])
    }

    fn masked(&self, index: usize, marks: &[Range<usize>]) -> String {
        let line = self.without_end(index);
        let start = line.as_ptr().addr() - self.text.as_ptr().addr();
        let shown = mask::masking(self.text, &self.indentation, start..start + line.len(), marks, FileKind::Plain)
            .applied_to(line);
        shown.replace(|letter: char| letter != '\t' && is_unprintable(letter), "\u{fffd}")
    }
}

/// The old or the new lines of a change.
struct Side<'a> {
    file: &'a Lines<'a>,
    changed: Range<usize>,
}

impl Side<'_> {
    /// The `start,count` of a hunk's header. An empty hunk names the line before it.
    fn header(&self, has_context: bool) -> String {
        let count = self.changed.len() + usize::from(has_context);
        let start = if count == 0 { self.changed.start } else { self.changed.start + 1 };
        format!("{start},{count}")
    }
}

impl Diff<'_> {
    fn file(&mut self, name: &str, rewrite: &Rewrite) -> io::Result<()> {
        writeln!(self.out, "--- {name}\n+++ {name}")?;
        let old = Lines::of(rewrite.mark, &rewrite.old);
        let new = Lines::of(rewrite.mark, &rewrite.new);
        let diff = TextDiff::from_slices(&old.lines, &new.lines);
        for change in diff.ops().iter().filter(|change| !matches!(change, DiffOp::Equal { .. })) {
            let removed = Side { file: &old, changed: change.old_range() };
            let added = Side { file: &new, changed: change.new_range() };
            self.hunk(&removed, &added)?;
        }
        Ok(())
    }

    fn hunk(&mut self, removed: &Side, added: &Side) -> io::Result<()> {
        // To git, a hunk with no line after it belongs at the end of the file.
        let old = removed.file;
        let next = removed.changed.end;
        let has_next = next < old.lines.len();
        let has_context = has_next && old.masked(next, &[]) == old.without_end(next);
        if has_next && !has_context {
            self.lacks_context = true;
        }
        writeln!(self.out, "@@ -{} +{} @@", removed.header(has_context), added.header(has_context))?;
        self.changed_lines('-', RED, removed, added)?;
        self.changed_lines('+', GREEN, added, removed)?;
        if has_context {
            self.line(' ', Style::new(), old.without_end(next), old.lines[next])?;
        }
        Ok(())
    }

    fn changed_lines(&mut self, sign: char, style: Style, side: &Side, other: &Side) -> io::Result<()> {
        let mut counterparts = other.changed.clone().map(|index| other.file.without_end(index));
        for index in side.changed.clone() {
            let line = side.file.without_end(index);
            let counterpart = counterparts.next().unwrap_or("");
            let shown = side.file.masked(index, &[difference(line, counterpart)]);
            self.is_masked |= shown != line;
            let mark = if index == 0 { side.file.byte_order_mark } else { "" };
            self.line(sign, style, &[mark, &shown].concat(), side.file.lines[index])?;
        }
        Ok(())
    }

    /// Writes `shown` with the line end of `original`.
    fn line(&mut self, sign: char, style: Style, shown: &str, original: &str) -> io::Result<()> {
        let end = if original.ends_with('\n') {
            &original[original.trim_end_matches(['\r', '\n']).len()..]
        } else {
            "\n\\ No newline at end of file\n"
        };
        write!(self.out, "{style}{sign}{shown}{style:#}{end}")
    }
}

/// The part of a line that differs from the other line, as a mark for the mask. A changed key takes in its value.
fn difference(line: &str, other: &str) -> Range<usize> {
    let same_head = line.bytes().zip(other.bytes()).take_while(|(one, other)| one == other).count();
    let from_the_end = line.bytes().skip(same_head).rev().zip(other.bytes().skip(same_head).rev());
    let same_tail = from_the_end.take_while(|(one, other)| one == other).count();
    let before = &line[..line.floor_char_boundary(same_head)];
    let after = &line[line.ceil_char_boundary(line.len() - same_tail)..];

    let word_start = before.rfind([' ', '\t']).map_or(0, |blank| blank + 1);
    let after_word = after.trim_start_matches(|letter: char| letter.is_alphanumeric() || letter == '_');
    let value = after_word.strip_prefix([':', '=']).map_or(after_word, str::trim_start);
    let value_start = line.len() - value.len();

    // The mark has to overlap the value, and an empty mark would say that the line does not parse.
    let start = word_start.min(line.len().saturating_sub(1));
    let end = (value_start + 1).min(line.len());
    start..end
}

/// `./name` suits both `-p0` and `-p1`. Neither tool follows a link, and both read C's quotes.
fn header_name(disk: &Disk, path: &Path) -> String {
    let path = match disk.resolve(path).strip_prefix(disk.current_folder()) {
        Ok(below) => Path::new(".").join(below),
        Err(_) => path.to_owned(),
    };
    let bytes = path.as_os_str().as_encoded_bytes();
    let is_plain = |byte: &u8| byte.is_ascii_graphic() && !matches!(byte, b'"' | b'\\');
    if bytes.iter().all(is_plain) {
        return path.display().to_string();
    }
    let mut quoted = String::new();
    for byte in bytes {
        if is_plain(byte) || *byte == b' ' {
            quoted.push(char::from(*byte));
        } else {
            _ = write!(quoted, "\\{byte:03o}");
        }
    }
    format!("\"{quoted}\"")
}
