//! Holds what ansible-core 2.18 makes of a template against what the newest does.
//!
//! Up to 2.18 a template gives text, which becomes data if it looks like data. From 2.19 one expression keeps its
//! type, and text stays text. The installers run on the former, so a value has its form.

use std::sync::Arc;

use super::context::Trace;
use super::python::{Outcome, refuse};
use super::{Resolver, needs_expanding};
use crate::ansible::{HostId, literal};
use crate::source::{Data, Value};

/// The value of a template that printed this text.
pub fn typed(text: &str, trace: &Trace, is_newest: bool) -> Outcome<Value> {
    if is_newest && text.is_empty() && trace.lacked_an_else {
        return refuse();
    }
    let only = match &trace.last_printed {
        Some(only) if trace.values_printed == 1 && as_printed(only) == text => Some(only),
        _ => None,
    };
    let text = Value::text(text, None);
    if is_newest {
        return Ok(only.cloned().unwrap_or(text));
    }
    // A filter such as `to_json` marks its result.
    Ok(if only.is_some_and(|only| matches!(only.data, Data::Unsafe(_))) { text } else { literal::revive(&text) })
}

fn as_printed(value: &Value) -> String {
    if value.is_null() { String::new() } else { value.python_str() }
}

impl Resolver {
    /// The same inventory, as the newest Ansible templates it.
    pub(super) fn newest(&self) -> &Arc<Self> {
        self.newest.get_or_init(|| {
            Arc::new(Self { is_newest: true, suppressed: self.suppressed.clone(), ..self.fresh_copy() })
        })
    }

    /// Whether the newest Ansible gives another value than 2.18's, which is none if 2.18 fails.
    pub(super) fn newest_differs(&self, host: HostId, template: &str, value: Option<&Value>, trace: &Trace) -> bool {
        let read_a_template = trace.read.iter().any(|definition| definition.value.any(&mut needs_expanding));
        if self.is_newest || !(trace.depends_on_version || read_a_template) {
            return false;
        }
        let (outcome, trace) = self.newest().value_of(host, template);
        match (value, outcome.ok().filter(|_| trace.unknowns.is_empty())) {
            (Some(value), Some(newest)) => !are_alike(value, &newest),
            (value, newest) => value.is_some() || newest.is_some(),
        }
    }
}

/// Whether two values differ at most in that one is the other's text, as `"4"` and `4` do.
fn are_alike(older: &Value, newest: &Value) -> bool {
    match (&older.data, &literal::revive(newest).data) {
        (Data::List(older), Data::List(newest)) => {
            older.len() == newest.len() && older.iter().zip(newest.iter()).all(|(one, other)| are_alike(one, other))
        }
        (Data::Map(older), Data::Map(newest)) => {
            older.entries().count() == newest.entries().count()
                && older
                    .entries()
                    .zip(newest.entries())
                    .all(|(one, other)| are_alike(&one.key, &other.key) && are_alike(&one.value, &other.value))
        }
        _ => as_printed(older) == as_printed(newest),
    }
}
