//! A release that has been rendered: its objects, and the means to render it again with other values.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::job::Job;
use super::lookups::Lookups;
use super::output::{self, Printed};
use super::{Helm, Release, Source, Stop, unknowns, values};
use crate::kube::Document;
use crate::source::{FileId, FileKind, Problem, SourceFile, Sources, Span, Unknown, Value};

pub struct Render {
    helm: Arc<Helm>,
    pub(super) job: Job,
    /// The user's values, merged.
    pub(super) values: Value,
    /// None for a remote chart, whose copy is not the user's to change.
    pub(super) folder: Option<PathBuf>,
    /// Where the chart is named.
    pub(super) at: Option<Span>,
    /// What helm printed.
    pub(super) file: FileId,
    pub(super) printed: Vec<Printed>,
}

impl std::fmt::Debug for Render {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.job.name)
    }
}

impl Render {
    pub(super) fn new(
        sources: &mut Sources,
        helm: Arc<Helm>,
        job: Job,
        values: Value,
        release: &Release,
        text: &str,
    ) -> Result<Self, Stop> {
        let file =
            sources.add(SourceFile::new(format!("what {} renders", job.chart.name), text.as_bytes(), FileKind::Filled));
        let printed = output::parse(sources, file).map_err(|problem| match problem {
            Problem::Refused(refusal) => {
                Stop::Unread(Unknown::new(format!("what its chart renders is refused: {}", refusal.message), None))
            }
            Problem::Failed(failure) => Stop::Failed(failure),
        })?;
        let folder = if let Source::Local(path) = &release.source { Some(path.clone()) } else { None };
        Ok(Self { helm, job, values, folder, at: release.at, file, printed })
    }

    /// `without_secrets` is the render with a stand-in for each value from a Secret. What that has too is no secret.
    pub(super) fn documents(&self, without_secrets: &str) -> Vec<Document> {
        let mut public = HashSet::new();
        for printed in output::parse_apart(without_secrets).unwrap_or_default() {
            printed.document.value.any(&mut |part| {
                public.extend(part.as_str().map(str::to_owned));
                false
            });
        }
        let lookups = Lookups::of(&self.job.chart);
        let mut documents = Vec::new();
        for Printed { template, document } in &self.printed {
            let mut document =
                Document { value: unknowns::with_unknowns(&document.value, &self.values, &public), ..document.clone() };
            let source = self.path_of(template).and_then(|path| self.job.chart.files.get(&path));
            if source.is_some_and(|file| lookups.are_in(&String::from_utf8_lossy(&file.content))) {
                let why = Unknown::new(
                    "its template asks the cluster something with `lookup`",
                    document.value.get("kind").and_then(|it| it.span),
                );
                document.unverified = Some(why.remedy("pipe in what `helm template --dry-run=server` prints").into());
            }
            documents.push(document);
        }
        documents
    }

    /// The real files that it was made of.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let of_archive =
            |path: &PathBuf| path.ancestors().filter(|above| super::is_archive(above)).last().map(PathBuf::from);
        self.job
            .chart
            .files
            .values()
            .filter_map(move |file| if file.is_packed { of_archive(&file.shown) } else { Some(file.shown.clone()) })
    }

    /// A template's path in the chart. helm names a dependency's folder by its alias.
    pub(super) fn path_of(&self, template: &str) -> Option<PathBuf> {
        let (owners, name) = template.split_once("/templates/")?;
        let keys: Vec<_> = owners.split("/charts/").skip(1).collect();
        let (folder, _) = self.job.chart.parts.iter().find(|(_, its)| *its == keys)?;
        Some(folder.join("templates").join(name))
    }

    /// The default values of the chart and its dependencies, of which a parent's win.
    pub(super) fn defaults(&self, sources: &mut Sources) -> Value {
        let mut all = values::none();
        for (folder, keys) in self.job.chart.parts.iter().rev() {
            let mut placed = values::none();
            placed.set(&Vec::from_iter(keys.iter().map(String::as_str)), self.job.chart.defaults(sources, folder));
            all = values::merged(&all, &placed);
        }
        all
    }

    /// Renders the release with other values. None if helm refuses them.
    pub(super) fn with(&self, values: &Value) -> Option<Vec<Printed>> {
        output::parse_apart(&self.helm.outcome(&self.job.with(values))?.ok()?)
    }
}
