//! The volumes that could have served a claim, the nearest first.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use crate::model::wording::joined;
use crate::model::{Claim, Cluster, Named, Quantity};
use crate::placement::{self, Takers};

/// How many rankings are kept. Each is as long as the list of volumes.
const MOST_KEPT: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    is_of_another_class: bool,
    faults: usize,
    pub volume: usize,
}

/// All but a claim's name that its ranking depends on.
#[derive(PartialEq, Eq, Hash)]
struct Terms {
    class: String,
    attributes_class: String,
    size: Quantity,
    access_modes: Vec<&'static str>,
    is_block: bool,
    selector: String,
}

/// The rankings for claims that no volume names.
#[derive(Default)]
struct Kept {
    /// Diagnoses share one list until a claim is bound.
    taken_by: Takers,
    rankings: HashMap<Terms, Rc<[Rank]>>,
}

pub struct VolumeRanking<'a> {
    cluster: &'a Cluster,
    /// By volume: whether no node can use it.
    are_nowhere: OnceCell<Vec<bool>>,
    /// By a claim's name: the volumes whose `claimRef` has it.
    naming: OnceCell<HashMap<&'a str, Vec<usize>>>,
    kept: RefCell<Kept>,
}

impl<'a> VolumeRanking<'a> {
    pub fn new(cluster: &'a Cluster) -> Self {
        Self { cluster, are_nowhere: OnceCell::new(), naming: OnceCell::new(), kept: RefCell::default() }
    }

    /// Those of its class come first, and then those with the fewest faults.
    pub fn of(&self, claim: &Claim, taken_by: &Takers) -> Rc<[Rank]> {
        if claim.volume_name.is_some() {
            return self.ranked(claim, taken_by);
        }
        let common = self.of_any_name(claim, taken_by);
        let Some(own) = self.naming().get(&*claim.name.name) else { return common };
        let mut ranks: Vec<_> =
            common.iter().copied().filter(|rank| own.binary_search(&rank.volume).is_err()).collect();
        for rank in own.iter().filter_map(|&volume| self.rank(claim, volume, taken_by)) {
            ranks.insert(ranks.partition_point(|other| *other < rank), rank);
        }
        ranks.into()
    }

    fn of_any_name(&self, claim: &Claim, taken_by: &Takers) -> Rc<[Rank]> {
        let terms = Terms {
            class: self.cluster.storage.class_name(claim).to_owned(),
            attributes_class: claim.terms.attributes_class_name().to_owned(),
            size: claim.terms.size.value,
            access_modes: claim.terms.access_modes.value.clone(),
            is_block: claim.terms.is_block.value,
            selector: joined(&claim.selector, ","),
        };
        let mut kept = self.kept.borrow_mut();
        if kept.rankings.len() > MOST_KEPT || !Arc::ptr_eq(&kept.taken_by, taken_by) {
            *kept = Kept { taken_by: taken_by.clone(), rankings: HashMap::default() };
        }
        let nameless = || Claim { name: Named { name: "".into(), span: None }, ..claim.clone() };
        kept.rankings.entry(terms).or_insert_with(|| self.ranked(&nameless(), taken_by)).clone()
    }

    fn naming(&self) -> &HashMap<&'a str, Vec<usize>> {
        self.naming.get_or_init(|| {
            let mut naming = HashMap::<_, Vec<_>>::default();
            for (position, volume) in self.cluster.storage.volumes.iter().enumerate() {
                if let Some(reference) = &volume.claim_ref {
                    naming.entry(&*reference.name.name).or_default().push(position);
                }
            }
            naming
        })
    }

    fn ranked(&self, claim: &Claim, taken_by: &Takers) -> Rc<[Rank]> {
        let mut ranks: Vec<_> = (0..taken_by.len()).filter_map(|volume| self.rank(claim, volume, taken_by)).collect();
        ranks.sort_unstable();
        ranks.into()
    }

    /// None if the volume was never a candidate.
    fn rank(&self, claim: &Claim, position: usize, taken_by: &Takers) -> Option<Rank> {
        let storage = &self.cluster.storage;
        let (volume, holder) = (&storage.volumes[position], taken_by.get(position)?);
        if claim.volume_name.as_ref().is_some_and(|wanted| wanted.name != volume.name.name) {
            return None;
        }
        let class = storage.class_name(claim);
        let is_free = volume.claim_ref.is_none() && holder.is_none();
        let is_of_another_class = volume.class() != class;
        if claim.volume_name.is_none() && is_of_another_class && !is_free && !volume.is_reserved_for(claim) {
            return None;
        }
        let is_taken = volume.claim_ref.is_none() && holder.is_some();
        let others = volume.mismatches(claim, class).count() + usize::from(is_taken);
        let faults = others + usize::from(self.is_reach_a_fault(position, others));
        Some(Rank { is_of_another_class, faults, volume: position })
    }

    /// Where a volume can be used matters if that is nowhere, or if nothing else is wrong with it.
    pub fn is_reach_a_fault(&self, volume: usize, other_faults: usize) -> bool {
        !self.cluster.nodes.is_empty()
            && !self.cluster.storage.volumes[volume].node_affinity.is_empty()
            && (other_faults == 0 || self.is_nowhere(volume))
    }

    pub fn is_nowhere(&self, volume: usize) -> bool {
        self.are_nowhere.get_or_init(|| placement::volumes_without_a_node(self.cluster))[volume]
    }
}
