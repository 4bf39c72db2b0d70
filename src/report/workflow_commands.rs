//! Keeps users' text from being obeyed by the runner of GitHub Actions, which reads all that a step prints.
//!
//! The runner takes `::name::` at the start of a line, after any white space, and `##[name]` anywhere in one.

use std::borrow::Cow;

use sha2::{Digest, Sha256};

const OLD_MARK: &str = "##[";

fn starts_with_command(line: &str) -> bool {
    line.trim_start().strip_prefix("::").is_some_and(|rest| rest.contains("::"))
}

fn has_command(text: &str) -> bool {
    text.contains(OLD_MARK) || (text.contains("::") && text.split(['\r', '\n']).any(starts_with_command))
}

/// For text that people read: a backslash breaks each mark.
pub fn defused(text: &str) -> Cow<'_, str> {
    if !has_command(text) {
        return text.into();
    }
    let mut safe = String::new();
    for line in text.split_inclusive(['\r', '\n']) {
        if starts_with_command(line) {
            safe += &line.replacen("::", "\\::", 1);
        } else {
            safe += line;
        }
    }
    safe.replace(OLD_MARK, "##\\[").into()
}

/// For JSON, whose values must not change. A mark can only be in a string, which starts no line.
pub fn defused_json(text: &str) -> Cow<'_, str> {
    if text.contains(OLD_MARK) { text.replace(OLD_MARK, "##\\u005b").into() } else { text.into() }
}

/// For a diff, whose lines must not change. `patch` and `git apply` pass over the two lines that go around it.
pub fn fenced(text: &str) -> Cow<'_, str> {
    if !has_command(&anstream::adapter::strip_str(text).to_string()) {
        return text.into();
    }
    // The text cannot hold its own hash, so it cannot end the fence.
    let token = hex::encode(Sha256::digest(text));
    format!("::stop-commands::{token}\n{text}::{token}::\n").into()
}

#[cfg(test)]
mod tests {
    use super::{defused, fenced};

    #[test]
    fn only_what_the_runner_would_obey_is_changed() {
        assert_eq!(defused("a\n \t::error::b\r::x::\nc ###[d]"), "a\n \t\\::error::b\r\\::x::\nc ###\\[d]");
        let harmless = "::1 is a host\na ::error::b\n## [c]\n";
        assert_eq!([defused(harmless), fenced(harmless)], [harmless; 2]);
    }
}
