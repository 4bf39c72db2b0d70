//! Settings of the installer's in files of variables that Ansible does not read.

use super::Playbook;
use super::hosts::Hosts;
use super::near_miss::is_referred_to;
use crate::ansible::{Definition, Inventory, Owner, UnreadVariables, WhyUnread};
use crate::model::wording::{agree, listed, quoted};
use crate::model::{Finding, Place, Rule, Subject};
use crate::source::secrets::is_secret_name;

const MOST_LINES: usize = 3;

/// A file that Ansible does not read, with the settings in it that would have had an effect.
pub struct LostFile<'a> {
    pub file: &'a UnreadVariables,
    settings: Vec<&'a Definition>,
    playbook: &'a Playbook,
}

impl Playbook {
    pub fn lost_files(&self) -> Vec<LostFile<'_>> {
        let inventory = &*self.resolver.inventory;
        if inventory.unread_variables.is_empty() {
            return Vec::new();
        }
        let profile = self.installer.profile();
        // With no master, a dynamic inventory is to add the hosts, and any group with them.
        let is_whole = !Hosts::of(&profile.roles, inventory).masters.is_empty();
        let mut lost = Vec::new();
        for file in &inventory.unread_variables {
            let is_expected = match file.why {
                WhyUnread::NoSuchGroup => !is_whole || (file.meant.is_none() && profile.knows_group(&file.name)),
                WhyUnread::NoSuchHost => !is_whole,
                WhyUnread::HiddenBy(_) | WhyUnread::Ending | WhyUnread::Folder(_) => false,
            };
            if is_expected {
                continue;
            }
            let mut settings: Vec<_> = file.definitions.iter().collect();
            settings.retain(|it| self.would_read(file, &it.name) && !is_in_force(inventory, file.meant, it));
            settings.sort_by_key(|it| !profile.known_variables.contains(&*it.name));
            if !settings.is_empty() {
                lost.push(LostFile { file, settings, playbook: self });
            }
        }
        lost
    }

    fn would_read(&self, file: &UnreadVariables, name: &str) -> bool {
        let inventory = &*self.resolver.inventory;
        let known = &self.installer.profile().known_variables;
        if known.contains(name) || name.starts_with(&self.installer.mark) {
            return true;
        }
        if file.meant.is_none() || name.starts_with("ansible_") {
            return false;
        }
        // The profile names few of the installer's variables. Many of the rest begin with the same word as those.
        let first_word = name.split_inclusive('_').next().filter(|word| word.ends_with('_'));
        first_word.is_some_and(|word| known.iter().any(|other| other.starts_with(word)))
            || is_referred_to(inventory, name)
    }

    /// A node to try a file on that is meant for nobody in particular.
    pub fn last_node(&self) -> Option<Owner> {
        let hosts = Hosts::of(&self.installer.profile().roles, &self.resolver.inventory);
        let worker = hosts.nodes.iter().rfind(|host| !hosts.masters.contains(*host));
        worker.or(hosts.nodes.last()).map(|&host| Owner::Host(host))
    }
}

/// Whether the hosts that it is meant for have that value anyway, as when an old file was copied and left behind.
fn is_in_force(inventory: &Inventory, meant: Option<Owner>, definition: &Definition) -> bool {
    let Some(meant) = meant else { return false };
    let value = definition.value.python_str();
    inventory.hosts_of(meant).into_iter().all(|host| {
        inventory.definitions(host, &definition.name).next().is_some_and(|own| own.value.python_str() == value)
    })
}

impl LostFile<'_> {
    pub fn warning(&self) -> Finding {
        let names: indexmap::IndexSet<_> = self.settings.iter().map(|setting| quoted(&setting.name)).collect();
        let lost = format!("{} {} no effect there", listed(&names, 4), agree(names.len(), "has", "have"));
        let finding = Finding::warning(Rule::IgnoredVariable, self.headline())
            .concerning(Subject::Group(self.file.path.to_string_lossy().as_ref().into()))
            .places(self.places())
            .note(lost)
            .help(self.cure());
        if !finding.places.is_empty() {
            return finding;
        }
        // With no line of its own to show, it still needs one at which a comment can silence it.
        let inventory = self.inventory();
        match self.file.meant.and_then(|meant| inventory.owner_span(meant)) {
            Some(span) => finding.at(span, "it seems meant for this"),
            None => finding.at(inventory.owner_span(Owner::Host(self.playbook.first_master)), "no host gets it"),
        }
    }

    pub fn headline(&self) -> String {
        let name = &self.file.name;
        let why = match &self.file.why {
            WhyUnread::NoSuchGroup => format!("no group is called `{name}`"),
            WhyUnread::NoSuchHost => format!("no host is called `{name}`"),
            WhyUnread::HiddenBy(first) => format!("{} hides it", first.display()),
            WhyUnread::Ending => "of its ending".to_owned(),
            WhyUnread::Folder(proper) => format!("its folder is not called `{proper}`"),
        };
        format!("Ansible does not read {}, because {why}", self.file.path.display())
    }

    /// Only lines of settings that the profile knows are shown, since any other may hold a secret.
    pub fn places(&self) -> Vec<Place> {
        let known = &self.playbook.installer.profile().known_variables;
        let shown = self.settings.iter().filter(|it| known.contains(&*it.name) && !is_secret_name(&it.name));
        shown.take(MOST_LINES).map(|it| Place::new(it.name_span, "Ansible never reads this")).collect()
    }

    pub fn cure(&self) -> String {
        let path = self.file.path.display();
        let (is_of_a_group, home) = match &self.file.why {
            WhyUnread::HiddenBy(first) => return format!("move what is in {path} into {}", first.display()),
            WhyUnread::Ending => return format!("end the name of {path} in .yml, and write it as YAML"),
            WhyUnread::Folder(proper) => return format!("move {path} into `{proper}`"),
            WhyUnread::NoSuchGroup => (true, "group"),
            WhyUnread::NoSuchHost => (false, "host"),
        };
        let Some(meant) = self.file.meant else {
            return format!("name {path} after a {home} of the inventory, or add that {home}");
        };
        let name = self.inventory().owner_name(meant);
        match (meant, is_of_a_group) {
            (Owner::Group(_), true) | (Owner::Host(_), false) => format!("name {path} after the {home} `{name}`"),
            (Owner::Group(_), false) => format!("move {path} into `group_vars`, since `{name}` is a group"),
            (Owner::Host(_), true) => format!("move {path} into `host_vars`, since `{name}` is a host"),
        }
    }

    fn inventory(&self) -> &Inventory {
        &self.playbook.resolver.inventory
    }
}
