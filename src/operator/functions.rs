//! The operations of a profile that only compute a value from others.

use base64::Engine;

use super::evaluate::{Scope, items, null};
use crate::model::Quantity;
use crate::source::{Data, Value, limits, merged};

pub struct Function {
    pub name: &'static str,
    /// None for any number of arguments.
    pub arity: Option<usize>,
    pub apply: fn(&Scope, &[Value]) -> Value,
}

const fn function(name: &'static str, arity: Option<usize>, apply: fn(&Scope, &[Value]) -> Value) -> Function {
    Function { name, arity, apply }
}

pub const FUNCTIONS: &[Function] = &[
    function("$first", None, |_, all| all.iter().find(|value| !is_empty(value)).cloned().unwrap_or_else(null)),
    function("$given", None, |_, all| all.iter().find(|value| !value.is_null()).cloned().unwrap_or_else(null)),
    function("$merge", None, |_, all| all.iter().fold(null(), |base, patch| merged(&base, patch))),
    function("$all", None, |_, all| flag(all.iter().all(Value::is_truthy))),
    function("$any", None, |_, all| flag(all.iter().any(Value::is_truthy))),
    function("$not", Some(1), |_, one| flag(!one[0].is_truthy())),
    function("$exists", Some(1), |_, one| flag(!one[0].is_null())),
    function("$equal", Some(2), |_, two| flag(are_equal(&two[0], &two[1]))),
    function("$above", Some(2), |_, two| {
        flag(quantity(&two[0]).zip(quantity(&two[1])).is_some_and(|(one, other)| one > other))
    }),
    function("$among", Some(2), |_, two| flag(items(two[1].clone()).iter().any(|item| are_equal(item, &two[0])))),
    function("$count", Some(1), |_, one| Value::new(Data::Int(items(one[0].clone()).len() as i128), None)),
    function("$range", Some(1), range),
    function("$sum", Some(1), sum),
    function("$percent", Some(2), percent),
    function("$at", Some(2), |_, two| two[1].attributed_to(&two[0])),
    function("$find", Some(3), find),
    function("$secret-is", Some(3), secret_is),
];

fn flag(holds: bool) -> Value {
    Value::new(Data::Bool(holds), None)
}

fn is_empty(value: &Value) -> bool {
    !value.is_truthy() && !matches!(value.data, Data::Int(_) | Data::Float(_) | Data::Bool(_))
}

fn quantity(value: &Value) -> Option<Quantity> {
    value.python_str().parse().ok()
}

fn are_equal(one: &Value, other: &Value) -> bool {
    quantity(one)
        .zip(quantity(other))
        .map_or_else(|| one.python_str() == other.python_str(), |(one, other)| one == other)
}

fn range(_: &Scope, one: &[Value]) -> Value {
    // One more than the limit is enough to be refused.
    let end = if let Data::Int(end) = one[0].data { end.min(limits::PROFILE_STEPS as i128 + 1) } else { 0 };
    Value::new(Data::List((0..end).map(|number| one[0].with(Data::Int(number))).collect()), None)
}

/// Placed at the largest part that has a place. A part that is no quantity is passed on, to be reported where it is used.
fn sum(_: &Scope, one: &[Value]) -> Value {
    let parts = items(one[0].clone());
    let total = parts.iter().filter_map(quantity).fold(Quantity::default(), |total, part| total + part);
    let span =
        parts.iter().filter(|part| part.span.is_some()).max_by_key(|part| quantity(part)).and_then(|part| part.span);
    parts.iter().find(|part| quantity(part).is_none()).cloned().unwrap_or_else(|| Value::text(&total.to_string(), span))
}

fn percent(_: &Scope, two: &[Value]) -> Value {
    let (Data::Int(share), Some(whole)) = (&two[0].data, quantity(&two[1])) else { return null() };
    let units = i128::from(whole.in_units_of("memory")).saturating_mul(*share) / 100;
    Value::text(&Quantity::from_units_of("memory", units.try_into().unwrap_or(i64::MAX)).to_string(), two[0].span)
}

fn find(scope: &Scope, three: &[Value]) -> Value {
    let (kind, namespace, name) =
        (three[0].as_str().filter(|kind| *kind != "Secret"), three[1].as_str(), three[2].as_str());
    let found = scope.around.resources.iter().filter(|other| {
        Some(other.kind) == kind && Some(other.namespace) == namespace && name.is_none_or(|name| name == other.name)
    });
    Value::new(Data::List(found.map(|other| other.value.clone()).collect()), None)
}

/// The only way to a Secret, so that none of its values can reach a finding.
fn secret_is(scope: &Scope, three: &[Value]) -> Value {
    let secret = scope.around.resources.iter().rfind(|other| {
        other.kind == "Secret" && other.namespace == scope.resource.namespace && three[0].as_str() == Some(other.name)
    });
    let Some(secret) = secret else { return null() };
    let field = |section| Some(secret.value.get(section)?.get(&three[1].python_str())?.python_str());
    let decoded = || base64::engine::general_purpose::STANDARD.decode(field("data")?.trim()).ok();
    flag(field("stringData").map(String::into_bytes).or_else(decoded) == Some(three[2].python_str().into_bytes()))
}
