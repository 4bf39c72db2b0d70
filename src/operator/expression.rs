//! The expressions of a profile, and the checks that can be made on them before any resource is read.

use super::evaluate::GIVEN_NAMES;
use super::functions::{FUNCTIONS, Function};
use super::profile::version;
use super::version::Version;
use crate::model::wording::listed;
use crate::source::{Data, Failure, Map, Value, spelling};

pub enum Expression {
    Literal(Value),
    Text(Vec<Piece>),
    Path(Path),
    List(Vec<Self>),
    Map(Vec<(Self, Self)>),
    If { test: Box<Self>, then: Box<Self>, otherwise: Box<Self> },
    Each { items: Box<Self>, name: String, body: Box<Self> },
    Let { bindings: Bindings, body: Box<Self> },
    Since(Version),
    Call(&'static Function, Vec<Self>),
}

pub type Bindings = Vec<(String, Expression)>;

pub enum Piece {
    Written(String),
    Filled(Path),
}

pub struct Path {
    pub name: String,
    pub steps: Vec<Vec<Piece>>,
}

/// The keys that a mapping may have, each with the shape of its value if that is fixed too.
pub struct Shape(pub &'static [(&'static str, Option<&'static Shape>)]);

pub fn mistake(value: &Value, message: impl Into<String>) -> Failure {
    Failure::at(value.span, message)
}

pub fn as_map(value: &Value) -> Result<&Map, Failure> {
    value.as_map().ok_or_else(|| mistake(value, format!("this must be a mapping, not {}", value.type_name())))
}

fn unknown(value: &Value, what: &str, word: &str, known: &[&str]) -> Failure {
    let advice = spelling::closest(word, known.iter().copied())
        .map_or_else(|| format!("there are {}", listed(known, 30)), |meant| format!("did you mean `{meant}`?"));
    mistake(value, format!("`{word}` is not {what} here; {advice}"))
}

pub fn known_keys(value: &Value, known: &[&str]) -> Result<(), Failure> {
    let stray = as_map(value)?.entries().find(|entry| !known.contains(&&*entry.key.as_key()));
    stray.map_or(Ok(()), |entry| Err(unknown(&entry.key, "a key", &entry.key.as_key(), known)))
}

/// `a.b[c.d].${e.f}` as `a`, `b`, `c.d` and `${e.f}`. None if a bracket is left open or a step is empty.
pub fn steps(mut path: &str) -> Option<Vec<&str>> {
    let mut steps = Vec::new();
    while !path.is_empty() {
        let mut is_in_braces = false;
        let ends_step = |letter| {
            is_in_braces = letter == '{' || (is_in_braces && letter != '}');
            !is_in_braces && matches!(letter, '.' | '[')
        };
        let (step, rest) = match path.strip_prefix('[') {
            Some(inside) => inside.split_once(']')?,
            None => path.split_at(path.find(ends_step).unwrap_or(path.len())),
        };
        steps.push(Some(step).filter(|step| !step.is_empty())?);
        path = rest.strip_prefix('.').unwrap_or(rest);
    }
    Some(steps)
}

pub struct Compiler {
    names: Vec<String>,
    keeps_spans: bool,
}

impl Compiler {
    pub fn new(keeps_spans: bool) -> Self {
        Self { names: GIVEN_NAMES.map(String::from).into(), keeps_spans }
    }

    pub fn optional(&mut self, value: Option<&Value>, shape: Option<&Shape>) -> Result<Expression, Failure> {
        self.compile(value.unwrap_or(&Value::new(Data::Null, None)), shape)
    }

    /// Each name stays known from there on.
    pub fn bindings(&mut self, names: &Value) -> Result<Bindings, Failure> {
        let mut bindings = Vec::new();
        for entry in as_map(names)?.entries() {
            bindings.push((entry.key.python_str(), self.compile(&entry.value, None)?));
            self.names.push(entry.key.python_str());
        }
        Ok(bindings)
    }

    pub fn compile(&mut self, value: &Value, shape: Option<&Shape>) -> Result<Expression, Failure> {
        Ok(match &value.data {
            Data::Text(text) if text.starts_with('$') && !text.starts_with("${") => {
                Expression::Path(self.path(value, &text[1..])?)
            }
            Data::List(items) => {
                Expression::List(items.iter().map(|item| self.compile(item, shape)).collect::<Result<_, _>>()?)
            }
            Data::Map(map) => {
                let is_operation =
                    |key: &&Value| key.as_str().is_some_and(|key| key.starts_with('$') && !key.starts_with("${"));
                match map.entries().map(|entry| &entry.key).find(is_operation) {
                    Some(key) => self.operation(value, key, shape)?,
                    None => self.mapping(value, shape)?,
                }
            }
            Data::Null => Expression::Literal(Value::new(Data::Null, None)),
            _ if shape.is_some() => {
                return Err(mistake(value, format!("this must be a mapping, not {}", value.type_name())));
            }
            Data::Text(text) if text.contains("${") => Expression::Text(self.pieces(value, text)?),
            data => Expression::Literal(Value::new(data.clone(), value.span.filter(|_| self.keeps_spans))),
        })
    }

    fn mapping(&mut self, value: &Value, shape: Option<&Shape>) -> Result<Expression, Failure> {
        if let Some(Shape(keys)) = shape {
            known_keys(value, &Vec::from_iter(keys.iter().map(|(key, _)| *key)))?;
        }
        let mut entries = Vec::new();
        for entry in as_map(value)?.entries() {
            let key = entry.key.as_key();
            let inner = shape.and_then(|Shape(keys)| keys.iter().find(|(known, _)| **known == *key)?.1);
            entries.push((Expression::Text(self.pieces(&entry.key, &key)?), self.compile(&entry.value, inner)?));
        }
        Ok(Expression::Map(entries))
    }

    fn operation(&mut self, value: &Value, key: &Value, shape: Option<&Shape>) -> Result<Expression, Failure> {
        let (operation, known_before) = (key.python_str(), self.names.len());
        let part = |key: &str| value.get(key).ok_or_else(|| mistake(value, format!("`{operation}` needs `{key}`")));
        let operand = part(&operation)?;
        let companions: &[&str] = match &*operation {
            "$if" => &["then", "else"],
            "$each" => &["as", "make"],
            "$let" => &["in"],
            _ => &[],
        };
        let expression = match &*operation {
            "$if" => Expression::If {
                test: self.compile(operand, None)?.into(),
                then: self.optional(value.get("then"), shape)?.into(),
                otherwise: self.optional(value.get("else"), shape)?.into(),
            },
            "$each" => {
                let (items, name) = (self.compile(operand, None)?.into(), part("as")?.python_str());
                self.names.push(name.clone());
                Expression::Each { items, name, body: self.compile(part("make")?, shape)?.into() }
            }
            "$let" => {
                Expression::Let { bindings: self.bindings(operand)?, body: self.compile(part("in")?, shape)?.into() }
            }
            "$since" => Expression::Since(version(operand)?),
            _ => self.call(key, operand)?,
        };
        self.names.truncate(known_before);
        known_keys(value, &[companions, &[&operation]].concat()).map(|()| expression)
    }

    fn call(&mut self, key: &Value, operand: &Value) -> Result<Expression, Failure> {
        let name = key.python_str();
        let Some(function) = FUNCTIONS.iter().find(|function| function.name == name) else {
            let known =
                ["$if", "$each", "$let", "$since"].into_iter().chain(FUNCTIONS.iter().map(|function| function.name));
            return Err(unknown(key, "an operation", &name, &Vec::from_iter(known)));
        };
        let arguments = match (function.arity, operand.as_list()) {
            (Some(1), _) => std::slice::from_ref(operand),
            (arity, Some(items)) if arity.is_none_or(|arity| arity == items.len()) => items,
            (arity, _) => {
                let size = arity.map(|arity| format!(" of {arity}")).unwrap_or_default();
                return Err(mistake(operand, format!("`{name}` takes a list{size}")));
            }
        };
        Ok(Expression::Call(
            function,
            arguments.iter().map(|argument| self.compile(argument, None)).collect::<Result<_, _>>()?,
        ))
    }

    fn path(&self, value: &Value, text: &str) -> Result<Path, Failure> {
        let steps = steps(text).unwrap_or_default();
        let (name, rest) =
            steps.split_first().ok_or_else(|| mistake(value, "this is not a path, such as $spec.size"))?;
        if !self.names.iter().any(|known| known == name) {
            return Err(unknown(value, "a name", name, &Vec::from_iter(self.names.iter().map(String::as_str))));
        }
        Ok(Path {
            name: (*name).to_owned(),
            steps: rest.iter().map(|step| self.pieces(value, step)).collect::<Result<_, _>>()?,
        })
    }

    fn pieces(&self, value: &Value, mut text: &str) -> Result<Vec<Piece>, Failure> {
        let mut pieces = Vec::new();
        while let Some((before, rest)) = text.split_once("${") {
            let (path, after) = rest.split_once('}').ok_or_else(|| mistake(value, "a `${` is not closed"))?;
            pieces.extend([Piece::Written(before.to_owned()), Piece::Filled(self.path(value, path)?)]);
            text = after;
        }
        pieces.push(Piece::Written(text.to_owned()));
        Ok(pieces)
    }
}
