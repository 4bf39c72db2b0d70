//! Steps for a proof, which chooses the pods and the nodes itself.

use super::Pass;
use crate::model::Workload;
use crate::placement::filters::StaticFilters;
use crate::placement::outcome::Outcome;
use crate::placement::survey::Survey;

/// One pod of the workload at a position.
#[derive(Clone, Copy)]
pub struct PodToPlace<'a> {
    pub position: usize,
    /// Its ordinal, or its node if it is a DaemonSet's.
    pub replica: usize,
    pub static_filters: &'a StaticFilters,
}

impl Pass<'_> {
    /// How many of the replicas would get a node now. The workload may be a copy with fewer rules.
    pub fn count_placed(&mut self, position: usize, workload: &Workload, replicas: &[usize]) -> usize {
        let mut outcome = Outcome { pending: replicas.to_vec(), ..Outcome::default() };
        self.state.begin_trial();
        let mut turn = self.turn(position, workload, None, &StaticFilters::new(self.index, workload));
        self.schedule_pending(&mut turn, &mut outcome);
        self.state.end_trial();
        outcome.placed
    }

    /// What the filters have against the pod now. None if it would not reach them.
    pub fn survey(&mut self, pod: PodToPlace) -> Option<Survey> {
        let workload = &self.index.workloads[pod.position];
        self.state.begin_trial();
        let claims = self.pre_filter(workload, pod.replica);
        let turn = self.turn(pod.position, workload, None, pod.static_filters);
        let survey = claims.blocks.is_empty().then(|| turn.attempt.survey(self.view(&claims.usable)));
        self.state.end_trial();
        survey
    }

    /// Puts the pod on the node unasked, and gives its claims.
    pub fn put(&mut self, pod: PodToPlace, node: usize) -> Vec<usize> {
        let workload = &self.index.workloads[pod.position];
        let claims = self.pre_filter(workload, pod.replica).usable;
        let mut turn = self.turn(pod.position, workload, None, pod.static_filters);
        self.bind(&mut turn, &claims, node);
        claims
    }
}
