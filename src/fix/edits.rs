//! A suggestion into bytes, in the manner of the text around it.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Proposal;
use crate::model::{Change, Edit, Finding, Suggestion};
use crate::source::{Disk, DiskId, FileId, SourceFile, Sources, Span};

/// All of a finding's suggestions at once, in each way that they can be written.
pub fn ways(sources: &Sources, finding: &Finding) -> Vec<Vec<Edit>> {
    let mut by_suggestion: Vec<_> = finding.suggestions.iter().map(|suggestion| ways_of(sources, suggestion)).collect();
    by_suggestion.retain(|ways| !ways.is_empty());
    let most_ways = by_suggestion.iter().map(Vec::len).max().unwrap_or(0);
    let mut combined = Vec::new();
    for choice in 0..most_ways {
        // A suggestion that has run out of ways stays with its last.
        let mut edits: Vec<_> = by_suggestion.iter().map(|ways| ways[choice.min(ways.len() - 1)].clone()).collect();
        edits.sort();
        edits.dedup();
        combined.push(edits);
    }
    combined
}

/// What the edit does. An old text of several words is not quoted, since a stray quote may have pulled a secret into it.
pub fn in_words(sources: &Sources, edit: &Edit) -> String {
    let old = &sources[edit.span.file].text[edit.span.range()];
    let new = &edit.text;
    if old.is_empty() {
        format!("added `{}`", new.trim_start_matches([',', '-', ' ', '\r', '\n']))
    } else if old.contains(char::is_whitespace) {
        format!("rewrote the value as `{new}`")
    } else {
        format!("changed `{old}` to `{new}`")
    }
}

pub struct NewText {
    /// The file that has the old text.
    pub file: FileId,
    pub text: String,
}

pub type NewTexts = BTreeMap<DiskId, NewText>;

/// The disk as it would be with those texts written.
pub fn overlaid(sources: &Sources, texts: &NewTexts) -> Disk {
    let mut disk = sources.disk.clone();
    for (&id, new) in texts {
        disk.change(id, [sources[new.file].mark, &new.text].concat().as_bytes());
    }
    disk
}

/// None if two of the fixes' edits clash.
pub fn new_texts(sources: &Sources, proposals: &[Proposal]) -> Option<NewTexts> {
    // A file that two targets read is in the sources twice.
    let mut by_file = BTreeMap::<_, Vec<&Edit>>::new();
    for edit in proposals.iter().flat_map(Proposal::edits) {
        by_file.entry(sources[edit.span.file].disk_id()?).or_default().push(edit);
    }
    let mut texts = NewTexts::new();
    for (id, mut edits) in by_file {
        edits.sort_by_key(|edit| (edit.span.range().start, edit.span.range().end));
        edits.dedup_by_key(|edit| (edit.span.range(), &edit.text));
        let file = edits[0].span.file;
        texts.insert(id, NewText { file, text: edited(&sources[file].text, &edits)? });
    }
    Some(texts)
}

/// `edits` are in the order of the text. None if two overlap, or insert at the same place.
fn edited(old: &str, edits: &[&Edit]) -> Option<String> {
    let mut new = String::new();
    let mut copied_to = 0;
    let mut previous = None;
    for edit in edits {
        let range = edit.span.range();
        if range.start < copied_to || previous.as_ref() == Some(&range) {
            return None;
        }
        new.push_str(&old[copied_to..range.start]);
        new.push_str(&edit.text);
        copied_to = range.end;
        previous = Some(range);
    }
    new.push_str(&old[copied_to..]);
    Some(new)
}

/// The ways to make a suggestion, the likeliest first. Empty if the text is not as expected, or not the user's to edit.
fn ways_of(sources: &Sources, Suggestion { span, change }: &Suggestion) -> Vec<Edit> {
    let file = &sources[span.file];
    let written = file.text.get(span.range()).unwrap_or_default();
    if !is_editable(file) || written.is_empty() || written.contains("$ANSIBLE_VAULT") {
        return Vec::new();
    }
    let start = span.range().start;
    let span_of = |range: &Range<usize>| Span::new(span.file, start + range.start..start + range.end);
    let last_word = written.rfind([' ', '\t', '\n', ':']).map_or(0, |blank| blank + 1)..written.len();

    let mut ways = Vec::new();
    match change {
        Change::Key { old, new } | Change::Rename { old, new, .. } => {
            if let Some(word) = words(written, old).next() {
                ways.push(Edit { span: span_of(&word), text: new.clone() });
            }
        }
        Change::Value { old, new } => {
            // Python spells an unquoted `true` as True, and then quotes are what is missing.
            if let Some(word) = words(written, old).last().or_else(|| words(written, &old.to_lowercase()).last()) {
                for quote in ["", "\"", "'"] {
                    ways.push(Edit { span: span_of(&word), text: format!("{quote}{new}{quote}") });
                }
                ways.retain(|edit| edit.text != written[word.clone()]);
            }
        }
        Change::Quote => {
            let word = &written[last_word.clone()];
            // On a host line the mapping is itself in quotes of one kind.
            for quote in ['"', '\''] {
                ways.push(Edit { span: span_of(&last_word), text: format!("{quote}{word}{quote}") });
            }
        }
        Change::Unquote => {
            ways.push(Edit {
                span: span_of(&last_word),
                text: written[last_word].trim_matches(['"', '\'']).to_owned(),
            });
        }
        Change::IntoText => {
            let end = span.range().end;
            if file.text[end..].starts_with(':') {
                ways.push(Edit { span: Span::new(span.file, end + 1..end + 1), text: " |".to_owned() });
            }
        }
        Change::Append { last, item } => {
            if let Some(word) = words(written, last).last() {
                ways.push(appended(file, span_of(&word), item));
            }
        }
        // A comment would be lost, and a template is not what its value is.
        Change::Whole(_) if written.contains('#') || written.contains("{{") => {}
        Change::Whole(texts) => ways.extend(texts.iter().map(|text| Edit { span: *span, text: text.clone() })),
    }
    ways
}

/// An edit's offsets are those of the decoded text, so they hold for the file only if it is valid UTF-8.
fn is_editable(file: &SourceFile) -> bool {
    file.disk_id().is_some() && file.encoding == encoding_rs::UTF_8 && !file.has_undecodable_bytes
}

fn words<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let is_inner = |letter: char| letter.is_alphanumeric() || "-_./".contains(letter);
    let ranges = text.match_indices(word).map(|(at, _)| at..at + word.len()).filter(|range| !range.is_empty());
    ranges.filter(move |range| !text[..range.start].ends_with(is_inner) && !text[range.end..].starts_with(is_inner))
}

/// Adds an item after the last of a list, quoted as that is, and on a line of its own if that has one.
fn appended(file: &SourceFile, last: Span, item: &str) -> Edit {
    let word = last.range();
    let before_word = &file.text[..word.start];
    let quote = [r#"\""#, "\"", "'"].into_iter().find(|quote| before_word.ends_with(quote)).unwrap_or_default();
    let item = format!("{quote}{item}{quote}");

    let (line_number, _) = file.position(word.start);
    let line = file.line_range(line_number);
    let lead = &file.text[line.start..word.start - quote.len()];
    if lead.trim() == "-" {
        let line_end = if file.text.contains("\r\n") { "\r\n" } else { "\n" };
        Edit { span: Span::point(last.file, line.end), text: format!("{line_end}{lead}{item}") }
    } else {
        Edit { span: Span::point(last.file, word.end + quote.len()), text: format!(", {item}") }
    }
}
