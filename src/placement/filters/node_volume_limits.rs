//! kube-scheduler's NodeVolumeLimits plugin: a CSI driver attaches only so many volumes to a node.

use super::{Filter, View};
use crate::placement::index::VolumeLimit;
use crate::placement::obstacle::Obstacle;
use crate::placement::survey::Survey;

pub struct NodeVolumeLimits;

impl Filter for NodeVolumeLimits {
    fn examine(&self, View { index, state, claims }: View, node: usize, found: &mut Vec<Obstacle>) {
        let attached = &state.nodes[node].claims;
        for (driver, limit) in &index.cluster.nodes[node].volume_limits {
            let is_of_driver = |claim: &&usize| state.claims.driver(**claim) == Some(driver);
            let new = claims.iter().filter(is_of_driver).filter(|claim| !attached.contains(claim)).count();
            if new > 0 && new + attached.iter().filter(is_of_driver).count() > *limit {
                found.push(Obstacle::VolumeLimit { driver: driver.clone(), limit: *limit });
            }
        }
    }

    fn survey(&self, view: View, survey: &mut Survey) {
        let may_be_exceeded =
            |limit: &&VolumeLimit| view.state.nodes[limit.node].claims.len() + view.claims.len() > limit.lowest;
        let nodes = view.index.nodes.volume_limits.iter().filter(may_be_exceeded).map(|limit| limit.node);
        survey.examine_each(self, view, nodes);
    }
}
