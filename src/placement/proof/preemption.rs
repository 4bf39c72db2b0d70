//! The running pods that the scheduler would evict from one node, to make way for a pod of higher priority.

use std::cmp::Reverse;

use super::search::{OutOfSteps, spend};
use crate::placement::obstacle::Holder;
use crate::placement::pass::{Pass, PodToPlace};

pub struct Victims {
    /// By node: the sets of running pods that had a pod there at the start, the highest priority first.
    pod_sets: Vec<Vec<usize>>,
}

impl Victims {
    pub fn new(pass: &Pass) -> Self {
        let mut pod_sets = vec![Vec::new(); pass.index.node_count()];
        let sets = &pass.state.pod_sets;
        for (number, set) in sets.iter().enumerate().filter(|(_, set)| matches!(set.holder, Holder::RunningPod(_))) {
            for &node in &set.nodes {
                pod_sets[node as usize].push(number);
            }
        }
        for numbers in &mut pod_sets {
            numbers.dedup();
            numbers.sort_by_key(|&number| Reverse(sets[number].pod.priority));
        }
        Self { pod_sets }
    }

    /// The pod set of each victim. All pods of lower priority go, and then each that the pod has room for is spared.
    /// None if the pod does not fit even so.
    pub fn choose(
        &self,
        pass: &mut Pass,
        pod: PodToPlace,
        node: usize,
        steps: &mut usize,
    ) -> Result<Option<Vec<usize>>, OutOfSteps> {
        let mut victims = Vec::new();
        for &number in &self.pod_sets[node] {
            let set = &pass.state.pod_sets[number];
            if pass.index.workloads[pod.position].pod.may_preempt(&set.pod) {
                victims.extend(set.nodes.iter().filter(|&&own| own as usize == node).map(|_| number));
            }
        }
        if victims.is_empty() || !fits_without(pass, pod, node, &victims, steps)? {
            return Ok(None);
        }
        let mut next = 0;
        while next < victims.len() {
            let spared = victims.remove(next);
            if !fits_without(pass, pod, node, &victims, steps)? {
                victims.insert(next, spared);
                next += 1;
            }
        }
        Ok(Some(victims))
    }
}

fn fits_without(
    pass: &mut Pass,
    pod: PodToPlace,
    node: usize,
    victims: &[usize],
    steps: &mut usize,
) -> Result<bool, OutOfSteps> {
    spend(steps, pass)?;
    pass.state.begin_trial();
    for &pod_set in victims {
        pass.state.evict(pod_set, node);
    }
    let fits = pass.survey(pod).is_some_and(|survey| survey.feasible(pass.index).contains(node));
    pass.state.end_trial();
    Ok(fits)
}
