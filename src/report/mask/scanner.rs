//! Walks one line from left to right, and shows or hides each value on it.
//!
//! A key *owns the line* if it opens the line and has all the rest for its value, as in `name: two words`.

use std::ops::Range;

use super::Masking;
use super::keys::{Section, is_harmless};
use super::nesting::Parent;
use super::tokens::{self, Key};
use crate::source::secrets::{is_secret_label, is_secret_name};

const ESCAPED_LINE_BREAK: &str = "\\n";

pub struct Scanner<'a> {
    line: &'a str,
    marks: &'a [Range<usize>],
    /// Whether the line does not parse. Any value on such a line may be a part of a secret.
    pub is_broken: bool,
    /// Whether the next line is indented beneath this one.
    has_children: bool,
    /// The key that the text at hand is under.
    parent: Parent<'a>,
    /// For each bracket that is open, the parent outside it.
    outer_parents: Vec<Parent<'a>>,
    pub masking: Masking,
}

impl<'a> Scanner<'a> {
    pub fn new(line: &'a str, marks: &'a [Range<usize>], has_children: bool) -> Self {
        Self {
            line,
            marks,
            is_broken: marks.iter().any(Range::is_empty),
            has_children,
            parent: Parent::default(),
            outer_parents: Vec::new(),
            masking: Masking { hidden: Vec::new(), end: line.len() },
        }
    }

    pub fn scan(&mut self, parent: Parent<'a>, first_owns_line: bool) {
        self.parent = parent;
        let mut owns_line = first_owns_line;
        let mut at = tokens::past_separators(self.line, 0);
        while at < self.line.len() {
            if self.starts_unmarked_comment(at) {
                self.drop_comment(at);
                return;
            }
            let end = self.scan_token(at, owns_line);
            at = tokens::past_separators(self.line, end);
            owns_line = false;
        }
    }

    fn starts_unmarked_comment(&self, at: usize) -> bool {
        self.line[at..].starts_with('#') && self.marks.iter().all(|mark| mark.start <= at)
    }

    /// Scans a tag, a bracket, a key with its value, or a lone word. Returns the offset after it.
    fn scan_token(&mut self, at: usize, owns_line: bool) -> usize {
        let rest = &self.line[at..];
        if let Some(length) = tokens::header_or_tag_length(rest, at == 0) {
            return at + length;
        }
        if let Some(inside) = tokens::past_opening_bracket(self.line, at) {
            self.enter_collection(self.parent);
            return inside;
        }
        if rest.starts_with(['}', ']']) {
            self.leave_collection();
            return tokens::past_quotes(self.line, at + 1);
        }
        match self.key_at(at, owns_line) {
            Some(key) => self.scan_entry(at, key, owns_line),
            None => self.scan_lone_word(at, owns_line),
        }
    }

    fn enter_collection(&mut self, parent: Parent<'a>) {
        self.outer_parents.push(self.parent);
        self.parent = parent;
    }

    fn leave_collection(&mut self) {
        if let Some(outer) = self.outer_parents.pop() {
            self.parent = outer;
        }
    }

    fn is_in_collection(&self) -> bool {
        !self.outer_parents.is_empty()
    }

    fn key_at(&self, at: usize, owns_line: bool) -> Option<Key<'a>> {
        if let Some(key) = tokens::yaml_key(self.line, at) {
            return Some(key);
        }
        if self.is_in_collection() || self.parent.section == Section::Secret {
            return None;
        }
        tokens::ini_key(self.line, at, owns_line)
    }

    /// Scans a key and its value. Returns the offset after the value, or after its opening bracket.
    fn scan_entry(&mut self, at: usize, key: Key<'a>, owns_line: bool) -> usize {
        let line = self.line;
        let parent = Parent { key: key.name, start: at, section: self.parent.section.under(key.name) };
        // Among a host's settings, a blank after `=` ends an empty value.
        let skips_blanks = owns_line || line[..key.end].ends_with(':');
        let start = if skips_blanks { tokens::past_blanks(line, key.end) } else { key.end };
        // A collection under a secret's name is hidden whole, keys and all.
        if let Some(inside) = tokens::past_opening_bracket(line, start)
            && !is_secret_name(key.name)
        {
            self.enter_collection(parent);
            return inside;
        }
        let end = if owns_line { line.len() } else { tokens::value_end(line, start, self.is_in_collection()) };
        self.mask_value_of_key(start..end, parent, owns_line);
        end
    }

    /// Scans a word that has no key. Returns the offset after it.
    fn scan_lone_word(&mut self, at: usize, owns_line: bool) -> usize {
        let next_letter = self.line.ceil_char_boundary(at + 1);
        let end = tokens::value_end(self.line, at, self.is_in_collection()).max(next_letter);
        let is_heading = owns_line && self.is_heading(at..end);
        if !is_heading {
            self.mask_value(at..end, self.parent, at, false);
        }
        end
    }

    /// Whether a line's first word is a host, a group or a key, and not the tail of a wrapped value.
    fn is_heading(&self, range: Range<usize>) -> bool {
        let word = &self.line[range.clone()];
        let rest = self.line[range.end..].trim();
        let is_list_item = self.line[..range.start].contains('-');
        let may_be_a_name =
            tokens::looks_like_a_name(tokens::word_at(word, 0)) && !word.contains(['=', '@', '"', '\'', '\\']);
        if self.parent.section == Section::Secret || is_list_item || !may_be_a_name {
            return false;
        }
        // A YAML key that is no plain word, such as `node[1:3]:`.
        if word.ends_with(':') && rest.is_empty() {
            return true;
        }
        if self.is_broken {
            return self.is_heading_of_broken_line(word, rest);
        }
        // An INI host or group is not indented, or has settings after it.
        range.start == 0 || rest.contains('=')
    }

    /// Whether `word` is a key that has lost its `:` or `=`, or a host with settings in the `rest` of the line.
    fn is_heading_of_broken_line(&self, word: &str, rest: &str) -> bool {
        if rest.is_empty() {
            return self.has_children && word.chars().all(|letter| letter.is_alphabetic() || letter == '_');
        }
        let name = tokens::word_at(word, 0);
        let is_named_like_a_key =
            name.contains('_') || is_harmless(name) || self.parent.section.under(name) == Section::Placement;
        let is_key = is_named_like_a_key && !word.contains(':');
        let is_host = rest.contains('=') && !is_secret_name(name);
        is_key || is_host
    }

    /// `parent` is the value's own key, on this line.
    fn mask_value_of_key(&mut self, range: Range<usize>, mut parent: Parent, owns_line: bool) {
        if owns_line && let Some(comment) = self.comment_in_place_of_value(range.clone()) {
            self.drop_comment(comment);
            return;
        }
        let outer_section = self.parent.section;
        let is_secret = if outer_section == Section::Placement {
            is_secret_label(parent.key, unquoted(&self.line[range.clone()]))
        } else {
            is_secret_name(parent.key)
        };
        if is_secret {
            self.hide(range);
            return;
        }
        // Among labels, `env: prod` is a label, and no container's environment.
        if outer_section == Section::Placement && parent.key == "env" {
            parent.section = Section::Placement;
        }
        // A finding about `data` as a whole does not point at what it holds.
        let opens_secrets = parent.section == Section::Secret && outer_section != Section::Secret;
        let entry_start = if opens_secrets { range.start } else { parent.start };
        self.mask_value(range, parent, entry_start, owns_line);
    }

    /// Where a comment would start, if the value is on the lines below: `key: | # why` or `key: # why`.
    fn comment_in_place_of_value(&self, value: Range<usize>) -> Option<usize> {
        let text = &self.line[value.clone()];
        let (before_comment, _) = text.split_once('#').unwrap_or((text, ""));
        let opens_block = matches!(before_comment.trim(), "|" | "|-" | "|+" | ">" | ">-");
        let is_only_comment = text.starts_with('#') && self.line[..value.start].trim_end().ends_with(':');
        if opens_block || is_only_comment { Some(value.start + before_comment.len()) } else { None }
    }

    /// Shows a value that is safe or that a finding points at, and hides any other.
    ///
    /// Among secrets, only a mark that starts at `entry_start` or later points at the value.
    fn mask_value(&mut self, range: Range<usize>, parent: Parent, entry_start: usize, owns_line: bool) {
        let is_safe = match parent.section {
            Section::Placement => true,
            Section::Other => is_boolean(&self.line[range.clone()]) || is_harmless(parent.key),
            Section::Secret => false,
        };
        let earliest_mark = if parent.section == Section::Secret { entry_start } else { parent.start };
        if self.is_broken || !(is_safe || self.is_marked(&range, earliest_mark)) {
            self.hide(range);
        } else if !is_safe && self.line[range.clone()].contains(ESCAPED_LINE_BREAK) {
            self.mask_escaped_lines(range);
        } else {
            self.show(range, owns_line);
        }
    }

    /// A string of several lines may hold a whole file. Of each line, only a marked scalar or entry is shown.
    fn mask_escaped_lines(&mut self, string: Range<usize>) {
        let line = self.line;
        let mut hidden_from = string.start;
        for inner in line[string.clone()].split(ESCAPED_LINE_BREAK) {
            let start = tokens::offset_in(line, inner);
            let is_inside = |mark: &&Range<usize>| start <= mark.start && mark.end <= start + inner.len();
            let Some(mark) = self.marks.iter().find(is_inside) else { continue };
            if !is_secret_name(&line[start..mark.start]) && !line[mark.clone()].contains(['{', '[']) {
                self.hide(hidden_from..mark.start);
                self.show(mark.clone(), false);
                hidden_from = mark.end;
            }
        }
        self.hide(hidden_from..string.end);
    }

    /// A mark that starts before `earliest`, or runs past the line, is on a whole collection and does not count.
    fn is_marked(&self, value: &Range<usize>, earliest: usize) -> bool {
        self.marks.iter().any(|mark| {
            let overlaps = mark.start < value.end && value.start < mark.end;
            overlaps && mark.start >= earliest && mark.end <= self.line.len()
        })
    }

    /// Shows a value but for what is not its own: a comment, credentials, or settings that a stray quote has pulled in.
    pub fn show(&mut self, mut range: Range<usize>, owns_line: bool) {
        if let Some(offset) = tokens::blank_before_comment(&self.line[range.clone()]) {
            let comment = range.start + offset;
            self.mask_comment(comment..range.end);
            range.end = comment;
        }
        self.masking.hidden.extend(tokens::credentials(self.line, range.clone()));
        if let Some(offset) = tokens::stray_setting_value(&self.line[range.clone()], owns_line) {
            self.hide(range.start + offset..range.end);
        }
    }

    /// Drops a comment that ends the line, unless a mark ends in it. Otherwise keeps the `#` and hides the words.
    fn mask_comment(&mut self, comment: Range<usize>) {
        let line_end = self.line.len();
        let has_mark = self.marks.iter().any(|mark| comment.start < mark.end && mark.end <= line_end);
        if comment.end == line_end && !has_mark {
            self.drop_comment(comment.start);
        } else {
            let words = tokens::past_blanks(&self.line[..comment.end], comment.start + " #".len());
            self.hide(words..comment.end);
        }
    }

    fn drop_comment(&mut self, start: usize) {
        self.masking.end = self.line[..start].trim_end().len();
    }

    fn hide(&mut self, range: Range<usize>) {
        self.masking.hidden.push(range);
    }
}

fn unquoted(value: &str) -> &str {
    value.trim().trim_matches(['"', '\''])
}

fn is_boolean(value: &str) -> bool {
    let (before_comment, _) = value.split_once(" #").unwrap_or((value, ""));
    ["true", "false", "yes", "no"].iter().any(|word| unquoted(before_comment).eq_ignore_ascii_case(word))
}
