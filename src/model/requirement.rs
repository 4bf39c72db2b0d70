//! Label expressions, for nodes, pods and volumes alike.

use std::cmp::Ordering;
use std::fmt;

use super::wording::joined;
use super::{Node, PER_POD_LABELS, Steps, Truth};
use crate::source::{Span, Text};

/// The labels of a pod, a volume or a namespace, sorted by key.
pub type Labels = Vec<(Text, Text)>;

pub fn value_of<'a>(labels: &'a Labels, key: &str) -> Option<&'a Text> {
    labels.iter().find(|(own, _)| **own == *key).map(|(_, value)| value)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
    Gt,
    Lt,
}

impl Operator {
    /// A selector of labels takes the first four, and one of fields the first two.
    pub const NAMES: [(&str, Self); 6] = [
        ("In", Self::In),
        ("NotIn", Self::NotIn),
        ("Exists", Self::Exists),
        ("DoesNotExist", Self::DoesNotExist),
        ("Gt", Self::Gt),
        ("Lt", Self::Lt),
    ];
}

#[derive(Clone, Debug)]
pub struct Requirement {
    pub key: Text,
    pub operator: Operator,
    pub values: Vec<Text>,
    pub span: Option<Span>,
}

impl Requirement {
    pub fn equal(key: Text, value: Text, span: Option<Span>) -> Self {
        Self { key, operator: Operator::In, values: vec![value], span }
    }

    pub fn exists(key: Text) -> Self {
        Self { key, operator: Operator::Exists, values: Vec::new(), span: None }
    }

    /// Whether it tells the pods of one StatefulSet or Job apart.
    pub fn is_per_pod(&self) -> bool {
        !self.values.is_empty() && PER_POD_LABELS.contains(&&*self.key)
    }

    /// `value` is None for a label that is absent.
    pub fn accepts(&self, value: Option<&str>) -> bool {
        let is_listed = || self.values.iter().any(|listed| Some(&**listed) == value);
        match self.operator {
            Operator::In => is_listed(),
            Operator::NotIn => !is_listed(),
            Operator::Exists => value.is_some(),
            Operator::DoesNotExist => value.is_none(),
            Operator::Gt => self.compare(value) == Some(Ordering::Greater),
            Operator::Lt => self.compare(value) == Some(Ordering::Less),
        }
    }

    /// How a label's value compares with the requirement's, if both are integers.
    fn compare(&self, value: Option<&str>) -> Option<Ordering> {
        let value: i64 = value?.parse().ok()?;
        let bound: i64 = self.values.first()?.parse().ok()?;
        Some(value.cmp(&bound))
    }

    pub fn all_accept(requirements: &[Self], labels: &Labels) -> bool {
        requirements
            .iter()
            .all(|requirement| requirement.accepts(value_of(labels, &requirement.key).map(|value| &**value)))
    }
}

/// As `kubectl -l` writes it.
impl fmt::Display for Requirement {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (key, values) = (&self.key, joined(&self.values, ", "));
        match (self.operator, self.values.len()) {
            (Operator::In, 1) => write!(out, "{key}={values}"),
            (Operator::NotIn, 1) => write!(out, "{key}!={values}"),
            (Operator::In, _) => write!(out, "{key} in ({values})"),
            (Operator::NotIn, _) => write!(out, "{key} notin ({values})"),
            (Operator::Exists, _) => write!(out, "{key}"),
            (Operator::DoesNotExist, _) => write!(out, "!{key}"),
            (Operator::Gt, _) => write!(out, "{key}>{values}"),
            (Operator::Lt, _) => write!(out, "{key}<{values}"),
        }
    }
}

/// One alternative of a node affinity. An empty one matches no node.
#[derive(Clone, Debug, Default)]
pub struct NodeTerm {
    pub labels: Vec<Requirement>,
    /// Requirements on the node's name.
    pub fields: Vec<Requirement>,
    pub span: Option<Span>,
}

impl NodeTerm {
    pub fn is_empty(&self) -> bool {
        self.labels.is_empty() && self.fields.is_empty()
    }

    pub fn matches(&self, node: &Node, steps: &Steps) -> Truth {
        if self.is_empty() || !self.fields.iter().all(|field| field.accepts(Some(&node.name))) {
            return Truth::No;
        }
        Truth::all(self.labels.iter().map(|requirement| node.meets(requirement, steps)))
    }

    /// Whether a node matches any of the terms, or there are none.
    pub fn any_matches(terms: &[Self], node: &Node, steps: &Steps) -> Truth {
        if terms.is_empty() { Truth::Yes } else { Truth::any(terms.iter().map(|term| term.matches(node, steps))) }
    }
}
