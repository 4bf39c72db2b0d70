use super::{Filter, Subject, View};
use crate::model::{HostPort, Named};
use crate::placement::obstacle::Obstacle;
use crate::placement::survey::Survey;
use crate::source::Text;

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

    fn survey(&self, View { index, state, .. }: View, survey: &mut Survey) {
        for (port, wanted) in self.0.iter().enumerate() {
            let (mut taken, kinds) = (index.none(), state.ports.get(&wanted.number).into_iter().flatten());
            kinds.filter(|(used, _)| used.clashes_with(wanted)).for_each(|(_, nodes)| taken.union_with(nodes));
            survey.object(taken, || Obstacle::Port { port, holder: Named { name: Text::default(), span: None } });
        }
    }
}
