//! A kustomization's `replacements`: one field's value, copied into others.

use super::fields::Gvk;
use super::file::{REPLACEMENT, Strictness};
use super::gathered::Gathered;
use super::loader::{Folder, Loader};
use super::resource::{Id, Resource};
use super::selector::Selector;
use super::{BUILD_FIRST, field_path, patches, scalars};
use crate::render::budget::Budget;
use crate::source::{Data, FileKind, Problem, Refusal, SourceFile, Sources, Span, Unknown, Value, yaml, yaml_scalar};

const DEFAULT_PATH: &str = "metadata.name";

pub fn apply(loader: &mut Loader, folder: &Folder, entry: &Value, gathered: &mut Gathered) -> Result<(), Problem> {
    let Some(path) = entry.get("path") else { return replace(loader.sources, entry, gathered) };
    let Some(file) = loader.find(folder, path, path.as_str().unwrap_or_default(), gathered)? else {
        gathered.mark_unverified(entry, "a replacement that is not read", |_| true);
        return Ok(());
    };
    let Some(replacements) = loader.settings(&file)?.filter(|it| !it.is_null()) else {
        return Err(path.refusal("this file of replacements is empty").help("remove the entry").into());
    };
    for replacement in replacements.items_or_itself() {
        replace(loader.sources, &REPLACEMENT.apply(replacement, "a replacement", Strictness::Lenient)?, gathered)?;
    }
    Ok(())
}

fn replace(sources: &Sources, replacement: &Value, gathered: &mut Gathered) -> Result<(), Problem> {
    gathered.count_passes(replacement.list("targets"))?;
    let new = match (replacement.get("sourceValue"), replacement.get("source"), replacement.get("targets")) {
        (Some(value), None, Some(_)) => value.clone(),
        (None, Some(source), Some(_)) => value_of(sources, source, gathered)?,
        _ => return Err(replacement.refusal("a replacement needs one source, and `targets`").into()),
    };
    for target in replacement.list("targets") {
        let select = Selector::read(target.get("select").ok_or_else(|| target.refusal("a target needs a `select`"))?)?;
        let rejects = target.list("reject").iter().map(Selector::read).collect::<Result<Vec<_>, _>>()?;
        let is_chosen = |it: &&mut Resource| select.selects(it) && !rejects.iter().any(|reject| reject.rejects(it));
        let by_default = [target.with(Data::Text(DEFAULT_PATH.into()))];
        let paths = if target.list("fieldPaths").is_empty() { &by_default } else { target.list("fieldPaths") };
        for resource in gathered.resources.iter_mut().filter(is_chosen) {
            for path in paths {
                copy_into(sources, resource, path, &new, target.get("options"), &mut gathered.budget)?;
            }
        }
    }
    Ok(())
}

/// Unknown if a part that is not rendered may give it, or change it.
fn value_of(sources: &Sources, source: &Value, gathered: &Gathered) -> Result<Value, Refusal> {
    let (gvk, name, namespace) = (Gvk::read(source), source.text_at(&["name"]), source.text_at(&["namespace"]));
    let is_it = |id: &Id| {
        gvk.has(id)
            && (name.is_empty() || *name == *id.name)
            && (namespace.is_empty() || id.namespace.as_deref().is_none_or(|own| own == namespace))
    };
    let unknown = |refusal: Refusal| {
        let why = Unknown::new("a replacement takes a value from what is not rendered", Some(refusal.span));
        gathered.refuse_if_all_is_read(refusal).map(|()| source.with(Data::Unknown(why.remedy(BUILD_FIRST).into())))
    };
    let mut found = gathered.resources.iter().filter(|resource| resource.has_had(is_it));
    let resource = match (found.next(), found.next()) {
        (Some(only), None) => only,
        (None, _) => return unknown(source.refusal("the build has no object that this source names")),
        _ => return Err(source.refusal("this source names several objects").help("give its `name` and `namespace`")),
    };
    if let Some(why) = &resource.unverified {
        return Ok(source.with(Data::Unknown(why.clone())));
    }
    let path = source.given("fieldPath");
    let steps = field_path::steps(path.and_then(Value::as_str).unwrap_or(DEFAULT_PATH));
    let is_there = |value: &&Value| if value.is_collection() { value.is_truthy() } else { !value.is_null() };
    let Some(mut value) = field_path::find(&resource.value, &steps).filter(is_there).cloned() else {
        return Err(path.unwrap_or(source).refusal(format!("the {} has no such field", resource.id())));
    };
    if let Some((delimiter, index)) = part(source.get("options")).filter(|_| value.known().is_ok()) {
        let text = scalars::text_of(sources, &value);
        let piece = usize::try_from(index).ok().and_then(|index| text.split(delimiter).nth(index));
        value.data = Data::Text(piece.ok_or_else(|| source.refusal("the value has no part at this `index`"))?.into());
    }
    if &*resource.id().kind == "Secret" && steps.first().is_some_and(|step| step != "metadata") {
        value =
            value.attributed_to(&Value { secret: true, span: source.span.map(|span| span.start()), ..source.clone() });
    }
    Ok(value)
}

/// The `delimiter` and the `index` of some options.
fn part(options: Option<&Value>) -> Option<(&str, i128)> {
    let delimiter = options?.get("delimiter")?.as_str().filter(|it| !it.is_empty())?;
    match options?.get("index").map(|index| &index.data) {
        Some(&Data::Int(index)) => Some((delimiter, index)),
        _ => Some((delimiter, 0)),
    }
}

fn copy_into(
    sources: &Sources,
    resource: &mut Resource,
    path: &Value,
    new: &Value,
    options: Option<&Value>,
    budget: &mut Budget,
) -> Result<(), Problem> {
    let creates = options.is_some_and(|options| options.is_on("create"));
    let steps = field_path::steps(path.as_str().unwrap_or_default());
    let mut fault = None;
    let count = field_path::each(&mut resource.value, &steps, creates, &mut |place, rest| {
        if !budget.take(new.as_str().map_or(0, str::len)) {
            return;
        }
        let outcome = match rest {
            [] => Ok(replaced(sources, place, new, part(options))),
            _ => replaced_inside(sources, place, rest, new, creates),
        };
        match outcome {
            Ok(value) => *place = value,
            Err(why) => fault = Some(why),
        }
    });
    budget.check(path)?;
    resource.spread_changes();
    patches::keep_within_limits(&resource.value, path)?;
    match fault.or((count == 0 && !creates).then_some("has no such field; to add it, write `options: {create: true}`"))
    {
        Some(fault) if resource.unverified.is_none() => {
            Err(path.refusal(format!("the {} {fault}", resource.id())).into())
        }
        _ => Ok(()),
    }
}

/// A string stays one, since a scalar takes only the text of the new value.
fn replaced(sources: &Sources, old: &Value, new: &Value, part: Option<(&str, i128)>) -> Value {
    if new.known().is_err() || old.is_collection() || (old.is_null() && new.is_collection()) {
        return new.clone();
    }
    let mut text = scalars::text_of(sources, new).to_string();
    if let Some((delimiter, index)) = part {
        if old.known().is_err() {
            return old.clone();
        }
        let old_text = if old.is_null() { "".into() } else { scalars::text_of(sources, old) };
        let mut parts: Vec<_> = old_text.split(delimiter).collect();
        match usize::try_from(index) {
            Err(_) => parts.insert(0, &text),
            Ok(index) if index >= parts.len() => parts.push(&text),
            Ok(index) => parts[index] = &text,
        }
        text = parts.join(delimiter);
    }
    let data = if old.as_str().is_some() { Data::Text(text.into()) } else { yaml_scalar::resolve_as_kustomize(&text) };
    Value { data, span: new.span.or(old.span), secret: new.secret || old.secret }
}

/// For a path that leads into a string of JSON or YAML.
fn replaced_inside(
    sources: &Sources,
    string: &Value,
    steps: &[String],
    new: &Value,
    creates: bool,
) -> Result<Value, &'static str> {
    const MISSING: &str = "has no such field in that string";
    let (Some(text), Ok(_)) = (string.as_str(), new.known()) else {
        return Ok(if string.known().is_err() { string } else { new }.clone());
    };
    let mut inner = Sources::default();
    let file = inner.add(SourceFile::new("", text.as_bytes(), FileKind::Plain));
    let mut documents = yaml::documents_as(yaml::Dialect::Kustomize, &inner, file).map_err(|_| MISSING)?;
    let mut parsed = documents.pop().filter(|parsed| parsed.as_str().is_none()).ok_or(MISSING)?;
    let new_text = scalars::text_of(sources, new);
    let mut places = Vec::new();
    field_path::each(&mut parsed, steps, creates, &mut |place, _| {
        places.push(place.span.filter(|_| !place.is_collection()));
        place.data = if place.as_str().is_some() {
            Data::Text(new_text.clone())
        } else {
            yaml_scalar::resolve_as_kustomize(&new_text)
        };
    });
    if places.is_empty() {
        return Err(MISSING);
    }
    let changed = if text.trim_start().starts_with(['{', '[']) {
        let mut json = serde_json::to_value(&parsed).map_err(|_| MISSING)?;
        json.sort_all_objects();
        if text.contains('\n') && text.contains("  ") { format!("{json:#}") } else { json.to_string() }
    } else {
        match edited_yaml(&inner[file].text, &places, &new_text) {
            Ok(edited) => edited,
            Err(reason) => {
                let why = Unknown::new(reason, string.span.map(Span::start)).remedy(BUILD_FIRST);
                return Ok(string.with(Data::Unknown(why.into())));
            }
        }
    };
    Ok(Value { secret: new.secret || string.secret, ..string.with(Data::Text(changed.into())) })
}

/// YAML keeps its comments and its layout, so the text is edited where each value stands. An error says why it cannot be.
fn edited_yaml(text: &str, places: &[Option<Span>], new: &str) -> Result<String, &'static str> {
    let mut edited = String::new();
    let mut copied_to = 0;
    for place in places {
        let Some(range) = place.map(Span::range).filter(|range| !range.is_empty()) else {
            return Err("a replacement adds a field inside this string");
        };
        if range.start < copied_to {
            return Err("a replacement goes through an alias inside this string");
        }
        let quotes = usize::from(text[range.clone()].starts_with(['"', '\'']));
        edited.extend([&text[copied_to..range.start + quotes], new]);
        copied_to = range.end - quotes;
    }
    edited.push_str(&text[copied_to..]);
    Ok(edited.trim().to_owned())
}
