//! The checks that a profile lists: the installer's assertions, its bugs, and variables that it ignores.

mod inputs;
mod words;

use foldhash::HashSet;
use indexmap::IndexSet;

use super::hosts::Hosts;
use super::profile::{Check, HostSet};
use super::settings::{Setting, Settings};
use crate::ansible::{Definition, HostId};
use crate::model::{Finding, Severity, Subject, Truth};

pub fn run(settings: Settings, hosts: &Hosts) {
    let inventory = settings.inventory();
    let mut seen = HashSet::default();
    let samples: Vec<_> = inventory.hosts().filter(|&host| seen.insert(inventory.groups_of(host))).collect();
    for (position, check) in settings.profile.all_checks().enumerate() {
        for at in check.subjects() {
            if at.is_empty() || at.iter().any(|name| !inventory.defined_anywhere(name).is_empty()) {
                Judge { position, check, at, settings }.run(hosts, &samples);
            }
        }
    }
}

/// One check, as it is made for the variables `at`.
struct Judge<'a> {
    /// Among the profile's checks.
    position: usize,
    check: &'a Check,
    at: &'a [String],
    /// Those of the first master.
    settings: Settings<'a>,
}

/// What a check found on one host.
struct Fault<'a> {
    check: &'a Check,
    at: &'a [String],
    settings: Settings<'a>,
    /// The user's settings that the check read, in order.
    evidence: Vec<Definition>,
    /// The setting that is not one of those allowed, and those that are.
    not_allowed: Option<(Setting, &'a [String])>,
}

impl<'a> Judge<'a> {
    /// `samples` has one host for each combination of groups. It answers for the others, unless they differ in a
    /// variable that the check depends on.
    fn run(&self, hosts: &Hosts, samples: &[HostId]) {
        let Self { check, at, settings, .. } = *self;
        let members = match settings.pick(&check.hosts).copied().unwrap_or_default() {
            HostSet::FirstMaster => return settings.report_all(self.finding(settings)),
            HostSet::Masters => &hosts.masters,
            HostSet::Nodes => &hosts.nodes,
            HostSet::Cluster => &hosts.cluster,
            HostSet::All => &hosts.all,
        };
        let mut samples = samples.iter().copied().filter(|host| members.contains(host));
        if check.once {
            self.once(members);
        } else if inputs::of(settings.profile, at, &check.when).any(|name| settings.resolver.differs_by_host(name)) {
            self.each(members.iter().copied());
        } else if !check.at_host {
            self.each(samples);
        } else if samples.any(|host| self.finding(settings.of(host)).is_some()) {
            // Each host at fault gets a finding at its own line.
            self.each(members.iter().copied());
        }
    }

    /// Hosts that take the check's variable from one line get one finding.
    fn each(&self, hosts: impl Iterator<Item = HostId>) {
        let mut reported = HashSet::default();
        for host in hosts {
            let settings = self.settings.of(host);
            let line = definition_at_fault(self.at, settings).map(|definition| definition.name_span);
            if (self.check.at_host || !reported.contains(&line))
                && let Some(finding) = self.finding(settings)
            {
                settings.report(finding);
                reported.insert(line);
            }
        }
    }

    /// Which host a play has first can depend on how Ansible is run, so an error needs the first master to agree.
    fn once(&self, hosts: &IndexSet<HostId>) {
        let of_master = self.finding(self.settings.of(self.settings.host));
        let Some(&first) = hosts.iter().min().filter(|&&first| first != self.settings.host) else {
            return self.settings.report_all(of_master);
        };
        let (finding, spared) = match (of_master, self.finding(self.settings.of(first))) {
            (None, None) => return,
            (Some(finding), Some(_)) => return self.settings.report(finding),
            (Some(finding), None) => (finding, first),
            (None, Some(finding)) => (finding, self.settings.host),
        };
        let name = self.settings.inventory().host_name(spared);
        let note = format!("the playbook tests this on its first host alone, and on {name} it would pass");
        self.settings.report(finding.at_most(Severity::Warning).note(note));
    }

    /// None if the check passes on the host, or needs facts that are not given.
    fn finding(&self, settings: Settings<'a>) -> Option<Finding> {
        let Self { check, at, .. } = *self;
        if !at.is_empty() && definition_at_fault(at, settings).is_none() {
            return None;
        }
        let mut fault = Fault { check, at, settings, evidence: Vec::new(), not_allowed: None };
        match fault.test() {
            Truth::Yes => Some(fault.finding().concerning(Subject::Check(self.position))),
            Truth::Maybe(_) if check.if_known => None,
            Truth::Maybe(why) if check.severity == Severity::Error && !why.reported && !why.is_a_fact => {
                Some(fault.unverified(&why))
            }
            Truth::Maybe(_) | Truth::No => None,
        }
    }
}

impl Fault<'_> {
    fn test(&mut self) -> Truth {
        let Self { check, settings, .. } = *self;
        let holds = settings.test(&check.when, &mut self.evidence);
        if !check.one_of.is_given() || !holds.is_possible() {
            return holds;
        }
        let Some((setting, allowed)) = settings.get(&check.at[0]).zip(settings.pick(&check.one_of)) else {
            return Truth::No;
        };
        let is_not_allowed = match setting.value.known() {
            Ok(value) => (!allowed.contains(&value.python_str())).into(),
            Err(why) => Truth::Maybe(why),
        };
        self.evidence.extend(setting.via.iter().cloned());
        self.not_allowed = Some((setting, allowed));
        Truth::all([holds, is_not_allowed])
    }
}

/// The first of the check's variables that the user has set.
fn definition_at_fault<'a>(at: &'a [String], settings: Settings<'a>) -> Option<&'a Definition> {
    at.iter().find_map(|name| settings.resolver.definitions(settings.host, name).next())
}
