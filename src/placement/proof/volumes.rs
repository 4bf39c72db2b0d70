//! More claims than the volumes that could serve them.

use std::sync::Arc;

use foldhash::HashSet;

use super::bounds::Usable;
use super::{Proof, Prover};
use crate::model::{Block, Claim, Mount, Phase, StorageClass};
use crate::placement::obstacle::Obstacle;

impl Prover<'_> {
    /// A claim got no volume in the first order. If every volume that it could use is taken, and so is every one that
    /// those takers could move to, no other matching does better.
    pub(super) fn lack_of_volumes(&mut self, position: usize, usable: &mut Usable) -> Option<Arc<Proof>> {
        let storage = &self.index.cluster.storage;
        let diagnosis = self.first[position].diagnosis.as_ref()?;
        let unbound = diagnosis.blocks.iter().filter_map(|block| match block {
            Block::UnboundClaim(claim) => Some(claim),
            _ => None,
        });
        let unserved = diagnosis.obstacles().filter_map(|obstacle| match obstacle {
            Obstacle::NoVolume(claim) => Some(claim),
            _ => None,
        });
        let claim = unbound.chain(&diagnosis.hopeless_claims).chain(unserved).next()?;
        if storage.class_of(claim).is_some_and(StorageClass::provisions) {
            return None;
        }

        let class = storage.class_name(claim);
        let mut waiting = vec![claim];
        let mut templates = HashSet::default();
        let mut reached = HashSet::default();
        while let Some(claim) = waiting.pop() {
            let user = self.workload_with_the_template_of(claim);
            // The claims of one template can all use the same volumes.
            if user.is_some() && !templates.insert((user, claim.name.span)) {
                continue;
            }
            let nodes = user.map(|user| self.usable(user, usable));
            for (number, volume) in storage.volumes.iter().enumerate() {
                let is_in_reach =
                    nodes.as_ref().is_none_or(|nodes| !self.index.volume_topology(number).is_disjoint(nodes));
                let is_for_it = volume.claim_ref.is_none() || volume.is_reserved_for(claim);
                if is_for_it
                    && volume.phase != Phase::Spent
                    && volume.suits(claim, class)
                    && is_in_reach
                    && reached.insert(number)
                {
                    waiting.push(diagnosis.taken_by.get(number)?.as_ref()?);
                }
            }
        }
        Some(Arc::new(Proof::Volumes { class: class.into(), count: reached.len() }))
    }

    /// None if it is a listed claim, or if several workloads have its template.
    fn workload_with_the_template_of(&self, claim: &Claim) -> Option<usize> {
        let span = claim.name.span?;
        let is_its_template = |mount: &Mount| matches!(mount, Mount::Template(template) | Mount::Ephemeral(template) if template.name.span == Some(span));
        let workloads = self.index.workloads;
        let mut users =
            (0..workloads.len()).filter(|&position| workloads[position].pod.mounts.iter().any(is_its_template));
        users.next().filter(|&user| users.next().is_none() && !self.pending[user].is_empty())
    }
}
