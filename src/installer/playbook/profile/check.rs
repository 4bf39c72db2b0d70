//! One of a profile's checks: an assertion of the installer's, a bug, or a variable that it ignores.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};

use super::{Choice, Condition};
use crate::model::{Rule, Severity};

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct Check {
    pub rule: Option<Rule>,
    pub severity: Severity,
    /// Builds that nodefit does not know may accept it.
    pub needs_named_release: bool,
    /// It is about a detail, and an unknown value does not leave it unverified.
    pub if_known: bool,
    #[serde(rename = "for")]
    pub hosts: Choice<HostSet>,
    /// The playbook makes it on the first of those hosts alone.
    pub once: bool,
    #[serde(deserialize_with = "one_or_several")]
    pub at: Vec<String>,
    /// In place of `at`: variables that are each a fault of their own, with what to do instead.
    pub removed: BTreeMap<String, String>,
    pub at_host: bool,
    pub group: Option<String>,
    pub workload: Option<String>,
    pub when: Condition,
    pub one_of: Choice<Vec<String>>,
    pub message: String,
    pub label: String,
    pub stops: Choice<String>,
    pub stage: Choice<String>,
    pub help: String,
    pub meant: Option<String>,
}

impl Check {
    /// The variables at which it points, for each time that it is made.
    pub fn subjects(&self) -> impl Iterator<Item = &[String]> {
        self.removed.keys().map(std::slice::from_ref).chain(self.removed.is_empty().then_some(&*self.at))
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum HostSet {
    #[default]
    FirstMaster,
    Masters,
    Nodes,
    Cluster,
    All,
}

fn one_or_several<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Names {
        One(String),
        Several(Vec<String>),
    }
    Ok(match Names::deserialize(input)? {
        Names::One(name) => vec![name],
        Names::Several(names) => names,
    })
}
