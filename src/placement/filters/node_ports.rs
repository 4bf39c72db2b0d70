use super::{Filter, Template, View};
use crate::model::HostPort;
use crate::placement::obstacle::Obstacle;
use crate::placement::survey::Survey;

struct NodePorts(Vec<HostPort>);

pub fn prepare(template: &Template) -> Option<Box<dyn Filter>> {
    (!template.pod.ports.is_empty()).then(|| Box::new(NodePorts(template.pod.ports.clone())) as _)
}

impl Filter for NodePorts {
    fn examine(&self, View { state, .. }: View, node: usize, found: &mut Vec<Obstacle>) {
        for (port, wanted) in self.0.iter().enumerate() {
            let taken = state.nodes[node].ports.iter().find(|(used, _)| used.clashes_with(wanted));
            found
                .extend(taken.map(|&(_, family)| Obstacle::Port { port, holder: Some(state.families[family].holder) }));
        }
    }

    fn survey(&self, View { index, state, .. }: View, survey: &mut Survey) {
        for (port, wanted) in self.0.iter().enumerate() {
            let (mut taken, kinds) = (index.none(), state.ports.get(&wanted.number).into_iter().flatten());
            kinds.filter(|(used, _)| used.clashes_with(wanted)).for_each(|(_, nodes)| taken.union_with(nodes));
            survey.object(taken, || Obstacle::Port { port, holder: None });
        }
    }
}
