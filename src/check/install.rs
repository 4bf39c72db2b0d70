//! A target that has an inventory, from its files to its findings.

use std::sync::Arc;

use super::analysis::Analyser;
use super::discover::Candidate;
use super::{Request, Target, overrides, versions};
use crate::inventory::{self, Inventory, Quirk, Resolver, Vault};
use crate::model::{Finding, Rule, Severity};
use crate::profile::{self, Build, Installer, OPENSHIFT_ANSIBLE, Release};
use crate::source::{Failure, Problem, Sources, Span};

pub fn vet_versions(request: &Request) -> Result<(), Failure> {
    let installer = &*OPENSHIFT_ANSIBLE;
    if let Some(release) = request.release.or(request.build.as_ref().map(Build::release))
        && !installer.releases.contains(&release)
    {
        return Err(Failure::new(unknown_release(installer, release)));
    }
    Ok(())
}

fn unknown_release(installer: &Installer, release: Release) -> String {
    format!(
        "nodefit knows {} {}, not {release}",
        installer.name,
        crate::model::wording::listed(&installer.releases, 10)
    )
}

/// False for a found inventory that turns out to be another installer's.
pub fn check(
    sources: &mut Sources,
    request: &Request,
    candidate: &Candidate,
    target: &mut Target,
    findings: &mut Vec<Finding>,
) -> Result<bool, Failure> {
    let installer = &*OPENSHIFT_ANSIBLE;
    let options = inventory::Options {
        config: &request.config,
        vault: &request.vault,
        extra_variables: &request.extra_variables,
        stand_in_groups: &installer.groups,
    };
    let inventory = match inventory::load(sources, &candidate.inputs, &options) {
        Ok(inventory) => Arc::new(inventory),
        Err(Problem::Failed(failure)) => return Err(failure),
        Err(Problem::Refused(refusal)) => {
            let finding = Finding::refusal(Rule::InvalidInventory, Severity::Error, &refusal)
                .note("Ansible would refuse the file");
            findings.extend(candidate.is_certain.then_some(finding));
            return Ok(candidate.is_certain);
        }
    };
    let is_its_variable = |definitions: &[inventory::Definition]| definitions[0].name.starts_with(&installer.mark);
    if !candidate.is_certain && !inventory.every_definition().any(is_its_variable) {
        return Ok(false);
    }
    findings.extend(quirks(&inventory, installer, &request.vault));
    let resolver = Resolver::new(inventory.clone(), request.vault.clone(), installer.facts.clone());
    let host = profile::first_master(&inventory).expect("the inventory was loaded with a stand-in");
    let version = profile::choose_version(&resolver, host, (request.release, request.build.as_ref()), findings);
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
        versions::remark(analyser, &version, &mut analysis);
        overrides::explain(analyser, &mut analysis);
        findings.extend(analyser.all_findings(&mut analysis));
        (target.cluster, target.workloads, target.placements) =
            (analysis.cluster, analysis.workloads, analysis.placements);
    } else {
        let message = format!("nothing is verified, because {}", unknown_release(installer, version.build.release()));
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
                let is_installed = installer.groups.iter().any(|outer| inventory.is_within(group, outer));
                let finding = Finding::error(Rule::MisreadValue, "Ansible takes a setting for a host")
                    .at(*span, format!("this is among the hosts of [{group}]"))
                    .note("the variable stays unset, and the playbook cannot reach such a host")
                    .help("move the line to [OSEv3:vars]");
                Some(finding.at_most(if is_installed { Severity::Error } else { Severity::Warning }))
            }
            Quirk::LockedVariables(span) => Some(locked(*span)),
            // It is what every workload is unverified for.
            Quirk::UnreadSource(_) => None,
        };
    inventory.quirks.iter().filter_map(finding).collect()
}
