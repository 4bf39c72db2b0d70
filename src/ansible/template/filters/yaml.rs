//! YAML, as Ansible reads and writes it. What libyaml would fold over lines, or escape, is not written.

use minijinja::Value as Jinja;
use minijinja::value::ValueKind;

use super::super::convert::to_jinja;
use super::call::Argument;
use super::python::{self, Outcome, check_size, invalid, refuse};
use super::values::lasting_text;
use super::{Call, Table, from_jinja, json};
use crate::source::{FileKind, SourceFile, Sources, Value, yaml};

pub const FILTERS: Table = &[
    ("from_yaml", from_yaml),
    ("to_nice_yaml", |value, call| {
        let [indent, width, sort_keys] = call.bind(["indent", "width", "sort_keys"])?;
        if call.positional.len() > 1 {
            return refuse();
        }
        Writer::new(indent.size_or(4)?, width, sort_keys, false)?.document(value)
    }),
    ("to_yaml", to_yaml),
];

fn from_yaml(value: &Jinja, call: &Call) -> Outcome {
    let Some(text) = value.as_str() else { return call.plain(value.clone()) };
    let has_a_tag = text.split([' ', '\n', '[', '{', ',']).any(|word| word.starts_with('!'));
    let parsed = parsed(text)?;
    if has_a_tag || parsed.any(&mut |part| part.as_str().is_some_and(is_like_a_date)) {
        return refuse();
    }
    call.plain(to_jinja(&parsed))
}

/// Ansible's reader types a date, and nodefit's does not.
fn is_like_a_date(text: &str) -> bool {
    text.split_once('-').is_some_and(|(year, _)| year.len() == 4 && year.parse::<u16>().is_ok())
}

/// Fails if a collection is met twice, since PyYAML then writes an anchor.
fn check_unshared(value: &Jinja, met: &mut Vec<Jinja>) -> Outcome<()> {
    if !is_collection(value) {
        return Ok(());
    }
    check_size(met.len() * met.len())?;
    if met.iter().any(|other| minijinja::tests::is_sameas(other, value)) {
        return refuse();
    }
    met.push(value.clone());
    for item in python::items(value)? {
        check_unshared(&if python::is_mapping(value) { value.get_item(&item)? } else { item }, met)?;
    }
    Ok(())
}

fn parsed(text: &str) -> Outcome<Value> {
    let mut sources = Sources::default();
    let file = sources.add(SourceFile::new("", text.as_bytes(), FileKind::Flag));
    yaml::parse(&sources, file).map_err(invalid)
}

fn to_yaml(value: &Jinja, call: &Call) -> Outcome {
    let [indent, width, sort_keys, flow] = call.bind_named(["indent", "width", "sort_keys", "default_flow_style"])?;
    if flow.is_true() {
        return refuse();
    }
    Writer::new(indent.size_or(2)?, width, sort_keys, flow.unless_none().0.is_none())?.document(value)
}

struct Writer {
    text: String,
    indent: usize,
    width: usize,
    sorts_keys: bool,
    /// Whether a collection that holds no other goes on one line.
    has_flow: bool,
}

fn is_collection(value: &Jinja) -> bool {
    matches!(value.kind(), ValueKind::Seq | ValueKind::Map)
}

impl Writer {
    fn new(indent: usize, width: Argument, sort_keys: Argument, has_flow: bool) -> Outcome<Self> {
        let width = width.size_or(80)?;
        // libyaml takes its default for an indent that is out of range.
        let indent = if (2..10).contains(&indent) { indent } else { 2 };
        if width <= 2 * indent {
            return refuse();
        }
        Ok(Self { text: String::new(), indent, width, sorts_keys: sort_keys.or(true).is_true(), has_flow })
    }

    fn document(mut self, value: &Jinja) -> Outcome {
        // This bounds its depth.
        from_jinja(value)?;
        check_unshared(value, &mut Vec::new())?;
        if self.is_block(value)? {
            self.block(value, 0)?;
        } else {
            self.inline(value, false)?;
        }
        Ok(lasting_text(self.text + "\n"))
    }

    fn column(&self) -> usize {
        self.text.rsplit('\n').next().map_or(0, |line| line.chars().count())
    }

    /// The items of a list, which have no keys, or the entries of a mapping.
    fn parts(&self, value: &Jinja) -> Outcome<Vec<(Option<Jinja>, Jinja)>> {
        if value.kind() == ValueKind::Seq {
            return Ok(python::items(value)?.into_iter().map(|item| (None, item)).collect());
        }
        let pairs = python::pairs(value)?;
        let pairs = if self.sorts_keys { python::sorted(pairs)? } else { pairs };
        Ok(pairs.into_iter().map(|(key, item)| (Some(key), item)).collect())
    }

    fn is_block(&self, value: &Jinja) -> Outcome<bool> {
        Ok(is_collection(value) && self.parts(value)?.iter().any(|(_, item)| !self.has_flow || is_collection(item)))
    }

    /// Goes to a column: on this line if it has only dashes so far, or else on a new one.
    fn move_to(&mut self, column: usize, is_after_dash: bool) -> Outcome<()> {
        if !is_after_dash && !self.text.is_empty() {
            self.text.push('\n');
        }
        self.text += &" ".repeat(column.saturating_sub(self.column()));
        check_size(self.text.len())
    }

    fn block(&mut self, value: &Jinja, column: usize) -> Outcome<()> {
        let is_after_dash = self.text.ends_with('-');
        for (index, (key, item)) in self.parts(value)?.into_iter().enumerate() {
            self.move_to(column, index == 0 && is_after_dash)?;
            match &key {
                Some(key) => self.key(key, false)?,
                None => self.text.push('-'),
            }
            if !self.is_block(&item)? {
                self.text.push(' ');
                self.inline(&item, false)?;
            } else if key.is_some() && item.kind() == ValueKind::Seq {
                self.block(&item, column)?;
            } else {
                self.block(&item, column + self.indent)?;
            }
        }
        Ok(())
    }

    fn key(&mut self, key: &Jinja, in_flow: bool) -> Outcome<()> {
        // A long key takes a `?`, and an empty one may.
        if key.as_str().is_some_and(|text| text.is_empty() || text.len() > 100) {
            return refuse();
        }
        self.text += &scalar(key, in_flow)?;
        self.text.push(':');
        Ok(())
    }

    fn inline(&mut self, value: &Jinja, in_flow: bool) -> Outcome<()> {
        if !is_collection(value) {
            let text = scalar(value, in_flow)?;
            let is_folded = text.rfind(' ').is_some_and(|space| self.column() + space > self.width);
            self.text += &text;
            return if is_folded { refuse() } else { Ok(()) };
        }
        let [open, close] = if value.kind() == ValueKind::Seq { ['[', ']'] } else { ['{', '}'] };
        self.text.push(open);
        for (index, (key, item)) in self.parts(value)?.into_iter().enumerate() {
            if index > 0 {
                self.text += ", ";
            }
            if self.column() > self.width {
                return refuse();
            }
            if let Some(key) = key {
                self.key(&key, true)?;
                self.text.push(' ');
            }
            self.inline(&item, true)?;
        }
        self.text.push(close);
        Ok(())
    }
}

fn scalar(value: &Jinja, in_flow: bool) -> Outcome<String> {
    let Some(text) = value.as_str() else {
        let word = json::word(value)?;
        // PyYAML adds a point to `1e+16`.
        return if value.is_number() && word.contains('e') { refuse() } else { Ok(word) };
    };
    if is_like_a_date(text) || !text.chars().all(|letter| (' '..='~').contains(&letter)) {
        return refuse();
    }
    let has_indicator = text.starts_with(|first| " #,[]{}&*!|>'\"%@`".contains(first))
        || ["- ", "? ", "---", "..."].iter().any(|start| text.starts_with(start))
        || ["", "-", "?", "=", "<<"].contains(&text)
        || text.ends_with([' ', ':'])
        || text.contains(": ")
        || text.contains(" #")
        || (in_flow && text.contains([',', '?', '[', ']', '{', '}', ':']));
    let is_plain = !has_indicator
        && parsed(&format!("- {text}"))?.as_list().is_some_and(|list| list.iter().all(|item| item.as_str().is_some()));
    Ok(if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', "''")) })
}
