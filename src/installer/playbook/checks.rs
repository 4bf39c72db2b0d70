//! The checks that a profile lists: the installer's own, its bugs, and variables that it ignores.

use std::collections::HashSet;

use super::hosts::Hosts;
use super::schema::{Check, HostSet};
use super::settings::Settings;
use crate::ansible::HostId;
use crate::model::{Finding, Place, Rule, Severity, Subject, Truth, WorkloadId};

pub fn run(settings: Settings, hosts: &Hosts) {
    for (position, (at, check)) in settings.installer.checks.iter().enumerate() {
        let definitions = at.as_ref().map(|name| settings.inventory().defined_anywhere(name));
        if definitions.is_some_and(<[_]>::is_empty) {
            continue;
        }
        let members = match check.hosts {
            HostSet::FirstMaster => {
                judge(position, check, settings);
                continue;
            }
            HostSet::Masters => &hosts.masters,
            HostSet::Nodes => &hosts.nodes,
            HostSet::Cluster => &hosts.cluster,
        };
        let mut reported = HashSet::new();
        for &host in members {
            let line = check
                .at
                .as_ref()
                .and_then(|name| settings.resolver.definitions(host, name).next())
                .map(|line| line.name_span);
            if !reported.contains(&line) && judge(position, check, settings.of(host)) {
                reported.insert(line);
            }
        }
    }
}

/// Whether it reported anything.
fn judge(position: usize, check: &Check, settings: Settings) -> bool {
    let subject = match &check.at {
        Some(name) => match settings.resolver.definitions(settings.host, name).next() {
            Some(definition) => Some(definition.span()),
            None => return false,
        },
        None => check.group.as_ref().and_then(|group| settings.inventory().group_span(group)),
    };
    let mut evidence = Vec::new();
    match settings.test(&check.when, &mut evidence) {
        Truth::No => return false,
        Truth::Maybe(why) if check.severity == Severity::Error && !why.reported => {
            let message = format!("one of the installer's own checks is unverified, because {}", why.reason);
            let finding = Finding::new(Rule::Unverified, Severity::Note, message)
                .at(why.span, "not known before the playbook runs");
            settings.report(finding.note(format!("it fails if {}", check.message)).helps(why.remedy.clone()));
        }
        Truth::Maybe(_) => {}
        Truth::Yes => {
            // Without a subject, the last setting read is the one that tipped it.
            let subject = subject.or(evidence.last().map(|definition| definition.span()));
            let (inventory, group) = (settings.inventory(), check.group.as_deref().unwrap_or_default());
            let members = inventory.hosts_in(group);
            let member =
                |&host: &HostId| Some(Place::new(inventory.listing(host, group)?, format!("in [{group}]")).minor());
            let finding = Finding::new(check.rule.unwrap_or(Rule::InstallerCheck), check.severity, &check.message)
                .at(subject, &check.label)
                .places(evidence.iter().map(|definition| Place::new(definition.span(), "together with this")))
                .places(members.iter().filter_map(member))
                .about(&check.workload.as_deref().map(WorkloadId::of_component))
                .concerning(Subject::Check(position))
                .help(&check.help);
            settings.report(check.stops.iter().fold(finding, |finding, words| finding.stops_at(words)));
        }
    }
    true
}
