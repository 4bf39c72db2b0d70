//! A kustomization's own file: its fields, and what kustomize refuses in them.

mod shape;

use std::path::{Path, PathBuf};

use Shape::{Any, Fields, Flag, List, Number, Pairs, Text};
pub use shape::{Shape, Strictness};

use super::Kustomize;
use crate::source::parallel::Memo;
use crate::source::{Data, Disk, Problem, Refusal, Sources, Span, Value, yaml};

pub const NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// Each kustomization as it is written.
pub type Parsed = Memo<PathBuf, Result<Value, Refusal>>;

pub const FIELD_SPECS: Shape = List(&Fields(&[("group version kind path", Text), ("create", Flag)]));
pub const SELECTOR: Shape = Fields(&[("group version kind name namespace labelSelector annotationSelector", Text)]);
pub const IMAGE: Shape = Fields(&[("name newName newTag tagSuffix digest", Text)]);
pub const REPLICA: Shape = Fields(&[("name", Text), ("count", Number)]);
pub const GENERATOR_OPTIONS: Shape =
    Fields(&[("labels annotations", Pairs), ("disableNameSuffixHash immutable", Flag)]);
const REPLACEMENT_OPTIONS: Shape = Fields(&[("delimiter encoding", Text), ("index", Number), ("create", Flag)]);
pub const REPLACEMENT: Shape = Fields(&[
    ("path sourceValue", Text),
    ("source", Fields(&[("group version kind name namespace fieldPath", Text), ("options", REPLACEMENT_OPTIONS)])),
    (
        "targets",
        List(&Fields(&[
            ("select", SELECTOR),
            ("reject", List(&SELECTOR)),
            ("fieldPaths", List(&Text)),
            ("options", REPLACEMENT_OPTIONS),
        ])),
    ),
]);
const GENERATOR: Shape = Fields(&[
    ("name namespace behavior env type", Text),
    ("literals files envs", List(&Text)),
    ("options", GENERATOR_OPTIONS),
]);
const VAR: Shape = Fields(&[
    ("name", Text),
    ("objref", Fields(&[("apiVersion group version kind name namespace", Text)])),
    ("fieldref", Fields(&[("fieldPath", Text)])),
]);
const KUSTOMIZATION: Shape = Fields(&[
    ("apiVersion kind namespace namePrefix nameSuffix", Text),
    ("resources bases components crds configurations generators transformers validators", List(&Text)),
    ("patchesStrategicMerge buildMetadata", List(&Text)),
    ("commonLabels commonAnnotations openapi", Pairs),
    (
        "labels",
        List(&Fields(&[("pairs", Pairs), ("includeSelectors includeTemplates", Flag), ("fields", FIELD_SPECS)])),
    ),
    ("patches patchesJson6902", List(&Fields(&[("path patch", Text), ("target", SELECTOR), ("options", Any)]))),
    ("images imageTags", List(&IMAGE)),
    ("replacements", List(&REPLACEMENT)),
    ("replicas", List(&REPLICA)),
    ("vars", List(&VAR)),
    ("configMapGenerator secretGenerator", List(&GENERATOR)),
    ("generatorOptions", GENERATOR_OPTIONS),
    ("helmCharts helmChartInflationGenerator", List(&Any)),
    ("metadata sortOptions helmGlobals", Any),
]);

pub fn is_kustomization(path: &Path) -> bool {
    path.file_name().is_some_and(|name| NAMES.iter().any(|known| name == *known))
}

pub fn kustomization_in(disk: &Disk, folder: &Path) -> Option<PathBuf> {
    NAMES.iter().map(|name| folder.join(name)).find(|path| disk.is_file(path))
}

pub fn is_component(kustomization: &Value) -> bool {
    kustomization.text_at(&["kind"]) == "Component"
}

/// A kustomization with each field under its usual spelling, and without the null ones.
pub fn in_shape(kustomization: &Value, strictness: Strictness) -> Result<Value, Refusal> {
    KUSTOMIZATION.apply(kustomization, "a kustomization", strictness)
}

impl Kustomize {
    /// The first document of the file, as it is written.
    pub(super) fn parse(&mut self, sources: &mut Sources, path: &Path) -> Result<Value, Problem> {
        let key = path.to_owned();
        if let Some(known) = self.kustomizations.get(&key) {
            return Ok(known?);
        }
        let file = sources.read_once(path)?;
        let mut first = None;
        let outcome = yaml::each_object_as(yaml::Dialect::Lenient, sources, file, &mut |value| {
            first.get_or_insert_with(|| value.clone());
        });
        let parsed = match (first, outcome) {
            (_, Err(Problem::Failed(failure))) => return Err(failure.into()),
            (Some(first), _) => Ok(first),
            (None, Ok(())) => Ok(Value::new(Data::Null, Span::point(file, 0))),
            (None, Err(Problem::Refused(refusal))) => Err(refusal),
        };
        Ok(self.kustomizations.keep(key, parsed)?)
    }

    /// The kustomization at `path`, in shape.
    pub fn read(&mut self, sources: &mut Sources, path: &Path, strictness: Strictness) -> Result<Value, Problem> {
        let kustomization = in_shape(&self.parse(sources, path)?, strictness)?;
        if NAMES.iter().filter(|name| sources.disk.is_file(&path.with_file_name(name))).count() > 1 {
            return Err(kustomization
                .refusal("its folder has a second kustomization")
                .help("remove one of them")
                .into());
        }
        let says_something =
            |key: &str, value: &Value| !matches!(key, "apiVersion" | "kind") && value.as_str() != Some("");
        if strictness == Strictness::Strict
            && !kustomization.entries().any(|it| says_something(&it.key.as_key(), &it.value))
        {
            return Err(kustomization.refusal("this kustomization is empty").help("write `resources: []`").into());
        }
        let version = if is_component(&kustomization) { "v1alpha1" } else { "v1beta1" };
        let api_version = format!("kustomize.config.k8s.io/{version}");
        for (key, allowed) in [("kind", &["Kustomization", "Component"][..]), ("apiVersion", &[&*api_version])] {
            if let Some(value) = kustomization.get(key)
                && value.as_str().is_some_and(|text| !text.is_empty() && !allowed.contains(&text))
            {
                return Err(value.refusal(format!("`{key}` must be {} here", allowed.join(" or "))).into());
            }
        }
        Ok(kustomization)
    }
}
