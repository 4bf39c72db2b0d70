//! Reads an INI inventory.

use std::ops::Range;

use indexmap::IndexMap;

use super::graph::{GroupId, Inventory, UNGROUPED};
use super::literal::{self, NoLiteral};
use super::variables::Definition;
use super::words::{self, Word};
use super::{Quirk, pattern};
use crate::source::{Failure, FileId, FileKind, Problem, Refusal, Sources, Span, Value, spelling};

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

/// `[group]` or `[group:suffix]`.
pub struct Header<'a> {
    pub group: &'a str,
    suffix: Option<&'a str>,
}

pub fn header(line: &str) -> Option<Header<'_>> {
    let (title, after) = line.strip_prefix('[')?.split_once(']')?;
    let header = match title.split_once(':') {
        Some((group, suffix)) => Header { group, suffix: Some(suffix) },
        None => Header { group: title, suffix: None },
    };
    let is_valid = is_group_name(header.group) && header.suffix.is_none_or(is_identifier) && is_blank_or_comment(after);
    if is_valid { Some(header) } else { None }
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
        if let Some(header) = header(line) {
            return self.open_section(header);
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

    fn open_section(&mut self, header: Header<'a>) -> Result<(), Problem> {
        self.section = match header.suffix {
            None | Some("hosts") => Section::Hosts,
            Some("vars") => Section::Vars,
            Some("children") => Section::Children,
            Some(other) => {
                let message = "a section's suffix must be `:vars`, `:children` or `:hosts`";
                return Err(Refusal::new(self.span(other), message).into());
            }
        };
        let name = header.group;
        let span = self.span(name);
        if self.section == Section::Vars && self.inventory.group_id(name).is_none() {
            self.undeclared.entry(name).or_insert(Undeclared { used_at: span, parents: Vec::new() });
        }
        self.group = self.inventory.add_group(name, span);
        if self.section != Section::Vars
            && let Some(undeclared) = self.undeclared.shift_remove(name)
        {
            for parent in undeclared.parents {
                self.inventory.add_child(parent, self.group, undeclared.used_at)?;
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
            let help = "hosts go in a section without a suffix, and variables in a `:vars` section";
            return Err(refusal.help(help).into());
        }
        let span = self.span(name);
        match self.inventory.group_id(name) {
            Some(child) => self.inventory.add_child(self.group, child, span)?,
            None => {
                let undeclared =
                    self.undeclared.entry(name).or_insert(Undeclared { used_at: span, parents: Vec::new() });
                undeclared.parents.push(self.group);
            }
        }
        Ok(())
    }

    fn variable_line(&mut self, line: &'a str) -> Result<(), Problem> {
        let Some((name, text)) = line.split_once('=') else {
            let refusal = Refusal::new(self.span(line).start(), "a line in a `:vars` section must be name=value");
            return Err(refusal.help(help_for_variable_line(line)).into());
        };
        let name = name.trim();
        let text = text.trim();
        let value = self.typed(text, self.span(text), &|part| self.span(&text[part]))?;
        let definition = Definition::new(name.into(), self.span(name), value);
        Ok(self.inventory.set_group_variable(self.group, definition)?)
    }

    /// The place of a range of a line.
    fn span_in(&self, line: &str, range: Range<usize>) -> Span {
        let start = self.span(line).range().start;
        Span::new(self.file, start + range.start..start + range.end)
    }

    fn host_line(&mut self, line: &'a str) -> Result<(), Problem> {
        let words = words::split(line).map_err(|at| {
            Refusal::new(self.span_in(line, at..at), "this quote or backslash is never closed")
                .help("a host's settings must all be on one line")
        })?;
        let Some((first, settings)) = words.split_first() else { return Ok(()) };
        let name_span = self.span_in(line, first.range.clone());
        if first.text == "---" || first.text.ends_with(':') {
            let refusal = Refusal::new(name_span, "this is YAML, but Ansible reads the file as INI");
            let help = "a YAML inventory's name must end in .yml, .yaml or .json, or have no extension";
            return Err(refusal.help(help).into());
        }
        // A stray `name=value` is a host to Ansible. It may hold a password, so its span covers no text.
        let is_stray_setting = first.text.contains('=');
        let name_span = if is_stray_setting { name_span.start() } else { name_span };
        let hosts = pattern::expand(&first.text, name_span)?;
        let definitions: Vec<_> = settings.iter().map(|word| self.setting(line, word)).collect::<Result<_, _>>()?;
        if is_stray_setting {
            let group = self.inventory.group_name(self.group).to_owned();
            self.inventory.quirks.push(Quirk::StraySetting(name_span, group));
            if self.inventory.drops_stray_settings {
                return Ok(());
            }
        }
        self.inventory.add_hosts(self.group, &hosts, name_span, &definitions)
    }

    /// One `name=value` of a host's line.
    fn setting(&self, line: &str, word: &Word) -> Result<Definition, Problem> {
        let Some((name, text)) = word.text.split_once('=') else {
            let span = self.span_in(line, word.range.clone()).start();
            let refusal = Refusal::new(span, "each word after a host's name must be name=value");
            return Err(refusal.help(help_for_setting(line, word)).into());
        };
        let text_start = name.len() + "=".len();
        let name_span = self.span_in(line, word.locate(0..name.len()));
        let value_span = self.span_in(line, word.locate(0..text_start).end..word.range.end);
        let locate =
            |part: Range<usize>| self.span_in(line, word.locate(text_start + part.start..text_start + part.end));
        let value = self.typed(text, value_span, &locate)?;
        Ok(Definition::new(name.into(), name_span, value))
    }

    /// The text as a Python literal, or else as a string. `locate` gives the place of a range of it.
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
        if self.secret {
            return Ok(value.attributed_to(&Value { secret: true, ..value.clone() }));
        }
        Ok(value)
    }

    fn finish(self) -> Result<(), Problem> {
        // A source that was not read may have declared the group.
        if self.inventory.more_hosts().is_some() {
            return Ok(());
        }
        let Some((name, undeclared)) = self.undeclared.first() else { return Ok(()) };
        let similar = self.inventory.group_names().find(|known| spelling::is_near(known, name));
        let help = match similar {
            Some(known) => format!("did you mean `{known}`?"),
            None => format!("add a [{name}] section, which may be empty"),
        };
        Err(Refusal::new(undeclared.used_at, format!("the group `{name}` is used, but never declared"))
            .help(help)
            .into())
    }
}

const TEMPLATE_HELP: &str = "if this file is a template, check what it renders to; otherwise put quotes around `{{ }}`";

fn help_for_variable_line(line: &str) -> &'static str {
    match line.split_once([':', ' ', '\t']) {
        Some((name, _)) if is_identifier(name) && line[name.len()..].starts_with(':') => {
            "this is YAML's form; in an INI inventory write name=value"
        }
        Some((name, _)) if is_identifier(name) => "put `=` between the name and the value",
        _ if is_template(line) => TEMPLATE_HELP,
        _ => "a value cannot run over several lines: join them",
    }
}

fn help_for_setting(line: &str, word: &Word) -> &'static str {
    if word.text.starts_with(';') {
        "`;` starts a comment only at the start of a line; use `#`"
    } else if is_template(line) {
        TEMPLATE_HELP
    } else {
        "put double quotes around a value that holds blanks: name=\"{'key': 'value'}\""
    }
}

fn is_template(line: &str) -> bool {
    line.contains("{%") || line.contains("${") || (line.contains("{{") && !line.contains("\"{{"))
}
