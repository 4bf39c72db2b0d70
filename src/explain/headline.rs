//! The message of a shortfall, its severity, and the notes on what would come of it.

use indexmap::map::Entry;
use indexmap::{IndexMap, IndexSet};

use super::shortfall::{Member, Shortfall};
use crate::model::wording::{agree, counted, listed};
use crate::model::{Cluster, Finding, Kind, Rule, Severity, Source, Workload};
use crate::placement::{Placement, Rescue};

const MOST_NAMED: usize = 12;

impl Shortfall<'_> {
    /// A finding that says what the workloads "have", such as "no node to run on", and what would come of that.
    pub fn headline(&self) -> Finding {
        let Member { workload, placement, .. } = self.members[0];
        let share = self.share();
        let finding = match placement.rescue {
            _ if !placement.outcome.is_short => Finding::warning(self.rule, "no node to run on, and will make no pod"),
            Some(rescue) => rescued(self.rule, workload, placement, rescue, &share),
            None => Finding::error(self.rule, share),
        };
        let finding = finding.about(self.workloads().map(|workload| &workload.id).collect::<IndexSet<_>>());
        match self.members[0].condition(self.cluster) {
            Some(condition) => finding.at_most(Severity::Warning).note(condition),
            None => finding.notes(self.consequences()),
        }
    }

    fn share(&self) -> String {
        let outcome = &self.members[0].placement.outcome;
        if outcome.placed > 0 {
            format!(
                "a node for {} of {} {}",
                outcome.placed,
                agree(self.members.len(), "its", "their"),
                counted(outcome.wanted, "pod")
            )
        } else if self.rule == Rule::SelectorConflict {
            "no node to run on: the pods' node selector conflicts with their project's".to_owned()
        } else if self.rule == Rule::UnschedulableNodes && self.first().policy.keeps_to_its_selector {
            "no schedulable node to run on".to_owned()
        } else {
            "no node to run on".to_owned()
        }
    }

    /// What the user would see, had they gone ahead.
    fn consequences(&self) -> Vec<String> {
        let Member { workload, placement, .. } = self.members[0];
        if let Some(component) = workload.origin.component() {
            return if placement.rescue.is_some() {
                Vec::new()
            } else if let Some(stop) = self.workloads().find_map(|workload| self.stop(workload)) {
                vec![stop]
            } else if workload.kind == Kind::DaemonSet && placement.outcome.wanted > 0 {
                vec!["the playbook would not notice, and the pods would stay Pending".to_owned()]
            } else {
                vec![component.outcome.clone()]
            };
        }
        let mut notes = Vec::new();
        if let Some(message) = &placement.outcome.message {
            notes.push(format!("the scheduler would say: {message}"));
        }
        if let Source::OwnedPods { is_update: true } = workload.origin.source {
            notes.push(
                "this is the new pod of a rolling update, which is stuck while the old ones keep their nodes"
                    .to_owned(),
            );
        }
        if self.members.iter().any(|member| member.placement.is_short() && member.placement.outcome.wanted == 0) {
            notes.push("a DaemonSet that has no node makes no pod, and shows no error".to_owned());
        }
        notes
    }

    /// How the playbook fails at this component, if it does.
    fn stop(&self, workload: &Workload) -> Option<String> {
        let component = workload.origin.component()?;
        match &component.assertion {
            Some(words) if !workload.has_schedulable_match(&self.cluster.nodes).is_possible() => {
                Some(format!("the playbook would stop at: {words}"))
            }
            // The playbook waits for what can be placed only at its own step.
            None if workload.steps.len() == 1 => Some(component.outcome.clone()),
            _ => None,
        }
    }
}

/// The warning for a workload that gets its nodes in another order, at another time, or by preemption.
fn rescued(rule: Rule, workload: &Workload, placement: &Placement, rescue: Rescue, share: &str) -> Finding {
    const NO_LOOKING_AHEAD: &str =
        "everything fits if the most constrained workloads go first, but the scheduler does not look ahead";
    const ONLY_BY_CHANCE: &str = "there is a way to give every pod a node, but the scheduler does not look ahead";
    let warning = |when: &str| Finding::warning(rule, format!("{share} {when}"));
    match rescue {
        Rescue::Order if workload.policy.may_start_in_any_order => {
            let others = if workload.pod.ports.is_empty() { "others" } else { "others with the same host ports" };
            Finding::warning(rule, format!("a node only if {others} leave it one")).note(NO_LOOKING_AHEAD)
        }
        Rescue::Start if workload.policy.may_start_in_any_order => {
            Finding::warning(rule, "a node for every pod only if its first pod starts on the right node")
        }
        Rescue::Order => warning("if pods are scheduled in the order given")
            .note(NO_LOOKING_AHEAD)
            .help("apply it before the others, or give it a higher priority"),
        Rescue::Start => warning("if its first pod starts on the wrong node")
            .note(
                "its pods must be near each other, and only some topology domains hold them all; the scheduler does not look ahead",
            )
            .help("keep it to those domains with a node selector"),
        Rescue::Packing if workload.policy.may_start_in_any_order => {
            Finding::warning(rule, "a node only if the others take the right ones").note(ONLY_BY_CHANCE)
        }
        Rescue::Packing => warning("if pods are scheduled in the order given")
            .note(ONLY_BY_CHANCE)
            .help("leave more room, or keep the largest pods to nodes of their own with a selector"),
        Rescue::Autoscaler => {
            warning("until an autoscaler scales down").note("it fits with the autoscalers at their minimum")
        }
        Rescue::Termination => warning("for now").note("it fits once the pods that are terminating have gone"),
        Rescue::Volume => warning("if its claim gets the wrong one of several equal volumes")
            .help("give the class `volumeBindingMode: WaitForFirstConsumer`, or name the volume in the claim"),
        Rescue::IdleNodes => warning("if a pool has nodes that it cannot use")
            .note("its topology spread counts those nodes as empty domains, so it fits only while the pool has no node")
            .help("set `nodeTaintsPolicy: Honor`, or keep it off the pool with a selector"),
        Rescue::Undecided => {
            warning("if pods are scheduled in the order given").note("another order may do: the search for one ended before it had tried them all")
        }
        Rescue::Timing if placement.outcome.placed > 0 && workload.kind.is_job() => {
            warning("at a time").note("the rest wait for those to finish")
        }
        Rescue::Timing => {
            warning("if all the jobs run at once").note("everything fits if jobs and hooks run one at a time")
        }
        Rescue::Preemption => {
            warning("until other pods are preempted").note("it fits once the scheduler has evicted pods of lower priority")
        }
    }
}

/// Names the workloads in each message. Those that have no pod at all, for the very same reasons, share a finding.
pub fn with_subjects<'a>(
    cluster: &Cluster,
    explained: impl Iterator<Item = (&'a Shortfall<'a>, Finding)>,
) -> Vec<Finding> {
    let mut alike = IndexMap::<_, (Finding, Vec<Member>)>::new();
    for (number, (shortfall, finding)) in explained.enumerate() {
        let first = shortfall.members[0];
        let stands_alone = first.placement.outcome.placed > 0 || first.workload.policy.keeps_to_its_selector;
        match alike.entry((finding.rule, finding.severity, finding.notes.clone(), stands_alone.then_some(number))) {
            Entry::Vacant(slot) => _ = slot.insert((finding, shortfall.members.clone())),
            Entry::Occupied(mut known) => {
                let (whole, members) = known.get_mut();
                whole.absorb(finding);
                members.extend(&shortfall.members);
            }
        }
    }
    let mut findings = Vec::new();
    for (finding, members) in alike.into_values() {
        findings.push(Finding {
            message: format!("{} {}", subject_and_verb(cluster, &members), finding.message),
            ..finding
        });
    }
    findings
}

fn subject_and_verb(cluster: &Cluster, members: &[Member]) -> String {
    // The parts of a component share a title, and so do the Pending pods of one owner.
    let mut by_title = IndexMap::<&str, Vec<&Workload>>::new();
    for Member { workload, .. } in members {
        // A chart's user knows its parts by name, and has never seen their kinds.
        let title = if workload.is_of_starlingx() { &*workload.name } else { &workload.origin.title };
        by_title.entry(title).or_default().push(workload);
    }
    let mut is_plural = by_title.len() > 1;
    let mut subjects = Vec::new();
    for (title, workloads) in by_title {
        match &workloads[0].origin.source {
            Source::PodOf(owner) if workloads.len() > 1 => {
                subjects.push(format!("{} pods of {owner}", workloads.len()));
                is_plural = true;
            }
            _ => subjects.push(title.to_owned()),
        }
    }
    let verb = if members[0].condition(cluster).is_some() {
        "would have"
    } else if !is_plural {
        "has"
    } else if members[0].placement.outcome.placed > 0 {
        "each have"
    } else {
        "have"
    };
    format!("{} {verb}", listed(subjects, MOST_NAMED))
}
