//! Lists and counts in messages.

use std::fmt::{Display, Write};

pub fn joined(items: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    let mut text = String::new();
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            text.push_str(separator);
        }
        _ = write!(text, "{item}");
    }
    text
}

/// "a, b and c", with at most `most` named: "a, b and 7 more".
pub fn listed(items: impl IntoIterator<Item = impl Display>, most: usize) -> String {
    let mut items = items.into_iter();
    let mut named: Vec<_> = items.by_ref().take(most).map(|item| item.to_string()).collect();
    let rest = items.count();
    if rest > 0 {
        named.push(format!("{rest} more"));
    }
    match named.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
        None => String::new(),
    }
}

/// Several things that are said of one subject: "is full and has a taint".
pub fn predicates(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    // An item with a clause of its own would run into the next.
    if items.iter().any(|item| item.contains(", ")) { items.join("; it also ") } else { listed(&items, items.len()) }
}

/// A target's name, which is often a list of paths, with words for the path `.`.
pub fn target_title(name: &str) -> String {
    joined(name.split(", ").map(|path| if path == "." { "the current folder" } else { path }), ", ")
}

/// "1 node", "2 nodes".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", agree(count, "", "s"))
}

pub fn agree<'a>(count: usize, one: &'a str, several: &'a str) -> &'a str {
    if count == 1 { one } else { several }
}

pub fn quoted(name: impl Display) -> String {
    format!("`{name}`")
}
