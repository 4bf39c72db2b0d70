//! A label on a node or in a selector. Its value may be unknown, and it may last for only part of an install.

use std::collections::HashSet;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::Truth;
use super::keys::HOSTNAME;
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

    /// Whether the value passes the test, as far as that is known.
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
        let before_comment = text.split(" #").next()?;
        let mut labels = Vec::new();
        for term in before_comment.split(',').filter(|term| !term.trim().is_empty()) {
            labels.push(Self::intended_by_term(term)?);
        }
        let keys: HashSet<_> = labels.iter().map(|label| &label.key).collect();
        let repeats_a_key = keys.len() < labels.len();
        if labels.is_empty() || repeats_a_key { None } else { Some(labels) }
    }

    /// Reads `key=value` or `key: value`, whatever quotes and brackets are around the two.
    fn intended_by_term(term: &str) -> Option<Self> {
        const WRAPPING: [char; 11] = [' ', '"', '\'', '{', '}', '[', ']', '“', '”', '‘', '’'];
        let (key, value) = term.split_once(['=', ':'])?;
        let key = key.trim_matches(WRAPPING);
        let value = match value.trim_matches(WRAPPING) {
            "True" => "true",
            "False" => "false",
            other => other,
        };
        if pair_fault(key, value).is_some() || is_secret_label(key, value) {
            return None;
        }
        Some(Self::known(key, value))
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
        matches!(&*self.key, HOSTNAME | "kubernetes.io/os" | "kubernetes.io/arch")
            || self.key.contains("beta.kubernetes.io/")
    }

    /// Whether its value is what Python makes of one that was left empty.
    pub fn is_left_empty(&self) -> bool {
        self.value.text() == Some("None")
    }

    /// Whether a node has it at any of the steps.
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
        let text = self.value.text()?;
        if self.secret || is_secret_label(&self.key, text) { Some(HIDDEN) } else { Some(text) }
    }
}

impl fmt::Display for Label {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}={}", self.shown_key(), self.shown_value().unwrap_or("?"))
    }
}

/// Why Kubernetes would refuse this key and value as a label.
pub fn pair_fault(key: &str, value: &str) -> Option<&'static str> {
    let (prefix, name) = match key.split_once('/') {
        Some((prefix, name)) => (Some(prefix), name),
        None => (None, key),
    };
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

fn is_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.ends_with(|last: char| last.is_ascii_alphanumeric())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.'))
}

fn is_domain(domain: &str) -> bool {
    domain.len() <= 253
        && domain.split('.').all(is_name)
        && !domain.contains(|letter: char| letter == '_' || letter.is_uppercase())
}
