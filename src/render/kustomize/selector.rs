//! The `target` of a patch, and the `select` and `reject` of a replacement.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::resource::{Id, Resource};
use crate::source::{Refusal, Value};

pub struct Selector {
    group: Pattern,
    version: Pattern,
    kind: Pattern,
    name: Pattern,
    namespace: Pattern,
    labels: Vec<Term>,
    annotations: Vec<Term>,
}

enum Pattern {
    Any,
    Literal(String),
    Regex(Regex),
}

/// One requirement of Kubernetes' selector syntax.
struct Term {
    key: String,
    /// None if the key only has to be there.
    values: Option<Vec<String>>,
    is_negated: bool,
}

impl Selector {
    pub fn read(selector: &Value) -> Result<Self, Refusal> {
        let pattern = |key| selector.get(key).map_or(Ok(Pattern::Any), Pattern::read);
        let terms = |key| selector.get(key).map_or(Ok(Vec::new()), Term::read_all);
        Ok(Self {
            group: pattern("group")?,
            version: pattern("version")?,
            kind: pattern("kind")?,
            name: pattern("name")?,
            namespace: pattern("namespace")?,
            labels: terms("labelSelector")?,
            annotations: terms("annotationSelector")?,
        })
    }

    /// As for a patch, which knows an object by its first name and its present one.
    pub fn targets(&self, resource: &Resource) -> bool {
        let id = resource.id();
        let first = resource.former_ids.first().unwrap_or(&id);
        self.has_kind(&id)
            && (self.name.matches(&id.name) || self.name.matches(&first.name))
            && (self.has_namespace(&id) || self.has_namespace(first))
            && self.has_metadata(resource)
    }

    /// As for a replacement, which knows an object by every name that it has had.
    pub fn selects(&self, resource: &Resource) -> bool {
        resource.has_had(|id| self.has_id(id)) && self.has_metadata(resource)
    }

    /// The id and the metadata each reject alone, if the selector asks anything of them.
    pub fn rejects(&self, resource: &Resource) -> bool {
        let patterns = [&self.group, &self.version, &self.kind, &self.name, &self.namespace];
        let asks_for_an_id = patterns.iter().any(|pattern| !matches!(pattern, Pattern::Any));
        let asks_for_metadata = !self.labels.is_empty() || !self.annotations.is_empty();
        (asks_for_an_id && resource.has_had(|id| self.has_id(id))) || (asks_for_metadata && self.has_metadata(resource))
    }

    fn has_id(&self, id: &Id) -> bool {
        self.has_kind(id) && self.name.matches(&id.name) && self.has_namespace(id)
    }

    fn has_kind(&self, id: &Id) -> bool {
        let (group, version) = id.group_and_version();
        self.kind.matches(&id.kind) && self.group.matches(group) && self.version.matches(version)
    }

    fn has_namespace(&self, id: &Id) -> bool {
        self.namespace.matches(id.namespace.as_deref().unwrap_or("_non_namespaceable_"))
    }

    fn has_metadata(&self, resource: &Resource) -> bool {
        let accept = |terms: &[Term], section| {
            terms.iter().all(|it| it.accepts(resource.value.at(&["metadata", section, &it.key])))
        };
        accept(&self.labels, "labels") && accept(&self.annotations, "annotations")
    }
}

impl Pattern {
    fn read(pattern: &Value) -> Result<Self, Refusal> {
        let text = pattern.as_str().unwrap_or_default();
        if text.is_empty() {
            Ok(Self::Any)
        } else if text.chars().all(|letter| letter.is_alphanumeric() || "-_:/".contains(letter)) {
            Ok(Self::Literal(text.to_owned()))
        } else {
            let refusal = |_| pattern.refusal("this is not a regular expression").help("for any name, write `.*`");
            Regex::new(&format!("^(?:{text})$")).map(Self::Regex).map_err(refusal)
        }
    }

    fn matches(&self, text: &str) -> bool {
        match self {
            Self::Any => true,
            Self::Literal(wanted) => wanted == text,
            Self::Regex(regex) => regex.is_match(text),
        }
    }
}

impl Term {
    fn read_all(selector: &Value) -> Result<Vec<Self>, Refusal> {
        static TERM: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = concat!(
                r"^\s*(?:!\s*(?<absent>[\w./-]+)|(?<key>[\w./-]+)",
                r"(?:\s*(?<sign>==|=|!=)\s*(?<value>[\w.-]*)|\s+(?<word>in|notin)\s*\((?<values>[\w\s.,-]*)\))?)\s*(?:,|$)",
            );
            Regex::new(pattern).expect("the pattern is valid")
        });
        let mut rest = selector.as_str().unwrap_or_default().trim();
        let mut terms = Vec::new();
        while !rest.is_empty() {
            let Some(found) = TERM.captures(rest) else {
                return Err(selector
                    .refusal("this is not a selector")
                    .help("write it as in `app=web,tier in (a,b),!canary`"));
            };
            let part = |name| found.name(name).map(|part| part.as_str());
            let values = part("value").or(part("values"));
            terms.push(Self {
                key: part("absent").or(part("key")).unwrap_or_default().to_owned(),
                values: values.map(|values| values.split(',').map(|value| value.trim().to_owned()).collect()),
                is_negated: part("absent").is_some() || matches!(part("sign").or(part("word")), Some("!=" | "notin")),
            });
            rest = &rest[found[0].len()..];
        }
        Ok(terms)
    }

    fn accepts(&self, value: Option<&Value>) -> bool {
        let is_wanted =
            |value: &Value| self.values.as_ref().is_none_or(|all| all.iter().any(|it| **it == *value.as_key()));
        value.is_some_and(is_wanted) != self.is_negated
    }
}
