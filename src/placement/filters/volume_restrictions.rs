use std::sync::Arc;

use super::{Filter, Template, View};
use crate::model::{Claim, Disk};
use crate::placement::obstacle::Obstacle;
use crate::placement::survey::Survey;

struct VolumeRestrictions(Vec<Disk>);

pub fn prepare(Template { pod, .. }: &Template) -> Option<Box<dyn Filter>> {
    (!pod.disks.is_empty() || !pod.mounts.is_empty()).then(|| Box::new(VolumeRestrictions(pod.disks.clone())) as _)
}

impl Filter for VolumeRestrictions {
    fn examine(&self, view: View, node: usize, found: &mut Vec<Obstacle>) {
        for (disk, wanted) in self.0.iter().enumerate() {
            let clashes = |used: &Disk| used.id.name == wanted.id.name && !(used.is_read_only && wanted.is_read_only);
            found.extend(view.state.nodes[node].disks.iter().any(clashes).then_some(Obstacle::Disk { disk }));
        }
        found.extend(in_use(view).map(|claim| Obstacle::ClaimInUse(claim.clone())));
    }

    fn survey(&self, view: View, survey: &mut Survey) {
        let mut others = view.index.all();
        let sharing = self.0.iter().filter_map(|disk| view.state.disks.get(&disk.id.name)).flatten().copied();
        survey.examine_each(self, view, sharing.clone());
        sharing.for_each(|node| others.remove(node));
        in_use(view).for_each(|claim| survey.object(others.clone(), || Obstacle::ClaimInUse(claim.clone())));
    }
}

/// The claims that only one pod may use, and that one does.
fn in_use<'a>(View { state, claims, .. }: View<'a>) -> impl Iterator<Item = &'a Arc<Claim>> {
    let used = claims.iter().map(|&claim| &state.claims.states[claim]).filter(|held| held.users > 0);
    used.map(|held| &held.claim).filter(|claim| claim.terms.access_modes.value.contains(&"ReadWriteOncePod"))
}
