//! Makes a namespace's items under each outlook, and says what the differences mean for each workload.

use std::sync::Arc;

use super::charge::{POD_OBJECTS, counts_controllers};
use super::creation::{Cause, Creation, Item, Outlook, Refused, Stop};
use super::ledger::Ledger;
use super::namespace::Namespace;
use super::{Consumer, findings};
use crate::model::{Claim, Cutoff, Finding, Mount, Replicas, Severity, Subject, Workload};
use crate::source::Unknown;

pub struct Trials<'a> {
    namespace: &'a Namespace<'a>,
    /// These three give, by item, where it stops under that outlook.
    as_written: Vec<Option<Stop>>,
    at_least: Vec<Option<Stop>>,
    at_worst: Vec<Option<Stop>>,
    /// What is used while the pods that are to be replaced still run.
    before: Ledger<'a>,
    /// What is used once all is applied as written.
    after: Ledger<'a>,
    /// What would be used if no quota refused anything.
    needed: Ledger<'a>,
}

impl<'a> Trials<'a> {
    pub fn run(namespace: &'a Namespace<'a>, creation: Creation, lists_all_use: bool) -> Self {
        let run = |outlook, ledger: &mut Ledger| Creation { outlook, ..creation }.run(&namespace.items, ledger);
        // A snapshot lists only the controllers that have pods.
        let is_of_others = |key: &str| lists_all_use && !counts_controllers(key);
        let start = namespace.with_unlisted_use(&namespace.staying, is_of_others);
        let (mut after, mut needed) = (start.clone(), start.clone());
        run(Outlook::Unlimited, &mut needed);
        Self {
            namespace,
            as_written: run(Outlook::AsWritten, &mut after),
            at_least: run(Outlook::AtLeast, &mut start.clone()),
            at_worst: run(Outlook::AtWorst, &mut namespace.with_unlisted_use(&namespace.staying, |_| true)),
            before: namespace.with_unlisted_use(&namespace.existing, is_of_others),
            after,
            needed,
        }
    }

    pub fn judge(&self, workloads: &mut [Workload]) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (position, item) in self.namespace.items.iter().enumerate() {
            let is_certain = self.at_least[position].is_some();
            match (item, &self.as_written[position], &self.at_worst[position]) {
                (Item::Workload(consumer), Some(stop), _) => {
                    findings.push(self.cut_short(consumer, &mut workloads[consumer.position], stop, is_certain));
                }
                (Item::Claim(claim), Some(stop), _) => findings.push(self.refuse(claim, stop, is_certain, workloads)),
                (_, None, Some(stop)) => self.mark_unverified(item, stop, workloads),
                (Item::Workload(consumer), None, None) => {
                    let workload = &mut workloads[consumer.position];
                    workload.admitted.room = self.after.room_for(&consumer.pod.charge);
                    if workload.admitted.refusals.is_empty() && consumer.pod.doubt.is_none() {
                        findings.extend(
                            self.over_quota(workload, consumer).or_else(|| self.stuck_update(workload, consumer)),
                        );
                        findings.extend(self.stalled_job(workload, consumer));
                    }
                }
                (Item::Claim(_), None, None) => {}
            }
        }
        findings
    }

    fn reason(&self, stop: &Stop, is_certain: bool) -> Finding {
        let reason = findings::of_stop(stop, &self.needed);
        if is_certain {
            return reason;
        }
        let note = "everything fits if jobs run one pod at a time, and autoscalers keep to their minimum";
        reason.at_most(Severity::Warning).note(note)
    }

    fn cut_short(&self, consumer: &Consumer, workload: &mut Workload, stop: &Stop, is_certain: bool) -> Finding {
        let reason = self.reason(stop, is_certain);
        if workload.admitted.refusals.is_empty() {
            workload.admitted.cutoff = Some(Cutoff { pods: stop.pods, is_certain });
            workload.admitted.room = self.after.room_for(&consumer.pod.charge);
        }
        findings::of_workload(workload, stop, reason)
    }

    fn refuse(&self, claim: &Claim, stop: &Stop, is_certain: bool, workloads: &mut [Workload]) -> Finding {
        let mut finding = self.reason(stop, is_certain).concerning(Subject::Claim(claim.name.name.clone()));
        for position in self.users_of(claim, workloads) {
            let workload = &mut workloads[position];
            workload.admitted.cutoff = Some(Cutoff { pods: 0, is_certain });
            let note = format!("the pods of {} would wait for the claim", workload.origin.title);
            finding = finding.about([&workload.id]).note(note);
        }
        finding
    }

    /// The positions of the workloads that mount it.
    fn users_of(&self, claim: &Claim, workloads: &[Workload]) -> Vec<usize> {
        let mounts_it = |mount: &Mount| matches!(mount, Mount::Claim(own) if own.name == claim.name.name);
        let positions = self.consumers().map(|consumer| consumer.position);
        positions.filter(|&position| workloads[position].pod.mounts.iter().any(mounts_it)).collect()
    }

    fn consumers(&self) -> impl Iterator<Item = &Consumer> {
        self.namespace.items.iter().filter_map(|item| if let Item::Workload(it) = item { Some(it) } else { None })
    }

    /// For an item that is refused only at worst.
    fn mark_unverified(&self, item: &Item, stop: &Stop, workloads: &mut [Workload]) {
        let (own, positions) = match item {
            Item::Workload(consumer) => (Some(consumer), vec![consumer.position]),
            Item::Claim(claim) => (None, self.users_of(claim, workloads)),
        };
        let refusal = findings::of_stop(stop, &self.needed);
        let (worst, at) = (&refusal.message, refusal.places.last().map(|place| place.span));
        let why = match own.into_iter().chain(self.consumers()).find_map(|it| Some((it.position, it.pod.doubt?))) {
            Some((position, doubt)) => {
                let subject = if positions == [position] { "it" } else { &workloads[position].origin.title };
                Unknown::new(format!("{subject} {doubt}; at worst, {worst}"), at).remedy("leave more room in the quota")
            }
            None => Unknown::new(format!("{worst}, unless the quota has counted this workload already"), at)
                .remedy("add the namespace's pods, claims and workloads as `kubectl get -o yaml` prints them"),
        };
        let why = Arc::new(why);
        for position in positions {
            workloads[position].unverified_if_fits.get_or_insert(why.clone());
        }
    }

    /// A quota that has been lowered ends no pod, but a manifest that differs in any way would have to replace them.
    fn over_quota(&self, workload: &Workload, consumer: &Consumer) -> Option<Finding> {
        let mut excesses = self.after.excesses(&consumer.pod.charge);
        excesses.retain(|excess| excess.used > self.after.lines[excess.line].hard.quantity);
        if !workload.replaces_pods || excesses.is_empty() || matches!(workload.replicas, Replicas::Exactly(0)) {
            return None;
        }
        let stop = Stop { pods: 1, wanted: 1, refused: Refused::Pod, cause: Cause::Quota(excesses) };
        Some(findings::of_running_workload(workload, findings::of_stop(&stop, &self.needed)))
    }

    fn stuck_update(&self, workload: &Workload, consumer: &Consumer) -> Option<Finding> {
        let ledger = if workload.replaces_pods { &self.before } else { &self.after };
        let excesses = ledger.excesses(&consumer.pod.charge);
        (workload.must_surge() && !excesses.is_empty()).then(|| findings::stuck_update(workload, &excesses, ledger))
    }

    /// A Job makes further pods as its first ones finish, and `count/pods` goes on counting those.
    fn stalled_job(&self, job: &Workload, consumer: &Consumer) -> Option<Finding> {
        let completions = consumer.completions_left?;
        let Replicas::Exactly(at_once @ 1..) = job.replicas else { return None };
        self.after.lines.iter().find_map(|line| {
            let share = line.share_of(&consumer.pod.charge).filter(|it| *it.resource == *POD_OBJECTS)?;
            let further = (line.hard.quantity - line.used).thousandths() / share.quantity.thousandths();
            let fitting = at_once.saturating_add(further.try_into().ok()?);
            (fitting < completions).then(|| findings::stalled_job(job, line, fitting, completions))
        })
    }
}
