//! Finds the targets, and takes each from its files to its findings.

mod analysis;
mod discover;
mod overrides;
mod pasted;
mod silence;
mod target;
mod versions;

use std::path::PathBuf;
use std::sync::Arc;

pub use target::{Target, Verdict};

use crate::inventory::{self, AnsibleConfig, Inventory, Quirk, Resolver, Vault};
use crate::model::{Finding, Rule, Severity};
use crate::profile::{self, Build, Installer, OPENSHIFT_ANSIBLE, Release};
use crate::source::{Failure, Problem, Sources, Span};
use analysis::Analyser;
use discover::Candidate;

pub struct Request {
    pub paths: Vec<PathBuf>,
    /// Those of `-i`, which make one target.
    pub inventories: Vec<PathBuf>,
    pub extra_variables: Vec<String>,
    pub config: AnsibleConfig,
    pub vault: Arc<Vault>,
    pub release: Option<Release>,
    pub build: Option<Build>,
}

pub fn run(sources: &mut Sources, request: &Request) -> Result<Vec<Target>, Failure> {
    let installer = &*OPENSHIFT_ANSIBLE;
    if let Some(release) = request.release.or(request.build.as_ref().map(Build::release))
        && !installer.releases.contains(&release)
    {
        return Err(Failure::new(unknown_release(installer, release)));
    }
    let mut targets = Vec::new();
    for candidate in discover::candidates(sources, request, installer)? {
        if let Some(mut target) = check(sources, request, installer, candidate)? {
            target.findings = target.findings.into_iter().map(|finding| pasted::remark(sources, finding)).collect();
            targets.push(target);
        }
    }
    if targets.is_empty() {
        return Err(Failure::new(format!("nothing to check: found no {} inventory; name one with -i", installer.name)));
    }
    Ok(targets)
}

fn unknown_release(installer: &Installer, release: Release) -> String {
    format!(
        "nodefit knows {} {}, not {release}",
        installer.name,
        crate::model::wording::listed(&installer.releases, 10)
    )
}

/// None for a found inventory that turns out to be another installer's.
fn check(
    sources: &mut Sources,
    request: &Request,
    installer: &Installer,
    candidate: Candidate,
) -> Result<Option<Target>, Failure> {
    let options = inventory::Options {
        config: &request.config,
        vault: &request.vault,
        extra_variables: &request.extra_variables,
        stand_in_groups: &installer.groups,
    };
    let mut target = Target { name: candidate.name, ..Target::default() };
    let inventory = match inventory::load(sources, &candidate.inputs, &options) {
        Ok(inventory) => Arc::new(inventory),
        Err(Problem::Failed(failure)) => return Err(failure),
        Err(Problem::Refused(refusal)) => {
            target.findings.push(
                Finding::refusal(Rule::InvalidInventory, Severity::Error, &refusal)
                    .note("Ansible would refuse the file"),
            );
            return Ok(candidate.is_certain.then_some(target));
        }
    };
    let is_its_variable = |definitions: &[inventory::Definition]| definitions[0].name.starts_with(&installer.mark);
    if !candidate.is_certain && !inventory.every_definition().any(is_its_variable) {
        return Ok(None);
    }
    let mut findings = quirks(&inventory, &request.vault);
    let resolver = Resolver::new(inventory.clone(), request.vault.clone(), installer.facts.clone());
    let host = profile::first_master(&inventory).expect("the inventory was loaded with a stand-in");
    let version = profile::choose_version(&resolver, host, (request.release, request.build.as_ref()), &mut findings);
    if installer.releases.contains(&version.build.release()) {
        let analyser = Analyser { installer, resolver: &resolver, host, build: &version.build };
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
    target.settle(findings, |finding| silence::is_silenced(sources, finding));
    Ok(Some(target))
}

fn quirks(inventory: &Inventory, vault: &Vault) -> Vec<Finding> {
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
            Quirk::LockedVariables(span) => Some(locked(*span)),
            // It is what every workload is unverified for.
            Quirk::UnreadSource(_) => None,
        };
    inventory.quirks.iter().filter_map(finding).collect()
}
