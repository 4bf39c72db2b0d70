//! The checks that a profile lists: the installer's own, its bugs, and variables that it ignores.

use std::collections::HashSet;

use indexmap::IndexSet;

use super::hosts::Hosts;
use super::profile::{Check, HostSet};
use super::settings::Settings;
use crate::ansible::{Definition, HostId};
use crate::model::{Finding, Place, Rule, Severity, Subject, Truth, WorkloadId};
use crate::source::Unknown;

pub fn run(settings: Settings, hosts: &Hosts) {
    for (position, check) in settings.profile.checks.iter().enumerate() {
        if check.at.as_ref().is_some_and(|name| settings.inventory().defined_anywhere(name).is_empty()) {
            continue;
        }
        match check.hosts {
            HostSet::FirstMaster => _ = judge(position, check, settings),
            HostSet::Masters => judge_each(position, check, settings, &hosts.masters),
            HostSet::Nodes => judge_each(position, check, settings, &hosts.nodes),
            HostSet::Cluster => judge_each(position, check, settings, &hosts.cluster),
        }
    }
}

/// Hosts that take the check's variable from one line get one finding.
fn judge_each(position: usize, check: &Check, settings: Settings, hosts: &IndexSet<HostId>) {
    let mut reported = HashSet::new();
    for &host in hosts {
        let line = definition_at_fault(check, settings.of(host)).map(|definition| definition.name_span);
        if !reported.contains(&line) && judge(position, check, settings.of(host)) {
            reported.insert(line);
        }
    }
}

fn definition_at_fault<'a>(check: &'a Check, settings: Settings<'a>) -> Option<&'a Definition> {
    settings.resolver.definitions(settings.host, check.at.as_ref()?).next()
}

/// Whether the check fails, or may.
fn judge(position: usize, check: &Check, settings: Settings) -> bool {
    if check.at.is_some() && definition_at_fault(check, settings).is_none() {
        return false;
    }
    let mut evidence = Vec::new();
    match settings.test(&check.when, &mut evidence) {
        Truth::No => return false,
        Truth::Maybe(why) if check.severity == Severity::Error && !why.reported => {
            settings.report(unverified(check, &why));
        }
        Truth::Maybe(_) => {}
        Truth::Yes => settings.report(failure(check, settings, &evidence).concerning(Subject::Check(position))),
    }
    true
}

fn unverified(check: &Check, why: &Unknown) -> Finding {
    let message = format!("one of the installer's own checks is unverified, because {}", why.reason);
    Finding::new(Rule::Unverified, Severity::Note, message)
        .at(why.span, "not known before the playbook runs")
        .note(format!("it fails if {}", check.message))
        .helps(why.remedy.clone())
}

/// `evidence` are the settings that the check's condition read.
fn failure(check: &Check, settings: Settings, evidence: &[Definition]) -> Finding {
    let inventory = settings.inventory();
    let named = match definition_at_fault(check, settings) {
        Some(definition) => Some(definition.span()),
        None => check.group.as_ref().and_then(|group| inventory.group_span(group)),
    };
    // If the check names no line, the last setting read is the one that tipped it.
    let at_fault = named.or(evidence.last().map(Definition::span));
    let mut finding = Finding::new(check.rule.unwrap_or(Rule::InstallerCheck), check.severity, &check.message)
        .at(at_fault, &check.label)
        .places(evidence.iter().map(|definition| Place::new(definition.span(), "together with this")))
        .about(&check.workload.as_deref().map(WorkloadId::of_component))
        .help(&check.help);
    if let Some(group) = &check.group {
        let listings = inventory.hosts_in(group).into_iter().filter_map(|host| inventory.listing(host, group));
        finding = finding.places(listings.map(|span| Place::new(span, format!("in [{group}]")).minor()));
    }
    match &check.stops {
        Some(words) => finding.stops_at(words),
        None => finding,
    }
}
