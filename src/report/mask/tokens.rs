//! Finds keys and values in one line of YAML, JSON or an INI inventory, which need not parse.

use std::ops::Range;

use crate::source::secrets::{is_secret_label, is_secret_name};

const MERGE_KEY: &str = "<<";

#[derive(Clone, Copy)]
pub struct Key<'a> {
    pub name: &'a str,
    /// The offset after its `:` or `=`.
    pub end: usize,
}

/// Where a slice of the text starts in it.
pub fn offset_in(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

pub fn word_at(line: &str, at: usize) -> &str {
    line[at..].split(|letter: char| !letter.is_alphanumeric() && !"_-./".contains(letter)).next().unwrap_or("")
}

/// The offset after any quotes, escaped or not.
pub fn past_quotes(line: &str, at: usize) -> usize {
    line.len() - line[at..].trim_start_matches(['\\', '"', '\'']).len()
}

pub fn past_blanks(line: &str, at: usize) -> usize {
    line.len() - line[at..].trim_start().len()
}

/// The offset after any blanks, commas, and dashes that stand alone, as in `- item` and `---`.
pub fn past_separators(line: &str, at: usize) -> usize {
    let mut rest = &line[at..];
    loop {
        rest = rest.trim_start_matches(|letter: char| letter.is_whitespace() || letter == ',');
        let after_dashes = rest.trim_start_matches('-');
        let dashes_stand_alone = after_dashes.is_empty() || after_dashes.starts_with(char::is_whitespace);
        if !rest.starts_with('-') || !dashes_stand_alone {
            return line.len() - rest.len();
        }
        rest = after_dashes;
    }
}

/// The offset after the bracket, if a collection opens here. On a host line the collection is in quotes.
pub fn past_opening_bracket(line: &str, at: usize) -> Option<usize> {
    let bracket = past_quotes(line, at);
    let rest = &line[bracket..];
    let is_template = rest.starts_with("{{") || rest.starts_with("{%");
    if rest.starts_with(['{', '[']) && !is_template { Some(bracket + 1) } else { None }
}

/// `name: ` or `"name":`.
pub fn yaml_key(line: &str, at: usize) -> Option<Key<'_>> {
    let name_start = past_quotes(line, at);
    let name = if line[name_start..].starts_with(MERGE_KEY) { MERGE_KEY } else { word_at(line, name_start) };
    let name_end = name_start + name.len();
    let quotes_end = past_quotes(line, name_end);
    let rest = line[quotes_end..].trim_start_matches(' ').strip_prefix(':')?;

    let opens_quote = name_start > at;
    let closes_quote = quotes_end > name_end;
    let is_separated = rest.is_empty() || rest.starts_with([' ', '\t', '{', '[']);
    let is_key = closes_quote || (is_separated && !opens_quote);
    if name.is_empty() || !is_key {
        return None;
    }
    Some(Key { name, end: line.len() - rest.len() })
}

/// `name=`. Only the first name of a line may have blanks before the sign.
pub fn ini_key(line: &str, at: usize, is_first: bool) -> Option<Key<'_>> {
    let name = word_at(line, at);
    let name_end = at + name.len();
    let sign = if is_first { past_blanks(line, name_end) } else { name_end };
    let rest = line[sign..].strip_prefix('=')?;
    // Base 64 ends in `=`.
    let is_padding = is_first && rest.trim_start_matches('=').is_empty() && !name.contains('_');
    if is_padding || !looks_like_a_name(name) {
        return None;
    }
    Some(Key { name, end: sign + 1 })
}

/// Generated secrets mix capitals and digits; names seldom do.
pub fn looks_like_a_name(word: &str) -> bool {
    let word = word.replace("OSEv3", "");
    (1..100).contains(&word.len()) && !(word.contains(char::is_uppercase) && word.contains(char::is_numeric))
}

/// The length of a section header or a template tag that the text starts with, unless it may hold a value.
pub fn header_or_tag_length(text: &str, opens_line: bool) -> Option<usize> {
    let closer = match text.get(..2)? {
        "{{" => "}}",
        "{%" => "%}",
        _ if opens_line && text.starts_with('[') => "]",
        _ => return None,
    };
    let length = text.find(closer)? + closer.len();
    let may_hold_a_value = text[..length].contains(['"', '\'', ',', '=']);
    if may_hold_a_value { None } else { Some(length) }
}

/// The end of a value, past its own quotes and brackets: a blank, or in a collection a comma or a closing bracket.
pub fn value_end(line: &str, start: usize, is_in_collection: bool) -> usize {
    let mut depth = 0usize;
    let mut open_quote = None;
    let mut letters = line[start..].char_indices();
    while let Some((offset, letter)) = letters.next() {
        if letter == '\\' {
            letters.next();
            continue;
        }
        if let Some(quote) = open_quote {
            if letter == quote {
                open_quote = None;
            }
            continue;
        }
        match letter {
            '"' | '\'' if !is_in_collection || depth > 0 || offset == 0 => open_quote = Some(letter),
            '[' | '{' => depth += 1,
            ']' | '}' if depth > 0 => depth -= 1,
            ',' | ']' | '}' if depth == 0 && is_in_collection => return start + offset,
            ' ' | '\t' if depth == 0 && !is_in_collection => return start + offset,
            _ => {}
        }
    }
    line.len()
}

/// The offset of the blank or tab before a comment's `#`.
pub fn blank_before_comment(value: &str) -> Option<usize> {
    value.find(" #").or(value.find("\t#"))
}

/// The user and password in each URL of a value, and each value of its query but the revision.
pub fn credentials(line: &str, value: Range<usize>) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    for word in line[value].split([' ', '\t', '"', '\'']) {
        parts.extend(user_and_password(word));
        parts.extend(query_values(word));
    }
    parts.into_iter().map(|part| offset_in(line, part)..offset_in(line, part) + part.len()).collect()
}

/// What stands before the `@` in `scheme://user@host` or `user:password@host`.
fn user_and_password(word: &str) -> Option<&str> {
    if let Some((_, after_scheme)) = word.split_once("://") {
        return after_scheme.rsplit_once('@').map(|(user, _)| user);
    }
    let (user, _) = word.rsplit_once('@')?;
    if user.contains(':') && !user.contains('/') { Some(user) } else { None }
}

fn query_values(word: &str) -> Vec<&str> {
    const HARMLESS: [&str; 4] = ["ref", "version", "timeout", "submodules"];
    let Some((address, query)) = word.split_once('?') else { return Vec::new() };
    if !address.contains('/') {
        return Vec::new();
    }
    let pairs = query.split('&').filter_map(|pair| pair.split_once('='));
    pairs.filter(|(name, _)| !HARMLESS.contains(name)).map(|(_, value)| value).collect()
}

/// Looks inside a value for a `name=value` or `name: value` that is no part of it, and gives where that value starts.
pub fn stray_setting_value(text: &str, owns_line: bool) -> Option<usize> {
    let mut at = 0;
    while let Some(letter) = text[at..].chars().next() {
        let name = word_at(text, at);
        if name.is_empty() {
            at += letter.len_utf8();
            continue;
        }
        let before = &text[..at];
        at += name.len();
        let after = text[past_quotes(text, at)..].trim_start();
        if is_stray_setting(before, name, after, owns_line) {
            let past_sign = offset_in(text, after) + 1;
            return Some(past_blanks(text, past_sign));
        }
    }
    None
}

/// `before` and `after` are the text of the value on either side of `name`.
fn is_stray_setting(before: &str, name: &str, after: &str, owns_line: bool) -> bool {
    let Some(value) = after.strip_prefix(['=', ':']) else { return false };
    // `credentials` hides what is secret in a URL.
    let is_in_url = value.starts_with("//") || before.contains(['?', '&']);
    if is_in_url {
        return false;
    }
    let follows_a_blank = before.trim_end_matches(['"', '\'']).ends_with(char::is_whitespace);
    if !follows_a_blank {
        return is_secret_label(name, word_at(value.trim_start_matches([' ', '"', '\'']), 0));
    }
    if is_secret_name(name) || name.contains('_') {
        return true;
    }
    // The `c=d` of the selector `a=b, c=d`.
    let is_next_term = before.trim_end().ends_with(',') && after.starts_with('=');
    !owns_line && !is_next_term
}
