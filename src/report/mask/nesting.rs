//! Finds the keys above a value. It goes by indentation, so that it works in a broken file too.

use super::keys::Section;
use super::tokens::{self, Key};
use crate::source::indentation::{Depth, Indentation, is_significant};

/// The nearest key that a value is under.
#[derive(Clone, Copy, Default)]
pub struct Parent<'a> {
    /// Empty if there is none, or it is not known.
    pub key: &'a str,
    /// The key's offset in the value's line; 0 if the key is on a line above.
    pub start: usize,
    /// The section that the value is in.
    pub section: Section,
}

/// Where a line's key would start: after the indentation and any dashes.
fn key_offset(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t', '-']).len()
}

/// The nearest key above a line. `before` is the text up to the line.
pub fn parent_above<'a>(lines: &Indentation, before: &'a str, line: &str) -> Parent<'a> {
    let mut parent = Parent::default();
    for key in enclosing_keys(lines, before, line).into_iter().rev() {
        parent.key = key;
        parent.section = parent.section.under(key);
    }
    parent
}

/// The keys that a line is nested under, the nearest first. One that is not known is empty.
fn enclosing_keys<'a>(lines: &Indentation, before: &'a str, line: &str) -> Vec<&'a str> {
    let mut keys = Vec::new();
    // A key encloses the line only if every line from there down to it is deeper than the key.
    let mut shallowest = Depth::of(line);
    for earlier in lines.enclosing(before, line) {
        let key_depth = Depth { indent: key_offset(earlier), is_list_item: false };
        if key_depth < shallowest
            && let Some(key) = tokens::yaml_key(earlier, key_depth.indent)
        {
            // A flow collection that starts on the key's line has keys of its own, which are not looked for.
            let is_known = has_value_below(earlier, key) || Section::Other.under(key.name) == Section::Secret;
            keys.push(if is_known { key.name } else { "" });
        }
        shallowest = Depth::of(earlier);
    }
    keys
}

/// Whether no more than an opener such as `|-` or `[` follows the key on its own line.
fn has_value_below(line: &str, key: Key) -> bool {
    let rest = &line[key.end..];
    let (before_comment, _) = rest.split_once('#').unwrap_or((rest, ""));
    before_comment.trim().len() <= "|-".len()
}

/// Whether the next line is beneath this one, which makes a lone word a key that has lost its colon.
pub fn has_children(line: &str, after: &str) -> bool {
    let next = after.split(['\n', '\r']).find(|next| is_significant(next));
    next.is_some_and(|next| Depth::of(next) > Depth::of(line))
}

/// Whether the last line of the text is a part of a secret, or the key above one.
pub fn ends_in_a_secret(lines: &Indentation, text: &str) -> bool {
    let Some(last) = text.rsplit(['\n', '\r']).find(|line| is_significant(line)) else { return false };
    let before_last = &text[..tokens::offset_in(text, last)];
    let mut section = parent_above(lines, before_last, last).section;
    if let Some(key) = tokens::yaml_key(last, key_offset(last)) {
        section = section.under(key.name);
    }
    section == Section::Secret
}
