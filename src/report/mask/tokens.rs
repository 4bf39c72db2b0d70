//! Keys and values in one line of YAML, JSON or an INI inventory, which need not parse.

use std::ops::Range;

const QUOTES: [char; 3] = ['\\', '"', '\''];

pub fn word_at(line: &str, at: usize) -> &str {
    line[at..].split(|letter: char| !letter.is_alphanumeric() && !"_-./".contains(letter)).next().unwrap_or("")
}

/// The offset after any quotes, escaped or not.
pub fn past_quotes(line: &str, at: usize) -> usize {
    line.len() - line[at..].trim_start_matches(QUOTES).len()
}

/// `name: ` or `"name":`, with the offset after the colon.
pub fn yaml_key(line: &str, at: usize) -> Option<(&str, usize)> {
    let start = past_quotes(line, at);
    let name = word_at(line, start);
    let end = past_quotes(line, start + name.len());
    let rest = line[end..].trim_start_matches(' ').strip_prefix(':')?;
    let is_quoted = end > start + name.len();
    let is_separated = rest.is_empty() || rest.starts_with([' ', '\t', '{', '[']);
    let is_key = !name.is_empty() && if start > at { is_quoted } else { is_separated || is_quoted };
    is_key.then_some((name, line.len() - rest.len()))
}

/// `name=`, with the offset after the sign. Only the first name of a line may have blanks before that.
pub fn ini_key(line: &str, at: usize, is_first: bool) -> Option<(&str, usize)> {
    let name = word_at(line, at);
    let rest = &line[at + name.len()..];
    let rest = if is_first { rest.trim_start() } else { rest }.strip_prefix('=')?;
    // Base 64 ends in `=`.
    let is_padding = is_first && rest.trim_start_matches('=').is_empty() && !name.contains('_');
    (looks_like_a_name(name) && !is_padding).then_some((name, line.len() - rest.len()))
}

/// Generated secrets mix capitals and digits; names seldom do.
pub fn looks_like_a_name(word: &str) -> bool {
    let word = word.replace("OSEv3", "");
    (1..100).contains(&word.len()) && !(word.contains(char::is_uppercase) && word.contains(char::is_numeric))
}

/// The length of a section header or a template tag that the text starts with, if it quotes nothing.
pub fn structure(text: &str, opens_line: bool) -> Option<usize> {
    let closer = match text.get(..2)? {
        "{{" => "}}",
        "{%" => "%}",
        _ if opens_line && text.starts_with('[') => "]",
        _ => return None,
    };
    let end = text.find(closer)? + closer.len();
    (!text[..end].contains(['"', '\'', ',', '='])).then_some(end)
}

/// The offset after the bracket, if a collection opens here. On a host line it is in quotes.
pub fn opening(line: &str, at: usize) -> Option<usize> {
    let bracket = past_quotes(line, at);
    let rest = &line[bracket..];
    (rest.starts_with(['{', '[']) && !rest.starts_with("{{") && !rest.starts_with("{%")).then_some(bracket + 1)
}

/// The end of a value, past its own quotes and brackets: a blank, or in a collection a comma or a closing bracket.
pub fn value_end(line: &str, start: usize, is_in_collection: bool) -> usize {
    let (mut depth, mut quote, mut is_escaped) = (0usize, None, false);
    for (offset, letter) in line[start..].char_indices() {
        match letter {
            _ if std::mem::take(&mut is_escaped) => {}
            '\\' => is_escaped = true,
            _ if quote == Some(letter) => quote = None,
            _ if quote.is_some() => {}
            '"' | '\'' if !is_in_collection || depth > 0 || offset == 0 => quote = Some(letter),
            '[' | '{' => depth += 1,
            ']' | '}' if depth > 0 => depth -= 1,
            ',' | ']' | '}' if depth == 0 && is_in_collection => return start + offset,
            ' ' | '\t' if depth == 0 && !is_in_collection => return start + offset,
            _ => {}
        }
    }
    line.len()
}

/// The user and password in a URL, and each value of its query but the revision.
pub fn credentials(line: &str, value: Range<usize>) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let offset = |part: &str| part.as_ptr().addr() - line.as_ptr().addr();
    for word in line[value].split([' ', '\t', '"', '\'']) {
        let (address, query) = word.split_once('?').unwrap_or((word, &word[word.len()..]));
        let after_scheme = word.split_once("://").map(|(_, rest)| rest);
        if let Some((user, _)) = after_scheme.unwrap_or(word).rsplit_once('@')
            && (after_scheme.is_some() || (user.contains(':') && !user.contains('/')))
        {
            found.push(offset(user)..offset(user) + user.len());
        }
        for (name, value) in query.split('&').filter_map(|pair| pair.split_once('=')) {
            if address.contains('/') && !matches!(name, "ref" | "version" | "timeout" | "submodules") {
                found.push(offset(value)..offset(value) + value.len());
            }
        }
    }
    found
}
