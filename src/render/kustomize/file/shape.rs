//! Holds a value to the fields and types of one of kustomize's structs, as Go's decoder does.

use Shape::{Any, Fields, Flag, List, Number, Pairs, Text};

use crate::model::wording::listed;
use crate::source::{Data, Map, Refusal, Value, spelling};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strictness {
    Strict,
    /// An unknown field is dropped, and a number may stand for a string. Flux reads its own folder's file in this way.
    Lenient,
}

pub enum Shape {
    Any,
    Text,
    Flag,
    Number,
    List(&'static Shape),
    /// A mapping of any keys to strings.
    Pairs,
    /// Names that share a shape are joined by blanks.
    Fields(&'static [(&'static str, Shape)]),
}

impl Shape {
    /// Go's decoder takes a field's name in any case, and null for any type.
    pub fn apply(&self, value: &Value, title: &str, strictness: Strictness) -> Result<Value, Refusal> {
        let data = match (self, &value.data) {
            (Any, _) | (_, Data::Null | Data::Unknown(_)) | (Text, Data::Text(_)) => return Ok(value.clone()),
            (Flag, Data::Bool(_)) | (Number, Data::Int(_)) => return Ok(value.clone()),
            (Number, &Data::Float(number)) if number.fract() == 0.0 => Data::Int(number as i128),
            (Text, Data::Bool(_) | Data::Int(_) | Data::Float(_)) if strictness == Strictness::Lenient => {
                Data::Text(value.as_key())
            }
            (List(shape), Data::List(items)) => {
                let title = format!("an item of {title}");
                Data::List(items.iter().map(|item| shape.apply(item, &title, strictness)).collect::<Result<_, _>>()?)
            }
            (Pairs, Data::Map(map)) => {
                let mut pairs = Map::default();
                for entry in map.entries() {
                    let text = Text.apply(&entry.value, &format!("a value of {title}"), strictness)?;
                    pairs.put(entry.key.clone(), if text.is_null() { text.with(Data::Text("".into())) } else { text });
                }
                Data::Map(pairs.into())
            }
            (Fields(fields), Data::Map(map)) => Data::Map(known_fields(fields, map, title, strictness)?.into()),
            _ => return Err(self.wrong_type(value, title)),
        };
        Ok(value.with(data))
    }

    fn wrong_type(&self, value: &Value, title: &str) -> Refusal {
        let wanted = match self {
            Any | Text => "a string",
            Flag => "true or false",
            Number => "a whole number",
            List(_) => "a list",
            Pairs | Fields(_) => "a mapping",
        };
        let refusal = value.refusal_at_start(format!("{title} must be {wanted}, not {}", value.type_name()));
        match (self, &value.data) {
            (Text, Data::Bool(_) | Data::Int(_) | Data::Float(_)) => refusal.help("put quotes around it"),
            (Fields(_), Data::Text(_)) if title.ends_with("`patches`") => {
                refusal.help("write `path:` before a file's name; only kustomize 4 and earlier took it alone")
            }
            (List(_), _) => refusal.help("start each item with `-`"),
            _ => refusal,
        }
    }
}

fn known_fields(fields: &[(&str, Shape)], map: &Map, title: &str, strictness: Strictness) -> Result<Map, Refusal> {
    let all = || fields.iter().flat_map(|(names, shape)| names.split(' ').map(move |name| (name, shape)));
    let mut known = Map::default();
    for entry in map.entries() {
        let key = entry.key.as_key();
        match all().find(|(name, _)| name.eq_ignore_ascii_case(&key)) {
            Some(_) if entry.value.is_null() => {}
            Some((name, shape)) => {
                known.put(
                    Value::text(name, entry.key.span),
                    shape.apply(&entry.value, &format!("`{name}`"), strictness)?,
                );
            }
            None if strictness == Strictness::Lenient => {}
            None => {
                let names = || all().map(|(name, _)| name);
                let help = match spelling::closest(&key, names()) {
                    Some(meant) => format!("did you mean `{meant}`?"),
                    None => format!("its fields are {}; check the indentation", listed(names(), 10)),
                };
                return Err(entry.key.refusal(format!("{title} has no field `{}`", entry.key.shown())).help(help));
            }
        }
    }
    Ok(known)
}
