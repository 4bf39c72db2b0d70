//! kube-scheduler's NodeResourcesFit plugin: a node must have enough left of each resource that the pod requests.

use super::{Filter, Template, View};
use crate::placement::obstacle::Obstacle;
use crate::placement::state::Request;
use crate::placement::survey::Survey;

struct NodeResourcesFit {
    requests: Vec<Request>,
}

pub fn prepare(template: &Template) -> Box<dyn Filter> {
    Box::new(NodeResourcesFit { requests: template.requests.to_vec() })
}

impl Filter for NodeResourcesFit {
    fn examine(&self, View { state, .. }: View, node: usize, found: &mut Vec<Obstacle>) {
        for request in &self.requests {
            let Some((name, resource)) = state.resources.get_index(request.resource) else { continue };
            let free = resource.free(node);
            if free < request.units {
                found.push(Obstacle::Resources { resource: name.clone(), free });
            }
        }
    }

    fn survey(&self, View { state, .. }: View, survey: &mut Survey) {
        for request in &self.requests {
            let Some((name, resource)) = state.resources.get_index(request.resource) else { continue };
            let lacking = resource.lacking(request.units);
            if !lacking.is_clear() {
                survey.object(lacking.clone(), || Obstacle::Resources { resource: name.clone(), free: 0 });
            }
        }
    }

    fn reports_all(&self) -> bool {
        true
    }
}
