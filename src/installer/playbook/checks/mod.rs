//! The checks that a profile lists: the installer's assertions, its bugs, and variables that it ignores.

mod words;

use foldhash::HashSet;
use indexmap::IndexSet;

use super::hosts::Hosts;
use super::profile::{Check, Condition, HostSet};
use super::settings::{Setting, Settings};
use crate::ansible::{Definition, HostId};
use crate::model::{Finding, Severity, Subject, Truth};

pub fn run(settings: Settings, hosts: &Hosts) {
    let inventory = settings.inventory();
    let mut kinds = HashSet::default();
    let one_of_each_kind: Vec<_> = inventory.hosts().filter(|&host| kinds.insert(inventory.groups_of(host))).collect();

    let checks = settings.profile.all_checks().enumerate();
    for (position, check, at) in checks.flat_map(|(nth, check)| check.subjects().map(move |at| (nth, check, at))) {
        if !at.is_empty() && at.iter().all(|name| inventory.defined_anywhere(name).is_empty()) {
            continue;
        }
        let judge = Judge { position, check, at, settings };
        let members = match settings.pick(&check.hosts).copied().unwrap_or_default() {
            HostSet::FirstMaster => {
                settings.report_all(judge.finding(settings));
                continue;
            }
            HostSet::Masters => &hosts.masters,
            HostSet::Nodes => &hosts.nodes,
            HostSet::Cluster => &hosts.cluster,
            HostSet::All => &hosts.all,
        };
        if check.once {
            judge.once(members);
        } else if judge.differs_by_host() {
            judge.each(members.iter().copied());
        } else {
            judge.each(one_of_each_kind.iter().copied().filter(|host| members.contains(host)));
        }
    }
}

struct Judge<'a> {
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
    stranger: Option<(Setting, &'a [String])>,
}

impl<'a> Judge<'a> {
    /// Whether hosts of the same groups may get different answers.
    fn differs_by_host(&self) -> bool {
        let differs = |name: &str| self.settings.resolver.differs_by_host(name);
        let mut any = self.check.at_host || self.at.iter().any(|name| differs(name));
        self.check.when.for_each_leaf(&mut |leaf| {
            any |= match leaf {
                Condition::Jinja(expression) => expression.words().any(differs),
                _ => leaf.variable().is_some_and(|name| differs(name)),
            }
        });
        any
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
        let mut fault = Fault { check, at, settings, evidence: Vec::new(), stranger: None };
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
        let is_a_stranger = match setting.value.known() {
            Ok(value) => (!allowed.contains(&value.python_str())).into(),
            Err(why) => Truth::Maybe(why),
        };
        self.evidence.extend(setting.via.iter().cloned());
        self.stranger = Some((setting, allowed));
        Truth::all([holds, is_a_stranger])
    }
}

/// The first of the check's variables that the user has set.
fn definition_at_fault<'a>(at: &'a [String], settings: Settings<'a>) -> Option<&'a Definition> {
    at.iter().find_map(|name| settings.resolver.definitions(settings.host, name).next())
}
