//! Terms of node and pod affinity, preferred ones too, and spread constraints.

use super::names::{self, Form};
use super::{Validation, has_no_items, refuse_empty, refuse_repeats, require_text};
use crate::kube::template::{PREFERRED, REQUIRED};
use crate::kube::{Field, selectors};
use crate::model::{Finding, Labels, Versions, value_of};

/// The minor versions from which `matchLabelKeys` is read by default.
const KEYS_IN_SPREAD: u32 = 27;
const KEYS_IN_TERMS: u32 = 31;

pub(super) fn check(affinity: Field, labels: &Labels, found: &mut Validation) {
    check_required_nodes(affinity.get("nodeAffinity").get(REQUIRED), found);
    for preferred in affinity.get("nodeAffinity").get(PREFERRED).items() {
        check_node_term(weighted(preferred, "preference"));
    }
    for kind in ["podAffinity", "podAntiAffinity"] {
        for term in affinity.get(kind).get(REQUIRED).items() {
            check_pod_term(term, labels, found);
        }
        for preferred in affinity.get(kind).get(PREFERRED).items() {
            let term = weighted(preferred, "podAffinityTerm");
            if !preferred.has_faults() && term.required().exists() {
                check_pod_term(term, labels, found);
            }
        }
    }
}

/// The term of a preference, which is under `key`.
fn weighted<'a>(preferred: Field<'a>, key: &'static str) -> Field<'a> {
    preferred.only_keys(&["weight", key]).get("weight").required();
    preferred.get(key)
}

pub(super) fn check_required_nodes(required: Field, found: &mut Validation) {
    let mut faults = Vec::new();
    let mut has_a_valid_term = false;
    for term in required.get("nodeSelectorTerms").items() {
        check_node_term(term);
        let own = invalid_values(term);
        has_a_valid_term |= own.is_empty();
        faults.extend(own);
    }
    for fault in faults {
        // Earlier versions accept such a term, and match it with no node.
        if has_a_valid_term {
            found.refuse_in(Versions::since(32), Some(fault));
        } else {
            found.errors.push(fault);
        }
    }
}

fn check_node_term(term: Field) {
    check_operators(term);
    for expression in term.get("matchFields").items() {
        refuse_empty(expression.get("operator"));
        for name in expression.get("values").items() {
            refuse_empty(name);
            Form::Subdomain.check(name);
        }
    }
}

fn check_operators(selector: Field) {
    for expression in selector.get("matchExpressions").items() {
        refuse_empty(expression.get("operator"));
    }
}

/// The values of a selector's or a term's `matchExpressions` that no label can have.
fn invalid_values(selector: Field) -> Vec<Finding> {
    let values = selector.get("matchExpressions").items().flat_map(|expression| expression.get("values").items());
    values.filter_map(names::value_fault).collect()
}

pub(super) fn check_label_selector(selector: Field) {
    check_operators(selector);
    for finding in invalid_values(selector) {
        selector.record(finding);
    }
}

fn check_pod_term(term: Field, labels: &Labels, found: &mut Validation) {
    for namespace in term.get("namespaces").items() {
        refuse_empty(namespace);
        Form::Label.check(namespace);
    }
    check_label_selector(term.get("namespaceSelector"));
    check_selector_of_pods(term, labels, KEYS_IN_TERMS, found);
}

fn check_selector_of_pods(term: Field, labels: &Labels, keys_since: u32, found: &mut Validation) {
    let selector = term.get("labelSelector");
    check_label_selector(selector);
    let (matching, mismatching) = (term.get("matchLabelKeys"), term.get("mismatchLabelKeys"));
    for list in [matching, mismatching] {
        if !has_no_items(list) && !selector.exists() {
            found.refuse_new_field(keys_since, list.refusal("needs a `labelSelector`", None));
        }
        for key in list.items() {
            key.label_key();
        }
    }
    let requirements = selectors::label_selector(selector).unwrap_or_default();
    for item in matching.items() {
        let Some(key) = item.word() else { continue };
        // The server adds the pod's own value to the selector, and then refuses a key that is there twice.
        let uses = requirements.iter().filter(|requirement| requirement.key == key).count();
        let added =
            if value_of(labels, &key).is_some() { matching.items().filter(|it| it.is(&key)).count() } else { 0 };
        let problem = if added > 1 {
            "has this key twice"
        } else if uses + added > 1 {
            "has a key that is in `labelSelector` too"
        } else if mismatching.items().any(|other| other.is(&key)) {
            "has a key that is in `mismatchLabelKeys` too"
        } else {
            continue;
        };
        found.refuse_new_field(keys_since, item.refusal(problem, "remove one of the two".to_owned()));
    }
}

pub(super) fn check_spread(constraints: Field, labels: &Labels, found: &mut Validation) {
    let mut pairs = Vec::new();
    for constraint in constraints.items() {
        let (key, action) = (constraint.get("topologyKey"), constraint.get("whenUnsatisfiable"));
        require_text(key);
        require_text(action);
        refuse_empty(constraint.get("nodeAffinityPolicy"));
        refuse_empty(constraint.get("nodeTaintsPolicy"));
        pairs.push(((key.prose(), action.text()), key));
        if action.is("ScheduleAnyway") && constraint.get("minDomains").exists() {
            constraint.get("minDomains").refuse("is allowed only with DoNotSchedule", "remove it".to_owned());
        }
        check_selector_of_pods(constraint, labels, KEYS_IN_SPREAD, found);
    }
    refuse_repeats(pairs.into_iter(), "is that of another constraint with the same `whenUnsatisfiable`");
}
