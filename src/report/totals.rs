//! What the parts of one workload come to together.

use crate::model::Workload;
use crate::placement::{Placement, Status};

/// A workload, or one of its parts.
pub type Part<'a> = (&'a Workload, &'a Placement);

pub struct Totals<'a> {
    pub status: Status,
    pub placed: usize,
    pub wanted: usize,
    /// The scheduler's words for the first part that has any.
    pub message: Option<&'a str>,
}

impl<'a> Totals<'a> {
    pub fn of(parts: &[Part<'a>]) -> Self {
        let placements = || parts.iter().map(|&(_, placement)| placement);
        Self {
            status: Status::of_parts(placements()),
            placed: placements().map(|placement| placement.outcome.placed).sum(),
            wanted: placements().map(|placement| placement.outcome.wanted).sum(),
            message: placements().find_map(|placement| placement.outcome.message.as_deref()),
        }
    }
}
