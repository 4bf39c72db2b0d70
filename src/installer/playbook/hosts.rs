//! Which hosts play which part.

use indexmap::IndexSet;

use super::profile::Roles;
use super::settings::{Setting, Settings};
use crate::ansible::{HostId, Inventory};
use crate::installer::Outsider;
use crate::model::wording::{agree, listed};
use crate::model::{Finding, Label, Place, Rule, Subject};

pub struct Hosts {
    /// Those being added in a scale-up count too: this is the finished cluster.
    pub masters: IndexSet<HostId>,
    pub nodes: IndexSet<HostId>,
    pub new_nodes: IndexSet<HostId>,
    /// Every host that the installer sets up.
    pub cluster: IndexSet<HostId>,
    pub all: IndexSet<HostId>,
}

impl Hosts {
    pub fn of(roles: &Roles, inventory: &Inventory) -> Self {
        let union = |parts: &[&Vec<String>]| {
            parts.iter().copied().flatten().flat_map(|group| inventory.hosts_in(group)).collect()
        };
        Self {
            masters: union(&[&roles.masters]),
            nodes: union(&[&roles.nodes]),
            new_nodes: union(&[&roles.new_nodes]),
            cluster: union(&[&roles.masters, &roles.nodes, &roles.others]),
            all: inventory.hosts().collect(),
        }
    }

    /// The hosts that are no nodes and set the variable, with the labels that `labels_of` makes of its setting.
    pub fn outsiders(
        &self,
        settings: Settings,
        variable: &str,
        labels_of: impl Fn(&Setting) -> Vec<Label>,
    ) -> Vec<Outsider> {
        let inventory = settings.inventory();
        let mut outsiders = Vec::new();
        for &host in self.all.difference(&self.nodes) {
            if inventory.definitions(host, variable).next().is_some()
                && let Some(setting) = settings.of(host).get(variable)
            {
                let name = inventory.host_name(host).to_owned();
                outsiders.push(Outsider {
                    name,
                    listed_at: inventory.listing(host, "all"),
                    labels: labels_of(&setting),
                });
            }
        }
        outsiders
    }

    /// Reports hosts that must run pods, and will be no node.
    pub fn check_membership(&self, settings: Settings) {
        let outside = |group: &str, nodes: &IndexSet<HostId>| -> Vec<HostId> {
            settings.inventory().hosts_in(group).difference(nodes).copied().collect()
        };
        for rule in settings.profile.node_hosts.iter().filter(|rule| settings.holds(&rule.when)) {
            report_missing(settings, &outside(&rule.group, &self.nodes), &rule.group, "nodes", &rule.why);
        }
        if settings.behaves("new-masters-must-be-new-nodes") {
            let why = "the playbook would stop at: Each host in new_masters must also appear in new_nodes";
            report_missing(settings, &outside("new_masters", &self.new_nodes), "new_masters", "new_nodes", why);
        }
    }
}

/// Reports `hosts`, which are in `group`, for not being in `nodes_group` too.
pub fn report_missing(settings: Settings, hosts: &[HostId], group: &str, nodes_group: &str, why: &str) {
    let inventory = settings.inventory();
    if hosts.is_empty() {
        return;
    }
    let names = listed(hosts.iter().map(|&host| inventory.host_name(host)), 4);
    let (verb, pronoun) = (agree(hosts.len(), "is", "are"), agree(hosts.len(), "it", "them"));
    let place = |&host: &HostId| Some(Place::new(inventory.listing(host, group)?, format!("not in [{nodes_group}]")));
    let finding =
        Finding::error(Rule::HostNotANode, format!("{names} {verb} in [{group}], but not in [{nodes_group}]"))
            .places(hosts.iter().filter_map(place))
            .concerning(Subject::Group(group.into()))
            .note(why)
            .help(format!("list {pronoun} in [{nodes_group}] too, under the same name"));
    settings.report(finding);
}
