//! The charts that an Armada manifest or FluxCD HelmReleases install, each with its layers of values merged.

use std::sync::Arc;

use indexmap::IndexMap;

use super::{Release, profile};
use crate::kube::{ARMADA, Document, Object, Omissions};
use crate::model::Named;
use crate::source::{Data, Failure, Problem, Sources, Text, Unknown, Value, embedded_yaml, merged};

pub struct Chart {
    /// The chart's own name, such as `keystone`, at the document that installs it.
    pub name: Named,
    pub namespace: Option<Text>,
    pub(super) release: Release,
    pub values: Value,
    /// The layer that the platform fills in, which has the last word on counts.
    pub overrides: Value,
    pub unverified: Option<Arc<Unknown>>,
}

pub fn is_of_armada(document: &Document) -> bool {
    *document.api_version == *ARMADA
}

pub fn is_starlingx_release(document: &Document) -> bool {
    let repository = || document.value.at(&["spec", "chart", "spec", "sourceRef", "name"])?.as_str();
    document.is_helm_release() && repository() == Some("starlingx")
}

pub fn read(objects: &[&Object], sources: &Sources, omissions: &mut Omissions) -> Result<Vec<Chart>, Failure> {
    let mut charts = of_armada(objects);
    for release in objects.iter().filter(|object| object.document.as_deref().is_some_and(is_starlingx_release)) {
        match of_flux(release, objects, sources) {
            Ok(chart) => charts.extend(chart),
            Err(Problem::Refused(refusal)) => omissions.refuse(&refusal),
            Err(Problem::Failed(failure)) => return Err(failure),
        }
    }
    charts.retain(|chart| !profile::makes_no_pods(&chart.name.name));
    Ok(charts)
}

fn no_values() -> Value {
    Value::new(Data::Null, None)
}

/// One of Armada's documents, with its overrides merged in.
struct ArmadaDocument {
    name: Named,
    data: Value,
}

/// By kind and name.
type ArmadaDocuments<'a> = IndexMap<(&'a str, &'a str), ArmadaDocument>;

/// Only what a Manifest reaches is installed. Without one, the charts are taken to be a part of some manifest.
fn of_armada(objects: &[&Object]) -> Vec<Chart> {
    let documents = armada_documents(objects);
    let manifests = of_kind(&documents, "Manifest");
    if manifests.is_empty() {
        return of_kind(&documents, "Chart").into_iter().map(ArmadaDocument::chart).collect();
    }
    let mut charts = Vec::new();
    for manifest in manifests {
        for group_name in manifest.names_under("chart_groups") {
            let Some(group) = documents.get(&("ChartGroup", group_name)) else { continue };
            for chart_name in group.names_under("chart_group") {
                if let Some(document) = documents.get(&("Chart", chart_name)) {
                    charts.push(document.chart());
                }
            }
        }
    }
    charts
}

fn armada_documents<'a>(objects: &[&'a Object]) -> ArmadaDocuments<'a> {
    let mut documents = ArmadaDocuments::new();
    for object in objects {
        if let Some(document) = &object.document
            && is_of_armada(document)
            && !object.is_generated
            && let Some(data) = document.value.get("data")
        {
            // A later document of the same name is an override.
            let known = documents
                .entry((&document.kind, &object.name.name))
                .or_insert_with(|| ArmadaDocument { name: object.name.clone(), data: no_values() });
            known.data = merged(&known.data, data);
        }
    }
    documents
}

fn of_kind<'a>(documents: &'a ArmadaDocuments, wanted: &str) -> Vec<&'a ArmadaDocument> {
    documents.iter().filter(|((kind, _), _)| *kind == wanted).map(|(_, document)| document).collect()
}

impl ArmadaDocument {
    fn names_under(&self, key: &str) -> impl Iterator<Item = &str> {
        self.data.list(key).iter().filter_map(Value::as_str)
    }

    fn chart(&self) -> Chart {
        let chart_name = self.data.get("chart_name").and_then(Value::as_str);
        let name = chart_name.unwrap_or(self.name.name.trim_start_matches("openstack-"));
        Chart {
            name: Named { name: name.into(), span: self.name.span },
            namespace: self.data.get("namespace").map(Value::as_key),
            release: Release::Three,
            values: self.data.get("values").cloned().unwrap_or_else(no_values),
            overrides: no_values(),
            unverified: None,
        }
    }
}

fn of_flux(release: &Object, objects: &[&Object], sources: &Sources) -> Result<Option<Chart>, Problem> {
    let Some(spec) = release.document.as_ref().and_then(|document| document.value.get("spec")) else { return Ok(None) };
    let mut chart = Chart {
        name: Named {
            name: spec.at(&["chart", "spec", "chart"]).map_or(release.name.name.clone(), Value::as_key),
            span: release.name.span,
        },
        namespace: spec.get("targetNamespace").map(Value::as_key).or(release.namespace.clone()),
        release: Release::Twelve,
        values: no_values(),
        overrides: no_values(),
        unverified: release.unverified.clone(),
    };
    for reference in spec.list("valuesFrom") {
        let name = reference.get("name").and_then(Value::as_str).unwrap_or_default();
        let is_system_overrides = name.ends_with("system-overrides");
        if let Some(text) = referenced_values(reference, name, objects) {
            let layer = embedded_yaml::parse(sources, text)?;
            chart.values = merged(&chart.values, &layer);
            if is_system_overrides {
                chart.overrides = layer;
            }
        } else if !is_system_overrides {
            let why = Unknown::new(format!("the values in `{name}` are not given"), reference.span)
                .remedy("check the folder whose kustomization generates them");
            chart.unverified.get_or_insert(Arc::new(why));
        }
    }
    if let Some(inline) = spec.get("values") {
        chart.values = merged(&chart.values, inline);
    }
    Ok(Some(chart))
}

/// The YAML text that an item of `valuesFrom` refers to. None if it is not given, or is a single value.
fn referenced_values<'a>(reference: &Value, name: &str, objects: &[&'a Object]) -> Option<&'a Value> {
    let field = |key| reference.get(key).and_then(Value::as_str);
    if field("targetPath").is_some() {
        return None;
    }
    let kind = field("kind")?;
    let holder = objects.iter().rfind(|object| object.kind.as_ref() == kind && *object.name.name == *name)?;
    // A Secret's encoded `data` is left alone: no line of it could be shown.
    let section = if kind == "Secret" { "stringData" } else { "data" };
    holder.document.as_ref()?.value.at(&[section, field("valuesKey").unwrap_or("values.yaml")])
}
