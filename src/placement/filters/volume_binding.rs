use std::rc::Rc;

use super::{Filter, View};
use crate::model::{ALWAYS, Claim, NodeTerm, StorageClass};
use crate::placement::claims::{Binding, ClaimState};
use crate::placement::index::{Index, NodeSet};
use crate::placement::obstacle::Obstacle;
use crate::placement::survey::Survey;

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

    fn survey(&self, view: View, survey: &mut Survey) {
        let (index, claims) = (view.index, &view.state.claims);
        let held = || view.claims.iter().map(|&claim| &claims.states[claim]);
        let waiting = Vec::from_iter(held().filter(|held| held.binding == Binding::Waiting));
        let served = Vec::from_iter(waiting.iter().map(|held| claims.free_volumes.serving(&held.claim)));
        // Where claims choose among a node's volumes, it takes a look at that node.
        let mut contested = index.none();
        if waiting.len() > 1 || waiting.iter().any(|held| !held.claim.selector.is_empty()) {
            served.iter().for_each(|nodes| contested.union_with(nodes));
        }
        survey.examine_each(self, view, contested.ones());
        let mut allow_only = |mut nodes: NodeSet, obstacle: Obstacle| {
            nodes.union_with(&contested);
            survey.allow_only(&nodes, || obstacle);
        };
        let allowed = |class: &StorageClass| index.matching_any(&class.allowed_topologies, &ALWAYS);
        for held in held() {
            let (volume, reach) = match (held.binding, held.class) {
                (Binding::Volume(volume), _) => (Some(volume), index.reach(volume).clone()),
                (Binding::Provisioned, Some(class)) => (None, allowed(class)),
                _ => continue,
            };
            allow_only(reach, Obstacle::VolumeElsewhere { claim: held.claim.clone(), volume });
        }
        for (held, mut served) in waiting.into_iter().zip(served) {
            if let Some(class) = maker(held) {
                let allowed = allowed(class);
                if let Some(roomy) = with_capacity(index, class, &held.claim) {
                    let mut unaffected = allowed.clone();
                    unaffected.toggle_range(..);
                    unaffected.union_with(&roomy);
                    unaffected.union_with(&served);
                    allow_only(unaffected, Obstacle::NoStorageCapacity(held.claim.clone()));
                }
                served.union_with(&allowed);
            }
            allow_only(served, Obstacle::NoVolume(held.claim.clone()));
        }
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
        let claim = &claims.states[id].claim;
        let smallest = claims.free_volumes.smallest_at(node, claim, &chosen);
        chosen.extend(smallest);
        let has_capacity = |class| with_capacity(view.index, class, claim).is_none_or(|nodes| nodes.contains(node));
        let binding = match (smallest, maker(&claims.states[id]).filter(|class| is_allowed(view, class, node))) {
            (Some(volume), _) => Ok(Binding::Volume(volume)),
            (None, Some(class)) if has_capacity(class) => Ok(Binding::Provisioned),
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

/// The claim's class, if that would make a volume for it.
fn maker<'a>(held: &ClaimState<'a>) -> Option<&'a StorageClass> {
    held.class.filter(|class| class.provisions() && !class.refuses(&held.claim))
}

/// The nodes on which the class has room for the claim, if its driver says.
fn with_capacity(index: &Index, class: &StorageClass, claim: &Claim) -> Option<Rc<NodeSet>> {
    let (name, size) = (&class.name.name, claim.terms.size.value);
    let nodes = || {
        let (mut nodes, offers) = (index.none(), index.cluster.storage.capacities.iter());
        let offers = offers.filter(|offer| offer.class == *name && offer.largest_volume >= size);
        offers.filter_map(|offer| offer.nodes.as_ref()).for_each(|reach| nodes |= index.meeting_all(reach, &ALWAYS));
        nodes
    };
    class.publishes_capacity.then(|| index.remembered(format!("has room for {size:?} of {name}"), nodes))
}
