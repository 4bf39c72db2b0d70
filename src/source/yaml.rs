//! YAML and JSON into values with spans, by the rules of PyYAML for Ansible and of go-yaml for Kubernetes.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use granit_parser::{Event, Marker, Options, Parser, ScalarStyle, ScanError, StrInput, Tag};
use serde::de::IgnoredAny;

use super::{
    Data, Failure, FileId, FileKind, Map, Problem, Refusal, SourceFile, Sources, Span, Value, limits, yaml_scalar,
};

/// The only document of a file of Ansible's; null if it has none.
pub fn parse(sources: &Sources, file: FileId) -> Result<Value, Problem> {
    Reader::new(sources, file, body(sources, file)?, None).document()
}

/// Gives each document of a file of Kubernetes', and each whole object in a list of `items` as soon as it is read.
pub fn each_object(sources: &Sources, file: FileId, sink: &mut dyn FnMut(&Value)) -> Result<(), Problem> {
    let whole = body(sources, file)?;
    // kubectl also takes JSON objects one after another, which is not YAML.
    let mut stream = serde_json::Deserializer::from_str(&sources[file].text[whole.clone()]).into_iter::<IgnoredAny>();
    let mut ends = vec![whole.start];
    while let Some(Ok(_)) = stream.next() {
        ends.push(whole.start + stream.byte_offset());
    }
    let is_stream = ends.len() > 2 && sources[file].text[ends[ends.len() - 1]..].trim().is_empty();
    let parts = if is_stream { ends.windows(2).map(|pair| pair[0]..pair[1]).collect() } else { vec![whole] };
    parts.into_iter().try_for_each(|part| Reader::new(sources, file, part, Some(&mut *sink)).document().map(drop))
}

/// What an edit of a file must not disturb.
#[derive(Default)]
pub struct Outline {
    /// The bytes of each value that an alias stands for.
    pub aliased: Vec<Range<usize>>,
    /// How many entries are lost to a later one with the same key, merged entries included.
    pub replaced_keys: usize,
}

/// As far as the text is YAML.
pub fn outline(text: &str) -> Outline {
    let mut sources = Sources::default();
    let file = sources.add(SourceFile::new("", text.as_bytes(), FileKind::Plain));
    let Ok(whole) = body(&sources, file) else { return Outline::default() };
    let mut ignore = |_: &Value| {};
    let mut reader = Reader::new(&sources, file, whole, Some(&mut ignore));
    _ = reader.document();
    reader.outline
}

/// All of the text, if it has been decoded without loss.
fn body(sources: &Sources, file: FileId) -> Result<Range<usize>, Refusal> {
    let source = &sources[file];
    if source.has_undecodable_bytes {
        let at = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        let refusal = Refusal::new(Span::point(file, at), "YAML must be UTF-8, even in a comment");
        return Err(refusal.help("save the file as UTF-8"));
    }
    Ok(0..source.text.len())
}

fn is_json(text: &str) -> bool {
    text.trim_start().starts_with(['{', '[']) && serde_json::from_str::<IgnoredAny>(text).is_ok()
}

struct Anchored {
    value: Value,
    /// How many values, and how many levels, an alias of it stands for.
    size: usize,
    height: usize,
}

struct Reader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    text: &'a str,
    file: FileId,
    /// Bytes of the file before `text`.
    skipped: usize,
    secret: bool,
    is_json: bool,
    anchors: HashMap<usize, Anchored>,
    values: usize,
    aliased_values: usize,
    deepest: usize,
    /// Set for Kubernetes' dialect.
    sink: Option<&'a mut dyn FnMut(&Value)>,
    /// Whether the next list is a document's `items`.
    is_at_items: bool,
    outline: Outline,
}

impl<'a> Reader<'a> {
    fn new(sources: &'a Sources, file: FileId, part: Range<usize>, sink: Option<&'a mut dyn FnMut(&Value)>) -> Self {
        let (skipped, text) = (part.start, &sources[file].text[part]);
        let mut options = Options::default();
        options.block_scalar_eof_without_line_feed = true;
        Self {
            parser: Parser::new_from_str_with_options(text, options),
            secret: sources[file].kind == FileKind::Decrypted,
            is_json: is_json(text),
            anchors: HashMap::new(),
            values: 0,
            aliased_values: 0,
            deepest: 0,
            is_at_items: false,
            outline: Outline::default(),
            text,
            file,
            skipped,
            sink,
        }
    }

    fn document(&mut self) -> Result<Value, Problem> {
        let mut document = None;
        loop {
            match self.next()? {
                (Event::StreamEnd { .. }, span) => return Ok(document.unwrap_or(Value::new(Data::Null, span))),
                (Event::DocumentStart { .. }, span) if document.is_some() => {
                    let refusal = Refusal::new(span, "a second YAML document starts here, and Ansible reads only one");
                    return Err(refusal.help("remove this `---`").into());
                }
                (event, span) if event.is_node() => {
                    let value = self.value(event, span, 0)?;
                    match &mut self.sink {
                        Some(sink) => sink(&value),
                        None => document = Some(value),
                    }
                }
                _ => {}
            }
        }
    }

    fn offset(&self, marker: &Marker) -> usize {
        let in_bytes = || self.text.char_indices().nth(marker.index()).map_or(self.text.len(), |(at, _)| at);
        marker.byte_offset().unwrap_or_else(in_bytes).min(self.text.len())
    }

    fn written(&self, span: Span) -> &str {
        let range = span.range();
        self.text.get(range.start - self.skipped..range.end - self.skipped).unwrap_or("")
    }

    fn next(&mut self) -> Result<(Event<'a>, Span), Problem> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => {
                let (start, end) = (self.offset(&span.start), self.offset(&span.end));
                Ok((event, Span::new(self.file, self.skipped + start..self.skipped + end.max(start))))
            }
            Some(Err(error)) => Err(self.syntax_error(&error)),
            None => Err(Refusal::new(Span::point(self.file, self.text.len()), "the YAML ends too early").into()),
        }
    }

    fn syntax_error(&self, error: &ScanError) -> Problem {
        let at = self.offset(error.marker());
        let span = Span::point(self.file, self.skipped + at);
        let reason = error.info();
        if reason.contains("recursion limit") {
            return Failure::too_deep(span).into();
        }
        // The parser may quote the text that it met.
        let reason = if self.secret { "it does not parse" } else { &reason };
        let line_start = self.text.get(..at).and_then(|before| before.rfind('\n')).map_or(0, |end| end + 1);
        let line = self.text[line_start..].lines().next().unwrap_or("");
        let refusal = Refusal::new(span, format!("invalid YAML: {reason}"));
        Problem::Refused(if line.trim_start_matches(' ').starts_with('\t') {
            refusal.help("indent with spaces, not tabs")
        } else if line.starts_with("```") {
            refusal.help("remove the lines of backticks, which are Markdown's")
        } else if line.contains(": {{") {
            refusal.help(QUOTE_TEMPLATE)
        } else {
            refusal
        })
    }

    fn value(&mut self, event: Event<'a>, span: Span, depth: usize) -> Result<Value, Problem> {
        if depth > limits::NESTING {
            return Err(Failure::too_deep(span.start()).into());
        }
        let (values_before, deepest_before) = (self.values, std::mem::replace(&mut self.deepest, depth));
        self.values += 1;
        let anchor = event.anchor_id();
        let tag = event.tag().map(tag_name);
        let (data, span) = match &event {
            Event::Alias { anchor_id, .. } => (self.alias(*anchor_id, span, depth)?, span),
            Event::Scalar { value, style, .. } => (self.scalar(value, *style, tag.as_deref(), span)?, span),
            Event::SequenceStart { .. } => self.list(span, depth)?,
            _ => self.mapping(span, depth)?,
        };
        let mut value = Value { data, span: Some(span), secret: self.secret };
        match tag.as_deref() {
            Some("!unsafe") => value = marked_unsafe(&value),
            Some(name) if event.scalar().is_none() && !name.starts_with("!!") && self.sink.is_none() => {
                return Err(unknown_tag(span));
            }
            _ => {}
        }
        if let Some(anchor) = anchor {
            let (size, height) = (self.values - values_before, self.deepest - depth);
            self.anchors.insert(anchor, Anchored { value: value.clone(), size, height });
        }
        self.deepest = self.deepest.max(deepest_before);
        Ok(value)
    }

    fn alias(&mut self, anchor: usize, span: Span, depth: usize) -> Result<Data, Problem> {
        let Some(anchored) = self.anchors.get(&anchor) else {
            return Err(Refusal::new(span, "this alias is inside the value that it stands for").into());
        };
        self.outline.aliased.extend(anchored.value.span.map(Span::range));
        self.values += anchored.size;
        self.aliased_values += anchored.size;
        self.deepest = depth + anchored.height;
        if self.aliased_values > limits::ALIASED_VALUES {
            let message = format!("aliases expand past the limit of {} values", limits::ALIASED_VALUES);
            return Err(Failure::at(span, message).into());
        }
        if self.deepest > limits::NESTING {
            return Err(Failure::too_deep(span).into());
        }
        Ok(anchored.value.data.clone())
    }

    fn scalar(&self, text: &str, style: ScalarStyle, tag: Option<&str>, span: Span) -> Result<Data, Problem> {
        let is_plain = matches!(style, ScalarStyle::Plain { .. });
        // The parser spells a missing value as `~`.
        let text = if is_plain && text == "~" && self.written(span) != "~" { "" } else { text };
        Ok(match tag {
            Some("!vault" | "!vault-encrypted") => Data::Vault(text.into()),
            Some("!unsafe" | "!!str" | "!!binary" | "!!python/unicode") => Data::Text(text.into()),
            Some("!!float") => text.parse().map_or_else(|_| yaml_scalar::resolve(text), Data::Float),
            Some("!" | "!!int" | "!!bool" | "!!null" | "!!timestamp") => yaml_scalar::resolve(text),
            Some(_) if self.sink.is_some() => Data::Text(text.into()),
            Some(_) => return Err(unknown_tag(span)),
            None if !is_plain => Data::Text(text.into()),
            None if self.is_json => text
                .parse()
                .map(Data::Int)
                .or_else(|_| text.parse().map(Data::Float))
                .unwrap_or_else(|_| yaml_scalar::resolve(text)),
            None if self.sink.is_some() => yaml_scalar::resolve_as_go(text),
            None => yaml_scalar::resolve(text),
        })
    }

    /// The next part of the collection that `whole` covers so far, which grows to cover it.
    fn part(&mut self, whole: &mut Span, depth: usize) -> Result<Option<Value>, Problem> {
        let (event, span) = self.next()?;
        if !event.is_node() {
            // A block ends where the next thing starts; only a bracket belongs to the collection.
            if self.written(span).starts_with([']', '}']) {
                *whole = whole.through(Span::point(self.file, span.range().start + 1));
            }
            return Ok(None);
        }
        let value = self.value(event, span, depth + 1)?;
        *whole = whole.through(value.span.unwrap_or(span));
        Ok(Some(value))
    }

    fn list(&mut self, mut span: Span, depth: usize) -> Result<(Data, Span), Problem> {
        let (mut items, is_of_objects) = (Vec::new(), std::mem::take(&mut self.is_at_items) && depth == 1);
        while let Some(item) = self.part(&mut span, depth)? {
            match self
                .sink
                .as_mut()
                .filter(|_| is_of_objects && item.get("kind").is_some() && item.get("apiVersion").is_some())
            {
                Some(sink) => sink(&item),
                None => items.push(item),
            }
        }
        Ok((Data::List(items.into()), span))
    }

    fn mapping(&mut self, mut span: Span, depth: usize) -> Result<(Data, Span), Problem> {
        let (mut own, mut merged) = (Map::default(), Vec::new());
        while let Some(key) = self.part(&mut span, depth)? {
            self.is_at_items = key.as_str() == Some("items");
            let Some(value) = self.part(&mut span, depth)? else { break };
            if matches!(key.data, Data::Map(_) | Data::List(_)) {
                let refusal = Refusal::new(span.start(), "a mapping's key is itself a mapping or a list");
                return Err(refusal.help(QUOTE_TEMPLATE).into());
            }
            // PyYAML resolves these two to types that it has no way to build.
            if let Some(at) = value.span.filter(|at| self.sink.is_none() && matches!(self.written(*at), "=" | "<<")) {
                return Err(Refusal::new(at, "Ansible cannot read this value").help("put quotes around it").into());
            }
            if key.as_str() != Some("<<") || self.is_json {
                own.insert(key, value);
                continue;
            }
            // Later entries win, so the earliest of a merged list goes last.
            for source in value.as_list().unwrap_or(std::slice::from_ref(&value)).iter().rev() {
                let refusal = || Refusal::new(key.span.unwrap_or(span), "`<<` needs a mapping or a list of mappings");
                merged.extend(source.as_map().ok_or_else(refusal)?.entries().cloned());
            }
        }
        self.outline.replaced_keys += own.shadowed.len();
        if !merged.is_empty() {
            self.outline.replaced_keys += merged.iter().filter(|entry| own.get(&entry.key.as_key()).is_some()).count();
            let shadowed = std::mem::take(&mut own.shadowed);
            own = merged.iter().chain(own.entries()).map(|entry| (entry.key.clone(), entry.value.clone())).collect();
            own.shadowed = shadowed;
        }
        Ok((Data::Map(Arc::new(own)), span))
    }
}

const QUOTE_TEMPLATE: &str = r#"a value that starts with `{{` needs quotes: "{{ name }}""#;

fn tag_name(tag: &Tag) -> String {
    tag.suffix_in_namespace("tag:yaml.org,2002:")
        .map_or_else(|| [tag.handle(), tag.suffix()].concat(), |name| format!("!!{name}"))
}

fn unknown_tag(span: Span) -> Problem {
    let refusal = Refusal::new(span.start(), "Ansible does not know this YAML tag");
    refusal.help("a value that starts with `!` needs quotes").into()
}

fn marked_unsafe(value: &Value) -> Value {
    match &value.data {
        Data::Text(text) => value.with(Data::Unsafe(text.clone())),
        _ => value.map_parts(&mut marked_unsafe),
    }
}
