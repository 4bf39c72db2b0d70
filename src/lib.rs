//! nodefit says before an install whether every pod will have a node. `docs/architecture.md` is the map.
//!
//! This library serves the `nodefit` program and its fuzz targets. It is no public interface, and changes freely.

#![doc(hidden)]

mod admission;
mod ansible;
mod check;
mod cli;
mod config;
mod drill;
mod explain;
mod fix;
mod installer;
mod kube;
mod live;
mod model;
mod operator;
mod placement;
mod render;
mod report;
mod rules;
#[cfg(test)]
mod schemas;
mod source;

pub use cli::main;

/// The readers that the targets in `.fuzz/` feed.
pub mod readers {
    pub use crate::ansible::{AnsibleConfig, Input, Options, Quirk, Vault, literal, load as load_inventory, pattern};
    pub use crate::check::{Part, Reader};
    pub use crate::installer::flags::Flags;
    pub use crate::installer::playbook::labels::Parsed;
    pub use crate::kube::Document;
    pub use crate::model::{Label, Quantity, Syntax};
    pub use crate::operator::Operators;
    pub use crate::render::Rendered;
    pub use crate::render::gitops::substitution;
    pub use crate::render::gitops::variables::Variables;
    pub use crate::render::kustomize::Kustomize;
    pub use crate::source::{FileId, FileKind, Phrase, Problem, SourceFile, Sources, Span, Value, limits, patch, yaml};
}
