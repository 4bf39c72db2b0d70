//! Claims and their volumes, as the persistent volume controller and the scheduler bind them.

use std::cell::OnceCell;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::free_volumes::FreeVolumes;
use super::index::Index;
use super::state::note;
use crate::model::{Block, Claim, Mount, Named, Storage, StorageClass, Truth, Workload};
use crate::source::{Text, Unknown};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Volume(usize),
    /// To a volume that its class has made.
    Provisioned,
    /// Until a pod that uses it is scheduled.
    Waiting,
    /// It should bind at once, and cannot.
    Stuck,
    /// To a volume that is not listed.
    Lost,
}

pub struct ClaimState<'a> {
    pub claim: Arc<Claim>,
    pub class: Option<&'a StorageClass>,
    pub binding: Binding,
    /// Why something that is not listed may serve it.
    unverified: Option<Arc<Unknown>>,
    pub users: usize,
}

/// A change, with what it replaced.
enum Change {
    Claim,
    User(usize),
    Binding(usize, Binding),
    Taker(usize, Option<usize>),
}

/// By volume: the claim that has taken it.
pub type Takers = Arc<[Option<Arc<Claim>>]>;

pub struct Claims<'a> {
    storage: &'a Storage,
    is_complete: bool,
    pub states: Vec<ClaimState<'a>>,
    by_name: HashMap<(Text, Text), usize>,
    /// The namespace and name of each claim that is listed, whether or not it has been applied yet.
    listed: HashSet<(&'a str, &'a str)>,
    volumes_by_name: HashMap<&'a str, usize>,
    /// By the namespace and name of a claim: the volumes that name it.
    reserved: HashMap<(&'a str, &'a str), Vec<usize>>,
    classes_with_volumes: HashSet<&'a str>,
    pub free_volumes: FreeVolumes<'a>,
    /// By volume: the index of its claim.
    taken_by: Vec<Option<usize>>,
    /// Shared by the diagnoses that are made until a volume is next taken.
    takers: OnceCell<Takers>,
    trial: Option<Vec<Change>>,
}

const LIST_STORAGE: &str =
    "add the output of `kubectl get sc,pv,pvc -A -o yaml`, or pass --complete if there is no more";

impl<'a> Claims<'a> {
    pub fn new(index: &'a Index<'a>) -> Self {
        let storage = &index.cluster.storage;
        let volumes = || storage.volumes.iter().enumerate();
        let mut reserved = HashMap::<_, Vec<_>>::default();
        for (volume, claim) in volumes().filter_map(|(index, volume)| Some((index, volume.claim_ref.as_ref()?))) {
            reserved.entry((&*claim.namespace, &*claim.name.name)).or_default().push(volume);
        }
        Self {
            storage,
            is_complete: index.cluster.is_complete,
            states: Vec::new(),
            by_name: HashMap::default(),
            listed: storage.claims.iter().map(|claim| (&*claim.namespace, &*claim.name.name)).collect(),
            volumes_by_name: volumes().map(|(index, volume)| (&*volume.name.name, index)).collect(),
            reserved,
            classes_with_volumes: storage.volumes.iter().map(|volume| volume.class()).collect(),
            free_volumes: FreeVolumes::new(index),
            taken_by: vec![None; storage.volumes.len()],
            takers: OnceCell::new(),
            trial: None,
        }
    }

    pub fn find(&self, namespace: &Text, name: &Text) -> Option<usize> {
        self.by_name.get(&(namespace.clone(), name.clone())).copied()
    }

    /// Creates a claim unless it exists, and binds it if it need not wait for a pod.
    pub fn add(&mut self, claim: Arc<Claim>) -> usize {
        if let Some(known) = self.find(&claim.namespace, &claim.name.name) {
            return known;
        }
        let (id, class) = (self.states.len(), self.storage.class_of(&claim));
        let binding = self.first_binding(&claim, class);
        let unverified = self.absence(&claim, class, binding).filter(|_| !self.is_complete);
        let unverified = unverified.map(|(reason, span)| Arc::new(Unknown::new(reason, span).remedy(LIST_STORAGE)));
        self.by_name.insert((claim.namespace.clone(), claim.name.name.clone()), id);
        self.states.push(ClaimState { claim, class, binding, unverified, users: 0 });
        note(&mut self.trial, Change::Claim);
        self.bind(id, binding);
        id
    }

    pub fn bind(&mut self, claim: usize, binding: Binding) {
        note(&mut self.trial, Change::Binding(claim, std::mem::replace(&mut self.states[claim].binding, binding)));
        if let Binding::Volume(volume) = binding {
            note(&mut self.trial, Change::Taker(volume, self.taken_by[volume]));
            self.set_taker(volume, Some(claim));
        }
    }

    fn set_taker(&mut self, volume: usize, claim: Option<usize>) {
        self.taken_by[volume] = claim;
        self.takers.take();
        if claim.is_some() { self.free_volumes.take(volume) } else { self.free_volumes.put(volume) }
    }

    pub fn takers(&self) -> Takers {
        let taker = |claim: &Option<usize>| claim.map(|claim| self.states[claim].claim.clone());
        self.takers.get_or_init(|| self.taken_by.iter().map(taker).collect()).clone()
    }

    pub fn add_user(&mut self, claim: usize) {
        self.states[claim].users += 1;
        note(&mut self.trial, Change::User(claim));
    }

    pub fn begin_trial(&mut self) {
        self.trial = Some(Vec::new());
    }

    pub fn end_trial(&mut self) {
        for change in self.trial.take().into_iter().flatten().rev() {
            match change {
                Change::Claim => {
                    let Some(ClaimState { claim, .. }) = self.states.pop() else { continue };
                    self.by_name.remove(&(claim.namespace.clone(), claim.name.name.clone()));
                }
                Change::User(claim) => self.states[claim].users -= 1,
                Change::Binding(claim, binding) => self.states[claim].binding = binding,
                Change::Taker(volume, claim) => self.set_taker(volume, claim),
            }
        }
    }

    /// The free volumes that name the claim, and suit it.
    fn reserved_for(&self, claim: &Claim) -> Vec<usize> {
        let (class, named) = (self.storage.class_name(claim), self.reserved.get(&(&claim.namespace, &claim.name.name)));
        let suits =
            |&volume: &usize| self.taken_by[volume].is_none() && self.storage.volumes[volume].suits(claim, class);
        named.into_iter().flatten().copied().filter(suits).collect()
    }

    /// Whether a free volume suits the claim, wherever it is used.
    pub fn has_offer(&self, claim: &Claim) -> bool {
        self.free_volumes.offers(claim).next().is_some() || !self.reserved_for(claim).is_empty()
    }

    fn first_binding(&self, claim: &Claim, class: Option<&StorageClass>) -> Binding {
        if let Some(wanted) = &claim.volume_name {
            let is_usable = |index: usize| {
                let volume = &self.storage.volumes[index];
                claim.is_bound
                    || volume.is_reserved_for(claim)
                    || (self.taken_by[index].is_none() && volume.suits(claim, self.storage.class_name(claim)))
            };
            return match self.volumes_by_name.get(&*wanted.name) {
                Some(&index) if is_usable(index) => Binding::Volume(index),
                None if claim.is_bound => Binding::Lost,
                _ => Binding::Stuck,
            };
        }
        let waits = class.is_some_and(|class| class.waits_for_a_pod);
        let offers = self
            .reserved_for(claim)
            .into_iter()
            .chain((!waits).then(|| self.free_volumes.offers(claim)).into_iter().flatten());
        let best = offers.min_by_key(|&volume| {
            let volume = &self.storage.volumes[volume];
            (
                volume.terms.access_modes.value.len(),
                !volume.is_reserved_for(claim),
                volume.terms.size.value,
                &volume.name.name,
            )
        });
        match best {
            Some(index) => Binding::Volume(index),
            None if class.is_some_and(|class| class.refuses(claim)) && !self.has_offer(claim) => Binding::Stuck,
            None if waits => Binding::Waiting,
            None if class.is_some_and(StorageClass::provisions) => Binding::Provisioned,
            None => Binding::Stuck,
        }
    }

    /// What is merely not listed, and could serve the claim.
    fn absence(
        &self,
        claim: &Claim,
        class: Option<&StorageClass>,
        binding: Binding,
    ) -> Option<(String, Option<crate::source::Span>)> {
        let class_name = self.storage.class_name(claim);
        let class_at = claim.terms.class.as_ref().map_or(claim.name.span, |class| class.span);
        let has_no_volumes = || !self.classes_with_volumes.contains(class_name);
        match (&claim.volume_name, class) {
            (Some(volume), _) => (!self.volumes_by_name.contains_key(&*volume.name))
                .then(|| (format!("the volume `{}` is not listed", volume.name), volume.span)),
            (None, None) if claim.terms.class.is_none() => {
                Some(("no default storage class is listed".to_owned(), class_at))
            }
            (None, None) if !class_name.is_empty() => {
                Some((format!("the storage class `{class_name}` is not listed"), class_at))
            }
            (None, Some(class)) if class.provisions() => {
                let is_unlisted =
                    binding == Binding::Waiting && class.publishes_capacity && self.storage.capacities.is_empty();
                is_unlisted.then(|| (format!("no CSIStorageCapacity of the class `{class_name}` is listed"), class_at))
            }
            (None, None) => has_no_volumes().then(|| ("no volume without a class is listed".to_owned(), class_at)),
            (None, Some(_)) => {
                has_no_volumes().then(|| (format!("no volume of the class `{class_name}` is listed"), class_at))
            }
        }
    }

    /// The claims of one pod of a workload, made now if they are its own, and what is wrong with them.
    pub fn of_pod(&mut self, index: &Index, workload: &Workload, replica: usize) -> (Vec<usize>, Vec<Block>) {
        if workload.pod.mounts.is_empty() {
            return Default::default();
        }
        let namespace = workload.namespace_or_default();
        let mut names = Vec::new();
        for mount in &workload.pod.mounts {
            let (template, name) = match mount {
                Mount::Template(template) => (template, workload.claim_name(template, replica)),
                Mount::Ephemeral(template) => (template, format!("{}-{replica}-{}", workload.name, template.name.name)),
                Mount::Claim(name) => {
                    names.push(name.clone());
                    continue;
                }
            };
            let name = Named { name: name.into(), span: template.name.span };
            self.add(Arc::new(Claim { name: name.clone(), namespace: namespace.clone(), ..Claim::clone(template) }));
            names.push(name);
        }
        self.of_names(index, &namespace, &names)
    }

    /// Those of the claims that a node has to suit, and what is wrong with the others.
    pub fn of_names(&self, index: &Index, namespace: &Text, names: &[Named]) -> (Vec<usize>, Vec<Block>) {
        let mut claims = Vec::new();
        let mut missing = Vec::new();
        let mut unbound = Vec::new();
        for name in names {
            let Some(id) = self.find(namespace, &name.name) else {
                if !self.may_exist(index, namespace, name) {
                    missing.push(Block::MissingClaim(name.clone()));
                }
                continue;
            };
            let state = &self.states[id];
            // At best, what is not listed serves it everywhere. At worst, there is only what is listed.
            let is_taken_as_served = state.unverified.clone().is_some_and(|why| index.accepts(None, Truth::Maybe(why)));
            if is_taken_as_served || claims.contains(&id) {
                continue;
            }
            let waits = state.claim.volume_name.is_none() && state.class.is_some_and(|class| class.waits_for_a_pod);
            match state.binding {
                Binding::Stuck if waits => unbound.push(Block::RefusedClaim(state.claim.clone())),
                Binding::Stuck => unbound.push(Block::UnboundClaim(state.claim.clone())),
                Binding::Lost => unbound.push(Block::MissingVolume(state.claim.clone())),
                _ => claims.push(id),
            }
        }
        if let Some(why) = &index.unknown_reach
            && !claims.is_empty()
        {
            index.accepts(None, Truth::Maybe(why.clone()));
        }
        missing.extend(unbound);
        (claims, missing)
    }

    /// Those of the claims that wait for a pod, and for which no volume is left or will be made.
    pub fn hopeless(&self, claims: &[usize]) -> Vec<Arc<Claim>> {
        let mut hopeless = Vec::new();
        for state in claims.iter().map(|&claim| &self.states[claim]) {
            let will_be_made = state.class.is_some_and(StorageClass::provisions);
            if state.binding == Binding::Waiting && !will_be_made && !self.has_offer(&state.claim) {
                hopeless.push(state.claim.clone());
            }
        }
        hopeless
    }

    fn may_exist(&self, index: &Index, namespace: &Text, name: &Named) -> bool {
        let comes_later = self.listed.contains(&(namespace, &name.name));
        let why = || Unknown::new(format!("the claim `{}` is not listed", name.name), name.span).remedy(LIST_STORAGE);
        !self.is_complete && !comes_later && index.accepts(None, Truth::Maybe(Arc::new(why())))
    }

    /// The CSI driver that attaches the claim's volume.
    pub fn driver(&self, claim: usize) -> Option<&'a Text> {
        match self.states[claim].binding {
            Binding::Volume(volume) => self.storage.volumes[volume].csi_driver.as_ref(),
            _ => self.states[claim].class.map(|class| &class.provisioner.name),
        }
    }
}
