//! End-to-end tests: each runs the binary on files in a scratch folder.

#[path = "../generator/cases.rs"]
mod cases;
mod changed;
mod ci_output;
mod component_requests;
mod components;
mod config;
#[cfg(unix)]
mod connection;
mod drill;
mod dumps;
mod examples;
mod field_types;
mod fixes;
mod identity;
mod installer_checks;
mod installer_claims;
mod installer_placement;
mod inventory;
mod kubespray;
mod kustomize;
mod layout;
mod limits;
mod live;
mod manifests;
mod manual;
#[cfg(unix)]
mod mishaps;
mod nodes;
mod operators;
mod output;
mod pending;
mod placement;
mod plain_engine;
mod play;
mod profiles;
mod random_leaks;
mod random_slips;
mod real_cluster;
mod repository;
mod resources;
mod running_pods;
mod scheduler;
mod search;
mod secrets;
mod selectors;
mod sizes;
mod starlingx;
mod stories;
mod support;
mod tables;
mod targets;
mod tolerations;
mod unknowns;
mod unread;
mod unread_variables;
mod vaults;
mod volumes;
mod warnings;
mod with_cluster;
#[cfg(unix)]
mod writing;
mod yaml;
