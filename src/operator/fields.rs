//! A resource's placement fields against those that its profile declares: what the operator would refuse, or drop.

use std::cmp::Reverse;
use std::sync::Arc;

use indexmap::IndexSet;

use super::declared::{Declared, Level, Type};
use super::version::Version;
use crate::kube::template::AFFINITIES;
use crate::model::wording::joined;
use crate::model::{Change, Finding, Rule, Severity, Subject};
use crate::source::{Data, Entry, Failure, Map, Problem, Sources, Span, Unknown, Value, embedded_yaml, spelling};

/// What reading a resource's fields has found.
#[derive(Default)]
pub struct Remarks {
    pub findings: Vec<Finding>,
    /// The keys that are reported, and that are no slips of declared ones.
    pub undeclared_keys: Vec<Span>,
    /// The keys that differ from a declared one only in case.
    pub keys_in_another_case: Vec<Span>,
    pub placeholder: Option<Arc<Unknown>>,
}

/// The resource as its operator sees it: YAML strings parsed, and without the fields that it does not have yet.
pub fn read(
    sources: &Sources,
    fields: &[Declared],
    resource: &Value,
    version: &Version,
    maker: &str,
) -> Result<(Value, Remarks), Failure> {
    let top = Level::top(fields);
    let mut reader = Reader { sources, top: &top, version, maker, remarks: Remarks::default() };
    let value = reader.walk(resource, &top)?;
    Ok((value, reader.remarks))
}

impl Level<'_> {
    /// The path from here to the field about `topic` that the entry was likeliest meant to be.
    fn likeliest_path(&self, entry: &Entry, topic: &str) -> Option<String> {
        let mut candidates = Vec::new();
        for field in self.deeper_fields() {
            for name in field.keys_at(field.steps.len() - 1) {
                let last_word = name.rsplit('_').next().unwrap_or(name);
                if placement_topic(name) == Some(topic) || topic.ends_with(last_word) {
                    candidates.push((field, name));
                }
            }
        }
        let key = entry.key.as_key().to_lowercase();
        // `max_by_key` would give the last of equals.
        let (field, name) = candidates.into_iter().min_by_key(|(field, name)| {
            let shares_prefix = key.split_once('_').is_some_and(|(prefix, _)| name.starts_with(prefix));
            let likeness = (1000.0 * strsim::sorensen_dice(&name.to_lowercase(), &key)) as u32;
            Reverse((shares_prefix, field.kind.accepts(&entry.value), likeness))
        })?;
        let parents = field.steps[self.depth..field.steps.len() - 1].iter().map(|keys| keys[0].as_str());
        Some(joined(parents.chain([name]), ".").replace(".*", "[]"))
    }
}

/// The part of placement that a key is about, in whichever style it is spelt.
fn placement_topic(key: &str) -> Option<&'static str> {
    const TOPICS: [&str; 6] =
        ["nodeselector", "toleration", "affinity", "topologyspread", "priorityclass", "storageclass"];
    let key = key.to_lowercase().replace(['_', '-'], "");
    // A Service's `sessionAffinity` places no pod.
    if key.contains("session") {
        return None;
    }
    TOPICS.into_iter().find(|topic| key.contains(topic))
}

struct Reader<'a> {
    sources: &'a Sources,
    top: &'a Level<'a>,
    version: &'a Version,
    maker: &'a str,
    remarks: Remarks,
}

impl Reader<'_> {
    fn walk(&mut self, value: &Value, level: &Level) -> Result<Value, Failure> {
        if level.deeper_fields().next().is_none() {
            return Ok(value.clone());
        }
        if let Some(items) = value.as_list() {
            let below = level.under("*");
            let items = items.iter().map(|item| self.walk(item, &below));
            return Ok(value.with(Data::List(items.collect::<Result<_, _>>()?)));
        }
        let Some(map) = value.as_map() else { return Ok(value.clone()) };
        let mut kept = Map::default();
        for entry in map.entries() {
            let below = level.under(&entry.key.as_key());
            if below.fields.is_empty()
                && let Some(finding) = self.undeclared(entry, map, level)
            {
                if !level.keys().any(|known| spelling::is_near(known, &entry.key.as_key())) {
                    self.remarks.undeclared_keys.extend(entry.key.span);
                } else if level.keys().any(|known| known.eq_ignore_ascii_case(&entry.key.as_key())) {
                    self.remarks.keys_in_another_case.extend(entry.key.span);
                }
                self.remarks.findings.push(finding);
                continue;
            }
            let value = match below.own_fields().next() {
                Some(field) => self.read_field(entry, field)?,
                None => Some(entry.value.clone()),
            };
            if let Some(value) = value {
                kept.insert(entry.key.clone(), self.walk(&value, &below)?);
            }
        }
        Ok(value.with(Data::Map(Arc::new(kept))))
    }

    /// The value that the operator gets. None if the field is too new for it, or invalid.
    fn read_field(&mut self, entry: &Entry, field: &Declared) -> Result<Option<Value>, Failure> {
        if let Some(since) = &field.since
            && !self.version.is_at_least(since)
        {
            if entry.value.is_truthy() {
                let help = format!("it came with version {since}; upgrade the operator, or remove it");
                self.remarks.findings.push(self.ignored(entry).help(help));
            }
            return Ok(None);
        }
        if entry.value.known().is_err() {
            return Ok(Some(entry.value.clone()));
        }
        if !field.kind.accepts(&entry.value) {
            self.refuse(entry, wrong_type(entry, field.kind));
            return Ok(None);
        }
        if field.kind != Type::Yaml {
            return Ok(Some(entry.value.clone()));
        }
        match embedded_yaml::parse(self.sources, &entry.value) {
            Ok(value) => Ok(Some(value)),
            Err(Problem::Failed(failure)) => Err(failure),
            Err(Problem::Refused(refusal)) => {
                self.refuse(entry, Finding::refusal(Rule::InvalidObject, Severity::Error, &refusal));
                Ok(None)
            }
        }
    }

    /// A placeholder may be valid once it is filled in, so it only leaves the resource unverified.
    fn refuse(&mut self, entry: &Entry, error: Finding) {
        if entry.value.is_placeholder() {
            let why = Unknown::new(format!("`{}` is a placeholder", entry.key.as_key()), entry.key.span)
                .remedy("check the resource as it is rendered");
            self.remarks.placeholder.get_or_insert(Arc::new(why));
        } else {
            self.remarks.findings.push(error);
        }
    }

    fn ignored(&self, entry: &Entry) -> Finding {
        Finding::warning(Rule::IgnoredField, format!("{} has no field `{}` here", self.maker, entry.key.as_key()))
            .concerning(Subject::Field(entry.key.as_key()))
            .at(entry.key.span, "this has no effect")
            .note("the API server drops it, or refuses the resource if the client validates strictly")
    }

    /// An undeclared key is reported only if it misspells a declared one, is on a closed level, or is about placement.
    fn undeclared(&self, entry: &Entry, parent: &Map, level: &Level) -> Option<Finding> {
        let key = entry.key.as_key();
        // `podAffinity` is two letters from `nodeAffinity`, and no slip for it.
        let is_meant = |known: &&str| !AFFINITIES.contains(&&*key) && spelling::is_near(known, &key);
        let near: IndexSet<_> = level.keys().filter(is_meant).collect();
        if let Some(meant) = near.first() {
            let mut finding = self.ignored(entry).help(format!("did you mean `{meant}`?"));
            if near.len() == 1 && parent.get(meant).is_none() {
                finding = finding.suggest(Change::key(&key, meant).at(entry.key.span));
            }
            return Some(finding);
        }
        if level.own_fields().any(|field| field.kind == Type::Closed) {
            return Some(self.ignored(entry).help(format!("put it under {}", joined(level.keys(), " or "))));
        }
        let topic = placement_topic(&key)?;
        if level.keys().any(|known| entry.value.get(known).is_some()) {
            return Some(self.ignored(entry).help("remove it, and move what is under it up a level"));
        }
        let meant = level.likeliest_path(entry, topic).or_else(|| self.top.likeliest_path(entry, topic));
        Some(self.ignored(entry).helps(meant.map(|path| format!("did you mean `{path}`?"))))
    }
}

fn wrong_type(Entry { key, value }: &Entry, wanted: Type) -> Finding {
    let name = key.as_key();
    let message = format!("`{name}` must be {}, not {}", wanted.in_words(), value.type_name());
    let mut finding = Finding::error(Rule::InvalidObject, message)
        .concerning(Subject::Field(name.clone()))
        .at(key.span, "the API server would refuse this");
    if wanted == Type::Yaml {
        finding = finding.help(format!("write `{name}: |`, and leave the lines below as they are"));
    }
    finding.suggest(match (wanted, &value.data) {
        (Type::Yaml, Data::Map(_) | Data::List(_)) => Change::IntoText.at(key.span),
        (Type::String, Data::Bool(_) | Data::Int(_) | Data::Float(_)) => Change::Quote.at(value.span),
        (Type::Number | Type::Flag, Data::Text(_)) => Change::Unquote.at(value.span),
        _ => None,
    })
}
