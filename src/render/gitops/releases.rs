//! What Flux, k3s and Argo CD share when they install a chart: its render, and the files and objects that hold values.

use std::path::Path;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::{Follower, Stop, unread};
use crate::kube::Document;
use crate::render::Rendered;
use crate::render::helm::{self, Helm, Release, Source, values};
use crate::source::{FileId, Span, Unknown, Value};

pub fn text_or<'a>(spec: &'a Value, key: &str, otherwise: &'a str) -> &'a str {
    Some(spec.text_at(&[key])).filter(|text| !text.is_empty()).unwrap_or(otherwise)
}

/// As `--set` does.
pub fn set_value(all: &mut Value, path: &Value, new: Value) -> Result<(), Unknown> {
    if values::set(all, &path.as_key(), new) {
        Ok(())
    } else {
        Err(unread("the path of one of its values is malformed", path, "mend it"))
    }
}

pub fn missing_file(name: &Value) -> Unknown {
    unread("a file of its values is not in this repository or in its chart", name, "mend the path")
}

pub fn lacking_values(kind: &str, reference: &Value) -> Unknown {
    let reason = format!("the values in the {kind} `{}` are not in the files", reference.text_at(&["name"]));
    unread(reason, reference, "add that object, or give what places pods under `values`")
}

pub fn namespace_of(document: &Document) -> &str {
    Some(document.namespace()).filter(|it| !it.is_empty()).unwrap_or("default")
}

pub fn place_of(document: &Document) -> Option<Span> {
    document.value.at(&["metadata", "name"])?.span
}

impl Follower<'_> {
    pub(super) fn helm(&self, at: Option<Span>) -> Result<Arc<Helm>, Unknown> {
        self.kustomize.helm.clone().ok_or_else(|| helm::not_enabled("the chart that it installs is not rendered", at))
    }

    pub(super) fn install(&mut self, release: &Release) -> Result<Rendered, Stop> {
        let helm = self.helm(release.at)?;
        if let Source::Local(folder) = &release.source {
            self.followed.files.insert(self.sources.disk.resolve(&folder.join("Chart.yaml")));
            self.followed.folders.insert(self.sources.disk.resolve(folder));
        }
        helm.render(self.sources, release)
    }

    /// Reads a file of values. None if it is not in this repository.
    pub(super) fn file_at(&mut self, path: &Path) -> Result<Option<FileId>, Stop> {
        let real = self.sources.disk.resolve(path);
        self.followed.files.insert(real.clone());
        if !real.starts_with(&self.repository.real) || !self.sources.disk.is_file(path) {
            return Ok(None);
        }
        Ok(Some(self.sources.read(path)?))
    }

    pub(super) fn file_in_chart(&mut self, chart: &Source, name: &Value) -> Result<Option<FileId>, Stop> {
        self.helm(name.span)?.file_of(self.sources, chart, name)
    }

    /// The values of a file that has been looked for under `name`.
    pub(super) fn values_in(&self, file: Option<FileId>, name: &Value, may_be_missing: bool) -> Result<Value, Stop> {
        match file {
            Some(file) => Ok(values::of_source(self.sources, file)?),
            None if may_be_missing => Ok(values::none()),
            None => Err(missing_file(name).into()),
        }
    }
}

/// The text under a key of a ConfigMap or a Secret. None if it is missing or encrypted.
pub fn value_in(holder: &Document, key: &str) -> Option<Value> {
    let value = holder.value.at(&["stringData", key]).or(holder.value.at(&["data", key]))?;
    let mut text = value.as_str().filter(|_| !value.is_encrypted())?.to_owned();
    if &*holder.kind != "Secret" {
        return Some(value.clone());
    }
    if holder.value.at(&["stringData", key]).is_none() {
        text = String::from_utf8(BASE64_STANDARD.decode(text.replace('\n', "")).ok()?).ok()?;
    }
    Some(Value { secret: true, ..Value::text(&text, value.span.map(Span::start)) })
}
