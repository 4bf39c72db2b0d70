//! A target that has an inventory, from its files to its findings.

use std::sync::Arc;

use super::analysis::Analyser;
use super::discover::Candidate;
use super::{Request, Target, overrides, versions};
use crate::inventory::{self, Inventory, Quirk, Resolver, Vault};
use crate::model::wording::{joined, listed};
use crate::model::{Finding, Rule, Severity};
use crate::profile::{self, Build, INSTALLERS, Installer, Release};
use crate::source::{Failure, Problem, Sources, Span};

pub fn vet_versions(request: &Request) -> Result<(), Failure> {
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

/// The installer that a group or a variable tells for sure.
fn told_installer(inventory: &Inventory) -> Option<&'static Installer> {
    let has_its_variable = |installer: &&Installer| {
        inventory.every_definition().any(|definitions| definitions[0].name.starts_with(&installer.mark))
    };
    (INSTALLERS.iter().find(|installer| installer.groups.iter().any(|group| inventory.declares(group))))
        .or_else(|| INSTALLERS.iter().find(has_its_variable))
}

fn likeliest_installer(inventory: &Inventory, request: &Request) -> &'static Installer {
    let is_named = |installer: &&Installer| named_release(request).is_some_and(|it| installer.releases.contains(&it));
    (INSTALLERS.iter().find(is_named))
        .or_else(|| INSTALLERS.iter().find(|installer| installer.all_groups().any(|group| inventory.declares(group))))
        .unwrap_or(&INSTALLERS[0])
}

/// The inventory as its installer's playbook sees it; None if it was only found, and shows no sure sign of one.
fn load(
    sources: &mut Sources,
    request: &Request,
    candidate: &Candidate,
) -> Result<Option<(&'static Installer, Inventory)>, Problem> {
    let options = inventory::Options {
        config: &request.config,
        vault: &request.vault,
        extra_variables: &request.extra_variables,
        stand_in_groups: &Vec::from_iter(INSTALLERS.iter().flat_map(Installer::all_groups).cloned()),
    };
    let mut inventory = inventory::load(sources, &candidate.inputs, &options)?;
    let assumed = || candidate.is_certain.then(|| likeliest_installer(&inventory, request));
    let Some(installer) = told_installer(&inventory).or_else(assumed) else { return Ok(None) };
    inventory.make_groups(sources, &options, &installer.made_groups)?;
    Ok(Some((installer, inventory)))
}

/// False for a found inventory that turns out to be another installer's.
pub fn check(
    sources: &mut Sources,
    request: &Request,
    candidate: &Candidate,
    target: &mut Target,
    findings: &mut Vec<Finding>,
) -> Result<bool, Failure> {
    let (installer, inventory) = match load(sources, request, candidate) {
        Ok(Some((installer, inventory))) => (installer, Arc::new(inventory)),
        Ok(None) => return Ok(false),
        Err(Problem::Failed(failure)) => return Err(failure),
        Err(Problem::Refused(refusal)) => {
            let finding = Finding::refusal(Rule::InvalidInventory, Severity::Error, &refusal)
                .note("Ansible would refuse the file");
            findings.extend(candidate.is_certain.then_some(finding));
            return Ok(candidate.is_certain);
        }
    };
    findings.extend(quirks(&inventory, installer, &request.vault));
    let resolver = Resolver::new(inventory.clone(), request.vault.clone(), installer.facts.clone());
    let host = profile::first_master(installer, &inventory).expect("the inventory was loaded with a stand-in");
    let version =
        profile::choose_version(installer, &resolver, host, (request.release, request.build.as_ref()), findings);
    if installer.releases.contains(&version.build.release()) {
        let analyser = Analyser {
            installer,
            resolver: &resolver,
            host,
            build: &version.build,
            objects: &candidate.objects,
            context: request.context(),
        };
        let mut analysis = analyser.run();
        analysis.explain_shortfalls();
        versions::blame_defaults(&version, &mut analysis);
        versions::remark(analyser, &version, &mut analysis);
        overrides::explain(analyser, &mut analysis);
        findings.extend(analyser.all_findings(&mut analysis));
        (target.cluster, target.workloads, target.placements) =
            (analysis.cluster, analysis.workloads, analysis.placements);
    } else {
        let message =
            format!("nothing is verified, because {}", unknown_release(&[installer], version.build.release()));
        let note = Finding::new(Rule::Unverified, Severity::Note, message)
            .at(version.basis.span(), "the release is read from this");
        findings.push(note.help("if the inventory is for one of those, pass --release"));
    }
    target.basis = Some(versions::describe(installer, &version));
    Ok(true)
}

fn quirks(inventory: &Inventory, installer: &Installer, vault: &Vault) -> Vec<Finding> {
    let locked = |span: Span| {
        Finding::new(Rule::LockedVault, Severity::Note, "a vaulted file of variables was not read")
            .at(span, "locked")
            .note("it is assumed to set only variables that others refer to")
            .help(vault.remedy())
    };
    let finding =
        |quirk: &Quirk| match quirk {
            Quirk::BrokenSource { refusal, named } => {
                let finding = Finding::refusal(
                    Rule::InvalidInventory,
                    if *named { Severity::Error } else { Severity::Warning },
                    refusal,
                );
                Some(finding.note(
                    "Ansible would give up on this file, keep what it has read so far, and go on with the others",
                ))
            }
            Quirk::Misread(refusal) => Some(Finding::refusal(Rule::MisreadValue, Severity::Warning, refusal)),
            Quirk::StraySetting(span, group) => {
                let is_installed = installer.all_groups().any(|outer| inventory.is_within(group, outer));
                let finding = Finding::error(Rule::MisreadValue, "Ansible takes a setting for a host")
                    .at(*span, format!("this is among the hosts of [{group}]"))
                    .note("the variable stays unset, and the playbook cannot reach such a host")
                    .help(format!("move the line to {}", installer.words.variable_home));
                Some(finding.at_most(if is_installed { Severity::Error } else { Severity::Warning }))
            }
            Quirk::LockedVariables(span) => Some(locked(*span)),
            // It is what every workload is unverified for.
            Quirk::UnreadSource(_) => None,
        };
    inventory.quirks.iter().filter_map(finding).collect()
}
