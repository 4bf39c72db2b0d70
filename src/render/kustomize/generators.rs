//! The ConfigMaps and Secrets that a kustomization generates.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::charts;
use super::gathered::Gathered;
use super::loader::{Folder, Found, Loader};
use super::resource::{Id, Resource};
use crate::kube::Unread;
use crate::source::{Data, Problem, Refusal, Span, Unknown, Value, mapping};

/// A key, and its content where that is written.
struct Pair {
    key: String,
    content: Vec<u8>,
    span: Option<Span>,
}

pub fn of_kustomization(
    loader: &mut Loader,
    folder: &Folder,
    kustomization: &Value,
    gathered: &mut Gathered,
) -> Result<(), Problem> {
    for (key, kind) in [("configMapGenerator", "ConfigMap"), ("secretGenerator", "Secret")] {
        let entries = kustomization.list(key);
        gathered.count_steps(entries, gathered.resources.len() + entries.len())?;
        for entry in entries {
            generate(loader, folder, kind, entry, kustomization.get("generatorOptions"), gathered)?;
        }
    }
    for entry in kustomization.list("helmCharts").iter().chain(kustomization.list("helmChartInflationGenerator")) {
        charts::add(loader, folder, kustomization, entry, gathered)?;
    }
    Ok(())
}

pub fn generate(
    loader: &mut Loader,
    folder: &Folder,
    kind: &str,
    entry: &Value,
    shared_options: Option<&Value>,
    gathered: &mut Gathered,
) -> Result<(), Problem> {
    let Some(name) = entry.given("name") else {
        return Err(entry.refusal_at_start("a generator needs a `name`").into());
    };
    let is_a_secret = kind == "Secret";
    let text = |text| Some(Value::text(text, None));
    let metadata = mapping([("name", Some(name.clone())), ("namespace", entry.given("namespace").cloned())]);
    let mut object = mapping([("apiVersion", text("v1")), ("kind", text(kind)), ("metadata", Some(metadata))]);
    if is_a_secret {
        object.set(&["type"], entry.given("type").cloned().unwrap_or(Value::text("Opaque", None)));
        object.set(&["data"], mapping([]));
    }
    let unread = gathered.unread.len();
    for Pair { key, content, span } in pairs(loader, folder, entry, is_a_secret, gathered)? {
        if ["data", "binaryData"].iter().any(|section| object.at(&[section, &key]).is_some()) {
            return Err(name.refusal("this generator is given one key twice").into());
        }
        let (section, text) = match str::from_utf8(&content) {
            Ok(text) if !is_a_secret => ("data", text.to_owned()),
            _ => (if is_a_secret { "data" } else { "binaryData" }, in_base64(&content)),
        };
        object.set(&[section, &key], Value::text(&text, span));
    }
    let options = || [shared_options, entry.get("options")].into_iter().flatten();
    let is_set = |key| options().any(|options| options.is_on(key));
    for section in ["labels", "annotations"] {
        for pair in options().filter_map(|options| options.get(section)).flat_map(Value::entries) {
            object.set(&["metadata", section, &pair.key.as_key()], pair.value.clone());
        }
    }
    if is_set("immutable") {
        object.set(&["immutable"], Value::new(Data::Bool(true), None));
    }
    let unverified = gathered.unread[unread..].first().and_then(|stand_in| stand_in.unverified.clone());
    let needs_hash = !is_set("disableNameSuffixHash");
    absorb(
        Resource { is_generated: true, origin: name.span, needs_hash, unverified, ..Resource::new(object) },
        entry,
        name,
        gathered,
    )
}

/// In lines of 70, if there is more than one.
fn in_base64(content: &[u8]) -> String {
    let encoded = BASE64_STANDARD.encode(content);
    if encoded.len() < 70 {
        return encoded;
    }
    encoded.as_bytes().chunks(70).map(|line| String::from_utf8_lossy(line) + "\n").collect()
}

fn pairs(
    loader: &mut Loader,
    folder: &Folder,
    entry: &Value,
    is_a_secret: bool,
    gathered: &mut Gathered,
) -> Result<Vec<Pair>, Problem> {
    let mut pairs = Vec::new();
    for path in entry.list("envs").iter().chain(entry.given("env")) {
        if let Some(file) = find(loader, is_a_secret, folder, path, path.as_str().unwrap_or_default(), gathered)? {
            pairs.extend(of_env_file(loader, &file, path)?);
        }
    }
    for literal in entry.list("literals") {
        let Some((key, value)) = literal.as_str().and_then(|it| it.split_once('=')).filter(|(key, _)| !key.is_empty())
        else {
            return Err(literal.refusal_at_start("a literal must be `key=value`").into());
        };
        let unquoted = ['"', '\''].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
        pairs.push(Pair { key: key.to_owned(), content: unquoted.unwrap_or(value).into(), span: literal.span });
    }
    for source in entry.list("files") {
        let text = source.as_str().unwrap_or_default();
        let (key, name) = text.split_once('=').unwrap_or((text.rsplit('/').next().unwrap_or(text), text));
        if let Some(file) = find(loader, is_a_secret, folder, source, name, gathered)? {
            let id = loader.sources.read_once(&file.shown)?;
            let span = Some(Span::new(id, 0..loader.sources[id].text.len()));
            pairs.push(Pair { key: key.to_owned(), content: loader.sources.disk.read_bytes(&file.shown)?, span });
        }
    }
    Ok(pairs)
}

/// A Secret's file is often kept out of the repository. Its name is not shown, since it may be a misplaced literal.
fn find(
    loader: &Loader,
    is_a_secret: bool,
    folder: &Folder,
    entry: &Value,
    name: &str,
    gathered: &mut Gathered,
) -> Result<Option<Found>, Refusal> {
    let Some(span) = entry.span.filter(|_| is_a_secret && !loader.sources.disk.is_file(&folder.shown.join(name)))
    else {
        return loader.find(folder, entry, name, gathered);
    };
    let why = Unknown::new("it does not exist, and kustomize would stop at that", Some(span.start()));
    let title = format!("of a Secret at {}", loader.sources.address(span));
    gathered.unread.push(
        Unread::File
            .object(&title, why.remedy("if it is kept out of the repository, run the check where the file exists")),
    );
    Ok(None)
}

fn of_env_file(loader: &mut Loader, file: &Found, entry: &Value) -> Result<Vec<Pair>, Problem> {
    let id = loader.sources.read_once(&file.shown)?;
    if loader.sources[id].has_undecodable_bytes || loader.sources[id].encoding != encoding_rs::UTF_8 {
        return Err(entry.refusal("this file must be UTF-8, even in a comment").help("save it as UTF-8").into());
    }
    let text = &loader.sources[id].text;
    let mut pairs = Vec::new();
    for line in text.lines().map(str::trim_start).filter(|line| !line.starts_with(['#', '=']) && !line.is_empty()) {
        let (key, value) = line.split_once('=').unwrap_or((line, &line[line.len()..]));
        pairs.push(Pair { key: key.to_owned(), content: value.into(), span: Some(Span::of(id, text, value)) });
    }
    Ok(pairs)
}

/// Adds it, or with a `behavior` puts it in the place of the object of its name.
fn absorb(mut new: Resource, entry: &Value, name: &Value, gathered: &mut Gathered) -> Result<(), Problem> {
    let (id, behavior) = (new.id(), entry.text_at(&["behavior"]));
    let changes_one = matches!(behavior, "merge" | "replace");
    let Some(old) = gathered.resources.iter_mut().find(|old| old.has_had(|former: &Id| *former == id)) else {
        if changes_one {
            let refusal = name.refusal(format!("there is no {id} to {behavior}"));
            gathered.refuse_if_all_is_read(
                refusal.help("give the name and the namespace that it has in the base, or remove `behavior`"),
            )?;
        }
        gathered.resources.push(new);
        return Ok(());
    };
    if !changes_one {
        return Err(name
            .refusal(format!("the build has a {id} already"))
            .help("add `behavior: merge` or `behavior: replace`")
            .into());
    }
    let mut inherited = vec![&["metadata", "labels"][..], &["metadata", "annotations"]];
    if behavior == "merge" {
        inherited.extend([&["data"][..], &["binaryData"]]);
    }
    for section in inherited {
        for pair in old.value.at(section).into_iter().flat_map(Value::entries) {
            let key = pair.key.as_key();
            let path = [section, &[&key]].concat();
            if new.value.at(&path).is_none() {
                new.value.set(&path, pair.value.with(Data::Text(pair.value.as_key())));
            }
        }
    }
    for path in [["metadata", "name"], ["metadata", "namespace"]] {
        match old.value.at(&path) {
            Some(value) => new.value.set(&path, value.clone()),
            None => new.value.unset(&path),
        }
    }
    if behavior == "replace" {
        old.origin = new.origin;
    }
    old.needs_hash &= new.needs_hash;
    old.unverified = old.unverified.take().or(new.unverified);
    old.value = new.value;
    Ok(())
}
