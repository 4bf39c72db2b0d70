//! Labels that a pod's selector or node affinity asks for, and that a node lacks.

use super::Cause;
use crate::explain::{Explainer, slips};
use crate::installer::is_reserved;
use crate::model::{Change, Label, LostLabel, Node, NodeTerm, Operator, Requirement, Steps, Workload, pair_fault};

/// How near a requirement that no node meets comes to being met.
#[derive(Clone)]
pub struct Miss {
    /// The label that it just misses.
    near: Option<Label>,
    /// A label that some node has under the same key, with the position of that node.
    other: Option<(usize, Label)>,
    /// The change to the requirement that mends that.
    pub change: Option<Change>,
}

/// What is said of a requirement that is not met. Most ask for one label, and are told as that label.
struct Words {
    of_a_node: String,
    of_some_nodes: String,
    of_all_nodes: String,
    cure: String,
}

impl Words {
    fn of(wanted: &Requirement) -> Self {
        match (wanted.operator, wanted.values.len()) {
            (Operator::In, 1) | (Operator::Exists, _) => Self {
                of_a_node: format!("lacks the label {wanted}"),
                of_some_nodes: format!("only some nodes have the label {wanted}"),
                of_all_nodes: format!("no node has the label {wanted}"),
                cure: format!("give a node the label {wanted}"),
            },
            _ => Self {
                of_a_node: format!("fails the requirement {wanted}"),
                of_some_nodes: format!("only some nodes meet the requirement {wanted}"),
                of_all_nodes: format!("no node meets the requirement {wanted}"),
                cure: format!("label a node so that it meets {wanted}"),
            },
        }
    }
}

impl Explainer<'_> {
    /// The unmet labels of the selector, and those of the affinity term that the node comes nearest to.
    pub(super) fn unmet_labels(&self, workload: &Workload, node: &Node) -> Vec<Cause> {
        let steps = &workload.steps;
        let mut causes = Vec::new();
        for (position, term) in workload.terms().enumerate() {
            let label = &term.label;
            if node.has(label, steps).is_possible() {
                continue;
            }
            let values = label.shown_value().map(Into::into).into_iter().collect();
            let wanted =
                Requirement { key: label.shown_key().into(), operator: Operator::In, values, span: label.span };
            let mut cause = self.unmet(node, &wanted, steps);
            if let Some(variable) = &term.variable {
                let is_own = position < workload.selector.terms.len();
                cause.text += &format!(
                    ", {} `{variable}`",
                    if is_own { "which comes from" } else { "which its project adds from" }
                );
            }
            causes.push(cause);
        }
        let of_terms = workload.pod.node_affinity.iter().map(|term| self.unmet_in_term(node, term, steps));
        causes.extend(of_terms.min_by_key(Vec::len).unwrap_or_default());
        causes
    }

    fn unmet_in_term(&self, node: &Node, term: &NodeTerm, steps: &Steps) -> Vec<Cause> {
        if term.is_empty() {
            return vec![Cause::new("matches no term").asked(term.span, "an empty term matches no node")];
        }
        let mut causes = Vec::new();
        for wanted in term.labels.iter().filter(|wanted| !node.meets(wanted, steps).is_possible()) {
            causes.push(self.unmet(node, wanted, steps));
        }
        for field in term.fields.iter().filter(|field| !field.accepts(Some(&node.name))) {
            let cause =
                Cause::new(format!("fails the requirement {field}")).asked(field.span, "this picks nodes by name");
            causes.push(cause.cure("name one node in each term; the fields of a term must all hold".to_owned()));
        }
        causes
    }

    fn unmet(&self, node: &Node, wanted: &Requirement, steps: &Steps) -> Cause {
        let words = Words::of(wanted);
        let mut cause = Cause::new(words.of_a_node);
        let is_wanted = |lost: &&LostLabel| lost.label.key == wanted.key && wanted.accepts(lost.label.value.text());
        let miss = self.miss(wanted, steps);
        // If no node has the label, any line that was meant to give it is of interest.
        let losers = if miss.is_some() { &self.cluster.nodes[..] } else { std::slice::from_ref(node) };
        let lost = losers.iter().flat_map(|node| &node.origin.lost_labels).find(is_wanted);
        if let Some(lost) = lost {
            cause = cause.given(lost.label.span, lost.why);
        }
        // A label that is written already needs no second line.
        let home = label_home(node, wanted).filter(|_| lost.is_none());
        let Some(Miss { near, other, change }) = miss else {
            cause = cause.asked(wanted.span, words.of_some_nodes);
            // A node that is only planned has lines that the user can change.
            if let Some(own) = node.labels_during(steps).find(|label| label.key == wanted.key && !node.exists()) {
                cause = cause.given(own.span.filter(|_| !own.is_built_in()), format!("{} has {own}", node.title()));
            }
            return cause.cure(home.map(|home| format!("give {} the label too: {home}", node.title())));
        };
        let suggestion = change.and_then(|change| change.at(wanted.span));
        cause = cause.asked(wanted.span, words.of_all_nodes).suggest(suggestion);
        if let Some(near) = near {
            let why =
                if slips::renamed(&wanted.key) == Some(&near.key) { ": Kubernetes has renamed the key" } else { "" };
            cause = cause.given(near.span, format!("{near} comes close, but does not match{why}"));
            cause = match slips::on_planned_nodes(self.cluster, wanted) {
                Some(suggestions) => {
                    Cause { suggestions, ..cause }.cure(format!("did you mean {wanted} for the node too?"))
                }
                None => cause.cure(format!("did you mean {near}?")),
            };
        } else if let Some(own) = node.labels_during(steps).find(|label| label.key == wanted.key) {
            cause = cause.given(own.span.or(node.origin.labelled_at), format!("{} has {own}", node.title()));
        } else {
            // A node that has the key is likely the one that was meant.
            if let Some((position, label)) = &other {
                let holder = &self.cluster.nodes[*position];
                cause =
                    cause.given(label.span.or(holder.origin.labelled_at), format!("{} has {label}", holder.title()));
            }
            cause = cause.given(node.origin.labelled_at, format!("{} has no label `{}`", node.title(), wanted.key));
        }
        let example = other.map(|(_, label)| format!(", such as {label}")).unwrap_or_default();
        let labelling = home.unwrap_or(words.cure);
        cause.cure(format!("{labelling}, or ask for a label that the nodes have{example}"))
    }

    /// None if some node meets the requirement.
    pub(super) fn miss(&self, wanted: &Requirement, steps: &Steps) -> Option<Miss> {
        let mut misses = self.misses.borrow_mut();
        let miss = misses.entry((wanted.to_string(), steps.clone())).or_insert_with(|| {
            if self.cluster.nodes.iter().any(|node| node.meets(wanted, steps).is_possible()) {
                return None;
            }
            let has_its_key = |label: &&Label| {
                let is_valid = label.value.text().is_none_or(|value| pair_fault(&label.key, value).is_none());
                label.key == wanted.key && !label.secret && is_valid && wanted.operator == Operator::In
            };
            let mut nodes = self.cluster.nodes.iter().enumerate();
            Some(Miss {
                other: nodes
                    .find_map(|(position, node)| Some((position, node.final_labels().find(has_its_key)?.clone()))),
                near: slips::near_label(self.cluster, wanted).cloned(),
                change: slips::of_requirement(self.cluster, wanted),
            })
        });
        miss.clone()
    }
}

/// How the node's installer is told to give the label, if it can be.
fn label_home(node: &Node, wanted: &Requirement) -> Option<String> {
    let cures = node.origin.cures.filter(|_| wanted.operator == Operator::In && wanted.values.len() == 1)?;
    let is_for_the_user = !wanted.key.starts_with("kubernetes.io/") && !is_reserved(&wanted.key);
    is_for_the_user.then(|| format!("add {wanted} to {}", cures.label_home))
}
