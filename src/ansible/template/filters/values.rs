//! Filters that take a value of any type.

use minijinja::Value as Jinja;
use minijinja::value::ValueKind;

use super::context::{discard, is_unknown};
use super::python::{self, Outcome, refuse};
use super::{Call, Table, from_jinja};

pub const FILTERS: Table = &[
    ("bool", boolean),
    ("mandatory", |value, call| call.bind(["msg"]).map(|_| value.clone())),
    ("string", |value, call| call.plain(lasting_text(python::text(value)?))),
];

pub const FILTERS_OF_UNDEFINED: Table = &[("d", default), ("default", default), ("ternary", ternary)];

/// Text that stays text, even if it looks like a list or a mapping. minijinja's mark of safety stands for that.
pub fn lasting_text(text: String) -> Jinja {
    Jinja::from_safe_string(text)
}

fn boolean(value: &Jinja, call: &Call) -> Outcome {
    if value.is_none() && !(call.is_newest)() {
        return call.plain(());
    }
    let is_a_collection = matches!(value.kind(), ValueKind::Seq | ValueKind::Map);
    call.plain(!is_a_collection && crate::ansible::is_true(&from_jinja(value)?))
}

fn default(value: &Jinja, call: &Call) -> Outcome {
    let [fallback, replaces_falsy] = call.bind(["default_value", "boolean"])?;
    if replaces_falsy.0.is_some_and(|flag| flag.kind() != ValueKind::Bool) && (call.is_newest)() {
        return refuse();
    }
    let fallback = fallback.or("");
    if value.is_undefined() || (replaces_falsy.is_true() && !is_unknown(value) && !value.is_true()) {
        return Ok(fallback);
    }
    discard(&fallback);
    Ok(value.clone())
}

fn ternary(test: &Jinja, call: &Call) -> Outcome {
    let [yes, no, if_none] = call.bind(["true_val", "false_val", "none_val"])?;
    let (yes, no) = (yes.required()?, no.required()?);
    if is_unknown(test) {
        return Ok(test.clone());
    }
    if let Some(if_none) = if_none.unless_none().0
        && test.is_none()
    {
        return Ok(if_none.clone());
    }
    let (taken, other) = if python::is_true(test)? { (yes, no) } else { (no, yes) };
    discard(other);
    Ok(taken.clone())
}
