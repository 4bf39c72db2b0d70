//! Which of the files met in a folder are an installer's inventories, and which belong together.

use std::path::Path;

use super::discover::Candidate;
use crate::inventory::{Input, sniff};
use crate::profile::OPENSHIFT_ANSIBLE;
use crate::source::{SourceFile, Sources};

pub struct FoundInventory {
    input: Input,
    is_certain: bool,
    /// It lists both masters and nodes, so it needs no other file.
    is_whole: bool,
}

pub fn as_inventory(sources: &mut Sources, path: &Path, file: SourceFile) -> Option<FoundInventory> {
    let installer = &*OPENSHIFT_ANSIBLE;
    let groups = sniff::stands_alone(path, &file.text).then(|| sniff::declared_groups(path, &file.text))?;
    installer.groups.iter().find(|group| groups.contains(group.as_str()))?;
    let is_certain = groups.contains(installer.groups[0].as_str()) || file.text.contains(&installer.mark);
    let is_whole = groups.contains("masters") && groups.contains("nodes");
    Some(FoundInventory { input: Input { path: path.to_owned(), file: Some(sources.add(file)) }, is_certain, is_whole })
}

/// Inventories of one folder are alternatives if several are whole, and otherwise parts of one.
pub fn grouped(files: Vec<FoundInventory>) -> Vec<Candidate> {
    if files.is_empty() || files.iter().filter(|found| found.is_whole).count() > 1 {
        return files.into_iter().map(|found| Candidate::of_inventory(vec![found.input], found.is_certain)).collect();
    }
    let is_certain = files.iter().any(|found| found.is_certain);
    vec![Candidate::of_inventory(files.into_iter().map(|found| found.input).collect(), is_certain)]
}
