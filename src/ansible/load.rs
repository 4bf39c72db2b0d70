//! From paths and flags to an inventory: which reader gets which file.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::graph::{ALL, Inventory, VarsFolder};
use super::variables::{Definition, Variables};
use super::vault::{
    Locked, Vault, {self},
};
use super::{AnsibleConfig, Quirk, extra, folder, ini, listing, play, tree};
use crate::source::{Failure, FileId, FileKind, PathKind, Problem, Refusal, SourceFile, Sources, Span, Unknown, yaml};

/// One `-i`.
#[derive(Clone, Debug)]
pub struct Input {
    pub path: PathBuf,
    /// Set if the file has been read already: a pipe gives its text only once.
    pub file: Option<FileId>,
}

impl From<PathBuf> for Input {
    fn from(path: PathBuf) -> Self {
        Self { path, file: None }
    }
}

pub struct Options<'a> {
    pub config: &'a AnsibleConfig,
    pub vault: &'a Vault,
    pub extra_variables: &'a [String],
    /// Groups whose variables are wanted even if they have no hosts.
    pub stand_in_groups: &'a [String],
}

pub fn load(sources: &mut Sources, inputs: &[Input], options: &Options) -> Result<Inventory, Problem> {
    let mut inputs = inputs.to_vec();
    if let [Input { path, file: file @ None }] = &mut inputs[..]
        && path == Path::new("-")
    {
        let piped = sources.disk.read(path)?;
        if play::is_play(&piped.text) {
            return play::load(sources, &piped.text, options);
        }
        *file = Some(sources.add(piped));
    }
    let mut loader = Loader::new(sources, options);
    loader.read_inputs(&inputs)?;
    loader.settle_groups();
    let beside = |input: &Input| match &input.path {
        path if path == Path::new("-") => None,
        path if loader.sources.disk.is_folder(path) => Some(path.clone()),
        path => path.parent().map(Path::to_owned),
    };
    for folder in inputs.iter().filter_map(beside).collect::<IndexSet<_>>() {
        loader.read_vars_folder(&folder)?;
    }
    for flag in options.extra_variables {
        loader.read_extra_variables(flag)?;
    }
    loader.inventory.index_definitions();
    Ok(loader.inventory)
}

pub(super) struct Loader<'a> {
    pub sources: &'a mut Sources,
    pub options: &'a Options<'a>,
    pub inventory: Inventory,
}

impl<'a> Loader<'a> {
    pub fn new(sources: &'a mut Sources, options: &'a Options<'a>) -> Self {
        let mut inventory = Inventory::default();
        inventory.merges_mappings = options.config.merges_mappings;
        inventory.drops_stray_settings = !options.stand_in_groups.is_empty();
        Self { sources, options, inventory }
    }

    /// Once every host is known.
    pub fn settle_groups(&mut self) {
        if !self.options.stand_in_groups.is_empty() {
            self.inventory.add_stand_in(self.options.stand_in_groups);
        }
        self.inventory.rank_groups();
    }

    /// Like Ansible, goes on past a broken file if any other parses, and keeps what it defined.
    fn read_inputs(&mut self, inputs: &[Input]) -> Result<(), Problem> {
        let (mut broken, mut any_parsed) = (Vec::new(), false);
        for input in inputs {
            let named = !self.sources.disk.is_folder(&input.path);
            let paths = if named {
                vec![input.path.clone()]
            } else {
                folder::inventory_files(&self.sources.disk, &input.path, &self.options.config.ignored_endings)?
            };
            if paths.is_empty() {
                let why = Unknown::new(
                    format!("Ansible reads no file in {}: it skips those ending in .ini", input.path.display()),
                    None,
                );
                self.inventory
                    .quirks
                    .extend((inputs.len() == 1).then(|| Quirk::UnreadSource(why.remedy("name the file itself"))));
            }
            for path in paths {
                let file = input.file.map_or_else(|| self.sources.read(&path), Ok)?;
                match self.read_inventory(&path, file) {
                    Ok(()) => any_parsed = true,
                    Err(Problem::Refused(refusal)) => broken.push((refusal, named)),
                    Err(failure) => return Err(failure),
                }
            }
        }
        if !any_parsed && !broken.is_empty() {
            return Err(broken.swap_remove(0).0.into());
        }
        self.inventory.quirks.extend(broken.into_iter().map(|(refusal, named)| Quirk::BrokenSource { refusal, named }));
        Ok(())
    }

    pub fn read_inventory(&mut self, path: &Path, file: FileId) -> Result<(), Problem> {
        let source = &self.sources[file];
        if play::is_play(&source.text) {
            return Err(Failure::new("a running play's inventory is read only from a lone `-i -`").into());
        }
        if source.text.starts_with("#!") || (source.text.contains('\0') && self.sources.disk.is_executable(path)) {
            self.leave_unread(file, "is a program, which nodefit never runs");
            return Ok(());
        }
        let Some(file) = self.readable(file)? else {
            let reason = format!("{} is vaulted", self.sources[file].name);
            let unknown = Unknown::new(reason, Some(vault_header(file))).remedy(self.options.vault.remedy());
            self.inventory.quirks.push(Quirk::UnreadSource(unknown));
            return Ok(());
        };
        let text = &self.sources[file].text;
        let has_sections = ini::significant_lines(text).any(|line| ini::header(line).is_some());
        let starts_as_ini = ini::significant_lines(text).next().is_some_and(|line| line.starts_with('['));
        let as_yaml = (folder::may_be_yaml(path) && !starts_as_ini).then(|| self.read_yaml_inventory(file));
        match as_yaml {
            Some(Ok(true)) => Ok(()),
            // Both readers refuse it: the one for the format that it is written in explains why.
            Some(Err(problem)) if !has_sections => ini::read(&mut self.inventory, self.sources, file).or(Err(problem)),
            _ => ini::read(&mut self.inventory, self.sources, file),
        }
    }

    /// False if the file is YAML, but not a mapping.
    fn read_yaml_inventory(&mut self, file: FileId) -> Result<bool, Problem> {
        let document = yaml::parse(self.sources, file)?;
        let whole = Span::point(file, 0);
        match document.as_map() {
            Some(map) if map.get("plugin").is_some_and(|plugin| plugin.as_str().is_some()) => {
                self.leave_unread(file, "asks a plugin for its hosts");
            }
            Some(map) if listing::is_listing(map) => listing::read(&mut self.inventory, map, whole)?,
            Some(map) if !map.is_empty() => tree::read(&mut self.inventory, map, whole)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn leave_unread(&mut self, file: FileId, why: &str) {
        let unknown = Unknown::new(format!("{} {why}", self.sources[file].name), None).remedy(super::CHECK_THE_LISTING);
        self.inventory.quirks.push(Quirk::UnreadSource(unknown));
    }

    /// The file, or its plain text if it is vaulted; None without a password.
    fn readable(&mut self, file: FileId) -> Result<Option<FileId>, Problem> {
        let (source, start) = (&self.sources[file], Span::point(file, 0));
        if source.encoding != encoding_rs::UTF_8 {
            let message = format!("the file is saved as {}, and Ansible reads only UTF-8", source.encoding.name());
            return Err(Refusal::new(start, message).help("save it as UTF-8 without a byte-order mark").into());
        }
        if !vault::is_vaulted(&source.text) {
            return Ok(Some(file));
        }
        match self.options.vault.open(&source.text) {
            Ok(plain) => Ok(Some(self.sources.add(SourceFile::new(source.name.clone(), &plain, FileKind::Decrypted)))),
            Err(Locked::NoPassword) => Ok(None),
            Err(Locked::WrongPassword) => Err(Failure::at(start, "the vault password does not open this file").into()),
            Err(Locked::Damaged) => Err(Refusal::new(start, "this vaulted file is damaged").into()),
        }
    }

    pub fn read_vars_folder(&mut self, folder: &Path) -> Result<(), Problem> {
        let mut found = VarsFolder { path: folder.to_owned(), ..VarsFolder::default() };
        let (group_vars, host_vars) = (folder.join("group_vars"), folder.join("host_vars"));
        let hosts: Vec<_> = self.inventory.hosts().collect();
        if folder::kind_of(&self.sources.disk, &group_vars)? == Some(PathKind::Folder) {
            let groups_of = |host| std::iter::once(ALL).chain(self.inventory.groups_of(host).iter().copied());
            let used: HashSet<_> = hosts.iter().flat_map(|&host| groups_of(host)).collect();
            let wanted: IndexSet<_> =
                hosts.iter().copied().chain(self.inventory.stand_in()).flat_map(groups_of).collect();
            for group in wanted {
                let paths = folder::variable_files(&self.sources.disk, &group_vars, self.inventory.group_name(group))?;
                match self.read_variable_files(&paths) {
                    // Ansible never opens the files of a group without hosts.
                    Err(_) if !used.contains(&group) => {}
                    variables => _ = found.groups.insert(group, variables?),
                }
            }
        }
        if folder::kind_of(&self.sources.disk, &host_vars)? == Some(PathKind::Folder) {
            for host in hosts {
                let paths = folder::variable_files(&self.sources.disk, &host_vars, self.inventory.host_name(host))?;
                found.hosts.insert(host, self.read_variable_files(&paths)?);
            }
        }
        self.inventory.folders.push(found);
        Ok(())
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

    /// None if the file is vaulted, and there is no password.
    pub fn definitions_in(&mut self, file: FileId) -> Result<Option<Vec<Definition>>, Problem> {
        let Some(file) = self.readable(file)? else { return Ok(None) };
        let document = yaml::parse(self.sources, file)?;
        match document.as_map() {
            Some(map) => Ok(Some(Definition::each_in(map).collect())),
            None if !document.is_truthy() => Ok(Some(Vec::new())),
            None => {
                let span = document.span.map_or(Span::point(file, 0), Span::start);
                let refusal = Refusal::new(
                    span,
                    format!("a file of variables must hold a mapping, not {}", document.type_name()),
                );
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

fn vault_header(file: FileId) -> Span {
    Span::new(file, 0.."$ANSIBLE_VAULT".len())
}
