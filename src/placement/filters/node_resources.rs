use super::{Filter, Template, View};
use crate::placement::obstacle::Obstacle;
use crate::placement::survey::Survey;

struct NodeResourcesFit(Vec<(usize, i64)>);

pub fn prepare(template: &Template) -> Box<dyn Filter> {
    Box::new(NodeResourcesFit(template.needs.to_vec()))
}

impl Filter for NodeResourcesFit {
    fn examine(&self, View { state, .. }: View, node: usize, found: &mut Vec<Obstacle>) {
        for &(resource, units) in &self.0 {
            if let Some((name, room)) = state.rooms.get_index(resource).filter(|(_, room)| room.free(node) < units) {
                found.push(Obstacle::Room { resource: name.clone(), free: room.free(node) });
            }
        }
    }

    fn survey(&self, View { state, .. }: View, survey: &mut Survey) {
        for &(resource, units) in &self.0 {
            if let Some((name, room)) =
                state.rooms.get_index(resource).filter(|(_, room)| !room.lacking(units).is_clear())
            {
                survey.object(room.lacking(units).clone(), || Obstacle::Room { resource: name.clone(), free: 0 });
            }
        }
    }

    fn reports_all(&self) -> bool {
        true
    }
}
