use super::{Filter, View};
use crate::model::{Truth, value_of};
use crate::placement::claims::Binding;
use crate::placement::obstacle::Obstacle;

/// Each old key, with today's.
const KEYS: [[&str; 2]; 2] = [
    ["failure-domain.beta.kubernetes.io/zone", "topology.kubernetes.io/zone"],
    ["failure-domain.beta.kubernetes.io/region", "topology.kubernetes.io/region"],
];

pub struct VolumeZone;

impl Filter for VolumeZone {
    fn examine(&self, View { index, state, claims }: View, node: usize, found: &mut Vec<Obstacle>) {
        let own = &index.cluster.nodes[node];
        let label = |key: &str| own.final_labels().find(|label| *label.key == *key);
        for &claim in claims {
            let Binding::Volume(volume) = state.claims.states[claim].binding else { continue };
            let labels = &index.cluster.storage.volumes[volume].labels;
            let is_within = |(key, current): (&str, &str)| {
                let Some(values) = value_of(labels, key) else { return Truth::Yes };
                match (label(key).or_else(|| label(current)), &own.open) {
                    (Some(label), _) => {
                        label.value.judged(|value| values.split("__").any(|listed| listed.trim() == value))
                    }
                    (None, Some(why)) => Truth::Maybe(why.clone()),
                    // A node with no such label at all is taken to be in a cluster of one zone.
                    (None, None) => KEYS.as_flattened().iter().all(|key| label(key).is_none()).into(),
                }
            };
            let answer = Truth::all(KEYS.into_iter().flat_map(|[old, new]| [(old, new), (new, new)]).map(is_within));
            found.extend((!index.accepts(Some(node), answer)).then_some(Obstacle::VolumeZone { volume }));
        }
    }
}
