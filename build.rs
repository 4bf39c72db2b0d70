//! Turns the built-in profiles into compact JSON: parsing YAML at run time would take most of a run.

use std::collections::BTreeSet;
use std::error::Error;
use std::path::Path;
use std::{env, fs};

use serde_json::{Map, Value};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=schemas/installers");
    for entry in fs::read_dir("schemas/installers")? {
        let path = entry?.path();
        let mut yaml: serde_yaml::Value = serde_yaml::from_str(&fs::read_to_string(&path)?)?;
        yaml.apply_merge()?;
        let mut profile: Map<String, Value> = serde_json::from_value(serde_json::to_value(yaml)?)?;
        profile.remove("shared");
        let checks = profile["checks"].as_array().into_iter().flatten().flat_map(expanded).collect();
        profile.insert("checks".into(), checks);
        let mut names = BTreeSet::new();
        let parts = profile.iter().filter(|(key, _)| *key != "lookalikes");
        parts.for_each(|(_, part)| collect_variable_names(part, &mut names));
        profile.insert("known-variables".into(), names.into_iter().collect());
        let name = path.with_extension("json");
        let target = Path::new(&env::var("OUT_DIR")?).join(name.file_name().ok_or("a profile has no name")?);
        fs::write(target, serde_json::to_string(&profile)?)?;
    }
    Ok(())
}

/// A copy of the check for each item of its `each`.
fn expanded(check: &Value) -> Vec<Value> {
    let mut body = check.clone();
    let Some(Value::Array(items)) = body.as_object_mut().and_then(|body| body.remove("each")) else {
        return vec![body];
    };
    let bindings =
        |item: &Value| item.as_object().cloned().unwrap_or_else(|| Map::from_iter([("each".into(), item.clone())]));
    items.iter().map(|item| substituted(&body, &bindings(item))).collect()
}

fn substituted(value: &Value, bindings: &Map<String, Value>) -> Value {
    match value {
        Value::String(text) => {
            text.strip_prefix('$').and_then(|name| bindings.get(name)).cloned().unwrap_or_else(|| {
                let texts = bindings.iter().filter_map(|(name, value)| Some((format!("${name}"), value.as_str()?)));
                texts.fold(text.clone(), |text, (name, value)| text.replace(&name, value)).into()
            })
        }
        Value::Array(items) => items.iter().map(|item| substituted(item, bindings)).collect(),
        Value::Object(map) => map.iter().map(|(key, value)| (key.clone(), substituted(value, bindings))).collect(),
        other => other.clone(),
    }
}

/// Every word in snake case that the profile holds, which is how it writes variables and nothing else of length.
fn collect_variable_names(value: &Value, names: &mut BTreeSet<String>) {
    match value {
        Value::String(text) if text.len() > 14 && text.contains('_') => {
            if text.chars().all(|letter| letter.is_ascii_lowercase() || letter == '_') {
                names.insert(text.clone());
            }
        }
        Value::Array(items) => items.iter().for_each(|item| collect_variable_names(item, names)),
        Value::Object(map) => {
            for (key, value) in map {
                collect_variable_names(&key.as_str().into(), names);
                collect_variable_names(value, names);
            }
        }
        _ => {}
    }
}
