//! The inventory of a running play. Ansible says what the hosts, groups and values are; the files, read again, say where.

mod document;
mod variables;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use document::Document;
use indexmap::IndexSet;

use super::load::Loader;
use super::pattern::Hosts;
use super::{Inventory, Options, Quirk, folder};
use crate::source::{Failure, FileKind, Problem, Refusal, SourceFile, Sources, Span};

pub fn is_play(text: &str) -> bool {
    document::format_of(text).is_some()
}

/// No span ever points into `text`, so no diagnostic can show it.
pub fn load(sources: &mut Sources, text: &str, options: &Options) -> Result<Inventory, Problem> {
    let document = Document::parse(text)?;
    let passwords = document.vault_passwords.iter().map(hex::decode).collect::<Result<_, _>>();
    options.vault.borrow(passwords.map_err(|_| Failure::new("the play's vault passwords arrived damaged"))?);
    let mut play = Play { loader: Loader::new(sources, options), document: &document, has_unread_file: false };
    play.loader.inventory.merges_mappings = document.merges_mappings;
    play.read_sources()?;
    play.regroup()?;
    play.loader.settle_groups();
    play.read_variable_files();
    play.correct_variables();
    let Loader { mut inventory, .. } = play.loader;
    // Ansible has read whatever could not be read here.
    inventory.quirks.retain(|quirk| !matches!(quirk, Quirk::UnreadSource(_) | Quirk::LockedVariables(_)));
    inventory.is_of_a_play = true;
    inventory.index_definitions();
    Ok(inventory)
}

struct Play<'a> {
    loader: Loader<'a>,
    document: &'a Document,
    /// Whether Ansible may have got values from a vaulted file that could not be read here.
    has_unread_file: bool,
}

impl Play<'_> {
    /// Ansible only warns of a source that it gives up on, and would go on to install what is left.
    fn read_sources(&mut self) -> Result<(), Refusal> {
        let disk = &self.loader.sources.disk;
        let files_of = |source: &PathBuf| match disk.is_folder(source) {
            true => folder::inventory_files(disk, source, &self.document.ignored_endings).unwrap_or_default(),
            // A list of hosts is no file, and a pipe gives its text only once.
            false => disk.is_file(source).then(|| source.clone()).into_iter().collect(),
        };
        let paths: Vec<_> = self.document.sources.iter().flat_map(files_of).collect();
        let mut broken: Vec<_> = paths.iter().filter_map(|path| Some((self.read_source(path)?, path))).collect();
        if !broken.is_empty() && broken.len() == paths.len() {
            return Err(broken.swap_remove(0).0);
        }
        let quirk = |(refusal, path)| Quirk::BrokenSource { refusal, named: self.document.sources.contains(path) };
        self.loader.inventory.quirks.extend(broken.into_iter().map(quirk));
        Ok(())
    }

    /// Why Ansible gave up on the file, if it did.
    fn read_source(&mut self, path: &Path) -> Option<Refusal> {
        let Ok(source) = self.loader.sources.disk.read(path) else {
            self.has_unread_file = true;
            return None;
        };
        let (is_vaulted, known_quirks) = (super::vault::is_vaulted(&source.text), self.loader.inventory.quirks.len());
        let file = self.loader.sources.add(source);
        let outcome = self.loader.read_inventory(path, file);
        let quirks = &self.loader.inventory.quirks;
        let is_left = quirks[known_quirks..].iter().any(|quirk| matches!(quirk, Quirk::UnreadSource(_)));
        self.has_unread_file |= is_vaulted && (is_left || outcome.is_err());
        let suits_ansible = self.document.parsed_sources.iter().any(|parsed| parsed == path)
            || path.extension().is_some_and(|ending| ending == "toml");
        match outcome {
            Err(Problem::Refused(refusal)) if !suits_ansible => Some(refusal),
            _ => None,
        }
    }

    /// Replaces the hosts and groups of the files with the play's, which keep the lines and variables of their namesakes.
    fn regroup(&mut self) -> Result<(), Problem> {
        let Loader { sources, inventory, .. } = &mut self.loader;
        let written = std::mem::take(inventory);
        let is_host = |name: &&String| !(written.drops_stray_settings && name.contains('='));
        let mut hosts: Vec<_> = self.document.hosts.iter().map(|host| &host.name).filter(is_host).collect();
        hosts.sort_by_key(|name| written.host_id(name).ok_or(()));
        hosts.into_iter().for_each(|name| _ = inventory.add_host(name));

        let mut places = HashMap::new();
        let mut place = |name: &str, span: Option<Span>| {
            span.unwrap_or_else(|| *places.entry(name.to_owned()).or_insert_with(|| unwritten(sources, PLAY, name)))
        };
        let mut groups: Vec<_> = self.document.groups.iter().collect();
        groups.sort_by_key(|group| written.group_id(&group.name).ok_or(()));
        for group in &groups {
            inventory.add_group(&group.name, place(&group.name, written.group_span(&group.name)));
        }
        for group in groups {
            let span = place(&group.name, written.group_span(&group.name));
            let id = inventory.add_group(&group.name, span);
            for child in &group.children {
                let child = inventory.add_group(child, span);
                inventory.add_child(id, child, span)?;
            }
            for name in group.hosts.iter().filter(is_host) {
                let span = place(name, written.host_id(name).and_then(|host| written.listing(host, &group.name)));
                inventory.add_hosts(id, &Hosts { names: vec![name.clone()], port: None }, span, &[])?;
            }
        }
        inventory.inherit(written);
        Ok(())
    }

    /// Ansible has accepted these files, so trouble with one costs only its line numbers.
    fn read_variable_files(&mut self) {
        let disk = self.loader.sources.disk.clone();
        let beside = |source: &PathBuf| match disk.is_folder(source) {
            true => Some(source.clone()),
            false => source.parent().filter(|_| disk.exists(source)).map(Path::to_owned),
        };
        let Document { sources, playbook_folder, extra_flags, .. } = self.document;
        let named = |folder: PathBuf| if folder == Path::new(".") { PathBuf::new() } else { folder };
        let folders = sources.iter().filter_map(beside).chain([playbook_folder.clone()]).map(named);
        // A folder that comes twice counts where it comes last.
        for folder in folders.rev().collect::<IndexSet<_>>().iter().rev() {
            self.has_unread_file |= self.loader.read_vars_folder(folder).is_err();
        }
        let can_be_read_again =
            |flag: &&String| flag.strip_prefix('@').is_none_or(|path| disk.is_file(Path::new(path)));
        for flag in extra_flags.iter().filter(can_be_read_again) {
            _ = self.loader.read_extra_variables(flag);
        }
    }
}

const PLAY: &str = "the running play";

/// A place for what no file holds, which shows only its name.
fn unwritten(sources: &mut Sources, origin: &str, name: &str) -> Span {
    let file = sources.add(SourceFile::new(origin, name.as_bytes(), FileKind::Flag));
    Span::new(file, 0..sources[file].text.len())
}
