//! YAML that is held in a string, with its values placed in the file that holds the string.

use crate::source::{Data, Failure, FileKind, Problem, Refusal, SourceFile, Sources, Span, Value, yaml};

pub fn parse(sources: &Sources, string: &Value) -> Result<Value, Problem> {
    let text = string.as_str().unwrap_or_default();
    let mut inner = Sources::default();
    let file = inner.add(SourceFile::new("", text.as_bytes(), FileKind::Plain));
    let Some(whole) = string.span else { return Ok(string.clone()) };
    let lines = line_offsets(text, &sources[whole.file].text[whole.range()]);
    let moved = |span: Span| {
        let offset = |at: usize| {
            let (inside, outside) =
                lines.as_ref()?[..lines.as_ref()?.partition_point(|&(inside, _)| inside <= at)].last()?;
            Some(whole.range().start + outside + at - inside)
                .filter(|&at| at <= whole.range().end && sources[whole.file].text.is_char_boundary(at))
        };
        offset(span.range().start)
            .zip(offset(span.range().end))
            .map_or(whole, |(start, end)| Span::new(whole.file, start..end.max(start)))
    };
    let mut value = string.with(Data::Null);
    match yaml::each_object(&inner, file, &mut |document| value = relocated(document, &moved)) {
        Ok(()) => Ok(value),
        Err(Problem::Refused(refusal)) => Err(Refusal { span: moved(refusal.span).start(), ..refusal }.into()),
        Err(Problem::Failed(failure)) => Err(Failure::at(whole.start(), failure.to_string()).into()),
    }
}

fn relocated(value: &Value, moved: &impl Fn(Span) -> Span) -> Value {
    Value { span: value.span.map(moved), ..value.map_parts(&mut |part| relocated(part, moved)) }
}

/// Where each line's text starts in the string, and in the string as written. None if escapes or folding hide that.
fn line_offsets(text: &str, written: &str) -> Option<Vec<(usize, usize)>> {
    let mut cursor = 0;
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    lines
        .map(|line| {
            let at = cursor + written[cursor..].find(line)?;
            cursor = at + line.len();
            Some((line.as_ptr().addr() - text.as_ptr().addr(), at))
        })
        .collect()
}
