//! Finds the targets, and takes each from its files to its findings.

mod analyse;
mod blame;
mod changed;
mod component_claims;
mod configured;
mod contents;
mod discover;
mod documents;
mod grouping;
mod inventory;
mod pairing;
mod pasted;
mod pipeline;
mod reader;
mod request;
mod search;
mod silence;
mod target;
mod unlisted;
mod what_if;

use std::path::PathBuf;
use std::sync::Arc;

use changed::Changed;
pub use contents::Part;
use discover::Candidate;
use inventory::Reading;
use pipeline::Pipeline;
pub use reader::Reader;
pub use request::Request;
use target::Recipe;
pub use target::{Target, Verdict};

use crate::ansible::Input;
use crate::config::Config;
use crate::installer::Pools;
use crate::model::{Finding, Rule, Severity};
use crate::operator::Operators;
use crate::source::{Failure, Sources};
use crate::{explain, kube, live};

pub fn run(sources: &mut Sources, request: &Request) -> Result<Vec<Target>, Failure> {
    let config = config(sources, request)?;
    let requests = configured::requests(&sources.disk, request, &config)?;
    let mut targets = Vec::new();
    for request in &requests {
        let found = targets_of(sources, &Arc::new(request.clone()), &config)?;
        if found.is_empty() && request.changed.is_none() {
            let place = request.target.as_ref().map(|name| format!(" in the target {name}")).unwrap_or_default();
            return Err(Failure::new(format!(
                "nothing to check{place}: found no installer's inventory and no Kubernetes object"
            )));
        }
        targets.extend(found);
    }
    let has_all_configured = request.chosen_targets.is_empty() && requests.iter().any(|it| it.target.is_some());
    if has_all_configured && let Some(files) = &request.changed {
        targets.extend(unlisted_targets(sources, &Arc::new(request.clone()), &config, files, &requests)?);
    }
    if request.changed.is_some() {
        // A hook has nothing to say of YAML that makes no pods.
        targets.retain(|target| {
            target.has_something_to_place()
                || target.findings.iter().any(|it| it.rule != Rule::NotRead || it.severity != Severity::Note)
        });
        return Ok(targets);
    }
    Ok(worth_reporting(targets))
}

/// Leaves out those with nothing to place and no finding. A run that has no workload at all has checked nothing.
fn worth_reporting(mut targets: Vec<Target>) -> Vec<Target> {
    if targets.iter().any(Target::has_something_to_report) {
        targets.retain(Target::has_something_to_report);
    } else {
        targets.truncate(1);
    }
    if targets.iter().all(|target| !target.has_something_to_place() && target.verdict() == Verdict::Pass)
        && let Some(first) = targets.first_mut()
    {
        let note = Finding::new(Rule::Unverified, Severity::Note, "no workload was found, so nothing was placed");
        first.findings.push(note.help("name the manifests or the inventory that are to be checked"));
    }
    targets
}

fn unlisted_targets(
    sources: &mut Sources,
    request: &Arc<Request>,
    config: &Config,
    files: &[PathBuf],
    listed: &[Request],
) -> Result<Vec<Target>, Failure> {
    let changed = Changed::new(&sources.disk, files);
    let operators = Operators::load(sources, &[], &[])?;
    let candidates =
        unlisted::inventories(&mut Reader { sources, operators: &operators, cluster: None }, &changed, listed)?;
    let checker = Checker { request, config, operators: &operators };
    candidates.into_iter().map(|candidate| checker.check(sources, candidate)).collect()
}

/// Reads one target's files anew, from the disk of `sources`, and checks it. No other target is looked for.
pub fn again(sources: &mut Sources, target: &Target) -> Result<Target, Failure> {
    let Recipe { request, inventories, is_certain, parts } = &target.recipe;
    let config = config(sources, request)?;
    let operators = Operators::load(sources, &request.profiles, &request.operator_versions)?;
    let candidate = Candidate {
        names: vec![target.name.clone()],
        inputs: inventories.iter().cloned().map(Input::from).collect(),
        is_certain: *is_certain,
        contents: Reader { sources, operators: &operators, cluster: request.cluster.as_deref() }.parts(parts)?,
        remark: target.remark.clone(),
    };
    Checker { request, config: &config, operators: &operators }.check(sources, candidate)
}

fn config(sources: &mut Sources, request: &Request) -> Result<Config, Failure> {
    match &request.config_file {
        Some(path) => Config::read(sources, path),
        None => Ok(Config::default()),
    }
}

fn targets_of(sources: &mut Sources, request: &Arc<Request>, config: &Config) -> Result<Vec<Target>, Failure> {
    inventory::validate_versions(request)?;
    let operators = Operators::load(sources, &request.profiles, &request.operator_versions)?;
    let changed = request.changed.as_ref().map(|files| Changed::new(&sources.disk, files));
    let mut reader = Reader { sources, operators: &operators, cluster: request.cluster.as_deref() };
    let candidates = discover::candidates(&mut reader, request, changed.as_ref())?;

    let checker = Checker { request, config, operators: &operators };
    let mut targets = Vec::new();
    for candidate in candidates {
        // A file that only looked like an inventory is no target, so a search that finds only such has nothing to check.
        let may_be_nothing = candidate.contents.is_empty() && (candidate.has_inventory() || !targets.is_empty());
        let target = checker.check(sources, candidate)?;
        if !may_be_nothing || target.has_something_to_report() {
            targets.push(target);
        }
    }
    Ok(targets)
}

/// The user's ignores for one target, in comments and in `nodefit.toml`.
struct Ignores<'a> {
    sources: &'a Sources,
    checker: &'a Checker<'a>,
}

impl explain::Ignores for Ignores<'_> {
    fn are_any(&self) -> bool {
        self.checker.config.has_ignores() || self.sources.files().any(|file| file.text.contains("nodefit:"))
    }

    fn cover(&self, finding: &Finding) -> bool {
        self.checker.is_ignored(self.sources, finding)
    }
}

/// What the targets of one request share.
struct Checker<'a> {
    request: &'a Arc<Request>,
    config: &'a Config,
    operators: &'a Operators,
}

impl Checker<'_> {
    fn check(&self, sources: &mut Sources, mut candidate: Candidate) -> Result<Target, Failure> {
        let request = self.request;
        let read_before = sources.files().count();
        let mut of_inventory = Vec::new();
        let reading = inventory::read(sources, request, &candidate, &mut of_inventory)?;
        let inventories: Vec<_> = candidate.inputs.iter().map(|input| input.path.clone()).collect();
        let mut files = inventories.clone();
        files.extend(sources.files().skip(read_before).filter_map(|file| file.path.clone()));
        files.extend(candidate.contents.files.iter().cloned());

        let objects = &mut candidate.contents.objects.list;
        live::parse_the_rest(sources, objects);
        *objects = kube::with_additions_applied(std::mem::take(objects));
        let has_playbook = matches!(reading, Reading::Playbook(..));
        let mut pools = Vec::new();
        if has_playbook || !candidate.contents.is_empty() {
            pools = self.config.pools(request.target.as_deref(), has_playbook);
        }
        let pipeline = Pipeline {
            sources,
            request,
            operators: self.operators,
            contents: &candidate.contents,
            pools: Pools(pools),
        };
        let (analysis, basis) = analyse::analyse(&pipeline, reading, &Ignores { sources, checker: self })?;

        let findings = [analysis.of_objects, of_inventory, analysis.findings].concat();
        let (findings, silenced) = self.as_reported(sources, &candidate, findings);
        Ok(Target {
            name: candidate.name(),
            basis,
            remark: candidate.remark,
            files,
            cluster: analysis.cluster,
            workloads: analysis.workloads,
            placements: analysis.placements,
            findings,
            silenced,
            recipe: Recipe {
                request: request.clone(),
                inventories,
                is_certain: candidate.is_certain,
                parts: candidate.contents.parts,
            },
        })
    }

    fn is_ignored(&self, sources: &Sources, finding: &Finding) -> bool {
        silence::is_silenced(sources, finding) || self.config.ignores(sources, self.request.target.as_deref(), finding)
    }

    /// The findings at the levels that the user has set, and how many more the user has silenced.
    fn as_reported(&self, sources: &Sources, candidate: &Candidate, findings: Vec<Finding>) -> (Vec<Finding>, usize) {
        let dumps = candidate.contents.dumped_files();
        let mut kept = Vec::new();
        let mut silenced = Vec::new();
        for mut finding in findings {
            // To edit a dump would be to hide the fault, and leave the cluster as it is.
            finding.suggestions.retain(|suggestion| !dumps.contains(&suggestion.span.file));
            finding.severity = self.config.severity(&finding);
            if self.is_ignored(sources, &finding) {
                silenced.push(finding);
            } else {
                kept.push(pasted::remark(sources, finding));
            }
        }
        (grouping::grouped(kept), grouping::grouped(silenced).len())
    }
}
