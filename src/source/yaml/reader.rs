//! Builds values from the parser's events: scalars, collections, tags, aliases and `<<`.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::events::Events;
use super::libyaml::{Event, Kind, Style};
use super::{Dialect, Outline, QUOTE_TEMPLATE, is_object, split};
use crate::source::{
    Data, Entry, Failure, FileId, FileKind, Map, Problem, Refusal, Sources, Span, Value, limits, yaml_scalar,
};

struct Anchored {
    value: Value,
    /// How many values an alias of it stands for.
    size: usize,
    /// How much text those have.
    bytes: usize,
    /// How many levels are beneath it.
    height: usize,
}

pub struct Reader<'a> {
    sources: &'a Sources,
    file: FileId,
    events: Events<'a>,
    dialect: Dialect,
    is_secret: bool,
    /// Gets each of Kubernetes' objects.
    sink: &'a mut dyn FnMut(&Value),
    /// None while the anchor's value is being read.
    anchors: HashMap<String, Option<Anchored>>,
    /// How many brackets and braces are open.
    brackets: usize,
    /// How many values have been read, counting all that each alias stands for.
    values: usize,
    /// How many of those came from aliases.
    aliased_values: usize,
    /// The text of the scalars, counted in the same two ways.
    bytes: usize,
    aliased_bytes: usize,
    /// The greatest depth so far within the value that is being read.
    deepest: usize,
    /// Whether the last key was `items`.
    is_at_items: bool,
    pub outline: Outline,
}

impl<'a> Reader<'a> {
    pub fn new(sources: &'a Sources, file: FileId, dialect: Dialect, sink: &'a mut dyn FnMut(&Value)) -> Self {
        Self {
            sources,
            file,
            events: Events::new(sources, file, 0..sources[file].text.len()),
            dialect,
            is_secret: sources[file].kind == FileKind::Decrypted,
            sink,
            anchors: HashMap::new(),
            brackets: 0,
            values: 0,
            aliased_values: 0,
            bytes: 0,
            aliased_bytes: 0,
            deepest: 0,
            is_at_items: false,
            outline: Outline::default(),
        }
    }

    fn is_for_ansible(&self) -> bool {
        self.dialect == Dialect::Ansible
    }

    /// Null if there is none.
    pub fn only_document(&mut self) -> Result<Value, Problem> {
        let mut document = None;
        loop {
            let (event, span) = self.events.next()?;
            match event.kind {
                Kind::StreamEnd => return Ok(document.unwrap_or(Value::new(Data::Null, span))),
                Kind::DocumentStart if document.is_some() => {
                    let refusal = Refusal::new(span, "a second YAML document starts here, and Ansible reads only one");
                    return Err(refusal.help("remove this `---`").into());
                }
                Kind::StreamStart | Kind::DocumentStart | Kind::DocumentEnd => {}
                _ => document = Some(self.value(event, span, 0)?),
            }
        }
    }

    /// Gives the sink each document from the byte at `start` on.
    pub fn each_document_from(&mut self, mut start: usize) -> Result<(), Problem> {
        let text = &self.sources[self.file].text;
        while start < text.len() {
            let (end, next) = split::document(text, self.file, start, self.dialect)?;
            self.read_part(start..end)?;
            start = next;
        }
        Ok(())
    }

    fn read_part(&mut self, part: Range<usize>) -> Result<(), Problem> {
        self.events = Events::new(self.sources, self.file, part);
        loop {
            let (event, span) = self.events.next()?;
            match event.kind {
                Kind::StreamEnd => return Ok(()),
                // kubectl and kustomize drop whatever follows a document before the next `---`.
                Kind::DocumentEnd if self.dialect.is_go() => return Ok(()),
                Kind::StreamStart | Kind::DocumentStart | Kind::DocumentEnd => {}
                _ => {
                    self.anchors.clear();
                    let document = self.value(event, span, 0)?;
                    (self.sink)(&document);
                }
            }
        }
    }

    /// Reads the value that starts with `event`, and keeps it for aliases if it has an anchor.
    fn value(&mut self, event: Event, span: Span, depth: usize) -> Result<Value, Problem> {
        if depth > limits::NESTING {
            return Err(Failure::too_deep(span.start()).into());
        }
        if let Some(anchor) = &event.anchor {
            let is_repeated = self.anchors.insert(anchor.clone(), None).is_some();
            if is_repeated && self.is_for_ansible() {
                let refusal = Refusal::new(span.start(), "an earlier anchor has the same name, which Ansible refuses");
                return Err(refusal.help("rename one of them").into());
            }
        }
        let values_before = self.values;
        let bytes_before = self.bytes;
        let deepest_before = self.deepest;
        self.values += 1;
        self.deepest = depth;
        if let Kind::Scalar(text, _) = &event.kind {
            self.bytes += text.len();
        }
        let value = self.tagged_value(&event, span, depth)?;
        if let Some(anchor) = event.anchor {
            let size = self.values - values_before;
            let bytes = self.bytes - bytes_before;
            let height = self.deepest - depth;
            // An anchor of the same name inside the value is the later one, and stays.
            let anchored = Anchored { value: value.clone(), size, bytes, height };
            self.anchors.entry(anchor).or_default().get_or_insert(anchored);
        }
        self.deepest = self.deepest.max(deepest_before);
        Ok(value)
    }

    fn tagged_value(&mut self, event: &Event, mut span: Span, depth: usize) -> Result<Value, Problem> {
        let tag = event.tag.as_ref().map(|tag| tag.replace("tag:yaml.org,2002:", "!!"));
        let data = match &event.kind {
            Kind::Alias(anchor) => self.alias(anchor, span, depth)?,
            Kind::Scalar(text, style) => self.scalar(text, *style, tag.as_deref(), span)?,
            kind => self.collection(kind, &mut span, depth)?,
        };
        let value = Value { data, span: Some(span), secret: self.is_secret };
        let is_scalar = matches!(event.kind, Kind::Scalar(..));
        match tag.as_deref() {
            Some("!unsafe") => Ok(marked_unsafe(&value)),
            Some(name) if self.is_for_ansible() && !is_scalar && !name.starts_with("!!") => Err(unknown_tag(span)),
            _ => Ok(value),
        }
    }

    fn alias(&mut self, anchor: &str, span: Span, depth: usize) -> Result<Data, Problem> {
        let anchored = match self.anchors.get(anchor) {
            Some(Some(anchored)) => anchored,
            Some(None) => return Err(Refusal::new(span, "this alias is inside the value that it stands for").into()),
            None => {
                let refusal =
                    Refusal::new(span.start(), "invalid YAML: this alias has no anchor above it in its document");
                return Err(refusal.help("a value that starts with `*` needs quotes").into());
            }
        };
        if let Some(original) = anchored.value.span {
            self.outline.aliased.push(original.range());
        }
        self.values += anchored.size;
        self.aliased_values += anchored.size;
        self.bytes += anchored.bytes;
        self.aliased_bytes += anchored.bytes;
        self.deepest = depth + anchored.height;
        let (values, bytes) = (limits::ALIASED_VALUES, limits::ALIASED_BYTES);
        if self.aliased_values > values || self.aliased_bytes > bytes {
            let message = format!("aliases expand past the limit of {values} values or {} MiB", bytes >> 20);
            return Err(Failure::at(span, message).into());
        }
        if self.deepest > limits::NESTING {
            return Err(Failure::too_deep(span).into());
        }
        Ok(anchored.value.data.clone())
    }

    fn scalar(&self, text: &str, style: Style, tag: Option<&str>, span: Span) -> Result<Data, Problem> {
        let data = match tag {
            Some("!") if self.dialect == Dialect::Kubectl => Data::Text(text.into()),
            Some("!vault" | "!vault-encrypted") => Data::Vault(text.into()),
            Some("!unsafe" | "!!str" | "!!binary" | "!!python/unicode") => Data::Text(text.into()),
            Some("!!float") => float_or_scalar(text),
            Some("!" | "!!int" | "!!bool" | "!!null" | "!!timestamp") => yaml_scalar::resolve(text),
            Some(_) if self.is_for_ansible() => return Err(unknown_tag(span)),
            Some(_) => Data::Text(text.into()),
            None if style == Style::Folded && self.dialect == Dialect::Kustomize => Data::Text(refolded(text).into()),
            None if style != Style::Plain => Data::Text(text.into()),
            None if self.is_for_ansible() => yaml_scalar::resolve(text),
            None if self.dialect == Dialect::Kustomize => yaml_scalar::resolve_as_kustomize(text),
            None => yaml_scalar::resolve_as_go(text),
        };
        if self.dialect.is_go() {
            self.validate_for_go(&data, style, span)?;
        }
        Ok(data)
    }

    /// Refuses a scalar that libyaml takes, but go-yaml or the conversion to JSON does not.
    fn validate_for_go(&self, data: &Data, style: Style, span: Span) -> Result<(), Refusal> {
        let written = self.events.written(span);
        if style == Style::Plain && self.brackets > 0 && written.contains('?') {
            let refusal = Refusal::new(span.start(), "invalid YAML: between brackets or braces, a `?` ends a value");
            return Err(refusal.help("put quotes around the value"));
        }
        if style == Style::DoubleQuoted && written.contains('\\') && written.replace(r"\\", "").contains(r"\/") {
            let refusal =
                Refusal::new(span.start(), r"invalid YAML: `\/` is an escape only in a file that is all JSON");
            return Err(refusal.help("remove the backslash, or double it"));
        }
        if matches!(data, Data::Float(number) if !number.is_finite()) {
            let refusal = Refusal::new(span.start(), "this is a number that JSON does not have");
            return Err(refusal.help("put quotes around it"));
        }
        Ok(())
    }

    fn collection(&mut self, kind: &Kind, whole: &mut Span, depth: usize) -> Result<Data, Problem> {
        let bracket = usize::from(matches!(self.events.written(*whole), "[" | "{"));
        self.brackets += bracket;
        let data = match kind {
            Kind::ListStart => self.list(whole, depth)?,
            _ => self.mapping(whole, depth)?,
        };
        self.brackets -= bracket;
        Ok(data)
    }

    /// The next item, key or value of a collection; None at its end. `whole`, the collection's span, grows to cover it.
    fn next_part(&mut self, whole: &mut Span, depth: usize) -> Result<Option<Value>, Problem> {
        let (event, span) = self.events.next()?;
        if matches!(event.kind, Kind::CollectionEnd) {
            // A block ends where the next thing starts; only a bracket belongs to the collection.
            if self.events.written(span).starts_with([']', '}']) {
                *whole = whole.through(Span::point(span.file, span.range().start + 1));
            }
            return Ok(None);
        }
        let value = self.value(event, span, depth + 1)?;
        *whole = whole.through(value.span.unwrap_or(span));
        Ok(Some(value))
    }

    /// The objects in a document's `items` go to the sink, and are left out of the list.
    fn list(&mut self, whole: &mut Span, depth: usize) -> Result<Data, Problem> {
        let is_items_of_document = self.is_at_items && depth == 1 && !self.is_for_ansible();
        self.is_at_items = false;
        let mut items = Vec::new();
        while let Some(item) = self.next_part(whole, depth)? {
            self.validate_value(&item)?;
            if is_items_of_document && is_object(&item) {
                (self.sink)(&item);
            } else {
                items.push(item);
            }
        }
        Ok(Data::List(items.into()))
    }

    fn mapping(&mut self, whole: &mut Span, depth: usize) -> Result<Data, Problem> {
        let mut own = Map::default();
        let mut merged = Vec::new();
        while let Some(key) = self.next_part(whole, depth)? {
            self.is_at_items = key.as_str() == Some("items");
            let Some(value) = self.next_part(whole, depth)? else { break };
            self.validate_key(&key, *whole)?;
            self.validate_value(&value)?;
            match key.span {
                Some(span) if self.events.written(span) == "<<" => {
                    // For kubectl a merge also overrides the keys above it.
                    if self.dialect == Dialect::Kubectl {
                        merged.extend(own.entries().cloned());
                        own.clear_entries();
                    }
                    add_merged_entries(&mut merged, &value, span)?;
                }
                _ => own.insert(key, value),
            }
        }
        self.outline.replaced_keys += own.shadowed.len();
        if !merged.is_empty() {
            self.outline.replaced_keys += merged.iter().filter(|entry| own.get(&entry.key.as_key()).is_some()).count();
            own = laid_over(own, &merged);
        }
        Ok(Data::Map(Arc::new(own)))
    }

    fn validate_key(&self, key: &Value, mapping: Span) -> Result<(), Refusal> {
        if key.is_collection() {
            let refusal = Refusal::new(mapping.start(), "a mapping's key is itself a mapping or a list");
            return Err(refusal.help(QUOTE_TEMPLATE));
        }
        if self.dialect.is_go() && key.is_null() {
            let refusal =
                Refusal::new(key.span.unwrap_or(mapping).start(), "this key is null, which JSON does not allow");
            return Err(refusal.help("put quotes around it"));
        }
        Ok(())
    }

    fn validate_value(&self, value: &Value) -> Result<(), Refusal> {
        // PyYAML resolves `=` and `<<` to types that it has no way to build.
        if self.is_for_ansible()
            && let Some(span) = value.span
            && matches!(self.events.written(span), "=" | "<<")
        {
            return Err(Refusal::new(span, "Ansible cannot read this value").help("put quotes around it"));
        }
        Ok(())
    }
}

/// kustomize writes a `>` block out and reads it again, and its writer adds a line before each part that is indented.
fn refolded(text: &str) -> String {
    let is_indented = |line: &str| line.starts_with([' ', '\t']);
    // It puts such a text in quotes instead.
    if text.ends_with(' ') || text.contains(" \n") {
        return text.to_owned();
    }
    let mut refolded = String::new();
    let mut last = "";
    for line in text.split_inclusive('\n') {
        if is_indented(line) && !last.is_empty() && !is_indented(last) {
            refolded.push('\n');
        }
        refolded.push_str(line);
        last = if line == "\n" { last } else { line };
    }
    refolded
}

fn float_or_scalar(text: &str) -> Data {
    match text.parse() {
        Ok(number) => Data::Float(number),
        Err(_) => yaml_scalar::resolve(text),
    }
}

/// Adds the entries that the `value` of a `<<` key brings in.
fn add_merged_entries(merged: &mut Vec<Entry>, value: &Value, key_span: Span) -> Result<(), Refusal> {
    let sources = value.items_or_itself();
    // Later entries win, so the earliest of a merged list goes last.
    for source in sources.iter().rev() {
        let Some(map) = source.as_map() else {
            return Err(Refusal::new(key_span, "`<<` needs a mapping or a list of mappings"));
        };
        merged.extend(map.entries().cloned());
    }
    Ok(())
}

/// A mapping of both sets of entries, in which its `own` win.
fn laid_over(own: Map, merged: &[Entry]) -> Map {
    let entries = merged.iter().chain(own.entries());
    let mut map: Map = entries.map(|entry| (entry.key.clone(), entry.value.clone())).collect();
    map.shadowed = own.shadowed;
    map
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
