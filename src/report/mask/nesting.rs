//! Finds the keys above a value. It goes by indentation, so that it works in a broken file too.

use super::keys::Section;
use super::tokens::{self, Key};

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

/// How deeply a line is nested. A list's item is deeper than a key with the same indentation, since YAML lets the two
/// line up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Depth {
    indent: usize,
    is_list_item: bool,
}

impl Depth {
    const TOP: Self = Self { indent: 0, is_list_item: false };

    fn of(line: &str) -> Self {
        let text = line.trim_start();
        Self { indent: line.len() - text.len(), is_list_item: text.starts_with("- ") }
    }
}

/// Where a line's key would start: after the indentation and any dashes.
fn key_offset(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t', '-']).len()
}

fn is_significant(line: &str) -> bool {
    let text = line.trim_start();
    !text.is_empty() && !text.starts_with('#')
}

/// The lines that are neither blank nor comments, the last one first.
fn lines_upwards(text: &str) -> impl Iterator<Item = &str> {
    text.rsplit(['\n', '\r']).filter(|line| is_significant(line))
}

/// The nearest key above a line. `before` is the text up to the line.
pub fn parent_above<'a>(before: &'a str, line: &str) -> Parent<'a> {
    let mut parent = Parent::default();
    for key in enclosing_keys(before, line).into_iter().rev() {
        parent.key = key;
        parent.section = parent.section.under(key);
    }
    parent
}

/// The keys that a line is nested under, the nearest first. One that is not known is empty.
fn enclosing_keys<'a>(before: &'a str, line: &str) -> Vec<&'a str> {
    let mut keys = Vec::new();
    // A key encloses the line only if every line from there down to it is deeper than the key.
    let mut shallowest = Depth::of(line);
    for earlier in lines_upwards(before) {
        if shallowest == Depth::TOP {
            break;
        }
        let key_depth = Depth { indent: key_offset(earlier), is_list_item: false };
        if key_depth < shallowest
            && let Some(key) = tokens::yaml_key(earlier, key_depth.indent)
        {
            // A flow collection that starts on the key's line has keys of its own, which are not looked for.
            let is_known = has_value_below(earlier, key) || Section::Other.under(key.name) == Section::Secret;
            keys.push(if is_known { key.name } else { "" });
        }
        shallowest = shallowest.min(Depth::of(earlier));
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
pub fn ends_in_a_secret(text: &str) -> bool {
    let Some(last) = lines_upwards(text).next() else { return false };
    let before_last = &text[..tokens::offset_in(text, last)];
    let mut section = parent_above(before_last, last).section;
    if let Some(key) = tokens::yaml_key(last, key_offset(last)) {
        section = section.under(key.name);
    }
    section == Section::Secret
}
