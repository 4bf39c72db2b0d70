use super::{Filter, Subject, View};
use crate::model::Disk;
use crate::placement::obstacle::Obstacle;

struct VolumeRestrictions(Vec<Disk>);

pub fn prepare(Subject { pod, .. }: &Subject) -> Option<Box<dyn Filter>> {
    (!pod.disks.is_empty() || !pod.mounts.is_empty()).then(|| Box::new(VolumeRestrictions(pod.disks.clone())) as _)
}

impl Filter for VolumeRestrictions {
    fn examine(&self, View { state, claims, .. }: View, node: usize, found: &mut Vec<Obstacle>) {
        for (disk, wanted) in self.0.iter().enumerate() {
            let clashes = |used: &Disk| used.id.name == wanted.id.name && !(used.is_read_only && wanted.is_read_only);
            found.extend(state.nodes[node].disks.iter().any(clashes).then_some(Obstacle::Disk { disk }));
        }
        for held in claims.iter().map(|&claim| &state.claims.states[claim]).filter(|held| held.users > 0) {
            let is_exclusive = held.claim.terms.access_modes.value.contains(&"ReadWriteOncePod");
            found.extend(is_exclusive.then(|| Obstacle::ClaimInUse(held.claim.clone())));
        }
    }
}
