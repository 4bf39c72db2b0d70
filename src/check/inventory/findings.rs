//! What is wrong with an inventory, whatever is to be placed.

use indexmap::IndexSet;

use super::Setup;
use crate::ansible::{Inventory, Quirk};
use crate::check::Request;
use crate::check::contents::Contents;
use crate::installer::k3s::ROLES;
use crate::installer::playbook::{INSTALLERS, Installer};
use crate::model::wording::joined;
use crate::model::{Finding, Rule, Severity};

pub fn no_installer(inventory: &Inventory, request: &Request, setup: &Setup, contents: &Contents) -> Finding {
    if let Some(why) = inventory.more_hosts() {
        return Finding::new(
            Rule::Unverified,
            Severity::Note,
            format!("the inventory is unverified, because {}", why.reason),
        )
        .at(why.span, "this cannot be judged from the files")
        .helps(why.remedy.clone());
    }
    // A play's inventory, or one that fills in templates, need say nothing of a cluster whose nodes are given.
    let is_for_variables = inventory.is_of_a_play || !contents.templates.is_empty();
    let (rule, state) = if is_for_variables && (contents.has_nodes() || request.cluster.is_some()) {
        (Rule::NotRead, "is left aside")
    } else {
        (Rule::Unverified, "is unverified")
    };
    let known = |installer: &Installer| {
        let groups = installer.groups[0].iter().map(|group| format!("[{group}]"));
        format!("{}, by {}", installer.name, joined(groups, " with "))
    };
    let first_group = inventory.group_names().filter(|name| *name != "all").find_map(|name| inventory.group_span(name));
    let locked =
        inventory.locked_files().next().map(|_| format!("a locked vault may hold a sign: {}", setup.vault.remedy()));
    Finding::new(
        rule,
        Severity::Note,
        format!("the inventory {state}, because it shows no sign of an installer that nodefit knows"),
    )
    .at(first_group, "no group or variable here shows which installer this is for")
    .note(format!("nodefit knows {}", joined(INSTALLERS.iter().map(known), ", and ")))
    .notes(ROLES.iter().map(|role| format!("it knows {}", role.evidence())).collect::<IndexSet<_>>())
    .help("for any other cluster, check its manifests against the output of `kubectl get nodes -o yaml`")
    .helps(locked)
}

/// What Ansible would make of the files that their author cannot have meant.
pub fn quirks(inventory: &Inventory, installer: Option<&Installer>) -> Vec<Finding> {
    let finding = |quirk: &Quirk| match quirk {
        Quirk::BrokenSource { refusal, named } => {
            let severity = if *named { Severity::Error } else { Severity::Warning };
            let note = "Ansible would give up on this file, keep what it has read so far, and go on with the others";
            Some(Finding::refusal(Rule::InvalidInventory, severity, refusal).note(note))
        }
        Quirk::SkippedSource { refusal, is_read_here } => {
            let (severity, note) = if *is_read_here {
                (Severity::Note, "it is the folder's only inventory, so it is checked all the same")
            } else {
                (Severity::Warning, "its hosts and variables are left out of this check too")
            };
            let finding = Finding::refusal(Rule::IgnoredVariable, severity, refusal);
            Some(finding.note(note).note("ansible-core 2.22 reads such a file, but 2.18 and earlier do not"))
        }
        Quirk::Misread(refusal) => Some(Finding::refusal(Rule::MisreadValue, Severity::Warning, refusal)),
        Quirk::StraySetting(span, group) => {
            let mut installed = installer.into_iter().flat_map(Installer::all_groups);
            let is_installed = installed.any(|outer| inventory.is_within(group, outer));
            let home = installer.map_or("a `:vars` section", |installer| &installer.profile().words.variable_home);
            let finding = Finding::error(Rule::MisreadValue, "Ansible reads this setting as the name of a host")
                .at(*span, format!("this is among the hosts of [{group}]"))
                .note("the variable stays unset, and the playbook cannot reach such a host")
                .help(format!("move the line to {home}"));
            Some(finding.at_most(if is_installed { Severity::Error } else { Severity::Warning }))
        }
        // Each is reported with what it leaves unverified.
        Quirk::LockedVariables(_) | Quirk::UnreadSource(_) => None,
    };
    inventory.quirks.iter().filter_map(finding).collect()
}
