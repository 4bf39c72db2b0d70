//! What is done once, at the top of a build.

use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use sha2::{Digest, Sha256};

use super::gathered::Gathered;
use super::resource::Resource;
use super::{references, scalars, vars};
use crate::kube::{Document, Omissions};
use crate::render::Rendered;
use crate::source::{Data, Problem, Sources, Value};

const ANNOTATIONS: [&str; 2] = ["metadata", "annotations"];

pub fn finish(sources: &Sources, mut gathered: Gathered) -> Result<Rendered, Problem> {
    for resource in gathered.resources.iter_mut().filter(|resource| resource.needs_hash) {
        resource.remember_id();
        resource.rename(&format!("{}-{}", resource.id().name, hash(&resource.value)));
    }
    references::mend(&mut gathered)?;
    vars::fill_in(&mut gathered)?;
    let resources = gathered.resources.into_iter().filter(|resource| !is_local(&resource.value));
    Ok(Rendered {
        documents: resources.map(|resource| document(sources, resource)).collect(),
        omissions: Omissions { findings: gathered.warnings, ..Omissions::default() },
        unread: gathered.unread,
        pins: gathered.pins,
        renders: gathered.renders,
    })
}

/// `folder` is that of the build.
pub fn annotate_origins(sources: &Sources, folder: &Path, gathered: &mut Gathered) {
    let folder = sources.disk.resolve(folder);
    for resource in &mut gathered.resources {
        let file = resource.origin.and_then(|span| sources[span.file].path.as_ref());
        let Some(path) = file.and_then(|file| pathdiff::diff_paths(sources.disk.resolve(file), &folder)) else {
            continue;
        };
        let (path, kind) = (path.display(), resource.id().kind);
        let origin = if resource.is_generated {
            format!("configuredIn: {path}\nconfiguredBy:\n  apiVersion: builtin\n  kind: {kind}Generator\n")
        } else {
            format!("path: {path}\n")
        };
        resource.value.set(&["metadata", "annotations", "config.kubernetes.io/origin"], Value::text(&origin, None));
    }
}

/// The suffix of a generated object's name.
fn hash(object: &Value) -> String {
    let is_a_secret = object.text_at(&["kind"]) == "Secret";
    let part = |key: &str| object.get(key).map_or("".into(), |value| serde_json::to_value(value).unwrap_or_default());
    // kustomize means to hash the name, but looks for it under the wrong key.
    let mut hashed = serde_json::json!({"kind": part("kind"), "name": "", "data": part("data")});
    let optional = if is_a_secret { "stringData" } else { "binaryData" };
    if part(optional).is_object() {
        hashed[optional] = part(optional);
    }
    if is_a_secret {
        hashed["type"] = part("type");
    }
    hashed.sort_all_objects();
    let mut text = hashed.to_string();
    for letter in ['<', '>', '&', '\u{2028}', '\u{2029}'] {
        text = text.replace(letter, &format!("\\u{:04x}", u32::from(letter)));
    }
    // kustomize replaces these, so that a hash spells no word.
    let without_words = |digit| match digit {
        '0' => 'g',
        '1' => 'h',
        '3' => 'k',
        'a' => 'm',
        'e' => 't',
        other => other,
    };
    hex::encode(&Sha256::digest(text)[..5]).chars().map(without_words).collect()
}

fn is_local(object: &Value) -> bool {
    let mark = object.at(&ANNOTATIONS).and_then(|it| it.get("config.kubernetes.io/local-config"));
    mark.is_some_and(|mark| &*mark.as_key() != "false")
}

fn document(sources: &Sources, resource: Resource) -> Document {
    let mut value = resource.value;
    // kustomize keeps notes of its own among the annotations, and writes them all back as strings.
    match value.at(&ANNOTATIONS) {
        Some(all) if !all.is_truthy() => value.unset(&ANNOTATIONS),
        Some(all) if all.as_map().is_some() => {
            value.set(&ANNOTATIONS, all.map_parts(&mut |it| scalars::as_string(sources, it)))
        }
        _ => {}
    }
    if resource.is_generated && value.text_at(&["kind"]) == "Secret" {
        decode_data(&mut value);
    }
    Document { unverified: resource.unverified, ..Document::of(value) }
}

/// A generated Secret's values are written in plain text, which is what their places show.
fn decode_data(secret: &mut Value) {
    for entry in secret.get("data").cloned().iter().flat_map(Value::entries) {
        let (key, encoded) = (entry.key.as_key(), entry.value.as_key().replace('\n', ""));
        if let Some(text) = BASE64_STANDARD.decode(encoded).ok().and_then(|bytes| String::from_utf8(bytes).ok()) {
            secret.unset(&["data", &key]);
            secret.set(&["stringData", &key], entry.value.with(Data::Text(text.into())));
        }
    }
}
