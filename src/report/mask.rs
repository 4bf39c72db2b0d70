//! What of a line may be shown. A secret can hide under any name, so a value is hidden unless there is a reason to show it.

use std::ops::Range;

use crate::source::FileKind;
use crate::source::secrets::is_secret_name;

/// The ranges of a line to hide, and where a trailing comment starts. `marks` are the ranges that a finding points at.
pub fn hidden(line: &str, marks: &[Range<usize>], kind: FileKind) -> (Vec<Range<usize>>, usize) {
    let is_marked =
        |range: &Range<usize>| marks.iter().any(|mark| mark.start.max(range.start) < mark.end.min(range.end));
    let (mut hidden, mut at, mut trusted_until, mut is_first) = (Vec::new(), 0, 0, true);
    while let Some(letter) = line[at..].chars().next() {
        let is_trusted = at < trusted_until || is_marked(&(at..at + 1));
        if letter == '#' && !is_trusted && !marks.iter().any(|mark| mark.start > at) {
            return (hidden, line[..at].trim_end().len());
        }
        if let Some(length) = structure(&line[at..], at == 0) {
            at += length;
            continue;
        }
        if letter.is_whitespace() || "[]{}(),:'\"-".contains(letter) {
            at += letter.len_utf8();
            continue;
        }
        let word =
            line[at..].split(|letter: char| !letter.is_alphanumeric() && !"_-./".contains(letter)).next().unwrap_or("");
        let (start, after) = (at, at + word.len().max(letter.len_utf8()));
        let was_first = std::mem::take(&mut is_first);
        match value_start(line, after).filter(|_| is_trusted || looks_like_name(word)) {
            Some(value) => {
                // A name that opens the line owns the rest of it.
                let value = value..if was_first && kind != FileKind::Flag && !line[..start].contains(['{', '[']) {
                    line.len()
                } else {
                    value_end(line, value)
                };
                at = value.start;
                // Where nothing is marked the line did not parse, and `name` may be a key of a Secret.
                let is_plain = is_harmless(word) && (word != "name" || marks.iter().any(|mark| !mark.is_empty()));
                if matches!(line[value.clone()].trim(), "|" | "|-" | ">" | ">-") {
                    at = value.end;
                } else if is_secret_name(word) || (!is_marked(&value) && (word == "edits" || !(is_trusted || is_plain)))
                {
                    at = value.end;
                    hidden.push(value);
                } else if is_harmless(word) {
                    trusted_until = trusted_until.max(value.end);
                }
            }
            None if is_trusted => {
                let credentials = url_credentials(line, after);
                at = credentials.as_ref().map_or(after, |credentials| credentials.end);
                hidden.extend(credentials);
            }
            None if was_first && is_heading(line, word, marks) => {
                at = line[after..].find(char::is_whitespace).map_or(line.len(), |end| after + end)
            }
            None => {
                let blank = line[after..].find(char::is_whitespace).map_or(line.len(), |end| after + end);
                at = marks.iter().map(|mark| mark.start).filter(|&mark| mark >= after).fold(blank, usize::min);
                hidden.push(start..at);
            }
        }
    }
    (hidden, line.len())
}

/// The user and password of a URL whose scheme ends at `at`.
fn url_credentials(line: &str, at: usize) -> Option<Range<usize>> {
    let authority = line[at..].strip_prefix("://")?.split([' ', '"', '\'']).next()?;
    Some(at + 3..at + 3 + authority.rfind('@')?)
}

/// The length of a section header or a template tag that the text starts with, if it quotes nothing.
fn structure(text: &str, opens_line: bool) -> Option<usize> {
    let brackets = [("{{", "}}"), ("{%", "%}"), ("[", "]")];
    let (_, closer) = brackets.iter().find(|(opener, _)| text.starts_with(opener) && (opens_line || *opener != "["))?;
    let end = text.find(closer)? + closer.len();
    (!text[..end].contains(['"', '\'', ',', '='])).then_some(end)
}

/// Whether a line's first word is a host, a group or a variable, and not the tail of a wrapped value.
fn is_heading(line: &str, word: &str, marks: &[Range<usize>]) -> bool {
    let line = line.trim();
    let opens_line = line.starts_with(word);
    let has_company = line.contains('=') || marks.iter().any(|mark| !mark.is_empty());
    opens_line && looks_like_name(word) && (has_company || (word.contains('_') && line.contains(' ')))
}

/// Generated secrets mix capitals and digits; names seldom do.
fn looks_like_name(word: &str) -> bool {
    let word = word.replace("OSEv3", "");
    word.len() < 100 && !(word.contains(char::is_uppercase) && word.contains(char::is_numeric))
}

fn is_harmless(name: &str) -> bool {
    const PARTS: [&str; 7] = ["selector", "label", "taint", "node_group", "schedul", "hostname", "replica"];
    PARTS.iter().any(|part| name.to_lowercase().contains(part))
        || name.ends_with("_ip")
        || matches!(name, "ansible_host" | "ansible_connection" | "name" | "cpu" | "memory" | "size" | "count")
}

/// Where the value starts, if `=` or `:` follows a name that ends at `at`.
fn value_start(line: &str, at: usize) -> Option<usize> {
    let rest = line[at..].trim_start_matches(['\\', '"', '\'']);
    let was_quoted = rest.len() < line.len() - at;
    let after_colon = rest.strip_prefix(':').filter(|after| was_quoted || after.starts_with([' ', '\t']));
    let value = match rest.strip_prefix('=') {
        // On a host line a blank ends the value.
        Some(value) if line[..at].trim().contains(' ') => value,
        _ => after_colon.or(rest.trim_start().strip_prefix('='))?.trim_start(),
    };
    Some(line.len() - value.len())
}

/// The end of a value: a blank, or a comma or bracket that is not its own, outside quotes.
fn value_end(line: &str, start: usize) -> usize {
    let (mut depth, mut quote, mut escaped) = (0usize, None, false);
    let is_delimited = line[start..].starts_with(['"', '\'', '[', '{']);
    for (offset, letter) in line[start..].char_indices() {
        match letter {
            _ if std::mem::take(&mut escaped) => {}
            '\\' => escaped = true,
            _ if quote == Some(letter) => quote = None,
            _ if quote.is_some() => {}
            '"' | '\'' => quote = Some(letter),
            '[' | '{' => depth += 1,
            ']' | '}' if depth > 0 => depth -= 1,
            ',' | ']' | '}' if depth == 0 && is_delimited => return start + offset,
            ' ' | '\t' if depth == 0 => return start + offset,
            _ => {}
        }
    }
    line.len()
}

#[cfg(test)]
mod tests {
    /// The line as shown, when a finding points at `marked`.
    fn shown(line: &str, marked: &str) -> String {
        let start = line.find(marked).unwrap();
        let mark = start..start + marked.len();
        let (hidden, end) = super::hidden(line, &[mark], super::FileKind::Plain);
        let mut text = line[..end].to_owned();
        for range in hidden.into_iter().rev() {
            text.replace_range(range, "***");
        }
        text
    }

    #[test]
    fn only_the_setting_at_hand_and_harmless_ones_are_shown() {
        let cases = [
            (
                "n1 ansible_ssh_pass='a b' x=1 ansible_host=10.0.0.1 y=2",
                "y=2",
                "n1 ansible_ssh_pass=*** x=*** ansible_host=10.0.0.1 y=2",
            ),
            ("n[1:3].test pool=8a85f y=2 # root: hunter2", "y=2", "n[1:3].test pool=*** y=2"),
            ("n1 my_labels=\"{'a': 'b', 'c': 'd'}\"", "'a': 'b'", "n1 my_labels=\"{'a': 'b', 'c': 'd'}\""),
            (r#"{"n1": {"pw": "hunter2", "y": "2"}}"#, r#""y": "2""#, r#"{"n1": {"pw": ***, "y": "2"}}"#),
            ("x_selector=a=b # why", "a=b # why", "x_selector=a=b # why"),
        ];
        for (line, marked, expected) in cases {
            assert_eq!(shown(line, marked), expected);
        }
    }

    #[test]
    fn a_secret_is_hidden_even_where_the_finding_points() {
        assert_eq!(shown("proxy=http://me:p@ss@host/", "proxy=http://me:p@ss@host/"), "proxy=http://***@host/");
        assert_eq!(shown("db_password = two words", "db_password = two words"), "db_password = ***");
        assert_eq!(
            shown("x=[{'bindPassword': 'p', 'a': 1}]", "[{'bindPassword': 'p', 'a': 1}]"),
            "x=[{'bindPassword': ***, 'a': 1}]"
        );
    }

    #[test]
    fn a_broken_line_shows_no_value() {
        let cases = [
            ("ansible_ssh_pass hunter2", "ansible_ssh_pass ***"),
            ("hunter2", "***"),
            ("'admin': '$apr1$x', 'dev': 'y'}", "'admin': ***"),
            ("n1 ansible_ssh_pass=two words", "n1 ansible_ssh_pass=*** ***"),
            ("  c2VjcmV0Cg==", "  ***"),
            ("[nodes: vars]", "[nodes: vars]"),
            ("{% if x %}", "{% if x %}"),
        ];
        for (line, expected) in cases {
            assert_eq!(shown(line, ""), expected);
        }
    }
}
