use super::Candidate;
use crate::model::{Truth, Workload};

pub fn admits(workload: &Workload, candidate: &Candidate) -> Truth {
    workload.host_ports.iter().all(|port| !candidate.ports_in_use.contains(port)).into()
}
