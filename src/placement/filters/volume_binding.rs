//! kube-scheduler's VolumeBinding plugin: a node must suit the pod's bound volumes, and have one for each waiting claim.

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
        for state in claim_states(view) {
            let (volume, is_usable) = match (state.binding, state.class) {
                (Binding::Volume(volume), _) => (Some(volume), view.index.volume_topology(volume).contains(node)),
                (Binding::Provisioned, Some(class)) => (None, is_allowed(view.index, class, node)),
                _ => continue,
            };
            if !is_usable {
                found.push(Obstacle::VolumeElsewhere { claim: state.claim.clone(), volume });
            }
        }
        for (_, binding) in bindings(view, node) {
            if let Err(obstacle) = binding {
                found.push(obstacle);
            }
        }
    }

    fn survey(&self, view: View, survey: &mut Survey) {
        let mut waiting = Vec::new();
        for state in claim_states(view) {
            if state.binding == Binding::Waiting {
                waiting.push(WaitingClaim { state, served: view.state.claims.free_volumes.serving(&state.claim) });
            }
        }
        // Where claims compete for a node's volumes, or choose them by label, that node is examined on its own.
        let mut examined = view.index.none();
        if waiting.len() > 1 || waiting.iter().any(|claim| !claim.state.claim.selector.is_empty()) {
            for claim in &waiting {
                examined.union_with(&claim.served);
            }
        }
        if waiting.iter().any(|claim| claim.state.claim.selected_node.is_some()) {
            examined = view.index.all();
        }
        survey.examine_each(self, view, examined.ones());
        survey_bound_claims(view, &examined, survey);
        for claim in waiting {
            survey_waiting_claim(view.index, claim, &examined, survey);
        }
    }

    fn reports_all(&self) -> bool {
        true
    }
}

struct WaitingClaim<'a> {
    state: &'a ClaimState<'a>,
    /// The nodes that can use a free volume which suits it.
    served: NodeSet,
}

fn claim_states<'a>(view: View<'a>) -> impl Iterator<Item = &'a ClaimState<'a>> {
    view.claims.iter().map(move |&claim| &view.state.claims.states[claim])
}

/// The survey has all that there is to say of the `examined` nodes already.
fn survey_bound_claims(view: View, examined: &NodeSet, survey: &mut Survey) {
    for state in claim_states(view) {
        let (volume, mut usable) = match (state.binding, state.class) {
            (Binding::Volume(volume), _) => (Some(volume), view.index.volume_topology(volume).clone()),
            (Binding::Provisioned, Some(class)) => (None, allowed_nodes(view.index, class)),
            _ => continue,
        };
        usable.union_with(examined);
        survey.allow_only(&usable, || Obstacle::VolumeElsewhere { claim: state.claim.clone(), volume });
    }
}

fn survey_waiting_claim(index: &Index, waiting: WaitingClaim, examined: &NodeSet, survey: &mut Survey) {
    let claim = &waiting.state.claim;
    let mut passing = waiting.served;
    passing.union_with(examined);
    if let Some(class) = provisioning_class(waiting.state) {
        let allowed = allowed_nodes(index, class);
        if let Some(with_capacity) = nodes_with_capacity(index, class, claim) {
            let mut lacking = allowed.clone();
            lacking.difference_with(&with_capacity);
            lacking.difference_with(&passing);
            survey.object(lacking, || Obstacle::NoStorageCapacity(claim.clone()));
        }
        passing.union_with(&allowed);
    }
    survey.allow_only(&passing, || Obstacle::NoVolume(claim.clone()));
}

/// What each waiting claim would get on the node. As in the scheduler, the smallest claim goes first and takes the
/// smallest volume, with no backtracking.
pub fn bindings(view: View, node: usize) -> Vec<(usize, Result<Binding, Obstacle>)> {
    let claims = &view.state.claims;
    let mut waiting: Vec<_> =
        view.claims.iter().copied().filter(|&claim| claims.states[claim].binding == Binding::Waiting).collect();
    waiting.sort_by_key(|&claim| claims.states[claim].claim.terms.size.value);
    let mut chosen = Vec::new();
    let mut bindings = Vec::with_capacity(waiting.len());
    for id in waiting {
        let claim = &claims.states[id].claim;
        let class = provisioning_class(&claims.states[id]).filter(|class| is_allowed(view.index, class, node));
        // A claim with a selected node is being provisioned there, and is matched with no volume that exists.
        let selected = claim.selected_node.as_ref();
        let binding = if selected.is_some_and(|selected| *selected.name != *view.index.cluster.nodes[node].name) {
            Err(Obstacle::NoVolume(claim.clone()))
        } else if selected.is_none()
            && let Some(volume) = claims.free_volumes.smallest_at(node, claim, &chosen)
        {
            chosen.push(volume);
            Ok(Binding::Volume(volume))
        } else if let Some(class) = class {
            match nodes_with_capacity(view.index, class, claim) {
                Some(nodes) if !nodes.contains(node) => Err(Obstacle::NoStorageCapacity(claim.clone())),
                _ => Ok(Binding::Provisioned),
            }
        } else {
            Err(Obstacle::NoVolume(claim.clone()))
        };
        bindings.push((id, binding));
    }
    bindings
}

/// Whether the node is in the class's `allowedTopologies`.
fn is_allowed(index: &Index, class: &StorageClass, node: usize) -> bool {
    index.accepts(Some(node), NodeTerm::any_matches(&class.allowed_topologies, &index.cluster.nodes[node], &ALWAYS))
}

fn allowed_nodes(index: &Index, class: &StorageClass) -> NodeSet {
    index.matching_any(&class.allowed_topologies, &ALWAYS)
}

/// The claim's class, if that would make a volume for it.
fn provisioning_class<'a>(state: &ClaimState<'a>) -> Option<&'a StorageClass> {
    state.class.filter(|class| class.provisions() && !class.refuses(&state.claim))
}

/// The nodes on which the class has capacity for the claim. None if its driver does not say.
fn nodes_with_capacity(index: &Index, class: &StorageClass, claim: &Claim) -> Option<Rc<NodeSet>> {
    if !class.publishes_capacity {
        return None;
    }
    let name = &class.name.name;
    let size = claim.terms.size.value;
    Some(index.cached(format!("has room for {size:?} of {name}"), || {
        let mut nodes = index.none();
        for capacity in &index.cluster.storage.capacities {
            if capacity.class == *name
                && capacity.largest_volume >= size
                && let Some(topology) = &capacity.nodes
            {
                nodes |= index.meeting_all(topology, &ALWAYS);
            }
        }
        nodes
    }))
}
