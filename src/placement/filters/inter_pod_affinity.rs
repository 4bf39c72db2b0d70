use super::Candidate;
use crate::model::{Truth, Workload};

/// Required anti-affinity of a workload to itself, by host name.
pub fn admits(workload: &Workload, candidate: &Candidate) -> Truth {
    (!workload.one_per_node || candidate.siblings == 0).into()
}
