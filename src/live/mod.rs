//! A cluster as it stands.

pub mod client;
pub mod dump;
pub mod snapshot;
