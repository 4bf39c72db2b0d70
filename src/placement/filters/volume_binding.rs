use super::{Filter, View};
use crate::model::{ALWAYS, Claim, NodeTerm, StorageClass, Truth};
use crate::placement::claims::Binding;
use crate::placement::obstacle::Obstacle;

pub struct VolumeBinding;

impl Filter for VolumeBinding {
    fn examine(&self, view: View, node: usize, found: &mut Vec<Obstacle>) {
        for held in view.claims.iter().map(|&claim| &view.state.claims.states[claim]) {
            let (volume, is_in_reach) = match (held.binding, held.class) {
                (Binding::Volume(volume), _) => (Some(volume), view.index.reach(volume).contains(node)),
                (Binding::Provisioned, Some(class)) => (None, is_allowed(view, class, node)),
                _ => continue,
            };
            found.extend((!is_in_reach).then(|| Obstacle::VolumeElsewhere { claim: held.claim.clone(), volume }));
        }
        found.extend(bindings(view, node).into_iter().filter_map(|(_, binding)| binding.err()));
    }

    fn reports_all(&self) -> bool {
        true
    }
}

/// What each waiting claim would get on the node: the smallest claim first, the smallest volume, and no second thoughts.
pub fn bindings(view: View, node: usize) -> Vec<(usize, Result<Binding, Obstacle>)> {
    let claims = &view.state.claims;
    let mut waiting: Vec<_> =
        view.claims.iter().copied().filter(|&claim| claims.states[claim].binding == Binding::Waiting).collect();
    waiting.sort_by_key(|&claim| claims.states[claim].claim.terms.size.value);
    let mut chosen = Vec::new();
    let bind = |id: usize| {
        let (claim, class) = (&claims.states[id].claim, claims.states[id].class);
        let storage = &view.index.cluster.storage;
        let is_free = |volume: &usize| claims.taken_by[*volume].is_none() && !chosen.contains(volume);
        let offers = view.index.volumes_at(node).filter(is_free).map(|volume| (volume, &storage.volumes[volume]));
        let offers = offers.filter(|(_, volume)| volume.suits(claim, storage.class_name(claim)));
        let smallest =
            offers.min_by_key(|(_, volume)| (volume.terms.size.value, &volume.name.name)).map(|(index, _)| index);
        chosen.extend(smallest);
        let binding = match (
            smallest,
            class.filter(|class| class.provisions() && !class.refuses(claim) && is_allowed(view, class, node)),
        ) {
            (Some(volume), _) => Ok(Binding::Volume(volume)),
            (None, Some(class)) if has_capacity(view, class, claim, node) => Ok(Binding::Provisioned),
            (None, Some(_)) => Err(Obstacle::NoStorageCapacity(claim.clone())),
            (None, None) => Err(Obstacle::NoVolume(claim.clone())),
        };
        (id, binding)
    };
    waiting.into_iter().map(bind).collect()
}

fn is_allowed(View { index, .. }: View, class: &StorageClass, node: usize) -> bool {
    index.accepts(Some(node), NodeTerm::any_matches(&class.allowed_topologies, &index.cluster.nodes[node], &ALWAYS))
}

fn has_capacity(View { index, .. }: View, class: &StorageClass, claim: &Claim, node: usize) -> bool {
    let offers = index
        .cluster
        .storage
        .capacities
        .iter()
        .filter(|offer| offer.class == class.name.name && offer.largest_volume >= claim.terms.size.value);
    let reaches = |requirements: &Vec<_>| {
        Truth::all(requirements.iter().map(|requirement| index.cluster.nodes[node].meets(requirement, &ALWAYS)))
    };
    !class.publishes_capacity
        || index.accepts(Some(node), Truth::any(offers.filter_map(|offer| offer.nodes.as_ref()).map(reaches)))
}
