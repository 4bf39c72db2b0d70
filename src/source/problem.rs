//! The two ways in which reading can stop: the input is refused, or nodefit itself fails.

use std::io;
use std::path::Path;

use super::{Span, Value};

/// Text that the tool it was written for would not accept.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub span: Span,
    /// Never quotes the text at fault, which may be half of a password.
    pub message: String,
    pub help: Option<String>,
}

impl Refusal {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), help: None }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

impl Value {
    /// A refusal at the value's place, or at that of its first part which has one.
    pub fn refusal(&self, message: impl Into<String>) -> Refusal {
        let mut span = None;
        self.any(&mut |part| {
            span = part.span;
            span.is_some()
        });
        Refusal::new(span.unwrap_or(Span::START), message)
    }

    /// The same, at a place that shows none of its text.
    pub fn refusal_at_start(&self, message: impl Into<String>) -> Refusal {
        let refusal = self.refusal(message);
        Refusal { span: refusal.span.start(), ..refusal }
    }
}

/// nodefit cannot do its job: exit status 2.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub span: Option<Span>,
    message: String,
}

impl Failure {
    pub fn new(message: impl Into<String>) -> Self {
        Self { span: None, message: message.into() }
    }

    pub fn at(span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Self { span: span.into(), message: message.into() }
    }

    pub fn io(path: &Path, error: &io::Error) -> Self {
        let name = path.to_string_lossy();
        // kubectl and helm take an address for a file, and it may have a login in it.
        let shown = if name.contains("://") { super::secrets::without_credentials(&name) } else { &name };
        Self::new(format!("cannot read {shown}: {error}"))
    }

    pub fn too_deep(span: Span) -> Self {
        Self::at(span, format!("nesting is over the limit of {} levels", super::limits::NESTING))
    }
}

/// Why reading stopped.
#[derive(Debug)]
pub enum Problem {
    Refused(Refusal),
    Failed(Failure),
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<Failure> for Problem {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}
