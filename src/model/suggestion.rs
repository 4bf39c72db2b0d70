//! A change whose intent is plain. It is offered as a fix only once it has been tried.

use crate::source::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suggestion {
    pub span: Span,
    pub change: Change,
}

/// Each acts within the span, which may be a value, or a key with its value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    /// Replaces `old` at the first place where it stands as a word.
    Key {
        old: String,
        new: String,
    },
    /// Like `Key`, for a name that other files may use.
    Rename {
        kind: NameKind,
        old: String,
        new: String,
    },
    /// Replaces `old` at the last place where it stands as a word.
    Value {
        old: String,
        new: String,
    },
    /// Quotes around the last word.
    Quote,
    Unquote,
    /// The block below a key becomes a string.
    IntoText,
    /// One more item of a list, after the item `last`.
    Append {
        last: &'static str,
        item: &'static str,
    },
    /// Replaces the whole span. The ways to write it are tried in turn.
    Whole(Vec<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    Variable,
    Group,
}

impl Change {
    pub fn rename(kind: NameKind, old: &str, new: &str) -> Self {
        Self::Rename { kind, old: old.to_owned(), new: new.to_owned() }
    }

    pub fn key(old: &str, new: &str) -> Self {
        Self::Key { old: old.to_owned(), new: new.to_owned() }
    }

    pub fn value(old: &str, new: &str) -> Self {
        Self::Value { old: old.to_owned(), new: new.to_owned() }
    }

    /// Which quotes it needs depends on where it stands, so each way is tried.
    pub fn whole(text: &str) -> Self {
        Self::Whole(vec![text.to_owned(), format!("'{text}'"), format!("\"{}\"", text.replace('"', "'"))])
    }

    pub fn at(self, span: impl Into<Option<Span>>) -> Option<Suggestion> {
        Some(Suggestion { span: span.into()?, change: self })
    }
}

/// A proved replacement of some bytes of a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}
