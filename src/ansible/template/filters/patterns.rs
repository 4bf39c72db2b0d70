//! The filters and tests that use Python's `re`, for the patterns that Rust's engine reads alike.

use std::cell::RefCell;
use std::rc::Rc;

use minijinja::Value as Jinja;
use regex_lite::{Captures, Regex};

use super::call::Argument;
use super::python::{self, Outcome, check_size, invalid, refuse, text};
use super::{Call, Table};

pub const FILTERS: Table = &[
    ("regex_escape", |value, call| call.plain(escaped(&text(value)?))),
    ("regex_findall", find_all),
    ("regex_replace", replace),
    ("regex_search", search),
];

pub const TESTS: Table = &[
    ("match", |value, call| is_found(value, call, true)),
    ("regex", |value, call| is_found(value, call, false)),
    ("search", |value, call| is_found(value, call, false)),
];

/// `re.escape`.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for letter in text.chars() {
        if "()[]{}?*+-|^$\\.&~# \t\n\r\x0b\x0c".contains(letter) {
            escaped.push('\\');
        }
        escaped.push(letter);
    }
    escaped
}

/// The pattern in Rust's syntax. What Rust lacks, such as a lookahead, fails when it is compiled.
fn translated(pattern: &str) -> Outcome<String> {
    let mut rust = String::new();
    let mut letters = pattern.chars();
    let (mut in_class, mut after_repeat) = (false, false);
    let mut open_groups = Vec::new();
    while let Some(letter) = letters.next() {
        let rest = letters.as_str();
        let was_after_repeat = std::mem::replace(&mut after_repeat, !in_class && "*+?}".contains(letter));
        if !in_class && letter == '(' {
            open_groups.push(rust.len());
        }
        match letter {
            '\\' => match letters.next() {
                Some('Z') => rust += r"\z",
                Some(known) if "AbdDsSwWnrt".contains(known) => rust.extend(['\\', known]),
                Some(sign) if !sign.is_alphanumeric() => rust += &regex_lite::escape(&sign.to_string()),
                _ => return refuse(),
            },
            '[' | '&' | '~' if in_class => rust.extend(['\\', letter]),
            '[' if rest.starts_with(']') || rest.starts_with("^]") => return refuse(),
            '[' | ']' => {
                in_class = letter == '[';
                rust.push(letter);
            }
            // Possessive in Python, or an error.
            '*' | '+' | '{' if was_after_repeat => return refuse(),
            '^' | '$' if !in_class && rest.starts_with(['*', '+', '?', '{']) => return refuse(),
            // With a blank in it, Python takes a count for plain text.
            '{' if !in_class
                && !rest.trim_start_matches(|next: char| next.is_ascii_digit() || next == ',').starts_with('}') =>
            {
                return refuse();
            }
            ')' if !in_class => {
                rust.push(letter);
                let group = &rust[open_groups.pop().unwrap_or(0)..];
                // The engines differ on when to stop repeating a group that may be empty.
                if rest.starts_with(['*', '+', '{']) && Regex::new(group).map_err(invalid)?.is_match("") {
                    return refuse();
                }
            }
            '(' if !in_class && rest.starts_with('?') => {
                let is_a_flag =
                    rust.is_empty() && (rest.starts_with("?i)") || rest.starts_with("?s)") || rest.starts_with("?m)"));
                if !(is_a_flag || rest.starts_with("?:") || rest.starts_with("?P<")) {
                    return refuse();
                }
                rust.push(letter);
            }
            _ => rust.push(letter),
        }
    }
    Ok(rust)
}

fn compiled(pattern: &str, subject: &str, ignore_case: Argument, multiline: Argument) -> Outcome<Rc<Regex>> {
    // Python's classes and cases are Unicode's, and its `$` also matches before a last line break.
    let has_classes = ignore_case.is_true() || pattern.contains('\\') || pattern.starts_with("(?i)");
    let is_multiline = multiline.is_true() || pattern.starts_with("(?m)");
    if (has_classes && !(subject.is_ascii() && pattern.is_ascii()))
        || (pattern.contains('$') && subject.ends_with('\n') && !is_multiline)
    {
        return refuse();
    }
    let flag = |argument: Argument, flag| if argument.is_true() { flag } else { "" };
    let pattern = [flag(ignore_case, "(?i)"), flag(multiline, "(?m)"), &translated(pattern)?].concat();
    // One pattern is often tried on every host in turn.
    thread_local!(static LAST: RefCell<Option<Rc<Regex>>> = const { RefCell::new(None) });
    LAST.with_borrow_mut(|last| match last {
        Some(regex) if regex.as_str() == pattern => Ok(regex.clone()),
        _ => Ok(last.insert(Rc::new(Regex::new(&pattern).map_err(invalid)?)).clone()),
    })
}

fn is_found(value: &Jinja, call: &Call, at_start: bool) -> Outcome {
    let [pattern, ignore_case, multiline] = call.bind(["pattern", "ignorecase", "multiline"])?;
    let subject = text(value)?;
    let regex = compiled(pattern.string()?, &subject, ignore_case, multiline)?;
    Ok(regex.find(&subject).is_some_and(|found| !at_start || found.start() == 0).into())
}

/// Every match. Unlike Rust, Python takes an empty one that comes straight after another.
fn matches<'a>(regex: &Regex, subject: &'a str) -> Outcome<Vec<Captures<'a>>> {
    // After an empty match Python tries for a longer one at the same place, which these may have.
    let may_prefer_empty = ["|", "*?", "??", "}?"].iter().any(|sign| regex.as_str().contains(sign));
    let (mut all, mut from) = (Vec::new(), 0);
    while let Some(groups) = regex.captures_at(subject, from) {
        let Some(whole) = groups.get(0) else { break };
        all.push(groups);
        // Each search may run to the end of the text.
        check_size(all.len() * (subject.len() / 16))?;
        from = whole.end();
        if whole.is_empty() {
            match subject[from..].chars().next() {
                Some(_) if may_prefer_empty => return refuse(),
                Some(next) => from += next.len_utf8(),
                None => break,
            }
        }
    }
    Ok(all)
}

/// The index of a group, by its number or its name.
fn group(regex: &Regex, name: &str) -> Outcome<usize> {
    let index = name.parse().ok().or_else(|| regex.capture_names().position(|known| known == Some(name)));
    index.filter(|&index| index < regex.captures_len()).ok_or_else(|| invalid(()))
}

enum Piece {
    Letter(char),
    Group(usize),
}

fn pieces(regex: &Regex, replacement: &str) -> Outcome<Vec<Piece>> {
    let mut pieces = Vec::new();
    let mut letters = replacement.chars();
    while let Some(letter) = letters.next() {
        if letter != '\\' {
            pieces.push(Piece::Letter(letter));
            continue;
        }
        let escaped = letters.next();
        let rest = letters.as_str();
        match escaped {
            Some('g') => {
                let Some((name, after)) = rest.strip_prefix('<').and_then(|rest| rest.split_once('>')) else {
                    return refuse();
                };
                pieces.push(Piece::Group(group(regex, name)?));
                letters = after.chars();
            }
            // With more digits it is a group past the ninth, or a letter in octal.
            Some(digit @ '1'..='9') if !rest.starts_with(|next: char| next.is_ascii_digit()) => {
                pieces.push(Piece::Group(group(regex, &digit.to_string())?));
            }
            Some('n') => pieces.push(Piece::Letter('\n')),
            Some('t') => pieces.push(Piece::Letter('\t')),
            Some('\\') => pieces.push(Piece::Letter('\\')),
            Some(sign) if !sign.is_ascii_alphanumeric() => pieces.extend(['\\', sign].map(Piece::Letter)),
            _ => return refuse(),
        }
    }
    Ok(pieces)
}

fn replace(value: &Jinja, call: &Call) -> Outcome {
    let [pattern, replacement, ignore_case, multiline, count] =
        call.bind(["pattern", "replacement", "ignorecase", "multiline", "count"])?;
    let subject = text(value)?;
    let regex = compiled(pattern.string()?, &subject, ignore_case, multiline)?;
    let pieces = pieces(&regex, replacement.string_or("")?)?;
    let mut matches = matches(&regex, &subject)?;
    if count.size_or(0)? > 0 {
        matches.truncate(count.size_or(0)?);
    }
    check_size(matches.len().saturating_mul(pieces.len()))?;
    let (mut replaced, mut copied) = (String::new(), 0);
    for groups in matches {
        let Some(whole) = groups.get(0) else { continue };
        replaced += &subject[copied..whole.start()];
        copied = whole.end();
        for piece in &pieces {
            match *piece {
                Piece::Letter(letter) => replaced.push(letter),
                Piece::Group(index) => replaced += groups.get(index).map_or("", |found| found.as_str()),
            }
            check_size(replaced.len())?;
        }
    }
    Ok((replaced + &subject[copied..]).into())
}

fn search(value: &Jinja, call: &Call) -> Outcome {
    let [ignore_case, multiline] = call.bind_named(["ignorecase", "multiline"])?;
    let [pattern, references @ ..] = call.positional else { return refuse() };
    let subject = text(value)?;
    let regex = compiled(python::string(pattern)?, &subject, ignore_case, multiline)?;
    let mut wanted = Vec::new();
    for reference in references {
        let Some(reference) = python::string(reference)?.strip_prefix('\\') else { return refuse() };
        // Here `\g<1>` is a name, and not a number.
        let name = reference.strip_prefix("g<").and_then(|rest| rest.strip_suffix('>'));
        if name.is_some() == name.unwrap_or(reference).parse::<usize>().is_ok() {
            return refuse();
        }
        wanted.push(group(&regex, name.unwrap_or(reference))?);
    }
    let Some(groups) = regex.captures(&subject) else { return Ok(().into()) };
    let part = |index| Jinja::from(groups.get(index).map(|found| found.as_str()));
    Ok(if wanted.is_empty() { part(0) } else { wanted.into_iter().map(part).collect() })
}

fn find_all(value: &Jinja, call: &Call) -> Outcome {
    let [pattern, multiline, ignore_case] = call.bind(["regex", "multiline", "ignorecase"])?;
    let subject = text(value)?;
    let regex = compiled(pattern.string()?, &subject, ignore_case, multiline)?;
    let mut found = Vec::new();
    for groups in matches(&regex, &subject)? {
        let part = |index| Jinja::from(groups.get(index).map_or("", |found| found.as_str()));
        found.push(match groups.len() {
            1 => part(0),
            2 => part(1),
            count => python::tuple((1..count).map(part).collect()),
        });
    }
    Ok(found.into())
}
