//! The tables that say which fields of which kinds a transformer sets.

mod spec;

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use indexmap::IndexMap;
use serde::Deserialize;
pub use spec::{FieldSpec, Gvk};

use super::field_path;
use super::file::{FIELD_SPECS, Shape, Strictness};
use crate::source::{Refusal, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Table {
    NamePrefix,
    NameSuffix,
    Namespace,
    Labels,
    CommonLabels,
    TemplateLabels,
    CommonAnnotations,
    VarReference,
    Images,
    Replicas,
}

/// A field that names an object of some kind.
#[derive(Clone)]
pub struct Reference {
    pub to: Gvk,
    pub field: FieldSpec,
}

#[derive(Clone, Default)]
pub struct Tables {
    fields: HashMap<Table, Vec<FieldSpec>>,
    references: Vec<Reference>,
    /// How many of each table's entries came before the built-in ones. None until those have come.
    before_defaults: Option<HashMap<Table, usize>>,
}

/// `schemas/kustomize.yaml`.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct BuiltIn {
    fields: HashMap<Table, Vec<Row>>,
    references: IndexMap<Gvk, Vec<Row>>,
    cluster_wide: HashMap<String, Vec<String>>,
    pub merged_lists: Vec<MergedLists>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Row {
    of: Option<Vec<Gvk>>,
    #[serde(default)]
    under: String,
    paths: Vec<String>,
    #[serde(default)]
    create: bool,
}

#[derive(Deserialize)]
pub struct MergedLists {
    pub of: Vec<Gvk>,
    pub lists: HashMap<String, Vec<String>>,
}

pub static BUILT_IN: LazyLock<BuiltIn> = LazyLock::new(|| {
    serde_json::from_str(include_str!(concat!(env!("OUT_DIR"), "/kustomize.json"))).expect("every build loads these")
});

static DEFAULTS: LazyLock<Tables> = LazyLock::new(|| {
    let mut tables = Tables::default();
    for (table, rows) in &BUILT_IN.fields {
        tables.fields.insert(*table, rows.iter().flat_map(Row::specs).collect());
    }
    for (to, rows) in &BUILT_IN.references {
        tables.references.extend(rows.iter().flat_map(Row::specs).map(|field| Reference { to: to.clone(), field }));
    }
    tables
});

pub fn is_cluster_wide(api_version: &str, kind: &str) -> bool {
    BUILT_IN.cluster_wide.get(kind).is_some_and(|versions| versions.iter().any(|it| it == api_version))
}

impl Row {
    fn specs(&self) -> Vec<FieldSpec> {
        let mut specs = Vec::new();
        for path in &self.paths {
            let path: Arc<[_]> = field_path::split(&format!("{}/{path}", self.under), '/').into();
            let kinds = self.of.clone().unwrap_or_else(|| vec![Gvk::default()]);
            specs.extend(kinds.into_iter().map(|of| FieldSpec { of, path: path.clone(), creates: self.create }));
        }
        specs
    }
}

impl Tables {
    /// A file of `configurations`.
    pub fn read(configuration: &Value) -> Result<Self, Refusal> {
        const SHAPE: Shape = Shape::Fields(&[
            ("namePrefix nameSuffix namespace labels commonLabels templateLabels commonAnnotations", FIELD_SPECS),
            ("varReference images replicas", FIELD_SPECS),
            (
                "nameReference",
                Shape::List(&Shape::Fields(&[("group version kind", Shape::Text), ("fieldSpecs", FIELD_SPECS)])),
            ),
        ]);
        let configuration = SHAPE.apply(configuration, "a configuration", Strictness::Lenient)?;
        let mut tables = Self::default();
        for entry in configuration.entries() {
            if let Ok(table) = serde_json::from_value(entry.key.as_key().as_ref().into()) {
                tables.fields.insert(table, FieldSpec::read_all(entry.value.as_list().unwrap_or_default()));
            }
        }
        for target in configuration.list("nameReference") {
            let fields = FieldSpec::read_all(target.list("fieldSpecs"));
            tables.references.extend(fields.into_iter().map(|field| Reference { to: Gvk::read(target), field }));
        }
        Ok(tables)
    }

    pub fn add(&mut self, other: &Self) {
        for (table, specs) in &other.fields {
            FieldSpec::merge(self.fields.entry(*table).or_default(), specs);
        }
        for new in &other.references {
            if !self.references.iter().any(|known| known.stands_for(new)) {
                self.references.push(new.clone());
            }
        }
    }

    /// Each kustomization brings the built-in entries, after those of its own `configurations`.
    pub fn add_defaults(&mut self) {
        self.before_defaults
            .get_or_insert_with(|| self.fields.iter().map(|(table, specs)| (*table, specs.len())).collect());
    }

    /// A table with its built-in entries. An earlier and narrower entry for the same path takes a built-in one's place.
    pub fn get(&self, table: Table) -> Cow<'static, [FieldSpec]> {
        let defaults = DEFAULTS.fields.get(&table).map_or(&[][..], Vec::as_slice);
        let Some(own) = self.fields.get(&table) else { return defaults.into() };
        let (earlier, later) =
            own.split_at(self.before_defaults.as_ref().and_then(|it| it.get(&table)).map_or(0, |it| *it));
        let is_too_wide =
            |own: &FieldSpec| defaults.iter().any(|default| own.of.covers(&default.of) && own.path == default.path);
        let mut specs = Vec::from_iter(earlier.iter().filter(|own| !is_too_wide(own)).cloned());
        FieldSpec::merge(&mut specs, defaults);
        FieldSpec::merge(&mut specs, later);
        specs.into()
    }

    /// The built-in references, and those that `configurations` add.
    pub fn references(&self) -> Vec<&Reference> {
        let is_new = |new: &&Reference| !DEFAULTS.references.iter().any(|known| known.stands_for(new));
        DEFAULTS.references.iter().chain(self.references.iter().filter(is_new)).collect()
    }
}

impl Reference {
    fn stands_for(&self, new: &Self) -> bool {
        self.to == new.to && new.field.of.covers(&self.field.of) && self.field.path == new.field.path
    }
}
