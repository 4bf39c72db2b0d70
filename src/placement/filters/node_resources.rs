use super::{Filter, Subject, View};
use crate::placement::obstacle::Obstacle;

struct NodeResourcesFit(Vec<(usize, i64)>);

pub fn prepare(subject: &Subject) -> Box<dyn Filter> {
    Box::new(NodeResourcesFit(subject.needs.to_vec()))
}

impl Filter for NodeResourcesFit {
    fn examine(&self, View { state, .. }: View, node: usize, found: &mut Vec<Obstacle>) {
        for &(resource, units) in &self.0 {
            if let Some((name, free)) = state.free.get_index(resource).filter(|(_, free)| free[node] < units) {
                found.push(Obstacle::Room { resource: name.clone(), free: free[node] });
            }
        }
    }

    fn reports_all(&self) -> bool {
        true
    }
}
