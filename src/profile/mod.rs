//! An inventory and an installer's profile into nodes, workloads and findings.

mod added_labels;
mod build;
mod checks;
mod components;
mod condition;
mod hosts;
mod labels;
mod openshift;
mod schema;
mod selectors;
mod settings;

use std::cell::RefCell;
use std::sync::Arc;

pub use build::{Build, Release};
pub use openshift::{Basis, Version, choose_version};
pub use schema::{Installer, OPENSHIFT_ANSIBLE};
pub use settings::{Override, Trail};

use crate::inventory::{CHECK_THE_LISTING, HostId, Inventory, Resolver};
use crate::model::{Cluster, LabelNote, Severity, Workload};
use crate::source::Unknown;
use hosts::Hosts;
use settings::Settings;

/// What one build of the installer would make of an inventory.
pub struct Install {
    pub cluster: Cluster,
    pub workloads: Vec<Workload>,
    pub trail: Trail,
}

/// The host whose variables the installer reads for the cluster as a whole.
pub fn first_master(inventory: &Inventory) -> Option<HostId> {
    let first_of = |group: &&str| inventory.hosts_in(group).first().copied();
    ["masters", "new_masters", "nodes"].iter().find_map(first_of).or(inventory.stand_in())
}

/// `with_projects` asks for `Cluster::projects`, which only manifests need.
pub fn evaluate(
    installer: &Installer,
    resolver: &Arc<Resolver>,
    host: HostId,
    build: &Build,
    with_projects: bool,
) -> Install {
    let trail = RefCell::default();
    let settings = Settings { installer, resolver, build, host, per_host: false, trail: &trail };
    let hosts = Hosts::of(settings.inventory());
    let mut cluster = openshift::nodes(settings, &hosts);
    let notes = installer.label_notes.iter().filter(|note| settings.holds(&note.when));
    let span = |name: &String| settings.written(name)?.span();
    cluster.label_notes = notes
        .map(|note| LabelNote {
            key: note.key.as_str().into(),
            note: note.note.clone(),
            span: note.at.as_ref().and_then(span),
        })
        .collect();
    let workloads = components::workloads(settings, &hosts, &mut cluster);
    if with_projects {
        cluster.projects = openshift::all_projects(settings);
    }
    cluster.gap = missing_hosts(settings.inventory(), &hosts).map(Arc::new);
    if cluster.gap.is_none() {
        hosts.check_membership(settings);
        checks::run(settings, &hosts);
    }
    let mut trail: Trail = trail.take();
    // Whatever supplies the hosts may supply variables too, so nothing is certain.
    if cluster.gap.is_some() {
        trail.findings = trail.findings.into_iter().map(|finding| finding.at_most(Severity::Warning)).collect();
        trail.out_of_reach.clear();
    }
    Install { cluster, workloads, trail }
}

fn missing_hosts(inventory: &Inventory, hosts: &Hosts) -> Option<Unknown> {
    let empty = || {
        let groups = if hosts.nodes.is_empty() { "[masters] or [nodes]" } else { "[masters]" };
        let unknown = Unknown::new(format!("the inventory has no hosts in {groups}"), inventory.group_span("masters"));
        unknown.remedy(format!("if a dynamic inventory adds them, {CHECK_THE_LISTING}"))
    };
    inventory.gap().cloned().or_else(|| hosts.masters.is_empty().then(empty))
}
