//! A HelmRelease of Flux into the objects that it installs.

use sha2::{Digest, Sha256};

use super::releases::{lacking_values, namespace_of, place_of, set_value, text_or, value_in};
use super::{Destination, Follower, Installed, Stop, incomplete, need_known, unread};
use crate::kube::Document;
use crate::render::helm::{Defaults, Release, Source, values};
use crate::render::remote::RemoteChart;
use crate::source::{Data, Value};

const LONGEST_NAME: usize = 53;

impl Follower<'_> {
    pub(super) fn helm_release(&mut self, document: &Document, home: &Destination) -> Result<Installed, Stop> {
        let spec = document.value.get("spec").unwrap_or(&document.value);
        need_known(spec, &["chart", "chartRef", "releaseName", "targetNamespace", "valuesFrom"])?;
        let (source, mut all) = self.chart_of(document, home, spec)?;
        let has_files_of_values = all.is_truthy();
        let defaults = if has_files_of_values { Defaults::Dropped } else { Defaults::UnderAll };
        for reference in spec.list("valuesFrom") {
            self.add_values_from(document, home, reference, &mut all)?;
        }
        let own_name = match spec.text_at(&["targetNamespace"]) {
            "" => document.name().to_owned(),
            namespace => format!("{namespace}-{}", document.name()),
        };
        let inline = spec.get("values").filter(|it| !it.is_null()).cloned().unwrap_or_else(values::none);
        let disputed = disputed(spec.list("valuesFrom"), &inline);
        let namespace = text_or(spec, "targetNamespace", namespace_of(document));
        let release = Release {
            name: Some(shortened(text_or(spec, "releaseName", &own_name))),
            is_patched: !spec.list("postRenderers").is_empty(),
            defaults,
            ..Release::new(source, namespace, vec![all, inline, disputed], place_of(document))
        };
        let mut rendered = self.install(&release)?;
        for patches in spec.list("postRenderers").iter().filter_map(|renderer| renderer.get("kustomize")) {
            rendered = self.kustomize.post_render(self.sources, rendered, patches)?;
        }
        rendered.set_default_namespace(&Value::text(namespace, None));
        Ok(rendered.into())
    }

    /// The release's chart, and the values of its `valuesFiles`.
    fn chart_of(&mut self, document: &Document, home: &Destination, spec: &Value) -> Result<(Source, Value), Stop> {
        let spec_of = |reference: &Value| self.referred(document, home, reference)?.value.get("spec").cloned();
        let chart = match (spec.at(&["chart", "spec"]), spec.get("chartRef")) {
            (Some(chart), _) => chart.clone(),
            (None, Some(reference)) => {
                let Some(own) = spec_of(reference) else {
                    // A copy may still be given under the source's name.
                    return Ok((Source::Remote(RemoteChart::at(reference.text_at(&["name"]), "")), values::none()));
                };
                if let Some(url) = own.get("url") {
                    let reference = own.get("ref").cloned().unwrap_or_else(values::none);
                    let version = ["digest", "semver", "tag"].iter().find_map(|key| reference.scalar(key));
                    return Ok((
                        Source::Remote(RemoteChart::at(&url.as_key(), &version.unwrap_or_default())),
                        values::none(),
                    ));
                }
                own
            }
            (None, None) => {
                return Err(incomplete("it names no chart", spec).into());
            }
        };
        let reference = chart.get("sourceRef").unwrap_or(&chart);
        let url = spec_of(reference).and_then(|source| source.get("url").cloned());
        let name = chart.get("chart").unwrap_or(&chart);
        let source = if reference.text_at(&["kind"]) == "GitRepository" {
            Source::Local(self.folder(url.as_ref(), name)?)
        } else {
            Source::Remote(RemoteChart {
                repository: url.map(|url| url.python_str()).unwrap_or_default(),
                name: name.python_str(),
                version: chart.scalar("version").unwrap_or_default(),
            })
        };
        let mut all = values::none();
        for name in chart.list("valuesFiles") {
            let file = match source {
                Source::Local(_) => self.file_at(&self.repository.locate(&self.sources.disk, name)?)?,
                _ => self.file_in_chart(&source, name)?,
            };
            all = values::merged(&all, &self.values_in(file, name, chart.is_on("ignoreMissingValuesFiles"))?);
        }
        Ok((source, all))
    }

    fn add_values_from(
        &self,
        document: &Document,
        home: &Destination,
        reference: &Value,
        all: &mut Value,
    ) -> Result<(), Stop> {
        let key = text_or(reference, "valuesKey", "values.yaml");
        let text = self.referred(document, home, reference).and_then(|holder| value_in(holder, key));
        let lacking = || lacking_values(reference.text_at(&["kind"]), reference);
        match (reference.get("targetPath"), text) {
            (Some(path), Some(text)) => set_value(all, path, Value { secret: text.secret, ..target_value(&text) })?,
            (Some(path), None) => set_value(all, path, Value::new(Data::Unknown(lacking().into()), None))?,
            (None, Some(text)) => {
                let own = values::of_text(self.sources, &text)?;
                *all = values::merged(all, &if text.secret { own.attributed_to(&text) } else { own });
            }
            (None, None) => return Err(lacking().into()),
        }
        Ok(())
    }
}

/// For a `targetPath`, quotes make it a string.
fn target_value(text: &Value) -> Value {
    let written = text.as_key();
    if ['"', '\''].iter().any(|&quote| written.starts_with(quote) && written.ends_with(quote)) {
        return Value::text(written.trim_matches(['"', '\'']), text.span);
    }
    values::typed(&written, text.span)
}

/// An unknown for each key that both a `targetPath` and `values` set: Flux's manual and its code differ on which wins.
fn disputed(references: &[Value], inline: &Value) -> Value {
    let mut targets = values::none();
    for path in references.iter().filter_map(|reference| reference.get("targetPath")) {
        let why = unread("both a `targetPath` and `values` set one of its values", path, "keep one of the two");
        values::set(&mut targets, &path.as_key(), Value::new(Data::Unknown(why.into()), None));
    }
    let mut disputed = values::none();
    for (keys, unknown) in values::leaves(&targets) {
        if inline.at(&values::as_path(&keys)).is_some() {
            disputed.set(&values::as_path(&keys), unknown.clone());
        }
    }
    disputed
}

/// As Flux cuts a release's name.
fn shortened(name: &str) -> String {
    match name.get(..40).filter(|_| name.len() > LONGEST_NAME) {
        Some(start) => format!("{start}-{}", hex::encode(&Sha256::digest(name)[..6])),
        None => name.to_owned(),
    }
}
