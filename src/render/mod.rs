//! Documents into documents.

pub mod kustomize;
