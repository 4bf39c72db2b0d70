//! Reads JSON into values with spans, for files too large to be worth the YAML parser's time.

use std::fmt;
use std::sync::Arc;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::{Data, Failure, FileId, Map, Problem, Refusal, Sources, Span, Value, limits};

pub fn parse(sources: &Sources, file: FileId) -> Result<Value, Problem> {
    let text = &sources[file].text;
    Reader { text, file }.value(text.trim(), 0)
}

struct Reader<'a> {
    text: &'a str,
    file: FileId,
}

impl Reader<'_> {
    /// Each part is first taken as a slice of the text, which is what gives it a place.
    fn value(&self, written: &str, depth: usize) -> Result<Value, Problem> {
        let span = Span::of(self.file, self.text, written);
        if depth > limits::NESTING {
            return Err(Failure::too_deep(span.start()).into());
        }
        let invalid = |_| Refusal::new(span.start(), "this is not valid JSON");
        let part = |part: &RawValue| self.value(part.get(), depth + 1);
        let data = match written.as_bytes().first() {
            Some(b'{') => {
                let mut map = Map::default();
                let Members(members) = serde_json::from_str(written).map_err(invalid)?;
                for (key, value) in members {
                    map.insert(part(key)?, part(value)?);
                }
                Data::Map(Arc::new(map))
            }
            Some(b'[') => {
                let items: Vec<&RawValue> = serde_json::from_str(written).map_err(invalid)?;
                Data::List(items.into_iter().map(part).collect::<Result<_, _>>()?)
            }
            Some(b'"') if !written.contains('\\') => Data::Text(written.trim_matches('"').into()),
            _ => Value::from(&serde_json::from_str::<serde_json::Value>(written).map_err(invalid)?).data,
        };
        Ok(Value::new(data, span))
    }
}

/// An object's keys and values as they are written, repeated keys included.
struct Members<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(Self(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some(member) = members.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
