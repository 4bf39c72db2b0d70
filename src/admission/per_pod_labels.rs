//! The labels that differ among the pods of a StatefulSet or an Indexed Job. Where something selects by one, the workload
//! is split into parts, each of whose pods every selector treats alike.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::owners;
use crate::kube::ObjectIndex;
use crate::model::{
    COMPLETION_INDEX, Cluster, Cutoff, Kind, POD_INDEX, POD_NAME, Replicas, Requirement, Source, THIS_POD, Workload,
    value_of,
};
use crate::source::{Span, Unknown};

/// Each part is matched against the others, so the cost grows faster than their number.
const MOST_PARTS: usize = 2000;

/// A use of a per-pod label in a selector.
struct Use<'a> {
    selector: &'a [Requirement],
    /// The position of its workload. None for a running pod's or a budget's.
    user: Option<usize>,
}

impl Use<'_> {
    fn per_pod(&self) -> impl Iterator<Item = &Requirement> {
        self.selector.iter().filter(|requirement| requirement.is_per_pod())
    }

    /// Whether it asks for the value that its own pod has, by `matchLabelKeys` or `mismatchLabelKeys`.
    fn has_own_value(&self) -> bool {
        self.per_pod().any(|requirement| *requirement.values[0] == *THIS_POD)
    }

    fn may_select(&self, workload: &Workload) -> bool {
        let mut others = self.selector.iter().filter(|requirement| !requirement.is_per_pod());
        self.per_pod().any(|requirement| keys_of(workload).contains(&&*requirement.key))
            && others.all(|other| other.accepts(value_of(&workload.pod.labels, &other.key).map(|value| &**value)))
    }

    /// The workload's ordinals or indexes that it names.
    fn ordinals(&self, workload: &Workload) -> Vec<usize> {
        let mut ordinals = Vec::new();
        for requirement in self.per_pod() {
            let prefix = if *requirement.key == *POD_NAME { format!("{}-", workload.name) } else { String::new() };
            ordinals.extend(
                requirement.values.iter().filter_map(|value| value.strip_prefix(&prefix)?.parse::<usize>().ok()),
            );
        }
        ordinals
    }

    fn span(&self) -> Option<Span> {
        self.per_pod().find_map(|requirement| requirement.span)
    }
}

/// The labels that differ among the workload's pods. An unlisted owner has none to fill in, since its pods have their real ones.
fn keys_of(workload: &Workload) -> &'static [&'static str] {
    if matches!(workload.origin.source, Source::OwnedPods { .. }) {
        &[]
    } else if workload.kind == Kind::StatefulSet {
        &[POD_NAME, POD_INDEX]
    } else if value_of(&workload.pod.labels, COMPLETION_INDEX).is_some_and(|value| **value == *THIS_POD) {
        &[COMPLETION_INDEX]
    } else {
        &[]
    }
}

fn uses<'a>(cluster: &'a Cluster, workloads: &'a [Workload]) -> Vec<Use<'a>> {
    let mut uses = Vec::new();
    let mut add = |selector: &'a Vec<Requirement>, user| {
        if selector.iter().any(Requirement::is_per_pod) {
            uses.push(Use { selector, user });
        }
    };
    for (position, workload) in workloads.iter().enumerate() {
        for selector in workload.pod.selectors() {
            add(selector, Some(position));
        }
    }
    for term in cluster.pods.iter().flat_map(|running| &running.pod.anti_affinity) {
        if let Some(selector) = &term.selector {
            add(selector, None);
        }
    }
    for budget in &cluster.budgets {
        add(&budget.selector.value, None);
    }
    uses
}

/// What to do with each workload.
#[derive(Clone, Default)]
struct Plan {
    /// The first replica of each part. Empty if it stays whole.
    starts: BTreeSet<usize>,
    unverified: Option<Unknown>,
}

pub fn split(objects: &ObjectIndex, cluster: &mut Cluster, workloads: Vec<Workload>) -> Vec<Workload> {
    let uses = uses(cluster, &workloads);
    if uses.is_empty() {
        return workloads;
    }
    let plans = plans(objects, &workloads, &uses);
    let mut parts = Vec::new();
    let mut new_positions = Vec::with_capacity(workloads.len() + 1);
    for (mut workload, plan) in workloads.into_iter().zip(plans) {
        new_positions.push(parts.len());
        workload.unverified = workload.unverified.or(plan.unverified.map(Arc::new));
        if plan.starts.is_empty() {
            parts.push(workload);
            continue;
        }
        let ends = plan.starts.iter().skip(1).copied().chain([count(&workload)]);
        parts.extend(plan.starts.iter().zip(ends).map(|(&start, end)| part(&workload, start, end)));
    }
    new_positions.push(parts.len());
    for claim in &mut cluster.storage.claims {
        Arc::make_mut(claim).arrives_before = new_positions[claim.arrives_before];
    }
    parts
}

fn count(workload: &Workload) -> usize {
    match workload.replicas {
        Replicas::Exactly(count) => count,
        Replicas::Between { .. } | Replicas::EveryNode => 0,
    }
}

fn plans(objects: &ObjectIndex, workloads: &[Workload], uses: &[Use]) -> Vec<Plan> {
    let mut plans = vec![Plan::default(); workloads.len()];
    let mut parts_left = MOST_PARTS;
    for (position, workload) in workloads.iter().enumerate() {
        if keys_of(workload).is_empty() {
            continue;
        }
        let uses: Vec<_> = uses.iter().filter(|it| it.user == Some(position) || it.may_select(workload)).collect();
        let starts = starts(workload, &uses);
        let is_too_many = starts.len() > parts_left;
        for it in &uses {
            let reason = if is_too_many {
                "too many pods are selected by a label that differs from pod to pod"
            } else if names_an_index_of_another_time(objects, workload, it) {
                "it selects a Job's pod by an index that may not be running at the time"
            } else {
                continue;
            };
            plans[it.user.unwrap_or(position)].unverified = Some(Unknown::new(reason, it.span()));
        }
        if !is_too_many {
            parts_left -= starts.len();
            plans[position].starts = starts;
        }
    }
    plans
}

/// Each pod that a selector names is a part, and so is each run of pods between those.
fn starts(workload: &Workload, uses: &[&Use]) -> BTreeSet<usize> {
    let count = count(workload);
    if uses.iter().any(|it| it.has_own_value()) {
        return (0..count).collect();
    }
    let mut starts = BTreeSet::new();
    for ordinal in uses.iter().flat_map(|it| it.ordinals(workload)) {
        if let Some(replica) = ordinal.checked_sub(workload.first_ordinal).filter(|&replica| replica < count) {
            starts.extend([0, replica, replica + 1]);
        }
    }
    starts.remove(&count);
    starts
}

/// A Job's parts are its first indexes. Others run later, or in the place of those that have succeeded.
fn names_an_index_of_another_time(objects: &ObjectIndex, workload: &Workload, it: &Use) -> bool {
    let Some(indexes) = objects.get(&owners::id_of(workload)).and_then(|job| job.controller()?.indexes) else {
        return false;
    };
    let first_unsure = if indexes.succeeded > 0 { 0 } else { count(workload) };
    it.user.is_some() && it.ordinals(workload).iter().any(|index| (first_unsure..indexes.completions).contains(index))
}

/// The replicas from `start` up to `end`, with the labels of the first.
fn part(whole: &Workload, start: usize, end: usize) -> Workload {
    let running = whole.running.iter().filter(|replica| (start..end).contains(replica));
    let mut part = Workload {
        replicas: Replicas::Exactly(end - start),
        first_ordinal: whole.first_ordinal + start,
        running: running.map(|replica| replica - start).collect(),
        ..whole.clone()
    };
    part.admitted.cutoff =
        whole.admitted.cutoff.filter(|it| it.pods < end).map(|it| Cutoff { pods: it.pods.saturating_sub(start), ..it });
    let pod = Arc::make_mut(&mut part.pod);
    for &key in keys_of(whole) {
        // An operator's profile does not list these labels.
        if value_of(&pod.labels, key).is_none() {
            pod.labels.push((key.into(), THIS_POD.into()));
            pod.labels.sort();
        }
        let value = if key == POD_NAME { whole.pod_name(start) } else { part.first_ordinal.to_string() };
        pod.relabel(key, value.into());
    }
    part
}
