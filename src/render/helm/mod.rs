//! Charts into documents, by the real helm. Nothing here runs unless the command line asks.

mod chart;
mod complaint;
mod ignored_keys;
mod job;
mod lookups;
mod markers;
mod output;
mod program;
mod pruning;
mod read_fields;
mod render;
mod trace;
mod unknowns;
pub mod values;

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use chart::Chart;
use job::{Job, Outcome, Stored};
pub use render::Render;

use super::Rendered;
use super::remote::{Cache, RemoteChart};
use crate::source::secrets::without_credentials;
use crate::source::{Disk, Failure, FileId, Problem, Sources, Span, Unknown, Value, parallel};

/// How to render, for one target's request.
pub struct Helm {
    program: PathBuf,
    /// A local folder or archive for each remote chart of this name.
    copies: Vec<(String, PathBuf)>,
    pub cache: Arc<Cache>,
    /// Whether every field is wanted, and not only those that a check reads.
    keeps_all: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    kube_version: Option<String>,
    done: HashMap<String, Outcome>,
    /// If there is a list, a render is put on it instead of being run.
    deferred: Option<HashMap<String, Deferred>>,
}

struct Deferred {
    job: Job,
    /// What the cache has, which serves unless the nodes turn out to be of another version.
    stored: Option<Stored>,
}

pub enum Source {
    /// A folder or an archive.
    Local(PathBuf),
    Remote(RemoteChart),
    /// An archive in base64, as k3s's `chartContent` has it.
    Inline(Value),
}

/// One install of a chart.
pub struct Release {
    pub source: Source,
    /// The chart's own by default.
    pub name: Option<String>,
    pub namespace: String,
    /// The user's values, of which a later one wins.
    pub values: Vec<Value>,
    /// Where the chart is named.
    pub at: Option<Span>,
    /// Whether patches follow, which may need any field.
    pub is_patched: bool,
    pub defaults: Defaults,
    pub capabilities: Capabilities,
}

/// What becomes of the chart's own `values.yaml`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Defaults {
    UnderAll,
    /// As by Flux's `valuesFiles`.
    Dropped,
    /// As by kustomize's `valuesMerge: merge`, whose inline values come first.
    OverTheFirst,
}

/// What a release tells the chart of its cluster.
#[derive(Clone, Debug, Default)]
pub struct Capabilities {
    kube_version: Option<String>,
    api_versions: Vec<String>,
}

impl Capabilities {
    /// kustomize and Argo CD have the same keys.
    pub fn of(options: &Value) -> Self {
        Self {
            kube_version: options.scalar("kubeVersion"),
            api_versions: options.list("apiVersions").iter().map(Value::python_str).collect(),
        }
    }
}

impl Release {
    pub fn new(source: Source, namespace: &str, values: Vec<Value>, at: Option<Span>) -> Self {
        let (defaults, capabilities) = (Defaults::UnderAll, Capabilities::default());
        Self {
            source,
            name: None,
            namespace: namespace.to_owned(),
            values,
            at,
            is_patched: false,
            defaults,
            capabilities,
        }
    }
}

/// Why a chart is not rendered, or why nodefit cannot go on.
pub enum Stop {
    Unread(Unknown),
    Failed(Failure),
}

impl From<Unknown> for Stop {
    fn from(why: Unknown) -> Self {
        Self::Unread(why)
    }
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl From<Problem> for Stop {
    fn from(problem: Problem) -> Self {
        match problem {
            Problem::Refused(it) => {
                Unknown::new(format!("its values cannot be read: {}", it.message), Some(it.span)).into()
            }
            Problem::Failed(failure) => failure.into(),
        }
    }
}

pub fn is_archive(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "tgz")
}

pub fn not_enabled(reason: &str, at: Option<Span>) -> Unknown {
    Unknown::new(reason, at).remedy("pass --enable-helm, which runs `helm template`")
}

impl Helm {
    pub fn new(program: PathBuf, copies: Vec<(String, PathBuf)>, cache: Arc<Cache>, keeps_all: bool) -> Self {
        Self { program, copies, cache, keeps_all, state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// For a target whose nodes are of another version than the search's newest.
    pub fn for_version(&self, kube_version: Option<String>) -> Option<Self> {
        if kube_version.is_none() || kube_version == self.state().kube_version {
            return None;
        }
        let other = Self::new(self.program.clone(), self.copies.clone(), self.cache.clone(), self.keeps_all);
        other.state().kube_version = kube_version;
        Some(other)
    }

    /// From now on, a chart that has not been rendered yet is only noted.
    pub fn defer(&self) {
        self.state().deferred = Some(HashMap::new());
    }

    /// Renders all that has been noted, several at once. False if the cache had it all.
    pub fn catch_up(&self, kube_version: Option<String>) -> bool {
        let mut state = self.state();
        // A later search keeps the version for which the first charts were rendered.
        if state.done.is_empty() {
            state.kube_version = kube_version;
        }
        let mut jobs = Vec::new();
        for (digest, Deferred { job, stored }) in state.deferred.take().unwrap_or_default() {
            match stored {
                Some(stored) if stored.kube_version == state.kube_version => {
                    state.done.insert(digest, Ok(stored.text));
                }
                _ => jobs.push((digest, job)),
            }
        }
        drop(state);
        if jobs.is_empty() {
            return false;
        }
        parallel::map(jobs, |(digest, job)| self.run(digest, &job));
        true
    }

    fn run(&self, digest: String, job: &Job) -> Outcome {
        let kube_version = self.state().kube_version.clone();
        let outcome = job.run(&self.program, kube_version.as_deref(), &self.cache);
        self.state().done.insert(digest, outcome.clone());
        outcome
    }

    /// None if it has been deferred, and is not in the cache.
    fn outcome(&self, job: &Job) -> Option<Outcome> {
        let digest = job.digest();
        let mut state = self.state();
        if let Some(known) = state.done.get(&digest) {
            return Some(known.clone());
        }
        if let Some(deferred) = &mut state.deferred {
            let noted = || Deferred { job: job.clone(), stored: job.stored(&self.program, None, &self.cache) };
            return deferred.entry(digest).or_insert_with(noted).stored.as_ref().map(|it| Ok(it.text.clone()));
        }
        drop(state);
        Some(self.run(digest, job))
    }

    fn locate(&self, remote: &RemoteChart, at: Option<Span>) -> Result<PathBuf, Unknown> {
        let copy = self.copies.iter().rfind(|(name, _)| *name == remote.name).map(|(_, path)| path.clone());
        copy.or_else(|| self.cache.chart(remote)).ok_or_else(|| {
            let why = Unknown::new(format!("the chart `{}` has not been downloaded", remote.name), at);
            why.remedy(format!("run `nodefit pull`, or give a copy with --chart {}=PATH", remote.name))
        })
    }

    fn chart(&self, disk: &Disk, source: &Source, at: Option<Span>) -> Result<Chart, Stop> {
        let path = match source {
            Source::Local(path) => path.clone(),
            Source::Remote(remote) => self.locate(remote, at)?,
            Source::Inline(archive) => return Chart::decode(disk, archive, self, at),
        };
        if !disk.exists(&Path::new(".").join(&path)) {
            let name = path.to_string_lossy();
            let name = if name.contains("://") { without_credentials(&name) } else { &name };
            return Err(Failure::new(format!("the chart {name} does not exist")).into());
        }
        Chart::read(disk, &path, self, at)
    }

    /// A file that comes with a chart which is not the user's. None if the chart lacks it.
    pub fn file_of(&self, sources: &mut Sources, source: &Source, name: &Value) -> Result<Option<FileId>, Stop> {
        let chart = self.chart(&sources.disk, source, name.span)?;
        let mut path = PathBuf::new();
        for step in Path::new(&*name.as_key()).components() {
            match step {
                Component::Normal(step) => path.push(step),
                Component::ParentDir => _ = path.pop(),
                _ => {}
            }
        }
        Ok(chart.files.get(&path).map(|file| file.add_to(sources)))
    }

    pub fn render(self: &Arc<Self>, sources: &mut Sources, release: &Release) -> Result<Rendered, Stop> {
        let mut chart = self.chart(&sources.disk, &release.source, release.at)?;
        let mut layers = release.values.clone();
        match release.defaults {
            Defaults::UnderAll => {}
            Defaults::Dropped => chart.drop_defaults(),
            Defaults::OverTheFirst => layers.insert(layers.len().min(1), chart.defaults(sources, Path::new(""))),
        }
        let values = layers.iter().fold(values::none(), |all, later| values::merged(&all, later));
        unknowns::need_known_switches(&values)?;
        let job = Job::new(Arc::new(chart), release, &values, self.keeps_all);
        let (outcome, trials) = (self.outcome(&job), self.trials(&job, &values));
        let without_secrets =
            values.has_a_secret().then(|| self.outcome(&job.with(&unknowns::with_secrets_unknown(&values))));
        let text = match outcome {
            Some(Ok(text)) => text,
            Some(Err(why)) => return Err(Unknown { span: release.at, ..why }.into()),
            // This stands only if the last of the searches has still had to defer it.
            None => return Err(Unknown::new("its charts lead to ever more charts", release.at).into()),
        };
        if let Some(why) = values.first_unknown()
            && trials.iter().any(|other| !pruning::have_the_same_pods(&text, other))
        {
            return Err(Unknown::clone(&why).into());
        }

        let render = Render::new(sources, self.clone(), job, values, release, &text)?;
        let documents = render.documents(&without_secrets.flatten().and_then(Result::ok).unwrap_or_default());
        Ok(Rendered { documents, renders: vec![Arc::new(render)], ..Rendered::default() })
    }

    /// A template may test an unknown value, or count with it, and leave no trace. So nothing and a number are tried too.
    fn trials(&self, job: &Job, values: &Value) -> Vec<Arc<str>> {
        if values.first_unknown().is_none() {
            return Vec::new();
        }
        let outcomes = ["", "7"].map(|text| self.outcome(&job.with(&unknowns::with_stand_in(values, text))));
        outcomes.into_iter().flatten().flatten().collect()
    }
}
