//! What an installer applies by itself: its plain manifests in `schemas/own-pods/`, and those that its files carry.

use std::sync::Arc;

use super::{Context, Plan};
use crate::kube::{self, Body, Controller, Document, Object, Unread};
use crate::model::{Effect, Hint, Kind, MadeBy, Maker, Toleration, Truth};
use crate::source::{Failure, Problem, Span, Unknown, Value, embedded_yaml};

/// One file of `schemas/own-pods/`, which gives each manifest a name.
pub struct OwnPods {
    manifests: Value,
    /// The installer's name, as a note has it.
    installer: String,
}

macro_rules! manifests {
    ($name:literal) => {
        include_str!(concat!(env!("OUT_DIR"), "/own-pods-", $name, ".json"))
    };
}
pub(super) use manifests;

impl OwnPods {
    pub fn new(json: &str, installer: &str) -> Self {
        let manifests: serde_json::Value = serde_json::from_str(json).expect("the build has written it");
        Self { manifests: Value::from(&manifests), installer: installer.to_owned() }
    }

    pub fn manifest(&self, name: &str) -> Value {
        self.manifests.get(name).expect("the installer's tests use each manifest").clone()
    }

    /// The manifest of this name as an object. `way_out` tells the user how to do without it.
    pub fn object(&self, name: &str, way_out: Option<String>) -> Object {
        let maker = Maker {
            made_by: MadeBy::Installer,
            note: format!("{} creates these pods itself", self.installer),
            hints: Vec::from_iter(way_out.map(|cure| Hint { rule: None, place: None, cure: Some(cure) })),
            ..Maker::default()
        };
        Object { maker: Some(Arc::new(maker)), ..read(self.manifest(name)) }
    }
}

/// One of nodefit's own manifests.
pub fn read(manifest: Value) -> Object {
    let text = |key: &str| manifest.get(key).and_then(Value::as_str).unwrap_or_default();
    let document = Document::new(manifest.clone(), text("apiVersion"), text("kind"));
    Object { validation: None, ..Object::read(&document).expect("the installer's tests use each manifest") }
}

/// The controller of one of the workloads of `OwnPods`, to be changed.
pub fn controller(object: &mut Object) -> &mut Controller {
    match &mut object.body {
        Body::Controller(controller) => Arc::make_mut(controller),
        _ => unreachable!("it is called only for a workload"),
    }
}

/// A toleration of a role's taint. `value` is None for any.
pub fn toleration(key: &str, value: Option<&str>) -> Toleration {
    Toleration {
        key: Some(key.into()),
        value: value.map(Into::into),
        effect: Some(Effect::NoSchedule),
        ..Toleration::default()
    }
}

impl Plan {
    /// Adds one of the installer's own objects, unless the cluster is running and so has it already.
    pub(super) fn add_own(&mut self, context: &Context, is_deployed: Truth, mut object: Object) {
        // In a partial view another class may be the default.
        let is_wanted = object.kind != Kind::StorageClass || context.is_complete;
        if is_wanted && is_deployed.is_possible() && !context.is_installed() {
            object.unverified = object.unverified.or(is_deployed.unknown());
            self.own_objects.push(object);
        }
    }

    /// Something that the installer applies, and that is not among the files.
    pub(super) fn add_unread(&mut self, what: Unread, name: &str, why: Unknown) {
        self.objects.push(what.object(name, why));
        self.omissions.is_partial = true;
    }

    /// Manifests that are written inside a string.
    pub(super) fn add_inline(&mut self, context: &Context, name: &str, string: &Value) -> Result<(), Failure> {
        let documents = match embedded_yaml::documents(context.sources, string) {
            Ok(documents) => documents,
            Err(Problem::Failed(failure)) => return Err(failure),
            Err(Problem::Refused(_)) => vec![string.clone()],
        };
        let mut objects = kube::Objects::default();
        let mut listed = Vec::new();
        for document in documents.iter().filter(|document| !document.is_null()) {
            if kube::is_an_object(document) {
                kube::each_document(document, None, &mut objects.omissions, &mut |document| listed.push(document));
            } else {
                let why = Unknown::new("it is not written out as manifests", string.span.map(Span::start));
                self.add_unread(Unread::Manifest, name, why.remedy("check what it comes to, by naming that too"));
            }
        }
        for document in &listed {
            objects.add(document)?;
        }
        self.objects.extend(objects.list);
        self.omissions.append(objects.omissions);
        Ok(())
    }
}
