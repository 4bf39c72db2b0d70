//! Finds the targets, and takes each from its files to its findings.

mod analyse;
mod blame;
mod candidate;
mod changed;
mod charts;
mod checker;
mod component_claims;
mod configured;
mod contents;
mod discover;
mod documents;
mod examples;
mod gitops;
mod grouping;
mod installs;
mod inventory;
mod pairing;
mod pasted;
mod pipeline;
mod play;
mod reader;
mod rendering;
mod request;
mod search;
mod shared_cluster;
mod silence;
mod since;
mod target;
mod templates;
mod unlisted;
mod what_if;

use std::path::PathBuf;
use std::sync::Arc;

use candidate::Candidate;
use changed::Changed;
pub use charts::Charts;
use checker::Checker;
pub use contents::Part;
pub use examples::differences;
use reader::ClusterFiles;
pub use reader::Reader;
pub use rendering::{render, search};
pub use request::Request;
pub use since::keep_what_is_new;
use target::Recipe;
pub use target::{Target, Verdict};

use crate::ansible::Input;
use crate::config::Config;
use crate::model::{Finding, Rule, Severity};
use crate::operator::Operators;
use crate::source::{Failure, Sources, parallel};

pub fn run(sources: &mut Sources, request: &Request) -> Result<Vec<Target>, Failure> {
    let config = config(sources, request)?;
    let requests = configured::requests(&sources.disk, request, &config)?;
    let clusters = (requests.len() > 1).then(ClusterFiles::default);
    let found = parallel::each(Vec::from_iter(&requests), |request| {
        let found = targets_of(&mut sources.handle(), &Arc::new(request.clone()), &config, clusters.as_ref())?;
        if found.is_empty() && request.changed.is_none() && !request.is_of_the_past {
            let place = request.target.as_ref().map(|name| format!(" in the target {name}")).unwrap_or_default();
            return Err(Failure::new(format!(
                "nothing to check{place}: found no installer's file and no Kubernetes object, outside templates and what .gitignore matches"
            )));
        }
        Ok(found)
    })?;
    let mut targets: Vec<_> = found.into_iter().flatten().collect();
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
    // Not for a hook, whose passwords may be those of the targets that it does not check this time.
    request.vault.refuse_useless_flags()?;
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
    config: &Arc<Config>,
    files: &[PathBuf],
    listed: &[Request],
) -> Result<Vec<Target>, Failure> {
    let changed = Changed::new(&sources.disk, files);
    let operators = Operators::load(sources, &[], &[])?;
    let candidates = unlisted::inventories(&mut Reader::new(sources, &operators, None), &changed, listed)?;
    let checker = Checker { request, config, operators: &operators, helm: None };
    candidates.into_iter().map(|candidate| checker.check(sources, candidate)).collect()
}

/// Reads one target's files anew, from the disk of `sources`, and checks it. No other target is looked for.
pub fn again(sources: &mut Sources, target: &Target) -> Result<Target, Failure> {
    let Recipe { request, inventories, is_certain, parts, helm, .. } = &target.recipe;
    let config = config(sources, request)?;
    let operators = Operators::load(sources, &request.profiles, &request.operator_versions)?;
    let candidate = Candidate {
        names: vec![target.name.clone()],
        inputs: inventories.iter().cloned().map(Input::from).collect(),
        is_certain: *is_certain,
        contents: Reader::of(sources, &operators, request, helm.as_ref()).parts(parts)?,
        remark: target.remark.clone(),
        ..Candidate::default()
    };
    Checker { request, config: &config, operators: &operators, helm: helm.clone() }.check(sources, candidate)
}

fn config(sources: &mut Sources, request: &Request) -> Result<Arc<Config>, Failure> {
    match &request.config_file {
        Some(path) => Config::read(sources, path).map(Arc::new),
        None => Ok(Arc::default()),
    }
}

fn targets_of(
    sources: &mut Sources,
    request: &Arc<Request>,
    config: &Arc<Config>,
    clusters: Option<&ClusterFiles>,
) -> Result<Vec<Target>, Failure> {
    inventory::validate_versions(request)?;
    let operators = Operators::load(sources, &request.profiles, &request.operator_versions)?;
    let changed = request.changed.as_ref().map(|files| Changed::new(&sources.disk, files));
    let helm = request.charts.helm(config);
    let candidates = charts::candidates(sources, &operators, request, helm.as_ref(), changed.as_ref(), clusters)?;

    let checked = parallel::each(candidates, |mut candidate| {
        let helm =
            charts::for_its_own_nodes(&mut sources.handle(), &operators, request, helm.as_ref(), &mut candidate)?;
        let (is_empty, has_inventory) = (candidate.contents.is_empty(), candidate.has_inventory());
        let target = Checker { request, config, operators: &operators, helm }.check(sources, candidate)?;
        Ok((target, is_empty, has_inventory))
    })?;
    let mut targets = Vec::new();
    for (target, is_empty, has_inventory) in checked {
        // A file that only looked like an inventory is no target, so a search that finds only such has nothing to check.
        let may_be_nothing = is_empty && (has_inventory || !targets.is_empty());
        if !may_be_nothing || target.has_something_to_report() {
            targets.push(target);
        }
    }
    Ok(targets)
}
