//! Splits a host line as Python's POSIX `shlex` does, keeping where each byte came from.

use std::ops::Range;
use std::str::CharIndices;

/// Room for most settings, so that a word seldom has to grow.
const USUAL_BYTES: usize = 64;

#[derive(Debug)]
pub struct Word {
    /// With quotes and escapes removed.
    pub text: String,
    /// The word in the line, quotes included.
    pub range: Range<usize>,
    /// Each place where a quote or a backslash was left out of `text`.
    gaps: Vec<Gap>,
}

#[derive(Debug)]
struct Gap {
    /// The offset in the word's text of what follows it.
    before: usize,
    /// How many bytes have been left out up to there.
    left_out: usize,
}

impl Word {
    fn push(&mut self, at: usize, letter: char) {
        let left_out = at - self.range.start - self.text.len();
        if left_out != self.gaps.last().map_or(0, |gap| gap.left_out) {
            self.gaps.push(Gap { before: self.text.len(), left_out });
        }
        self.text.push(letter);
    }

    fn offset_in_line(&self, offset: usize) -> usize {
        let earlier = &self.gaps[..self.gaps.partition_point(|gap| gap.before <= offset)];
        self.range.start + offset + earlier.last().map_or(0, |gap| gap.left_out)
    }

    /// Adds the letter after a backslash. None at the end of the line.
    fn push_escaped(&mut self, letters: &mut CharIndices) -> Option<()> {
        let (at, letter) = letters.next()?;
        self.push(at, letter);
        Some(())
    }

    /// Adds the letters up to the closing quote. None if there is none.
    fn push_quoted(&mut self, quote: char, letters: &mut CharIndices) -> Option<()> {
        loop {
            let (at, letter) = letters.next()?;
            if letter == quote {
                return Some(());
            }
            if quote == '"' && letter == '\\' && letters.as_str().starts_with(['"', '\\']) {
                self.push_escaped(letters)?;
            } else {
                self.push(at, letter);
            }
        }
    }

    /// Where a part of `text` stands in the line.
    pub fn locate(&self, part: Range<usize>) -> Range<usize> {
        if part.is_empty() || part.end > self.text.len() {
            return self.range.end..self.range.end;
        }
        self.offset_in_line(part.start)..self.offset_in_line(part.end - 1) + 1
    }
}

/// The words of a line, or the offset of a quote or backslash that is left open.
pub fn split(line: &str) -> Result<Vec<Word>, usize> {
    let mut words = Vec::new();
    let mut current: Option<Word> = None;
    let mut letters = line.char_indices();
    while let Some((at, letter)) = letters.next() {
        if letter == '#' {
            break;
        }
        if matches!(letter, ' ' | '\t') {
            words.extend(current.take());
            continue;
        }
        let word = current.get_or_insert_with(|| Word {
            text: String::with_capacity(USUAL_BYTES),
            range: at..at,
            gaps: Vec::new(),
        });
        match letter {
            '\\' => word.push_escaped(&mut letters).ok_or(at)?,
            '"' | '\'' => word.push_quoted(letter, &mut letters).ok_or(at)?,
            _ => word.push(at, letter),
        }
        word.range.end = letters.offset();
    }
    words.extend(current);
    Ok(words)
}

/// The text without a pair of quotes around the whole of it.
pub fn unquote(text: &str) -> &str {
    ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(text)
}
