//! A profile's conditions, and the values that depend on them.

use std::fmt;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::installer::playbook::build::Change;

#[derive(Debug)]
pub enum Condition {
    /// A variable, through Ansible's `bool`.
    Flag(String),
    All(Vec<Condition>),
    Test(Box<Test>),
}

impl Default for Condition {
    fn default() -> Self {
        Self::All(Vec::new())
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
        out.write_str("a flag, a list of conditions, or a test")
    }

    fn visit_str<E>(self, name: &str) -> Result<Condition, E> {
        Ok(Condition::Flag(name.to_owned()))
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
    Truthy(String),
    Given(String),
    Is(String, Vec<String>),
    Has(String, String),
    InvalidJson(String),
    Group(String),
    Hosts(String, usize),
    EvenHosts(String),
    SameHosts(String, String),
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
