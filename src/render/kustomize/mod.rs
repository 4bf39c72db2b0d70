//! kustomize's build, on values that keep their places. It follows version 5.8.1, quirks included.

mod builder;
mod built_in;
mod charts;
mod field_path;
mod fields;
mod file;
mod finish;
mod gathered;
mod generators;
mod images;
mod loader;
mod merge;
mod merge_keys;
mod outline;
mod patches;
mod references;
mod replacements;
mod resource;
mod scalars;
mod selector;
mod shared_pairs;
mod transformers;
mod vars;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use builder::Builder;
pub use fields::is_cluster_wide;
pub use file::{Strictness, in_shape, is_kustomization, kustomization_in};
use gathered::Gathered;
pub use loader::beside;
use loader::{Folder, Loader};
pub use outline::Outline;
use resource::Resource;

use super::Rendered;
use super::helm::Helm;
use super::remote::Cache;
use crate::kube::Document;
use crate::source::{Failure, Problem, Sources, Value};

const BUILD_FIRST: &str = "pipe in what it builds: kustomize build FOLDER | nodefit check - nodes.yaml";

/// What to make of a file that a kustomization names, and that is not there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MissingFile {
    IsAnError,
    /// A script or a plugin may write it before the build.
    MayBeGenerated,
}

/// How a build is run.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Options {
    pub missing_file: MissingFile,
    /// Whether a kustomization may load a file that is outside its folder, as under Flux.
    pub loads_from_anywhere: bool,
    pub boundary: Boundary,
}

/// The real path of the folder that a build may not leave.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Boundary {
    Repository(PathBuf),
    /// With no `.git`, the root is only a guess. It bounds files, which kustomize keeps within a folder too, but no bases.
    Guessed(PathBuf),
}

/// Remembers each file that it has parsed and each base that it has built, for all the builds of a run. Its clones share these.
///
/// Each is kept by the path that reached it, so that no result depends on which build came first.
#[derive(Clone, Default)]
pub struct Kustomize {
    /// None unless charts are to be rendered.
    pub helm: Option<Arc<Helm>>,
    pub downloads: Arc<Cache>,
    kustomizations: file::Parsed,
    manifests: loader::Manifests,
    bases: builder::Bases,
    references: outline::Known,
}

impl Kustomize {
    pub fn new(helm: Option<Arc<Helm>>, downloads: Arc<Cache>) -> Self {
        Self { helm, downloads, ..Self::default() }
    }

    /// Applies the `patches` and `images` of one of Flux's post-renderers.
    pub fn post_render(
        &mut self,
        sources: &mut Sources,
        rendered: Rendered,
        settings: &Value,
    ) -> Result<Rendered, Failure> {
        let resource = |it: Document| Resource { unverified: it.unverified, ..Resource::new(it.value) };
        let resources = rendered.documents.into_iter().map(resource).collect();
        let mut gathered = Gathered { resources, renders: rendered.renders, ..Gathered::default() };
        // It names no file, so it may reach none.
        let nowhere = PathBuf::from("/nonexistent");
        let options = Options {
            missing_file: MissingFile::IsAnError,
            loads_from_anywhere: false,
            boundary: Boundary::Repository(nowhere.clone()),
        };
        let mut loader = Loader { sources, cache: self, options: &options };
        let outcome = in_shape(settings, Strictness::Lenient).map_err(Problem::from).and_then(|settings| {
            transformers::of_kustomization(
                &mut loader,
                &Folder { shown: nowhere.clone(), real: nowhere },
                &settings,
                &mut gathered,
            )
        });
        Rendered::or_refused(outcome.and_then(|()| finish::finish(sources, gathered)))
    }

    /// Builds the kustomization at `path`. What kustomize would refuse is among the result's omissions.
    pub fn build(
        &mut self,
        sources: &mut Sources,
        path: &Path,
        missing_file: MissingFile,
    ) -> Result<Rendered, Failure> {
        let folder = path.parent().unwrap_or(Path::new(""));
        let root = sources.disk.root_of(folder);
        let is_a_repository = sources.disk.repository_of(&root).is_some();
        let boundary = if is_a_repository { Boundary::Repository(root) } else { Boundary::Guessed(root) };
        let options = Options { missing_file, loads_from_anywhere: false, boundary };
        let kustomization = self.read(sources, path, Strictness::Strict);
        Rendered::or_refused(kustomization.and_then(|it| self.build_as(sources, folder, &it, &options)))
    }

    /// Builds a folder as if it had this kustomization, which is in shape.
    pub fn build_as(
        &mut self,
        sources: &mut Sources,
        folder: &Path,
        kustomization: &Value,
        options: &Options,
    ) -> Result<Rendered, Problem> {
        let mut builder = Builder::new(Loader { sources, cache: self, options });
        let mut gathered = builder.build(folder, kustomization)?;
        if kustomization.list("buildMetadata").iter().any(|option| option.as_str() == Some("originAnnotations")) {
            finish::annotate_origins(sources, folder, &mut gathered);
        }
        finish::finish(sources, gathered)
    }
}
