use super::Candidate;
use crate::model::{Truth, Workload};

pub fn admits(workload: &Workload, candidate: &Candidate) -> Truth {
    if workload.tolerates_cordon() { Truth::Yes } else { candidate.node.schedulable.clone() }
}
