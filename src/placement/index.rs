//! Sets of nodes by label and taint, with every unknown taken one way.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};

use super::column::Column;
use super::directory::{Directory, Interests};
use super::ranking;
use crate::model::{
    ALWAYS, Cluster, LabelValue, Node, NodeTerm, Operator, Pod, Requirement, Selector, Steps, Toleration, Truth,
    Workload,
};
use crate::source::{Text, Unknown};

pub type NodeSet = FixedBitSet;

/// An unknown that was taken one way, with the node that it concerns, if only one.
pub type Assumption = (Option<usize>, Arc<Unknown>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outlook {
    /// What falls short even so is certain to.
    Best,
    /// What fits even so is certain to.
    Worst,
}

/// A set that is costly to work out, with an unknown that it rests on.
type Remembered = (Rc<NodeSet>, Option<Arc<Unknown>>);

pub struct Index<'a> {
    pub cluster: &'a Cluster,
    pub workloads: &'a [Workload],
    pub outlook: Cell<Outlook>,
    /// The nodes in the order of names, which breaks ties; and by node, its place in that.
    by_name: Vec<usize>,
    pub rank: Vec<u32>,
    /// The nodes with those that are alike side by side.
    pub lineup: Vec<usize>,
    columns: RefCell<HashMap<Text, Rc<Column>>>,
    /// Nodes with the same taints, and one of them.
    taint_groups: Vec<(&'a Node, NodeSet)>,
    /// The nodes that may be schedulable, and those of them that are not certain to be.
    pub uncordoned: NodeSet,
    pub perhaps_cordoned: Vec<usize>,
    /// Each node with a limit on volumes, and its lowest.
    pub volume_limits: Vec<(usize, usize)>,
    /// The distinct sets of nodes that can use a volume; and by volume, which is its own.
    pub reaches: IndexSet<NodeSet, foldhash::fast::RandomState>,
    pub reach_of: Vec<usize>,
    /// Why it may be unknown which nodes can use a volume.
    pub unknown_reach: Option<Arc<Unknown>>,
    pub interests: Interests<'a>,
    workloads_by_label: OnceCell<Directory>,
    shared: RefCell<HashSet<Arc<NodeSet>>>,
    remembered: RefCell<HashMap<(String, Outlook), Remembered>>,
    /// Those since `take_assumptions`.
    assumptions: RefCell<Vec<Assumption>>,
}

impl<'a> Index<'a> {
    pub fn new(cluster: &'a Cluster, workloads: &'a [Workload], outlook: Outlook) -> Self {
        let nodes = &cluster.nodes;
        let mut by_name: Vec<usize> = (0..nodes.len()).collect();
        by_name.sort_by_key(|&node| &nodes[node].name);
        let mut rank = vec![0; nodes.len()];
        by_name.iter().zip(0..).for_each(|(&node, place)| rank[node] = place);
        let mut groups = IndexMap::new();
        for (index, node) in
            nodes.iter().enumerate().filter(|(_, node)| !node.taints.is_empty() || node.more_taints.is_some())
        {
            let taints: Vec<_> = node.taints.iter().map(|taint| (&taint.key, &taint.value, taint.effect)).collect();
            groups
                .entry((taints, node.more_taints.is_some()))
                .or_insert_with(|| (node, NodeSet::with_capacity(nodes.len())))
                .1
                .insert(index);
        }
        let lowest_limit =
            |(index, node): (usize, &Node)| Some((index, node.volume_limits.iter().map(|&(_, limit)| limit).min()?));
        let is_perhaps_cordoned = |&node: &usize| matches!(nodes[node].schedulable, Truth::Maybe(_));
        let mut index = Self {
            lineup: Vec::new(),
            taint_groups: groups.into_values().collect(),
            uncordoned: NodeSet::new(),
            perhaps_cordoned: (0..nodes.len()).filter(is_perhaps_cordoned).collect(),
            volume_limits: nodes.iter().enumerate().filter_map(lowest_limit).collect(),
            reaches: IndexSet::default(),
            reach_of: Vec::new(),
            unknown_reach: None,
            interests: Interests::of(workloads),
            workloads_by_label: OnceCell::new(),
            columns: RefCell::default(),
            shared: RefCell::default(),
            remembered: RefCell::default(),
            assumptions: RefCell::default(),
            cluster,
            workloads,
            outlook: Cell::new(outlook),
            by_name,
            rank,
        };
        index.uncordoned = index.filtered(|_, node| node.schedulable.is_possible());
        index.lineup = index.line_up();
        for volume in &cluster.storage.volumes {
            let reach = index.matching_any(&volume.node_affinity, &ALWAYS);
            index.unknown_reach = index.unknown_reach.take().or(index.take_assumptions().pop().map(|(_, why)| why));
            index.reach_of.push(index.reaches.insert_full(reach).0);
        }
        index
    }

    /// By rough size, then taints, then the labels that workloads ask about. Any order is right; this one is quick.
    fn line_up(&self) -> Vec<usize> {
        let mut keys = IndexSet::<_, foldhash::fast::RandomState>::default();
        for Workload { pod, selector, admitted, .. } in self.workloads {
            keys.extend(selector.labels().chain(admitted.selector.labels()).map(|label| &label.key));
            keys.extend(pod.node_affinity.iter().flat_map(|term| &term.labels).map(|requirement| &requirement.key));
            keys.extend(pod.affinity.iter().chain(&pod.anti_affinity).map(|term| &term.topology.name));
            keys.extend(pod.spread.iter().map(|spread| &spread.topology.name));
        }
        let mut columns = Vec::from_iter(keys.into_iter().map(|key| self.column(key)));
        columns.sort_by_key(|column| column.domain_count());
        let mut taints = vec![None; self.rank.len()];
        for (group, (_, members)) in self.taint_groups.iter().enumerate() {
            members.ones().for_each(|node| taints[node] = Some(group));
        }
        let mut lineup = self.by_name.clone();
        lineup.sort_by_cached_key(|&node| {
            let size = ranking::size(&self.cluster.nodes[node]).map(|size| (size.log2() * 4.0).round() as i64);
            let labels = Vec::from_iter(columns.iter().map(|column| column.domain_of[node]));
            (size, taints[node], self.uncordoned.contains(node), labels)
        });
        lineup
    }

    pub fn by_name(&self, nodes: &NodeSet) -> impl Iterator<Item = usize> {
        self.by_name.iter().copied().filter(|&node| nodes.contains(node))
    }

    pub fn called(&self, name: &str) -> impl Iterator<Item = usize> {
        let name_of = |node: usize| &*self.cluster.nodes[node].name;
        let first = self.by_name.partition_point(|&node| name_of(node) < name);
        self.by_name[first..].iter().copied().take_while(move |&node| name_of(node) == name)
    }

    /// The positions of the workloads that are sure to be deployed.
    pub fn workloads_by_label(&self) -> &Directory {
        self.workloads_by_label.get_or_init(|| {
            let mut directory = Directory::default();
            for (position, own) in self.workloads.iter().enumerate().filter(|(_, own)| own.unverified.is_none()) {
                directory.add_pod(position, &own.namespace_or_default(), &own.pod.labels, &self.interests);
            }
            directory
        })
    }

    /// One copy of a set that many workloads keep.
    pub fn shared(&self, nodes: NodeSet) -> Arc<NodeSet> {
        let mut shared = self.shared.borrow_mut();
        shared.get(&nodes).cloned().unwrap_or_else(|| {
            let nodes = Arc::new(nodes);
            shared.insert(nodes.clone());
            nodes
        })
    }

    /// Works out the nodes of which `question` is true only once.
    pub fn remembered(&self, question: String, answer: impl FnOnce() -> NodeSet) -> Rc<NodeSet> {
        let mut remembered = self.remembered.borrow_mut();
        let (nodes, unverified) = remembered.entry((question, self.outlook.get())).or_insert_with(|| {
            let earlier = self.take_assumptions();
            (Rc::new(answer()), self.assumptions.replace(earlier).into_iter().next().map(|(_, why)| why))
        });
        self.assumptions.borrow_mut().extend(unverified.clone().map(|why| (None, why)));
        nodes.clone()
    }

    /// Takes an answer as this outlook does, and notes it if it was unknown.
    pub fn accepts(&self, node: Option<usize>, answer: Truth) -> bool {
        let Truth::Maybe(why) = answer else { return answer.is_certain() };
        self.assumptions.borrow_mut().push((node, why));
        self.outlook.get() == Outlook::Best
    }

    pub fn take_assumptions(&self) -> Vec<Assumption> {
        self.assumptions.take()
    }

    pub fn none(&self) -> NodeSet {
        NodeSet::with_capacity(self.rank.len())
    }

    pub fn all(&self) -> NodeSet {
        let mut all = self.none();
        all.insert_range(..);
        all
    }

    pub fn column(&self, key: &Text) -> Rc<Column> {
        self.columns
            .borrow_mut()
            .entry(key.clone())
            .or_insert_with(|| Rc::new(Column::new(&self.cluster.nodes, key)))
            .clone()
    }

    /// The nodes that may or may not have the key, each with whether this outlook lets a pod there.
    pub fn unknown_domains(&self, key: &Text) -> HashMap<usize, bool> {
        let (column, exists) = (self.column(key), Requirement::exists(key.clone()));
        let unknown = column.irregular.iter().filter(|&&node| column.domain_of[node].is_none());
        unknown
            .map(|&node| (node, self.accepts(Some(node), self.cluster.nodes[node].meets(&exists, &ALWAYS))))
            .collect()
    }

    fn in_domains(&self, column: &Column, domains: impl Iterator<Item = usize>) -> NodeSet {
        let mut nodes = self.none();
        domains.for_each(|domain| column.add_members(domain, &mut nodes));
        nodes
    }

    /// The nodes, with those whose label is irregular settled by `ask`.
    fn settled(&self, column: &Column, mut nodes: NodeSet, ask: impl Fn(&Node) -> Truth) -> NodeSet {
        for &node in &column.irregular {
            nodes.set(node, self.accepts(Some(node), ask(&self.cluster.nodes[node])));
        }
        nodes
    }

    fn meeting(&self, requirement: &Requirement, steps: &Steps) -> NodeSet {
        let column = self.column(&requirement.key);
        let mut nodes = match requirement.operator {
            Operator::In | Operator::NotIn => {
                self.in_domains(&column, requirement.values.iter().filter_map(|value| column.domain(value)))
            }
            Operator::Exists | Operator::DoesNotExist => column.labelled.clone(),
            Operator::Gt | Operator::Lt => {
                let domains = column.values().enumerate().filter(|(_, value)| requirement.accepts(Some(value)));
                self.in_domains(&column, domains.map(|(domain, _)| domain))
            }
        };
        if requirement.accepts(None) {
            nodes.toggle_range(..);
        }
        self.settled(&column, nodes, |node| node.meets(requirement, steps))
    }

    /// The nodes whose name meets a requirement, which is `In` or `NotIn`.
    pub fn named_by(&self, field: &Requirement) -> NodeSet {
        let mut nodes = self.none();
        nodes.extend(field.values.iter().flat_map(|name| self.called(name)));
        if field.accepts(None) {
            nodes.toggle_range(..);
        }
        nodes
    }

    pub fn meeting_all(&self, requirements: &[Requirement], steps: &Steps) -> NodeSet {
        let mut nodes = self.all();
        requirements.iter().for_each(|requirement| nodes &= self.meeting(requirement, steps));
        nodes
    }

    pub fn selected_by(&self, selector: &Selector, steps: &Steps) -> NodeSet {
        let is_open = selector.more_terms.clone().is_some_and(|why| !self.accepts(None, Truth::Maybe(why)));
        let mut nodes = if is_open { self.none() } else { self.all() };
        for wanted in selector.labels() {
            let ask = |node: &Node| node.has(wanted, steps);
            nodes &= match &wanted.value {
                LabelValue::Known(value) => {
                    let column = self.column(&wanted.key);
                    self.settled(&column, self.in_domains(&column, column.domain(value).into_iter()), ask)
                }
                _ => self.filtered(|index, node| self.accepts(Some(index), ask(node))),
            };
        }
        nodes
    }

    pub fn filtered(&self, keep: impl Fn(usize, &Node) -> bool) -> NodeSet {
        let mut nodes = self.none();
        nodes.extend(
            self.cluster.nodes.iter().enumerate().filter(|&(index, node)| keep(index, node)).map(|(index, _)| index),
        );
        nodes
    }

    /// Every node, if there are no terms.
    pub fn matching_any(&self, terms: &[NodeTerm], steps: &Steps) -> NodeSet {
        let mut nodes = if terms.is_empty() { self.all() } else { self.none() };
        for term in terms.iter().filter(|term| !term.is_empty()) {
            let mut matching = self.meeting_all(&term.labels, steps);
            term.fields.iter().for_each(|field| matching &= self.named_by(field));
            nodes |= matching;
        }
        nodes
    }

    /// The nodes whose taints let a pod with these tolerations in.
    pub fn tolerated(&self, pod: &Pod, tolerations: &[Toleration]) -> NodeSet {
        let mut nodes = self.all();
        for (sample, members) in &self.taint_groups {
            let answer = match (sample.taints.iter().any(|taint| taint.repels(tolerations)), &sample.more_taints) {
                (true, _) => pod.more_tolerations.clone().map_or(Truth::No, Truth::Maybe),
                (false, Some(why)) if !tolerations.iter().any(Toleration::covers_everything) => {
                    Truth::Maybe(why.clone())
                }
                _ => Truth::Yes,
            };
            if !self.accepts(None, answer) {
                nodes.difference_with(members);
            }
        }
        nodes
    }

    /// The nodes that can use a volume.
    pub fn reach(&self, volume: usize) -> &NodeSet {
        &self.reaches[self.reach_of[volume]]
    }
}
