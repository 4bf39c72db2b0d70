//! Causes that lie in other pods: topology spread, affinity and anti-affinity.

use super::Cause;
use crate::explain::{Explainer, slips};
use crate::model::keys::HOSTNAME;
use crate::model::wording::{counted, joined};
use crate::model::{Named, Node, PodTerm, Spread};
use crate::placement::Holder;
use crate::source::spelling;

pub fn no_topology(spread: &Spread, node: &Node) -> Cause {
    let key = &spread.topology;
    let keys = || node.labels.iter().filter(|label| !label.secret).map(|label| &*label.key);
    Cause::new(format!("has no label `{}` to spread by", key.name))
        .suggest(slips::of_name(key, keys()))
        .asked(key.span, "a node without this label is refused")
        .cure(spelling::closest(&key.name, keys()).map(|key| format!("did you mean `{key}`?")))
        .cure(format!("label the nodes with `{}`, or set `whenUnsatisfiable` to ScheduleAnyway", key.name))
}

pub fn no_partner(term: &PodTerm, node: &Node) -> Cause {
    let key = &term.topology.name;
    if term.is_of_a_service {
        return Cause::new(format!(
            "is outside the `{key}` of the first pod, and all the pods of a Service must be in the same one"
        ))
        .asked(term.topology.span, format!("the scheduler's default policy keeps this Service's pods in one `{key}`"))
        .given(node.origin.labelled_at, format!("this gives {} its `{key}`", node.title()))
        .cure(format!(
            "give enough nodes the same `{key}`, or leave that rule out of `openshift_master_scheduler_predicates`"
        ));
    }
    let text = if node.final_labels().all(|label| label.key != *key) {
        format!("has no label `{key}`")
    } else if &**key == "kubernetes.io/hostname" {
        format!("runs no pod with {}, and this pod must share a node with one", selected(term))
    } else {
        format!("is in a `{key}` domain that has no pod with {}", selected(term))
    };
    Cause::new(text)
        .asked(term.topology.span, format!("the pod must share this domain with a pod that has {}", selected(term)))
        .cure("run such a pod where this one can go, or make the affinity preferred".to_owned())
}

/// With no term, the rule is that of one pod a node.
pub fn has_a_rival(term: Option<&PodTerm>, node: &Node) -> Cause {
    let Some(term) = term else { return Cause::new("already has one of its pods, and each needs a node of its own") };
    let pods = selected(term);
    let text = match &*term.topology.name {
        HOSTNAME => {
            format!("already runs a pod with {pods}, and this pod may not share a node with one")
        }
        key => format!(
            "is in a `{key}` domain that already has a pod with {pods}, and this pod may not share a domain with one"
        ),
    };
    let label = format!("this keeps it away from any pod that has {pods}");
    let mut cause = Cause::new(text).asked(term.topology.span, label);
    if let Some(domain) = node.final_labels().find(|label| label.key == term.topology.name && !label.is_built_in()) {
        cause =
            cause.given(domain.span.filter(|_| !node.exists()), format!("{} gets {domain} from this", node.title()));
    }
    // A term that an operator adds is not written anywhere, and so cannot be changed.
    let is_written = term.selector.iter().flatten().all(|wanted| wanted.span.is_some());
    if is_written { cause.cure("make the anti-affinity preferred".to_owned()) } else { cause }
}

fn selected(term: &PodTerm) -> String {
    match &term.selector {
        None => "a selector that is missing".to_owned(),
        Some(selector) if selector.is_empty() => "any labels".to_owned(),
        Some(selector) => joined(selector, ", "),
    }
}

impl Explainer<'_> {
    /// The node's domain has `here` matching pods, and the emptiest of `domains` has `fewest`.
    pub(super) fn skew(&self, spread: &Spread, here: usize, fewest: usize, domains: usize) -> Cause {
        let floor = if domains < spread.min_domains {
            format!("there are fewer than {} domains", spread.min_domains)
        } else {
            format!("another has {fewest}")
        };
        let Named { name: key, span } = &spread.topology;
        let mut cause = Cause::new(format!(
            "would break the topology spread: its `{key}` domain has {}, while {floor}",
            counted(here, "matching pod")
        ))
        .asked(
            *span,
            format!(
                "domains may differ by at most {}, even those where no pod can go",
                counted(spread.max_skew, "pod")
            ),
        );
        if !spread.honours_taints && self.cluster.nodes.iter().any(|node| !node.taints.is_empty()) {
            cause = cause.cure("set `nodeTaintsPolicy` to Honor, so that tainted nodes form no domain".to_owned());
        }
        cause.cure("raise `maxSkew`, or set `whenUnsatisfiable` to ScheduleAnyway".to_owned())
    }

    pub(super) fn repelled(&self, by: Holder, term: &Named) -> Cause {
        let name = self.named(by).name;
        Cause::new("is near a pod whose anti-affinity keeps this one away")
            .given(term.span, format!("this anti-affinity of {name} keeps the pod away"))
            .cure(format!("narrow the anti-affinity of {name}, or add a node in another topology domain"))
    }
}
