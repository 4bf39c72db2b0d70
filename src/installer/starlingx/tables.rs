//! What `system host-list` and `system host-label-list` print, wherever it is pasted.

use indexmap::IndexSet;

use crate::model::wording::joined;
use crate::model::{Label, Named, pair_fault};
use crate::source::{FileId, Refusal, Span};

#[derive(Clone, Debug)]
pub struct Row {
    pub host: Named,
    pub fact: Fact,
}

/// What a row says of its host.
#[derive(Clone, Debug)]
pub enum Fact {
    Host {
        role: Role,
        state: Option<State>,
        state_at: Option<Span>,
    },
    Label(Label),
    /// All the labels of a host follow; or, with no name, a table of labels that has no rows.
    Listing,
    /// The list of hosts lacks its closing border.
    CutOff,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Controller,
    Worker,
    Other,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    Working,
    Disabled,
    Unreachable,
}

/// The columns that give a host's state, each with what its words mean.
const STATE_COLUMNS: [(&str, &[(&str, State)]); 3] = [
    ("administrative", &[("unlocked", State::Working), ("locked", State::Disabled)]),
    ("operational", &[("enabled", State::Working), ("disabled", State::Disabled)]),
    (
        "availability",
        &[
            ("available", State::Working),
            ("degraded", State::Working),
            ("online", State::Disabled),
            ("intest", State::Disabled),
            ("offline", State::Unreachable),
            ("failed", State::Unreachable),
            ("power-off", State::Unreachable),
        ],
    ),
];
const NO_WRAP: &str = "if the terminal wrapped or cut the lines, run the command again with --nowrap, into a file";

/// What lies between the bars. A log's time, or a quotation mark, may stand before the first.
fn cells(line: &str) -> Option<Vec<&str>> {
    let (before, rest) = line.split_once('|')?;
    let rest = rest.trim_end();
    let inside = match rest.strip_suffix('|') {
        Some(inside) => inside,
        None if before.trim().is_empty() => rest,
        None => return None,
    };
    Some(inside.split('|').map(str::trim).collect())
}

/// The cells in lower case and with single blanks, if they are the titles of a table of hosts or of labels.
fn titles(cells: &[&str]) -> Option<Vec<String>> {
    let mut titles = Vec::new();
    for cell in cells {
        titles.push(joined(cell.to_lowercase().replace('_', " ").split_whitespace(), " "));
    }
    let has = |title: &str| titles.iter().any(|own| own == title);
    if has("hostname") && (has("personality") || has("label key")) { Some(titles) } else { None }
}

pub fn is_table(text: &str) -> bool {
    text.contains('|') && text.split(['\n', '\r']).filter_map(cells).any(|cells| titles(&cells).is_some())
}

pub fn read(text: &str, file: FileId) -> Result<Vec<Row>, Refusal> {
    let mut scanner = Scanner { text, file, outputs: Vec::new(), follows_border: false };
    for line in text.split(['\n', '\r']) {
        if !line.trim().is_empty() {
            scanner.add_line(line)?;
        }
    }
    let mut rows = Vec::new();
    for output in scanner.outputs {
        match output {
            Output::Nothing { host } => rows.push(unplaced_row(&host, Fact::Listing)),
            Output::Table(table) => rows.extend(table.read()?),
            Output::Other => {}
        }
    }
    Ok(rows)
}

fn unplaced_row(host: &str, fact: Fact) -> Row {
    Row { host: Named { name: host.into(), span: None }, fact }
}

/// What a command printed.
enum Output {
    Table(Table),
    /// `system host-label-list` prints nothing for a host that has no labels.
    Nothing {
        host: String,
    },
    Other,
}

struct Table {
    titles: Vec<String>,
    titles_at: Span,
    rows: Vec<Vec<Cell>>,
    has_top_border: bool,
    has_border_under_titles: bool,
    is_closed: bool,
}

struct Cell {
    text: String,
    /// Of its first line, if it wraps.
    span: Span,
}

/// Splits a terminal's text into the outputs of its commands.
struct Scanner<'a> {
    text: &'a str,
    file: FileId,
    outputs: Vec<Output>,
    follows_border: bool,
}

impl Scanner<'_> {
    fn add_line(&mut self, line: &str) -> Result<(), Refusal> {
        let (file, text) = (self.file, self.text);
        let span = |part: &str| Span::of(file, text, part);
        if is_prompt(line) {
            self.outputs.push(match host_asked_for_labels(line) {
                Some(host) => Output::Nothing { host: host.to_lowercase() },
                None => Output::Other,
            });
            return Ok(());
        }
        // Whatever a command printed, such as an error, is not "no labels", unless it is a table's frame.
        let is_frame = line.contains("+-") || line.to_lowercase().contains("label key");
        if !is_frame && let Some(output @ Output::Nothing { .. }) = self.outputs.last_mut() {
            *output = Output::Other;
        }
        if let Some(at) = line.find('\u{1b}')
            && line.matches('|').count() > 1
        {
            let refusal = Refusal::new(span(&line[at..at]), "this row has a terminal's colour codes");
            return Err(refusal.help("save it again without colour"));
        }

        let cells = cells(line);
        let is_border = line.contains("+--");
        if let Some(titles) = cells.as_deref().and_then(titles) {
            self.outputs.push(Output::Table(Table {
                titles,
                titles_at: span(line.trim()),
                rows: Vec::new(),
                has_top_border: self.follows_border,
                has_border_under_titles: false,
                is_closed: false,
            }));
        } else if let Some(Output::Table(table)) = self.outputs.last_mut()
            && !table.is_closed
        {
            if is_border {
                table.add_border();
            } else if let Some(cells) = cells {
                table.add_cells(line, &cells, span)?;
            }
        }
        self.follows_border = is_border;
        Ok(())
    }
}

fn is_prompt(line: &str) -> bool {
    let has_a_command = line.contains("system ") && !line.trim_end().ends_with('|');
    has_a_command || line.trim_end().ends_with(['$', '#'])
}

/// None also if the command's output is piped or redirected, since its silence then says nothing.
fn host_asked_for_labels(prompt: &str) -> Option<&str> {
    if prompt.contains(['|', '>']) {
        return None;
    }
    let (_, arguments) = prompt.split_once("system host-label-list ")?;
    arguments.split_whitespace().find(|word| !word.starts_with('-'))
}

impl Table {
    /// One border is under the titles, and the next closes the table.
    fn add_border(&mut self) {
        if self.rows.is_empty() && !self.has_border_under_titles {
            self.has_border_under_titles = true;
        } else {
            self.is_closed = true;
        }
    }

    fn add_cells(&mut self, line: &str, cells: &[&str], span: impl Fn(&str) -> Span) -> Result<(), Refusal> {
        let is_markdown_rule = cells.iter().all(|cell| cell.trim_matches(['-', ':']).is_empty());
        if is_markdown_rule {
            return Ok(());
        }
        if cells.len() != self.titles.len() || !line.trim_end().ends_with('|') {
            return Err(Refusal::new(span(line.trim()), "this row does not have the table's columns").help(NO_WRAP));
        }
        if self.is_continuation(cells)
            && let Some(row) = self.rows.last_mut()
        {
            for (cell, more) in row.iter_mut().zip(cells) {
                cell.text.push_str(more);
            }
        } else {
            self.rows.push(cells.iter().map(|cell| Cell { text: cell.to_string(), span: span(cell) }).collect());
        }
        Ok(())
    }

    /// A long cell wraps onto a row in which the short ones are empty.
    fn is_continuation(&self, cells: &[&str]) -> bool {
        let mut columns = self.titles.iter().zip(cells);
        columns.any(|(title, cell)| cell.is_empty() && matches!(title.as_str(), "id" | "hostname" | "label key"))
    }

    /// The table's rows, after those that say what it lists.
    fn read(&self) -> Result<Vec<Row>, Refusal> {
        let own_rows: Vec<_> = self.rows.iter().map(|row| self.read_row(row)).collect::<Result<_, _>>()?;
        let mut rows = Vec::new();
        if self.titles.iter().any(|title| title == "label key") {
            let mut hosts: IndexSet<_> = own_rows.iter().map(|row| &*row.host.name).collect();
            if hosts.is_empty() {
                hosts.insert("");
            }
            rows.extend(hosts.into_iter().map(|host| unplaced_row(host, Fact::Listing)));
        } else if self.has_top_border && !self.is_closed {
            rows.push(Row { host: Named { name: "".into(), span: Some(self.titles_at) }, fact: Fact::CutOff });
        }
        rows.extend(own_rows);
        Ok(rows)
    }

    fn cell<'a>(&self, row: &'a [Cell], title: &str) -> Option<&'a Cell> {
        let column = self.titles.iter().position(|own| own == title)?;
        Some(&row[column])
    }

    fn read_row(&self, row: &[Cell]) -> Result<Row, Refusal> {
        let name = self.cell(row, "hostname").unwrap_or(&row[0]);
        let fact = if let Some(personality) = self.cell(row, "personality") {
            self.host(row, role(name, personality)?)?
        } else if let Some(key) = self.cell(row, "label key")
            && let Some(value) = self.cell(row, "label value")
            && pair_fault(&key.text, &value.text).is_none()
        {
            Fact::Label(Label { span: Some(key.span.through(value.span)), ..Label::known(&key.text, &value.text) })
        } else {
            return Err(Refusal::new(name.span, "this row does not give a label's key and value").help(NO_WRAP));
        };
        Ok(Row { host: Named { name: name.text.to_lowercase().into(), span: Some(name.span) }, fact })
    }

    /// A host's state is the worst that any column gives.
    fn host(&self, row: &[Cell], role: Role) -> Result<Fact, Refusal> {
        let mut worst = None;
        let mut spans = Vec::new();
        for (title, words) in STATE_COLUMNS {
            let Some(cell) = self.cell(row, title) else { continue };
            let Some(&(_, state)) = words.iter().find(|(word, _)| cell.text.eq_ignore_ascii_case(word)) else {
                return Err(
                    Refusal::new(cell.span, format!("this is not a value of the column `{title}`")).help(NO_WRAP)
                );
            };
            worst = worst.max(Some(state));
            spans.push(cell.span);
        }
        // A column that is missing might say that the host is not working.
        if worst == Some(State::Working) && spans.len() < STATE_COLUMNS.len() {
            worst = None;
        }
        let state_at = spans.first().zip(spans.last()).map(|(first, last)| first.through(*last));
        Ok(Fact::Host { role, state: worst, state_at })
    }
}

fn role(name: &Cell, personality: &Cell) -> Result<Role, Refusal> {
    // A host that is not configured yet has no name.
    if name.text == "None" {
        return Ok(Role::Other);
    }
    match &*personality.text.to_lowercase() {
        "controller" => Ok(Role::Controller),
        "worker" | "compute" => Ok(Role::Worker),
        "storage" | "edgeworker" | "none" | "" => Ok(Role::Other),
        _ => Err(Refusal::new(personality.span, "a personality is controller, worker or storage").help(NO_WRAP)),
    }
}
