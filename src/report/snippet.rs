//! Lines of the user's files, masked and cut to size, drawn by miette.

use std::fmt;
use std::ops::Range;

use anstyle::Style;
use indexmap::IndexMap;
use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, SourceCode,
    SourceSpan, SpanContents,
};

use super::human::wrapped;
use super::mask::{
    Masking, {self},
};
use super::{is_unprintable, printable};
use crate::model::Place;
use crate::source::{FileKind, HIDDEN, Sources};

/// Room for a line's number, and the width to cut lines to where there is no terminal.
const GUTTER: usize = 8;
const USUAL_WIDTH: usize = 140;

pub fn render(sources: &Sources, places: &[&Place], style: Style, width: Option<usize>) -> String {
    let mut by_line = IndexMap::<_, Vec<&Place>>::new();
    for &place in places {
        by_line.entry((place.span.file, sources.position(place.span).0)).or_default().push(place);
    }
    let digits = places.iter().map(|place| sources.location(place.span).0.to_string().len()).max().unwrap_or(1);
    let mut lines = Vec::new();
    for together in by_line.values() {
        let excerpt = Excerpt::new(sources, together, width);
        // Places that are far apart on a long line each get their own part of it.
        let apart = || together.iter().map(|&place| Excerpt::new(sources, &[place], width)).collect();
        for excerpt in if excerpt.shows_all { vec![excerpt] } else { apart() } {
            lines.pop();
            let margin = " ".repeat(digits - excerpt.line.to_string().len());
            let style = if lines.is_empty() { style } else { super::CYAN };
            lines.extend(
                excerpt
                    .draw(style)
                    .lines()
                    .skip_while(|line| !line.contains('╭'))
                    .map(|line| format!("{margin}{}\n", line.trim_end())),
            );
        }
    }
    lines.concat()
}

/// One line, as a source file of its own.
#[derive(Debug)]
struct Excerpt {
    file: String,
    line: usize,
    column: usize,
    text: String,
    labels: Vec<LabeledSpan>,
    shows_all: bool,
    /// An object of the live cluster has no file for a line number to be in.
    is_object: bool,
}

/// A character to show, with the offset in the line that it stands for.
type Cell = (usize, char);

impl Excerpt {
    fn new(sources: &Sources, places: &[&Place], width: Option<usize>) -> Self {
        let file = &sources[places[0].span.file];
        let (line, column) = sources.location(places[0].span);
        let bounds = file.line_range(sources.position(places[0].span).0);
        let within = |offset: usize| offset.clamp(bounds.start, bounds.end) - bounds.start;
        let mut marks: Vec<_> =
            places.iter().map(|place| within(place.span.range().start)..within(place.span.range().end)).collect();
        let cells = if file.kind == FileKind::Decrypted {
            marks.fill(0..1);
            HIDDEN.chars().map(|letter| (0, letter)).collect()
        } else {
            let whole =
                |place: &&Place| within(place.span.range().start)..place.span.range().end.saturating_sub(bounds.start);
            let whole_marks: Vec<_> = places.iter().map(whole).collect();
            cells(&file.text[bounds.clone()], mask::masking(&file.text, bounds.clone(), &whole_marks, file.kind))
        };
        let room = width.unwrap_or(USUAL_WIDTH).saturating_sub(GUTTER).max(40);
        let cells = cut(cells, marks.iter().map(|mark| mark.start).min().unwrap_or(0), room);
        let shows_all =
            places.len() == 1 || marks.iter().all(|mark| cells.last().is_some_and(|&(last, _)| mark.end <= last + 1));
        let before = |offset: usize| cells.iter().take_while(move |&&(at, _)| at < offset);
        let label = |(place, mark): (&&Place, &Range<usize>)| {
            let [start, end] =
                [mark.start, mark.end].map(|offset| before(offset).map(|(_, letter)| letter.len_utf8()).sum::<usize>());
            let middle = (before(mark.start).count() + before(mark.end).count()) / 2;
            let message = wrapped(&place.message, 0, 0, width.map(|_| room.saturating_sub(middle + 4).max(24)));
            LabeledSpan::new(Some(message), start, end - start)
        };
        let labels = places.iter().zip(&marks).map(label).collect();
        // The blank gives a place at the very end of the line something to point at.
        let text = cells.iter().map(|&(_, letter)| letter).chain([' ']).collect();
        Self {
            file: printable(&file.name).into_owned(),
            line,
            column,
            text,
            labels,
            shows_all,
            is_object: file.kind == FileKind::Cluster,
        }
    }

    fn draw(&self, style: Style) -> String {
        let mut theme = GraphicalTheme::unicode_nocolor();
        let plain = miette::ThemeStyles::ansi();
        theme.styles.linum = plain.linum;
        theme.styles.highlights = vec![match style {
            super::RED => plain.error,
            super::YELLOW => plain.warning,
            _ => plain.advice,
        }];
        let mut drawing = String::new();
        let handler = GraphicalReportHandler::new_themed(theme).with_context_lines(0).with_wrap_lines(false);
        _ = handler.render_report(&mut drawing, self);
        if self.is_object { drawing.replacen(&format!(":{}:{}", self.line, self.column), "", 1) } else { drawing }
    }
}

fn cells(line: &str, Masking { hidden, end }: Masking) -> Vec<Cell> {
    let mut hidden = hidden.into_iter().peekable();
    let mut cells = Vec::new();
    for (at, letter) in line[..end].char_indices() {
        while hidden.next_if(|range| range.end <= at).is_some() {}
        match hidden.peek().filter(|range| range.start <= at) {
            Some(range) if range.start == at => cells.extend(HIDDEN.chars().map(|star| (at, star))),
            Some(_) => {}
            None if letter == '\t' => cells.push((at, ' ')),
            None => cells.push((at, if is_unprintable(letter) { char::REPLACEMENT_CHARACTER } else { letter })),
        }
    }
    cells
}

/// At most `room` cells: the start of the line, which names the host or the variable, and the part from `focus` on.
fn cut(mut cells: Vec<Cell>, focus: usize, room: usize) -> Vec<Cell> {
    let focus = cells.partition_point(|&(at, _)| at < focus);
    let name = cells.iter().position(|&(_, letter)| matches!(letter, ' ' | '=')).map_or(0, |end| end + 1).min(room / 3);
    let surplus = cells.len().saturating_sub(room);
    let resume = focus.saturating_sub(room / 8).min(name + surplus + 1);
    if surplus > 0 && resume > name + 1 {
        let ellipsis = (cells[name].0, '…');
        cells.splice(name..resume, [ellipsis]);
    }
    if cells.len() > room {
        cells.truncate(room);
        cells[room - 1].1 = '…';
    }
    cells
}

impl fmt::Display for Excerpt {
    fn fmt(&self, _: &mut fmt::Formatter) -> fmt::Result {
        Ok(())
    }
}

impl std::error::Error for Excerpt {}

impl Diagnostic for Excerpt {
    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.labels.iter().cloned()))
    }
}

/// Whatever is asked for, the whole line and no neighbour of it.
impl SourceCode for Excerpt {
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let whole = (0..self.text.len()).into();
        Ok(Box::new(MietteSpanContents::new_named(
            self.file.clone(),
            self.text.as_bytes(),
            whole,
            self.line - 1,
            self.column - 1,
            1,
        )))
    }
}
