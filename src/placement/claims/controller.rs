//! What the persistent volume controller does with a new claim, before any pod uses it.

use super::{Binding, Claims};
use crate::model::{Claim, Named, StorageClass};

impl Claims<'_> {
    pub(super) fn first_binding(&self, claim: &Claim, class: Option<&StorageClass>) -> Binding {
        if let Some(wanted) = &claim.volume_name {
            return self.binding_by_name(claim, wanted);
        }
        let waits = class.is_some_and(|class| class.waits_for_a_pod);
        // A volume that names the claim binds at once, even if the class waits.
        let reserved = self.reserved_for(claim).into_iter();
        let best = if waits {
            self.best_of(reserved, claim)
        } else {
            self.best_of(reserved.chain(self.free_volumes.offers(claim)), claim)
        };
        if let Some(volume) = best {
            Binding::Volume(volume)
        } else if class.is_some_and(|class| class.refuses(claim)) && !self.has_offer(claim) {
            Binding::Stuck
        } else if waits {
            Binding::Waiting
        } else if class.is_some_and(StorageClass::provisions) {
            Binding::Provisioned
        } else {
            Binding::Stuck
        }
    }

    /// The binding of a claim that has a `volumeName`.
    fn binding_by_name(&self, claim: &Claim, wanted: &Named) -> Binding {
        let Some(&position) = self.volumes_by_name.get(&*wanted.name) else {
            return if claim.is_bound { Binding::Lost } else { Binding::Stuck };
        };
        let volume = &self.storage.volumes[position];
        let is_usable = claim.is_bound || volume.is_reserved_for(claim) || self.is_free_and_suits(position, claim);
        if is_usable { Binding::Volume(position) } else { Binding::Stuck }
    }

    /// Prefers the fewest access modes, then a volume that names the claim, then the smallest. Ties go by name.
    fn best_of(&self, volumes: impl Iterator<Item = usize>, claim: &Claim) -> Option<usize> {
        volumes.min_by_key(|&volume| {
            let volume = &self.storage.volumes[volume];
            let terms = &volume.terms;
            (terms.access_modes.value.len(), !volume.is_reserved_for(claim), terms.size.value, &volume.name.name)
        })
    }

    /// The free volumes that name the claim, and suit it.
    fn reserved_for(&self, claim: &Claim) -> Vec<usize> {
        let Some(volumes) = self.reserved.get(&(&claim.namespace, &claim.name.name)) else { return Vec::new() };
        volumes.iter().copied().filter(|&volume| self.is_free_and_suits(volume, claim)).collect()
    }

    fn is_free_and_suits(&self, volume: usize, claim: &Claim) -> bool {
        self.taken_by[volume].is_none() && self.storage.volumes[volume].suits(claim, self.storage.class_name(claim))
    }

    /// Whether a free volume suits the claim, wherever it is used.
    pub(super) fn has_offer(&self, claim: &Claim) -> bool {
        self.free_volumes.offers(claim).next().is_some() || !self.reserved_for(claim).is_empty()
    }
}
