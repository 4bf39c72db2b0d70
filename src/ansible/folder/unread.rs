//! Files in `group_vars` and `host_vars` that Ansible never opens, though they are written as variables.

use std::path::{Path, PathBuf};

use super::endings::{has_mistaken_ending, is_set_aside, without_ending};
use super::neighbours::Neighbours;
use super::{entries, files, may_be_yaml};
use crate::ansible::graph::Owner;
use crate::ansible::{Definition, Inventory, Options, ini, vault};
use crate::source::{Disk, FileId, Sources, Span, Value, spelling, yaml};

/// Each is parsed, and compared with every host's name.
const MOST_ENTRIES: usize = 200;
pub(super) const MOST_BYTES: u64 = 1 << 20;

/// An entry of `group_vars` or `host_vars`, or a file in one, that Ansible does not read.
#[derive(Clone, Debug)]
pub struct UnreadVariables {
    pub path: PathBuf,
    pub why: WhyUnread,
    /// The name of the group or host that it is filed under.
    pub name: String,
    /// The group or host that it is plainly meant for.
    pub meant: Option<Owner>,
    pub definitions: Vec<Definition>,
    /// Another inventory, or a playbook, may read it.
    pub may_serve_others: bool,
    /// The position of its folder among the inventory's.
    folder: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WhyUnread {
    NoSuchGroup,
    NoSuchHost,
    /// Of a name's folder and files, Ansible reads only the first, which is this.
    HiddenBy(PathBuf),
    Ending,
    /// The name of its folder just misses this one.
    Folder(&'static str),
}

/// A `group_vars` or a `host_vars`, or a folder whose name just misses one of those.
struct VarsDir {
    path: PathBuf,
    /// `group_vars` or `host_vars`.
    proper_name: &'static str,
    /// As in `UnreadVariables`.
    folder: usize,
}

impl VarsDir {
    fn is_of_groups(&self) -> bool {
        self.proper_name == "group_vars"
    }
}

impl Inventory {
    /// Fills `unread_variables`. Call it once the playbook's groups are made. Nothing that goes wrong here is a
    /// failure, since Ansible would not have met it.
    pub fn find_unread_variables(&mut self, sources: &mut Sources, options: &Options) {
        let mut found = Vec::new();
        for (position, folder) in self.folders.iter().enumerate() {
            let mut neighbours = None;
            for vars_dir in vars_dirs(&sources.disk, &folder.path, position) {
                // A linked folder is shared with inventories elsewhere, and so may a playbook's be.
                let is_shared = self.is_of_a_play || is_link(&sources.disk, &vars_dir.path);
                for entry in entries(&sources.disk, &vars_dir.path) {
                    if found.len() >= MOST_ENTRIES {
                        break;
                    }
                    for mut unread in self.unread_in(sources, &vars_dir, &entry) {
                        let neighbours = neighbours
                            .get_or_insert_with(|| Neighbours::in_folder(sources, options, &folder.path, self));
                        let is_ownerless = matches!(unread.why, WhyUnread::NoSuchGroup | WhyUnread::NoSuchHost);
                        let is_shared = is_shared || is_link(&sources.disk, &entry);
                        unread.may_serve_others = neighbours.includes(&unread.path)
                            || (is_ownerless && neighbours.may_have(&unread.name, vars_dir.is_of_groups()))
                            || (is_ownerless && is_shared && unread.meant.is_none());
                        found.push(unread);
                    }
                }
            }
        }
        self.unread_variables = found;
    }

    /// The inventory as it would be if Ansible read each of the files for that group or host.
    pub fn reading(&self, files: &[(&UnreadVariables, Owner)]) -> Self {
        let mut other = self.clone();
        for (unread, owner) in files {
            let folder = &mut other.folders[unread.folder];
            let variables = match *owner {
                Owner::Group(group) => folder.groups.entry(group).or_default(),
                Owner::Host(host) => folder.hosts.entry(host).or_default(),
            };
            variables.extend(unread.definitions.iter().cloned());
        }
        other.index_definitions();
        other
    }

    fn unread_in(&self, sources: &mut Sources, vars_dir: &VarsDir, entry: &Path) -> Vec<UnreadVariables> {
        let disk = &sources.disk;
        let Some((name, has_wrong_ending)) = self.filed_under(disk, vars_dir, entry) else { return Vec::new() };
        let owner = self.owner_called(name, vars_dir.is_of_groups());
        // Ansible opens no file of a group without hosts, and nothing is lost by that.
        let is_for_nobody = owner.is_some_and(|owner| self.hosts_of(owner).is_empty());
        if is_for_nobody || matches!(name, "localhost" | "127.0.0.1") {
            return Vec::new();
        }
        let mut paths = vec![entry.to_owned()];
        if disk.is_folder(entry) {
            paths = files(disk, entry, |name, is_folder| !is_folder || !name.contains('.')).unwrap_or_default();
            paths.retain(|path| (may_be_yaml(path) && !is_set_aside(path)) || has_mistaken_ending(path));
        }
        paths.retain(|path| disk.id(path).is_some_and(|id| !self.variable_files.contains(&id)));
        if paths.is_empty() {
            return Vec::new();
        }

        let why = if !vars_dir.path.ends_with(vars_dir.proper_name) {
            WhyUnread::Folder(vars_dir.proper_name)
        } else if owner.is_none() {
            if vars_dir.is_of_groups() { WhyUnread::NoSuchGroup } else { WhyUnread::NoSuchHost }
        } else {
            match first_entry(disk, &vars_dir.path, name) {
                Some(first) if first != entry && !has_wrong_ending => WhyUnread::HiddenBy(first),
                _ => WhyUnread::Ending,
            }
        };
        let meant = owner.or_else(|| self.likely_owner(name, vars_dir.is_of_groups()));
        let mut unread = |path: &Path, files: &[PathBuf]| UnreadVariables {
            path: path.to_owned(),
            why: why.clone(),
            name: name.to_owned(),
            meant,
            definitions: files.iter().flat_map(|file| definitions_in(sources, file)).collect(),
            may_serve_others: false,
            folder: vars_dir.folder,
        };
        if why != WhyUnread::Ending {
            return vec![unread(entry, &paths)];
        }
        paths.retain(|path| has_mistaken_ending(path));
        paths.iter().take(MOST_ENTRIES).map(|path| unread(path, std::slice::from_ref(path))).collect()
    }

    /// The name of the group or host in an entry's name, and whether Ansible passes over its ending. None if the entry
    /// is not meant to be read.
    fn filed_under<'a>(&self, disk: &Disk, vars_dir: &VarsDir, entry: &'a Path) -> Option<(&'a str, bool)> {
        let whole = entry.file_name()?.to_str()?;
        for name in [whole, without_ending(whole)] {
            if self.owner_called(name, vars_dir.is_of_groups()).is_some() {
                return Some((name, false));
            }
        }
        if is_set_aside(entry) {
            return None;
        }
        if has_mistaken_ending(entry) && disk.is_file(entry) {
            return Some((without_ending(entry.file_stem()?.to_str()?), true));
        }
        // A host's name has dots, and a group's has none.
        if vars_dir.is_of_groups() && !may_be_yaml(entry) { None } else { Some((without_ending(whole), false)) }
    }

    pub(super) fn owner_called(&self, name: &str, is_group: bool) -> Option<Owner> {
        if is_group { self.group_id(name).map(Owner::Group) } else { self.host_id(name).map(Owner::Host) }
    }

    /// The group or host that a name which is nobody's was likely meant as.
    fn likely_owner(&self, name: &str, is_group: bool) -> Option<Owner> {
        if let Some(of_other_kind) = self.owner_called(name, !is_group) {
            return Some(of_other_kind);
        }
        if is_group {
            let mut near = self.group_names().filter(|group| spelling::is_near(group, name));
            return self.owner_called(near.find(|group| !self.hosts_in(group).is_empty())?, true);
        }
        let mut alike = self.hosts().filter(|&host| {
            let own = self.host_name(host);
            let address = self.definitions(host, "ansible_host").next().and_then(|it| it.value.as_str());
            is_short_for(own, name)
                || is_short_for(name, own)
                || address == Some(name)
                || is_same_but_for_form(own, name)
        });
        match (alike.next(), alike.next()) {
            (Some(only), None) => Some(Owner::Host(only)),
            _ => None,
        }
    }
}

fn is_short_for(short: &str, long: &str) -> bool {
    long.split_once('.').is_some_and(|(first, _)| first.eq_ignore_ascii_case(short))
}

/// Hosts' names often differ by one letter on purpose, so only case and `-` against `_` count.
fn is_same_but_for_form(one: &str, other: &str) -> bool {
    one.len() == other.len() && spelling::is_slip(one, other, 0)
}

/// The folder's `group_vars` and `host_vars`, and those whose names just miss them.
fn vars_dirs(disk: &Disk, folder: &Path, position: usize) -> Vec<VarsDir> {
    let mut vars_dirs = Vec::new();
    for path in entries(disk, folder) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        for proper_name in super::VARS_FOLDERS {
            let is_slip =
                spelling::is_near(&name, proper_name) && !name.starts_with('_') && !name.ends_with(['_', '~']);
            if (name == proper_name || is_slip) && disk.is_folder(&path) {
                vars_dirs.push(VarsDir { path: path.clone(), proper_name, folder: position });
            }
        }
    }
    vars_dirs
}

fn is_link(disk: &Disk, path: &Path) -> bool {
    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return false };
    disk.resolve(path) != disk.resolve(folder).join(name)
}

/// The one entry that Ansible reads for a name.
fn first_entry(disk: &Disk, vars_dir: &Path, name: &str) -> Option<PathBuf> {
    super::ENDINGS.iter().map(|ending| vars_dir.join(format!("{name}{ending}"))).find(|path| disk.exists(path))
}

/// The definitions in a file that Ansible does not read. A vaulted file is left shut, and gives none.
fn definitions_in(sources: &mut Sources, path: &Path) -> Vec<Definition> {
    if sources.disk.size(path).is_none_or(|bytes| bytes > MOST_BYTES) {
        return Vec::new();
    }
    let Ok(file) = sources.read(path) else { return Vec::new() };
    if vault::is_vaulted(&sources[file].text) {
        return Vec::new();
    }
    let document = yaml::parse(sources, file);
    let mut definitions = match document.as_ref().ok().and_then(Value::as_map) {
        Some(map) => Definition::each_in(map).collect(),
        None => assignments(&sources[file].text, file),
    };
    // Names are printed, and in a broken file one may have run on into a password.
    definitions.retain(|it| it.name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_'));
    definitions
}

/// The `name=value` lines of a file that is written like a `:vars` section.
fn assignments(text: &str, file: FileId) -> Vec<Definition> {
    let mut definitions = Vec::new();
    for line in ini::significant_lines(text) {
        let Some((name, value)) = line.split_once('=') else { continue };
        let (name, value) = (name.trim(), value.trim());
        let value = Value::text(value, Span::of(file, text, value));
        definitions.push(Definition::new(name.into(), Span::of(file, text, name), value));
    }
    definitions
}
