//! Fills Flux's variables into an object. Flux does that on its YAML, so a value may change its type.

use std::sync::Arc;

use super::variables::Variables;
use crate::kube::Document;
use crate::source::{Data, Failure, Sources, Span, Unknown, Value, embedded_yaml, limits, yaml_scalar};

const SWITCH: &str = "kustomize.toolkit.fluxcd.io/substitute";

/// The longest first, where one starts with another.
const OPERATORS: [&str; 12] = [":=", ":-", "=", "//", "/#", "/%", "/", ",,", "^^", ",", "^", ":"];

pub fn fill_in(sources: &Sources, document: &mut Document, variables: &Variables) -> Result<(), Failure> {
    let is_off = ["labels", "annotations"]
        .iter()
        .any(|section| document.value.text_at(&["metadata", section, SWITCH]) == "disabled");
    if is_off {
        return Ok(());
    }
    let mut filled = Filler { sources, variables }.value(&document.value)?;
    let mut unverified = document.unverified.take().or(filled.known().err());
    if filled.known().is_err() {
        filled = document.value.clone();
    }
    // An object needs a kind and a name, so those that are unknown stay as they are written.
    for path in [&["apiVersion"][..], &["kind"], &["metadata"], &["metadata", "name"], &["metadata", "namespace"]] {
        if let (Some(Err(why)), Some(written)) = (filled.at(path).map(Value::known), document.value.at(path)) {
            unverified.get_or_insert(why);
            filled.set(path, written.clone());
        }
    }
    *document = Document { unverified, ..Document::of(filled) };
    Ok(())
}

struct Filler<'a> {
    sources: &'a Sources,
    variables: &'a Variables,
}

/// Text with its variables filled in.
#[derive(Default)]
struct Filled {
    text: String,
    /// Where the value of its last variable is written.
    value_at: Option<Span>,
}

impl Filler<'_> {
    fn value(&self, value: &Value) -> Result<Value, Failure> {
        if !value.any(&mut |part| part.as_str().is_some_and(|text| text.contains('$'))) {
            return Ok(value.clone());
        }
        let data = match &value.data {
            Data::List(items) => Data::List(items.iter().map(|item| self.value(item)).collect::<Result<_, _>>()?),
            Data::Map(map) => {
                let mut entries = Vec::new();
                for entry in map.entries() {
                    let (mut key, part) = (self.value(&entry.key)?, self.value(&entry.value)?);
                    if let Err(why) = key.known() {
                        return Ok(value.with(Data::Unknown(why)));
                    }
                    // The entry is placed where its value is.
                    key.span = entry.key.span.filter(|_| part.span == entry.value.span);
                    entries.push((key, part));
                }
                Data::Map(Arc::new(entries.into_iter().collect()))
            }
            _ => return self.scalar(value),
        };
        Ok(value.with(data))
    }

    fn scalar(&self, value: &Value) -> Result<Value, Failure> {
        let written = value.as_str().unwrap_or_default();
        let Filled { text, value_at } = match self.expand(written, value.span, 0) {
            Ok(filled) => filled,
            Err(why) => return Ok(value.with(Data::Unknown(why))),
        };
        if text.len() > limits::COPIED_VALUES {
            let message = format!("variables take this over the limit of {} MiB", limits::COPIED_VALUES >> 20);
            return Err(Failure::at(value.span.map(Span::start), message));
        }
        self.variables.count_filled(text.len().saturating_sub(written.len()), value)?;
        // The line to change is the variable's, if that is all of the value.
        let is_one_variable = written.starts_with("${") && written.find('}') == Some(written.len() - 1);
        let filled = Value {
            span: value_at.filter(|_| is_one_variable).or(value.span),
            ..value.with(Data::Text(text.as_str().into()))
        };
        if text == written || needs_quotes(written) {
            return Ok(filled);
        }
        if text.starts_with(['[', '{', '"', '\'']) {
            return Ok(embedded_yaml::parse(self.sources, &filled).unwrap_or(filled));
        }
        Ok(filled.with(yaml_scalar::resolve_as_go(text.trim())))
    }

    fn expand(&self, mut rest: &str, at: Option<Span>, depth: usize) -> Result<Filled, Arc<Unknown>> {
        let mut filled = Filled::default();
        while let Some((before, after)) = rest.split_once('$').filter(|_| filled.text.len() <= limits::COPIED_VALUES) {
            filled.text.push_str(before);
            if let Some(inside) = after.strip_prefix('{') {
                let end =
                    closing_brace(inside).filter(|_| depth < limits::TEMPLATE_DEPTH).ok_or_else(|| unreadable(at))?;
                let Filled { text, value_at } = self.variable(&inside[..end], at, depth)?;
                filled.text.push_str(&text);
                filled.value_at = value_at;
                rest = &inside[end + 1..];
            } else {
                filled.text.push('$');
                rest = after.strip_prefix('$').unwrap_or(after);
            }
        }
        filled.text.push_str(rest);
        Ok(filled)
    }

    /// What stands between `${` and `}`.
    fn variable(&self, inside: &str, at: Option<Span>, depth: usize) -> Result<Filled, Arc<Unknown>> {
        let (name, rest) =
            inside.split_at(inside.find(|it: char| !it.is_ascii_alphanumeric() && it != '_').unwrap_or(inside.len()));
        let operator = OPERATORS.into_iter().find(|operator| rest.starts_with(operator)).unwrap_or_default();
        if name.is_empty() || (operator.is_empty() && !rest.is_empty()) {
            return Err(unreadable(at));
        }
        let argument = || self.expand(&rest[operator.len()..], at, depth + 1);
        let value = self.variables.get(name)?;
        if matches!(operator, ":=" | ":-" | "=") {
            return match value {
                Some((text, value_at)) if !text.is_empty() => Ok(Filled { text, value_at }),
                _ => argument(),
            };
        }
        let Some((text, value_at)) = value else {
            let why = Unknown::new(
                format!(
                    "the variable `{name}` has no value, so Flux leaves it empty or, from kustomize-controller 1.9, stops"
                ),
                at,
            );
            return Err(why.remedy("give it under `postBuild.substitute`, or write `$${…}` to keep it as text").into());
        };
        let text = changed(&text, operator, &argument()?.text).ok_or_else(|| unreadable(at))?;
        Ok(Filled { text, value_at })
    }
}

fn unreadable(at: Option<Span>) -> Arc<Unknown> {
    let why = Unknown::new("it has a variable in a form that nodefit does not fill in", at.map(Span::start));
    why.remedy("write `${name}` or `${name:=default}`").into()
}

fn closing_brace(inside: &str) -> Option<usize> {
    let mut open = 0;
    for (at, letter) in inside.char_indices() {
        match letter {
            '{' if inside[..at].ends_with('$') => open += 1,
            '}' if open == 0 => return Some(at),
            '}' => open -= 1,
            _ => {}
        }
    }
    None
}

fn changed(text: &str, operator: &str, argument: &str) -> Option<String> {
    let (first, others) = text.split_at(text.chars().next().map_or(0, char::len_utf8));
    let (old, new) = argument.split_once('/').unwrap_or((argument, ""));
    Some(match operator {
        "" => text.to_owned(),
        ",," => text.to_lowercase(),
        "^^" => text.to_uppercase(),
        "," => first.to_lowercase() + others,
        "^" => first.to_uppercase() + others,
        "/" => text.replacen(old, new, 1),
        "//" if text.len().saturating_mul(new.len()) <= limits::COPIED_VALUES => text.replace(old, new),
        "/#" => text.strip_prefix(old).map_or(text.to_owned(), |rest| format!("{new}{rest}")),
        "/%" => text.strip_suffix(old).map_or(text.to_owned(), |rest| format!("{rest}{new}")),
        ":" => {
            let (start, length) =
                argument.split_once(':').map_or((argument, None), |(start, length)| (start, Some(length)));
            let length = length.map_or(Ok(usize::MAX), str::parse).ok()?;
            text.chars().skip(start.parse().ok()?).take(length).collect()
        }
        _ => return None,
    })
}

/// Whether YAML must quote it, so that it stays a string whatever is filled in.
fn needs_quotes(text: &str) -> bool {
    text.starts_with(|first| "#,[]{}&*!|>'\"%@` ".contains(first))
        || text.ends_with([' ', ':'])
        || ["- ", "? "].iter().any(|start| text.starts_with(start))
        || [": ", " #", "\n"].iter().any(|part| text.contains(part))
}
