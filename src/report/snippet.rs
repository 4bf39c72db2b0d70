//! Draws lines of the user's files with miette, masked and cut to size.

use std::fmt;
use std::ops::Range;

use anstyle::Style;
use indexmap::IndexMap;
use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, SourceCode,
    SourceSpan, SpanContents,
};

use super::layout::wrapped;
use super::mask::{self, Masking};
use super::{is_unprintable, printable};
use crate::model::Place;
use crate::source::{FileKind, HIDDEN, SourceFile, Sources};

/// Room for a line's number.
const GUTTER: usize = 8;
/// The width to cut lines to where there is no terminal.
const USUAL_WIDTH: usize = 140;

pub fn render(sources: &Sources, places: &[&Place], style: Style, width: Option<usize>) -> String {
    let excerpts = excerpts(sources, places, width);
    let most_digits = excerpts.iter().map(Excerpt::digits).max().unwrap_or(1);
    let mut lines = Vec::new();
    for excerpt in excerpts {
        // Only the last excerpt keeps the line that closes its frame.
        lines.pop();
        let margin = " ".repeat(most_digits - excerpt.digits());
        let drawing = excerpt.draw(if lines.is_empty() { style } else { super::CYAN });
        for line in drawing.lines().skip_while(|line| !line.contains('╭')) {
            lines.push(format!("{margin}{}\n", line.trim_end()));
        }
    }
    lines.concat()
}

/// An excerpt for each line that has places on it.
fn excerpts(sources: &Sources, places: &[&Place], width: Option<usize>) -> Vec<Excerpt> {
    let mut by_line = IndexMap::<_, Vec<&Place>>::new();
    for &place in places {
        let (line, _) = sources.position(place.span);
        by_line.entry((place.span.file, line)).or_default().push(place);
    }
    let mut excerpts = Vec::new();
    for on_one_line in by_line.values() {
        let excerpt = Excerpt::new(sources, on_one_line, width);
        if excerpt.shows_all_places {
            excerpts.push(excerpt);
        } else {
            // Places that are far apart on a long line each get their own part of it.
            excerpts.extend(on_one_line.iter().map(|&place| Excerpt::new(sources, &[place], width)));
        }
    }
    excerpts
}

/// One line, as a source file of its own.
#[derive(Debug)]
struct Excerpt {
    file: String,
    line: usize,
    column: usize,
    text: String,
    labels: Vec<LabeledSpan>,
    shows_all_places: bool,
    /// An object of the live cluster has no file for a line number to be in.
    is_object: bool,
}

/// A character to show.
#[derive(Clone, Copy)]
struct Cell {
    /// The offset in the line that it stands for.
    at: usize,
    letter: char,
}

impl Excerpt {
    /// The places all start on one line.
    fn new(sources: &Sources, places: &[&Place], width: Option<usize>) -> Self {
        let first = places[0].span;
        let file = &sources[first.file];
        let (held_line, _) = sources.position(first);
        let (cells, marks) = cells_and_marks(file, file.line_range(held_line), places);

        let room = width.unwrap_or(USUAL_WIDTH).saturating_sub(GUTTER).max(40);
        let first_mark = marks.iter().map(|mark| mark.start).min().unwrap_or(0);
        let cells = cut(cells, first_mark, room);
        let is_shown = |mark: &Range<usize>| cells.last().is_some_and(|last| mark.end <= last.at + 1);

        let wrap_at = if width.is_some() { Some(room) } else { None };
        let labels = places.iter().zip(&marks).map(|(place, mark)| label(&place.message, mark, &cells, wrap_at));
        let mut text: String = cells.iter().map(|cell| cell.letter).collect();
        // The blank gives a place at the very end of the line something to point at.
        text.push(' ');
        let (line, column) = sources.location(first);
        Self {
            file: printable(&file.name).into_owned(),
            line,
            column,
            text,
            labels: labels.collect(),
            shows_all_places: places.len() == 1 || marks.iter().all(is_shown),
            is_object: file.kind == FileKind::Cluster,
        }
    }

    /// The width of the line's number.
    fn digits(&self) -> usize {
        self.line.to_string().len()
    }

    fn draw(&self, style: Style) -> String {
        let mut theme = GraphicalTheme::unicode_nocolor();
        let ansi = miette::ThemeStyles::ansi();
        theme.styles.linum = ansi.linum;
        theme.styles.highlights = vec![match style {
            super::RED => ansi.error,
            super::YELLOW => ansi.warning,
            _ => ansi.advice,
        }];
        let mut drawing = String::new();
        let handler = GraphicalReportHandler::new_themed(theme).with_context_lines(0).with_wrap_lines(false);
        _ = handler.render_report(&mut drawing, self);
        if self.is_object { drawing.replacen(&format!(":{}:{}", self.line, self.column), "", 1) } else { drawing }
    }
}

/// The masked line at `bounds`, and the part of it that each place covers.
fn cells_and_marks(file: &SourceFile, bounds: Range<usize>, places: &[&Place]) -> (Vec<Cell>, Vec<Range<usize>>) {
    if file.kind == FileKind::Decrypted {
        return (hidden_cells(0).collect(), vec![0..1; places.len()]);
    }
    let line = &file.text[bounds.clone()];
    let mut marks = Vec::new();
    for place in places {
        let range = place.span.range();
        let start = range.start.saturating_sub(bounds.start).min(line.len());
        marks.push(start..range.end.saturating_sub(bounds.start));
    }
    // The mask needs to see which marks run past the line, so they are cut only after it.
    let masking = mask::masking(&file.text, file.indentation(), bounds, &marks, file.kind);
    for mark in &mut marks {
        mark.end = mark.end.min(line.len());
    }
    (masked_cells(line, masking), marks)
}

fn hidden_cells(at: usize) -> impl Iterator<Item = Cell> {
    HIDDEN.chars().map(move |letter| Cell { at, letter })
}

fn masked_cells(line: &str, masking: Masking) -> Vec<Cell> {
    let mut hidden = masking.hidden.into_iter().peekable();
    let mut cells = Vec::new();
    for (at, letter) in line[..masking.end].char_indices() {
        while hidden.peek().is_some_and(|range| range.end <= at) {
            hidden.next();
        }
        match hidden.peek() {
            Some(range) if range.start == at => cells.extend(hidden_cells(at)),
            Some(range) if range.start < at => {}
            _ if letter == '\t' => cells.push(Cell { at, letter: ' ' }),
            _ if is_unprintable(letter) => cells.push(Cell { at, letter: char::REPLACEMENT_CHARACTER }),
            _ => cells.push(Cell { at, letter }),
        }
    }
    cells
}

/// At most `room` cells: the start of the line, which names the host or the variable, and the part from `focus` on.
fn cut(mut cells: Vec<Cell>, focus: usize, room: usize) -> Vec<Cell> {
    if cells.len() <= room {
        return cells;
    }
    let surplus = cells.len() - room;
    let first_word = cells.iter().position(|cell| matches!(cell.letter, ' ' | '=')).map_or(0, |end| end + 1);
    let gap_start = first_word.min(room / 3);
    // The gap ends a little before the focus, or sooner if the rest of the line then fits.
    let before_focus = cells_before(&cells, focus).len().saturating_sub(room / 8);
    let gap_end = before_focus.min(gap_start + surplus + 1);
    if gap_end > gap_start + 1 {
        let ellipsis = Cell { at: cells[gap_start].at, letter: '…' };
        cells.splice(gap_start..gap_end, [ellipsis]);
    }
    if cells.len() > room {
        cells.truncate(room);
        cells[room - 1].letter = '…';
    }
    cells
}

fn cells_before(cells: &[Cell], offset: usize) -> &[Cell] {
    &cells[..cells.partition_point(|cell| cell.at < offset)]
}

/// The message hangs from the middle of its mark, and is wrapped to end by the column `wrap_at`.
fn label(message: &str, mark: &Range<usize>, cells: &[Cell], wrap_at: Option<usize>) -> LabeledSpan {
    let up_to_start = cells_before(cells, mark.start);
    let up_to_end = cells_before(cells, mark.end);
    let middle = (up_to_start.len() + up_to_end.len()) / 2;
    let width = wrap_at.map(|column| column.saturating_sub(middle + 4).max(24));
    let start = byte_length(up_to_start);
    LabeledSpan::new(Some(wrapped(message, 0, 0, width)), start, byte_length(up_to_end) - start)
}

fn byte_length(cells: &[Cell]) -> usize {
    cells.iter().map(|cell| cell.letter.len_utf8()).sum()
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

/// Gives miette the whole line and no neighbour of it, whichever span it asks for.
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
