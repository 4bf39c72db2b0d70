//! Claims about the cause of an error, each proved by running the pipeline again with one thing of the playbook changed.

pub mod overrides;
pub mod playbook_variables;
pub mod unread_files;
mod unsettled;
pub mod vaults;
pub mod versions;

use std::sync::Arc;

use super::pipeline::{Analysis, Pipeline};
use crate::ansible::Resolver;
use crate::installer::playbook::{Build, Playbook};
use crate::source::Failure;

#[derive(Clone, Copy)]
pub struct Variants<'a> {
    pub pipeline: &'a Pipeline<'a>,
    /// The one that was checked.
    pub playbook: &'a Playbook,
}

impl Variants<'_> {
    fn with_build(self, build: Build) -> Result<Analysis, Failure> {
        self.pipeline.run(Some(&self.playbook.with_build(build)))
    }

    fn with_resolver(self, resolver: Arc<Resolver>) -> Result<Analysis, Failure> {
        self.pipeline.run(Some(&self.playbook.with_resolver(resolver)))
    }
}
