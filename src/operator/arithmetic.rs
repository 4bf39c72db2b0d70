//! A profile's operations on numbers and quantities.

use super::evaluate::{items, null};
use crate::model::Quantity;
use crate::source::{Data, Value};

pub fn quantity(value: &Value) -> Option<Quantity> {
    value.python_str().parse().ok()
}

/// Combines the parts in turn. The result is a whole number if all are, and points at the largest that has a line.
///
/// A part that is no quantity is passed on, to be reported where the result is used.
fn fold(parts: &[Value], combine: fn(i128, i128) -> Option<i128>) -> Value {
    let mut amounts = Vec::new();
    for part in parts {
        let Some(amount) = quantity(part) else { return part.clone() };
        amounts.push(amount.thousandths());
    }
    let Some((&first, rest)) = amounts.split_first() else { return null() };
    let Some(result) = rest.iter().try_fold(first, |result, &next| combine(result, next)) else { return null() };
    let result = Quantity::from_thousandths(result);
    let span = parts.iter().filter(|part| part.span.is_some()).max_by_key(|part| quantity(part)).and_then(|it| it.span);
    if parts.iter().all(|part| matches!(part.data, Data::Int(_))) {
        return Value::new(Data::Int(result.thousandths() / 1000), span);
    }
    Value::text(&result.to_string(), span)
}

pub fn sum(parts: &Value) -> Value {
    let parts = items(parts);
    if parts.is_empty() { Value::new(Data::Int(0), None) } else { fold(parts, i128::checked_add) }
}

pub fn product(parts: &Value) -> Value {
    fold(items(parts), |one, other| Some((one.saturating_mul(other).saturating_add(999)) / 1000))
}

pub fn largest(parts: &Value) -> Value {
    items(parts).iter().max_by_key(|part| quantity(part)).cloned().unwrap_or_else(null)
}

pub fn smallest(parts: &Value) -> Value {
    items(parts).iter().min_by_key(|part| quantity(part)).cloned().unwrap_or_else(null)
}

/// Never below zero.
pub fn minus(whole: &Value, part: &Value) -> Value {
    fold(&[whole.clone(), part.clone()], i128::checked_sub)
}

/// How many whole times the part goes into the whole.
pub fn quotient(whole: &Value, part: &Value) -> Value {
    let times = quantity(whole)
        .zip(quantity(part))
        .and_then(|(whole, part)| whole.thousandths().checked_div(part.thousandths()));
    times.map_or_else(null, |times| Value::new(Data::Int(times), whole.span.or(part.span)))
}

pub fn remainder(whole: &Value, part: &Value) -> Value {
    fold(&[whole.clone(), part.clone()], i128::checked_rem)
}

pub fn percent(percentage: &Value, whole: &Value) -> Value {
    let Data::Int(hundredths) = percentage.data else { return null() };
    let Some(whole) = quantity(whole) else { return null() };
    let bytes = i128::from(whole.in_units_of("memory")).saturating_mul(hundredths) / 100;
    let share = Quantity::from_units_of("memory", bytes.try_into().unwrap_or(i64::MAX));
    Value::text(&share.to_string(), percentage.span)
}

/// A whole number, also from text. Null for anything else.
pub fn number(value: &Value) -> Value {
    value.as_key().trim().parse().map_or_else(|_| null(), |number| value.with(Data::Int(number)))
}
