//! Expressions into values, each of which keeps the line that it came from.

use std::sync::Arc;

use super::expression::{Bindings, Expression, Path, Piece};
use super::version::Version;
use super::{Resource, Surroundings};
use crate::source::{Data, Failure, Map, Value, limits, mapping};

pub const GIVEN_NAMES: [&str; 5] = ["resource", "spec", "name", "namespace", "nodes"];

pub struct Scope<'a> {
    pub resource: &'a Resource<'a>,
    pub around: &'a Surroundings<'a>,
    version: &'a Version,
    names: Vec<(&'a str, Value)>,
    steps: usize,
}

pub fn null() -> Value {
    Value::new(Data::Null, None)
}

/// A list's items. Null has none, and anything else is its own only item.
pub fn items(value: Value) -> Vec<Value> {
    match &value.data {
        Data::List(items) => items.to_vec(),
        Data::Null => Vec::new(),
        _ => vec![value],
    }
}

/// Placed at its key: with the value if that is short, and without if it may run over many lines.
fn part(value: &Value, key: &str) -> Value {
    let Some(entry) = value.as_map().and_then(|map| map.entry(key)) else {
        return key.parse().ok().and_then(|index: usize| value.as_list()?.get(index).cloned()).unwrap_or_else(null);
    };
    let is_long = matches!(entry.value.data, Data::Map(_) | Data::List(_));
    Value::new(entry.value.data.clone(), if is_long { entry.key.span.or(entry.value.span) } else { entry.span() })
}

impl<'a> Scope<'a> {
    pub fn new(resource: &'a Resource, root: &Value, around: &'a Surroundings, version: &'a Version) -> Self {
        let keys = around.node_label_keys.iter().map(|key| Value::text(key, None));
        let nodes = mapping([
            ("count", Some(Value::new(Data::Int(around.node_count as i128), None))),
            ("label-keys", Some(Value::new(Data::List(keys.collect()), None))),
        ]);
        let values = [
            root.clone(),
            part(root, "spec"),
            Value::text(resource.name, None),
            Value::text(resource.namespace, None),
            nodes,
        ];
        Self { resource, around, version, names: GIVEN_NAMES.into_iter().zip(values).collect(), steps: 0 }
    }

    pub fn bind(&mut self, bindings: &'a Bindings) -> Result<(), Failure> {
        bindings
            .iter()
            .try_for_each(|(name, expression)| self.evaluate(expression).map(|value| self.names.push((name, value))))
    }

    pub fn evaluate(&mut self, expression: &'a Expression) -> Result<Value, Failure> {
        let known_before = self.names.len();
        let value = match expression {
            Expression::Literal(value) => value.clone(),
            Expression::Text(pieces) => self.text(pieces).map_or_else(null, |text| Value::text(&text, None)),
            Expression::Path(path) => self.follow(path),
            Expression::List(parts) => {
                let mut all = Vec::new();
                for part in parts {
                    all.extend(items(self.evaluate(part)?));
                }
                Value::new(Data::List(all.into()), None)
            }
            Expression::Map(entries) => {
                let mut map = Map::default();
                for (key, value) in entries {
                    let (key, value) = (self.evaluate(key)?, self.evaluate(value)?);
                    if !key.is_null() && !value.is_null() {
                        map.insert(key, value);
                    }
                }
                Value::new(Data::Map(Arc::new(map)), None)
            }
            Expression::If { test, then, otherwise } => {
                let holds = self.evaluate(test)?.is_truthy();
                self.evaluate(if holds { then } else { otherwise })?
            }
            Expression::Each { items: list, name, body } => {
                let mut all = Vec::new();
                for item in items(self.evaluate(list)?) {
                    self.names.push((name, item));
                    all.extend(items(self.evaluate(body)?));
                    self.names.truncate(known_before);
                }
                Value::new(Data::List(all.into()), None)
            }
            Expression::Let { bindings, body } => self.bind(bindings).and_then(|()| self.evaluate(body))?,
            Expression::Since(version) => Value::new(Data::Bool(self.version.is_at_least(version)), None),
            Expression::Call(function, arguments) => {
                let arguments =
                    arguments.iter().map(|argument| self.evaluate(argument)).collect::<Result<Vec<_>, _>>()?;
                (function.apply)(self, &arguments)
            }
        };
        self.names.truncate(known_before);
        self.charge(&value).map(|()| value)
    }

    /// Counts the whole size of a result, so that nothing can double at each step for free.
    fn charge(&mut self, value: &Value) -> Result<(), Failure> {
        let is_over = value.any(&mut |part| {
            self.steps += 1 + part.as_str().map_or(0, |text| text.len() / 256);
            self.steps > limits::PROFILE_STEPS
        });
        if !is_over {
            return Ok(());
        }
        let message = format!("this resource's profile is over the limit of {} steps", limits::PROFILE_STEPS);
        Err(Failure::at(self.resource.name_at, message))
    }

    fn follow(&self, path: &Path) -> Value {
        let start =
            self.names.iter().rfind(|(name, _)| *name == path.name).map_or_else(null, |(_, value)| value.clone());
        path.steps.iter().fold(start, |value, step| self.text(step).map_or_else(null, |key| part(&value, &key)))
    }

    /// None if a part of it is not a string, a number or a flag.
    fn text(&self, pieces: &[Piece]) -> Option<String> {
        let text = |piece: &Piece| match piece {
            Piece::Written(text) => Some(text.clone()),
            Piece::Filled(path) => Some(self.follow(path))
                .filter(|value| !matches!(value.data, Data::Null | Data::Map(_) | Data::List(_)))
                .map(|value| value.as_key().to_string()),
        };
        pieces.iter().map(text).collect()
    }
}
