//! The charts that an Armada manifest or FluxCD HelmReleases install, each with its layers of values merged.

use std::sync::Arc;

use indexmap::IndexMap;

use super::{Release, components};
use crate::kube::{ARMADA, Document, Object, Omissions};
use crate::model::Named;
use crate::source::{Data, Failure, Problem, Sources, Text, Unknown, Value, embedded_yaml, merged};

pub struct Chart {
    /// The chart's own, such as `keystone`, at the document that installs it.
    pub name: Named,
    pub namespace: Option<Text>,
    pub(super) release: Release,
    pub values: Value,
    /// The layer that the platform fills in, which has the last word on counts.
    pub overrides: Value,
    pub unverified: Option<Arc<Unknown>>,
}

pub fn is_armadas(document: &Document) -> bool {
    *document.api_version == *ARMADA
}

pub fn is_its_release(document: &Document) -> bool {
    let repository = || document.value.at(&["spec", "chart", "spec", "sourceRef", "name"])?.as_str();
    document.is_helm_release() && repository() == Some("starlingx")
}

pub fn read(objects: &[Object], sources: &Sources, omissions: &mut Omissions) -> Result<Vec<Chart>, Failure> {
    let mut charts = of_armada(objects);
    for release in objects.iter().filter(|object| object.document.as_deref().is_some_and(is_its_release)) {
        match of_flux(release, objects, sources) {
            Ok(chart) => charts.extend(chart),
            Err(Problem::Refused(refusal)) => omissions.refuse(&refusal),
            Err(Problem::Failed(failure)) => return Err(failure),
        }
    }
    charts.retain(|chart| !components::makes_no_pods(&chart.name.name));
    Ok(charts)
}

/// Only what a Manifest reaches is installed. Without one, the charts are taken to be a part of some manifest.
fn of_armada(objects: &[Object]) -> Vec<Chart> {
    let mut documents = IndexMap::<_, (Named, Value)>::new();
    for object in objects {
        let Some(document) = object.document.as_deref().filter(|document| is_armadas(document)) else { continue };
        let Some(own) = document.value.get("data").filter(|_| !object.is_generated) else { continue };
        // A later document of the same name is an override.
        let key = (&*document.kind, &*object.name.name);
        let (_, data) = documents.entry(key).or_insert_with(|| (object.name.clone(), Value::new(Data::Null, None)));
        *data = merged(data, own);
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
            unverified: None,
        }
    };
    installed.into_iter().map(chart).collect()
}

fn of_flux(release: &Object, objects: &[Object], sources: &Sources) -> Result<Option<Chart>, Problem> {
    let Some(spec) = release.document.as_ref().and_then(|document| document.value.get("spec")) else { return Ok(None) };
    let mut chart = Chart {
        name: Named {
            name: spec.at(&["chart", "spec", "chart"]).map_or(release.name.name.clone(), Value::as_key),
            span: release.name.span,
        },
        namespace: spec.get("targetNamespace").map(Value::as_key).or(release.namespace.clone()),
        release: Release::Twelve,
        values: Value::new(Data::Null, None),
        overrides: Value::new(Data::Null, None),
        unverified: release.unverified.clone(),
    };
    for source in spec.get("valuesFrom").and_then(Value::as_list).unwrap_or_default() {
        let word = |key| source.get(key).and_then(Value::as_str);
        let (name, key) = (word("name").unwrap_or_default(), word("valuesKey").unwrap_or("values.yaml"));
        let holder =
            objects.iter().rfind(|object| Some(object.kind.as_ref()) == word("kind") && *object.name.name == *name);
        // A Secret's encoded `data` is left alone: no line of it could be shown.
        let section = if word("kind") == Some("Secret") { "stringData" } else { "data" };
        let is_platforms = name.ends_with("system-overrides");
        match holder.and_then(|holder| holder.document.as_ref()?.value.at(&[section, key])) {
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
                chart
                    .unverified
                    .get_or_insert(Arc::new(why.remedy("check the folder whose kustomization generates them")));
            }
        }
    }
    chart.values = spec.get("values").map_or(chart.values.clone(), |inline| merged(&chart.values, inline));
    Ok(Some(chart))
}
