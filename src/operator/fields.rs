//! A resource's placement fields against those that its profile declares: what the operator would refuse, or drop.

use std::sync::Arc;

use super::expression::{as_map, known_keys, mistake, steps};
use super::profile;
use super::version::Version;
use crate::model::wording::joined;
use crate::model::{Change, Finding, Rule, Severity, Subject};
use crate::source::{Data, Entry, Failure, Map, Problem, Sources, Unknown, Value, embedded_yaml, spelling};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Type {
    Any,
    Text,
    Yaml,
    Mapping,
    Closed,
    List,
    Number,
    Flag,
}

const TYPES: [(&str, Type, &str); 8] = [
    ("any", Type::Any, ""),
    ("string", Type::Text, "a string"),
    ("yaml", Type::Yaml, "a string that holds YAML"),
    ("mapping", Type::Mapping, "a mapping"),
    ("closed", Type::Closed, "a mapping"),
    ("list", Type::List, "a list"),
    ("number", Type::Number, "a number"),
    ("flag", Type::Flag, "true or false"),
];

pub struct Declared {
    /// The keys that each step allows; `*` is each item of a list, or any key.
    steps: Vec<Vec<String>>,
    kind: Type,
    kind_in_words: &'static str,
    since: Option<Version>,
}

impl Declared {
    pub fn read(fields: &Value) -> Result<Vec<Self>, Failure> {
        let one = |Entry { key, value }: &Entry| {
            value.as_map().map_or(Ok(()), |_| known_keys(value, &["type", "since"]))?;
            let name = value.get("type").unwrap_or(value);
            let &(_, kind, kind_in_words) =
                TYPES.iter().find(|(known, ..)| name.as_str() == Some(known)).ok_or_else(|| {
                    mistake(name, format!("a field's type is one of {}", joined(TYPES.map(|(name, ..)| name), ", ")))
                })?;
            let steps =
                key.as_str().and_then(steps).ok_or_else(|| mistake(key, "this is not a path, such as spec.size"))?;
            let steps = steps.iter().map(|step| step.split('|').map(String::from).collect()).collect();
            Ok(Self { steps, kind, kind_in_words, since: value.get("since").map(profile::version).transpose()? })
        };
        as_map(fields)?.entries().map(one).collect()
    }

    fn accepts(&self, value: &Value) -> bool {
        matches!(
            (self.kind, &value.data),
            (Type::Any, _)
                | (_, Data::Null)
                | (Type::Text | Type::Yaml, Data::Text(_))
                | (Type::Mapping | Type::Closed, Data::Map(_))
                | (Type::List, Data::List(_))
                | (Type::Number, Data::Int(_) | Data::Float(_))
                | (Type::Flag, Data::Bool(_))
        )
    }

    fn keys_at(&self, depth: usize) -> impl Iterator<Item = &str> {
        self.steps.get(depth).into_iter().flatten().map(String::as_str)
    }
}

/// The resource as its operator sees it: YAML strings parsed, and without the fields that it does not have yet.
pub struct Reading {
    pub value: Value,
    pub findings: Vec<Finding>,
    pub placeholder: Option<Arc<Unknown>>,
}

pub fn read(
    sources: &Sources,
    fields: &[Declared],
    resource: &Value,
    version: &Version,
    maker: &str,
) -> Result<Reading, Failure> {
    let mut reader = Reader { sources, fields, version, maker, findings: Vec::new(), placeholder: None };
    let value = reader.walk(resource, &Vec::from_iter(fields), 0)?;
    Ok(Reading { value, findings: reader.findings, placeholder: reader.placeholder })
}

struct Reader<'a> {
    sources: &'a Sources,
    fields: &'a [Declared],
    version: &'a Version,
    maker: &'a str,
    findings: Vec<Finding>,
    placeholder: Option<Arc<Unknown>>,
}

/// What a key is about, in whichever style it is spelt, if that is placement.
fn subject(key: &str) -> Option<&'static str> {
    const SUBJECTS: [&str; 6] =
        ["nodeselector", "toleration", "affinity", "topologyspread", "priorityclass", "storageclass"];
    let key = key.to_lowercase().replace(['_', '-'], "");
    SUBJECTS.into_iter().find(|subject| key.contains(subject) && !key.contains("session"))
}

impl Reader<'_> {
    /// `open` are the declarations whose first `depth` steps lead here.
    fn walk(&mut self, value: &Value, open: &[&Declared], depth: usize) -> Result<Value, Failure> {
        let through = |key: &str| -> Vec<&Declared> {
            open.iter().copied().filter(|field| field.keys_at(depth).any(|step| step == key || step == "*")).collect()
        };
        if open.iter().all(|field| field.steps.len() <= depth) {
            return Ok(value.clone());
        }
        if let Some(items) = value.as_list() {
            let items = items.iter().map(|item| self.walk(item, &through("*"), depth + 1));
            return Ok(value.with(Data::List(items.collect::<Result<_, _>>()?)));
        }
        let Some(map) = value.as_map() else { return Ok(value.clone()) };
        let mut kept = Map::default();
        for entry in map.entries() {
            let open_below = through(&entry.key.as_key());
            if open_below.is_empty()
                && let Some(finding) = self.stray(entry, map, open, depth)
            {
                self.findings.push(finding);
                continue;
            }
            let value = match open_below.iter().find(|field| field.steps.len() == depth + 1) {
                Some(field) => self.field(entry, field)?,
                None => Some(entry.value.clone()),
            };
            if let Some(value) = value {
                kept.insert(entry.key.clone(), self.walk(&value, &open_below, depth + 1)?);
            }
        }
        Ok(value.with(Data::Map(Arc::new(kept))))
    }

    fn field(&mut self, entry: &Entry, field: &Declared) -> Result<Option<Value>, Failure> {
        let (name, value) = (entry.key.as_key(), &entry.value);
        if let Some(since) = field.since.as_ref().filter(|since| !self.version.is_at_least(since)) {
            let finding =
                self.ignored(entry).help(format!("it came with version {since}; upgrade the operator, or remove it"));
            self.findings.extend(value.is_truthy().then_some(finding));
            return Ok(None);
        }
        let finding = match field.kind {
            _ if !field.accepts(value) => {
                let help = (field.kind == Type::Yaml)
                    .then(|| format!("write `{name}: |`, and leave the lines below as they are"));
                Finding::error(
                    Rule::InvalidObject,
                    format!("`{name}` must be {}, not {}", field.kind_in_words, value.type_name()),
                )
                .concerning(Subject::Field(entry.key.as_key()))
                .at(entry.key.span, "the API server would refuse this")
                .helps(help)
                .suggest(match (field.kind, &value.data) {
                    (Type::Yaml, Data::Map(_) | Data::List(_)) => Change::IntoText.at(entry.key.span),
                    (Type::Text, Data::Bool(_) | Data::Int(_) | Data::Float(_)) => Change::Quote.at(value.span),
                    (Type::Number | Type::Flag, Data::Text(_)) => Change::Unquote.at(value.span),
                    _ => None,
                })
            }
            Type::Yaml => match embedded_yaml::parse(self.sources, value) {
                Ok(value) => return Ok(Some(value)),
                Err(Problem::Failed(failure)) => return Err(failure),
                Err(Problem::Refused(refusal)) => Finding::refusal(Rule::InvalidObject, Severity::Error, &refusal),
            },
            _ => return Ok(Some(value.clone())),
        };
        if value.is_placeholder() {
            let why = Unknown::new(format!("`{name}` is a placeholder"), entry.key.span)
                .remedy("check the resource as it is rendered");
            self.placeholder.get_or_insert(Arc::new(why));
        } else {
            self.findings.push(finding);
        }
        Ok(None)
    }

    fn ignored(&self, entry: &Entry) -> Finding {
        Finding::warning(Rule::IgnoredField, format!("{} has no field `{}` here", self.maker, entry.key.as_key()))
            .concerning(Subject::Field(entry.key.as_key()))
            .at(entry.key.span, "this has no effect")
            .note("the API server drops it, or refuses the resource if the client validates strictly")
    }

    /// An undeclared key is reported only if it is about placement, a slip of a declared one, or on a closed level.
    fn stray(&self, entry: &Entry, beside: &Map, open: &[&Declared], depth: usize) -> Option<Finding> {
        let key = entry.key.as_key();
        let siblings = || open.iter().flat_map(|field| field.keys_at(depth));
        let near: indexmap::IndexSet<_> = siblings().filter(|sibling| spelling::is_near(sibling, &key)).collect();
        let only = near.first().filter(|meant| near.len() == 1 && beside.get(meant).is_none());
        let help = if let Some(meant) = near.first() {
            Some(format!("did you mean `{meant}`?"))
        } else if open.iter().any(|field| field.kind == Type::Closed && field.steps.len() == depth) {
            Some(format!("put it under {}", joined(siblings(), " or ")))
        } else {
            let wanted = subject(&key)?;
            match siblings().any(|sibling| entry.value.get(sibling).is_some()) {
                true => Some("remove it, and move what is under it up a level".to_owned()),
                false => nearest(entry, wanted, open.iter().copied(), depth)
                    .or_else(|| nearest(entry, wanted, self.fields.iter(), 0)),
            }
        };
        Some(
            self.ignored(entry).helps(help).suggest(only.and_then(|meant| Change::key(&key, meant).at(entry.key.span))),
        )
    }
}

/// Advice that names the likeliest of the fields about that subject, by its path from `depth`.
fn nearest<'a>(
    entry: &Entry,
    wanted: &str,
    fields: impl Iterator<Item = &'a Declared>,
    depth: usize,
) -> Option<String> {
    let key = entry.key.as_key().to_lowercase();
    let is_alike = |last: &str| {
        subject(last) == Some(wanted) || last.rsplit('_').next().is_some_and(|word| wanted.ends_with(word))
    };
    let ends = fields
        .filter(|field| field.steps.len() > depth)
        .flat_map(|field| field.keys_at(field.steps.len() - 1).map(move |last| (field, last)));
    let (field, last) = ends.filter(|(_, last)| is_alike(last)).min_by_key(|(field, last)| {
        let shares_prefix = key.split_once('_').is_some_and(|(prefix, _)| last.starts_with(prefix));
        let likeness = (1000.0 * strsim::sorensen_dice(&last.to_lowercase(), &key)) as u32;
        std::cmp::Reverse((shares_prefix, field.accepts(&entry.value), likeness))
    })?;
    let above = field.steps[depth..field.steps.len() - 1].iter().map(|keys| keys[0].as_str());
    Some(format!("did you mean `{}`?", joined(above.chain([last]), ".").replace(".*", "[]")))
}
