//! A HelmChart of k3s into the objects that it installs.

use super::releases::{lacking_values, namespace_of, place_of, set_value, text_or, value_in};
use super::{Destination, Follower, Installed, Stop, need_known};
use crate::kube::Document;
use crate::render::helm::{Release, Source, values};
use crate::render::remote::RemoteChart;
use crate::source::{Data, Value};

impl Follower<'_> {
    pub(super) fn helm_chart(&mut self, document: &Document, home: &Destination) -> Result<Installed, Stop> {
        let spec = document.value.get("spec").unwrap_or(&document.value);
        need_known(spec, &["chart", "repo", "version", "targetNamespace", "valuesContent"])?;
        let config = self
            .find(home, "HelmChartConfig", document.namespace(), document.name())
            .and_then(|it| it.value.get("spec"));
        let mut all = values::none();
        for holder in [Some(spec), config].into_iter().flatten() {
            if let Some(text) = holder.given("valuesContent") {
                all = values::merged(&all, &values::of_text(self.sources, text)?);
            }
            if let Some(own) = holder.given("values") {
                all = values::merged(&all, own);
            }
            for secret in holder.list("valuesSecrets") {
                all = values::merged(&all, &self.values_in_secret(home, document.namespace(), secret)?);
            }
        }
        for entry in spec.get("set").into_iter().flat_map(Value::entries) {
            // k3s gives helm every other string with --set-string.
            let typed = values::typed(&entry.value.as_key(), entry.value.span);
            let is_typed = matches!(typed.data, Data::Bool(_) | Data::Null);
            set_value(&mut all, &entry.key, if is_typed { typed } else { entry.value.clone() })?;
        }
        let mut remote = RemoteChart::at(spec.text_at(&["chart"]), &spec.scalar("version").unwrap_or_default());
        remote.repository = text_or(spec, "repo", &remote.repository).to_owned();
        let source = match spec.given("chartContent") {
            Some(archive) => Source::Inline(archive.clone()),
            None => Source::Remote(remote),
        };
        let namespace = text_or(spec, "targetNamespace", namespace_of(document));
        let release = Release {
            name: Some(document.name().to_owned()),
            ..Release::new(source, namespace, vec![all], place_of(document))
        };
        let mut rendered = self.install(&release)?;
        rendered.set_default_namespace(&Value::text(namespace, None));
        Ok(rendered.into())
    }

    /// One of a HelmChart's `valuesSecrets`.
    fn values_in_secret(&self, home: &Destination, namespace: &str, reference: &Value) -> Result<Value, Stop> {
        let name = reference.text_at(&["name"]);
        let mut all = values::none();
        for key in reference.list("keys") {
            let text = self.find(home, "Secret", namespace, name).and_then(|secret| value_in(secret, &key.as_key()));
            let text = text.ok_or_else(|| lacking_values("Secret", reference))?;
            all = values::merged(&all, &values::of_text(self.sources, &text)?.attributed_to(&text));
        }
        Ok(all)
    }
}
