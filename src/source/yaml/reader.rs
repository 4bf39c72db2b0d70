//! Builds values from the parser's events: scalars, collections, tags, aliases and `<<`.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use granit_parser::{Event, ScalarStyle, Tag};
use serde::de::IgnoredAny;

use super::events::Events;
use super::{Outline, QUOTE_TEMPLATE};
use crate::source::{Data, Entry, Failure, FileId, Map, Problem, Refusal, Sources, Span, Value, limits, yaml_scalar};

struct Anchored {
    value: Value,
    /// How many values an alias of it stands for.
    size: usize,
    /// How many levels are beneath it.
    height: usize,
}

pub struct Reader<'a> {
    events: Events<'a>,
    is_json: bool,
    /// Gets each of Kubernetes' objects. None for a file of Ansible's.
    sink: Option<&'a mut dyn FnMut(&Value)>,
    anchors: HashMap<usize, Anchored>,
    /// How many values have been read, counting all that each alias stands for.
    values: usize,
    /// How many of those came from aliases.
    aliased_values: usize,
    /// The greatest depth so far within the value that is being read.
    deepest: usize,
    /// Whether the last key was `items`.
    is_at_items: bool,
    pub outline: Outline,
}

impl<'a> Reader<'a> {
    pub fn new(
        sources: &'a Sources,
        file: FileId,
        part: Range<usize>,
        sink: Option<&'a mut dyn FnMut(&Value)>,
    ) -> Self {
        let events = Events::new(sources, file, part);
        Self {
            is_json: is_json(events.text),
            events,
            sink,
            anchors: HashMap::new(),
            values: 0,
            aliased_values: 0,
            deepest: 0,
            is_at_items: false,
            outline: Outline::default(),
        }
    }

    fn is_for_ansible(&self) -> bool {
        self.sink.is_none()
    }

    /// Gives each document to the sink, or without a sink returns the only document.
    pub fn read(&mut self) -> Result<Value, Problem> {
        let mut document = None;
        loop {
            let (event, span) = self.events.next()?;
            match event {
                Event::StreamEnd { .. } => return Ok(document.unwrap_or(Value::new(Data::Null, span))),
                Event::DocumentStart { .. } if document.is_some() => {
                    let refusal = Refusal::new(span, "a second YAML document starts here, and Ansible reads only one");
                    return Err(refusal.help("remove this `---`").into());
                }
                _ if event.is_node() => {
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

    /// Reads the value that starts with `event`, and keeps it for aliases if it has an anchor.
    fn value(&mut self, event: Event<'a>, span: Span, depth: usize) -> Result<Value, Problem> {
        if depth > limits::NESTING {
            return Err(Failure::too_deep(span.start()).into());
        }
        let values_before = self.values;
        let deepest_before = self.deepest;
        self.values += 1;
        self.deepest = depth;
        let value = self.tagged_value(&event, span, depth)?;
        if let Some(anchor) = event.anchor_id() {
            let size = self.values - values_before;
            let height = self.deepest - depth;
            self.anchors.insert(anchor, Anchored { value: value.clone(), size, height });
        }
        self.deepest = self.deepest.max(deepest_before);
        Ok(value)
    }

    fn tagged_value(&mut self, event: &Event<'a>, mut span: Span, depth: usize) -> Result<Value, Problem> {
        let tag = event.tag().map(tag_name);
        let data = match event {
            Event::Alias { anchor_id, .. } => self.alias(*anchor_id, span, depth)?,
            Event::Scalar { value, style, .. } => self.scalar(value, *style, tag.as_deref(), span)?,
            Event::SequenceStart { .. } => self.list(&mut span, depth)?,
            _ => self.mapping(&mut span, depth)?,
        };
        let value = Value { data, span: Some(span), secret: self.events.is_secret };
        match tag.as_deref() {
            Some("!unsafe") => Ok(marked_unsafe(&value)),
            Some(name) if self.is_for_ansible() && event.scalar().is_none() && !name.starts_with("!!") => {
                Err(unknown_tag(span))
            }
            _ => Ok(value),
        }
    }

    fn alias(&mut self, anchor: usize, span: Span, depth: usize) -> Result<Data, Problem> {
        let Some(anchored) = self.anchors.get(&anchor) else {
            return Err(Refusal::new(span, "this alias is inside the value that it stands for").into());
        };
        if let Some(original) = anchored.value.span {
            self.outline.aliased.push(original.range());
        }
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
        let text = if is_plain && text == "~" && self.events.written(span) != "~" { "" } else { text };
        Ok(match tag {
            Some("!vault" | "!vault-encrypted") => Data::Vault(text.into()),
            Some("!unsafe" | "!!str" | "!!binary" | "!!python/unicode") => Data::Text(text.into()),
            Some("!!float") => float_or_scalar(text),
            Some("!" | "!!int" | "!!bool" | "!!null" | "!!timestamp") => yaml_scalar::resolve(text),
            Some(_) if self.is_for_ansible() => return Err(unknown_tag(span)),
            Some(_) => Data::Text(text.into()),
            None if !is_plain => Data::Text(text.into()),
            None if self.is_json => match text.parse() {
                Ok(integer) => Data::Int(integer),
                Err(_) => float_or_scalar(text),
            },
            None if self.is_for_ansible() => yaml_scalar::resolve(text),
            None => yaml_scalar::resolve_as_go(text),
        })
    }

    /// The next item, key or value of a collection; None at its end. `whole`, the collection's span, grows to cover it.
    fn next_part(&mut self, whole: &mut Span, depth: usize) -> Result<Option<Value>, Problem> {
        let (event, span) = self.events.next()?;
        if !event.is_node() {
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
        let is_items_of_document = self.is_at_items && depth == 1;
        self.is_at_items = false;
        let mut items = Vec::new();
        while let Some(item) = self.next_part(whole, depth)? {
            match &mut self.sink {
                Some(sink) if is_items_of_document && is_object(&item) => sink(&item),
                _ => items.push(item),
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
            self.validate_entry(&key, &value, *whole)?;
            if key.as_str() == Some("<<") && !self.is_json {
                add_merged_entries(&mut merged, &value, key.span.unwrap_or(*whole))?;
            } else {
                own.insert(key, value);
            }
        }
        self.outline.replaced_keys += own.shadowed.len();
        if !merged.is_empty() {
            self.outline.replaced_keys += merged.iter().filter(|entry| own.get(&entry.key.as_key()).is_some()).count();
            own = laid_over(own, &merged);
        }
        Ok(Data::Map(Arc::new(own)))
    }

    fn validate_entry(&self, key: &Value, value: &Value, mapping: Span) -> Result<(), Refusal> {
        if matches!(key.data, Data::Map(_) | Data::List(_)) {
            let refusal = Refusal::new(mapping.start(), "a mapping's key is itself a mapping or a list");
            return Err(refusal.help(QUOTE_TEMPLATE));
        }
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

fn is_json(text: &str) -> bool {
    text.trim_start().starts_with(['{', '[']) && serde_json::from_str::<IgnoredAny>(text).is_ok()
}

fn is_object(item: &Value) -> bool {
    item.get("kind").is_some() && item.get("apiVersion").is_some()
}

fn float_or_scalar(text: &str) -> Data {
    match text.parse() {
        Ok(number) => Data::Float(number),
        Err(_) => yaml_scalar::resolve(text),
    }
}

/// Adds the entries that the `value` of a `<<` key brings in.
fn add_merged_entries(merged: &mut Vec<Entry>, value: &Value, key_span: Span) -> Result<(), Refusal> {
    let sources = value.as_list().unwrap_or(std::slice::from_ref(value));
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

fn tag_name(tag: &Tag) -> String {
    match tag.suffix_in_namespace("tag:yaml.org,2002:") {
        Some(name) => format!("!!{name}"),
        None => [tag.handle(), tag.suffix()].concat(),
    }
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
