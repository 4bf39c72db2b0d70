//! What no placement changes: sets of nodes by label and taint, with every unknown taken one way.

mod column;
mod matching;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

pub use column::Column;
use fixedbitset::FixedBitSet;
use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};

use super::label_index::{LabelIndex, SelectedLabels};
use super::ranking::Load;
use crate::model::{ALWAYS, Cluster, Node, Truth, Workload};
use crate::source::{Text, Unknown};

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

/// Nodes with the same taints.
struct TaintGroup<'a> {
    sample: &'a Node,
    nodes: NodeSet,
}

/// The lowest of a node's limits on attached volumes, over all CSI drivers.
pub struct VolumeLimit {
    pub node: usize,
    pub lowest: usize,
}

pub struct Index<'a> {
    pub cluster: &'a Cluster,
    pub workloads: &'a [Workload],
    pub outlook: Cell<Outlook>,
    /// The nodes in the order of their names, which breaks ties.
    by_name: Vec<usize>,
    /// By node: its place in `by_name`.
    pub name_rank: Vec<u32>,
    /// The nodes, with those that are alike side by side.
    pub by_likeness: Vec<usize>,
    /// By label key, once it is asked for.
    columns: RefCell<HashMap<Text, Rc<Column>>>,
    taint_groups: Vec<TaintGroup<'a>>,
    /// The nodes that may be schedulable.
    pub uncordoned: NodeSet,
    /// Those of `uncordoned` that are not certain to be schedulable.
    pub perhaps_cordoned: Vec<usize>,
    /// One for each node that has a limit.
    pub volume_limits: Vec<VolumeLimit>,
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
    pub fn new(cluster: &'a Cluster, workloads: &'a [Workload], outlook: Outlook) -> Self {
        let nodes = &cluster.nodes;
        let mut by_name: Vec<usize> = (0..nodes.len()).collect();
        by_name.sort_by_key(|&node| &nodes[node].name);
        let mut name_rank = vec![0; nodes.len()];
        for (rank, &node) in by_name.iter().enumerate() {
            name_rank[node] = rank as u32;
        }
        let is_perhaps_cordoned = |&node: &usize| matches!(nodes[node].schedulable, Truth::Maybe(_));
        let mut index = Self {
            cluster,
            workloads,
            outlook: Cell::new(outlook),
            by_name,
            name_rank,
            by_likeness: Vec::new(),
            columns: RefCell::default(),
            taint_groups: taint_groups(nodes),
            uncordoned: NodeSet::new(),
            perhaps_cordoned: (0..nodes.len()).filter(is_perhaps_cordoned).collect(),
            volume_limits: volume_limits(nodes),
            volume_topologies: IndexSet::default(),
            topology_of_volume: Vec::new(),
            unknown_volume_topology: None,
            selected_labels: SelectedLabels::of(workloads),
            workloads_by_label: OnceCell::new(),
            interned_sets: RefCell::default(),
            cached_sets: RefCell::default(),
            assumptions: RefCell::default(),
        };
        index.uncordoned = index.filtered(|_, node| node.schedulable.is_possible());
        index.by_likeness = index.sort_by_likeness();
        index.add_volume_topologies();
        index
    }

    /// Sorts the nodes by rough size, then taints, then the labels that workloads ask about. Any order is right; this
    /// one makes the ranking's searches quick.
    fn sort_by_likeness(&self) -> Vec<usize> {
        let mut keys = IndexSet::<_, foldhash::fast::RandomState>::default();
        for Workload { pod, selector, admitted, .. } in self.workloads {
            keys.extend(selector.labels().chain(admitted.selector.labels()).map(|label| &label.key));
            keys.extend(pod.node_affinity.iter().flat_map(|term| &term.labels).map(|requirement| &requirement.key));
            keys.extend(pod.affinity.iter().chain(&pod.anti_affinity).map(|term| &term.topology.name));
            keys.extend(pod.spread.iter().map(|spread| &spread.topology.name));
        }
        let mut columns: Vec<_> = keys.into_iter().map(|key| self.column(key)).collect();
        columns.sort_by_key(|column| column.domain_count());

        let mut taint_group_of = vec![None; self.node_count()];
        for (number, group) in self.taint_groups.iter().enumerate() {
            for node in group.nodes.ones() {
                taint_group_of[node] = Some(number);
            }
        }

        let roughly = |amount: f64| (amount.log2() * 4.0).round() as i64;
        let mut nodes = self.by_name.clone();
        nodes.sort_by_cached_key(|&node| {
            let size = Load::allocatable(&self.cluster.nodes[node]);
            let labels: Vec<_> = columns.iter().map(|column| column.domain_of[node]).collect();
            (roughly(size.cpu), roughly(size.memory), taint_group_of[node], self.uncordoned.contains(node), labels)
        });
        nodes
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
        self.name_rank.len()
    }

    pub fn none(&self) -> NodeSet {
        NodeSet::with_capacity(self.node_count())
    }

    pub fn all(&self) -> NodeSet {
        let mut all = self.none();
        all.insert_range(..);
        all
    }

    pub fn in_name_order(&self, nodes: &NodeSet) -> impl Iterator<Item = usize> {
        self.by_name.iter().copied().filter(|&node| nodes.contains(node))
    }

    /// The nodes with this name.
    pub fn called(&self, name: &str) -> impl Iterator<Item = usize> {
        let name_of = |node: usize| &*self.cluster.nodes[node].name;
        let first = self.by_name.partition_point(|&node| name_of(node) < name);
        self.by_name[first..].iter().copied().take_while(move |&node| name_of(node) == name)
    }

    /// The nodes that can use a volume.
    pub fn volume_topology(&self, volume: usize) -> &NodeSet {
        &self.volume_topologies[self.topology_of_volume[volume]]
    }

    pub fn column(&self, key: &Text) -> Rc<Column> {
        let mut columns = self.columns.borrow_mut();
        columns.entry(key.clone()).or_insert_with(|| Rc::new(Column::new(&self.cluster.nodes, key))).clone()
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

/// Leaves out the nodes that are sure to have no taint.
fn taint_groups(nodes: &[Node]) -> Vec<TaintGroup<'_>> {
    let mut groups = IndexMap::new();
    for (position, node) in nodes.iter().enumerate() {
        if node.taints.is_empty() && node.more_taints.is_none() {
            continue;
        }
        let taints: Vec<_> = node.taints.iter().map(|taint| (&taint.key, &taint.value, taint.effect)).collect();
        let group = groups
            .entry((taints, node.more_taints.is_some()))
            .or_insert_with(|| TaintGroup { sample: node, nodes: NodeSet::with_capacity(nodes.len()) });
        group.nodes.insert(position);
    }
    groups.into_values().collect()
}

fn volume_limits(nodes: &[Node]) -> Vec<VolumeLimit> {
    let mut limits = Vec::new();
    for (position, node) in nodes.iter().enumerate() {
        if let Some(lowest) = node.volume_limits.iter().map(|&(_, limit)| limit).min() {
            limits.push(VolumeLimit { node: position, lowest });
        }
    }
    limits
}
