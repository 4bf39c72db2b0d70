//! The part of Go's templates that ApplicationSets mostly use: fields, `index`, and pipes of a few functions on text.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::source::{Data, Value, limits};

/// What stands between `{{` and `}}`. None if it is anything else, or comes to no scalar.
pub fn evaluate(action: &str, parameters: &Value) -> Option<Value> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#""[^"]*"|\||[^\s|]+"#).expect("the pattern is valid"));
    let words: Vec<_> = WORD.find_iter(action).map(|word| word.as_str()).collect();
    let mut piped = None;
    for command in words.split(|word| *word == "|") {
        let (first, others) = command.split_first()?;
        let mut arguments = others.iter().map(|word| operand(word, parameters)).collect::<Option<Vec<_>>>()?;
        arguments.extend(piped);
        piped = Some(if arguments.is_empty() { operand(first, parameters)? } else { call(first, &arguments)? });
    }
    piped.filter(|value| !value.is_null() && !value.is_collection())
}

/// A field that is missing is null.
fn operand(word: &str, parameters: &Value) -> Option<Value> {
    if let Some(path) = word.strip_prefix('.').filter(|path| !path.contains(['(', ')'])) {
        let steps: Vec<_> = path.split_terminator('.').collect();
        return Some(parameters.at(&steps).cloned().unwrap_or(Value::new(Data::Null, None)));
    }
    match word.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(text) => (!text.contains('\\')).then(|| Value::text(text, None)),
        None => word.parse().ok().map(|number| Value::new(Data::Int(number), None)),
    }
}

fn call(function: &str, arguments: &[Value]) -> Option<Value> {
    if let Some(unknown) = arguments.iter().find(|argument| argument.known().is_err()) {
        return Some(unknown.clone());
    }
    match (function, arguments) {
        ("default", [otherwise, value]) => return Some(if value.is_truthy() { value } else { otherwise }.clone()),
        ("index", [whole, steps @ ..]) => {
            let part = |whole, step: &Value| match Value::as_list(whole) {
                Some(items) => items.get(step.as_key().parse::<usize>().ok()?),
                None => whole.get(&step.as_key()),
            };
            return steps.iter().try_fold(whole, part).cloned();
        }
        _ => {}
    }
    let texts = arguments.iter().map(Value::as_str).collect::<Option<Vec<_>>>()?;
    let text = match (function, &texts[..]) {
        ("lower", [text]) => text.to_lowercase(),
        ("upper", [text]) => text.to_uppercase(),
        ("trim", [text]) => text.trim().to_owned(),
        ("normalize", [text]) => normalized(text),
        ("base", [path]) => path.trim_end_matches('/').rsplit('/').next()?.to_owned(),
        ("dir", [path]) => path.rsplit_once('/').map_or(".", |(above, _)| above).to_owned(),
        ("trimPrefix", [prefix, text]) => text.strip_prefix(prefix).unwrap_or(text).to_owned(),
        ("trimSuffix", [suffix, text]) => text.strip_suffix(suffix).unwrap_or(text).to_owned(),
        ("replace", [old, new, text]) if text.len().saturating_mul(new.len()) < limits::TEMPLATE_BYTES => {
            text.replace(old, new)
        }
        _ => return None,
    };
    Some(arguments.last()?.with(Data::Text(text.into())))
}

/// As a name in DNS.
pub fn normalized(text: &str) -> String {
    let valid = text.to_lowercase().replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '.', "-");
    valid[..valid.len().min(253)].trim_matches(['-', '.']).to_owned()
}
