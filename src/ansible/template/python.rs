//! How Python prints, compares and iterates over values. Where it raises, or is not followed, these fail.

use std::cmp::Ordering;
use std::sync::Arc;

use minijinja::value::{Enumerator, Object, ObjectRepr, ValueKind};
use minijinja::{Error, ErrorKind, Value as Jinja};

use super::convert::from_jinja;
use crate::source::limits;

pub type Outcome<T = Jinja> = Result<T, Error>;

/// Drops the cause of an error: only the error's kind is ever reported.
pub fn invalid(_: impl Sized) -> Error {
    ErrorKind::InvalidOperation.into()
}

/// Makes the template unknown.
pub fn refuse<T>() -> Outcome<T> {
    Err(invalid(()))
}

/// Fails if text or a list of this size is more than a template may make. Call it before making one.
pub fn check_size(size: usize) -> Outcome<()> {
    if size > limits::TEMPLATE_BYTES { Err(ErrorKind::OutOfFuel.into()) } else { Ok(()) }
}

/// A list that was made from a set, whose order changes from run to run. Only `members` opens it.
#[derive(Debug)]
pub struct Unordered(Vec<Jinja>);

impl Object for Unordered {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }
}

pub fn unordered(items: Vec<Jinja>) -> Jinja {
    if items.len() < 2 { items.into() } else { Jinja::from_object(Unordered(items)) }
}

pub fn is_unordered(value: &Jinja) -> bool {
    value.downcast_object_ref::<Unordered>().is_some()
}

/// A range, or a mapping's keys, values or items: it can be counted and iterated over, but it is no list.
#[derive(Debug)]
struct View(Vec<Jinja>);

impl Object for View {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Iterable
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(self.0.clone())
    }
}

pub fn view(items: Vec<Jinja>) -> Jinja {
    Jinja::from_object(View(items))
}

pub fn tuple(items: Vec<Jinja>) -> Jinja {
    minijinja::value::Tuple::from(items).into()
}

pub fn is_list(value: &Jinja) -> bool {
    value.kind() == ValueKind::Seq && !value.is_tuple()
}

pub fn is_mapping(value: &Jinja) -> bool {
    value.kind() == ValueKind::Map
}

pub fn is_hashable(value: &Jinja) -> bool {
    !is_list(value) && !is_mapping(value)
}

/// What `for` gives: a list's items, a mapping's keys or a string's letters.
pub fn items(value: &Jinja) -> Outcome<Vec<Jinja>> {
    match value.kind() {
        ValueKind::Seq | ValueKind::Iterable | ValueKind::Map | ValueKind::String => Ok(value.try_iter()?.collect()),
        _ => refuse(),
    }
}

/// The items, for a use to which their order does not matter.
pub fn members(value: &Jinja) -> Outcome<Vec<Jinja>> {
    match value.downcast_object_ref::<Unordered>() {
        Some(Unordered(members)) => Ok(members.clone()),
        None => items(value),
    }
}

pub fn pairs(mapping: &Jinja) -> Outcome<Vec<(Jinja, Jinja)>> {
    if !is_mapping(mapping) {
        return refuse();
    }
    mapping.try_iter()?.map(|key| Ok((key.clone(), mapping.get_item(&key)?))).collect()
}

pub fn is_true(value: &Jinja) -> Outcome<bool> {
    if value.is_undefined() { refuse() } else { Ok(value.is_true()) }
}

/// A value that must be a string already.
pub fn string(value: &Jinja) -> Outcome<&str> {
    value.as_str().ok_or_else(|| invalid(()))
}

/// A value that is an integer already, as `True` and `False` are.
pub fn integer(value: &Jinja) -> Option<i128> {
    match value.kind() {
        ValueKind::Bool => Some(value.is_true().into()),
        ValueKind::Number if value.is_integer() => value.clone().try_into().ok(),
        _ => None,
    }
}

/// Any number that a float holds exactly.
pub fn float(value: &Jinja) -> Outcome<f64> {
    match integer(value) {
        Some(whole) if whole.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS => Ok(whole as f64),
        None if value.is_number() => value.clone().try_into(),
        _ => refuse(),
    }
}

pub fn is_number(value: &Jinja) -> bool {
    matches!(value.kind(), ValueKind::Number | ValueKind::Bool)
}

pub fn from_integer(whole: i128) -> Jinja {
    i64::try_from(whole).map_or(Jinja::from(whole), Jinja::from)
}

/// Infinity and NaN are left out, since they break the rules of order and equality.
pub fn from_float(number: f64) -> Outcome {
    if number.is_finite() { Ok(number.into()) } else { refuse() }
}

/// `str(value)`.
pub fn text(value: &Jinja) -> Outcome<String> {
    match value.as_str() {
        Some(text) => Ok(text.to_owned()),
        None => written(value, false, 0),
    }
}

/// Text that two values share if and only if they are equal.
pub fn identity(value: &Jinja) -> Outcome<String> {
    written(value, true, 0)
}

/// `repr(value)`. To be `canonical` is to write `1.0` and `True` as `1`, and a mapping in the order of its keys.
fn written(value: &Jinja, canonical: bool, depth: usize) -> Outcome<String> {
    if depth > limits::NESTING {
        return Err(ErrorKind::OutOfFuel.into());
    }
    let mut size = 0;
    let mut part = |part: &Jinja| {
        let text = written(part, canonical, depth + 1)?;
        size += text.len() + 1;
        check_size(size).map(|()| text)
    };
    match value.kind() {
        ValueKind::Seq => {
            let parts = value.try_iter()?.map(|item| part(&item)).collect::<Outcome<Vec<_>>>()?;
            Ok(match (value.is_tuple(), parts.as_slice()) {
                (true, [only]) => format!("({only},)"),
                (true, _) => format!("({})", parts.join(", ")),
                (false, _) => format!("[{}]", parts.join(", ")),
            })
        }
        ValueKind::Map => {
            let mut parts = Vec::new();
            for (key, item) in pairs(value)? {
                parts.push(format!("{}: {}", part(&key)?, part(&item)?));
            }
            if canonical {
                parts.sort();
            }
            Ok(format!("{{{}}}", parts.join(", ")))
        }
        ValueKind::String => {
            let in_a_list = from_jinja(&vec![value.clone()].into())?.python_str();
            Ok(in_a_list[1..in_a_list.len() - 1].to_owned())
        }
        ValueKind::Number | ValueKind::Bool if canonical => match integer(value) {
            Some(whole) => Ok(whole.to_string()),
            // Adding zero makes -0.0 positive.
            None => Ok((float(value)? + 0.0).to_string()),
        },
        ValueKind::Number | ValueKind::Bool | ValueKind::None => Ok(from_jinja(value)?.python_str()),
        _ => refuse(),
    }
}

pub fn equal(one: &Jinja, other: &Jinja) -> Outcome<bool> {
    let is_data = |kind| !matches!(kind, ValueKind::Undefined | ValueKind::Plain | ValueKind::Iterable);
    match (one.kind(), other.kind()) {
        (ValueKind::String, ValueKind::String) => Ok(one.as_str() == other.as_str()),
        // A collection's parts are not read without need, since one may be unknown.
        (left, right) if left != right && is_data(left) && is_data(right) && !(is_number(one) && is_number(other)) => {
            Ok(false)
        }
        (ValueKind::Seq, ValueKind::Seq) if one.len() != other.len() => Ok(false),
        _ => Ok(identity(one)? == identity(other)?),
    }
}

/// The index of the first item that equals the one wanted.
pub fn position(items: &[Jinja], wanted: &Jinja) -> Outcome<Option<usize>> {
    if matches!(wanted.kind(), ValueKind::Seq | ValueKind::Map) {
        // Each comparison writes it out.
        check_size(items.len().saturating_mul(identity(wanted)?.len()))?;
    }
    for (index, item) in items.iter().enumerate() {
        if equal(item, wanted)? {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

/// Only numbers, strings and lists have an order, and only among their own kind.
pub fn order(one: &Jinja, other: &Jinja) -> Outcome<Ordering> {
    if let (Some(one), Some(other)) = (one.as_str(), other.as_str()) {
        return Ok(one.cmp(other));
    }
    if let (Some(one), Some(other)) = (integer(one), integer(other)) {
        return Ok(one.cmp(&other));
    }
    if one.kind() == ValueKind::Seq && other.kind() == ValueKind::Seq && one.is_tuple() == other.is_tuple() {
        for (left, right) in one.try_iter()?.zip(other.try_iter()?) {
            if identity(&left)? != identity(&right)? {
                return order(&left, &right);
            }
        }
        return Ok(one.len().cmp(&other.len()));
    }
    float(one)?.partial_cmp(&float(other)?).ok_or_else(|| invalid(()))
}

/// The items in the order of their keys. Rust's sort may panic if a comparison fails, so this merges by hand.
pub fn sorted(mut keyed: Vec<(Jinja, Jinja)>) -> Outcome<Vec<(Jinja, Jinja)>> {
    if keyed.len() < 2 {
        return Ok(keyed);
    }
    let mut later = sorted(keyed.split_off(keyed.len() / 2))?.into_iter().peekable();
    let mut merged = Vec::new();
    for early in sorted(keyed)? {
        while let Some(late) = later.peek()
            && order(&late.0, &early.0)?.is_lt()
        {
            merged.extend(later.next());
        }
        merged.push(early);
    }
    merged.extend(later);
    Ok(merged)
}

pub fn join(parts: &[Jinja], separator: &str) -> Outcome {
    let mut joined = String::new();
    for (index, part) in parts.iter().enumerate() {
        if index > 0 {
            joined += separator;
        }
        joined += &text(part)?;
        check_size(joined.len())?;
    }
    Ok(joined.into())
}
