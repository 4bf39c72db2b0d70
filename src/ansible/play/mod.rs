//! The inventory of a running play. Ansible says what the hosts, groups and values are; the files, read again,
//! say where they are written.

mod document;
mod variables;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub use document::RunningPlay;
use regex_lite::Regex;

use super::config::IgnoredNames;
use super::load::Loader;
use super::pattern::Hosts;
use super::{Inventory, Options, Quirk, folder};
use crate::source::{FileKind, Problem, Refusal, SourceFile, Sources, Span};

/// No span ever points into the text that the play came as, so no diagnostic can show that.
pub fn load(sources: &mut Sources, document: &RunningPlay, options: &Options) -> Result<Inventory, Problem> {
    let mut play = Play { loader: Loader::new(sources, options), document, has_unread_file: false };
    play.loader.inventory.merges_mappings = document.merges_mappings;
    play.read_sources()?;
    play.regroup()?;
    play.loader.settle_groups();
    play.read_variable_files();
    play.correct_variables();
    // Ansible has read whatever could not be read here.
    play.loader.inventory.quirks.retain(|quirk| !matches!(quirk, Quirk::UnreadSource(_) | Quirk::LockedVariables(_)));
    play.add_variables_of_the_install()?;
    let mut inventory = play.loader.inventory;
    inventory.is_of_a_play = true;
    inventory.index_definitions();
    Ok(inventory)
}

struct Play<'a> {
    loader: Loader<'a>,
    document: &'a RunningPlay,
    /// Whether Ansible may have got values from a vaulted file that could not be read here.
    has_unread_file: bool,
}

impl Play<'_> {
    /// Ansible only warns of a source that it gives up on, and would go on to install what is left.
    fn read_sources(&mut self) -> Result<(), Refusal> {
        let paths = self.source_files();
        let mut broken = Vec::new();
        for path in &paths {
            if let Some(refusal) = self.read_source(path) {
                broken.push((refusal, self.document.sources.contains(path)));
            }
        }
        let any_parsed = broken.len() < paths.len();
        self.loader.allow_broken_sources(broken, any_parsed)
    }

    /// The files that can be read again. A list of hosts is no file, and a pipe gives its text only once.
    fn source_files(&self) -> Vec<PathBuf> {
        let disk = &self.loader.sources.disk;
        let ignored = IgnoredNames {
            endings: self.document.ignored_endings.clone(),
            patterns: self.document.ignored_patterns.iter().flat_map(|pattern| Regex::new(pattern)).collect(),
        };
        let mut paths = Vec::new();
        for source in &self.document.sources {
            if disk.is_folder(source) {
                let files = folder::inventory_files(disk, source, &ignored);
                paths.extend(files.unwrap_or_default().to_read);
            } else if disk.is_file(source) {
                paths.push(source.clone());
            }
        }
        paths
    }

    /// Reads a file, and returns why Ansible gave up on it, if it did.
    fn read_source(&mut self, path: &Path) -> Option<Refusal> {
        let Ok(source) = self.loader.sources.disk.read(path) else {
            self.has_unread_file = true;
            return None;
        };
        let is_vaulted = super::vault::is_vaulted(&source.text);
        let known_quirks = self.loader.inventory.quirks.len();
        let file = self.loader.sources.add(source);
        let outcome = self.loader.read_inventory(path, file);
        let quirks = &self.loader.inventory.quirks;
        let is_unread = quirks[known_quirks..].iter().any(|quirk| matches!(quirk, Quirk::UnreadSource(_)));
        self.has_unread_file |= is_vaulted && (is_unread || outcome.is_err());
        let suits_ansible = self.document.parsed_sources.iter().any(|parsed| parsed == path)
            || path.extension().is_some_and(|ending| ending == "toml");
        match outcome {
            Err(Problem::Refused(refusal)) if !suits_ansible => Some(refusal),
            _ => None,
        }
    }

    /// Replaces the hosts and groups of the files with the play's. Each keeps the line and the variables that the
    /// files give its name.
    fn regroup(&mut self) -> Result<(), Problem> {
        let Loader { sources, inventory, .. } = &mut self.loader;
        let written = std::mem::take(inventory);
        let is_host = |name: &&String| !(written.drops_stray_settings && name.contains('='));
        let mut hosts: Vec<_> = self.document.hosts.iter().map(|host| &host.name).filter(is_host).collect();
        hosts.sort_by_key(|name| none_last(written.host_id(name)));
        for name in hosts {
            inventory.add_host(name);
        }

        let mut spans = NameSpans { sources, unwritten: HashMap::new() };
        let mut groups: Vec<_> = self.document.groups.iter().collect();
        groups.sort_by_key(|group| none_last(written.group_id(&group.name)));
        // Every group is added before any child, to keep that order.
        for group in &groups {
            inventory.add_group(&group.name, spans.of(&group.name, written.group_span(&group.name)));
        }
        for group in groups {
            let span = spans.of(&group.name, written.group_span(&group.name));
            let id = inventory.add_group(&group.name, span);
            for child in &group.children {
                let child = inventory.add_group(child, span);
                inventory.add_child(id, child, span)?;
            }
            for name in group.hosts.iter().filter(is_host) {
                let listed_at = written.host_id(name).and_then(|host| written.listing(host, &group.name));
                inventory.add_hosts(id, &Hosts::one(name.clone()), spans.of(name, listed_at), &[])?;
            }
        }
        inventory.inherit(written);
        Ok(())
    }

    /// Ansible has accepted these files, so trouble with one costs only its line numbers.
    fn read_variable_files(&mut self) {
        let RunningPlay { sources, playbook_folder, .. } = self.document;
        for folder in folder::vars_folders(&self.loader.sources.disk, sources.iter(), Some(playbook_folder)) {
            self.has_unread_file |= self.loader.read_vars_folder(&folder).is_err();
        }
        for flag in self.document.extra_flags_to_read_again(&self.loader.sources.disk.clone()) {
            _ = self.loader.read_extra_variables(flag);
        }
    }

    /// Adds what the installer's playbook will have and this play may lack: the variables beside that playbook, and
    /// a target's extra ones, which yield to the play's own.
    fn add_variables_of_the_install(&mut self) -> Result<(), Problem> {
        let loader = &mut self.loader;
        let disk = &loader.sources.disk;
        if let Some(folder) = loader.options.playbook_dir
            && loader.inventory.folders.iter().all(|read| disk.resolve(&read.path) != disk.resolve(folder))
        {
            loader.read_vars_folder(folder)?;
            loader.inventory.drop_outranked_corrections();
        }
        let own = std::mem::take(&mut loader.inventory.extra);
        for flag in loader.options.extra_variables {
            loader.read_extra_variables(flag)?;
        }
        loader.inventory.drop_corrections_under_extra(&own);
        loader.inventory.extra.extend(own.all().cloned());
        Ok(())
    }
}

/// A sort key that keeps the order of the files, and puts what they lack at the end.
fn none_last<Id: Ord>(id: Option<Id>) -> (bool, Option<Id>) {
    (id.is_none(), id)
}

/// Gives each host and group a place, even one that no file holds.
struct NameSpans<'a> {
    sources: &'a mut Sources,
    unwritten: HashMap<String, Span>,
}

impl NameSpans<'_> {
    fn of(&mut self, name: &str, in_file: Option<Span>) -> Span {
        match in_file {
            Some(span) => span,
            None => *self.unwritten.entry(name.to_owned()).or_insert_with(|| unwritten(self.sources, PLAY, name)),
        }
    }
}

const PLAY: &str = "the running play";

/// A place for what no file holds, which shows only its name.
fn unwritten(sources: &mut Sources, origin: &str, name: &str) -> Span {
    let file = sources.add(SourceFile::new(origin, name.as_bytes(), FileKind::Flag));
    Span::new(file, 0..sources[file].text.len())
}
