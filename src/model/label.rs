use std::collections::HashSet;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::Truth;
use crate::source::secrets::{is_secret_label, without_run_on};
use crate::source::{HIDDEN, Span, Text, Unknown, Value};

/// Part of an install, in steps: a label may come too late for a component, or be replaced after it.
pub type Steps = Range<usize>;

pub const ALWAYS: Steps = 0..usize::MAX;
pub const AFTER_INSTALL: Steps = usize::MAX - 1..usize::MAX;

#[derive(Clone, Debug)]
pub enum LabelValue {
    Known(Text),
    /// Taken to be so where that is what a selector asks for, and unknown otherwise.
    Likely(Text, Arc<Unknown>),
    /// Any value, or no such label.
    Unknown(Arc<Unknown>),
}

impl LabelValue {
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Known(text) | Self::Likely(text, _) => Some(text),
            Self::Unknown(_) => None,
        }
    }

    pub fn judged(&self, test: impl Fn(&str) -> bool) -> Truth {
        match self {
            Self::Known(text) => test(text).into(),
            Self::Likely(text, _) if test(text) => Truth::Yes,
            Self::Likely(_, why) | Self::Unknown(why) => Truth::Maybe(why.clone()),
        }
    }

    pub fn equals(&self, wanted: &Self) -> Truth {
        match wanted {
            Self::Unknown(why) => Truth::Maybe(why.clone()),
            _ => self.judged(|text| Some(text) == wanted.text()),
        }
    }
}

/// A label that a node has, or that a selector asks for.
#[derive(Clone, Debug)]
pub struct Label {
    pub key: Text,
    pub value: LabelValue,
    pub span: Option<Span>,
    pub secret: bool,
    /// When a node has it.
    pub steps: Steps,
    /// The component that puts it on a node, if the node does not start with it.
    pub added_by: Option<Text>,
}

impl Label {
    /// The labels that a malformed value was plainly meant to hold.
    pub fn intended(value: &Value) -> Option<Vec<Self>> {
        if value.has_a_secret() {
            return None;
        }
        let text = value.python_str();
        let label = |term: &str| {
            let (key, value) = term.split_once(['=', ':'])?;
            let [key, value] =
                [key, value].map(|part| part.trim_matches([' ', '"', '\'', '{', '}', '[', ']', '“', '”', '‘', '’']));
            let value = match value {
                "True" => "true",
                "False" => "false",
                other => other,
            };
            (pair_fault(key, value).is_none() && !is_secret_label(key, value)).then(|| Self::known(key, value))
        };
        let terms = text.split(" #").next()?.split(',').filter(|term| !term.trim().is_empty());
        let labels: Vec<_> = terms.map(label).collect::<Option<_>>()?;
        let keys: HashSet<_> = labels.iter().map(|label| &label.key).collect();
        (!labels.is_empty() && keys.len() == labels.len()).then_some(labels)
    }

    pub fn new(key: &str, value: LabelValue) -> Self {
        let value = match value {
            LabelValue::Known(text) if text.contains(char::is_whitespace) => {
                LabelValue::Known(without_run_on(&text).into())
            }
            other => other,
        };
        Self { key: without_run_on(key).into(), value, span: None, secret: false, steps: ALWAYS, added_by: None }
    }

    pub fn known(key: &str, value: &str) -> Self {
        Self::new(key, LabelValue::Known(value.into()))
    }

    /// Whether the kubelet or a cloud provider gives it, so that it says nothing of a node's purpose.
    pub fn is_built_in(&self) -> bool {
        matches!(&*self.key, "kubernetes.io/hostname" | "kubernetes.io/os" | "kubernetes.io/arch")
            || self.key.contains("beta.kubernetes.io/")
    }

    /// Whether its value is what Python makes of one that was left empty.
    pub fn is_left_empty(&self) -> bool {
        self.value.text() == Some("None")
    }

    pub fn lasts_into(&self, steps: &Steps) -> bool {
        self.steps.start.max(steps.start) < self.steps.end.min(steps.end)
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.key == other.key && self.value.equals(&other.value).is_certain()
    }

    pub fn shown_key(&self) -> &str {
        if self.secret { HIDDEN } else { &self.key }
    }

    pub fn shown_value(&self) -> Option<&str> {
        self.value.text().map(|text| if self.secret || is_secret_label(&self.key, text) { HIDDEN } else { text })
    }
}

impl fmt::Display for Label {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}={}", self.shown_key(), self.shown_value().unwrap_or("?"))
    }
}

/// Why Kubernetes would refuse this key and value as a label.
pub fn pair_fault(key: &str, value: &str) -> Option<&'static str> {
    let is_name = |name: &str| {
        name.starts_with(|first: char| first.is_ascii_alphanumeric())
            && name.ends_with(|last: char| last.is_ascii_alphanumeric())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.'))
    };
    let is_domain = |domain: &str| {
        domain.len() <= 253
            && domain.split('.').all(is_name)
            && !domain.contains(|letter: char| letter == '_' || letter.is_uppercase())
    };
    let (prefix, name) = key.split_once('/').map_or((None, key), |(prefix, name)| (Some(prefix), name));
    if key.contains(char::is_whitespace) || value.contains(char::is_whitespace) {
        Some("a label cannot hold a blank")
    } else if name.len() > 63 || value.len() > 63 {
        Some("a label's name and value may have 63 characters each")
    } else if !is_name(name) || !prefix.is_none_or(is_domain) {
        Some("a label's key is letters, digits, `-`, `_` and `.`, after an optional lower-case `domain/`")
    } else if !value.is_empty() && !is_name(value) {
        Some("a label's value is letters and digits, with `-`, `_` and `.` between them")
    } else {
        None
    }
}
