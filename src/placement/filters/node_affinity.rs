use super::Candidate;
use crate::model::{Truth, Workload};

pub fn admits(workload: &Workload, candidate: &Candidate) -> Truth {
    if workload.contradiction().is_some() { Truth::No } else { workload.selects(candidate.node) }
}
