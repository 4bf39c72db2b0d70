//! Taints that a pod does not tolerate.

use super::Cause;
use crate::explain::slips::renamed;
use crate::model::{Cluster, Listing, Node, Place, Taint, Toleration, Workload};
use crate::source::{HIDDEN, spelling};

/// Kubernetes' own taints, which tell of a state that the node should leave.
const OF_STATES: &str = "node.kubernetes.io/";
const MOST_TOLERATIONS: usize = 3;

pub(super) fn untolerated(cluster: &Cluster, workload: &Workload, node: &Node) -> Vec<Cause> {
    // If the selector rules this node out and matches another, a toleration is no cure.
    let is_passed_over =
        !workload.selects(node).is_possible() && cluster.nodes.iter().any(|other| workload.selects(other).is_certain());
    let name = node.title();
    let mut causes = Vec::new();
    for taint in node.taints.iter().filter(|taint| taint.repels(&workload.pod.tolerations)) {
        let cause = Cause::new(format!("has the taint {taint}"));
        if is_passed_over {
            causes.push(cause);
            continue;
        }
        let cure = match taint.key.strip_prefix(OF_STATES) {
            Some("unschedulable") if !taint.secret => format!("uncordon {name}"),
            Some(state) if !taint.secret => format!(
                "see `kubectl describe node {name}`: Kubernetes removes the `{state}` taint once the node recovers"
            ),
            _ => format!("add the toleration {}", toleration_of(taint)),
        };
        // Only an object spells its taints out. Elsewhere the line is one that leads to the taint.
        let label = match node.origin.listing {
            Some(Listing::Live | Listing::Manifest) => {
                format!("{name} has this taint, which the pod does not tolerate")
            }
            Some(Listing::Table) if taint.span == node.origin.listed_at => format!("{name} has the taint {taint}"),
            Some(Listing::Table) => format!("{name} is out of service, and so has the taint {taint}"),
            None => format!("this gives the taint {taint}, which the pod does not tolerate"),
        };
        let mut cause = cause.given(taint.span, label).cure(cure);
        match near_toleration(cluster, workload, taint) {
            Some(near) => cause.asked.push(near),
            None => cause.given.extend(other_tolerations(workload, taint)),
        }
        let is_of_a_role = taint.value.is_empty() && renamed(&taint.key).is_some();
        if is_of_a_role && let Some(untaint) = node.origin.cures.and_then(|cures| cures.untaint) {
            cause.cures.push(format!("or {untaint}"));
        }
        causes.push(cause);
    }
    causes
}

/// A toleration of the pod's that was meant for the taint, and misses it.
fn near_toleration(cluster: &Cluster, workload: &Workload, taint: &Taint) -> Option<Place> {
    // Admission gives every pod its tolerations of a node's states.
    if taint.secret || taint.key.starts_with(OF_STATES) {
        return None;
    }
    let written = || workload.pod.tolerations.iter().filter(|toleration| toleration.span.is_some());
    let is_alike =
        |key: &str| *key == *taint.key || spelling::is_near(key, &taint.key) || renamed(key) == Some(&taint.key);
    // A looser likeness counts only if the toleration is not there for another taint.
    let is_idle = |toleration: &Toleration| {
        !cluster.nodes.iter().flat_map(|node| &node.taints).any(|other| toleration.covers(other))
    };
    let near = written()
        .find(|toleration| toleration.key.as_deref().is_some_and(is_alike))
        .or_else(|| written().find(|toleration| shares_a_word(toleration, taint) && is_idle(toleration)))?;
    Some(Place::new(near.span?, format!("this comes close, but does not tolerate the taint {taint}")))
}

/// Whether the toleration has the taint's key or value, alone or among other words: `dedicated-nfs`, `example.com/gpu`.
fn shares_a_word(toleration: &Toleration, taint: &Taint) -> bool {
    let without_prefix = |key: &str| key.rsplit('/').next().unwrap_or(key).to_owned();
    let key = without_prefix(toleration.key.as_deref().unwrap_or_default());
    let mut words: Vec<&str> = key.split(['-', '_', '.', '=', ':']).collect();
    words.push(&key);
    words.extend(toleration.value.as_deref());
    words.retain(|word| !matches!(*word, "" | "true" | "false"));
    words.contains(&&*without_prefix(&taint.key)) || words.contains(&&*taint.value)
}

/// The tolerations that the user wrote, any of which may have been meant for the taint.
fn other_tolerations(workload: &Workload, taint: &Taint) -> Vec<Place> {
    let mut places = Vec::new();
    if taint.key.starts_with(OF_STATES) {
        return places;
    }
    for toleration in &workload.pod.tolerations {
        let is_of_a_state = toleration.key.as_ref().is_some_and(|key| key.starts_with(OF_STATES));
        if let Some(span) = toleration.span
            && !is_of_a_state
            && places.len() < MOST_TOLERATIONS
        {
            places.push(Place::new(span, format!("this does not tolerate {taint}")));
        }
    }
    places
}

/// The toleration of the taint, as a user would write it.
pub fn toleration_of(taint: &Taint) -> String {
    if taint.secret {
        return format!("{{key: {HIDDEN}, value: {HIDDEN}, effect: {:?}}}", taint.effect);
    }
    let value =
        if taint.value.is_empty() { "operator: Exists".to_owned() } else { format!("value: {:?}", taint.value) };
    format!("{{key: {}, {value}, effect: {:?}}}", taint.key, taint.effect)
}
