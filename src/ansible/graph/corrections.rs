//! Where a running play differs from the files that its inventory was read from.

use super::{ALL, HostId, Inventory};
use crate::ansible::variables::{Definition, Variables};

/// A variable on which a running play differs from the files.
#[derive(Clone, Debug)]
pub(in crate::ansible) struct Correction {
    /// None if the play does not have the variable.
    pub definition: Option<Definition>,
    /// Whether it comes from a group in the inventory, which any file in `group_vars` outranks.
    pub is_of_group: bool,
}

impl Inventory {
    /// Takes over the settings of another inventory, and the variables of the hosts and groups that both have.
    pub(in crate::ansible) fn inherit(&mut self, other: Self) {
        for (name, group) in other.groups {
            if let Some(own) = self.groups.get_mut(&name) {
                own.variables = group.variables;
                own.priority = group.priority;
            }
        }
        for (name, host) in other.hosts {
            if let Some(own) = self.hosts.get_mut(&name) {
                own.variables = host.variables;
            }
        }
        self.merges_mappings = other.merges_mappings;
        self.drops_stray_settings = other.drops_stray_settings;
        self.quirks = other.quirks;
    }

    /// Sets a host's variable, or unsets it, whatever else defines it.
    pub(in crate::ansible) fn correct(&mut self, host: HostId, name: &str, correction: Correction) {
        self.hosts[host.0].corrections.insert(name.into(), correction);
    }

    /// Drops the corrections from a source's groups that a file in `group_vars` outranks. Ansible had not read the
    /// file: the play had yet to make its group, or is not beside it.
    pub(in crate::ansible) fn drop_outranked_corrections(&mut self) {
        for host in self.hosts.values_mut().filter(|host| !host.corrections.is_empty()) {
            let groups = || host.groups.iter().chain([&ALL]);
            let files: Vec<_> =
                self.folders.iter().flat_map(|folder| groups().filter_map(|group| folder.groups.get(group))).collect();
            host.corrections.retain(|name, correction| {
                let is_outranked = correction.is_of_group && files.iter().any(|variables| variables.defines(name));
                !is_outranked
            });
        }
    }

    /// Drops the corrections of variables that a target's `-e` sets, unless the play's `own` extra variables set them
    /// too.
    pub(in crate::ansible) fn drop_corrections_under_extra(&mut self, own: &Variables) {
        for host in self.hosts.values_mut() {
            host.corrections.retain(|name, _| own.defines(name) || !self.extra.defines(name));
        }
    }
}
