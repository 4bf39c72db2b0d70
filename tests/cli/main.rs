//! End-to-end tests: each runs the binary on files in a scratch folder.

mod components;
mod examples;
mod installer_checks;
mod inventory;
mod limits;
mod manual;
mod nodes;
mod output;
mod placement;
mod secrets;
mod selectors;
mod support;
mod targets;
mod unknowns;
mod warnings;
