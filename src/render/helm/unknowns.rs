//! Values that are unknown or secret: what helm is given for them, and how they are found again in its output.

use std::collections::HashSet;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::values::leaves;
use crate::source::secrets::is_secret_name;
use crate::source::{HIDDEN, Text, Unknown, Value};

/// Given to a chart for a value that is not known, so that it shows wherever that goes.
pub const UNKNOWN: &str = "nodefit-unknown";
/// Shorter text turns up in other values by chance.
const SHORTEST_SECRET: usize = 4;

/// An unknown value that may choose between templates does not show in what they render.
pub fn need_known_switches(values: &Value) -> Result<(), Unknown> {
    let is_a_switch =
        |key: &str| ["enabled", "create", "mode", "kind", "type"].iter().any(|it| key.to_lowercase().ends_with(it));
    values.known().map_err(|why| Unknown::clone(&why))?;
    for (keys, leaf) in leaves(values) {
        if let Err(why) = leaf.known()
            && keys.last().is_some_and(|key| is_a_switch(key))
        {
            return Err(Unknown::clone(&why));
        }
    }
    Ok(())
}

/// A copy with `text` in the place of each unknown value.
pub fn with_stand_in(value: &Value, text: &str) -> Value {
    if value.known().is_err() {
        Value::text(text, None)
    } else {
        value.map_parts(&mut |part| with_stand_in(part, text))
    }
}

pub fn with_secrets_unknown(value: &Value) -> Value {
    if value.secret && value.as_str().is_some() {
        Value::text(UNKNOWN, None)
    } else {
        value.map_parts(&mut with_secrets_unknown)
    }
}

/// The values as helm is given them.
pub fn as_json(values: &Value) -> String {
    serde_json::to_string(&with_stand_in(values, UNKNOWN)).unwrap_or_default()
}

/// The texts that come from a Secret, and with `by_name` those whose keys suggest one too.
pub fn secrets(values: &Value, by_name: bool) -> Vec<Text> {
    let mut found = Vec::new();
    for (keys, leaf) in leaves(values) {
        let is_named = by_name && keys.last().is_some_and(|key| is_secret_name(key) && !key.ends_with("Name"));
        leaf.any(&mut |part| {
            let text = part.as_str().filter(|text| text.len() >= SHORTEST_SECRET && (part.secret || is_named));
            found.extend(text.map(Text::from));
            false
        });
    }
    found
}

/// A chart's own words may quote a secret, or one of its lines.
pub fn without_secrets(mut text: String, secrets: &[Text]) -> String {
    let lines = secrets.iter().flat_map(|secret| secret.lines().map(str::trim));
    for line in lines.filter(|line| line.len() >= SHORTEST_SECRET) {
        text = text.replace(line, HIDDEN).replace(&BASE64_STANDARD.encode(line), HIDDEN);
    }
    text
}

/// A rendered object, in which each value is unknown that holds an unknown value or one from a Secret.
pub fn with_unknowns(object: &Value, values: &Value, public: &HashSet<String>) -> Value {
    let first_unknown = values.first_unknown();
    let secrets = secrets(values, false);
    if first_unknown.is_none() && secrets.is_empty() {
        return object.clone();
    }
    let secret = Unknown::new("it has a value from a Secret, which a report must not show", None);
    let secret = Arc::new(secret.remedy("keep what places pods in the release's `values`"));
    object.with_unknown_parts(&|part| {
        let text = part.as_str()?;
        let of_secret =
            || (!public.contains(text) && secrets.iter().any(|it| text.contains(&**it))).then(|| secret.clone());
        first_unknown.clone().filter(|_| text.contains(UNKNOWN)).or_else(of_secret)
    })
}
