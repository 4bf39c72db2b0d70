//! A source of Argo CD's that is a chart.

use std::path::PathBuf;

use super::releases::{missing_file, set_value, text_or};
use super::{Follower, Installed, Stop, need_known, unread};
use crate::kube::Document;
use crate::render::helm::{Capabilities, Release, Source, values};
use crate::render::kustomize::beside;
use crate::render::remote::RemoteChart;
use crate::source::{Data, FileId, Span, Value, mapping};

impl Follower<'_> {
    /// One of an Application's sources, whose chart is in `folder` or else remote.
    pub(super) fn chart_source(
        &mut self,
        application: &Document,
        source: &Value,
        folder: Option<PathBuf>,
    ) -> Result<Installed, Stop> {
        let at = source.get("chart").or(source.get("path")).and_then(|it| it.span).map(Span::start);
        // Without helm, that is the reason to give, whatever else is lacking.
        self.helm(at)?;
        let options = source.get("helm").cloned().unwrap_or_else(|| mapping([]));
        need_known(&options, &["valueFiles", "values", "releaseName"])?;
        let url = source.text_at(&["repoURL"]);
        let remote = RemoteChart {
            repository: if url.contains("://") { url.to_owned() } else { format!("oci://{url}") },
            name: source.text_at(&["chart"]).to_owned(),
            version: source.scalar("targetRevision").unwrap_or_default(),
        };
        let chart = folder.map_or(Source::Remote(remote), Source::Local);
        let mut all = values::none();
        for name in options.list("valueFiles") {
            let file = self.value_file(application, &chart, name)?;
            all = values::merged(&all, &self.values_in(file, name, options.is_on("ignoreMissingValueFiles"))?);
        }
        if let Some(object) = options.given("valuesObject") {
            all = values::merged(&all, object);
        } else if let Some(text) = options.given("values") {
            all = values::merged(&all, &values::of_text(self.sources, text)?);
        }
        for parameter in options.list("parameters") {
            let Some(name) = parameter.get("name") else { continue };
            // Argo CD reads `value` into a string, so without one it sets the empty string.
            let value = match parameter.get("value").filter(|value| !value.is_null()) {
                Some(value) => with_build_variables(value, application),
                None => Value::text("", name.span),
            };
            let is_kept = parameter.is_on("forceString") || value.as_str().is_none();
            set_value(&mut all, name, if is_kept { value } else { values::typed(&value.as_key(), value.span) })?;
        }
        for parameter in options.list("fileParameters") {
            let (Some(name), Some(path)) = (parameter.get("name"), parameter.get("path")) else { continue };
            let file = self.value_file(application, &chart, path)?.ok_or_else(|| missing_file(path))?;
            set_value(&mut all, name, Value::text(&self.sources[file].text, path.span))?;
        }
        let destination = application.value.at(&["spec", "destination"]).unwrap_or(source);
        let namespace = text_or(&options, "namespace", text_or(destination, "namespace", "default"));
        let release = Release {
            name: Some(text_or(&options, "releaseName", application.name()).to_owned()),
            capabilities: Capabilities::of(&options),
            ..Release::new(chart, namespace, vec![all], at)
        };
        Ok(self.install(&release)?.into())
    }

    /// `$name/…` starts at the root of the source with that `ref`, `/…` at this one's, and any other at the chart.
    fn value_file(&mut self, application: &Document, chart: &Source, name: &Value) -> Result<Option<FileId>, Stop> {
        let written = with_build_variables(name, application);
        let written = if written.known().is_ok() { written.as_key() } else { name.as_key() };
        let from_the_root = |path: &str| self.repository.locate(&self.sources.disk, &Value::text(path, name.span));
        let sources = application.value.get("spec").map_or(&[][..], |spec| spec.list("sources"));
        let in_a_source = written
            .strip_prefix('$')
            .and_then(|rest| rest.split_once('/'))
            .and_then(|(reference, path)| Some((sources.iter().find(|it| it.text_at(&["ref"]) == reference)?, path)));
        let own_part = in_a_source.map_or(&*written, |(_, path)| path);
        if own_part.contains(['$', '*', '?', '[']) || own_part.contains("://") {
            let reason = "a file of its values is named by a URL, a pattern or a variable";
            return Err(unread(reason, name, "name a file of this repository").into());
        }
        let path = match (in_a_source, chart) {
            (Some((source, path)), _) => {
                self.repository.refuse_another(source.get("repoURL"))?;
                from_the_root(path)?
            }
            (None, Source::Local(_)) if written.starts_with('/') => from_the_root(&written)?,
            (None, Source::Local(folder)) => beside(&self.sources.disk, folder, &written),
            (None, _) => return self.file_in_chart(chart, &Value::text(&written, name.span)),
        };
        self.file_at(&path)
    }
}

/// Argo CD fills in variables such as `$ARGOCD_APP_NAME`. Most are known only to its server.
fn with_build_variables(text: &Value, application: &Document) -> Value {
    let Some(written) = text.as_str() else { return text.clone() };
    let filled = shellexpand::env_with_context(written, |name| match name {
        "ARGOCD_APP_NAME" => Ok(Some(application.name())),
        "ARGOCD_APP_NAMESPACE" => Ok(Some(application.value.text_at(&["spec", "destination", "namespace"]))),
        _ => Err(()),
    });
    match filled {
        Ok(filled) => text.with(Data::Text(filled.into())),
        Err(_) => {
            let why = unread("Argo CD fills a variable into one of its values", text, "write the value out");
            text.with(Data::Unknown(why.into()))
        }
    }
}
