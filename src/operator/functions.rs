//! The operations of a profile that only compute a value from others.

use base64::Engine;

use super::arithmetic::{self, quantity};
use super::collections;
use super::evaluate::{Scope, items, null};
use crate::source::{Data, Value, limits, list, merged};

/// A function, by the arguments that it takes.
#[derive(Clone, Copy)]
pub enum Function {
    Variadic(fn(&[Value]) -> Value),
    Unary(fn(&Value) -> Value),
    Binary(fn(&Value, &Value) -> Value),
    /// Takes three arguments, and looks at the objects beside the resource.
    Lookup(fn(&Scope, &Value, &Value, &Value) -> Value),
}

pub const FUNCTIONS: &[(&str, Function)] = &[
    ("$first", Function::Variadic(first)),
    ("$given", Function::Variadic(given)),
    ("$merge", Function::Variadic(merge)),
    ("$all", Function::Variadic(|values| flag(values.iter().all(Value::is_truthy)))),
    ("$any", Function::Variadic(|values| flag(values.iter().any(Value::is_truthy)))),
    ("$not", Function::Unary(|value| flag(!value.is_truthy()))),
    ("$exists", Function::Unary(|value| flag(!value.is_null()))),
    ("$equal", Function::Binary(|one, other| flag(are_equal(one, other)))),
    ("$above", Function::Binary(above)),
    ("$among", Function::Binary(among)),
    ("$count", Function::Unary(count)),
    ("$range", Function::Unary(range)),
    ("$sum", Function::Unary(arithmetic::sum)),
    ("$product", Function::Unary(arithmetic::product)),
    ("$max", Function::Unary(arithmetic::largest)),
    ("$min", Function::Unary(arithmetic::smallest)),
    ("$minus", Function::Binary(arithmetic::minus)),
    ("$quotient", Function::Binary(arithmetic::quotient)),
    ("$remainder", Function::Binary(arithmetic::remainder)),
    ("$percent", Function::Binary(arithmetic::percent)),
    ("$number", Function::Unary(arithmetic::number)),
    ("$entries", Function::Unary(collections::entries)),
    ("$mapping", Function::Unary(collections::from_entries)),
    ("$without", Function::Binary(collections::without)),
    ("$merge-by", Function::Binary(collections::merge_by)),
    ("$patch", Function::Binary(collections::patched)),
    ("$sorted", Function::Unary(collections::sorted)),
    ("$match", Function::Binary(collections::matched)),
    ("$split", Function::Binary(collections::split)),
    ("$join", Function::Binary(collections::join)),
    ("$lower", Function::Unary(collections::lower)),
    ("$at", Function::Binary(|origin, value| value.attributed_to(origin))),
    ("$find", Function::Lookup(find)),
    ("$secret-is", Function::Lookup(secret_is)),
];

impl Function {
    /// None for any number of arguments.
    pub fn arity(self) -> Option<usize> {
        match self {
            Self::Variadic(_) => None,
            Self::Unary(_) => Some(1),
            Self::Binary(_) => Some(2),
            Self::Lookup(_) => Some(3),
        }
    }

    /// The number of `arguments` was checked when the profile was read.
    pub fn apply(self, scope: &Scope, arguments: &[Value]) -> Value {
        match self {
            Self::Variadic(function) => function(arguments),
            Self::Unary(function) => function(&arguments[0]),
            Self::Binary(function) => function(&arguments[0], &arguments[1]),
            Self::Lookup(function) => function(scope, &arguments[0], &arguments[1], &arguments[2]),
        }
    }
}

fn flag(holds: bool) -> Value {
    Value::new(Data::Bool(holds), None)
}

/// The first value that is not empty. Zero and false are not empty.
fn first(values: &[Value]) -> Value {
    for value in values {
        if value.is_truthy() || matches!(value.data, Data::Int(_) | Data::Float(_) | Data::Bool(_)) {
            return value.clone();
        }
    }
    null()
}

fn given(values: &[Value]) -> Value {
    values.iter().find(|value| !value.is_null()).cloned().unwrap_or_else(null)
}

fn merge(patches: &[Value]) -> Value {
    patches.iter().fold(null(), |base, patch| merged(&base, patch))
}

fn are_equal(one: &Value, other: &Value) -> bool {
    match (quantity(one), quantity(other)) {
        (Some(one), Some(other)) => one == other,
        _ => one.python_str() == other.python_str(),
    }
}

fn above(one: &Value, other: &Value) -> Value {
    match (quantity(one), quantity(other)) {
        (Some(one), Some(other)) => flag(one > other),
        _ => flag(false),
    }
}

fn among(wanted: &Value, choices: &Value) -> Value {
    flag(items(choices).iter().any(|choice| are_equal(choice, wanted)))
}

fn count(value: &Value) -> Value {
    Value::new(Data::Int(items(value).len() as i128), None)
}

fn range(count: &Value) -> Value {
    let Data::Int(end) = count.data else { return list([]) };
    // One more than the limit is enough to be refused.
    let end = end.min(limits::PROFILE_STEPS as i128 + 1);
    list((0..end).map(|number| count.with(Data::Int(number))))
}

/// The resources of a kind with this namespace and name. One that is null is any. Never a Secret.
fn find(scope: &Scope, kind: &Value, namespace: &Value, name: &Value) -> Value {
    let mut found = Vec::new();
    for other in &scope.around.resources {
        if other.kind != "Secret"
            && kind.as_str() == Some(other.kind)
            && namespace.as_str().is_none_or(|namespace| namespace == other.namespace)
            && name.as_str().is_none_or(|name| name == other.name)
        {
            found.push(match other.unverified {
                Some(why) => other.value.with(Data::Unknown(why.clone())),
                None => other.value.clone(),
            });
        }
    }
    list(found)
}

/// The only way to a Secret. It gives just a flag, so that none of the Secret's values can reach a finding.
fn secret_is(scope: &Scope, name: &Value, key: &Value, expected: &Value) -> Value {
    let secret = scope.around.resources.iter().rfind(|other| {
        other.kind == "Secret" && other.namespace == scope.resource.namespace && name.as_str() == Some(other.name)
    });
    let Some(secret) = secret else { return null() };
    let key_name = key.python_str();
    for part in ["stringData", "data"].iter().filter_map(|name| secret.value.get(name)) {
        let value = part.get(&key_name).unwrap_or(part);
        if value.known().is_err() {
            return value.clone();
        }
    }
    flag(secret_value(secret.value, &key_name) == Some(expected.python_str().into_bytes()))
}

fn secret_value(secret: &Value, key: &str) -> Option<Vec<u8>> {
    if let Some(plain) = secret.at(&["stringData", key]) {
        return Some(plain.python_str().into_bytes());
    }
    let encoded = secret.at(&["data", key])?.python_str();
    base64::engine::general_purpose::STANDARD.decode(encoded.trim()).ok()
}
