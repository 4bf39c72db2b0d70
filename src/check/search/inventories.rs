//! Which of the files met in a folder are an installer's inventories, and which belong together.

use std::path::Path;

use crate::ansible::{Input, VARS_FOLDERS, sniff};
use crate::check::candidate::Candidate;
use crate::check::changed::Changed;
use crate::installer::k3s::{ROLES, Role};
use crate::installer::playbook::INSTALLERS;
use crate::source::{Disk, Walk};

pub struct FoundInventory {
    input: Input,
    is_certain: bool,
    /// It lists both masters and nodes, so it needs no other file.
    is_whole: bool,
    /// Its installer is given the whole folder, in which Ansible skips a file of this name.
    is_skipped: bool,
    has_fitting_name: bool,
}

pub fn as_inventory(disk: &Disk, path: &Path, text: &str) -> Option<FoundInventory> {
    if !sniff::stands_alone(path, text) {
        return None;
    }
    let groups = sniff::declared_groups(path, text);
    let is_declared = |group: &String| groups.contains(group.as_str());
    let has_fitting_name = sniff::is_named_like_one(path) || !sniff::is_yaml(path);
    let input = Input::from(path.to_owned());
    let sure = INSTALLERS.iter().find(|installer| installer.groups.iter().any(|set| set.iter().all(is_declared)));
    let is_of_role = |role: &Role| {
        let [servers, _, parent] = role.usual_groups();
        let has_mark = |text: &str| role.marks.iter().any(|mark| text.contains(mark));
        groups.contains(servers)
            && (role.marks.is_empty()
                || (role.is_told_by_parent && groups.contains(parent))
                || has_mark(text)
                || any_variables_near(disk, path, has_mark))
    };
    if sure.is_none() && ROLES.iter().any(is_of_role) {
        return Some(FoundInventory { input, is_certain: true, is_whole: true, is_skipped: false, has_fitting_name });
    }
    let installer =
        sure.or_else(|| INSTALLERS.iter().find(|installer| installer.shared_groups.iter().any(is_declared)))?;
    let is_certain = sure.is_some() || text.contains(&installer.mark);
    let is_whole = installer.whole.iter().any(|needed| needed.iter().all(is_declared));
    let is_skipped = installer.takes_folders && sniff::is_ini(path);
    Some(FoundInventory { input, is_certain, is_whole, is_skipped, has_fitting_name })
}

/// Whether the text of a file of variables beside the inventory passes the test.
fn any_variables_near(disk: &Disk, inventory: &Path, test: impl Fn(&str) -> bool) -> bool {
    let folders = VARS_FOLDERS.map(|name| inventory.with_file_name(name));
    let files = folders.iter().flat_map(|folder| disk.walk(folder, Walk::default(), |_, _| true)).flatten();
    files.filter(|file| disk.is_file(file)).any(|file| disk.read(&file).is_ok_and(|file| test(&file.text)))
}

/// Inventories of one folder are alternatives if several are whole, and otherwise parts of one.
pub fn grouped(mut files: Vec<FoundInventory>, changed: Option<&Changed>) -> Vec<Candidate> {
    if files.iter().any(|found| found.is_whole && !found.is_skipped) {
        // A file that someone is changing is in use, so it must be given to Ansible by its name.
        files.retain(|found| !found.is_skipped || changed.is_some_and(|changed| changed.has(&found.input.path)));
    }
    if files.iter().any(|found| found.is_whole) {
        files.retain(|found| found.is_whole || found.is_certain || found.has_fitting_name);
    }
    if files.is_empty() || files.iter().filter(|found| found.is_whole).count() > 1 {
        return files.into_iter().map(|found| Candidate::of_inventory(vec![found.input], found.is_certain)).collect();
    }
    let is_certain = files.iter().any(|found| found.is_certain);
    vec![Candidate::of_inventory(files.into_iter().map(|found| found.input).collect(), is_certain)]
}
