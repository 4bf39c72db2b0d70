//! The expressions of a profile, and the checks that can be made on them before any resource is read.

use super::evaluate::{GIVEN_NAMES, null};
use super::functions::{FUNCTIONS, Function};
use super::profile::{Origin, version};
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
    Call(Function, Vec<Self>),
}

pub type Bindings = Vec<(String, Expression)>;

/// A part of a text.
pub enum Piece {
    Written(String),
    /// `${path}`.
    Filled(Path),
}

/// `$name.step.step`. Each step is a text, since it may hold a `${…}`.
pub struct Path {
    pub name: String,
    pub steps: Vec<Vec<Piece>>,
}

/// The keys that a mapping may have, each with the shape of its value if that is fixed too.
pub struct Shape(pub &'static [(&'static str, Option<&'static Shape>)]);

impl Shape {
    fn keys(&self) -> Vec<&'static str> {
        self.0.iter().map(|&(key, _)| key).collect()
    }

    fn under(&self, key: &str) -> Option<&'static Self> {
        let &(_, inner) = self.0.iter().find(|&&(known, _)| known == key)?;
        inner
    }
}

pub fn mistake(value: &Value, message: impl Into<String>) -> Failure {
    Failure::at(value.span, message)
}

pub fn as_map(value: &Value) -> Result<&Map, Failure> {
    value.as_map().ok_or_else(|| not_a_mapping(value))
}

fn not_a_mapping(value: &Value) -> Failure {
    mistake(value, format!("this must be a mapping, not {}", value.type_name()))
}

fn unknown(value: &Value, what: &str, word: &str, known: &[&str]) -> Failure {
    let advice = match spelling::closest(word, known.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("there are {}", listed(known, 30)),
    };
    mistake(value, format!("`{word}` is not {what} here; {advice}"))
}

pub fn known_keys(value: &Value, known: &[&str]) -> Result<(), Failure> {
    for entry in as_map(value)?.entries() {
        let key = entry.key.as_key();
        if !known.contains(&&*key) {
            return Err(unknown(&entry.key, "a key", &key, known));
        }
    }
    Ok(())
}

/// `a.b[c.d].${e.f}` as `a`, `b`, `c.d` and `${e.f}`. None if a bracket is left open or a step is empty.
pub fn steps(mut path: &str) -> Option<Vec<&str>> {
    let mut steps = Vec::new();
    while !path.is_empty() {
        let (step, rest) = match path.strip_prefix('[') {
            Some(inside) => inside.split_once(']')?,
            None => path.split_at(end_of_step(path)),
        };
        if step.is_empty() {
            return None;
        }
        steps.push(step);
        path = rest.strip_prefix('.').unwrap_or(rest);
    }
    Some(steps)
}

fn end_of_step(path: &str) -> usize {
    let mut is_in_braces = false;
    for (offset, letter) in path.char_indices() {
        match letter {
            '{' => is_in_braces = true,
            '}' => is_in_braces = false,
            '.' | '[' if !is_in_braces => return offset,
            _ => {}
        }
    }
    path.len()
}

/// Whether a text is a path such as `$spec.size`, or a key is an operation such as `$if`.
fn is_dollar_word(text: &str) -> bool {
    text.starts_with('$') && !text.starts_with("${")
}

pub struct Compiler {
    /// The names that are in scope.
    names: Vec<String>,
    origin: Origin,
}

impl Compiler {
    pub fn new(origin: Origin) -> Self {
        Self { names: GIVEN_NAMES.map(String::from).into(), origin }
    }

    pub fn optional(&mut self, value: Option<&Value>, shape: Option<&Shape>) -> Result<Expression, Failure> {
        self.compile(value.unwrap_or(&null()), shape)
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
        match &value.data {
            Data::Text(text) if is_dollar_word(text) => Ok(Expression::Path(self.path(value, &text[1..])?)),
            Data::List(items) => Ok(Expression::List(self.compile_each(items, shape)?)),
            Data::Map(map) => match map.entries().find(|entry| entry.key.as_str().is_some_and(is_dollar_word)) {
                Some(entry) => self.operation(value, &entry.key, shape),
                None => self.mapping(value, shape),
            },
            Data::Null => Ok(Expression::Literal(null())),
            _ if shape.is_some() => Err(not_a_mapping(value)),
            Data::Text(text) if text.contains("${") => Ok(Expression::Text(self.pieces(value, text)?)),
            data => {
                let span = if self.origin == Origin::User { value.span } else { None };
                Ok(Expression::Literal(Value::new(data.clone(), span)))
            }
        }
    }

    fn compile_each(&mut self, values: &[Value], shape: Option<&Shape>) -> Result<Vec<Expression>, Failure> {
        values.iter().map(|value| self.compile(value, shape)).collect()
    }

    fn mapping(&mut self, value: &Value, shape: Option<&Shape>) -> Result<Expression, Failure> {
        if let Some(shape) = shape {
            known_keys(value, &shape.keys())?;
        }
        let mut entries = Vec::new();
        for entry in as_map(value)?.entries() {
            let key = entry.key.as_key();
            let inner = shape.and_then(|shape| shape.under(&key));
            entries.push((Expression::Text(self.pieces(&entry.key, &key)?), self.compile(&entry.value, inner)?));
        }
        Ok(Expression::Map(entries))
    }

    /// `value` is a mapping, and `key` is the one of its keys that names the operation.
    fn operation(&mut self, value: &Value, key: &Value, shape: Option<&Shape>) -> Result<Expression, Failure> {
        let operation = key.python_str();
        let required = |key: &str| value.get(key).ok_or_else(|| mistake(value, format!("`{operation}` needs `{key}`")));
        let operand = required(&operation)?;
        let known_before = self.names.len();
        let expression = match &*operation {
            "$if" => Expression::If {
                test: self.compile(operand, None)?.into(),
                then: self.optional(value.get("then"), shape)?.into(),
                otherwise: self.optional(value.get("else"), shape)?.into(),
            },
            "$each" => {
                let items = self.compile(operand, None)?.into();
                let name = required("as")?.python_str();
                self.names.push(name.clone());
                Expression::Each { items, name, body: self.compile(required("make")?, shape)?.into() }
            }
            "$let" => {
                let bindings = self.bindings(operand)?;
                Expression::Let { bindings, body: self.compile(required("in")?, shape)?.into() }
            }
            "$since" => Expression::Since(version(operand)?),
            _ => self.call(key, operand)?,
        };
        self.names.truncate(known_before);

        let keys: &[&str] = match &*operation {
            "$if" => &["then", "else", "$if"],
            "$each" => &["as", "make", "$each"],
            "$let" => &["in", "$let"],
            other => &[other],
        };
        known_keys(value, keys)?;
        Ok(expression)
    }

    fn call(&mut self, key: &Value, operand: &Value) -> Result<Expression, Failure> {
        let name = key.python_str();
        let Some(&(_, function)) = FUNCTIONS.iter().find(|&&(known, _)| known == name) else {
            let mut known = vec!["$if", "$each", "$let", "$since"];
            known.extend(FUNCTIONS.iter().map(|&(name, _)| name));
            return Err(unknown(key, "an operation", &name, &known));
        };
        let arguments = match (function.arity(), operand.as_list()) {
            (Some(1), _) => std::slice::from_ref(operand),
            (None, Some(items)) => items,
            (Some(arity), Some(items)) if items.len() == arity => items,
            (None, None) => return Err(mistake(operand, format!("`{name}` takes a list"))),
            (Some(arity), _) => return Err(mistake(operand, format!("`{name}` takes a list of {arity}"))),
        };
        Ok(Expression::Call(function, self.compile_each(arguments, None)?))
    }

    fn path(&self, value: &Value, text: &str) -> Result<Path, Failure> {
        let written = steps(text).unwrap_or_default();
        let Some((&name, rest)) = written.split_first() else {
            return Err(mistake(value, "this is not a path, such as $spec.size"));
        };
        if !self.names.iter().any(|known| known == name) {
            let known: Vec<_> = self.names.iter().map(String::as_str).collect();
            return Err(unknown(value, "a name", name, &known));
        }
        let mut steps = Vec::new();
        for step in rest {
            steps.push(self.pieces(value, step)?);
        }
        Ok(Path { name: name.to_owned(), steps })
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
