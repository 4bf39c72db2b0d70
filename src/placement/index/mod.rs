//! What no placement changes: sets of nodes by label and taint, with every unknown taken one way.

mod column;
mod matching;
mod nodes;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

pub use column::Column;
use fixedbitset::FixedBitSet;
use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;
pub use nodes::{NodeIndex, VolumeLimit};

use super::label_index::{LabelIndex, SelectedLabels};

use crate::model::{ALWAYS, Cluster, Truth, Workload};
use crate::source::Unknown;

pub type NodeSet = FixedBitSet;

/// How every unknown is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outlook {
    /// In the pod's favour, so what falls short is certain to.
    Best,
    /// Against the pod, so what fits is certain to.
    Worst,
}

/// An unknown that was taken one way.
#[derive(Clone)]
pub struct Assumption {
    /// The node that it concerns, if only one.
    pub node: Option<usize>,
    pub why: Arc<Unknown>,
}

/// A set that is costly to work out.
struct CachedSet {
    nodes: Rc<NodeSet>,
    /// The first unknown that it rests on.
    unverified: Option<Arc<Unknown>>,
}

pub struct Index<'a> {
    pub cluster: &'a Cluster,
    pub workloads: &'a [Workload],
    pub outlook: Cell<Outlook>,
    pub nodes: &'a NodeIndex,
    by_likeness: OnceCell<Rc<[usize]>>,
    /// The distinct sets of nodes that can use a volume.
    pub volume_topologies: IndexSet<NodeSet, foldhash::fast::RandomState>,
    /// By volume: its place in `volume_topologies`.
    pub topology_of_volume: Vec<usize>,
    /// Why it may be unknown which nodes can use a volume.
    pub unknown_volume_topology: Option<Arc<Unknown>>,
    pub selected_labels: SelectedLabels<'a>,
    workloads_by_label: OnceCell<LabelIndex>,
    interned_sets: RefCell<HashSet<Arc<NodeSet>>>,
    cached_sets: RefCell<HashMap<(String, Outlook), CachedSet>>,
    /// Those made since the last `take_assumptions`.
    assumptions: RefCell<Vec<Assumption>>,
}

impl<'a> Index<'a> {
    /// `nodes` is the index of the cluster's nodes.
    pub fn new(cluster: &'a Cluster, nodes: &'a NodeIndex, workloads: &'a [Workload], outlook: Outlook) -> Self {
        let mut index = Self {
            cluster,
            workloads,
            outlook: Cell::new(outlook),
            nodes,
            by_likeness: OnceCell::new(),
            volume_topologies: IndexSet::default(),
            topology_of_volume: Vec::new(),
            unknown_volume_topology: None,
            selected_labels: SelectedLabels::of(workloads),
            workloads_by_label: OnceCell::new(),
            interned_sets: RefCell::default(),
            cached_sets: RefCell::default(),
            assumptions: RefCell::default(),
        };
        index.add_volume_topologies();
        index
    }

    /// The nodes, with those that are alike to the workloads side by side. Any order is right; this one makes the
    /// ranking's searches quick.
    pub fn by_likeness(&self) -> &Rc<[usize]> {
        self.by_likeness.get_or_init(|| {
            let mut keys = IndexSet::<_, foldhash::fast::RandomState>::default();
            for Workload { pod, selector, admitted, .. } in self.workloads {
                keys.extend(selector.labels().chain(admitted.selector.labels()).map(|label| &label.key));
                keys.extend(pod.node_affinity.iter().flat_map(|term| &term.labels).map(|requirement| &requirement.key));
                keys.extend(pod.affinity.iter().chain(&pod.anti_affinity).map(|term| &term.topology.name));
                keys.extend(pod.spread.iter().map(|spread| &spread.topology.name));
            }
            self.nodes.by_likeness(keys.into_iter()).into()
        })
    }

    fn add_volume_topologies(&mut self) {
        for volume in &self.cluster.storage.volumes {
            let nodes = self.matching_any(&volume.node_affinity, &ALWAYS);
            if let Some(assumption) = self.take_assumptions().pop() {
                self.unknown_volume_topology.get_or_insert(assumption.why);
            }
            let (topology, _) = self.volume_topologies.insert_full(nodes);
            self.topology_of_volume.push(topology);
        }
    }

    pub fn node_count(&self) -> usize {
        self.nodes.name_rank.len()
    }

    pub fn none(&self) -> NodeSet {
        NodeSet::with_capacity(self.node_count())
    }

    pub fn all(&self) -> NodeSet {
        let mut all = self.none();
        all.insert_range(..);
        all
    }

    /// The nodes that can use a volume.
    pub fn volume_topology(&self, volume: usize) -> &NodeSet {
        &self.volume_topologies[self.topology_of_volume[volume]]
    }

    /// The positions of the workloads that are sure to be deployed, by their pods' labels.
    pub fn workloads_by_label(&self) -> &LabelIndex {
        self.workloads_by_label.get_or_init(|| {
            let mut by_label = LabelIndex::default();
            for (position, workload) in self.workloads.iter().enumerate() {
                if workload.unverified.is_none() {
                    let namespace = workload.namespace_or_default();
                    by_label.add_pod(position, &namespace, &workload.pod.labels, &self.selected_labels);
                }
            }
            by_label
        })
    }

    /// One copy of a set that many workloads keep.
    pub fn intern(&self, nodes: NodeSet) -> Arc<NodeSet> {
        let mut interned = self.interned_sets.borrow_mut();
        if let Some(known) = interned.get(&nodes) {
            return known.clone();
        }
        let nodes = Arc::new(nodes);
        interned.insert(nodes.clone());
        nodes
    }

    /// Works out the nodes of which `question` is true only once. Each caller still assumes what the answer rests on.
    pub fn cached(&self, question: String, answer: impl FnOnce() -> NodeSet) -> Rc<NodeSet> {
        let mut cached_sets = self.cached_sets.borrow_mut();
        let cached = cached_sets.entry((question, self.outlook.get())).or_insert_with(|| {
            let earlier = self.take_assumptions();
            let nodes = Rc::new(answer());
            let own = self.assumptions.replace(earlier);
            CachedSet { nodes, unverified: own.into_iter().next().map(|first| first.why) }
        });
        if let Some(why) = &cached.unverified {
            self.assume(None, why.clone());
        }
        cached.nodes.clone()
    }

    /// Takes an answer as this outlook does, and records an assumption if it was unknown.
    pub fn accepts(&self, node: Option<usize>, answer: Truth) -> bool {
        match answer {
            Truth::Yes => true,
            Truth::No => false,
            Truth::Maybe(why) => {
                self.assume(node, why);
                self.outlook.get() == Outlook::Best
            }
        }
    }

    pub fn assume(&self, node: Option<usize>, why: Arc<Unknown>) {
        self.assumptions.borrow_mut().push(Assumption { node, why });
    }

    pub fn take_assumptions(&self) -> Vec<Assumption> {
        self.assumptions.take()
    }
}
