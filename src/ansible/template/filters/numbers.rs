//! Filters that give numbers.

use minijinja::Value as Jinja;
use minijinja::value::ValueKind;

use super::python::{self, Outcome, float, from_float, from_integer, integer, invalid, refuse};
use super::{Call, Table, methods};

pub const FILTERS: Table = &[
    ("abs", |value, call| match integer(value) {
        Some(whole) => call.plain(from_integer(whole.checked_abs().ok_or_else(|| invalid(()))?)),
        None => call.plain(float(value)?.abs()),
    }),
    ("float", |value, call| {
        let [default] = call.bind(["default"])?;
        Ok(as_float(value)?.map_or(default.or(0.0), Jinja::from))
    }),
    ("int", int),
    ("round", round),
];

/// Text for Rust to read as a number. Python also takes digits of other scripts, and `_` between two digits.
fn digits(text: &str) -> Outcome<&str> {
    let is_grouped = text.contains('_') && text.replace('_', "").trim().parse::<f64>().is_ok();
    if text.is_ascii() && !is_grouped { Ok(text.trim_matches(methods::is_space)) } else { refuse() }
}

/// `float(value)`, or none where that raises.
fn as_float(value: &Jinja) -> Outcome<Option<f64>> {
    match value.kind() {
        ValueKind::String => match digits(python::string(value)?)?.parse::<f64>() {
            Ok(number) if !number.is_finite() => refuse(),
            parsed => Ok(parsed.ok()),
        },
        ValueKind::None | ValueKind::Seq | ValueKind::Map => Ok(None),
        _ => float(value).map(Some),
    }
}

pub fn truncated(number: f64) -> Outcome<i128> {
    if number.abs() < 1e30 { Ok(number as i128) } else { refuse() }
}

fn int(value: &Jinja, call: &Call) -> Outcome {
    let [default] = call.bind(["default"])?;
    if let Some(whole) = integer(value) {
        return Ok(from_integer(whole));
    }
    if let Some(text) = value.as_str()
        && let Ok(whole) = digits(text)?.parse()
    {
        return Ok(from_integer(whole));
    }
    match as_float(value)? {
        Some(number) => truncated(number).map(from_integer),
        None => Ok(default.or(0)),
    }
}

fn round(value: &Jinja, call: &Call) -> Outcome {
    let [precision, method] = call.bind(["precision", "method"])?;
    let (number, precision) = (float(value)?, precision.size_or(0)?);
    if precision > 15 {
        return refuse();
    }
    let scale = 10_u64.pow(precision as u32) as f64;
    match (method.string_or("common")?, integer(value)) {
        ("common", Some(whole)) => Ok(from_integer(whole)),
        // Printing rounds the exact value, and a half to the even digit, as Python does.
        ("common", None) => from_float(format!("{number:.precision$}").parse().map_err(invalid)?),
        // Python goes through an integer, which has no negative zero.
        ("ceil", _) => from_float((number * scale).ceil() / scale + 0.0),
        ("floor", _) => from_float((number * scale).floor() / scale + 0.0),
        _ => refuse(),
    }
}
