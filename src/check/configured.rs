//! A request, with what `nodefit.toml` adds to it.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use toml::Spanned;

use super::Request;
use super::play::{self, Likeness};
use crate::config::{Config, Target};
use crate::source::{Disk, Failure};

const WILDCARDS: [char; 3] = ['*', '?', '['];

/// One for each of its targets that is asked for; or, where paths are given, the request itself.
pub fn requests(disk: &Disk, request: &Request, config: &Config) -> Result<Vec<Request>, Failure> {
    if let Some(message) = request.chosen_targets.iter().find_map(|name| config.no_such_target(name)) {
        return Err(Failure::new(message));
    }
    let request = Request {
        profiles: request.profiles.iter().cloned().chain(config.profiles()).collect(),
        vaults_hold_only_secrets: config.vaults_hold_only_secrets(),
        ..request.clone()
    };
    let mut requests = Vec::new();
    for (name, target) in config.targets() {
        if is_chosen(disk, &request, config, name, target) {
            requests.push(of_target(disk, &request, config, name, target)?);
        }
    }
    if requests.is_empty() {
        requests.push(request);
    }
    Ok(requests.into_iter().map(|request| play::with_its_inventory(disk, request)).collect())
}

fn is_chosen(disk: &Disk, request: &Request, config: &Config, name: &str, target: &Target) -> bool {
    if !request.chosen_targets.is_empty() {
        return request.chosen_targets.iter().any(|chosen| chosen == name);
    }
    match &request.play {
        Some(play) if play::has_an_inventory(disk, play) => {
            play::likeness(disk, play, &located(config, &target.inventory), &located(config, &target.paths))
                != Likeness::Other
        }
        _ => request.names_nothing(),
    }
}

/// The target with further paths whose inventory this is, for a user who has named the inventory alone.
pub fn target_with<'a>(disk: &Disk, config: &'a Config, inventories: &[PathBuf]) -> Option<&'a str> {
    let resolved = |paths: &[PathBuf]| Vec::from_iter(paths.iter().map(|path| disk.resolve(path)));
    let has_more = |target: &Target| {
        !target.paths.is_empty() && resolved(&located(config, &target.inventory)) == resolved(inventories)
    };
    config.targets().find(|(_, target)| has_more(target)).map(|(name, _)| name)
}

fn located(config: &Config, paths: &[PathBuf]) -> Vec<PathBuf> {
    paths.iter().map(|path| config.locate(path)).collect()
}

/// The command line has the last word.
fn of_target(disk: &Disk, request: &Request, config: &Config, name: &str, target: &Target) -> Result<Request, Failure> {
    let snapshot = target.snapshot.as_slice().iter().filter(|_| request.cluster.is_none());
    let extra = target.extra_vars.iter().map(|flag| match flag.strip_prefix('@') {
        Some(path) => format!("@{}", config.locate(path.as_ref()).display()),
        None => flag.clone(),
    });
    let choice = |(operator, version): (&String, &Spanned<String>)| {
        parsed(config, &Spanned::new(version.span(), format!("{operator}={}", version.get_ref())))
    };
    let choices = target.operator_versions.iter().map(choice).chain(request.operator_versions.iter().cloned().map(Ok));
    let mut paths: Vec<_> = snapshot.map(|path| config.locate(path)).collect();
    paths.extend(expanded(disk, config, &target.paths)?);
    for path in &request.paths {
        if paths.iter().all(|own| disk.resolve(own) != disk.resolve(path)) {
            paths.push(path.clone());
        }
    }
    Ok(Request {
        target: Some(name.to_owned()),
        changed: if loses_a_file(disk, request, config, target) { None } else { request.changed.clone() },
        paths,
        inventories: [located(config, &target.inventory), request.inventories.clone()].concat(),
        extra_variables: extra.chain(request.extra_variables.clone()).collect(),
        playbook_dir: request.playbook_dir.clone().or(target.playbook_dir.as_ref().map(|path| config.locate(path))),
        facts: request.facts.clone().or(target.facts.as_ref().map(|path| config.locate(path))),
        release: request.release.or(target.release.as_ref().map(|text| parsed(config, text)).transpose()?),
        build: request.build.clone().or(target
            .installer_version
            .as_ref()
            .map(|text| parsed(config, text))
            .transpose()?),
        operator_versions: choices.collect::<Result<_, _>>()?,
        namespace: request.namespace.clone().or(target.namespace.clone()),
        is_complete: request.is_complete || target.complete,
        ..request.clone()
    })
}

/// Whether a changed file has gone from a folder or a pattern of the target's. It can no longer show that it was part of it.
fn loses_a_file(disk: &Disk, request: &Request, config: &Config, target: &Target) -> bool {
    let mut gone = request.changed.iter().flatten().filter(|file| !disk.exists(file));
    let fixed_part = |path: &PathBuf| {
        let parts = path.components().take_while(|part| !part.as_os_str().to_string_lossy().contains(WILDCARDS));
        disk.resolve(&config.locate(&parts.collect::<PathBuf>()))
    };
    gone.any(|file| target.paths.iter().any(|path| disk.resolve(file).starts_with(fixed_part(path))))
}

/// Each path, or all that it matches if it is a pattern.
fn expanded(disk: &Disk, config: &Config, paths: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
    let mut expanded = Vec::new();
    for path in paths {
        let pattern = path.to_string_lossy();
        if !pattern.contains(WILDCARDS) || disk.exists(&config.locate(path)) {
            expanded.push(config.locate(path));
            continue;
        }
        let failure = |fault: &str| Failure::new(format!("{}: the pattern {pattern} {fault}", config.path.display()));
        let folder = config.path.parent().unwrap_or(Path::new(""));
        let matches = disk.glob(folder, &pattern).map_err(|error| failure(&format!("is malformed: {}", error.msg)))?;
        if matches.is_empty() {
            return Err(failure("matches nothing"));
        }
        expanded.extend(matches);
    }
    Ok(expanded)
}

fn parsed<T: FromStr<Err: Into<String>>>(config: &Config, text: &Spanned<String>) -> Result<T, Failure> {
    text.get_ref().parse().map_err(|expected| config.mistake(text.span(), expected))
}
