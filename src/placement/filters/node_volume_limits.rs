use super::{Filter, View};
use crate::placement::obstacle::Obstacle;

pub struct NodeVolumeLimits;

impl Filter for NodeVolumeLimits {
    fn examine(&self, View { index, state, claims }: View, node: usize, found: &mut Vec<Obstacle>) {
        let attached = &state.nodes[node].claims;
        for (driver, limit) in &index.cluster.nodes[node].volume_limits {
            let is_its = |claim: &&usize| state.claims.driver(**claim) == Some(driver);
            let new = claims.iter().filter(is_its).filter(|claim| !attached.contains(claim)).count();
            if new > 0 && new + attached.iter().filter(is_its).count() > *limit {
                found.push(Obstacle::VolumeLimit { driver: driver.clone(), limit: *limit });
            }
        }
    }
}
