//! Filters on text.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use minijinja::Value as Jinja;

use super::python::{Outcome, check_size, invalid, refuse, string, text};
use super::{Call, Table, format, methods};

pub const FILTERS: Table = &[
    ("b64decode", |value, call| {
        call.plain(String::from_utf8(BASE64_STANDARD.decode(string(value)?).map_err(invalid)?).map_err(invalid)?)
    }),
    ("b64encode", |value, call| call.plain(BASE64_STANDARD.encode(text(value)?))),
    ("basename", |value, call| call.plain(string(value)?.rsplit('/').next())),
    ("capitalize", |value, call| call.plain(methods::capitalized(&text(value)?)?)),
    ("dirname", |value, call| call.plain(dirname(string(value)?))),
    ("format", |value, call| {
        call.bind_named([])?;
        format::percent(&text(value)?, call.positional)
    }),
    ("indent", indent),
    ("lower", |value, call| call.plain(text(value)?.to_lowercase())),
    ("quote", quote),
    ("replace", |value, call| {
        let [old, new, count] = call.bind(["old", "new", "count"])?;
        let (old, new) = (text(old.required()?)?, text(new.required()?)?);
        methods::replaced(&text(value)?, &old, &new, count.unless_none().integer_or(-1)?)
    }),
    ("split", methods::split),
    ("trim", |value, call| {
        let [letters] = call.bind(["chars"])?;
        Ok(text(value)?.trim_matches(methods::stripped(letters)?).into())
    }),
    ("upper", |value, call| call.plain(text(value)?.to_uppercase())),
    ("urlsplit", urlsplit),
];

fn dirname(path: &str) -> &str {
    let head = &path[..path.rfind('/').map_or(0, |slash| slash + 1)];
    match head.trim_end_matches('/') {
        "" => head,
        trimmed => trimmed,
    }
}

fn indent(value: &Jinja, call: &Call) -> Outcome {
    let [width, first, blank] = call.bind(["width", "first", "blank"])?;
    let margin = match width.string() {
        Ok(margin) => margin.to_owned(),
        Err(_) => " ".repeat(width.size_or(4)?),
    };
    let mut indented = String::new();
    for (index, line) in methods::lines(&format!("{}\n", string(value)?))?.enumerate() {
        if index > 0 {
            indented.push('\n');
        }
        let has_margin = if index == 0 { first.is_true() } else { blank.is_true() || !line.is_empty() };
        if has_margin {
            indented += &margin;
        }
        indented += line;
        check_size(indented.len())?;
    }
    Ok(indented.into())
}

/// `shlex.quote`.
fn quote(value: &Jinja, call: &Call) -> Outcome {
    let word = if value.is_none() { String::new() } else { text(value)? };
    if !word.is_empty() && word.chars().all(|letter| letter.is_ascii_alphanumeric() || "_@%+=:,./-".contains(letter)) {
        return call.plain(word);
    }
    call.plain(format!("'{}'", word.replace('\'', r#"'"'"'"#)))
}

/// One part of a plain `scheme://host:port/path`.
fn urlsplit(value: &Jinja, call: &Call) -> Outcome {
    let [part] = call.bind(["query"])?;
    let url = string(value)?;
    let is_plain = url.chars().all(|letter| letter.is_ascii_alphanumeric() || "-._~:/".contains(letter));
    let Some((scheme, rest)) = url.split_once("://").filter(|_| is_plain) else { return refuse() };
    let (netloc, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let (host, port) = match netloc.split_once(':') {
        Some((host, port)) => (host, Some(port.parse::<u16>().map_err(invalid)?)),
        None => (netloc, None),
    };
    if host.is_empty() || scheme.is_empty() || !scheme.chars().all(|letter| letter.is_ascii_lowercase()) {
        return refuse();
    }
    match part.string()? {
        "scheme" => Ok(scheme.into()),
        "netloc" => Ok(netloc.into()),
        "hostname" => Ok(host.to_lowercase().into()),
        "port" => Ok(port.into()),
        "path" => Ok(path.into()),
        _ => refuse(),
    }
}
