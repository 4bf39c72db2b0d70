//! One run of `helm template`, and its place in the cache.

use std::collections::BTreeSet;
use std::io;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::chart::Chart;
use super::program::{End, Program};
use super::{Capabilities, Release, complaint, pruning, unknowns};
use crate::render::remote::Cache;
use crate::source::{Text, Unknown, Value, limits};

/// What helm printed, or why it printed nothing.
pub type Outcome = Result<Arc<str>, Unknown>;

/// A cluster answers for each kind too, and helm alone does not.
const API_VERSIONS: &str = "apps/v1/Deployment,apps/v1/StatefulSet,apps/v1/DaemonSet,batch/v1/Job,batch/v1/CronJob,\
    policy/v1/PodDisruptionBudget,autoscaling/v2/HorizontalPodAutoscaler,networking.k8s.io/v1/Ingress";

/// A render in the cache.
#[derive(Serialize, Deserialize)]
pub struct Stored {
    /// That of the nodes which it was made for.
    pub kube_version: Option<String>,
    helm_version: Option<String>,
    pub text: Arc<str>,
}

#[derive(Clone)]
pub struct Job {
    pub chart: Arc<Chart>,
    pub name: String,
    pub namespace: String,
    values: String,
    capabilities: Capabilities,
    /// Whether the output is to stay whole, and so out of the cache.
    keeps_all: bool,
    secrets: Vec<Text>,
}

impl Job {
    pub fn new(chart: Arc<Chart>, release: &Release, values: &Value, keeps_all: bool) -> Self {
        Self {
            name: release
                .name
                .clone()
                .unwrap_or_else(|| chart.name.to_lowercase().replace(|it: char| !it.is_ascii_alphanumeric(), "-")),
            capabilities: release.capabilities.clone(),
            chart,
            namespace: release.namespace.clone(),
            values: unknowns::as_json(values),
            keeps_all: keeps_all || release.is_patched || values.has_a_secret(),
            secrets: unknowns::secrets(values, true),
        }
    }

    /// The same release with other values, to see what they change.
    pub fn with(&self, values: &Value) -> Self {
        Self { values: unknowns::as_json(values), ..self.clone() }
    }

    pub fn digest(&self) -> String {
        let Self { chart, name, namespace, values, capabilities, keeps_all, .. } = self;
        hex::encode(Sha256::digest(format!(
            "{}\0{name}\0{namespace}\0{keeps_all}\0{capabilities:?}\0{values}",
            chart.digest
        )))
    }

    /// A render is kept for its version of the nodes, and also under none, for a search that has not found them yet.
    fn key(&self, program: &Program, kube_version: Option<&str>) -> String {
        format!("{} {program:?} {kube_version:?} {}", env!("CARGO_PKG_VERSION"), self.digest())
    }

    pub fn stored(&self, program: &Path, kube_version: Option<&str>, cache: &Cache) -> Option<Stored> {
        let program = Program::find(program)?;
        let stored: Stored = serde_json::from_str(&cache.render(&self.key(&program, kube_version))?).ok()?;
        (stored.helm_version == program.version_behind_a_wrapper()).then_some(stored)
    }

    pub fn run(&self, program: &Path, kube_version: Option<&str>, cache: &Cache) -> Outcome {
        if let Some(stored) = self.stored(program, kube_version, cache)
            && stored.kube_version.as_deref() == kube_version
        {
            return Ok(stored.text);
        }
        let missing = || Unknown::new(format!("{} is not installed", program.display()), None);
        let program = Program::find(program)
            .ok_or_else(|| missing().remedy("install helm 3.16 or later, or name it with --helm-command"))?;
        let cannot_run = |error| {
            Unknown::new(format!("helm could not be run: {error}"), None).remedy("name another with --helm-command")
        };
        let text = self.template(&program, kube_version).map_err(cannot_run)??;
        let pruned = if self.keeps_all { None } else { pruning::pruned(&text) };
        let Some(pruned) = pruned else { return Ok(text.into()) };
        // A render that shows a secret stays out of the cache.
        if unknowns::without_secrets(pruned.clone(), &self.secrets) != pruned {
            return Ok(pruned.into());
        }
        let helm_version = program.version_behind_a_wrapper();
        let stored = Stored { kube_version: kube_version.map(str::to_owned), helm_version, text: pruned.into() };
        if let Ok(json) = serde_json::to_string(&stored) {
            for version in BTreeSet::from([kube_version, None]) {
                cache.keep_render(&self.key(&program, version), &json);
            }
        }
        Ok(stored.text)
    }

    fn template(&self, program: &Program, kube_version: Option<&str>) -> io::Result<Result<String, Unknown>> {
        let scratch = tempfile::tempdir()?;
        let chart = scratch.path().join("chart");
        self.chart.write_to(&chart)?;
        let chart = chart.display().to_string();
        // A schema's `$ref` would be fetched.
        let mut arguments =
            ["template", "--skip-schema-validation", "--skip-tests", "--values=-"].map(String::from).to_vec();
        arguments.extend([format!("--namespace={}", self.namespace), format!("--api-versions={API_VERSIONS}")]);
        arguments.extend(self.capabilities.api_versions.iter().map(|version| format!("--api-versions={version}")));
        if let Some(version) = self.capabilities.kube_version.as_deref().or(kube_version) {
            arguments.push(format!("--kube-version={version}"));
        }
        arguments.extend(["--".to_owned(), self.name.clone(), chart.clone()]);
        Ok(match program.run(arguments, self.values.clone())? {
            End::Printed(text) => Ok(text),
            End::Complained(words) => {
                let words = unknowns::without_secrets(words.replace(&chart, &self.chart.name), &self.secrets);
                Err(complaint::reason(&words, &self.chart))
            }
            End::PastTheLimit => {
                let (seconds, size) = (limits::HELM_SECONDS, limits::FILE_BYTES >> 20);
                let why = Unknown::new(format!("helm went past the limit of {seconds} s or {size} MiB"), None);
                Err(why.remedy("look for a loop in the chart's templates"))
            }
        })
    }
}
