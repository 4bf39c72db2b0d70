//! A kustomization's `vars`, which are filled in at the end of a build.

use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use regex_lite::{Captures, Regex};

use super::fields::Table;
use super::gathered::Gathered;
use super::resource::{Id, Resource};
use super::{BUILD_FIRST, field_path, patches};
use crate::render::budget::Budget;
use crate::source::{Data, Problem, Refusal, Unknown, Value};

/// `$(NAME)`, or `$$` for a dollar sign.
static MENTION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\$|\$\(([^)]*)\)").expect("the pattern is valid"));

/// Ties each to its object, which later steps may rename.
pub fn declare(vars: &[Value], gathered: &mut Gathered) -> Result<(), Refusal> {
    for var in vars {
        let text = |key| var.text_at(&["objref", key]);
        let api_version = match (text("apiVersion"), text("group")) {
            ("", "") => text("version").to_owned(),
            ("", group) => format!("{group}/{}", text("version")),
            (api_version, _) => api_version.to_owned(),
        };
        let wanted = Id::new(api_version.into(), text("kind").into(), text("name").into(), text("namespace").into());
        let is_it = |id: &Id| {
            (&id.api_version, &id.kind, &id.name) == (&wanted.api_version, &wanted.kind, &wanted.name)
                && (text("namespace").is_empty() || id.namespace == wanted.namespace)
        };
        let mut found = gathered.resources.iter_mut().filter(|resource| resource.has_had(is_it));
        match (found.next(), found.next()) {
            (Some(only), None) => only.vars.push(var.text_at(&["name"]).into()),
            (Some(_), Some(_)) => {
                return Err(var.refusal("this var names several objects").help("give its `namespace`"));
            }
            (None, _) => {}
        }
        gathered.vars.push(var.clone());
    }
    Ok(())
}

pub fn fill_in(gathered: &mut Gathered) -> Result<(), Problem> {
    let mut values = HashMap::default();
    for var in &gathered.vars {
        let name = var.get("name").unwrap_or(var);
        if values.insert(name.as_key(), value_of(var, gathered)?).is_some() {
            return Err(name.refusal("the build has a second var of this name").into());
        }
    }
    let Some(first) = gathered.vars.first() else { return Ok(()) };
    let fields = gathered.tables.get(Table::VarReference);
    let value_of = |name: &str| values.get(name).filter(|it| !it.is_collection());
    for resource in &mut gathered.resources {
        let id = resource.id();
        for field in fields.iter().filter(|field| field.of.has(&id)) {
            field.change(&mut resource.value, &mut |place| {
                *place = filled_field(place, &value_of, &mut gathered.budget)
            });
        }
        gathered.budget.check(first)?;
        patches::keep_within_limits(&resource.value, first)?;
    }
    Ok(())
}

fn value_of(var: &Value, gathered: &Gathered) -> Result<Value, Refusal> {
    let name = var.get("name").unwrap_or(var);
    let has_it = |resource: &&Resource| resource.vars.contains(&name.as_key());
    let Some(resource) = gathered.resources.iter().find(has_it) else {
        gathered.refuse_if_all_is_read(name.refusal("the build has no object that this var names"))?;
        let why = Unknown::new("a var takes a value from what is not rendered", name.span).remedy(BUILD_FIRST);
        return Ok(name.with(Data::Unknown(why.into())));
    };
    let path = var.at(&["fieldref", "fieldPath"]).and_then(Value::as_str).unwrap_or("metadata.name");
    // A var writes `ports[0]` where a replacement has `ports.0`.
    static INDEX: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\.?\[(\d+)\]").expect("the pattern is valid"));
    let value = field_path::find(&resource.value, &field_path::steps(&INDEX.replace_all(path, ".$1")));
    let value =
        value.ok_or_else(|| name.refusal(format!("the {} lacks the field that this var reads", resource.id())))?;
    let is_a_secret = &*resource.id().kind == "Secret" && !path.starts_with("metadata");
    Ok(if is_a_secret { Value { secret: true, span: name.span, ..value.clone() } } else { value.clone() })
}

/// A field is a string, or a mapping or a list of them.
fn filled_field<'a>(field: &Value, value_of: &dyn Fn(&str) -> Option<&'a Value>, budget: &mut Budget) -> Value {
    let mut fill = |text: &Value| filled(text, value_of, budget);
    match &field.data {
        Data::Map(map) => {
            field.with(Data::Map(Arc::new(map.entries().map(|it| (it.key.clone(), fill(&it.value))).collect())))
        }
        Data::List(_) => field.map_parts(&mut fill),
        _ => fill(field),
    }
}

fn filled<'a>(text: &Value, value_of: &dyn Fn(&str) -> Option<&'a Value>, budget: &mut Budget) -> Value {
    let Some(written) = text.as_str().filter(|text| text.contains('$')) else { return text.clone() };
    let mentioned = |found: &Captures| value_of(found.get(1)?.as_str());
    let mut secret = text.secret;
    for found in MENTION.captures_iter(written) {
        match mentioned(&found) {
            // A var that stands alone keeps its type.
            Some(value) if found[0].len() == written.len() || value.known().is_err() => return value.clone(),
            Some(value) => {
                if !budget.take(value.as_key().len()) {
                    return text.clone();
                }
                secret |= value.secret;
            }
            None => {}
        }
    }
    let filled = MENTION.replace_all(written, |found: &Captures| match mentioned(found) {
        Some(value) => value.as_key().to_string(),
        None if &found[0] == "$$" => "$".to_owned(),
        None => found[0].to_owned(),
    });
    Value { secret, ..Value::text(&filled, text.span) }
}
