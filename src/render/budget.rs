//! Counts the text that is filled in, since one value that is named in many places multiplies.

use crate::source::{Failure, Span, Value, limits};

/// About what a value takes in memory, apart from its text.
pub const VALUE_BYTES: usize = 64;

#[derive(Clone, Copy, Default)]
pub struct Budget {
    spent: usize,
}

impl Budget {
    /// False once the limit is passed. The caller then fills in no more, and `check` gives the failure.
    pub fn take(&mut self, bytes: usize) -> bool {
        self.spent = self.spent.saturating_add(bytes);
        self.spent <= limits::FILLED_BYTES
    }

    pub fn check(self, cause: &Value) -> Result<(), Failure> {
        if self.spent <= limits::FILLED_BYTES {
            return Ok(());
        }
        let message = format!("this takes the filled-in text over the limit of {} MiB", limits::FILLED_BYTES >> 20);
        Err(Failure::at(cause.span.map(Span::start), message))
    }

    pub fn spend(&mut self, bytes: usize, cause: &Value) -> Result<(), Failure> {
        self.take(bytes);
        self.check(cause)
    }

    pub fn add(&mut self, other: Self) {
        self.take(other.spent);
    }
}
