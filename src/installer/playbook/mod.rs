//! An inventory and an installer's profile into nodes, workloads and findings.

mod added_labels;
mod build;
mod checks;
mod claims;
mod components;
mod condition;
mod hosts;
pub mod ignored_variable;
mod kubespray;
pub mod labels;
mod late_labels;
mod openshift;
mod pods;
mod schema;
mod selectors;
mod settings;
mod supply;
pub mod template_cycle;
mod version;

use std::cell::RefCell;
use std::sync::Arc;

pub use build::{Build, Release};
pub use claims::Demand;
use hosts::Hosts;
pub use late_labels::LateLabels;
use schema::Code;
pub use schema::{INSTALLERS, Installer};
use settings::Settings;
pub use settings::{Override, Trail};
pub use supply::Supply;
pub use version::{Basis, Version, choose_version};

use crate::ansible::{CHECK_THE_LISTING, HostId, Inventory, Resolver};
use crate::model::{Cluster, LabelNote, Severity, Workload};
use crate::source::Unknown;

/// What one build of the installer would make of an inventory.
pub struct Install {
    pub cluster: Cluster,
    pub workloads: Vec<Workload>,
    pub demands: Vec<Demand>,
    pub supply: Supply,
    pub late_labels: LateLabels,
    pub trail: Trail,
}

/// The host whose variables the installer reads for the cluster as a whole.
pub fn first_master(installer: &Installer, inventory: &Inventory) -> Option<HostId> {
    let first_of = |group: &String| inventory.hosts_in(group).first().copied();
    installer.roles.masters.iter().chain(installer.roles.nodes.first()).find_map(first_of).or(inventory.stand_in())
}

/// `with_objects` asks for what only manifests need: the projects, and the storage even if no component claims any.
pub fn evaluate(
    installer: &Installer,
    resolver: &Arc<Resolver>,
    host: HostId,
    build: &Build,
    with_objects: bool,
) -> Install {
    let trail = RefCell::default();
    let settings = Settings { installer, resolver, build, host, per_host: false, trail: &trail };
    let hosts = Hosts::of(&installer.roles, settings.inventory());
    let mut cluster = match installer.code {
        Code::Openshift => openshift::cluster(settings, &hosts, with_objects),
        Code::Kubespray => kubespray::cluster(settings, &hosts),
    };
    (cluster.node_home, cluster.uncordon) = (installer.words.node_home.clone(), installer.words.uncordon.clone());
    cluster.planned_classes = installer.own_classes.clone();
    let notes = installer.label_notes.iter().filter(|note| settings.holds(&note.when));
    let span = |name: &String| settings.written(name)?.span();
    cluster.label_notes = notes
        .map(|note| LabelNote {
            key: note.key.as_str().into(),
            note: note.note.clone(),
            span: note.at.as_ref().and_then(span),
        })
        .collect();
    let (workloads, demands) = components::workloads(settings, &hosts, &mut cluster);
    let supply = if with_objects || !demands.is_empty() { Supply::of(settings) } else { Supply::default() };
    let late_labels = LateLabels::of(settings);
    cluster.gap = missing_hosts(installer, settings.inventory(), &hosts).map(Arc::new);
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
    Install { cluster, workloads, demands, supply, late_labels, trail }
}

fn missing_hosts(installer: &Installer, inventory: &Inventory, hosts: &Hosts) -> Option<Unknown> {
    let empty = || {
        let (masters, nodes) = (&installer.roles.masters[0], &installer.words.node_home);
        let groups = if hosts.nodes.is_empty() { format!("[{masters}] or {nodes}") } else { format!("[{masters}]") };
        let unknown = Unknown::new(format!("the inventory has no hosts in {groups}"), inventory.group_span(masters));
        unknown.remedy(format!("if a dynamic inventory adds them, {CHECK_THE_LISTING}"))
    };
    inventory.gap().cloned().or_else(|| hosts.masters.is_empty().then(empty))
}
