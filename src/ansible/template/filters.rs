//! Ansible's filters and tests, as far as inventories use them.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::path::Path;
use std::rc::Rc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Kwargs, Rest};
use minijinja::{Environment, Error, ErrorKind, UndefinedBehavior, Value as Jinja};
use regex_lite::{Regex, RegexBuilder};

use super::context::discard;
use super::convert::{from_jinja, to_jinja};
use crate::ansible::graph::merged;
use crate::source::{Data, FileKind, SourceFile, Sources, Value, limits, yaml};

type Outcome<T> = Result<T, Error>;

pub fn environment() -> Environment<'static> {
    let mut env = Environment::new();
    env.set_undefined_behavior(UndefinedBehavior::Strict);
    env.set_fuel(Some(limits::TEMPLATE_STEPS));
    env.set_syntax(
        SyntaxConfig::builder()
            .trim_blocks(true)
            .keep_trailing_newline(true)
            .build()
            .expect("the delimiters are the default"),
    );
    env.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    env.set_formatter(|out, state, value| {
        let text = if value.is_none() { String::new() } else { from_jinja(value)?.python_str() };
        // Charging for output keeps a loop from building text without bound.
        state.consume_fuel(text.len() as u64 / 16)?;
        Ok(out.write_str(&text)?)
    });
    add_value_filters(&mut env);
    add_text_filters(&mut env);
    add_collection_filters(&mut env);
    add_tests(&mut env);
    super::addresses::add(&mut env);
    env
}

/// Drops the cause of an error: only the error's kind is ever reported.
fn invalid(_: impl Sized) -> Error {
    ErrorKind::InvalidOperation.into()
}

fn add_value_filters(env: &mut Environment) {
    env.add_filter("default", default);
    env.add_filter("d", default);
    env.add_filter("mandatory", |value: Jinja| from_jinja(&value).map(|_| value));
    env.add_filter("bool", |value: Jinja| Ok(super::is_true(&from_jinja(&value)?)));
    env.add_filter("string", |value: Jinja| Ok(from_jinja(&value)?.python_str()));
    env.add_filter("int", int);
    env.add_filter("ternary", ternary);
    for name in ["to_json", "tojson", "to_nice_json"] {
        env.add_filter(name, |value: Jinja, _: Kwargs| Ok(python_json(&from_jinja(&value)?)));
    }
    env.add_filter("from_json", |text: &str| Ok(to_jinja(&Value::from(&serde_json::from_str(text).map_err(invalid)?))));
    env.add_filter("from_yaml", from_yaml);
}

fn int(value: Jinja, otherwise: Option<i64>) -> Outcome<i64> {
    if let Data::Bool(flag) = from_jinja(&value)?.data {
        return Ok(i64::from(flag));
    }
    if let Some(integer) = value.as_i64() {
        return Ok(integer);
    }
    match value.to_string().trim().parse::<f64>() {
        Ok(number) => Ok(number as i64),
        Err(_) => Ok(otherwise.unwrap_or(0)),
    }
}

fn ternary(test: Jinja, yes: Jinja, no: Jinja) -> Outcome<Jinja> {
    if from_jinja(&test)?.is_truthy() {
        discard(&no);
        Ok(yes)
    } else {
        discard(&yes);
        Ok(no)
    }
}

fn from_yaml(value: Jinja) -> Outcome<Jinja> {
    let Some(text) = value.as_str() else { return Ok(value) };
    let mut sources = Sources::default();
    let file = sources.add(SourceFile::new("", text.as_bytes(), FileKind::Flag));
    Ok(to_jinja(&yaml::parse(&sources, file).map_err(invalid)?))
}

fn default(value: Jinja, arguments: Rest<Jinja>) -> Jinja {
    let fallback = arguments.first().cloned().unwrap_or_else(|| "".into());
    let replaces_falsy = arguments.get(1).is_some_and(Jinja::is_true);
    if value.is_undefined() || (replaces_falsy && !value.is_true()) {
        return fallback;
    }
    discard(&fallback);
    value
}

/// JSON with Python's spacing.
fn python_json(value: &Value) -> String {
    match &value.data {
        Data::List(items) => format!("[{}]", items.iter().map(python_json).collect::<Vec<_>>().join(", ")),
        Data::Map(map) => {
            let pairs = map
                .entries()
                .map(|entry| format!("{}: {}", serde_json::json!(entry.key.as_key()), python_json(&entry.value)));
            format!("{{{}}}", pairs.collect::<Vec<_>>().join(", "))
        }
        _ => serde_json::to_string(value).unwrap_or_default(),
    }
}

fn regex(pattern: &str, options: &Kwargs) -> Outcome<Rc<Regex>> {
    let ignore_case = options.get::<Option<bool>>("ignorecase")?.unwrap_or(false);
    options.assert_all_used()?;
    // One pattern is often tried on every host in turn.
    thread_local!(static LAST: RefCell<Option<(bool, Rc<Regex>)>> = const { RefCell::new(None) });
    LAST.with_borrow_mut(|last| match last {
        Some((ignored, regex)) if *ignored == ignore_case && regex.as_str() == pattern => Ok(regex.clone()),
        _ => {
            let regex = Rc::new(RegexBuilder::new(pattern).case_insensitive(ignore_case).build().map_err(invalid)?);
            *last = Some((ignore_case, regex.clone()));
            Ok(regex)
        }
    })
}

/// Python's `\1` as the regex crate's `${1}`.
fn replacement(python: &str) -> String {
    let mut text = python.replace('$', "$$");
    for group in 1..=9 {
        text = text.replace(&format!(r"\{group}"), &format!("${{{group}}}"));
    }
    text
}

fn add_text_filters(env: &mut Environment) {
    env.add_filter("regex_replace", |text: String, pattern: &str, with: Option<&str>, options: Kwargs| {
        Ok(regex(pattern, &options)?.replace_all(&text, replacement(with.unwrap_or(""))).into_owned())
    });
    env.add_filter("regex_search", |text: String, pattern: &str, options: Kwargs| {
        Ok(regex(pattern, &options)?.find(&text).map(|found| found.as_str().to_owned()))
    });
    env.add_filter("basename", |path: &str| path.rsplit('/').next().map(String::from));
    env.add_filter("dirname", |path: &str| Path::new(path).parent().map(|parent| parent.display().to_string()));
    env.add_filter("b64encode", |text: String| BASE64_STANDARD.encode(text));
    env.add_filter("b64decode", |text: &str| {
        String::from_utf8(BASE64_STANDARD.decode(text).map_err(invalid)?).map_err(invalid)
    });
}

fn distinct(items: impl Iterator<Item = Jinja>) -> Jinja {
    items.collect::<indexmap::IndexSet<_>>().into_iter().collect()
}

fn flattened(items: &[Value]) -> Vec<Jinja> {
    let mut flat = Vec::new();
    for item in items.iter().filter(|item| !item.is_null()) {
        match item.as_list() {
            Some(inner) => flat.extend(flattened(inner)),
            None => flat.push(to_jinja(item)),
        }
    }
    flat
}

fn add_collection_filters(env: &mut Environment) {
    env.add_filter("combine", combine);
    env.add_filter("union", |one: Vec<Jinja>, other: Vec<Jinja>| distinct(one.into_iter().chain(other)));
    env.add_filter("intersect", |one: Vec<Jinja>, other: Vec<Jinja>| {
        distinct(one.into_iter().filter(|item| other.contains(item)))
    });
    env.add_filter("difference", |one: Vec<Jinja>, other: Vec<Jinja>| {
        distinct(one.into_iter().filter(|item| !other.contains(item)))
    });
    env.add_filter("flatten", |list: Jinja| from_jinja(&list)?.as_list().map(flattened).ok_or_else(|| invalid(())));
    env.add_filter("extract", |key: Jinja, container: Jinja, deeper: Rest<Jinja>| {
        deeper.iter().try_fold(container.get_item(&key)?, |value, key| value.get_item(key))
    });
    env.add_filter("dict2items", |map: Jinja| {
        let item = |key: Jinja| Ok(Jinja::from_pairs([("key", key.clone()), ("value", map.get_item(&key)?)]));
        map.try_iter()?.map(item).collect::<Outcome<Vec<_>>>()
    });
    env.add_filter("items2dict", |items: Vec<Jinja>| {
        let pairs = items.iter().map(|item| Ok((item.get_attr("key")?, item.get_attr("value")?)));
        pairs.collect::<Outcome<Vec<_>>>().map(Jinja::from_pairs)
    });
}

fn combine(arguments: Rest<minijinja::value::ValueOrKwargs>) -> Outcome<Jinja> {
    let arguments: Vec<Jinja> = arguments.0.into_iter().map(Jinja::from).collect();
    let (maps, options): (&[Jinja], Kwargs) = minijinja::value::from_args(&arguments)?;
    let recursive = options.get::<Option<bool>>("recursive")?.unwrap_or(false);
    options.assert_all_used()?;
    let mut result = Value::new(Data::Map(Default::default()), None);
    for map in maps {
        let upper = from_jinja(map)?;
        let (Some(below), Some(above)) = (result.as_map(), upper.as_map()) else { return Err(invalid(())) };
        result = if recursive {
            merged(&result, &upper)
        } else {
            let entries = below.entries().chain(above.entries()).map(|entry| (entry.key.clone(), entry.value.clone()));
            upper.with(Data::Map(std::sync::Arc::new(entries.collect())))
        };
    }
    Ok(to_jinja(&result))
}

fn add_tests(env: &mut Environment) {
    let is_match =
        |text: String, pattern: &str, options: Kwargs| Ok(regex(&format!("^(?:{pattern})"), &options)?.is_match(&text));
    let search = |text: String, pattern: &str, options: Kwargs| Ok(regex(pattern, &options)?.is_match(&text));
    // Before 2.9, Ansible's tests could be written as filters too.
    env.add_test("match", is_match);
    env.add_filter("match", is_match);
    env.add_test("search", search);
    env.add_filter("search", search);
    env.add_test("regex", search);
    env.add_test("version", version);
    env.add_test("version_compare", version);
    env.add_filter("version_compare", version);
    env.add_test("contains", |list: Vec<Jinja>, item: Jinja| list.contains(&item));
    env.add_test("subset", |part: Vec<Jinja>, whole: Vec<Jinja>| part.iter().all(|item| whole.contains(item)));
    env.add_test("superset", |whole: Vec<Jinja>, part: Vec<Jinja>| part.iter().all(|item| whole.contains(item)));
}

fn version(one: String, other: String, operator: Option<&str>) -> Outcome<bool> {
    let numbers = |text: &str| text.split('.').map(|part| part.parse().map_err(invalid)).collect::<Outcome<Vec<u64>>>();
    let holds: fn(Ordering) -> bool = match operator.unwrap_or("eq") {
        "==" | "=" | "eq" => Ordering::is_eq,
        "!=" | "<>" | "ne" => Ordering::is_ne,
        "<" | "lt" => Ordering::is_lt,
        "<=" | "le" => Ordering::is_le,
        ">" | "gt" => Ordering::is_gt,
        ">=" | "ge" => Ordering::is_ge,
        other => return Err(invalid(other)),
    };
    Ok(holds(numbers(&one)?.cmp(&numbers(&other)?)))
}
