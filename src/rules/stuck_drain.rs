//! Disruption budgets that never allow an eviction, after `pkg/controller/disruption` of Kubernetes.

use foldhash::HashMap;
use indexmap::IndexSet;

use crate::model::wording::{counted, listed};
use crate::model::{Bound, Budget, Finding, Kind, Requirement, Rule, RunningPod, Share, Timing, Workload};
use crate::placement::Scene;
use crate::source::Text;

const CONSEQUENCE: &str = "a drain of its node, as in the next upgrade, would wait for ever";

/// The pods of one namespace.
#[derive(Default)]
struct Pods<'a> {
    /// Each with how many it wants.
    workloads: Vec<(&'a Workload, usize)>,
    /// Those of no workload here.
    others: Vec<&'a RunningPod>,
}

pub fn findings(scene: Scene) -> Vec<Finding> {
    let budgets = &scene.cluster.budgets;
    let mut by_namespace: HashMap<&Text, Pods> = budgets.iter().map(|it| (&it.namespace, Pods::default())).collect();
    for (workload, placement) in scene.deployed() {
        let runs_for_good = workload.policy.timing == Timing::Always && !workload.kind.is_job();
        if let Some(pods) = workload.namespace.as_ref().and_then(|namespace| by_namespace.get_mut(namespace))
            && runs_for_good
            && placement.outcome.wanted > 0
        {
            pods.workloads.push((workload, placement.outcome.wanted));
        }
    }
    for running in scene.cluster.pods.iter().filter(|it| it.kept_by.is_none() && it.replaced_by.is_none()) {
        if let Some(pods) = by_namespace.get_mut(&running.namespace) {
            pods.others.push(running);
        }
    }

    let mut findings = Vec::new();
    let mut first_budgets = HashMap::default();
    for budget in budgets {
        let Pods { workloads, others } = &by_namespace[&budget.namespace];
        let selects = |labels| Requirement::all_accept(&budget.selector.value, labels);
        let selected = Vec::from_iter(workloads.iter().filter(|(workload, _)| selects(&workload.pod.labels)));
        let evicted =
            Vec::from_iter(selected.iter().map(|(workload, _)| *workload).filter(|it| is_evicted_plainly(it)));
        if evicted.is_empty() || selected.iter().any(|(workload, _)| workload.unverified.is_some()) {
            continue;
        }
        let pods = selected.iter().map(|(_, count)| count).sum::<usize>()
            + others.iter().filter(|running| selects(&running.pod.labels)).count();
        let has_daemons = selected.iter().any(|(workload, _)| workload.kind == Kind::DaemonSet)
            || others.iter().any(|running| running.pod.is_of_a_daemon_set() && selects(&running.pod.labels));
        findings.extend(too_strict(budget, &evicted, pods, has_daemons));
        for workload in evicted {
            let first = *first_budgets.entry((&workload.id, workload.first_ordinal)).or_insert(budget);
            if !std::ptr::eq(first, budget) {
                findings.push(under_two(workload, first, budget));
            }
        }
    }
    findings
}

/// A drain leaves a DaemonSet's pods alone. An operator that owns its pods may move them, and so lift its own budget.
fn is_evicted_plainly(workload: &Workload) -> bool {
    !matches!(workload.kind, Kind::DaemonSet | Kind::Node | Kind::Other(_))
}

fn too_strict(budget: &Budget, workloads: &[&Workload], pods: usize, has_daemons: bool) -> Option<Finding> {
    let are_bare = workloads.iter().all(|workload| workload.kind == Kind::Pod);
    let (label, help) = match budget.bound.as_ref().map(|bound| bound.value) {
        None => ("this has neither `minAvailable` nor `maxUnavailable`".to_owned(), "set `maxUnavailable: 1`"),
        Some(Bound::MaxUnavailable(_) | Bound::MinAvailable(Share::Percent(_))) if are_bare => (
            "this needs a controller's number of replicas, and these pods have no controller".to_owned(),
            "write `minAvailable` as a number, or run the pods with a Deployment",
        ),
        Some(Bound::MaxUnavailable(_) | Bound::MinAvailable(Share::Percent(_))) if has_daemons => (
            "this budget needs a number of replicas, but also selects the pods of a DaemonSet, which has none"
                .to_owned(),
            "narrow the selector, or write `minAvailable` as a number",
        ),
        Some(Bound::MaxUnavailable(share)) if share.of(pods) == 0 => {
            ("this allows no eviction".to_owned(), "raise `maxUnavailable` to 1")
        }
        Some(Bound::MinAvailable(share)) if share.of(pods) >= pods => (
            format!("this keeps {} available, and the budget selects only {pods}", counted(share.of(pods), "pod")),
            "run more pods than `minAvailable`, or write `maxUnavailable: 1` in its place",
        ),
        Some(_) => return None,
    };
    let titles = listed(IndexSet::<_>::from_iter(workloads.iter().map(|workload| &workload.origin.title)), 4);
    let whose = if are_bare { "" } else { "a pod of " };
    let message = format!("the PodDisruptionBudget `{}` never lets {whose}{titles} be evicted", budget.name.name);
    let mut finding = Finding::warning(Rule::StuckDrain, message)
        .at(budget.bound.as_ref().map_or(budget.name.span, |bound| bound.span), label);
    if let [only] = workloads {
        finding = finding.at(only.origin.replicas_at, "this sets the number of pods");
    }
    let words = "Cannot evict pod as it would violate the pod's disruption budget.";
    let ids: IndexSet<_> = workloads.iter().map(|workload| &workload.id).collect();
    Some(finding.about(ids).note(CONSEQUENCE).refused_with(words).help(help))
}

fn under_two(workload: &Workload, first: &Budget, second: &Budget) -> Finding {
    let message = format!("no pod of {} can be evicted, since two budgets select it", workload.origin.title);
    Finding::warning(Rule::StuckDrain, message)
        .about([&workload.id])
        .at(second.selector.span, format!("`{}` selects it", second.name.name))
        .at(first.selector.span, format!("so does `{}`", first.name.name))
        .note("a drain of its node, as in the next upgrade, would fail")
        .refused_with(
            "This pod has more than one PodDisruptionBudget, which the eviction subresource does not support.",
        )
        .help("remove one of the two, or narrow its selector")
}
