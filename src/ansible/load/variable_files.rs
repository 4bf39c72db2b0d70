//! Reads the variables that are not in the inventory itself: `group_vars`, `host_vars` and `-e`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use indexmap::IndexSet;

use super::{Loader, vault_header};
use crate::ansible::graph::{ALL, GroupId, HostId, VarsFolder};
use crate::ansible::variables::{Definition, Variables};
use crate::ansible::{Quirk, extra, folder};
use crate::source::{Failure, FileId, FileKind, PathKind, Problem, Refusal, SourceFile, Span, yaml};

impl Loader<'_> {
    pub fn read_vars_folder(&mut self, folder: &Path) -> Result<(), Problem> {
        let groups = self.read_group_vars(&folder.join("group_vars"))?;
        let hosts = self.read_host_vars(&folder.join("host_vars"))?;
        self.inventory.folders.push(VarsFolder { path: folder.to_owned(), groups, hosts });
        Ok(())
    }

    fn read_group_vars(&mut self, group_vars: &Path) -> Result<HashMap<GroupId, Variables>, Problem> {
        let mut by_group = HashMap::default();
        if folder::kind_of(&self.sources.disk, group_vars)? != Some(PathKind::Folder) {
            return Ok(by_group);
        }
        let inventory = &self.inventory;
        let groups_of = |host| std::iter::once(ALL).chain(inventory.groups_of(host).iter().copied());
        let with_hosts: HashSet<_> = inventory.hosts().flat_map(groups_of).collect();
        let wanted: IndexSet<_> = inventory.hosts().chain(inventory.stand_in()).flat_map(groups_of).collect();
        for group in wanted {
            let paths = folder::variable_files(&self.sources.disk, group_vars, self.inventory.group_name(group))?;
            match self.read_variable_files(&paths) {
                Ok(variables) => {
                    by_group.insert(group, variables);
                }
                Err(problem) if with_hosts.contains(&group) => return Err(problem),
                // Ansible never opens the files of a group without hosts.
                Err(_) => {}
            }
        }
        Ok(by_group)
    }

    fn read_host_vars(&mut self, host_vars: &Path) -> Result<HashMap<HostId, Variables>, Problem> {
        let mut by_host = HashMap::default();
        if folder::kind_of(&self.sources.disk, host_vars)? != Some(PathKind::Folder) {
            return Ok(by_host);
        }
        let hosts: Vec<_> = self.inventory.hosts().collect();
        for host in hosts {
            let paths = folder::variable_files(&self.sources.disk, host_vars, self.inventory.host_name(host))?;
            by_host.insert(host, self.read_variable_files(&paths)?);
        }
        Ok(by_host)
    }

    pub fn read_variable_files(&mut self, paths: &[PathBuf]) -> Result<Variables, Problem> {
        let mut variables = Variables::default();
        for path in paths {
            let file = self.sources.read(path)?;
            self.add_variables(file, &mut variables)?;
        }
        Ok(variables)
    }

    fn add_variables(&mut self, file: FileId, variables: &mut Variables) -> Result<(), Problem> {
        self.inventory.variable_files.extend(self.sources[file].disk_id());
        match self.definitions_in(file)? {
            Some(definitions) => variables.extend(definitions),
            None => {
                let header = vault_header(file);
                self.inventory.quirks.push(Quirk::LockedVariables(header));
                variables.locked = Some(header);
            }
        }
        Ok(())
    }

    /// None if the file is vaulted, and no password opens it.
    pub fn definitions_in(&mut self, file: FileId) -> Result<Option<Vec<Definition>>, Problem> {
        let Some(file) = self.readable(file)? else { return Ok(None) };
        let document = yaml::parse(self.sources, file)?;
        match document.as_map() {
            Some(map) => Ok(Some(Definition::each_in(map).collect())),
            None if !document.is_truthy() => Ok(Some(Vec::new())),
            None => {
                let span = document.span.map_or(Span::point(file, 0), Span::start);
                let message = format!("a file of variables must hold a mapping, not {}", document.type_name());
                let refusal = Refusal::new(span, message);
                Err(refusal.help("it is YAML whatever its name: write `name: value`, not name=value").into())
            }
        }
    }

    pub fn read_extra_variables(&mut self, flag: &str) -> Result<(), Problem> {
        let mut extra = std::mem::take(&mut self.inventory.extra);
        let outcome = self.add_extra_variables(flag, &mut extra);
        self.inventory.extra = extra;
        outcome
    }

    fn add_extra_variables(&mut self, flag: &str, extra: &mut Variables) -> Result<(), Problem> {
        if let Some(path) = flag.strip_prefix('@') {
            let file = self.sources.read(Path::new(path))?;
            return self.add_variables(file, extra);
        }
        let file = self.sources.add(SourceFile::new("-e", flag.as_bytes(), FileKind::Flag));
        if !flag.starts_with(['{', '[']) {
            extra.extend(extra::assignments(flag, file)?);
            return Ok(());
        }
        self.add_variables(file, extra).map_err(|problem| match problem {
            Problem::Refused(refusal) => Failure::at(refusal.span, refusal.message).into(),
            failure => failure,
        })
    }
}
