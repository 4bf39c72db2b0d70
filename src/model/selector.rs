//! A `nodeSelector`, with the settings that its terms come from.

use std::fmt;
use std::sync::Arc;

use super::wording::joined;
use super::{Label, Node, Steps, Truth};
use crate::source::{Span, Text, Unknown};

#[derive(Clone, Debug)]
pub struct Term {
    pub label: Label,
    /// The variable that holds it, or whose default does.
    pub variable: Option<Text>,
    /// Where that variable's name is written.
    pub set_at: Option<Span>,
    /// An error already says that it is not a valid label.
    pub rejected: bool,
}

impl Term {
    /// False for an installer's own choice of Linux, which every node that it makes meets.
    pub fn narrows(&self) -> bool {
        self.label.span.is_some() || &*self.label.key != "kubernetes.io/os"
    }
}

impl From<Label> for Term {
    fn from(label: Label) -> Self {
        Self { label, variable: None, set_at: None, rejected: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Syntax {
    Pairs,
    Mapping,
}

impl Syntax {
    /// Labels as a user would write them for a variable that takes this syntax.
    pub fn write<'a>(self, labels: impl IntoIterator<Item = &'a Label>) -> String {
        let labels = labels.into_iter();
        match self {
            Self::Pairs => joined(labels, ","),
            Self::Mapping => {
                let pair = |label: &Label| format!("{:?}: {:?}", label.shown_key(), label.shown_value().unwrap_or("?"));
                format!("{{{}}}", joined(labels.map(pair), ", "))
            }
        }
    }
}

/// A variable with which the user can change a selector.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SelectorVariable {
    pub name: Text,
    pub syntax: Syntax,
    /// What else changes with it.
    pub side_effect: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Selector {
    pub terms: Vec<Term>,
    /// Why it may have further terms.
    pub more_terms: Option<Arc<Unknown>>,
    /// The component's own variable.
    pub own_variable: Option<SelectorVariable>,
    /// The variable that it fell back on, which other components share.
    pub shared_variable: Option<SelectorVariable>,
    /// The settings that its templates read.
    pub via: Vec<Span>,
}

impl Selector {
    pub fn unknown(why: Arc<Unknown>) -> Self {
        Self { more_terms: Some(why), ..Self::default() }
    }

    pub fn labels(&self) -> impl Iterator<Item = &Label> {
        self.terms.iter().map(|term| &term.label)
    }

    pub fn matches(&self, node: &Node, steps: &Steps) -> Truth {
        let further_terms = self.more_terms.clone().map_or(Truth::Yes, Truth::Maybe);
        let known_terms = Truth::all(self.labels().map(|wanted| node.has(wanted, steps)));
        Truth::all([further_terms, known_terms])
    }

    /// Adds the terms of another, which win on a shared key.
    pub fn overlay(&mut self, upper: Self) {
        self.terms.retain(|term| upper.labels().all(|label| label.key != term.label.key));
        if self.yields_variables_to(&upper) {
            self.own_variable = upper.own_variable;
            self.shared_variable = upper.shared_variable;
        }
        self.terms.extend(upper.terms);
        self.via.extend(upper.via);
        self.more_terms = self.more_terms.take().or(upper.more_terms);
    }

    /// Whether the variables of `upper` are the ones by which the user would change the overlaid selector.
    fn yields_variables_to(&self, upper: &Self) -> bool {
        if self.terms.is_empty() {
            return self.own_variable.is_none() || !upper.terms.is_empty();
        }
        upper.has_a_written_term() && !self.has_a_written_term()
    }

    fn has_a_written_term(&self) -> bool {
        self.labels().any(|label| label.span.is_some())
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&Syntax::Pairs.write(self.labels()))
    }
}
