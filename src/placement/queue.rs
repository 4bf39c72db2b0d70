//! The choice of a node for each pod of a template.

use super::attempt::Attempt;
use super::filters::View;
use super::index::NodeSet;
use super::obstacle::Reason;
use super::ranking::{Load, Ranking, Search};

/// After so many nodes in a row have been refused, it is quicker to ask about all of them at once.
const MOST_MISSES: usize = 16;

pub struct Queue {
    search: Search,
    /// No other node can take the next pod.
    candidates: NodeSet,
    /// No other node can take any later pod. Only spread and volumes can let a refused node in again.
    later_candidates: NodeSet,
}

impl Queue {
    pub fn new(view: View, attempt: &Attempt, load: Load) -> Self {
        let survey = attempt.rough_survey(view);
        Self {
            search: Search::new(&view.state.ranking, load),
            candidates: survey.feasible(view.index),
            later_candidates: survey.passing(view.index, |reason| matches!(reason, Reason::Spread | Reason::Volume)),
        }
    }

    /// The least-allocated node that passes every filter.
    pub fn next(&mut self, view: View, attempt: &mut Attempt) -> Option<usize> {
        let mut misses = 0;
        while !self.candidates.is_clear() {
            let node = self.search.next(&view.state.ranking, &self.candidates)?;
            if attempt.refusal(view, node).is_none() {
                return Some(node);
            }
            misses += 1;
            if misses == MOST_MISSES {
                self.candidates = attempt.rough_survey(view).feasible(view.index);
            }
        }
        None
    }

    /// Offers a node again after it has got a pod, since it may take another.
    pub fn put_back(&mut self, ranking: &Ranking, node: usize) {
        self.search.put_back(ranking, node);
    }

    /// Starts over, since a node that was refused may pass now.
    pub fn reopen(&mut self, ranking: &Ranking) {
        self.search.restart(ranking);
        self.candidates.clone_from(&self.later_candidates);
    }
}
