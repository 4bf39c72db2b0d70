//! Documents into documents: what stands between a repository's files and the objects that are applied.

pub mod chart;
pub mod jinja;
pub mod kustomize;
pub mod template;

use crate::kube::{Document, Object, Omissions};

/// An image or a remote base that a renderer holds at one version, which may be an operator's.
#[derive(Clone, Debug)]
pub struct Pin {
    pub address: String,
    /// None for a remote base, whose address holds its version.
    pub tag: Option<String>,
}

/// What a renderer makes of some files.
#[derive(Default)]
pub struct Rendered {
    pub documents: Vec<Document>,
    pub omissions: Omissions,
    /// A stand-in for each part that was not rendered.
    pub unread: Vec<Object>,
    pub pins: Vec<Pin>,
}

impl Rendered {
    fn append(&mut self, other: Self) {
        self.documents.extend(other.documents);
        self.omissions.append(other.omissions);
        self.unread.extend(other.unread);
        self.pins.extend(other.pins);
    }
}
