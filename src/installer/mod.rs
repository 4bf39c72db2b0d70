//! The sources of nodes other than Node objects.

pub mod merge;
pub mod playbook;
pub mod starlingx;
