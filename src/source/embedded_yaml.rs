//! Reads YAML that is held in a string, and places its values in the file that holds the string.

use super::{Data, Failure, FileKind, Problem, Refusal, SourceFile, Sources, Span, Value, yaml};

/// The last document, or null if there is none.
pub fn parse(sources: &Sources, string: &Value) -> Result<Value, Problem> {
    Ok(documents(sources, string)?.pop().unwrap_or_else(|| string.with(Data::Null)))
}

pub fn documents(sources: &Sources, string: &Value) -> Result<Vec<Value>, Problem> {
    documents_as(yaml::Dialect::Lenient, sources, string)
}

pub fn documents_as(dialect: yaml::Dialect, sources: &Sources, string: &Value) -> Result<Vec<Value>, Problem> {
    let Some(whole) = string.span else { return Ok(vec![string.clone()]) };
    let text = string.as_str().unwrap_or_default();
    let written = &sources[whole.file].text[whole.range()];
    let map = SpanMap { whole, written, lines: line_starts(text, written).unwrap_or_default() };

    let mut inner = Sources::default();
    let file = inner.add(SourceFile::new("", text.as_bytes(), FileKind::Plain));
    let mut documents = Vec::new();
    match yaml::each_object_as(dialect, &inner, file, &mut |value| documents.push(map.value(value))) {
        Ok(()) => Ok(documents),
        Err(Problem::Refused(refusal)) => Err(Refusal { span: map.span(refusal.span).start(), ..refusal }.into()),
        Err(Problem::Failed(failure)) => Err(Failure::at(whole.start(), failure.to_string()).into()),
    }
}

/// Turns places in the string's text into places in the file that holds it.
struct SpanMap<'a> {
    /// The string's place in the file.
    whole: Span,
    /// The string as the file has it, with its quotes or indentation.
    written: &'a str,
    /// Empty if the lines could not be found.
    lines: Vec<LineStart>,
}

/// Where a line starts, after its indentation.
struct LineStart {
    in_text: usize,
    in_written: usize,
    /// Where it ends, if a variable in it has been filled in, so that only its start is as written.
    filled_up_to: Option<usize>,
}

impl SpanMap<'_> {
    fn value(&self, value: &Value) -> Value {
        let span = value.span.map(|span| self.span(span));
        Value { span, ..value.map_parts(&mut |part| self.value(part)) }
    }

    /// Falls back on the whole string.
    fn span(&self, span: Span) -> Span {
        match (self.offset(span.range().start), self.offset(span.range().end)) {
            (Some(start), Some(end)) => Span::new(self.whole.file, start..end.max(start)),
            _ => self.whole,
        }
    }

    fn offset(&self, in_text: usize) -> Option<usize> {
        let lines_begun = self.lines.partition_point(|line| line.in_text <= in_text);
        let line = self.lines[..lines_begun].last()?;
        let in_written = (line.in_written + (in_text - line.in_text)).min(line.filled_up_to.unwrap_or(usize::MAX));
        if !self.written.is_char_boundary(in_written) {
            return None;
        }
        Some(self.whole.range().start + in_written)
    }
}

/// Finds each line of the text in the string as written. None if escapes or folding hide a line.
fn line_starts(text: &str, written: &str) -> Option<Vec<LineStart>> {
    let offset = |line: &str, whole: &str| line.as_ptr().addr() - whole.as_ptr().addr();
    let lines = |text| str::lines(text).map(str::trim).filter(|line| !line.is_empty());
    let mut starts = Vec::new();
    // A literal block has a line for each of the text's, whatever has been filled into them.
    if written.starts_with('|') && lines(written).count() == lines(text).count() + 1 {
        for (line, as_written) in lines(text).zip(lines(written).skip(1)) {
            let in_written = offset(as_written, written);
            let filled_up_to = (line != as_written).then_some(in_written + as_written.len());
            starts.push(LineStart { in_text: offset(line, text), in_written, filled_up_to });
        }
        return Some(starts);
    }
    let mut searched_to = 0;
    for line in lines(text) {
        let in_written = searched_to + written[searched_to..].find(line)?;
        searched_to = in_written + line.len();
        starts.push(LineStart { in_text: offset(line, text), in_written, filled_up_to: None });
    }
    Some(starts)
}
