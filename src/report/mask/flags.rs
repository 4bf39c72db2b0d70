//! Flags on a line, as in `--token abc --node-label tier=web`. A finding may point at one, and the next hold a secret.

use std::ops::Range;

use super::tokens::offset_in;
use crate::source::secrets::is_secret_label;

/// The flags whose values place pods.
const OF_PLACEMENT: [&str; 8] = [
    "--node-label",
    "--node-labels",
    "--node-taint",
    "--node-name",
    "--labels",
    "--taints",
    "--register-with-taints",
    "--disable",
];

#[derive(Default)]
pub struct Flags {
    /// Each flag of placement, with its value.
    pub safe: Vec<Range<usize>>,
    /// The values of all the others.
    pub values: Vec<Range<usize>>,
}

/// The flag that the next words may be the value of.
#[derive(Clone, Copy)]
struct Open<'a> {
    flag: &'a str,
    has_a_value: bool,
}

/// `before` is the text up to the line, which may end in a flag whose value is on this one.
pub fn on(line: &str, before: &str) -> Flags {
    let mut flags = Flags::default();
    let last_word = before.trim_end_matches(|it: char| is_a_break(it) || it == '\\').rsplit(is_a_break).next();
    let mut open =
        last_word.filter(|word| is_a_flag(word) && !word.contains('=')).map(|flag| Open { flag, has_a_value: false });
    for word in line.split(is_a_break).filter(|word| !word.trim_matches(['-', ',']).is_empty()) {
        let end = offset_in(line, word) + word.len();
        if is_a_flag(word) {
            let (flag, value) = word.split_once('=').unwrap_or((word, ""));
            if OF_PLACEMENT.contains(&flag) {
                flags.safe.push(end - word.len()..end - value.len());
            }
            flags.add_value(line, flag, end - value.len()..end);
            open = Some(Open { flag, has_a_value: !value.is_empty() });
        } else if let Some(Open { flag, has_a_value }) = open {
            // A secret may hold blanks, so it runs up to the next flag, key or comment.
            let is_over = has_a_value && (OF_PLACEMENT.contains(&flag) || word.ends_with(':') || word.starts_with('#'));
            if is_over {
                open = None;
            } else {
                flags.add_value(line, flag, end - word.len()..end);
                open = Some(Open { flag, has_a_value: true });
            }
        }
    }
    flags
}

impl Flags {
    fn add_value(&mut self, line: &str, flag: &str, value: Range<usize>) {
        if value.is_empty() {
            return;
        }
        let is_secret = |term: &str| term.split_once('=').is_some_and(|(key, value)| is_secret_label(key, value));
        let follows = |last: &&mut Range<usize>| line[last.end..value.start].trim_matches([' ', '}']).is_empty();
        if OF_PLACEMENT.contains(&flag) && !line[value.clone()].split(',').any(is_secret) {
            self.safe.push(value);
        } else if let Some(last) = self.values.last_mut().filter(follows) {
            last.end = value.end;
        } else {
            self.values.push(value);
        }
    }
}

fn is_a_break(letter: char) -> bool {
    letter.is_whitespace() || "\"'[]}".contains(letter)
}

/// `--name`, or a short one such as k3s's `-t` for its token.
fn is_a_flag(word: &str) -> bool {
    word.starts_with('-') && word.trim_start_matches('-').starts_with(|first: char| first.is_ascii_lowercase())
}
