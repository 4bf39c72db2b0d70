//! `--diff`. Any line may hold a secret, so it has as few as `patch` and `git apply` need, and masks those.

use std::fmt::Write as _;
use std::io::{
    Write, {self},
};
use std::ops::Range;
use std::path::Path;

use anstyle::Style;
use similar::{DiffOp, TextDiff};

use super::{GREEN, RED, is_unprintable, mask};
use crate::source::{Disk, FileKind, HIDDEN, Rewrite};

/// Gives a note for the user if the diff cannot be applied in the usual way.
pub fn write(out: &mut dyn Write, disk: &Disk, rewrites: &[Rewrite]) -> io::Result<Option<&'static str>> {
    let mut diff = Diff { out, is_masked: false, lacks_context: false };
    for rewrite in rewrites {
        diff.file(&header_name(disk, &rewrite.path), rewrite)?;
    }
    Ok(if diff.is_masked {
        Some("note: values and comments that may be secret are masked, so apply this with --fix")
    } else if rewrites.iter().any(|rewrite| !header_name(disk, &rewrite.path).trim_start_matches('"').starts_with("./"))
    {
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
    mark: &'a str,
    text: &'a str,
    lines: Vec<&'a str>,
}

impl<'a> Lines<'a> {
    fn of(mark: &'a str, text: &'a str) -> Self {
        Self { mark, text, lines: text.split_inclusive('\n').collect() }
    }

    fn bare(&self, index: usize) -> &'a str {
        self.lines[index].trim_end_matches(['\r', '\n'])
    }

    fn masked(&self, index: usize, marks: &[Range<usize>]) -> String {
        let line = self.bare(index);
        let start = line.as_ptr().addr() - self.text.as_ptr().addr();
        let masking = mask::masking(self.text, start..start + line.len(), marks, FileKind::Plain);
        let mut shown = line[..masking.end].to_owned();
        for range in masking.hidden.into_iter().rev() {
            shown.replace_range(range.start..range.end.min(shown.len()), HIDDEN);
        }
        shown.replace(|letter: char| letter != '\t' && is_unprintable(letter), "\u{fffd}")
    }
}

impl Diff<'_> {
    fn file(&mut self, name: &str, rewrite: &Rewrite) -> io::Result<()> {
        writeln!(self.out, "--- {name}\n+++ {name}")?;
        let (old, new) = (Lines::of(rewrite.mark, &rewrite.old), Lines::of(rewrite.mark, &rewrite.new));
        let diff = TextDiff::from_slices(&old.lines, &new.lines);
        for change in diff.ops().iter().filter(|change| !matches!(change, DiffOp::Equal { .. })) {
            let (removed, added) = (change.old_range(), change.new_range());
            // To git, a hunk with no line after it belongs at the end of the file.
            let next = removed.end;
            let has_context = next < old.lines.len() && old.masked(next, &[]) == old.bare(next);
            self.lacks_context |= next < old.lines.len() && !has_context;
            let header = |lines: &Range<usize>| {
                let count = lines.len() + usize::from(has_context);
                format!("{},{count}", lines.start + usize::from(count > 0))
            };
            writeln!(self.out, "@@ -{} +{} @@", header(&removed), header(&added))?;
            self.changed_lines('-', RED, (&old, removed.clone()), (&new, added.clone()))?;
            self.changed_lines('+', GREEN, (&new, added), (&old, removed))?;
            if has_context {
                self.line(' ', Style::new(), old.bare(next), old.lines[next])?;
            }
        }
        Ok(())
    }

    fn changed_lines(
        &mut self,
        sign: char,
        style: Style,
        (own, indexes): (&Lines, Range<usize>),
        (other, mut counterparts): (&Lines, Range<usize>),
    ) -> io::Result<()> {
        for index in indexes {
            let counterpart = counterparts.next().map_or("", |index| other.bare(index));
            let shown = own.masked(index, &[difference(own.bare(index), counterpart)]);
            self.is_masked |= shown != own.bare(index);
            let mark = if index == 0 { own.mark } else { "" };
            self.line(sign, style, &[mark, &shown].concat(), own.lines[index])?;
        }
        Ok(())
    }

    fn line(&mut self, sign: char, style: Style, shown: &str, whole: &str) -> io::Result<()> {
        let end = match whole.ends_with('\n') {
            true => &whole[whole.trim_end_matches(['\r', '\n']).len()..],
            false => "\n\\ No newline at end of file\n",
        };
        write!(self.out, "{style}{sign}{shown}{style:#}{end}")
    }
}

/// What differs from the other line is what a finding would point at. With a key, that takes in its value.
fn difference(line: &str, other: &str) -> Range<usize> {
    let same = |pair: &(u8, u8)| pair.0 == pair.1;
    let head = line.bytes().zip(other.bytes()).take_while(same).count();
    let tail = line.bytes().skip(head).rev().zip(other.bytes().skip(head).rev()).take_while(same).count();
    let start = line[..line.floor_char_boundary(head)].rfind([' ', '\t']).map_or(0, |blank| blank + 1);
    let after = line[line.ceil_char_boundary(line.len() - tail)..]
        .trim_start_matches(|letter: char| letter.is_alphanumeric() || letter == '_');
    let value = after.strip_prefix([':', '=']).map_or(after, str::trim_start);
    start.min(line.len().saturating_sub(1))..(line.len() - value.len() + 1).min(line.len())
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
