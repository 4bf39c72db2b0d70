//! Turns the built-in profiles into compact JSON: parsing YAML at run time would take most of a run.

use std::collections::BTreeSet;
use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use serde_json::{Map, Value, json};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=schemas/installers");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let (mut installers, mut deferred) = (Vec::new(), String::new());
    for name in ["openshift-ansible", "kubespray"] {
        let text = fs::read_to_string(format!("schemas/installers/{name}.yaml"))?;
        let mut yaml: serde_yaml::Value = serde_yaml::from_str(&text)?;
        // The first pass leaves the merge key of a mapping that is itself merged.
        yaml.apply_merge()?;
        yaml.apply_merge()?;
        installers.push(compiled(serde_json::from_value(serde_json::to_value(yaml)?)?, &mut deferred));
    }
    fs::write(out.join("installers.json"), serde_json::to_string(&installers)?)?;
    fs::write(out.join("deferred.txt"), deferred)?;

    println!("cargo::rerun-if-changed=schemas/provisioners.yaml");
    let provisioners: Value = serde_yaml::from_str(&fs::read_to_string("schemas/provisioners.yaml")?)?;
    fs::write(out.join("provisioners.json"), provisioners.to_string())?;
    Ok(fs::write(out.join("operators.rs"), operator_profiles()?)?)
}

/// Each file's name and text, as a Rust slice. They stay YAML, since only a run that meets a resource parses them.
fn operator_profiles() -> Result<String, Box<dyn Error>> {
    println!("cargo::rerun-if-changed=schemas/operators");
    let mut profiles = BTreeSet::new();
    for entry in fs::read_dir("schemas/operators")? {
        let entry = entry?;
        profiles.insert((entry.file_name().to_string_lossy().into_owned(), fs::read_to_string(entry.path())?));
    }
    Ok(format!("&{:?}", Vec::from_iter(profiles)))
}

/// Keeps what tells the installer's inventories. The rest moves to `deferred` part by part, and leaves its range there.
fn compiled(mut profile: Map<String, Value>, deferred: &mut String) -> Map<String, Value> {
    profile.remove("shared");
    profile["checks"] = items(&profile["checks"]).flat_map(expanded).collect();
    let lists = profile["storage"].as_object_mut().into_iter().flat_map(Map::values_mut);
    lists.filter(|list| list.is_array()).for_each(|list| *list = items(list).flat_map(expanded).collect());
    let components = profile["components"].as_array_mut().into_iter().flatten();
    let claims = components.filter_map(|component| component.get_mut("claims"));
    claims.for_each(|list| *list = items(list).flat_map(expanded).collect());
    let own_names = profile["variables"].as_object().into_iter().flat_map(Map::keys);
    let mut names = own_names.cloned().collect();
    let parts = profile
        .iter()
        .filter(|(key, _)| !["lookalikes", "groups", "made-groups", "whole", "roles"].contains(&key.as_str()));
    parts.for_each(|(_, part)| collect_variable_names(part, &mut names));
    profile.insert("known-variables".into(), names.into_iter().collect());

    // A template sees a role's default or not depending on the role that reads it, so it cannot be known.
    let variables = profile["variables"].as_object().into_iter().flatten();
    let with_defaults = variables
        .filter(|(_, entry)| entry.get("default").or(entry.get("fallbacks")).is_some())
        .map(|(name, _)| json!(name));
    profile["facts"] = items(&profile["facts"]).cloned().chain(with_defaults).collect();

    let mut defer = |part: &Value| {
        let start = deferred.len();
        deferred.push_str(&part.to_string());
        json!([start, deferred.len()])
    };
    profile["checks"] = items(&profile["checks"]).map(|check| json!([check.get("at"), defer(check)])).collect();
    let with_condition = |component: &Value| {
        let mut rest = component.clone();
        let when = rest.as_object_mut().and_then(|fields| fields.remove("when"));
        json!([when.unwrap_or(json!([])), defer(&rest)])
    };
    profile["components"] = items(&profile["components"]).map(with_condition).collect();
    profile["variables"].as_object_mut().into_iter().flat_map(Map::values_mut).for_each(|part| *part = defer(part));
    profile["storage"] = defer(&profile["storage"]);
    let signs = ["name", "releases", "groups", "shared-groups", "mark", "whole", "takes-folders"];
    let mut installer: Map<_, _> = signs.iter().filter_map(|key| profile.remove_entry(*key)).collect();
    installer.insert("profile".into(), defer(&profile.into()));
    installer
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// A copy of a check, a claim or the like for each item of its `each`.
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

/// A profile's own keys and words are in kebab case, and its groups' names are short.
fn is_variable_name(text: &str) -> bool {
    text.len() > 14 && text.contains('_') && text.chars().all(|letter| letter.is_ascii_lowercase() || letter == '_')
}

fn collect_variable_names(value: &Value, names: &mut BTreeSet<String>) {
    match value {
        Value::String(text) if is_variable_name(text) => _ = names.insert(text.clone()),
        Value::Array(items) => items.iter().for_each(|item| collect_variable_names(item, names)),
        Value::Object(map) => {
            for (key, value) in map.iter().filter(|(key, _)| *key != "default") {
                collect_variable_names(&key.as_str().into(), names);
                collect_variable_names(value, names);
            }
        }
        _ => {}
    }
}
