//! Documents into documents: what stands between a repository's files and the objects that are applied.

mod budget;
pub mod chart;
pub mod gitops;
pub mod helm;
pub mod jinja;
pub mod kustomize;
pub mod remote;
pub mod template;

use std::path::Path;
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::kube::{Document, Object, Omissions};
use crate::model::{Finding, Rule, Severity};
use crate::source::{Failure, Problem, Value};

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
    /// The charts that some of the documents come from.
    pub renders: Vec<Arc<helm::Render>>,
}

impl Rendered {
    /// A build that is refused gives no object.
    fn or_refused(outcome: Result<Self, Problem>) -> Result<Self, Failure> {
        match outcome {
            Ok(rendered) => Ok(rendered),
            Err(Problem::Refused(refusal)) => {
                let error = Finding::refusal(Rule::InvalidObject, Severity::Error, &refusal);
                let mut rendered = Self::default();
                rendered.omissions.report(error.note("kustomize would stop here, and build nothing"));
                Ok(rendered)
            }
            Err(Problem::Failed(failure)) => Err(failure),
        }
    }

    /// Gives a namespace to each object that needs one and names none.
    fn set_default_namespace(&mut self, namespace: &Value) {
        for document in &mut self.documents {
            if document.namespace().is_empty() && !kustomize::is_cluster_wide(&document.api_version, &document.kind) {
                document.value.set(&["metadata", "namespace"], namespace.clone());
            }
        }
    }

    pub fn append(&mut self, other: Self) {
        self.documents.extend(other.documents);
        self.omissions.append(other.omissions);
        self.unread.extend(other.unread);
        self.pins.extend(other.pins);
        self.renders.extend(other.renders);
    }
}

/// An image's name, tag and digest. A part that it lacks is empty.
fn split_image(image: &str) -> (&str, &str, &str) {
    let (rest, digest) = image.split_once('@').unwrap_or((image, ""));
    // A colon before the last slash is that of a registry's port.
    let (name, tag) = rest.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((rest, ""));
    (name, tag, digest)
}

/// Of a `.sourceignore` or a `.helmignore`. A line that is no pattern matches nothing, as in git.
fn ignore_rules<'a>(folder: &Path, lines: impl Iterator<Item = &'a str>) -> Gitignore {
    let mut builder = GitignoreBuilder::new(folder);
    for line in lines {
        _ = builder.add_line(None, line);
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
