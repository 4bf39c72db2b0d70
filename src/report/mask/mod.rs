//! What of a line may be shown. Keys always are. A secret can stand under any name, so a value is shown only if it
//! stands where placement is written, or a finding points at that very value.

mod place;
#[cfg(test)]
mod tests;
mod tokens;

use std::ops::Range;

use place::Section;

use crate::source::FileKind;
use crate::source::secrets::{is_secret_label, is_secret_name};

pub struct Masking {
    /// Sorted, apart and not empty.
    pub hidden: Vec<Range<usize>>,
    /// Where a trailing comment starts, or else the line's length.
    pub end: usize,
}

/// `bounds` are the line's in `text`. `marks` are what findings point at, counted from the line's start; one may run
/// past its end, and an empty one is a place where the line does not parse.
pub fn masking(text: &str, bounds: Range<usize>, marks: &[Range<usize>], kind: FileKind) -> Masking {
    let line = &text[bounds.clone()];
    let mut scanner = Scanner {
        line,
        marks,
        is_broken: marks.iter().any(Range::is_empty),
        has_children: place::has_children(line, &text[bounds.end..]),
        masking: Masking { hidden: Vec::new(), end: line.len() },
    };
    match kind {
        FileKind::Cluster => {}
        // A pasted session may have other commands among its rows.
        FileKind::Table => scanner.show(0..line.len(), true),
        _ => {
            let (mut section, key) = place::above(&text[..bounds.start], line);
            // A wrapped secret has lost its indentation, and with that the keys above it.
            if scanner.is_broken && place::ends_in_a_secret(&text[..bounds.start]) {
                section = Section::Secret;
            }
            scanner.scan(Holder { key, start: 0, section }, kind != FileKind::Flag);
        }
    }
    let Masking { mut hidden, end } = scanner.masking;
    hidden.retain(|range| !range.is_empty() && range.start < end);
    hidden.sort_by_key(|range| range.start);
    hidden.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        kept.end = if overlaps { kept.end.max(next.end) } else { kept.end };
        overlaps
    });
    Masking { hidden, end }
}

/// The nearest key that a value is under.
#[derive(Clone, Copy)]
struct Holder<'a> {
    key: &'a str,
    /// Of the key in the line; 0 if it is on a line above.
    start: usize,
    /// Of the value.
    section: Section,
}

struct Scanner<'a> {
    line: &'a str,
    marks: &'a [Range<usize>],
    is_broken: bool,
    has_children: bool,
    masking: Masking,
}

impl<'a> Scanner<'a> {
    /// With `first_owns_line`, a key that opens the line has all the rest for its value.
    fn scan(&mut self, mut holder: Holder<'a>, first_owns_line: bool) {
        let line = self.line;
        // The holders outside each bracket that is open.
        let mut outer = Vec::new();
        let (mut at, mut is_first) = (0, true);
        while let Some(letter) = line[at..].chars().next() {
            let is_dash =
                letter == '-' && line[at..].trim_start_matches('-').chars().next().is_none_or(char::is_whitespace);
            if letter.is_whitespace() || is_dash || letter == ',' {
                at += letter.len_utf8();
                continue;
            }
            let owns_line = std::mem::take(&mut is_first) && first_owns_line;
            if letter == '#' && !self.marks.iter().any(|mark| mark.start > at) {
                return self.end_at(at);
            } else if let Some(length) = tokens::structure(&line[at..], at == 0) {
                at += length;
            } else if let Some(inside) = tokens::opening(line, at) {
                outer.push(holder);
                at = inside;
            } else if matches!(letter, '}' | ']') {
                holder = outer.pop().unwrap_or(holder);
                at = tokens::past_quotes(line, at + 1);
            } else if let Some((key, value_at)) = self.key_at(at, holder, !outer.is_empty(), owns_line) {
                let own = Holder { key, start: at, section: holder.section.under(key) };
                let is_spaced = owns_line || line[..value_at].ends_with(':');
                at = if is_spaced { line.len() - line[value_at..].trim_start().len() } else { value_at };
                let end = if owns_line { line.len() } else { tokens::value_end(line, at, !outer.is_empty()) };
                match tokens::opening(line, at) {
                    Some(inside) if !is_secret_name(key) => {
                        outer.push(std::mem::replace(&mut holder, own));
                        at = inside;
                    }
                    _ => {
                        self.value_of_key(at..end, own, holder.section, owns_line);
                        at = end;
                    }
                }
            } else {
                let end = tokens::value_end(line, at, !outer.is_empty()).max(at + letter.len_utf8());
                if !(owns_line && self.is_heading(at..end, holder)) {
                    self.value(at..end, holder, at, false);
                }
                at = end;
            }
        }
    }

    fn end_at(&mut self, comment: usize) {
        self.masking.end = self.line[..comment].trim_end().len();
    }

    fn key_at(&self, at: usize, holder: Holder, is_in_collection: bool, is_first: bool) -> Option<(&'a str, usize)> {
        let may_be_ini = !is_in_collection && holder.section != Section::Secret;
        tokens::yaml_key(self.line, at).or_else(|| tokens::ini_key(self.line, at, is_first).filter(|_| may_be_ini))
    }

    /// Whether a line's first word is a host, a group or a key, and not the tail of a wrapped value.
    fn is_heading(&self, range: Range<usize>, holder: Holder) -> bool {
        let (word, rest) = (&self.line[range.clone()], self.line[range.end..].trim());
        let name = tokens::word_at(word, 0);
        if holder.section == Section::Secret
            || self.line[..range.start].contains('-')
            || !tokens::looks_like_a_name(name)
            || word.contains(['=', '@', '"', '\''])
        {
            return false;
        }
        let is_pattern = word.ends_with(':') && rest.is_empty();
        if !self.is_broken {
            return is_pattern || range.start == 0 || rest.contains('=');
        }
        let is_key = name.contains('_') || place::is_harmless(name) || holder.section.under(name) == Section::Placement;
        match rest {
            "" => {
                is_pattern || (self.has_children && word.chars().all(|letter| letter.is_alphabetic() || letter == '_'))
            }
            _ => (is_key && !word.contains(':')) || (rest.contains('=') && !is_secret_name(name)),
        }
    }

    /// `around` is the section that the key itself is in.
    fn value_of_key(&mut self, range: Range<usize>, own: Holder, around: Section, owns_line: bool) {
        let text = &self.line[range.clone()];
        let (before_comment, _) = text.split_once('#').unwrap_or((text, ""));
        if owns_line && matches!(before_comment.trim(), "|" | "|-" | "|+" | ">" | ">-") {
            return self.end_at(range.start + before_comment.len());
        }
        if owns_line && text.starts_with('#') && self.line[..range.start].trim_end().ends_with(':') {
            return self.end_at(range.start);
        }
        let is_secret = match around {
            Section::Placement => is_secret_label(own.key, text.trim().trim_matches(['"', '\''])),
            _ => is_secret_name(own.key),
        };
        if is_secret {
            return self.masking.hidden.push(range);
        }
        // Among labels, `env: prod` is a label, and no container's environment.
        let own =
            if around == Section::Placement && own.key == "env" { Holder { section: around, ..own } } else { own };
        // A finding about `data` as a whole does not point at what it holds.
        let opens_secrets = own.section == Section::Secret && around != Section::Secret;
        self.value(range.clone(), own, if opens_secrets { range.start } else { own.start }, owns_line);
    }

    /// `own_start` is where the value starts, or its key if it has one.
    fn value(&mut self, range: Range<usize>, holder: Holder, own_start: usize, owns_line: bool) {
        // A mark that starts further out, or runs past the line, is on a whole collection.
        let floor = if holder.section == Section::Secret { own_start } else { holder.start };
        let is_on_it = |mark: &Range<usize>| {
            mark.start >= floor && mark.end <= self.line.len() && mark.start < range.end && range.start < mark.end
        };
        let text = self.line[range.clone()].split(" #").next().unwrap_or("").trim().trim_matches(['"', '\'']);
        let is_flag = ["true", "false", "yes", "no"].iter().any(|flag| text.eq_ignore_ascii_case(flag));
        let is_safe = match holder.section {
            Section::Placement => true,
            Section::Other => is_flag || place::is_harmless(holder.key),
            Section::Secret => false,
        };
        if !self.is_broken && (is_safe || self.marks.iter().any(is_on_it)) {
            self.show(range, owns_line);
        } else {
            self.masking.hidden.push(range);
        }
    }

    /// Shows a value but for what is not its own: credentials, a comment, or settings that a stray quote has pulled in.
    fn show(&mut self, mut range: Range<usize>, owns_line: bool) {
        let line = self.line;
        if let Some(comment) =
            line[range.clone()].find(" #").or(line[range.clone()].find("\t#")).map(|at| range.start + at)
        {
            if range.end == line.len() && self.marks.iter().all(|mark| mark.end <= comment || mark.end > line.len()) {
                self.end_at(comment);
            } else {
                self.masking.hidden.push(range.end - line[comment + 2..range.end].trim_start().len()..range.end);
            }
            range.end = comment;
        }
        self.masking.hidden.extend(tokens::credentials(line, range.clone()));
        let mut at = range.start;
        while let Some(letter) = line[at..range.end].chars().next() {
            let (before, word) = (&line[range.start..at], tokens::word_at(&line[..range.end], at));
            at += word.len().max(letter.len_utf8());
            let after = line[tokens::past_quotes(&line[..range.end], at)..range.end].trim_start();
            let Some(value) =
                after.strip_prefix(['=', ':']).filter(|value| !word.is_empty() && !value.starts_with("//"))
            else {
                continue;
            };
            let follows_a_blank = before.trim_end_matches(['"', '\'']).ends_with(char::is_whitespace);
            let is_next_term = before.trim_end().ends_with(',') && after.starts_with('=');
            let is_foreign = match follows_a_blank {
                true => is_secret_name(word) || word.contains('_') || !(owns_line || is_next_term),
                false => is_secret_label(word, tokens::word_at(value.trim_start_matches([' ', '"', '\'']), 0)),
            };
            if is_foreign && !before.contains(['?', '&']) {
                return self.masking.hidden.push(range.end - value.trim_start().len()..range.end);
            }
        }
    }
}
