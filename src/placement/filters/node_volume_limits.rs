use super::{Filter, View};
use crate::placement::obstacle::Obstacle;
use crate::placement::survey::Survey;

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

    fn survey(&self, view: View, survey: &mut Survey) {
        let may_pass =
            |&&(node, limit): &&(usize, usize)| view.state.nodes[node].claims.len() + view.claims.len() > limit;
        survey.examine_each(self, view, view.index.volume_limits.iter().filter(may_pass).map(|&(node, _)| node));
    }
}
