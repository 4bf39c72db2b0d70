//! kube-scheduler's VolumeZone plugin: a node must be in the zone and region that a bound volume is labelled with.

use std::rc::Rc;

use super::{Filter, View};
use crate::model::keys::ZONE;
use crate::model::{Labels, Node, Truth, value_of};
use crate::placement::claims::Binding;
use crate::placement::index::NodeSet;
use crate::placement::obstacle::Obstacle;
use crate::placement::survey::Survey;

const BETA_ZONE: &str = "failure-domain.beta.kubernetes.io/zone";
const BETA_REGION: &str = "failure-domain.beta.kubernetes.io/region";
const REGION: &str = "topology.kubernetes.io/region";
const KEYS: [&str; 4] = [BETA_ZONE, ZONE, BETA_REGION, REGION];

pub struct VolumeZone;

impl Filter for VolumeZone {
    fn examine(&self, view: View, node: usize, found: &mut Vec<Obstacle>) {
        for (volume, nodes) in zonal_volumes(view) {
            if !nodes.contains(node) {
                found.push(Obstacle::VolumeZone { volume });
            }
        }
    }

    fn survey(&self, view: View, survey: &mut Survey) {
        for (volume, nodes) in zonal_volumes(view) {
            survey.allow_only(&nodes, || Obstacle::VolumeZone { volume });
        }
    }
}

/// The pod's bound volumes that have a zone or a region, each with the nodes that are in it.
fn zonal_volumes(View { index, state, claims }: View) -> impl Iterator<Item = (usize, Rc<NodeSet>)> {
    claims.iter().filter_map(move |&claim| {
        let Binding::Volume(volume) = state.claims.states[claim].binding else { return None };
        let labels = &index.cluster.storage.volumes[volume].labels;
        let place = KEYS.map(|key| value_of(labels, key));
        if place.iter().all(Option::is_none) {
            return None;
        }
        let nodes = index.cached(format!("is in {place:?}"), || {
            index.filtered(|position, node| index.accepts(Some(position), is_within(node, labels)))
        });
        Some((volume, nodes))
    })
}

fn is_within(node: &Node, volume_labels: &Labels) -> Truth {
    Truth::all(KEYS.into_iter().map(|key| match value_of(volume_labels, key) {
        Some(values) => has_one_of(node, key, values),
        None => Truth::Yes,
    }))
}

/// Whether the node's value for the key is among a volume's `values`, which are joined by `__`.
fn has_one_of(node: &Node, key: &str, values: &str) -> Truth {
    let label = |key: &str| node.final_labels().find(|label| *label.key == *key);
    if let Some(label) = label(key).or_else(|| label(current_key(key))) {
        return label.value.judged(|value| values.split("__").any(|listed| listed.trim() == value));
    }
    if let Some(why) = &node.more_labels {
        return Truth::Maybe(why.clone());
    }
    // A node with no such label at all is taken to be in a cluster of one zone.
    KEYS.iter().all(|key| label(key).is_none()).into()
}

fn current_key(key: &str) -> &str {
    match key {
        BETA_ZONE => ZONE,
        BETA_REGION => REGION,
        _ => key,
    }
}
