//! Fits text and tables to the terminal's width. Without a width nothing is wrapped.

use comfy_table::{ContentArrangement, Table, presets};

use super::printable;

/// Text that starts at column `start`, and hangs at column `indent`.
pub fn wrapped(text: &str, start: usize, indent: usize, width: Option<usize>) -> String {
    filled(&printable(text), start, indent, width)
}

/// Like `wrapped`, for text that is printable already, and may have colours.
pub fn filled(text: &str, start: usize, indent: usize, width: Option<usize>) -> String {
    let Some(width) = width else { return text.to_owned() };
    let first = " ".repeat(start);
    let others = " ".repeat(indent);
    let options = textwrap::Options::new(width)
        .initial_indent(&first)
        .subsequent_indent(&others)
        .break_words(false)
        .wrap_algorithm(textwrap::WrapAlgorithm::FirstFit)
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(text, options).trim_start().to_owned()
}

pub fn table(titles: &[&str], rows: Vec<Vec<String>>, width: Option<usize>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(titles.iter().map(|title| title.to_uppercase()));
    for row in rows {
        table.add_row(row.iter().map(|cell| printable(cell).into_owned()));
    }
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    if let Some(width) = width {
        table.set_content_arrangement(ContentArrangement::Dynamic).set_width(width.try_into().unwrap_or(u16::MAX));
    }
    table.trim_fmt()
}

#[cfg(test)]
mod tests {
    use super::filled;

    #[test]
    fn a_coloured_line_breaks_between_words() {
        assert_eq!(filled("\x1b[31mfail\x1b[0m: one two", 0, 2, Some(10)), "\x1b[31mfail\x1b[0m: one\n  two");
    }
}
