//! A suggestion into bytes, in the manner of the text around it.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Proposal;
use crate::model::{Change, Edit, Finding, Suggestion};
use crate::source::{Disk, DiskId, FileId, SourceFile, Sources, Span};

/// All of a finding's suggestions at once, in each way that they can be written.
pub fn ways(sources: &Sources, finding: &Finding) -> Vec<Vec<Edit>> {
    let each: Vec<_> = finding.suggestions.iter().map(|it| of(sources, it)).filter(|ways| !ways.is_empty()).collect();
    let way = |choice: usize| {
        let mut edits: Vec<_> = each.iter().map(|ways| ways[choice.min(ways.len() - 1)].clone()).collect();
        edits.sort();
        edits.dedup();
        edits
    };
    (0..each.iter().map(Vec::len).max().unwrap_or(0)).map(way).collect()
}

/// Each file that is edited, with its new text.
pub type NewTexts = BTreeMap<DiskId, (FileId, String)>;

/// The disk as it would be with those texts written.
pub fn overlaid(sources: &Sources, texts: &NewTexts) -> Disk {
    let mut disk = sources.disk.clone();
    for (&id, (file, text)) in texts {
        disk.change(id, [sources[*file].mark, text].concat().as_bytes());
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
        let (old, mut new) = (&sources[file].text, String::new());
        let mut last: Option<Range<usize>> = None;
        for edit in edits {
            let (range, done) = (edit.span.range(), last.as_ref().map_or(0, |last| last.end));
            if range.start < done || last.as_ref() == Some(&range) {
                return None;
            }
            new.extend([&old[done..range.start], &edit.text]);
            last = Some(range);
        }
        texts.insert(id, (file, new + &old[last.map_or(0, |last| last.end)..]));
    }
    Some(texts)
}

/// The ways to make it, the likeliest first. None if the text is not what was expected, or is not the user's to edit.
fn of(sources: &Sources, Suggestion { span, change }: &Suggestion) -> Vec<Edit> {
    let file = &sources[span.file];
    let (start, written) = (span.range().start, file.text.get(span.range()).unwrap_or_default());
    if !is_editable(file) || written.is_empty() || written.contains("$ANSIBLE_VAULT") {
        return Vec::new();
    }
    let edit = |range: Range<usize>, text: String| Edit {
        span: Span::new(span.file, start + range.start..start + range.end),
        text,
    };
    let last_word = written.rfind([' ', '\t', '\n', ':']).map_or(0, |blank| blank + 1)..written.len();
    let edit = match change {
        Change::Key { old, new } | Change::Rename { old, new, .. } => {
            words(written, old).next().map(|range| edit(range, new.clone()))
        }
        Change::Value { old, new } => {
            // Python spells an unquoted `true` as True, and then quotes are what is missing.
            let range = words(written, old).last().or_else(|| words(written, &old.to_lowercase()).last());
            let ways =
                |range: Range<usize>| ["", "\"", "'"].map(|quote| edit(range.clone(), format!("{quote}{new}{quote}")));
            return range.into_iter().flat_map(ways).filter(|edit| edit.text != file.text[edit.span.range()]).collect();
        }
        // On a host line the mapping is itself in quotes of one kind.
        Change::Quote => {
            let quoted = |quote| edit(last_word.clone(), format!("{quote}{}{quote}", &written[last_word.clone()]));
            return ['"', '\''].map(quoted).into();
        }
        Change::Unquote => Some(edit(last_word.clone(), written[last_word].trim_matches(['"', '\'']).to_owned())),
        Change::IntoText => {
            let after = &file.text[span.range().end..];
            after.starts_with(':').then(|| edit(written.len() + 1..written.len() + 1, " |".to_owned()))
        }
        Change::Append { last, item } => {
            words(written, last).last().map(|word| appended(file, edit(word, String::new()).span, item))
        }
        // A comment would be lost, and a template is not what its value is.
        Change::Whole(_) if written.contains('#') || written.contains("{{") => None,
        Change::Whole(texts) => return texts.iter().map(|text| edit(0..written.len(), text.clone())).collect(),
    };
    edit.into_iter().collect()
}

/// Offsets are the file's own only in UTF-8.
fn is_editable(file: &SourceFile) -> bool {
    file.disk_id().is_some() && file.encoding == encoding_rs::UTF_8 && !file.has_undecodable_bytes
}

fn words<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let is_inner = |letter: char| letter.is_alphanumeric() || "-_./".contains(letter);
    let ranges = text.match_indices(word).map(|(at, _)| at..at + word.len()).filter(|range| !range.is_empty());
    ranges.filter(move |range| !text[..range.start].ends_with(is_inner) && !text[range.end..].starts_with(is_inner))
}

fn appended(file: &SourceFile, last: Span, item: &str) -> Edit {
    let (word, line) = (last.range(), file.line_range(file.position(last.range().start).0));
    let before_word = &file.text[..word.start];
    let quote = [r#"\""#, "\"", "'"].into_iter().find(|quote| before_word.ends_with(quote)).unwrap_or_default();
    let range = word.start - quote.len()..word.end + quote.len();
    let (lead, line_end) =
        (&file.text[line.start..range.start], if file.text.contains("\r\n") { "\r\n" } else { "\n" });
    let (at, before) =
        if lead.trim() == "-" { (line.end, format!("{line_end}{lead}")) } else { (range.end, ", ".to_owned()) };
    Edit { span: Span::point(last.file, at), text: format!("{before}{quote}{item}{quote}") }
}
