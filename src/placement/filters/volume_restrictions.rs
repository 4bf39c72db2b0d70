//! kube-scheduler's VolumeRestrictions plugin: inline disks that cannot be shared, and ReadWriteOncePod claims.

use std::sync::Arc;

use super::{Filter, Template, View};
use crate::model::{Claim, Disk};
use crate::placement::obstacle::Obstacle;
use crate::placement::survey::Survey;

struct VolumeRestrictions {
    disks: Vec<Disk>,
}

pub fn prepare(Template { pod, .. }: &Template) -> Option<Box<dyn Filter>> {
    if pod.disks.is_empty() && pod.mounts.is_empty() {
        return None;
    }
    Some(Box::new(VolumeRestrictions { disks: pod.disks.clone() }))
}

impl Filter for VolumeRestrictions {
    fn examine(&self, view: View, node: usize, found: &mut Vec<Obstacle>) {
        for (disk, wanted) in self.disks.iter().enumerate() {
            if view.state.nodes[node].disks.iter().any(|used| clash(used, wanted)) {
                found.push(Obstacle::Disk { disk });
            }
        }
        for claim in claims_in_use(view) {
            found.push(Obstacle::ClaimInUse(claim.clone()));
        }
    }

    fn survey(&self, view: View, survey: &mut Survey) {
        // Only a node that has one of the disks already needs a look of its own.
        let with_a_disk = self.disks.iter().filter_map(|disk| view.state.disks.get(&disk.id.name)).flatten().copied();
        survey.examine_each(self, view, with_a_disk.clone());
        let mut others = view.index.all();
        for node in with_a_disk {
            others.remove(node);
        }
        for claim in claims_in_use(view) {
            survey.object(others.clone(), || Obstacle::ClaimInUse(claim.clone()));
        }
    }
}

fn clash(one: &Disk, other: &Disk) -> bool {
    // A snapshot from an earlier nodefit has no monitors.
    let is_in_one_store = one.monitors.is_empty()
        || other.monitors.is_empty()
        || one.monitors.iter().any(|monitor| other.monitors.contains(monitor));
    one.id.name == other.id.name && is_in_one_store && !(one.is_read_only && other.is_read_only)
}

/// The pod's claims that only one pod may use, and that one does.
fn claims_in_use<'a>(View { state, claims, .. }: View<'a>) -> impl Iterator<Item = &'a Arc<Claim>> {
    let used = claims.iter().map(|&claim| &state.claims.states[claim]).filter(|state| state.users > 0);
    used.map(|state| &state.claim).filter(|claim| claim.terms.access_modes.value.contains(&"ReadWriteOncePod"))
}
