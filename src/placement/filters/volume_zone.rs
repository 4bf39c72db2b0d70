use std::rc::Rc;

use super::{Filter, View};
use crate::model::{Labels, Node, Truth, value_of};
use crate::placement::claims::Binding;
use crate::placement::index::NodeSet;
use crate::placement::obstacle::Obstacle;
use crate::placement::survey::Survey;

/// Each old key, with today's.
const KEYS: [[&str; 2]; 2] = [
    ["failure-domain.beta.kubernetes.io/zone", "topology.kubernetes.io/zone"],
    ["failure-domain.beta.kubernetes.io/region", "topology.kubernetes.io/region"],
];

pub struct VolumeZone;

impl Filter for VolumeZone {
    fn examine(&self, view: View, node: usize, found: &mut Vec<Obstacle>) {
        let elsewhere = zoned(view).filter(|(_, nodes)| !nodes.contains(node));
        found.extend(elsewhere.map(|(volume, _)| Obstacle::VolumeZone { volume }));
    }

    fn survey(&self, view: View, survey: &mut Survey) {
        zoned(view).for_each(|(volume, nodes)| survey.allow_only(&nodes, || Obstacle::VolumeZone { volume }));
    }
}

/// The pod's bound volumes that have a zone or a region, each with the nodes that are in it.
fn zoned(View { index, state, claims }: View) -> impl Iterator<Item = (usize, Rc<NodeSet>)> {
    claims.iter().filter_map(move |&claim| {
        let Binding::Volume(volume) = state.claims.states[claim].binding else { return None };
        let labels = &index.cluster.storage.volumes[volume].labels;
        let place = KEYS.map(|keys| keys.map(|key| value_of(labels, key)));
        let nodes = || index.filtered(|position, node| index.accepts(Some(position), is_within(node, labels)));
        (place != [[None; 2]; 2]).then(|| (volume, index.remembered(format!("is in {place:?}"), nodes)))
    })
}

fn is_within(node: &Node, volume: &Labels) -> Truth {
    let label = |key: &str| node.final_labels().find(|label| *label.key == *key);
    let agrees = |(key, current): (&str, &str)| {
        let Some(values) = value_of(volume, key) else { return Truth::Yes };
        match (label(key).or_else(|| label(current)), &node.more_labels) {
            (Some(label), _) => label.value.judged(|value| values.split("__").any(|listed| listed.trim() == value)),
            (None, Some(why)) => Truth::Maybe(why.clone()),
            // A node with no such label at all is taken to be in a cluster of one zone.
            (None, None) => KEYS.as_flattened().iter().all(|key| label(key).is_none()).into(),
        }
    };
    Truth::all(KEYS.into_iter().flat_map(|[old, new]| [(old, new), (new, new)]).map(agrees))
}
