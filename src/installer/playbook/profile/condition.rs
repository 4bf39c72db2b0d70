//! A profile's conditions, and the values that depend on them.

use std::fmt;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::ansible::Expression;
use crate::installer::playbook::build::Change;

#[derive(Debug)]
pub enum Condition {
    /// A variable, through Ansible's `bool`.
    Flag(String),
    Jinja(Expression),
    All(Vec<Condition>),
    Test(Box<Test>),
}

impl Default for Condition {
    fn default() -> Self {
        Self::All(Vec::new())
    }
}

impl Condition {
    /// Calls `visit` on each part that has no parts of its own.
    pub fn for_each_leaf<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        let parts = match self {
            Self::All(parts) => parts,
            Self::Test(test) => match &**test {
                Test::Any(parts) => parts,
                Test::Not(inner) => std::slice::from_ref(inner),
                _ => return visit(self),
            },
            Self::Flag(_) | Self::Jinja(_) => return visit(self),
        };
        for part in parts {
            part.for_each_leaf(visit);
        }
    }

    /// The variable that a flag or a test is on.
    pub fn variable(&self) -> Option<&String> {
        match self {
            Self::Flag(name) => Some(name),
            Self::Test(test) => test.variable(),
            Self::Jinja(_) | Self::All(_) => None,
        }
    }
}

/// By shape: `untagged` would buffer every nested condition once for each level above it.
impl<'de> Deserialize<'de> for Condition {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(ConditionVisitor)
    }
}

struct ConditionVisitor;

impl<'de> Visitor<'de> for ConditionVisitor {
    type Value = Condition;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a flag, an expression, a list of conditions, or a test")
    }

    fn visit_str<E>(self, text: &str) -> Result<Condition, E> {
        if text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            Ok(Condition::Flag(text.to_owned()))
        } else {
            Ok(Condition::Jinja(Expression::new(text)))
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, parts: A) -> Result<Condition, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(parts)).map(Condition::All)
    }

    fn visit_map<A: MapAccess<'de>>(self, test: A) -> Result<Condition, A::Error> {
        Box::deserialize(MapAccessDeserializer::new(test)).map(Condition::Test)
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Test {
    Not(Condition),
    Any(Vec<Condition>),
    Since(Change),
    Before(Change),
    Set(String),
    WrittenTrue(String),
    Bare(String),
    Given(String),
    Is(String, Vec<String>),
    Has(String, String),
    InvalidJson(String),
    Group(String),
    Hosts(String, usize),
    SameHosts(String, String),
}

impl Test {
    fn variable(&self) -> Option<&String> {
        match self {
            Self::Set(name)
            | Self::WrittenTrue(name)
            | Self::Bare(name)
            | Self::Given(name)
            | Self::Is(name, _)
            | Self::Has(name, _)
            | Self::InvalidJson(name) => Some(name),
            Self::Not(_) | Self::Any(_) | Self::Since(_) | Self::Before(_) => None,
            Self::Group(_) | Self::Hosts(..) | Self::SameHosts(..) => None,
        }
    }
}

/// A value, or the first of several whose condition holds.
#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub enum Choice<T> {
    Pick { pick: Vec<Arm<T>> },
    Always(T),
}

impl<T> Choice<T> {
    pub fn is_given(&self) -> bool {
        !matches!(self, Self::Pick { pick } if pick.is_empty())
    }
}

impl<T> Default for Choice<T> {
    fn default() -> Self {
        Self::Pick { pick: Vec::new() }
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arm<T> {
    #[serde(rename = "if", default)]
    pub condition: Condition,
    #[serde(rename = "use")]
    pub value: T,
}
