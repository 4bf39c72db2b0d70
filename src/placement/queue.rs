//! The choice of a node for each pod of a template.

use super::attempt::Attempt;
use super::filters::View;
use super::index::NodeSet;
use super::obstacle::Reason;
use super::ranking::{Load, Search};

/// After so many nodes in a row have been refused, it is quicker to ask about all of them at once.
const MOST_MISSES: usize = 16;

pub struct Queue {
    search: Search,
    /// No other node can take the next pod.
    open: NodeSet,
    /// No other can take any later one.
    hopeful: NodeSet,
}

impl Queue {
    pub fn new(view: View, attempt: &Attempt, load: Load) -> Self {
        let survey = attempt.rough_survey(view);
        Self {
            search: Search::new(&view.state.ranking, load),
            open: survey.passing(view.index, |_| false),
            hopeful: survey.passing(view.index, |reason| matches!(reason, Reason::Spread | Reason::Volume)),
        }
    }

    /// The least-allocated node that passes every filter.
    pub fn next(&mut self, view: View, attempt: &mut Attempt) -> Option<usize> {
        let mut misses = 0;
        while !self.open.is_clear() {
            let node = self.search.next(&view.state.ranking, &self.open)?;
            if attempt.refusal(view, node).is_none() {
                return Some(node);
            }
            misses += 1;
            if misses == MOST_MISSES {
                self.open = attempt.rough_survey(view).passing(view.index, |_| false);
            }
        }
        None
    }

    /// The node has got a pod, and may take another.
    pub fn put_back(&mut self, view: View, node: usize) {
        self.search.put_back(&view.state.ranking, node);
    }

    /// A node that was refused may pass now.
    pub fn reopen(&mut self, view: View) {
        self.search.restart(&view.state.ranking);
        self.open.clone_from(&self.hopeful);
    }
}
