//! `schemas/starlingx.yaml`: the components of each chart of stx-openstack. `docs/starlingx.md` explains its keys.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::source::{FileKind, SourceFile, Sources, yaml};

static PROFILE: LazyLock<Profile> = LazyLock::new(|| {
    let mut sources = Sources::default();
    let file = sources.add(SourceFile::new("", include_bytes!("../../../schemas/starlingx.yaml"), FileKind::Plain));
    let value = yaml::parse(&sources, file).expect("the built-in profile is YAML");
    serde_json::to_value(&value).and_then(serde_json::from_value).expect("the built-in profile is valid")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Profile {
    off_by_default: Vec<String>,
    charts: HashMap<String, ChartProfile>,
}

/// A chart's components, by their path under `labels`.
pub type ChartProfile = HashMap<String, ComponentProfile>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ComponentProfile {
    pub kind: Option<String>,
    /// None if the chart's values give the count.
    pub count: Option<Count>,
    /// Its key under `pod.replicas`, if that is not its name.
    pub replicas: Option<String>,
    /// The key under `manifests` that turns it off, if that is not its kind and name.
    pub switch: Option<String>,
    pub only: Option<Condition>,
}

/// How many replicas the platform gives a component.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Count {
    Controllers,
    UpToControllers,
}

/// When a component is deployed.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Condition {
    /// On a standard system with two controllers.
    Standard,
    /// If some host has its label.
    Labelled,
    /// In 12.0, if some host has its label. In 3.0, always.
    Enabled,
}

pub fn of_chart(name: &str) -> Option<&'static ChartProfile> {
    PROFILE.charts.get(name)
}

pub fn is_off_by_default(chart: &str) -> bool {
    PROFILE.off_by_default.iter().any(|name| name == chart)
}

pub fn makes_no_pods(chart: &str) -> bool {
    of_chart(chart).is_some_and(ChartProfile::is_empty)
}
