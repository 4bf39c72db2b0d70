//! The shape of a file in `schemas/installers/`; `docs/installer-profiles.md` explains each field.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value as Json;

use super::build::{Change, Release};
use crate::model::{Rule, Severity};

pub static OPENSHIFT_ANSIBLE: LazyLock<Installer> = LazyLock::new(|| {
    serde_json::from_str(include_str!(concat!(env!("OUT_DIR"), "/openshift-ansible.json")))
        .expect("every test loads this profile")
});

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Installer {
    pub name: String,
    pub releases: Vec<Release>,
    pub groups: Vec<String>,
    pub mark: String,
    pub lookalikes: Vec<String>,
    pub facts: Vec<String>,
    pub behaviours: HashMap<String, Condition>,
    pub variables: HashMap<String, Variable>,
    /// Sorted.
    pub known_variables: Vec<String>,
    pub components: Vec<Component>,
    pub node_hosts: Vec<NodeHosts>,
    pub label_notes: Vec<LabelNote>,
    pub checks: Vec<Check>,
}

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
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        serde_untagged::UntaggedEnumVisitor::new()
            .string(|name| Ok(Self::Flag(name.to_owned())))
            .seq(|parts| parts.deserialize().map(Self::All))
            .map(|test| test.deserialize().map(Self::Test))
            .deserialize(input)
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
    Is(String, Vec<String>),
    Has(String, String),
    InvalidJson(String),
    Group(String),
    Hosts(String, usize),
    SameHosts(String, String),
}

/// A value, or the first of several whose condition holds.
#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub enum Choice<T> {
    Pick { pick: Vec<Arm<T>> },
    Always(T),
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

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Variable {
    pub form: Choice<Form>,
    pub read: Condition,
    pub old_name: Option<String>,
    pub inside: Vec<String>,
    pub fallbacks: Choice<Vec<String>>,
    pub default: Choice<Json>,
    pub per_host: bool,
}

/// What the installer does with a selector, which settles the type that it must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    Text,
    Pairs,
    List,
    Mapping,
    OnePair,
    Json,
    Templated,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Component {
    pub id: String,
    pub title: String,
    pub kind: Choice<String>,
    pub name: Option<String>,
    pub namespace: Option<Name>,
    pub when: Condition,
    pub dormant: Choice<String>,
    pub selector: Choice<Vec<SelectorPart>>,
    pub labels: Choice<Labelled>,
    pub project: Choice<Project>,
    pub replicas_variable: Option<String>,
    pub replicas: Choice<Count>,
    pub one_per_node: Option<Condition>,
    pub ports: Vec<u16>,
    pub stats_port: Option<u16>,
    pub instances: Option<String>,
    pub asserted: Choice<String>,
    pub waits: Option<Condition>,
    pub outcome: Choice<String>,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub enum Name {
    Fixed(String),
    Variable { variable: String },
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SelectorPart {
    Variable(String),
    Fixed(std::collections::BTreeMap<String, String>),
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Labelled {
    FirstMaster,
    Group(String),
    NamedIn(String),
    SomeMatching(String),
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Project {
    Inherits,
    Listed,
    Variable(String),
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Count {
    EveryNode,
    MatchingNodes,
    HostsIn(String),
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NodeHosts {
    pub group: String,
    pub when: Condition,
    pub why: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LabelNote {
    pub key: String,
    pub when: Condition,
    pub note: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub rule: Option<Rule>,
    #[serde(default)]
    pub severity: Severity,
    #[serde(rename = "for", default)]
    pub hosts: HostSet,
    pub at: Option<String>,
    pub group: Option<String>,
    pub workload: Option<String>,
    pub when: Condition,
    pub message: String,
    pub label: String,
    pub stops: Option<String>,
    pub help: String,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum HostSet {
    #[default]
    FirstMaster,
    Masters,
    Nodes,
    Cluster,
}
