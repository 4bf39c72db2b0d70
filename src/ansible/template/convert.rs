//! Converts between nodefit's values and the template engine's.

use std::sync::Arc;

use minijinja::value::ValueKind;
use minijinja::{Error, ErrorKind, Value as Jinja};

use super::python;
use crate::source::{Data, Value, limits};

pub fn to_jinja(value: &Value) -> Jinja {
    match &value.data {
        Data::Null | Data::Unknown(_) => Jinja::from(()),
        Data::Bool(flag) => Jinja::from(*flag),
        Data::Int(number) => python::from_integer(*number),
        Data::Float(number) => Jinja::from(*number),
        Data::Text(text) | Data::Vault(text) => Jinja::from(text),
        // minijinja's mark of a safe string stands for `!unsafe`: both keep text that looks like data from becoming
        // data.
        Data::Unsafe(text) => Jinja::from_safe_string(text.to_string()),
        Data::List(items) | Data::Set(items) => items.iter().map(to_jinja).collect(),
        Data::Map(map) => Jinja::from_pairs(map.entries().map(|entry| (to_jinja(&entry.key), to_jinja(&entry.value)))),
    }
}

pub fn from_jinja(value: &Jinja) -> Result<Value, Error> {
    let mut bytes_left = limits::TEMPLATE_BYTES;
    nested(value, 0, &mut bytes_left)
}

fn nested(value: &Jinja, depth: usize, bytes_left: &mut usize) -> Result<Value, Error> {
    let size = 1 + value.as_str().map_or(0, str::len);
    if size > *bytes_left || depth > limits::NESTING {
        return Err(ErrorKind::OutOfFuel.into());
    }
    *bytes_left -= size;
    let mut part = |part: &Jinja| nested(part, depth + 1, bytes_left);
    let data = match value.kind() {
        ValueKind::Undefined => return Err(ErrorKind::UndefinedError.into()),
        ValueKind::None => Data::Null,
        ValueKind::Bool => Data::Bool(value.is_true()),
        ValueKind::Number if value.is_integer() => Data::Int(value.clone().try_into()?),
        ValueKind::Number => Data::Float(value.clone().try_into()?),
        ValueKind::String if value.is_safe() => Data::Unsafe(value.to_string().into()),
        ValueKind::String => Data::Text(value.to_string().into()),
        ValueKind::Seq | ValueKind::Iterable => {
            Data::List(value.try_iter()?.map(|item| part(&item)).collect::<Result<_, _>>()?)
        }
        ValueKind::Map => {
            let entries = value.try_iter()?.map(|key| Ok((part(&key)?, part(&value.get_item(&key)?)?)));
            Data::Map(Arc::new(entries.collect::<Result<_, Error>>()?))
        }
        _ => return Err(ErrorKind::InvalidOperation.into()),
    };
    Ok(Value::new(data, None))
}
