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
        for rule in settings.profile.node_hosts.iter().filter(|rule| settings.holds(&rule.when)) {
            require(settings, &rule.group, (&self.nodes, "nodes"), &rule.why);
        }
        if settings.behaves("new-masters-must-be-new-nodes") {
            let why = "the playbook would stop at: Each host in new_masters must also appear in new_nodes";
            require(settings, "new_masters", (&self.new_nodes, "new_nodes"), why);
        }
    }
}

fn require(settings: Settings, group: &str, (nodes, nodes_group): (&IndexSet<HostId>, &str), why: &str) {
    let strays: Vec<_> = settings.inventory().hosts_in(group).difference(nodes).copied().collect();
    report_strays(settings, &strays, (group, nodes_group), why);
}

pub fn report_strays(settings: Settings, strays: &[HostId], (group, nodes_group): (&str, &str), why: &str) {
    let inventory = settings.inventory();
    if strays.is_empty() {
        return;
    }
    let names = listed(strays.iter().map(|&host| inventory.host_name(host)), 4);
    let (verb, pronoun) = (agree(strays.len(), "is", "are"), agree(strays.len(), "it", "them"));
    let place = |&host: &HostId| Some(Place::new(inventory.listing(host, group)?, format!("not in [{nodes_group}]")));
    let finding =
        Finding::error(Rule::HostNotANode, format!("{names} {verb} in [{group}], but not in [{nodes_group}]"))
            .places(strays.iter().filter_map(place))
            .concerning(Subject::Group(group.into()))
            .note(why)
            .help(format!("list {pronoun} in [{nodes_group}] too, under the same name"));
    settings.report(finding);
}
