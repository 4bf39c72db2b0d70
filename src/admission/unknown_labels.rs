//! Rules between pods that select by a label which an operator may give its pods, and which no profile does.

use std::sync::Arc;

use crate::model::{Cluster, MadeBy, PodTerm, Requirement, Workload, value_of};
use crate::source::Unknown;

/// The pods of an operator, as far as they are known.
struct OperatorPods<'a> {
    workload: &'a Workload,
    /// How the keys begin that they may have too. None for any key.
    prefixes: Option<&'a [String]>,
}

/// A label that is not known, by its effect on a workload's verdict.
enum Unverified {
    /// The label may give a pod its partner, or take a rival out of a rule.
    IfShort(Arc<Unknown>),
    IfFits(Arc<Unknown>),
}

/// Leaves unverified what such a label could change.
pub fn mark(cluster: &Cluster, workloads: &mut [Workload]) {
    let operated: Vec<_> = workloads.iter().filter_map(OperatorPods::of).collect();
    if operated.is_empty() {
        return;
    }
    let by_workload: Vec<_> = workloads.iter().map(|it| unknown_labels(it, &operated, cluster, workloads)).collect();
    for (workload, labels) in workloads.iter_mut().zip(by_workload) {
        for label in labels {
            match label {
                Unverified::IfShort(why) => workload.unverified_if_short.get_or_insert(why),
                Unverified::IfFits(why) => workload.unverified_if_fits.get_or_insert(why),
            };
        }
    }
}

fn unknown_labels(
    workload: &Workload,
    operated: &[OperatorPods],
    cluster: &Cluster,
    all: &[Workload],
) -> Vec<Unverified> {
    let (pod, own) = (&workload.pod, workload.namespace_or_default());
    let looks_at =
        |term: &PodTerm, pods: &OperatorPods| cluster.term_looks_in(term, &own, &pods.workload.namespace_or_default());
    // A kind with no profile may be anyone's partner, but is no rival of all.
    let rivals = || operated.iter().filter(|pods| pods.prefixes.is_some());
    let mut labels = Vec::new();
    for term in &pod.anti_affinity {
        let Some(selector) = &term.selector else { continue };
        labels.extend(rivals().filter(|pods| looks_at(term, pods)).find_map(|pods| pods.as_rivals(selector)));
    }
    for selector in pod.spread.iter().filter_map(|spread| spread.selector.as_ref()) {
        let mut in_its_namespace = rivals().filter(|pods| pods.workload.namespace_or_default() == own);
        labels.extend(in_its_namespace.find_map(|pods| pods.as_rivals(selector)));
    }
    for term in &pod.affinity {
        let is_met = all.iter().any(|it| cluster.term_selects(term, &own, &it.namespace_or_default(), &it.pod.labels))
            || cluster.pods.iter().any(|it| cluster.term_selects(term, &own, &it.namespace, &it.pod.labels));
        if !is_met && let Some(selector) = &term.selector {
            let mut partners = operated.iter().filter(|pods| looks_at(term, pods));
            labels.extend(partners.find_map(|pods| pods.unknown_label(selector)).map(Unverified::IfShort));
        }
    }
    labels
}

impl<'a> OperatorPods<'a> {
    fn of(workload: &'a Workload) -> Option<Self> {
        let maker =
            workload.origin.maker().filter(|it| matches!(it.made_by, MadeBy::Operator | MadeBy::UnknownOperator))?;
        let prefixes = maker.more_labels.as_deref();
        prefixes.is_none_or(|prefixes| !prefixes.is_empty()).then_some(Self { workload, prefixes })
    }

    /// For the selector of a rule that keeps pods apart.
    fn as_rivals(&self, selector: &[Requirement]) -> Option<Unverified> {
        let why = self.unknown_label(selector)?;
        let is_selected = Requirement::all_accept(selector, &self.workload.pod.labels);
        Some(if is_selected { Unverified::IfShort(why) } else { Unverified::IfFits(why) })
    }

    /// Why it is not known whether the selector takes these pods. None if it is known.
    fn unknown_label(&self, selector: &[Requirement]) -> Option<Arc<Unknown>> {
        let labels = &self.workload.pod.labels;
        let may_be_given = |key: &str| self.prefixes.is_none_or(|all| all.iter().any(|prefix| key.starts_with(prefix)));
        let is_unknown = |it: &&Requirement| value_of(labels, &it.key).is_none() && may_be_given(&it.key);
        let unknown = selector.iter().find(is_unknown)?;
        if !selector.iter().all(|it| is_unknown(&it) || Requirement::all_accept(std::slice::from_ref(it), labels)) {
            return None;
        }
        let reason =
            format!("an operator may give the pods of {} the label `{}`", self.workload.origin.title, unknown.key);
        Some(
            Unknown::new(reason, unknown.span)
                .remedy("select by a label that its resource or its profile gives")
                .into(),
        )
    }
}
