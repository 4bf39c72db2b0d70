use super::{Filter, Subject, View};
use crate::model::HostPort;
use crate::placement::obstacle::Obstacle;

struct NodePorts(Vec<HostPort>);

pub fn prepare(subject: &Subject) -> Option<Box<dyn Filter>> {
    (!subject.pod.ports.is_empty()).then(|| Box::new(NodePorts(subject.pod.ports.clone())) as _)
}

impl Filter for NodePorts {
    fn examine(&self, View { state, .. }: View, node: usize, found: &mut Vec<Obstacle>) {
        for (port, wanted) in self.0.iter().enumerate() {
            let taken = state.nodes[node].ports.iter().find(|(used, _)| used.clashes_with(wanted));
            found
                .extend(taken.map(|&(_, family)| Obstacle::Port { port, holder: state.families[family].name.clone() }));
        }
    }
}
