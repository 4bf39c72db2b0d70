//! Claims and their volumes, as the persistent volume controller and the scheduler bind them.

mod controller;
mod free_volumes;
mod of_pod;
mod unlisted;

use std::cell::OnceCell;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use free_volumes::FreeVolumes;
pub use of_pod::PodClaims;

use super::index::Index;
use super::undo_log::UndoLog;
use crate::model::{Claim, Mount, Pod, Storage, StorageClass};
use crate::source::{Text, Unknown};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binding {
    /// Bound to the listed volume of this index.
    Volume(usize),
    /// Bound to a volume that its class has made.
    Provisioned,
    /// Unbound until a pod that uses it is scheduled.
    Waiting,
    /// Unbound, and no pod's scheduling will change that.
    Stuck,
    /// Bound to a volume that is not listed.
    Lost,
}

pub struct ClaimState<'a> {
    pub claim: Arc<Claim>,
    pub class: Option<&'a StorageClass>,
    pub binding: Binding,
    /// Why something that is not listed may serve it.
    unverified: Option<Arc<Unknown>>,
    /// How many pods that have a node use it.
    pub users: usize,
}

/// A change, with what it replaced.
enum Change {
    Claim,
    Users { claim: usize, before: usize },
    Binding { claim: usize, before: Binding },
    Taker { volume: usize, before: Option<usize> },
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
    trial: UndoLog<Change>,
}

impl<'a> Claims<'a> {
    pub fn new(index: &'a Index<'a>) -> Self {
        let storage = &index.cluster.storage;
        let mut reserved = HashMap::<_, Vec<_>>::default();
        for (position, volume) in storage.volumes.iter().enumerate() {
            if let Some(claim) = &volume.claim_ref {
                reserved.entry((&*claim.namespace, &*claim.name.name)).or_default().push(position);
            }
        }
        let volumes = storage.volumes.iter().enumerate();
        Self {
            storage,
            is_complete: index.cluster.is_complete,
            states: Vec::new(),
            by_name: HashMap::default(),
            listed: storage.claims.iter().map(|claim| (&*claim.namespace, &*claim.name.name)).collect(),
            volumes_by_name: volumes.map(|(position, volume)| (&*volume.name.name, position)).collect(),
            reserved,
            classes_with_volumes: storage.volumes.iter().map(|volume| volume.class()).collect(),
            free_volumes: FreeVolumes::new(index),
            taken_by: vec![None; storage.volumes.len()],
            takers: OnceCell::new(),
            trial: UndoLog::new(),
        }
    }

    pub fn find(&self, namespace: &Text, name: &Text) -> Option<usize> {
        self.by_name.get(&(namespace.clone(), name.clone())).copied()
    }

    /// The claims that the pod mounts by name, and that exist.
    pub fn named_by(&self, namespace: &Text, pod: &Pod) -> Vec<usize> {
        let mut claims = Vec::new();
        for mount in &pod.mounts {
            if let Mount::Claim(name) = mount {
                claims.extend(self.find(namespace, &name.name));
            }
        }
        claims
    }

    /// Creates a claim unless it exists, and binds it if it need not wait for a pod.
    pub fn add(&mut self, claim: Arc<Claim>) -> usize {
        if let Some(known) = self.find(&claim.namespace, &claim.name.name) {
            return known;
        }
        let id = self.states.len();
        let class = self.storage.class_of(&claim);
        let binding = self.first_binding(&claim, class);
        let unverified = self.unlisted_storage(&claim, class, binding);
        self.by_name.insert((claim.namespace.clone(), claim.name.name.clone()), id);
        self.states.push(ClaimState { claim, class, binding, unverified, users: 0 });
        self.trial.record(Change::Claim);
        self.bind(id, binding);
        id
    }

    pub fn bind(&mut self, claim: usize, binding: Binding) {
        let before = std::mem::replace(&mut self.states[claim].binding, binding);
        self.trial.record(Change::Binding { claim, before });
        if let Binding::Volume(volume) = binding {
            self.trial.record(Change::Taker { volume, before: self.taken_by[volume] });
            self.set_taker(volume, Some(claim));
        }
    }

    fn set_taker(&mut self, volume: usize, claim: Option<usize>) {
        self.taken_by[volume] = claim;
        self.takers = OnceCell::new();
        match claim {
            Some(_) => self.free_volumes.take(volume),
            None => self.free_volumes.put(volume),
        }
    }

    pub fn takers(&self) -> Takers {
        let taker = |claim: &Option<usize>| claim.map(|claim| self.states[claim].claim.clone());
        self.takers.get_or_init(|| self.taken_by.iter().map(taker).collect()).clone()
    }

    pub fn add_user(&mut self, claim: usize) {
        self.set_users(claim, self.states[claim].users + 1);
    }

    pub fn remove_user(&mut self, claim: usize) {
        self.set_users(claim, self.states[claim].users.saturating_sub(1));
    }

    fn set_users(&mut self, claim: usize, users: usize) {
        let before = std::mem::replace(&mut self.states[claim].users, users);
        self.trial.record(Change::Users { claim, before });
    }

    pub fn begin_trial(&mut self) {
        self.trial.begin();
    }

    /// Takes back all that has changed since the trial began.
    pub fn end_trial(&mut self) {
        for change in self.trial.end() {
            match change {
                Change::Claim => {
                    if let Some(ClaimState { claim, .. }) = self.states.pop() {
                        self.by_name.remove(&(claim.namespace.clone(), claim.name.name.clone()));
                    }
                }
                Change::Users { claim, before } => self.states[claim].users = before,
                Change::Binding { claim, before } => self.states[claim].binding = before,
                Change::Taker { volume, before } => self.set_taker(volume, before),
            }
        }
    }

    /// The CSI driver that attaches the claim's volume.
    pub fn driver(&self, claim: usize) -> Option<&'a Text> {
        match self.states[claim].binding {
            Binding::Volume(volume) => self.storage.volumes[volume].csi_driver.as_ref(),
            _ => self.states[claim].class.map(|class| &class.provisioner.name),
        }
    }
}
