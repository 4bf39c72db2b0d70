//! INI inventories.

use std::ops::Range;

use indexmap::IndexMap;

use super::graph::{GroupId, Inventory, UNGROUPED};
use super::literal::{
    NoLiteral, {self},
};
use super::variables::Definition;
use super::words::{
    Word, {self},
};
use super::{Quirk, pattern};
use crate::source::{Failure, FileId, FileKind, Problem, Refusal, Sources, Span, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    Hosts,
    Vars,
    Children,
}

/// A group that has been used, but has had no hosts or children section yet.
struct Undeclared {
    used_at: Span,
    parents: Vec<GroupId>,
}

pub fn read(inventory: &mut Inventory, sources: &Sources, file: FileId) -> Result<(), Problem> {
    let source = &sources[file];
    let mut reader = Reader {
        inventory,
        file,
        text: &source.text,
        secret: source.kind == FileKind::Decrypted,
        group: UNGROUPED,
        section: Section::Hosts,
        undeclared: IndexMap::new(),
    };
    if !source.mark.is_empty() {
        reader.byte_order_mark(source.text.lines().next().unwrap_or(&source.text))?;
    }
    for line in significant_lines(&source.text) {
        reader.line(line)?;
    }
    reader.finish()
}

/// Trimmed lines, split as Python splits them, without blanks and comments.
pub fn significant_lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r', '\x0b', '\x0c', '\x1c', '\x1d', '\x1e', '\u{85}', '\u{2028}', '\u{2029}'])
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with(['#', ';']))
}

/// The group and the suffix of a section header.
pub fn header(line: &str) -> Option<(&str, Option<&str>)> {
    let (title, after) = line.strip_prefix('[')?.split_once(']')?;
    let (group, suffix) = title.split_once(':').map_or((title, None), |(group, suffix)| (group, Some(suffix)));
    (is_group_name(group) && suffix.is_none_or(is_identifier) && is_blank_or_comment(after)).then_some((group, suffix))
}

fn is_identifier(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
}

fn is_group_name(name: &str) -> bool {
    !name.is_empty() && !name.contains(|letter: char| letter.is_whitespace() || matches!(letter, ':' | ']'))
}

fn is_blank_or_comment(text: &str) -> bool {
    text.trim_start().chars().next().is_none_or(|first| first == '#')
}

struct Reader<'a> {
    inventory: &'a mut Inventory,
    file: FileId,
    text: &'a str,
    secret: bool,
    group: GroupId,
    section: Section,
    undeclared: IndexMap<&'a str, Undeclared>,
}

impl<'a> Reader<'a> {
    fn span(&self, part: &str) -> Span {
        Span::of(self.file, self.text, part)
    }

    fn line(&mut self, line: &'a str) -> Result<(), Problem> {
        if let Some((group, suffix)) = header(line) {
            return self.open_section(group, suffix);
        }
        if line.starts_with('[') && line.ends_with(']') {
            let refusal = Refusal::new(self.span(line).start(), "this is not a valid section header");
            return Err(refusal.help("write [group], [group:vars] or [group:children], with no blanks inside").into());
        }
        match self.section {
            Section::Hosts => self.host_line(line),
            Section::Vars => self.variable_line(line),
            Section::Children => self.child_line(line),
        }
    }

    fn byte_order_mark(&mut self, line: &str) -> Result<(), Refusal> {
        let refusal =
            Refusal::new(self.span(line).start(), "Ansible reads the byte-order mark here as part of a host's name")
                .help("save the file as UTF-8 without a byte-order mark");
        if line.starts_with('[') || (line.starts_with(';') && line.contains(' ')) {
            return Err(refusal);
        }
        self.inventory.quirks.push(Quirk::Misread(refusal));
        Ok(())
    }

    fn open_section(&mut self, name: &'a str, suffix: Option<&'a str>) -> Result<(), Problem> {
        self.section = match suffix {
            None | Some("hosts") => Section::Hosts,
            Some("vars") => Section::Vars,
            Some("children") => Section::Children,
            Some(other) => {
                return Err(Refusal::new(
                    self.span(other),
                    "a section's suffix must be `:vars`, `:children` or `:hosts`",
                )
                .into());
            }
        };
        let span = self.span(name);
        if self.section == Section::Vars && self.inventory.group_id(name).is_none() {
            self.undeclared.entry(name).or_insert(Undeclared { used_at: span, parents: Vec::new() });
        }
        self.group = self.inventory.add_group(name, span);
        if self.section != Section::Vars
            && let Some(waiting) = self.undeclared.shift_remove(name)
        {
            for parent in waiting.parents {
                self.inventory.add_child(parent, self.group, waiting.used_at)?;
            }
        }
        Ok(())
    }

    fn child_line(&mut self, line: &'a str) -> Result<(), Problem> {
        let (name, after) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        // Ansible takes `name=value` for a group, and then finds that it has no section.
        let is_setting = name.contains('=') && !self.text.contains(&format!("[{name}"));
        if !is_group_name(name) || !is_blank_or_comment(after) || is_setting {
            let refusal = Refusal::new(self.span(line).start(), "a `:children` section takes one group name a line");
            return Err(refusal
                .help("hosts go in a section without a suffix, and variables in a `:vars` section")
                .into());
        }
        let span = self.span(name);
        match self.inventory.group_id(name) {
            Some(child) => self.inventory.add_child(self.group, child, span)?,
            None => {
                let waiting = self.undeclared.entry(name).or_insert(Undeclared { used_at: span, parents: Vec::new() });
                waiting.parents.push(self.group);
            }
        }
        Ok(())
    }

    fn variable_line(&mut self, line: &'a str) -> Result<(), Problem> {
        let Some((name, text)) = line.split_once('=') else {
            let help = match line.split_once([':', ' ', '\t']) {
                Some((name, _)) if is_identifier(name) && line[name.len()..].starts_with(':') => {
                    "this is YAML's form; in an INI inventory write name=value"
                }
                Some((name, _)) if is_identifier(name) => "put `=` between the name and the value",
                _ => help_for(line, "a value cannot run over several lines: join them"),
            };
            return Err(Refusal::new(self.span(line).start(), "a line in a `:vars` section must be name=value")
                .help(help)
                .into());
        };
        let (name, text) = (name.trim(), text.trim());
        let value = self.typed(text, self.span(text), &|part| self.span(&text[part]))?;
        let definition = Definition::new(name.into(), self.span(name), value);
        Ok(self.inventory.set_group_variable(self.group, definition)?)
    }

    fn host_line(&mut self, line: &'a str) -> Result<(), Problem> {
        let start = self.span(line).range().start;
        let file = self.file;
        let place = move |range: Range<usize>| Span::new(file, start + range.start..start + range.end);
        let words = words::split(line).map_err(|at| {
            Refusal::new(place(at..at), "this quote or backslash is never closed")
                .help("a host's settings must all be on one line")
        })?;
        let Some((first, settings)) = words.split_first() else { return Ok(()) };
        let name_span = place(first.range.clone());
        if first.text == "---" || first.text.ends_with(':') {
            let refusal = Refusal::new(name_span, "this is YAML, but Ansible reads the file as INI");
            return Err(refusal
                .help("a YAML inventory's name must end in .yml, .yaml or .json, or have no extension")
                .into());
        }
        // A stray `name=value` is a host to Ansible, and may hold a password.
        let name_span = if first.text.contains('=') { name_span.start() } else { name_span };
        let hosts = pattern::expand(&first.text, name_span)?;
        let definitions: Vec<_> =
            settings.iter().map(|word| self.setting(word, line, &place)).collect::<Result<_, _>>()?;
        if first.text.contains('=') {
            self.inventory
                .quirks
                .push(Quirk::StraySetting(name_span, self.inventory.group_name(self.group).to_owned()));
            if self.inventory.drops_stray_settings {
                return Ok(());
            }
        }
        self.inventory.add_hosts(self.group, &hosts, name_span, &definitions)
    }

    fn setting(&self, word: &Word, line: &str, place: &dyn Fn(Range<usize>) -> Span) -> Result<Definition, Problem> {
        let Some((name, text)) = word.text.split_once('=') else {
            let help = if word.text.starts_with(';') {
                "`;` starts a comment only at the start of a line; use `#`"
            } else {
                help_for(line, "put double quotes around a value that holds blanks: name=\"{'key': 'value'}\"")
            };
            let span = place(word.range.clone()).start();
            return Err(Refusal::new(span, "each word after a host's name must be name=value").help(help).into());
        };
        let skip = name.len() + 1;
        let whole = place(word.locate(0..skip).end..word.range.end);
        let value = self.typed(text, whole, &|part| place(word.locate(skip + part.start..skip + part.end)))?;
        Ok(Definition::new(name.into(), place(word.locate(0..name.len())), value))
    }

    fn typed(&self, text: &str, whole: Span, locate: &dyn Fn(Range<usize>) -> Span) -> Result<Value, Problem> {
        let value = match literal::parse(text, &|part| Some(locate(part))) {
            Ok(value) => value,
            Err(NoLiteral::Text) => Value::text(text, whole),
            Err(NoLiteral::TooDeep) => return Err(Failure::too_deep(whole.start()).into()),
            Err(NoLiteral::Unhashable) => {
                let refusal = Refusal::new(whole.start(), "Python reads this value as a set inside a set, and fails");
                return Err(refusal.help("remove one pair of braces, or put quotes around a template").into());
            }
        };
        Ok(if self.secret { value.attributed_to(&Value { secret: true, ..value.clone() }) } else { value })
    }

    fn finish(self) -> Result<(), Problem> {
        // A source that was not read may have declared the group.
        let Some((name, waiting)) = self.undeclared.first().filter(|_| self.inventory.is_whole()) else {
            return Ok(());
        };
        let similar = self.inventory.group_names().find(|known| crate::source::spelling::is_near(known, name));
        let help = match similar {
            Some(known) => format!("did you mean `{known}`?"),
            None => format!("add a [{name}] section, which may be empty"),
        };
        Err(Refusal::new(waiting.used_at, format!("the group `{name}` is used, but never declared")).help(help).into())
    }
}

fn help_for(line: &str, usual: &'static str) -> &'static str {
    let is_template = line.contains("{%") || line.contains("${") || (line.contains("{{") && !line.contains("\"{{"));
    if is_template {
        "if this file is a template, check what it renders to; otherwise put quotes around `{{ }}`"
    } else {
        usual
    }
}
