//! A target's inventory into the playbook that it is for.

mod findings;
mod setup;

use std::sync::Arc;

use findings::{no_installer, quirks};
pub use setup::Setup;

use super::Request;
use super::candidate::Candidate;
use super::contents::Contents;
use crate::ansible::{self, HostId, Inventory, Resolver};
use crate::installer::NodeSource;
use crate::installer::k3s::{self, Role};
use crate::installer::playbook::{self, Build, INSTALLERS, Installer, Playbook, Release, Version};
use crate::model::wording::{joined, listed};
use crate::model::{Finding, Rule, Severity};
use crate::source::{Failure, Problem, Sources};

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
