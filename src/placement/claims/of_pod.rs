//! The claims that one pod mounts, as the scheduler finds them before it looks at any node.

use std::sync::Arc;

use super::{Binding, Claims};
use crate::model::{Block, Claim, Kind, Mount, Named, StorageClass, Truth, Workload};
use crate::placement::index::Index;
use crate::source::Text;

#[derive(Default)]
pub struct PodClaims {
    /// The claims that a node has to suit.
    pub usable: Vec<usize>,
    /// What keeps the pod off every node.
    pub blocks: Vec<Block>,
}

impl Claims<'_> {
    /// Looks up the claims of one pod of a workload, after creating those that are its own.
    pub fn of_pod(&mut self, index: &Index, workload: &Workload, replica: usize) -> PodClaims {
        if workload.pod.mounts.is_empty() {
            return PodClaims::default();
        }
        let namespace = workload.namespace_or_default();
        let mut names = Vec::new();
        let mut foreign = Vec::new();
        for mount in &workload.pod.mounts {
            let name = match mount {
                Mount::Claim(name) => name.clone(),
                Mount::Template(template) => {
                    self.add_from_template(template, &namespace, workload.claim_name(template, replica))
                }
                Mount::Ephemeral(template) => {
                    let pod = workload.pod_name(replica);
                    let mut own = Claim::clone(template);
                    if !matches!(workload.kind, Kind::Pod | Kind::StatefulSet) {
                        own.known_by_volume = Some(template.name.name.clone());
                    }
                    let name = self.add_from_template(&own, &namespace, format!("{pod}-{}", template.name.name));
                    if let Some(claim) = self.find(&namespace, &name.name).map(|id| &self.states[id].claim)
                        && !claim.is_ephemeral
                    {
                        let volume = template.name.clone();
                        foreign.push(Block::ForeignClaim { claim: claim.clone(), pod: pod.into(), volume });
                        continue;
                    }
                    name
                }
            };
            names.push(name);
        }
        let mut claims = self.of_names(index, &namespace, &names);
        claims.blocks.splice(0..0, foreign);
        claims
    }

    fn add_from_template(&mut self, template: &Claim, namespace: &Text, name: String) -> Named {
        let name = Named { name: name.into(), span: template.name.span };
        self.add(Arc::new(Claim { name: name.clone(), namespace: namespace.clone(), ..template.clone() }));
        name
    }

    /// Looks up claims that are used together. A missing one is told before an unbound one, as by the scheduler.
    pub fn of_names(&self, index: &Index, namespace: &Text, names: &[Named]) -> PodClaims {
        let mut usable = Vec::new();
        let mut blocks = Vec::new();
        let mut unbound = Vec::new();
        for name in names {
            let Some(id) = self.find(namespace, &name.name) else {
                if !self.may_exist(index, namespace, name) {
                    blocks.push(Block::MissingClaim(name.clone()));
                }
                continue;
            };
            let state = &self.states[id];
            // At best, what is not listed serves the claim everywhere. At worst, there is only what is listed.
            let is_taken_as_served = state.unverified.clone().is_some_and(|why| index.accepts(None, Truth::Maybe(why)));
            if is_taken_as_served || usable.contains(&id) {
                continue;
            }
            let waits = state.claim.volume_name.is_none() && state.class.is_some_and(|class| class.waits_for_a_pod);
            match state.binding {
                Binding::Stuck if waits => unbound.push(Block::RefusedClaim(state.claim.clone())),
                Binding::Stuck => unbound.push(Block::UnboundClaim(state.claim.clone())),
                Binding::Lost => unbound.push(Block::MissingVolume(state.claim.clone())),
                Binding::Volume(_) | Binding::Provisioned | Binding::Waiting => usable.push(id),
            }
        }
        if let Some(why) = &index.unknown_volume_topology
            && !usable.is_empty()
        {
            index.assume(None, why.clone());
        }
        blocks.extend(unbound);
        PodClaims { usable, blocks }
    }

    /// Those of the claims that wait for a pod, and for which no volume is left or will be made.
    pub fn hopeless(&self, claims: &[usize]) -> Vec<Arc<Claim>> {
        let mut hopeless = Vec::new();
        for &claim in claims {
            let state = &self.states[claim];
            let will_be_made = state.class.is_some_and(StorageClass::provisions);
            if state.binding == Binding::Waiting && !will_be_made && !self.has_offer(&state.claim) {
                hopeless.push(state.claim.clone());
            }
        }
        hopeless
    }
}
