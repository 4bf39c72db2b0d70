//! Groups that a playbook makes with `group_by`, whose files in `group_vars` apply from then on.

use std::collections::hash_map::Entry;

use super::variable_files;
use crate::ansible::load::Loader;
use crate::ansible::pattern::Hosts;
use crate::ansible::{Inventory, Options};
use crate::source::{Problem, Sources};

impl Inventory {
    /// Makes each named group from the hosts of its parts, in turn. `options` are those that loaded the inventory.
    pub fn make_groups(
        &mut self,
        sources: &mut Sources,
        options: &Options,
        made: &[(String, Vec<String>)],
    ) -> Result<(), Problem> {
        let mut has_changed = false;
        for (name, parts) in made {
            if self.add_hosts_of(parts, name)? {
                has_changed = true;
                self.read_group_files(sources, options, name)?;
            }
        }
        if has_changed {
            self.rank_groups();
            self.drop_outranked_corrections();
            self.index_definitions();
        }
        Ok(())
    }

    /// Puts the hosts of the `parts` in the group `name`. Returns whether any is new to it.
    fn add_hosts_of(&mut self, parts: &[String], name: &str) -> Result<bool, Problem> {
        let mut members = self.hosts_in(name);
        let count_before = members.len();
        for part in parts {
            let Some(declared_at) = self.group_span(part) else { continue };
            for host in self.hosts_in(part) {
                if !members.insert(host) {
                    continue;
                }
                let group = self.add_group(name, declared_at);
                let listed_at = self.listing(host, part).unwrap_or(declared_at);
                self.add_hosts(group, &Hosts::one(self.host_name(host).to_owned()), listed_at, &[])?;
            }
        }
        Ok(members.len() > count_before)
    }

    fn read_group_files(&mut self, sources: &mut Sources, options: &Options, name: &str) -> Result<(), Problem> {
        let Some(group) = self.group_id(name) else { return Ok(()) };
        for folder in &mut self.folders {
            if let Entry::Vacant(variables) = folder.groups.entry(group) {
                let paths = variable_files(&sources.disk, &folder.path.join("group_vars"), name)?;
                let mut loader = Loader::new(sources, options);
                variables.insert(loader.read_variable_files(&paths)?);
                self.variable_files.extend(loader.inventory.variable_files);
                self.quirks.extend(loader.inventory.quirks);
            }
        }
        Ok(())
    }

    /// Whether the inventory's own files have the group.
    pub fn declares(&self, name: &str) -> bool {
        let Some(span) = self.group_span(name) else { return false };
        // A made group borrows the span of its first part, which comes before it.
        self.group_names().find(|other| self.group_span(other) == Some(span)) == Some(name)
    }
}
