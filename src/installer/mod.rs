//! The sources of nodes other than Node objects.

pub mod playbook;
