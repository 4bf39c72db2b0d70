//! The several shapes in which objects select nodes and pods.

use super::field::Field;
use crate::model::{Effect, Label, NodeTerm, Operator, Requirement, Selector, Term, Toleration};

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
    expression.known_keys(&["key", "operator", "values"], true);
    let (key, operator) = (expression.get("key").label_key(), expression.get("operator").required().one_of(operators)?);
    let (list, written) = (expression.get("values"), expression.get("values").items().count());
    match operator {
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
    let span = list
        .items()
        .next()
        .filter(|_| written == 1)
        .and_then(Field::span)
        .or(list.span())
        .or(expression.get("key").span());
    Some(Requirement { key: key?, operator, values: list.items().filter_map(Field::text).collect(), span })
}

pub fn node_requirement(expression: Field) -> Option<Requirement> {
    requirement(expression, &Operator::NAMES)
}

/// None if it is absent.
pub fn label_selector(selector: Field) -> Option<Vec<Requirement>> {
    selector.known_keys(&["matchLabels", "matchExpressions"], true);
    let equal = |(key, value, span)| Requirement::equal(key, value, span);
    let expressions = selector
        .get("matchExpressions")
        .items()
        .filter_map(|expression| requirement(expression, &Operator::NAMES[..4]));
    selector.exists().then(|| selector.get("matchLabels").located_labels().map(equal).chain(expressions).collect())
}

/// The terms under a `required…` field.
pub fn node_terms(required: Field) -> Vec<NodeTerm> {
    let list = required.known_keys(&["nodeSelectorTerms"], true).get("nodeSelectorTerms");
    let term = |term: Field| {
        term.known_keys(&["matchExpressions", "matchFields"], true);
        let labels = term.get("matchExpressions").items().filter_map(node_requirement).collect();
        let fields = term.get("matchFields").items().filter_map(name_requirement).collect();
        NodeTerm { labels, fields, span: term.span() }
    };
    let terms: Vec<_> = list.items().map(term).collect();
    if required.exists() && !list.exists() || list.span().is_some() && terms.is_empty() {
        list.refuse("must have at least one term", None);
    }
    terms
}

fn name_requirement(expression: Field) -> Option<Requirement> {
    let requirement = requirement(expression, &Operator::NAMES[..2])?;
    expression.get("key").one_of(&[("metadata.name", ())]);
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
    item.known_keys(&["key", "operator", "value", "effect", "tolerationSeconds"], true);
    let (key, value, operator) = (item.get("key").word(), item.get("value").word(), item.get("operator"));
    let any_value = operator.one_of(&[("Equal", false), ("Exists", true)]).unwrap_or(false);
    let effect = item.get("effect").one_of(&Effect::NAMES);
    if any_value && value.is_some() {
        item.get("value").refuse("must be empty when the operator is Exists", "remove it, or use Equal".to_owned());
    } else if key.is_none() && !any_value {
        operator.refuse("must be Exists when there is no key", None);
    }
    if item.get("tolerationSeconds").exists() && effect != Some(Effect::NoExecute) {
        item.get("tolerationSeconds").refuse("needs the effect NoExecute", None);
    }
    Toleration {
        key,
        value: (!any_value).then(|| value.unwrap_or_default()),
        effect,
        seconds: item
            .get("tolerationSeconds")
            .integer(i64::MIN..=i64::MAX)
            .map(|seconds| seconds.try_into().unwrap_or(0)),
        span: item.get("key").span().or(item.span()),
    }
}
