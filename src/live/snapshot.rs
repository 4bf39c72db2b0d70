//! Reading objects that may be those of a snapshot.

use std::sync::Arc;

use super::coverage::Coverage;
use crate::kube;
use crate::kube::{Document, Objects};
use crate::model::Kind;
use crate::source::{Data, Failure, Unknown, Value};

pub const KIND: &str = "NodefitSnapshot";
pub const FORMAT: i128 = 1;

/// The objects of one file, which are typed as they come, so that the file's values are never held whole.
#[derive(Default)]
pub struct Listed {
    pub objects: Objects,
    pub coverage: Coverage,
}

impl Listed {
    /// Takes an object, a list of them, or the top of a snapshot. `inherited` is as in `kube::each_document`.
    pub fn add(&mut self, value: &Value, inherited: Option<(&str, &str)>) -> Result<(), Failure> {
        let mut documents = Vec::new();
        kube::each_document(value, inherited, &mut self.objects.omissions, &mut |document| documents.push(document));
        for document in &documents {
            self.add_document(document)?;
        }
        Ok(())
    }

    pub fn add_document(&mut self, document: &Document) -> Result<(), Failure> {
        if *document.kind == *KIND { self.close_snapshot(&document.value) } else { self.objects.add(document) }
    }

    /// The top of a snapshot comes last, once most of its items have been read.
    fn close_snapshot(&mut self, snapshot: &Value) -> Result<(), Failure> {
        let list = |key| snapshot.list(key);
        for item in list("items").iter().chain(list("stalled")) {
            self.add(item, None)?;
        }
        let format = snapshot.get("format");
        if !format.is_some_and(|format| matches!(format.data, Data::Int(FORMAT))) {
            let message =
                format!("this nodefit reads snapshots of format {FORMAT}: upgrade it, or take the snapshot again");
            return Err(Failure::at(format.or(snapshot.get("kind")).and_then(|value| value.span), message));
        }
        self.coverage.has_snapshot = true;
        self.coverage.forbidden.extend(list("forbidden").iter().map(Value::as_key));
        self.coverage.add_unlisted(&Vec::from_iter(list("listed").iter().chain(list("forbidden")).map(Value::as_key)));
        for object in &mut self.objects.list {
            object.is_live = true;
            object.is_stalled =
                snapshot.get("listed").is_some() && object.kind != Kind::Pod && object.controller().is_some();
            object.validation = None;
            // The API server has accepted it, so a field that does not read is one that is newer than nodefit.
            if let Some(error) = std::mem::take(&mut object.errors).first() {
                let reason = format!("nodefit cannot read all of the {} `{}`", object.kind, object.name.name);
                object.unverified = Some(Arc::new(Unknown::new(reason, error.span())));
            }
        }
        Ok(())
    }
}

/// `Pod shop/web-1`.
pub fn title(object: &Value) -> String {
    let (kind, name) = (object.text_at(&["kind"]), object.text_at(&["metadata", "name"]));
    match object.at(&["metadata", "namespace"]).and_then(Value::as_str) {
        Some(namespace) => format!("{kind} {namespace}/{name}"),
        None => format!("{kind} {name}"),
    }
}
