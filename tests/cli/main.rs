//! End-to-end tests: each runs the binary on files in a scratch folder.

#[path = "../generator/cases.rs"]
mod cases;
mod components;
mod drill;
mod examples;
mod identity;
mod installer_checks;
mod installer_claims;
mod inventory;
mod kubespray;
mod kustomize;
mod limits;
mod manifests;
mod manual;
mod nodes;
mod operators;
mod output;
mod placement;
mod plain_engine;
mod play;
mod profiles;
mod resources;
mod running_pods;
mod scheduler;
mod secrets;
mod selectors;
mod support;
mod tables;
mod targets;
mod unknowns;
mod volumes;
mod warnings;
