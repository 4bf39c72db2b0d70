use std::collections::BTreeMap;

use serde::Serialize;

use super::inputs::AnsibleArgs;
use super::{Outcome, Session, complain};
use crate::ansible::{self, Input, Inventory, Project, Quirk};
use crate::source::{Failure, Problem, Refusal, Sources, Unknown, Value};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    ansible: AnsibleArgs,
}

pub fn run(Args { ansible }: Args, Session { sources, out, .. }: &mut Session) -> Outcome {
    let project = Project::new(&sources.disk)?;
    let paths = if ansible.inventory.is_empty() { &project.here.inventory } else { &ansible.inventory };
    let Some(first) = paths.first() else {
        return Err(Failure::new("no inventory: name one with -i, or in ansible.cfg"));
    };
    let config = project.config_of(&sources.disk, first)?;
    let vault = ansible.vault(&sources.disk)?.with_configured(&sources.disk, &config.vault_password_files);
    let options = ansible::Options {
        config: &config,
        vault: &vault,
        extra_variables: &ansible.extra_vars,
        playbook_dir: ansible.playbook_dir.as_deref().or(config.playbook_dir.as_deref()),
        play: None,
        stand_in_groups: &[],
    };
    let inputs: Vec<_> = paths.iter().cloned().map(Input::from).collect();
    let inventory = match ansible::load(sources, &inputs, &options) {
        Ok(inventory) => inventory,
        Err(Problem::Failed(failure)) => return Err(failure),
        Err(Problem::Refused(refusal)) => return Ok(refuse(sources, &refusal)),
    };
    vault.refuse_useless_flags()?;
    for quirk in &inventory.quirks {
        match quirk {
            Quirk::BrokenSource { refusal, .. } | Quirk::SkippedSource { refusal, .. } | Quirk::Misread(refusal) => {
                tell(sources, "warning", refusal)
            }
            Quirk::StraySetting(span, _) => {
                tell(sources, "warning", &Refusal::new(*span, "Ansible takes this setting for a host"))
            }
            Quirk::UnreadSource(Unknown { span: None, reason, .. }) => return Err(Failure::new(reason)),
            Quirk::UnreadSource(Unknown { span: Some(span), .. }) | Quirk::LockedVariables(span) => {
                return Ok(refuse(sources, &Refusal::new(*span, "the file is vaulted").help(vault.remedy())));
            }
        }
    }
    crate::report::write_json(out, &Listing::of(&inventory))?;
    Ok(false)
}

fn refuse(sources: &Sources, refusal: &Refusal) -> bool {
    tell(sources, "error", refusal);
    true
}

fn tell(sources: &Sources, severity: &str, refusal: &Refusal) {
    complain(&format!("{}: {severity}: {}", sources.address(refusal.span), refusal.message));
    if let Some(help) = &refusal.help {
        complain(&format!("  help: {help}"));
    }
}

#[derive(Serialize)]
struct Listing<'a> {
    groups: BTreeMap<&'a str, Vec<&'a str>>,
    hostvars: BTreeMap<&'a str, BTreeMap<&'a str, Value>>,
}

/// Names that Ansible sets itself, and leaves out of its listing whoever set them.
const MAGIC: [&str; 18] = [
    "ansible_diff_mode",
    "ansible_facts",
    "ansible_forks",
    "ansible_inventory_sources",
    "ansible_limit",
    "ansible_playbook_python",
    "ansible_run_tags",
    "ansible_skip_tags",
    "ansible_verbosity",
    "ansible_version",
    "group_names",
    "groups",
    "inventory_dir",
    "inventory_file",
    "inventory_hostname",
    "inventory_hostname_short",
    "omit",
    "playbook_dir",
];

impl<'a> Listing<'a> {
    fn of(inventory: &'a Inventory) -> Self {
        let members = |group: &'a str| {
            let mut hosts: Vec<_> =
                inventory.hosts_in(group).into_iter().map(|host| inventory.host_name(host)).collect();
            hosts.sort_unstable();
            (!hosts.is_empty()).then_some((group, hosts))
        };
        let variables = |host| {
            let names = inventory.variable_names(host).into_iter().filter(|name| !MAGIC.contains(name));
            (
                inventory.host_name(host),
                names.filter_map(|name| Some((name, inventory.combined(inventory.definitions(host, name))?))).collect(),
            )
        };
        Self {
            groups: inventory.group_names().filter_map(members).collect(),
            hostvars: inventory.hosts().map(variables).collect(),
        }
    }
}
