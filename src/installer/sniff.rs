//! A quick look at a file's name and words, which spares most files a parse as some installer's.

use std::path::Path;

use foldhash::HashSet;

use super::files::{FORMATS, Format};

const LONGEST_JSON: usize = 1 << 20;

/// The keys at the top level of a text, with the groups and kinds of its documents. It need not parse.
pub fn top_words(text: &str) -> HashSet<&str> {
    let is_content =
        |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with(['#', '%']) && !line.starts_with("---");
    let mut lines = text.split(['\n', '\r']).filter(is_content).peekable();
    let Some(first) = lines.peek() else { return HashSet::default() };
    if first.trim_start().starts_with(['{', '[']) && !first.contains("{{") && !first.contains("{%") {
        // In JSON any string may be a key at the top level. A long text is a dump.
        if text.len() > LONGEST_JSON {
            return HashSet::default();
        }
        let strings = text.split(['"', '{', '}', '[', ']', ',', ':', '/', ' ', '\n']);
        return strings.filter(|word| !word.is_empty()).collect();
    }
    let indentation = &first[..first.len() - first.trim_start().len()];
    let mut words = HashSet::default();
    for line in lines.map(|line| line.strip_prefix(indentation).unwrap_or(line)).filter(|line| !line.starts_with(' ')) {
        // A key that has lost its colon, or stands after a tab, still shows whose file this is.
        let (key, value) = line.split_once(':').or(line.split_once(' ')).unwrap_or((line, ""));
        let key = key.trim_matches([' ', '\t', '"', '\'', '+']);
        words.insert(key);
        if matches!(key, "apiVersion" | "kind") {
            words.extend(value.trim_start_matches([' ', '\t', '"', '\'']).split(['/', ' ', '\t', '"', '\'']).next());
        }
    }
    words
}

pub fn has_signs(format: &dyn Format, words: &HashSet<&str>) -> bool {
    format.signs().iter().any(|set| set.iter().all(|word| words.contains(word)))
}

pub fn is_worth_parsing(words: &HashSet<&str>) -> bool {
    FORMATS.iter().any(|format| has_signs(*format, words) || format.hints().iter().any(|key| words.contains(key)))
}

/// Whether a file that is met in a folder is worth a look.
pub fn has_a_fitting_name(path: &Path) -> bool {
    path.extension()
        .is_some_and(|ending| ["yaml", "yml", "json", "patch"].iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

/// Whether a text has the words of some installer's file. Most do not, and are not parsed.
pub fn may_be_a_file(text: &str) -> bool {
    is_worth_parsing(&top_words(text))
}

/// Whether the installer reads files for this one that may be anywhere in the repository.
pub fn may_have_far_companions(path: &Path) -> bool {
    path.file_name().is_some_and(|name| FORMATS.iter().any(|format| format.has_far_companions(&name.to_string_lossy())))
}
