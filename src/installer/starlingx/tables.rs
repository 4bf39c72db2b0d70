//! What `system host-list` and `system host-label-list` print, wherever it is pasted.

use indexmap::IndexSet;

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
        span: Option<Span>,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    Working,
    Disabled,
    Unreachable,
}

const STATES: [(&str, &[(&str, State)]); 3] = [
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
const CLOSED: usize = 2;
const NO_WRAP: &str = "if the terminal wrapped or cut the lines, run the command again with --nowrap, into a file";

/// What lies between the bars. A log's time, or a quotation mark, may stand before the first.
fn cells(line: &str) -> Option<Vec<&str>> {
    let (before, rest) = line.split_once('|')?;
    let rest = rest.trim_end();
    let is_row = before.trim().is_empty() || rest.ends_with('|');
    is_row.then(|| rest.strip_suffix('|').unwrap_or(rest).split('|').map(str::trim).collect())
}

fn titles(cells: &[&str]) -> Option<Vec<String>> {
    let plain = |cell: &&str| Vec::from_iter(cell.to_lowercase().replace('_', " ").split_whitespace()).join(" ");
    let titles: Vec<_> = cells.iter().map(plain).collect();
    let has = |title: &str| titles.iter().any(|own| own == title);
    (has("hostname") && (has("personality") || has("label key"))).then_some(titles)
}

pub fn is_table(text: &str) -> bool {
    text.contains('|') && text.split(['\n', '\r']).filter_map(cells).any(|cells| titles(&cells).is_some())
}

/// A cell's text, and the place of its first line.
type Cell = (String, Span);

#[derive(Default)]
struct Table {
    titles: Vec<String>,
    rows: Vec<Vec<Cell>>,
    /// Where its titles are, and whether a border stands above them.
    span: Option<Span>,
    is_boxed: bool,
    borders: usize,
    /// The host of a command that has printed nothing so far.
    silent: Option<String>,
}

pub fn read(text: &str, file: FileId) -> Result<Vec<Row>, Refusal> {
    let span = |part: &str| Span::of(file, text, part);
    let (mut tables, mut follows_border) = (Vec::<Table>::new(), false);
    for line in text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()) {
        let is_prompt =
            line.contains("system ") && !line.trim_end().ends_with('|') || line.trim_end().ends_with(['$', '#']);
        if is_prompt {
            let arguments =
                line.split_once("system host-label-list ").filter(|_| !line.contains(['|', '>'])).map(|(_, rest)| rest);
            let host = arguments.and_then(|rest| rest.split_whitespace().find(|word| !word.starts_with('-')));
            tables.push(Table { silent: host.map(str::to_lowercase), borders: CLOSED, ..Table::default() });
            continue;
        }
        // Whatever a command printed, such as an error, is not "no labels", unless it is a table's frame.
        if let Some(command) =
            tables.last_mut().filter(|_| !line.contains("+-") && !line.to_lowercase().contains("label key"))
        {
            command.silent = None;
        }
        if let Some(at) = line.find('\u{1b}').filter(|_| line.matches('|').count() > 1) {
            return Err(Refusal::new(span(&line[at..at]), "this row has a terminal's colour codes")
                .help("save it again without colour"));
        }
        let (cells, is_border) = (cells(line), line.contains("+--"));
        let follows_border = std::mem::replace(&mut follows_border, is_border);
        if let Some(titles) = cells.as_deref().and_then(titles) {
            tables.push(Table { titles, span: Some(span(line.trim())), is_boxed: follows_border, ..Table::default() });
            continue;
        }
        // One border is under the titles, and the next closes the table.
        let Some(table) = tables.last_mut().filter(|table| table.borders < CLOSED) else { continue };
        match cells {
            _ if is_border => table.borders += if table.rows.is_empty() { 1 } else { CLOSED },
            Some(cells) if cells.iter().all(|cell| cell.trim_matches(['-', ':']).is_empty()) => {}
            Some(cells) if cells.len() != table.titles.len() || !line.trim_end().ends_with('|') => {
                return Err(Refusal::new(span(line.trim()), "this row does not have the table's columns").help(NO_WRAP));
            }
            Some(cells) => match table.rows.last_mut() {
                Some(row) if is_continuation(&table.titles, &cells) => {
                    row.iter_mut().zip(cells).for_each(|((text, _), more)| text.push_str(more))
                }
                _ => table.rows.push(cells.iter().map(|cell| (cell.to_string(), span(cell))).collect()),
            },
            None => {}
        }
    }
    let mark = |host: &str, span, fact| Row { host: Named { name: host.into(), span }, fact };
    let mut all_rows = Vec::new();
    for table in &tables {
        let rows: Vec<_> = table.rows.iter().map(|row| table.row(row)).collect::<Result<_, _>>()?;
        all_rows.extend(table.silent.iter().map(|host| mark(host, None, Fact::Listing)));
        if table.titles.iter().any(|title| title == "label key") {
            let hosts: IndexSet<_> =
                rows.iter().map(|row| &*row.host.name).chain(rows.is_empty().then_some("")).collect();
            all_rows.extend(hosts.into_iter().map(|host| mark(host, None, Fact::Listing)));
        } else if table.is_boxed && table.borders < CLOSED {
            all_rows.push(mark("", table.span, Fact::CutOff));
        }
        all_rows.extend(rows);
    }
    Ok(all_rows)
}

/// A long cell wraps onto a row in which the short ones are empty.
fn is_continuation(titles: &[String], cells: &[&str]) -> bool {
    let is_empty = |title: &str| titles.iter().zip(cells).any(|(own, cell)| own == title && cell.is_empty());
    is_empty("id") || is_empty("hostname") || is_empty("label key")
}

impl Table {
    fn row(&self, row: &[Cell]) -> Result<Row, Refusal> {
        let cell = |title: &str| self.titles.iter().position(|own| own == title).map(|column| &row[column]);
        let (name, name_at) = cell("hostname").unwrap_or(&row[0]);
        let fact = match (cell("personality"), cell("label key"), cell("label value")) {
            (Some((personality, at)), ..) => {
                let role = match &*personality.to_lowercase() {
                    _ if name == "None" => Role::Other,
                    "controller" => Role::Controller,
                    "worker" | "compute" => Role::Worker,
                    "storage" | "edgeworker" | "none" | "" => Role::Other,
                    _ => return Err(Refusal::new(*at, "a personality is controller, worker or storage").help(NO_WRAP)),
                };
                let mut states = Vec::new();
                for (title, words, (text, at)) in
                    STATES.iter().filter_map(|(title, words)| Some((title, words, cell(title)?)))
                {
                    let state = words.iter().find(|(word, _)| text.eq_ignore_ascii_case(word));
                    let unknown =
                        || Refusal::new(*at, format!("this is no value of the column `{title}`")).help(NO_WRAP);
                    states.push((state.ok_or_else(unknown)?.1, *at));
                }
                let worst = states.iter().map(|&(state, _)| state).max();
                Fact::Host {
                    role,
                    state: worst.filter(|&worst| worst != State::Working || states.len() == STATES.len()),
                    span: states.first().zip(states.last()).map(|((_, first), (_, last))| first.through(*last)),
                }
            }
            (None, Some((key, at)), Some((value, value_at))) if pair_fault(key, value).is_none() => {
                Fact::Label(Label { span: Some(at.through(*value_at)), ..Label::known(key, value) })
            }
            _ => return Err(Refusal::new(*name_at, "this row does not give a label's key and value").help(NO_WRAP)),
        };
        Ok(Row { host: Named { name: name.to_lowercase().into(), span: Some(*name_at) }, fact })
    }
}
