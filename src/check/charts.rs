//! What the command line says of charts, and the search that renders them.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::candidate::Candidate;
use super::changed::Changed;
use super::contents::{Contents, Part};
use super::discover;
use super::reader::ClusterFiles;
use super::{Reader, Request};
use crate::config::Config;
use crate::kube::{Body, Unread};
use crate::operator::Operators;
use crate::render::helm::{self, Helm, Release, Source, Stop, values};
use crate::render::remote::Cache;
use crate::render::{Rendered, chart};
use crate::source::{Failure, FileKind, Problem, SourceFile, Sources, Span, Value};

/// How many times one chart may give the objects that install another.
const DEEPEST: usize = 6;

#[derive(Clone, Default)]
pub struct Charts {
    /// None unless the command line enables it.
    pub program: Option<PathBuf>,
    pub copies: Vec<(String, PathBuf)>,
    /// `-f` and `--set`, for a chart on its own.
    pub value_files: Vec<PathBuf>,
    pub settings: Vec<String>,
    pub keeps_all_fields: bool,
    pub cache: Arc<Cache>,
}

impl Charts {
    pub(super) fn helm(&self, config: &Config) -> Option<Arc<Helm>> {
        let copies = config.charts().chain(self.copies.clone()).collect();
        Some(Arc::new(Helm::new(self.program.clone()?, copies, self.cache.clone(), self.keeps_all_fields)))
    }

    /// A chart that renders nothing is among those that were `read`, but is no candidate.
    fn need_one_for_the_values(&self, found: &[Candidate], read: usize) -> Result<(), Failure> {
        let parts = found.iter().flat_map(|it| it.contents.parts.iter().flat_map(Part::given));
        let charts = parts.filter(|part| matches!(part, Part::Chart(_))).count().max(read.min(1));
        if charts == 1 || (self.value_files.is_empty() && self.settings.is_empty()) {
            return Ok(());
        }
        Err(Failure::new(format!("-f and --set are for one chart that is named, and there are {charts}")))
    }

    fn values(&self, sources: &mut Sources) -> Result<Value, Failure> {
        let mut all = values::none();
        for path in &self.value_files {
            all = match values::of_file(sources, path) {
                Ok(own) => values::merged(&all, &own),
                Err(Problem::Refused(refusal)) => return Err(Failure::at(refusal.span, refusal.message)),
                Err(Problem::Failed(failure)) => return Err(failure),
            };
        }
        // Each is a text of its own, so that masking one that is secret hides no other.
        for setting in self.settings.iter().flat_map(|settings| values::split(settings.trim_end_matches(','), ',')) {
            let file = sources.add(SourceFile::new("--set", setting.as_bytes(), FileKind::Flag));
            let text = &sources[file].text;
            let is_set = text.split_once('=').is_some_and(|(path, value)| {
                values::set(&mut all, path, values::typed(value, Some(Span::of(file, text, value))))
            });
            if !is_set {
                return Err(Failure::new("--set takes KEY=VALUE, as in a.b=1,c[0]=d"));
            }
        }
        Ok(all)
    }
}

/// A search only notes the charts that the cache lacks, and finds the nodes. Those charts are then rendered together, for the
/// nodes' version, and the search is made again.
pub fn candidates(
    sources: &mut Sources,
    operators: &Operators,
    request: &Request,
    helm: Option<&Arc<Helm>>,
    changed: Option<&Changed>,
    clusters: Option<&ClusterFiles>,
) -> Result<Vec<Candidate>, Failure> {
    let mut depth = 0;
    loop {
        if let Some(helm) = helm {
            helm.defer();
        }
        let mut reader = Reader { clusters, ..Reader::of(sources, operators, request, helm) };
        let found = discover::candidates(&mut reader, request, changed)?;
        depth += 1;
        if !helm.is_some_and(|helm| helm.catch_up(version_of(&found))) || depth == DEEPEST {
            request.charts.need_one_for_the_values(&found, reader.charts_read.load(Ordering::Relaxed))?;
            return Ok(found);
        }
    }
}

/// A search renders every chart for its newest nodes. A target with older ones is read again, with a helm of its own.
pub fn for_its_own_nodes(
    sources: &mut Sources,
    operators: &Operators,
    request: &Request,
    helm: Option<&Arc<Helm>>,
    candidate: &mut Candidate,
) -> Result<Option<Arc<Helm>>, Failure> {
    if !candidate.contents.renders.is_empty()
        && let Some(own) = helm.and_then(|helm| helm.for_version(version_of(std::slice::from_ref(candidate))))
    {
        let own = Arc::new(own);
        candidate.contents = Reader::of(sources, operators, request, Some(&own)).parts(&candidate.contents.parts)?;
        return Ok(Some(own));
    }
    Ok(helm.cloned())
}

/// That of the newest kubelet.
fn version_of(candidates: &[Candidate]) -> Option<String> {
    let mut newest = None;
    for object in candidates.iter().flat_map(|candidate| candidate.contents.all_objects()) {
        if let Body::Node { status, .. } = &object.body {
            newest = newest.max(status.version.map(|minor| (minor, status.patch_version)));
        }
    }
    newest.map(|(minor, patch)| format!("1.{minor}.{patch}"))
}

impl Reader<'_> {
    /// A chart on its own, by its `Chart.yaml` or its archive.
    pub(super) fn chart(&mut self, path: &Path) -> Result<Contents, Failure> {
        self.charts_read.fetch_add(1, Ordering::Relaxed);
        let rendered = self.rendered_chart(path)?;
        let mut contents = self.rendered(rendered, Part::Chart(path.to_owned()))?;
        contents.files.push(path.to_owned());
        contents.files.extend(self.request.iter().flat_map(|request| request.charts.value_files.clone()));
        Ok(contents)
    }

    pub(super) fn rendered_chart(&mut self, path: &Path) -> Result<Rendered, Failure> {
        let Some((name, at)) = chart::name_of(self.sources, path)? else { return Ok(Rendered::default()) };
        let place = if helm::is_archive(path) { path } else { path.parent().unwrap_or(path) };
        let outcome = match (self.kustomize.helm.clone(), self.request) {
            (Some(helm), Some(request)) => {
                let (source, values) = (Source::Local(place.to_owned()), vec![request.charts.values(self.sources)?]);
                helm.render(self.sources, &Release::new(source, request.default_namespace(), values, at))
            }
            _ => Err(helm::not_enabled("charts are not rendered", at).into()),
        };
        match outcome {
            Ok(rendered) => Ok(rendered),
            Err(Stop::Unread(why)) => {
                Ok(Rendered { unread: vec![Unread::Chart.object(&name, why)], ..Rendered::default() })
            }
            Err(Stop::Failed(failure)) => Err(failure),
        }
    }
}
