//! The charts that an Armada manifest or FluxCD HelmReleases install, each with its layers of values merged.

use std::sync::Arc;

use indexmap::IndexMap;

use super::{Release, components};
use crate::kube::Batch;
use crate::kube::object::{Body, Object, Written};
use crate::model::Named;
use crate::operator::merged;
use crate::source::{Data, Failure, Problem, Sources, Text, Unknown, Value, embedded_yaml};

const ARMADA: &str = "armada/v1";

pub struct Chart {
    /// The chart's own, such as `keystone`, at the document that installs it.
    pub name: Named,
    pub namespace: Option<Text>,
    pub(super) release: Release,
    pub values: Value,
    /// The layer that the platform fills in, which has the last word on counts.
    pub overrides: Value,
    pub doubt: Option<Arc<Unknown>>,
}

pub fn is_armada(text: &str) -> bool {
    let schemas = text.lines().filter_map(|line| line.strip_prefix("schema:"));
    schemas.map(|schema| schema.trim_start_matches([' ', '"', '\''])).any(|schema| schema.starts_with("armada/"))
}

/// Armada's documents have a `schema` in the place of a kind.
pub fn read_armada(document: &Value) -> Option<Object> {
    let kind = document.get("schema")?.as_str()?.strip_prefix("armada/")?.split('/').next()?;
    let name = document.get("metadata")?.as_map()?.entry("name")?;
    let written = Written { api_version: ARMADA.into(), value: document.get("data")?.clone() };
    let name = Named { name: name.value.as_key(), span: name.span() };
    Some(Object { written: Some(written.into()), ..Object::new(kind, name, Body::Custom) })
}

pub fn is_helm_release(object: &Object) -> bool {
    &*object.kind == "HelmRelease"
        && object.written.as_ref().is_some_and(|written| written.api_version.starts_with("helm.toolkit.fluxcd.io/"))
}

fn at<'a>(value: &'a Value, path: &[&str]) -> Option<&'a Value> {
    path.iter().try_fold(value, |value, key| value.get(key))
}

/// Takes their documents out of the batch.
pub fn take(batch: &mut Batch, sources: &Sources) -> Result<Vec<Chart>, Failure> {
    let is_armadas =
        |object: &mut Object| object.written.as_ref().is_some_and(|written| &*written.api_version == ARMADA);
    let mut charts = of_armada(batch.objects.extract_if(.., is_armadas).collect());
    let is_ours = |object: &mut Object| {
        let chart = object.written.as_ref().and_then(|written| at(&written.value, &["spec", "chart", "spec"]));
        let word = |path| at(chart?, path)?.as_str();
        is_helm_release(object) && word(&["sourceRef", "name"]) == Some("starlingx")
    };
    for release in Vec::from_iter(batch.objects.extract_if(.., is_ours)) {
        match of_flux(&release, &batch.objects, sources) {
            Ok(chart) => charts.extend(chart),
            Err(Problem::Refused(refusal)) => batch.refuse(&refusal),
            Err(Problem::Failed(failure)) => return Err(failure),
        }
    }
    charts.retain(|chart| !components::makes_no_pods(&chart.name.name));
    Ok(charts)
}

/// Only what a Manifest reaches is installed. Without one, the charts are taken to be a part of some manifest.
fn of_armada(objects: Vec<Object>) -> Vec<Chart> {
    let mut documents = IndexMap::<_, (Named, Value)>::new();
    for (object, written) in objects.iter().filter_map(|object| Some((object, object.written.as_ref()?))) {
        // A later document of the same name is an override.
        let key = (&*object.kind, &*object.name.name);
        let (_, data) = documents.entry(key).or_insert_with(|| (object.name.clone(), Value::new(Data::Null, None)));
        *data = merged(data, &written.value);
    }
    let of_kind =
        |kind: &'static str| documents.iter().filter(move |((own, _), _)| *own == kind).map(|(_, document)| document);
    let named = |(_, data): &(Named, Value), list: &str, kind: &'static str| {
        let names = data.get(list).and_then(Value::as_list).unwrap_or_default();
        Vec::from_iter(names.iter().filter_map(|name| of_kind(kind).find(|(own, _)| name.as_str() == Some(&own.name))))
    };
    let groups = of_kind("Manifest").flat_map(|manifest| named(manifest, "chart_groups", "ChartGroup"));
    let installed: Vec<_> = match of_kind("Manifest").next() {
        Some(_) => groups.flat_map(|group| named(group, "chart_group", "Chart")).collect(),
        None => of_kind("Chart").collect(),
    };
    let chart = |(name, data): &(Named, Value)| {
        let own =
            data.get("chart_name").and_then(Value::as_str).unwrap_or(name.name.trim_start_matches("openstack-")).into();
        Chart {
            name: Named { name: own, span: name.span },
            namespace: data.get("namespace").map(Value::as_key),
            release: Release::Three,
            values: data.get("values").cloned().unwrap_or(Value::new(Data::Null, None)),
            overrides: Value::new(Data::Null, None),
            doubt: None,
        }
    };
    installed.into_iter().map(chart).collect()
}

fn of_flux(release: &Object, objects: &[Object], sources: &Sources) -> Result<Option<Chart>, Problem> {
    let Some(spec) = release.written.as_ref().and_then(|written| written.value.get("spec")) else { return Ok(None) };
    let mut chart = Chart {
        name: Named {
            name: at(spec, &["chart", "spec", "chart"]).map_or(release.name.name.clone(), Value::as_key),
            span: release.name.span,
        },
        namespace: spec.get("targetNamespace").map(Value::as_key).or(release.namespace.clone()),
        release: Release::Twelve,
        values: Value::new(Data::Null, None),
        overrides: Value::new(Data::Null, None),
        doubt: release.doubt.clone(),
    };
    for source in spec.get("valuesFrom").and_then(Value::as_list).unwrap_or_default() {
        let word = |key| source.get(key).and_then(Value::as_str);
        let (name, key) = (word("name").unwrap_or_default(), word("valuesKey").unwrap_or("values.yaml"));
        let holder = objects.iter().rfind(|object| Some(&*object.kind) == word("kind") && *object.name.name == *name);
        // A Secret's encoded `data` is left alone: no line of it could be shown.
        let section = if word("kind") == Some("Secret") { "stringData" } else { "data" };
        let is_platforms = name.ends_with("system-overrides");
        match holder.and_then(|holder| at(&holder.written.as_ref()?.value, &[section, key])) {
            Some(text) if word("targetPath").is_none() => {
                let layer = embedded_yaml::parse(sources, text)?;
                chart.values = merged(&chart.values, &layer);
                if is_platforms {
                    chart.overrides = layer;
                }
            }
            _ if is_platforms => {}
            _ => {
                let why = Unknown::new(format!("the values in `{name}` are not given"), source.span);
                chart.doubt.get_or_insert(Arc::new(why.remedy("check the folder whose kustomization generates them")));
            }
        }
    }
    chart.values = spec.get("values").map_or(chart.values.clone(), |inline| merged(&chart.values, inline));
    Ok(Some(chart))
}
