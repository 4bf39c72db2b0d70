//! Expressions into values, each of which keeps the line that it came from.

use std::sync::Arc;

use foldhash::HashSet;

use super::expression::{Bindings, Expression, Path, Piece};
use super::version::Version;
use super::{Resource, Surroundings};
use crate::source::{Data, Failure, Map, Span, Unknown, Value, limits, list, mapping};

/// The names that every expression can use.
pub const GIVEN_NAMES: [&str; 6] = ["resource", "spec", "name", "namespace", "nodes", "is-complete"];

pub struct Scope<'a> {
    pub resource: &'a Resource<'a>,
    pub around: &'a Surroundings<'a>,
    version: &'a Version,
    /// A later name hides an earlier one.
    names: Vec<(&'a str, Value)>,
    /// The work done so far, against `limits::PROFILE_STEPS`.
    steps: usize,
    /// The first unknown value that has been read.
    pub unknown: Option<Arc<Unknown>>,
    /// Where each field starts that a path has led to or through.
    pub read: HashSet<Span>,
}

pub fn null() -> Value {
    Value::new(Data::Null, None)
}

/// A list's items. Null has none, and anything else is its own only item.
pub fn items(value: &Value) -> &[Value] {
    if value.is_null() { &[] } else { value.items_or_itself() }
}

/// A mapping's value by its key, or a list's item by its index. Null if there is none.
fn child(value: &Value, key: &str) -> Value {
    if value.known().is_err() {
        return value.clone();
    }
    if let Some(entry) = value.as_map().and_then(|map| map.entry(key)) {
        // A mapping or a list may run over many lines, so only its key is pointed at.
        let span = match entry.value.data {
            Data::Map(_) | Data::List(_) => entry.key.span.or(entry.value.span),
            _ => entry.span(),
        };
        return Value::new(entry.value.data.clone(), span);
    }
    match (value.as_list(), key.parse::<usize>()) {
        (Some(items), Ok(index)) => items.get(index).cloned().unwrap_or_else(null),
        _ => null(),
    }
}

impl<'a> Scope<'a> {
    pub fn new(resource: &'a Resource, root: &Value, around: &'a Surroundings, version: &'a Version) -> Self {
        let keys = around.node_label_keys.iter().map(|key| Value::text(key, None));
        let nodes = mapping([
            ("count", Some(Value::new(Data::Int(around.node_count as i128), None))),
            ("label-keys", Some(list(keys))),
        ]);
        let values = [
            root.clone(),
            child(root, "spec"),
            // A `generateName` ends in a dash, which a label's value may not.
            Value::text(resource.name.trim_end_matches('-'), None),
            Value::text(resource.namespace, None),
            nodes,
            Value::new(Data::Bool(around.is_complete), None),
        ];
        Self {
            resource,
            around,
            version,
            names: GIVEN_NAMES.into_iter().zip(values).collect(),
            steps: 0,
            unknown: None,
            read: HashSet::default(),
        }
    }

    pub fn bind(&mut self, bindings: &'a Bindings) -> Result<(), Failure> {
        for (name, expression) in bindings {
            let value = self.evaluate(expression)?;
            self.names.push((name, value));
        }
        Ok(())
    }

    pub fn evaluate_items(&mut self, expression: &'a Expression) -> Result<Vec<Value>, Failure> {
        Ok(items(&self.evaluate(expression)?).to_vec())
    }

    pub fn evaluate(&mut self, expression: &'a Expression) -> Result<Value, Failure> {
        let known_before = self.names.len();
        let value = match expression {
            Expression::Literal(value) => value.clone(),
            Expression::Text(pieces) => self.text(pieces).map_or_else(null, |text| Value::text(&text, None)),
            Expression::Path(path) => self.follow(path),
            Expression::List(parts) => self.flattened(parts)?,
            Expression::Map(entries) => self.mapping(entries)?,
            Expression::If { test, then, otherwise } => {
                let holds = self.evaluate(test)?.is_truthy();
                self.evaluate(if holds { then } else { otherwise })?
            }
            Expression::Each { items, name, body } => self.each(items, name, body)?,
            Expression::Let { bindings, body } => {
                self.bind(bindings)?;
                self.evaluate(body)?
            }
            Expression::Since(version) => Value::new(Data::Bool(self.version.is_at_least(version)), None),
            Expression::Call(function, arguments) => {
                let mut values = Vec::new();
                for argument in arguments {
                    values.push(self.evaluate(argument)?);
                }
                function.apply(self, &values)
            }
        };
        self.names.truncate(known_before);
        self.record_if_unknown(&value);
        self.count_steps(&value)?;
        Ok(value)
    }

    fn record_if_unknown(&mut self, value: &Value) {
        if let Err(why) = value.known() {
            self.unknown.get_or_insert(why);
        }
    }

    fn flattened(&mut self, parts: &'a [Expression]) -> Result<Value, Failure> {
        let mut all = Vec::new();
        for part in parts {
            all.extend(self.evaluate_items(part)?);
        }
        Ok(list(all))
    }

    /// An entry whose key or value is null is left out.
    fn mapping(&mut self, entries: &'a [(Expression, Expression)]) -> Result<Value, Failure> {
        let mut map = Map::default();
        for (key, value) in entries {
            let key = self.evaluate(key)?;
            let value = self.evaluate(value)?;
            if !key.is_null() && !value.is_null() {
                map.insert(key, value);
            }
        }
        Ok(Value::new(Data::Map(Arc::new(map)), None))
    }

    fn each(&mut self, items: &'a Expression, name: &'a str, body: &'a Expression) -> Result<Value, Failure> {
        let mut all = Vec::new();
        for item in self.evaluate_items(items)? {
            self.names.push((name, item));
            all.extend(self.evaluate_items(body)?);
            self.names.pop();
        }
        Ok(list(all))
    }

    /// Counts the whole size of a result, so that nothing can double at each step for free.
    fn count_steps(&mut self, value: &Value) -> Result<(), Failure> {
        let is_over = value.any(&mut |part| {
            self.steps += 1 + part.as_str().map_or(0, |text| text.len() / 256);
            self.steps > limits::PROFILE_STEPS
        });
        if is_over {
            let message = format!("this resource's profile is over the limit of {} steps", limits::PROFILE_STEPS);
            return Err(Failure::at(self.resource.name_at, message));
        }
        Ok(())
    }

    fn follow(&mut self, path: &Path) -> Value {
        let Some((_, start)) = self.names.iter().rfind(|(name, _)| *name == path.name) else { return null() };
        let mut value = start.clone();
        for step in &path.steps {
            let Some(key) = self.text(step) else { return null() };
            value = child(&value, &key);
            self.read.extend(value.span.map(Span::start));
        }
        value
    }

    /// None if a `${…}` in the text is not a string, a number or a flag.
    fn text(&mut self, pieces: &[Piece]) -> Option<String> {
        let mut text = String::new();
        for piece in pieces {
            match piece {
                Piece::Written(written) => text.push_str(written),
                Piece::Filled(path) => {
                    let value = self.follow(path);
                    self.record_if_unknown(&value);
                    if matches!(value.data, Data::Null | Data::Map(_) | Data::List(_)) {
                        return None;
                    }
                    text.push_str(&value.as_key());
                }
            }
        }
        Some(text)
    }
}
