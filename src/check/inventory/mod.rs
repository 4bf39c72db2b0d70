//! A target's inventory into the playbook that it is for.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;

use super::Request;
use super::contents::Contents;
use super::discover::Candidate;
use crate::ansible::{self, AnsibleConfig, HostId, Inventory, Quirk, Resolver, RunningPlay, Vault};
use crate::installer::NodeSource;
use crate::installer::k3s::{self, ROLES, Role};
use crate::installer::playbook::{self, Build, INSTALLERS, Installer, Playbook, Release, Version};
use crate::model::wording::{joined, listed};
use crate::model::{Finding, Rule, Severity};
use crate::source::{Disk, Failure, Problem, Sources};

pub fn validate_versions(request: &Request) -> Result<(), Failure> {
    match named_release(request) {
        Some(release) if !INSTALLERS.iter().any(|installer| installer.releases.contains(&release)) => {
            let is_alike = |installer: &&Installer| installer.releases[0].0 == release.0;
            let alike: Vec<_> = INSTALLERS.iter().filter(is_alike).collect();
            let meant = if alike.is_empty() { INSTALLERS.iter().collect() } else { alike };
            Err(Failure::new(unknown_release(&meant, release)))
        }
        _ => Ok(()),
    }
}

fn named_release(request: &Request) -> Option<Release> {
    request.release.or(request.build.as_ref().map(Build::release))
}

fn unknown_release(installers: &[&Installer], release: Release) -> String {
    let known = |installer: &&Installer| match &installer.releases[..] {
        [first, .., last] if installer.releases.len() > 5 => format!("{} {first} to {last}", installer.name),
        releases => format!("{} {}", installer.name, listed(releases, 5)),
    };
    format!("nodefit knows {}, not {release}", joined(installers.iter().map(known), ", and "))
}

/// What a target's inventory is read with, beside the request.
#[derive(Clone)]
pub struct Setup {
    config: Arc<AnsibleConfig>,
    vault: Arc<Vault>,
    playbook_dir: Option<PathBuf>,
}

impl Setup {
    pub fn of(disk: &Disk, request: &Request, candidate: &Candidate) -> Result<Self, Failure> {
        let config = match candidate.inputs.first() {
            // A play has settled where Ansible is run.
            Some(first) if request.play.is_none() => request.project.config_of(disk, &first.path)?,
            _ => request.project.here.clone(),
        };
        Ok(Self {
            vault: Arc::new(request.vault.with_configured(disk, &config.vault_password_files)),
            playbook_dir: request.playbook_dir.clone().or(config.playbook_dir.clone()),
            config,
        })
    }

    pub fn with_playbook_dir(&self, folder: &Path) -> Self {
        Self { playbook_dir: Some(folder.to_owned()), ..self.clone() }
    }

    /// The folders with variables beside a playbook, if nobody has said which playbook is run.
    pub fn undecided_folders(&self, disk: &Disk, request: &Request, candidate: &Candidate) -> Vec<PathBuf> {
        let is_beside_its_own = |play: &Arc<RunningPlay>| ansible::has_playbook_variables(disk, &play.playbook_folder);
        if self.playbook_dir.is_some() || request.play.as_ref().is_some_and(is_beside_its_own) {
            return Vec::new();
        }
        request.project.playbook_folders(disk, &candidate.inventories())
    }
}

/// The inventory as its installer's playbook sees it, if it has an installer.
fn load(
    sources: &mut Sources,
    request: &Request,
    setup: &Setup,
    candidate: &Candidate,
) -> Result<(Option<&'static Installer>, Inventory), Problem> {
    let options = ansible::Options {
        config: &setup.config,
        vault: &setup.vault,
        extra_variables: &request.extra_variables,
        playbook_dir: setup.playbook_dir.as_deref(),
        play: request.play.as_deref().filter(|_| candidate.inventories() == request.inventories),
        stand_in_groups: &Vec::from_iter(INSTALLERS.iter().flat_map(Installer::all_groups).cloned()),
    };
    let mut inventory = ansible::load(sources, &candidate.inputs, &options)?;
    let installer = Installer::of(&inventory, named_release(request).filter(|_| candidate.is_certain));
    if let Some(installer) = installer {
        inventory.make_groups(sources, &options, &installer.profile().made_groups)?;
        inventory.find_unread_variables(sources, &options);
    }
    Ok((installer, inventory))
}

/// What a target's inventory turns out to be.
pub enum Reading {
    Playbook(Box<Playbook>, Version),
    /// One of the roles for k3s and RKE2.
    Role(k3s::Playbook),
    /// No known installer's, or the target has none.
    NoInstaller(Option<Arc<Resolver>>),
    /// Nothing can be checked: Ansible refuses it, or the release is not known. `basis` is as in `Target`.
    Unusable {
        basis: Option<String>,
    },
}

impl Reading {
    pub fn installer(&self) -> Option<&dyn NodeSource> {
        match self {
            Self::Playbook(playbook, _) => Some(&**playbook),
            Self::Role(playbook) => Some(playbook),
            Self::NoInstaller(_) | Self::Unusable { .. } => None,
        }
    }

    /// The same, with every variable unknown that a locked vault could set. None if no file is locked.
    pub fn distrusting_vaults(&self) -> Option<Self> {
        let (resolver, _) = self.variables()?;
        resolver.inventory.locked_files().next()?;
        Some(match self {
            Self::Playbook(playbook, version) => {
                let resolver = resolver.distrusting_vaults(playbook.installer.profile().assertion_switches.clone());
                Self::Playbook(Box::new(playbook.with_resolver(resolver)), version.clone())
            }
            Self::Role(playbook) => {
                Self::Role(k3s::Playbook::new(playbook.role, resolver.distrusting_vaults(Arc::default())))
            }
            _ => Self::NoInstaller(Some(resolver.distrusting_vaults(Arc::default()))),
        })
    }

    /// What fills in templates: the variables of the control plane's first host, or without one those of `all`.
    pub fn variables(&self) -> Option<(&Arc<Resolver>, HostId)> {
        match self {
            Self::Playbook(playbook, _) => Some((&playbook.resolver, playbook.first_master)),
            Self::Role(playbook) => Some((&playbook.resolver, playbook.first_server)),
            Self::NoInstaller(Some(resolver)) if resolver.inventory.more_hosts().is_none() => {
                Some((resolver, resolver.inventory.stand_in()?))
            }
            _ => None,
        }
    }
}

/// An inventory that was only found, and is no known installer's, is passed over in silence.
pub fn read(
    sources: &mut Sources,
    request: &Request,
    setup: &Setup,
    candidate: &Candidate,
    contents: &Contents,
    findings: &mut Vec<Finding>,
) -> Result<Reading, Failure> {
    let passed_over = Reading::NoInstaller(None);
    if !candidate.has_inventory() {
        return Ok(passed_over);
    }
    let (installer, mut inventory) = match load(sources, request, setup, candidate) {
        Ok((Some(installer), inventory)) => (installer, inventory),
        Err(Problem::Failed(failure)) => return Err(failure),
        Ok((None, mut inventory)) if let Some(role) = Role::of(&inventory) => {
            findings.extend(quirks(&inventory, None));
            findings.extend(read_facts(sources, request, &mut inventory)?);
            let resolver = Resolver::new(Arc::new(inventory), setup.vault.clone(), Arc::default());
            return Ok(Reading::Role(k3s::Playbook::new(role, resolver)));
        }
        _ if !candidate.is_certain => return Ok(passed_over),
        Ok((None, inventory)) => {
            findings.extend(quirks(&inventory, None));
            findings.push(no_installer(&inventory, request, setup, contents));
            return Ok(Reading::NoInstaller(Some(Resolver::new(
                Arc::new(inventory),
                setup.vault.clone(),
                Arc::default(),
            ))));
        }
        Err(Problem::Refused(refusal)) => {
            let finding = Finding::refusal(Rule::InvalidInventory, Severity::Error, &refusal);
            findings.push(finding.note("Ansible would refuse the file"));
            return Ok(Reading::Unusable { basis: None });
        }
    };
    findings.extend(quirks(&inventory, Some(installer)));
    findings.extend(read_facts(sources, request, &mut inventory)?);

    let host = playbook::first_master(installer, &inventory);
    let resolver = Resolver::new(Arc::new(inventory), setup.vault.clone(), installer.profile().set_by_the_playbook());
    let version =
        playbook::choose_version(installer, &resolver, host, (request.release, request.build.as_ref()), findings);
    let release = version.build.release();
    if !installer.releases.contains(&release) {
        let message = format!("nothing is verified, because {}", unknown_release(&[installer], release));
        let note = Finding::new(Rule::Unverified, Severity::Note, message)
            .at(version.basis.span(), "the release is read from this");
        findings.push(note.help("if the inventory is for one of those, pass --release"));
        return Ok(Reading::Unusable { basis: Some(version.describe(installer)) });
    }
    Ok(Reading::Playbook(Box::new(Playbook::new(installer, resolver, version.build.clone())), version))
}

/// Gives a warning if `--facts` names a folder that has none.
fn read_facts(sources: &mut Sources, request: &Request, inventory: &mut Inventory) -> Result<Option<Finding>, Failure> {
    let Some(folder) = &request.facts else { return Ok(None) };
    if inventory.read_facts(sources, folder)? {
        return Ok(None);
    }
    let message = format!("{} has the facts of no host of this inventory", folder.display());
    let help = format!("gather them with `ansible all -i INVENTORY -m setup --tree {}`", folder.display());
    Ok(Some(Finding::warning(Rule::NotRead, message).help(help)))
}

fn no_installer(inventory: &Inventory, request: &Request, setup: &Setup, contents: &Contents) -> Finding {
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
    let (rule, state) = match is_for_variables && (contents.has_nodes() || request.cluster.is_some()) {
        true => (Rule::NotRead, "is left aside"),
        false => (Rule::Unverified, "is unverified"),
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
    .at(first_group, "no group or variable here tells the installer")
    .note(format!("nodefit knows {}", joined(INSTALLERS.iter().map(known), ", and ")))
    .notes(ROLES.iter().map(|role| format!("it knows {}", role.evidence())).collect::<IndexSet<_>>())
    .help("for any other cluster, check its manifests against the output of `kubectl get nodes -o yaml`")
    .helps(locked)
}

/// What Ansible would make of the files that their author cannot have meant.
fn quirks(inventory: &Inventory, installer: Option<&Installer>) -> Vec<Finding> {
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
            let finding = Finding::error(Rule::MisreadValue, "Ansible takes a setting for a host")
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
