//! A cluster as it stands.

pub mod client;
