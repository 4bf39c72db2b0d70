//! Loads an inventory from paths and flags, and picks the reader for each file.

mod variable_files;

use std::path::{Path, PathBuf};

use super::vault::{self, Locked, Vault};
use super::{AnsibleConfig, Inventory, Quirk, RunningPlay, folder, ini, listing, play, tree};
use crate::source::{Failure, FileId, FileKind, Problem, Refusal, SourceFile, Sources, Span, Unknown, yaml};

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
    pub playbook_dir: Option<&'a Path>,
    /// If there is one, it stands for the inputs.
    pub play: Option<&'a RunningPlay>,
    /// Groups whose variables are wanted even if they have no hosts.
    pub stand_in_groups: &'a [String],
}

pub fn load(sources: &mut Sources, inputs: &[Input], options: &Options) -> Result<Inventory, Problem> {
    if let Some(folder) = options.playbook_dir
        && !sources.disk.is_folder(&Path::new(".").join(folder))
    {
        return Err(Failure::new(format!(
            "{} is not a folder: name the one that holds the playbook",
            folder.display()
        ))
        .into());
    }
    if let Some(play) = options.play {
        return play::load(sources, play, options);
    }
    let mut loader = Loader::new(sources, options);
    loader.read_inputs(inputs)?;
    loader.settle_groups();
    let paths = inputs.iter().map(|input| &input.path);
    for folder in folder::vars_folders(&loader.sources.disk, paths, options.playbook_dir) {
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

    /// Call this once every host is known.
    pub fn settle_groups(&mut self) {
        if !self.options.stand_in_groups.is_empty() {
            self.inventory.add_stand_in(self.options.stand_in_groups);
        }
        self.inventory.rank_groups();
    }

    /// Like Ansible, keeps what a broken file defined before its fault.
    fn read_inputs(&mut self, inputs: &[Input]) -> Result<(), Problem> {
        let mut broken = Vec::new();
        let mut any_parsed = false;
        for input in inputs {
            let named = !self.sources.disk.is_folder(&input.path);
            let paths = if named { vec![input.path.clone()] } else { self.files_in(&input.path, inputs.len() == 1)? };
            for path in paths {
                let file = match input.file {
                    Some(file) => file,
                    None => self.sources.read(&path)?,
                };
                match self.read_inventory(&path, file) {
                    Ok(()) => any_parsed = true,
                    Err(Problem::Refused(refusal)) => broken.push((refusal, named)),
                    Err(failure) => return Err(failure),
                }
            }
        }
        Ok(self.allow_broken_sources(broken, any_parsed)?)
    }

    /// Like Ansible, goes on past broken files if any other parses. Each comes with whether the user named it.
    pub fn allow_broken_sources(&mut self, broken: Vec<(Refusal, bool)>, any_parsed: bool) -> Result<(), Refusal> {
        for (refusal, named) in broken {
            if !any_parsed {
                return Err(refusal);
            }
            self.inventory.quirks.push(Quirk::BrokenSource { refusal, named });
        }
        Ok(())
    }

    /// The files of a folder that are to be read. Those that Ansible skips become quirks.
    fn files_in(&mut self, folder: &Path, is_only_input: bool) -> Result<Vec<PathBuf>, Failure> {
        let files = folder::inventory_files(&self.sources.disk, folder, &self.options.config.ignored)?;
        if files.to_read.is_empty() && is_only_input {
            let reason = format!("Ansible reads no file in {}", folder.display());
            let unknown = if files.skipped.is_empty() {
                Unknown::new(reason, None).remedy("name the inventory's file or folder")
            } else {
                Unknown::new(reason + ": it skips those ending in .ini", None).remedy("name the file itself")
            };
            self.inventory.quirks.push(Quirk::UnreadSource(unknown));
            return Ok(Vec::new());
        }
        for path in &files.skipped {
            // Ansible never opens the file, so it is no failure if that cannot be done.
            let Ok(file) = self.sources.read(path) else { continue };
            let text = &self.sources[file].text;
            let Some(header) = ini::significant_lines(text).find_map(ini::header) else { continue };
            let message = format!("Ansible skips {}, as it does every .ini file in a folder", path.display());
            let refusal = Refusal::new(Span::of(file, text, header.group), message)
                .help("name the file itself with -i, or take `.ini` off its name");
            self.inventory.quirks.push(Quirk::SkippedSource { refusal, is_read_here: files.to_read.contains(path) });
        }
        Ok(files.to_read)
    }

    pub fn read_inventory(&mut self, path: &Path, file: FileId) -> Result<(), Problem> {
        let source = &self.sources[file];
        if RunningPlay::is_in(&source.text) {
            return Err(Failure::new("a running play's inventory is read only by a check, from a lone `-i -`").into());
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
        self.read_yaml_or_ini(path, file)
    }

    fn read_yaml_or_ini(&mut self, path: &Path, file: FileId) -> Result<(), Problem> {
        let text = &self.sources[file].text;
        let starts_as_ini = ini::significant_lines(text).next().is_some_and(|line| line.starts_with('['));
        if starts_as_ini || !folder::may_be_yaml(path) {
            return ini::read(&mut self.inventory, self.sources, file);
        }
        let has_sections = ini::significant_lines(text).any(|line| ini::header(line).is_some());
        let yaml_problem = match self.read_yaml_inventory(file) {
            Ok(true) => return Ok(()),
            Ok(false) => None,
            Err(problem) => Some(problem),
        };
        let Err(ini_problem) = ini::read(&mut self.inventory, self.sources, file) else { return Ok(()) };
        // If both readers refuse the file, the one for the format that it is written in explains why.
        match yaml_problem {
            Some(problem) if !has_sections => Err(problem),
            _ => Err(ini_problem),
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

    /// The file, or its plain text if it is vaulted; None if no password opens it.
    fn readable(&mut self, file: FileId) -> Result<Option<FileId>, Problem> {
        let source = &self.sources[file];
        let start = Span::point(file, 0);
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
            Err(Locked::WrongPassword) => {
                self.options.vault.record_locked(start);
                Ok(None)
            }
            Err(Locked::Damaged) => Err(Refusal::new(start, "this vaulted file is damaged").into()),
        }
    }
}

fn vault_header(file: FileId) -> Span {
    Span::new(file, 0.."$ANSIBLE_VAULT".len())
}
