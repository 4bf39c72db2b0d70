//! Yes, no and maybe, and how they combine.

use std::ops::Not;
use std::sync::Arc;

use crate::source::Unknown;

/// An answer that may depend on something unknown.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Truth {
    #[default]
    Yes,
    No,
    Maybe(Arc<Unknown>),
}

impl Truth {
    /// Stops at the first `No`. Of several unknowns, it keeps the first.
    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut whole = Self::Yes;
        for part in parts {
            match part {
                Self::No => return Self::No,
                Self::Maybe(_) if whole.is_certain() => whole = part,
                Self::Maybe(_) | Self::Yes => {}
            }
        }
        whole
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        !Self::all(parts.into_iter().map(Not::not))
    }

    pub fn is_certain(&self) -> bool {
        matches!(self, Self::Yes)
    }

    pub fn is_possible(&self) -> bool {
        !matches!(self, Self::No)
    }

    /// What the answer depends on, if it is neither yes nor no.
    pub fn unknown(self) -> Option<Arc<Unknown>> {
        match self {
            Self::Maybe(why) => Some(why),
            _ => None,
        }
    }
}

impl Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Yes => Self::No,
            Self::No => Self::Yes,
            maybe => maybe,
        }
    }
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}
