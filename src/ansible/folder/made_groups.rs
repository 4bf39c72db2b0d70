//! Groups that a playbook makes with `group_by`, whose files in `group_vars` apply from then on.

use std::collections::hash_map::Entry;

use super::variable_files;
use crate::ansible::load::Loader;
use crate::ansible::pattern::Hosts;
use crate::ansible::{Inventory, Options};
use crate::source::{Problem, Sources};

impl Inventory {
    /// Puts the hosts of some groups in another, for each pair in turn. The options are those of the load.
    pub fn make_groups(
        &mut self,
        sources: &mut Sources,
        options: &Options,
        made: &[(String, Vec<String>)],
    ) -> Result<(), Problem> {
        let mut has_changed = false;
        for (name, parts) in made {
            let mut members = self.hosts_in(name);
            let before = members.len();
            for part in parts {
                let Some(declared_at) = self.group_span(part) else { continue };
                for host in self.hosts_in(part).into_iter().filter(|&host| members.insert(host)) {
                    let (group, listing) = (self.add_group(name, declared_at), self.listing(host, part));
                    let hosts = Hosts { names: vec![self.host_name(host).to_owned()], port: None };
                    self.add_hosts(group, &hosts, listing.unwrap_or(declared_at), &[])?;
                }
            }
            if members.len() > before {
                has_changed = true;
                self.read_group_files(sources, options, name)?;
                self.drop_outranked_corrections(name);
            }
        }
        if has_changed {
            self.rank_groups();
            self.index_definitions();
        }
        Ok(())
    }

    fn read_group_files(&mut self, sources: &mut Sources, options: &Options, name: &str) -> Result<(), Problem> {
        let Some(group) = self.group_id(name) else { return Ok(()) };
        for known in &mut self.folders {
            if let Entry::Vacant(variables) = known.groups.entry(group) {
                let paths = variable_files(&sources.disk, &known.path.join("group_vars"), name)?;
                let mut loader = Loader::new(sources, options);
                variables.insert(loader.read_variable_files(&paths)?);
                self.quirks.extend(loader.inventory.quirks);
            }
        }
        Ok(())
    }

    /// Whether the inventory has the group itself. One that is made has the place of the first that it is made of.
    pub fn declares(&self, name: &str) -> bool {
        let is_first_there = |span| self.group_names().find(|other| self.group_span(other) == Some(span)) == Some(name);
        self.group_span(name).is_some_and(is_first_there)
    }
}
