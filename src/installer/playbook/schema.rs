//! The shape of a file in `schemas/installers/`; `docs/installer-profiles.md` explains each field.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, LazyLock, OnceLock};

use foldhash::HashMap;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{DeserializeOwned, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value as Json;

use super::build::{Change, Release};
use crate::model::{Rule, Severity};

pub static INSTALLERS: LazyLock<Vec<Installer>> = LazyLock::new(|| {
    serde_json::from_str(include_str!(concat!(env!("OUT_DIR"), "/installers.json"))).expect("every test loads these")
});

/// What tells an installer's inventories. Its profile is parsed only once there is one.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Installer {
    pub name: String,
    pub releases: Vec<Release>,
    /// Sets of groups, any of which shows that an inventory is its.
    pub groups: Vec<Vec<String>>,
    pub shared_groups: Vec<String>,
    pub mark: String,
    pub whole: Vec<Vec<String>>,
    #[serde(default)]
    pub takes_folders: bool,
    profile: Deferred<Profile>,
}

impl Installer {
    pub fn all_groups(&self) -> impl Iterator<Item = &String> {
        self.groups.iter().flatten().chain(&self.shared_groups)
    }
}

impl Deref for Installer {
    type Target = Profile;

    fn deref(&self) -> &Profile {
        &self.profile
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Profile {
    pub code: Code,
    #[serde(default)]
    pub builds_differ: bool,
    /// Each with the groups whose hosts the playbook puts in it.
    #[serde(default)]
    pub made_groups: Vec<(String, Vec<String>)>,
    pub roles: Roles,
    pub words: Words,
    pub lookalikes: Vec<String>,
    pub facts: Arc<[String]>,
    pub assertion_switches: Arc<[String]>,
    pub behaviours: HashMap<String, Condition>,
    pub variables: HashMap<String, Deferred<Variable>>,
    /// Sorted.
    pub known_variables: Vec<String>,
    /// Each with its `when`.
    pub components: Vec<(Condition, Deferred<Component>)>,
    pub storage: Deferred<Provision>,
    #[serde(default)]
    pub node_hosts: Vec<NodeHosts>,
    #[serde(default)]
    pub own_classes: Vec<String>,
    #[serde(default)]
    pub late_labels: Vec<LateLabels>,
    pub label_notes: Vec<LabelNote>,
    /// Each with its `at`, to pass it over unparsed.
    pub checks: Vec<(Option<String>, Deferred<Check>)>,
}

/// The module with what does not fit in the profile.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    Openshift,
    Kubespray,
}

/// The groups whose hosts play each part.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Roles {
    pub masters: Vec<String>,
    pub nodes: Vec<String>,
    pub new_nodes: Vec<String>,
    pub others: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Words {
    pub first_master: String,
    pub node_home: String,
    pub variable_home: String,
    /// What else a variable needs to reach the first master from there.
    #[serde(default)]
    pub variable_reach: String,
    pub uncordon: String,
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

/// A part that is parsed when first used. Most inventories need few of them, and parsing all would be half of a run.
#[derive(Debug, Deserialize)]
#[serde(transparent, bound = "")]
pub struct Deferred<T> {
    range: (usize, usize),
    #[serde(skip)]
    parsed: OnceLock<Box<T>>,
}

impl<T: DeserializeOwned> Deref for Deferred<T> {
    type Target = T;

    fn deref(&self) -> &T {
        const PARTS: &str = include_str!(concat!(env!("OUT_DIR"), "/deferred.txt"));
        let (start, end) = self.range;
        self.parsed.get_or_init(|| serde_json::from_str(&PARTS[start..end]).expect("a test parses every part"))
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
    pub is_switch: bool,
    pub side_effect: Choice<String>,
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
    Yaml,
    YamlLine,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Component {
    pub id: String,
    pub title: String,
    pub kind: Choice<String>,
    pub name: Option<String>,
    pub namespace: Option<Name>,
    pub dormant: Choice<String>,
    pub selector: Choice<Vec<SelectorPart>>,
    pub labels: Choice<Labelled>,
    pub project: Choice<Project>,
    pub unknown: Choice<String>,
    pub pod_labels: BTreeMap<String, String>,
    pub tolerations: Choice<Vec<Source>>,
    pub affinity: Option<Source>,
    pub apart: Option<Condition>,
    pub claims: Vec<ClaimEntry>,
    pub replicas_variable: Choice<String>,
    pub replicas: Choice<Count>,
    pub one_per_node: Option<Condition>,
    pub ports: Choice<Vec<Port>>,
    pub stats_port: Option<u16>,
    pub instances: Option<String>,
    pub asserted: Choice<String>,
    pub only_asserted: Option<Condition>,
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
#[serde(untagged)]
pub enum Port {
    Fixed(u16),
    Variable(String),
}

/// The first of some variables that is not empty, or else a value of the profile's.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Source {
    pub from: Choice<Vec<String>>,
    #[serde(rename = "else", alias = "fixed")]
    pub otherwise: Choice<Json>,
}

/// The storage that an inventory can ask the installer for.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Provision {
    pub classes: Vec<ClassEntry>,
    pub volumes: Vec<VolumeEntry>,
    pub extra_volumes: Source,
    pub extra_claims: Source,
    pub unknown: Choice<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct ClassEntry {
    pub when: Condition,
    pub name: Source,
    pub provisioner: String,
    pub default_if: Option<String>,
    #[serde(default)]
    pub waits_for_a_pod: bool,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VolumeEntry {
    pub id: String,
    pub when: Condition,
    pub name: String,
    pub size: Source,
    pub modes: Source,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct ClaimEntry {
    pub name: String,
    pub when: Condition,
    pub made: Condition,
    pub first: usize,
    pub count: Option<usize>,
    pub size: Source,
    pub modes: Source,
    pub labels: Source,
    pub class: Source,
    pub keeps_class: Condition,
    pub volume: Option<String>,
    pub dynamic: Option<Condition>,
    pub awaited: Option<Condition>,
    pub cures: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LateLabels {
    pub prefixes: Vec<String>,
    pub when: Condition,
    pub why: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SelectorPart {
    Variable(String),
    Fixed(BTreeMap<String, String>),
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
    ItemsIn(String),
    DnsAutoscaler,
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
    pub at: Option<String>,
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_deferred_part_parses_and_every_selector_has_a_form() {
        INSTALLERS.iter().for_each(parses);
    }

    fn parses(installer: &Installer) {
        assert!(!installer.storage.classes.is_empty());
        assert!(installer.checks.iter().all(|(at, check)| *at == check.at && !check.message.contains('$')));
        assert!(
            installer.components.iter().all(|(_, component)| !component.id.is_empty() && !component.title.is_empty())
        );
        for (name, variable) in &installer.variables {
            let has_form = !matches!(&variable.form, Choice::Pick { pick } if pick.is_empty());
            assert_eq!(
                has_form,
                name.contains("selector") && !name.contains("infra") && !name.contains("use_default"),
                "{name}"
            );
        }
    }
}
