//! The several shapes in which objects select nodes and pods.

use super::field::Field;
use crate::model::{Effect, Label, NodeTerm, Operator, Requirement, Selector, Term, Toleration};

const FIELD_OPERATORS: &[(&str, Operator)] = &[("In", Operator::In), ("NotIn", Operator::NotIn)];
pub(super) const LABEL_OPERATORS: &[(&str, Operator)] = &[
    ("In", Operator::In),
    ("NotIn", Operator::NotIn),
    ("Exists", Operator::Exists),
    ("DoesNotExist", Operator::DoesNotExist),
];

pub fn node_labels(labels: Field) -> impl Iterator<Item = Label> {
    labels.located_labels().map(|(key, value, span)| Label { span, ..Label::known(&key, &value) })
}

pub fn node_selector(selector: Field) -> Selector {
    Selector {
        terms: node_labels(selector).map(|label| Term { set_at: selector.span(), ..label.into() }).collect(),
        ..Selector::default()
    }
}

fn requirement(expression: Field, operators: &[(&str, Operator)]) -> Option<Requirement> {
    expression.only_keys(&["key", "operator", "values"]);
    let key = expression.get("key").label_key();
    let operator = expression.get("operator").required().one_of(operators)?;
    let list = expression.get("values");
    let written = list.items().count();
    match operator {
        _ if is_no_list(list) => {}
        Operator::In | Operator::NotIn if written == 0 => list.refuse("must not be empty with this operator", None),
        Operator::Exists | Operator::DoesNotExist if written > 0 => {
            list.refuse("must be empty with this operator", None)
        }
        Operator::Gt | Operator::Lt if written != 1 => {
            list.refuse("must have exactly one item with this operator", None)
        }
        _ => {}
    }
    // The values are the part to change, and the key is on another line.
    let first_value = list.items().next();
    let mut span = list.span().or(expression.get("key").span());
    if written == 1 {
        span = first_value.and_then(Field::span).or(span);
    }
    Some(Requirement { key: key?, operator, values: list.items().filter_map(Field::text).collect(), span })
}

/// Reading its items refuses such a field, so nothing is to be said of their number.
fn is_no_list(field: Field) -> bool {
    field.value().is_some_and(|value| value.as_list().is_none())
}

pub fn node_requirement(expression: Field) -> Option<Requirement> {
    requirement(expression, &Operator::NAMES)
}

/// None if the selector is absent.
pub fn label_selector(selector: Field) -> Option<Vec<Requirement>> {
    if !selector.exists() {
        return None;
    }
    selector.only_keys(&["matchLabels", "matchExpressions"]);
    let expressions = selector.get("matchExpressions").items();
    let mut requirements = Vec::new();
    for (key, value, span) in selector.get("matchLabels").located_labels() {
        requirements.push(Requirement::equal(key, value, span));
    }
    requirements.extend(expressions.filter_map(|expression| requirement(expression, LABEL_OPERATORS)));
    Some(requirements)
}

/// The terms under a `required…` field.
pub fn node_terms(required: Field) -> Vec<NodeTerm> {
    let list = required.only_keys(&["nodeSelectorTerms"]).get("nodeSelectorTerms");
    let terms: Vec<_> = list.items().map(node_term).collect();
    let is_missing = required.exists() && !list.exists();
    let is_written_empty = list.span().is_some() && terms.is_empty() && !is_no_list(list);
    if is_missing || is_written_empty {
        list.refuse("must have at least one term", None);
    }
    terms
}

pub(super) fn node_term(term: Field) -> NodeTerm {
    term.only_keys(&["matchExpressions", "matchFields"]);
    NodeTerm {
        labels: term.get("matchExpressions").items().filter_map(node_requirement).collect(),
        fields: term.get("matchFields").items().filter_map(name_requirement).collect(),
        span: term.span(),
    }
}

fn name_requirement(expression: Field) -> Option<Requirement> {
    let requirement = requirement(expression, FIELD_OPERATORS)?;
    expression.get("key").one_of_words(["metadata.name"]);
    if requirement.values.len() > 1 {
        expression
            .get("values")
            .refuse("must have exactly one item in `matchFields`", "write a term for each node".to_owned());
    }
    Some(requirement)
}

pub fn tolerations(list: Field) -> Vec<Toleration> {
    list.items().map(toleration).collect()
}

pub fn toleration(item: Field) -> Toleration {
    item.only_keys(&["key", "operator", "value", "effect", "tolerationSeconds"]);
    let key = item.get("key").word();
    let value = item.get("value").word();
    let operator = item.get("operator");
    let any_value = operator.one_of(&[("Equal", false), ("Exists", true)]);
    // A field that is written and gave nothing has been refused already, and one mistake is one error.
    let is_refused = |field: Field| field.exists() && !field.is("");
    let is_refused_operator = any_value.is_none() && is_refused(operator);
    let any_value = any_value.unwrap_or(false);
    let effect = item.get("effect").one_of(&Effect::NAMES);
    if any_value && value.is_some() {
        item.get("value").refuse("must be empty when the operator is Exists", "remove it, or use Equal".to_owned());
    } else if key.is_none() && !any_value && !is_refused(item.get("key")) && !is_refused_operator {
        operator.refuse("must be Exists when there is no key", None);
    }
    let seconds = item.get("tolerationSeconds");
    let is_refused_effect = effect.is_none() && is_refused(item.get("effect"));
    if seconds.exists() && effect != Some(Effect::NoExecute) && !is_refused_effect {
        seconds.refuse("needs the effect NoExecute", None);
    }
    Toleration {
        key,
        value: if any_value { None } else { Some(value.unwrap_or_default()) },
        effect,
        seconds: seconds.integer(i64::MIN..=i64::MAX).map(|seconds| seconds.try_into().unwrap_or(0)),
        span: item.get("key").span().or(item.span()),
    }
}
