//! kube-scheduler's NodePorts plugin: no two pods on a node may bind the same host port.

use super::{Filter, Template, View};
use crate::model::HostPort;
use crate::placement::obstacle::Obstacle;
use crate::placement::survey::Survey;

struct NodePorts {
    wanted: Vec<HostPort>,
}

pub fn prepare(template: &Template) -> Option<Box<dyn Filter>> {
    if template.pod.ports.is_empty() {
        return None;
    }
    Some(Box::new(NodePorts { wanted: template.pod.ports.clone() }))
}

impl Filter for NodePorts {
    fn examine(&self, View { state, .. }: View, node: usize, found: &mut Vec<Obstacle>) {
        for (port, wanted) in self.wanted.iter().enumerate() {
            if let Some(&(_, pod_set)) = state.nodes[node].ports.iter().find(|(used, _)| used.clashes_with(wanted)) {
                found.push(Obstacle::Port { port, holder: Some(state.pod_sets[pod_set].holder) });
            }
        }
    }

    fn survey(&self, View { index, state, .. }: View, survey: &mut Survey) {
        for (port, wanted) in self.wanted.iter().enumerate() {
            let Some(same_number) = state.ports.get(&wanted.number) else { continue };
            let mut taken = index.none();
            for used in same_number {
                if used.port.clashes_with(wanted) {
                    taken.union_with(&used.nodes);
                }
            }
            survey.object(taken, || Obstacle::Port { port, holder: None });
        }
    }
}
