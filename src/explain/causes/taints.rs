//! Taints that a pod does not tolerate.

use super::Cause;
use super::labels::renamed;
use crate::model::{Cluster, Listing, Node, Place, Taint, Workload};
use crate::source::{HIDDEN, spelling};

/// Kubernetes' own taints, which tell of a state that the node should leave.
const OF_STATES: &str = "node.kubernetes.io/";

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
            Some(state) if !taint.secret => format!("bring {name} out of the state `{state}`"),
            _ => format!("add the toleration {}", toleration_of(taint)),
        };
        // Only an object spells its taints out. Elsewhere the line is one that leads to the taint.
        let label = match node.origin.listing {
            Some(Listing::Live | Listing::Manifest) => {
                format!("{name} has this taint, which the pod does not tolerate")
            }
            Some(Listing::Table) if taint.span == node.origin.listed_at => format!("{name} has the taint {taint}"),
            Some(Listing::Table) => format!("{name} is out of service, and so has the taint {taint}"),
            None => format!("the pod does not tolerate the taint {taint}, which comes from this"),
        };
        causes.push(
            Cause { asked: Vec::from_iter(near_toleration(workload, taint)), ..cause }
                .given(taint.span, label)
                .cure(cure),
        );
    }
    causes
}

/// A toleration of the pod's that was meant for the taint, and misses it.
fn near_toleration(workload: &Workload, taint: &Taint) -> Option<Place> {
    // Admission gives every pod its tolerations of a node's states.
    if taint.secret || taint.key.starts_with(OF_STATES) {
        return None;
    }
    let is_alike =
        |key: &str| *key == *taint.key || spelling::is_near(key, &taint.key) || renamed(key) == Some(&taint.key);
    let mut alike =
        workload.pod.tolerations.iter().filter(|toleration| toleration.key.as_deref().is_some_and(is_alike));
    Some(Place::new(alike.find_map(|toleration| toleration.span)?, format!("this is a near miss of the taint {taint}")))
}

/// As a user would write it.
pub fn toleration_of(taint: &Taint) -> String {
    if taint.secret {
        return format!("{{key: {HIDDEN}, value: {HIDDEN}, effect: {:?}}}", taint.effect);
    }
    let value =
        if taint.value.is_empty() { "operator: Exists".to_owned() } else { format!("value: {:?}", taint.value) };
    format!("{{key: {}, {value}, effect: {:?}}}", taint.key, taint.effect)
}
