//! Finds the targets, and takes each from its files to its findings.

mod analysis;
mod changed;
mod configured;
mod discover;
mod found_inventory;
mod install;
mod overrides;
mod pasted;
mod silence;
mod target;
mod vaults;
mod versions;
mod walk;

use std::path::PathBuf;
use std::sync::Arc;

use changed::Changed;
use discover::Candidate;
pub use target::{Target, Verdict};

use crate::admission::{Context, Purpose};
use crate::ansible::{AnsibleConfig, Vault};
use crate::config::Config;
use crate::installer::playbook::{Build, Release};
use crate::live::client::Snapshot;
use crate::model::{Finding, Severity};
use crate::operator::{Choice, Operators};
use crate::source::{Failure, Sources};
use crate::{placement, rules};

#[derive(Clone)]
pub struct Request {
    pub paths: Vec<PathBuf>,
    /// Those of `-i`, which make one target.
    pub inventories: Vec<PathBuf>,
    pub extra_variables: Vec<String>,
    pub config: Arc<AnsibleConfig>,
    pub vault: Arc<Vault>,
    pub vaults_hold_only_secrets: bool,
    pub release: Option<Release>,
    pub build: Option<Build>,
    pub namespace: Option<String>,
    pub cluster: Option<Arc<Snapshot>>,
    pub purpose: Purpose,
    pub is_complete: bool,
    pub profiles: Vec<PathBuf>,
    pub operator_versions: Vec<Choice>,
    /// `nodefit.toml`, and those of its targets that `--target` names.
    pub config_file: Option<PathBuf>,
    pub chosen_targets: Vec<String>,
    /// The one of them that the rest has been filled in from.
    pub target: Option<String>,
    /// Only the targets that these files belong to are wanted.
    pub changed: Option<Vec<PathBuf>>,
}

impl Request {
    /// For the targets that `files` belong to: those found in `folders` or, with none, those of `nodefit.toml`.
    /// What the command line says of its own target is left out.
    pub fn for_files(&self, folders: Vec<PathBuf>, files: Vec<PathBuf>) -> Self {
        Self {
            paths: folders,
            changed: Some(files),
            inventories: Vec::new(),
            extra_variables: Vec::new(),
            release: None,
            build: None,
            namespace: None,
            cluster: None,
            is_complete: false,
            operator_versions: Vec::new(),
            chosen_targets: Vec::new(),
            ..self.clone()
        }
    }
    fn context(&self) -> Context<'_> {
        let focus = self.namespace.as_deref();
        let namespace = focus.or(self.cluster.as_ref().map(|cluster| &*cluster.namespace)).unwrap_or("default");
        Context { namespace, focus, is_complete: self.is_complete, purpose: self.purpose }
    }

    fn names_nothing(&self) -> bool {
        self.paths.is_empty() && self.inventories.is_empty() && self.cluster.is_none()
    }
}

pub fn run(sources: &mut Sources, request: &Request) -> Result<Vec<Target>, Failure> {
    let config = request.config_file.as_ref().map(|path| Config::read(sources, path)).transpose()?.unwrap_or_default();
    let mut targets = Vec::new();
    for request in configured::requests(request, &config)? {
        let found = targets_of(sources, &request, &config)?;
        if found.is_empty() && request.changed.is_none() {
            let place = request.target.map(|name| format!(" in the target {name}")).unwrap_or_default();
            return Err(Failure::new(format!(
                "nothing to check{place}: found no installer's inventory and no Kubernetes object"
            )));
        }
        targets.extend(found);
    }
    // A hook has nothing to say of YAML that makes no pods.
    let matters = |target: &Target| {
        !target.workloads.is_empty() || target.findings.iter().any(|finding| finding.severity != Severity::Note)
    };
    targets.retain(|target| request.changed.is_none() || matters(target));
    Ok(targets)
}

fn targets_of(sources: &mut Sources, request: &Request, config: &Config) -> Result<Vec<Target>, Failure> {
    install::vet_versions(request)?;
    let operators = Operators::load(sources, &request.profiles, &request.operator_versions)?;
    let settings = request.profiles.iter().chain(&request.config_file).cloned();
    let changed = request.changed.as_ref().and_then(|files| Changed::new(&sources.disk, files, settings));
    let mut targets = Vec::new();
    for mut candidate in discover::candidates(sources, request, &operators, changed.as_ref())? {
        let has_inventory = !candidate.inputs.is_empty();
        if has_inventory || !candidate.objects.is_empty() {
            candidate.objects.pools =
                config.pools(request.target.as_deref(), has_inventory).into_iter().cloned().collect();
        }
        candidate.objects.apply_additions();
        candidate.objects.expand(sources, &operators, request.context())?;
        candidate.objects.limit_pods()?;
        let mut target = Target { name: candidate.name(), ..Target::default() };
        let read_before = sources.files().count();
        let mut findings = candidate.objects.findings();
        findings.extend(candidate.objects.pending_findings(request.context(), has_inventory));
        if !has_inventory || !install::check(sources, request, &candidate, &mut target, &mut findings)? {
            if candidate.objects.is_empty() && findings.is_empty() && (has_inventory || !targets.is_empty()) {
                continue;
            }
            if has_inventory && !candidate.objects.is_empty() {
                candidate.objects.pools = config.pools(request.target.as_deref(), false).into_iter().cloned().collect();
            }
            check_objects(request, &candidate, &mut target, &mut findings);
        }
        target.files = candidate.inputs.iter().map(|input| input.path.clone()).collect();
        target.files.extend(sources.files().skip(read_before).filter_map(|file| file.path.clone()));
        target.files.extend(candidate.objects.files.iter().cloned());
        findings.extend(rules::inventory_drift::findings(&target.cluster));
        let dumps = candidate.objects.dumped_files();
        let finished = |mut finding: Finding| {
            // To edit a dump would be to hide the fault, and leave the cluster as it is.
            finding.suggestions.retain(|suggestion| !dumps.contains(&suggestion.span.file));
            pasted::remark(sources, Finding { severity: config.severity(&finding), ..finding })
        };
        let is_silenced = |finding: &Finding| {
            silence::is_silenced(sources, finding) || config.ignores(sources, request.target.as_deref(), finding)
        };
        target.settle(findings.into_iter().map(finished).collect(), is_silenced);
        targets.push(target);
    }
    Ok(targets)
}

fn check_objects(request: &Request, candidate: &Candidate, target: &mut Target, findings: &mut Vec<Finding>) {
    candidate.objects.assemble(request.context(), &mut target.cluster, &mut target.workloads);
    target.placements = placement::place(&target.cluster, &target.workloads);
    target.basis = Some(
        if target.cluster.is_complete && candidate.objects.forbids_nothing() {
            "a complete view"
        } else {
            "a partial view"
        }
        .to_owned(),
    );
    findings.extend(rules::shortfalls(target.scene()));
    findings.extend(rules::advice(target.scene()));
}
