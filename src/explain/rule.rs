//! Which rule a shortfall falls under.

use super::shortfall::Member;
use crate::model::{Block, Cluster, Rule, Selector};
use crate::placement::{Diagnosis, Obstacle, Reason, Rescue};

impl Member<'_> {
    pub fn rule(&self, cluster: &Cluster) -> Rule {
        match self.placement.rescue {
            Some(Rescue::Preemption) if self.placement.is_short() => Rule::NeedsPreemption,
            Some(rescue)
                if self.placement.outcome.is_short && !matches!(rescue, Rescue::Undecided | Rescue::Autoscaler) =>
            {
                Rule::OrderDependent
            }
            _ if self.workload.policy.keeps_to_its_selector && !self.diagnosis.lacks_a_volume() => {
                self.rule_among_selected(cluster)
            }
            _ => nearest_rule(self.diagnosis),
        }
    }

    /// The diagnosis is of the nodes that it selects or, if there are none, of all.
    fn rule_among_selected(&self, cluster: &Cluster) -> Rule {
        let Self { workload, diagnosis, .. } = self;
        let has = |obstacles: &[Obstacle], reason| obstacles.iter().any(|obstacle| obstacle.reason() == reason);
        let each_node_has = |reason| diagnosis.nearest.iter().all(|(_, obstacles)| has(obstacles, reason));
        let has_a_node = |selector: &Selector| {
            cluster.nodes.iter().any(|node| selector.matches(node, &workload.steps).is_possible())
        };
        if each_node_has(Reason::Selector) {
            let each_half_has_a_node = has_a_node(&workload.selector) && has_a_node(&workload.admitted.selector);
            let both_have_one = cluster.nodes.iter().any(|node| workload.selects(node).is_possible());
            let conflicts = workload.contradiction().is_some() || (each_half_has_a_node && !both_have_one);
            return if conflicts { Rule::SelectorConflict } else { Rule::NoMatchingNode };
        }
        if each_node_has(Reason::Unschedulable) {
            return Rule::UnschedulableNodes;
        }
        if each_node_has(Reason::Taint) {
            return Rule::UntoleratedTaint;
        }
        let of_usable_nodes = diagnosis.obstacles().find(|obstacle| obstacle.reason() > Reason::Selector);
        of_usable_nodes.map_or(Rule::TooFewNodes, rule_of)
    }
}

/// The rule for the first thing that the nearest node has against the pod.
pub fn nearest_rule(diagnosis: &Diagnosis) -> Rule {
    if matches!(diagnosis.blocks.first(), Some(Block::NamesConflict)) {
        Rule::NoMatchingNode
    } else if diagnosis.is_hopeless() {
        Rule::UnboundClaim
    } else {
        diagnosis.nearest.first().and_then(|(_, obstacles)| obstacles.first()).map_or(Rule::NoMatchingNode, rule_of)
    }
}

pub fn rule_of(obstacle: &Obstacle) -> Rule {
    match obstacle.reason() {
        _ if matches!(obstacle, Obstacle::NoVolume(_) | Obstacle::NoStorageCapacity(_)) => Rule::UnboundClaim,
        Reason::Selector => Rule::NoMatchingNode,
        Reason::Unschedulable => Rule::UnschedulableNodes,
        Reason::Taint => Rule::UntoleratedTaint,
        Reason::Ports | Reason::AntiAffinity => Rule::TooFewNodes,
        Reason::Resources => Rule::InsufficientResources,
        Reason::Volume => Rule::VolumeConflict,
        Reason::Spread => Rule::UnevenSpread,
        Reason::Affinity => Rule::UnmetAffinity,
    }
}
