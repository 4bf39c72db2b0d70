//! Groups that a playbook makes with `group_by`, whose files in `group_vars` apply from then on.

use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::variable_files;
use crate::inventory::load::Loader;
use crate::inventory::pattern::Hosts;
use crate::inventory::variables::Variables;
use crate::inventory::{Input, Inventory, Options};
use crate::source::{FileKind, Problem, SourceFile, Sources};

impl Inventory {
    /// Puts the hosts of some groups in another, for each pair in turn. The inputs and options are those of the load.
    pub fn make_groups(
        &mut self,
        sources: &mut Sources,
        (inputs, options): (&[Input], &Options),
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
                self.read_group_files(sources, (inputs, options), name)?;
            }
        }
        if has_changed {
            self.rank_groups();
            self.index_definitions();
        }
        Ok(())
    }

    fn read_group_files(
        &mut self,
        sources: &mut Sources,
        (inputs, options): (&[Input], &Options),
        name: &str,
    ) -> Result<(), Problem> {
        let Some(group) = self.group_id(name) else { return Ok(()) };
        for (folder, known) in self.vars_folders(sources, inputs).into_iter().zip(&mut self.folders) {
            if let Entry::Vacant(variables) = known.groups.entry(group) {
                let (mut loader, mut definitions) = (Loader::new(sources, options), Variables::default());
                for path in variable_files(&folder.join("group_vars"), name)? {
                    let file = loader.sources.add(SourceFile::read(&path)?);
                    definitions.extend(loader.definitions_in(file)?);
                }
                variables.insert(definitions);
                self.quirks.extend(loader.inventory.quirks);
            }
        }
        Ok(())
    }

    /// In the order in which they were read.
    fn vars_folders(&self, sources: &Sources, inputs: &[Input]) -> IndexSet<PathBuf> {
        let mut paths: Vec<_> =
            inputs.iter().map(|input| &*input.path).filter(|&path| path != Path::new("-")).collect();
        // A running play comes on standard input, and its groups have the places that its files give them.
        if paths.is_empty() {
            let files = self.group_names().filter_map(|name| Some(&sources[self.group_span(name)?.file]));
            paths.extend(files.filter(|file| file.kind != FileKind::Flag).map(|file| Path::new(&file.name)));
            paths.retain(|path| path.is_file());
        }
        paths
            .into_iter()
            .filter_map(|path| if path.is_dir() { Some(path) } else { path.parent() })
            .map(Path::to_owned)
            .collect()
    }

    /// Whether the inventory has the group itself. One that is made has the place of the first that it is made of.
    pub fn declares(&self, name: &str) -> bool {
        let is_first_there = |span| self.group_names().find(|other| self.group_span(other) == Some(span)) == Some(name);
        self.group_span(name).is_some_and(is_first_there)
    }
}
