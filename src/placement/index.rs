//! Sets of nodes by label and taint, with every unknown taken one way.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use indexmap::IndexMap;

use crate::model::{
    ALWAYS, Cluster, LabelValue, Node, NodeTerm, Operator, Pod, Requirement, Selector, Steps, Toleration, Truth,
};
use crate::source::{Text, Unknown};

pub type NodeSet = FixedBitSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outlook {
    /// What falls short even so is certain to.
    Best,
    /// What fits even so is certain to.
    Worst,
}

/// One label key across all nodes, its values interned.
#[derive(Default)]
pub struct Column {
    /// By node: the index of its value, which is its topology domain.
    pub domain_of: Vec<Option<u32>>,
    /// Each value, with its nodes.
    domains: IndexMap<Text, Vec<usize>, foldhash::fast::RandomState>,
    /// Nodes whose label is not simply known or absent, and has to be asked about.
    irregular: Vec<usize>,
}

impl Column {
    fn new(nodes: &[Node], key: &str) -> Self {
        let mut column = Self::default();
        for (index, node) in nodes.iter().enumerate() {
            let label = node.labels.iter().rfind(|label| *label.key == *key);
            let domain = label.and_then(|label| label.value.text()).map(|value| {
                let entry = column.domains.entry(value.into());
                let domain = entry.index() as u32;
                entry.or_default().push(index);
                domain
            });
            column.domain_of.push(domain);
            if label.map_or(node.open.is_some(), |label| {
                label.steps != ALWAYS || !matches!(label.value, LabelValue::Known(_))
            }) {
                column.irregular.push(index);
            }
        }
        column
    }

    pub fn domain_count(&self) -> usize {
        self.domains.len()
    }
}

pub struct Index<'a> {
    pub cluster: &'a Cluster,
    pub outlook: Outlook,
    /// By node: its place in the order of names, which breaks ties.
    pub rank: Vec<u32>,
    columns: RefCell<HashMap<Text, Rc<Column>>>,
    /// Nodes with the same taints, and one of them.
    taint_groups: Vec<(&'a Node, NodeSet)>,
    /// The nodes that are not certain to be schedulable.
    pub cordoned: Vec<usize>,
    /// By volume; and by node, the unclaimed volumes that only some nodes can use, with those that any can at the end.
    volume_reach: Vec<NodeSet>,
    volumes_by_node: Vec<Vec<usize>>,
    /// Why it may be unknown which nodes can use a volume.
    pub volume_doubt: Option<Arc<Unknown>>,
    /// The unknowns taken one way since `take_doubts`, each with the node that it concerns, if only one.
    doubts: RefCell<Vec<(Option<usize>, Arc<Unknown>)>>,
}

impl<'a> Index<'a> {
    pub fn new(cluster: &'a Cluster, outlook: Outlook) -> Self {
        let nodes = &cluster.nodes;
        let mut by_name: Vec<usize> = (0..nodes.len()).collect();
        by_name.sort_by_key(|&node| &nodes[node].name);
        let mut rank = vec![0; nodes.len()];
        by_name.iter().zip(0..).for_each(|(&node, place)| rank[node] = place);
        let mut groups = IndexMap::new();
        for (index, node) in
            nodes.iter().enumerate().filter(|(_, node)| !node.taints.is_empty() || node.open_taints.is_some())
        {
            let taints: Vec<_> = node.taints.iter().map(|taint| (&taint.key, &taint.value, taint.effect)).collect();
            groups
                .entry((taints, node.open_taints.is_some()))
                .or_insert_with(|| (node, NodeSet::with_capacity(nodes.len())))
                .1
                .insert(index);
        }
        let mut index = Self {
            taint_groups: groups.into_values().collect(),
            cordoned: (0..nodes.len()).filter(|&node| !nodes[node].schedulable.is_certain()).collect(),
            volume_reach: Vec::new(),
            volumes_by_node: vec![Vec::new(); nodes.len() + 1],
            volume_doubt: None,
            columns: RefCell::default(),
            doubts: RefCell::default(),
            cluster,
            outlook,
            rank,
        };
        index.locate_volumes();
        index
    }

    fn locate_volumes(&mut self) {
        for (volume, details) in self.cluster.storage.volumes.iter().enumerate() {
            let reach = self.matching_any(&details.node_affinity, &ALWAYS);
            self.volume_doubt = self.volume_doubt.take().or(self.take_doubts().pop().map(|(_, why)| why));
            let places = if reach.is_full() { vec![self.rank.len()] } else { reach.ones().collect() };
            places
                .into_iter()
                .filter(|_| details.claim_ref.is_none())
                .for_each(|place| self.volumes_by_node[place].push(volume));
            self.volume_reach.push(reach);
        }
    }

    /// Takes an answer as this outlook does, and notes it if it was unknown.
    pub fn accepts(&self, node: Option<usize>, answer: Truth) -> bool {
        let Truth::Maybe(why) = answer else { return answer.is_certain() };
        self.doubts.borrow_mut().push((node, why));
        self.outlook == Outlook::Best
    }

    pub fn take_doubts(&self) -> Vec<(Option<usize>, Arc<Unknown>)> {
        self.doubts.take()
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
        let (column, exists) = (
            self.column(key),
            Requirement { key: key.clone(), operator: Operator::Exists, values: Vec::new(), span: None },
        );
        let unknown = column.irregular.iter().filter(|&&node| column.domain_of[node].is_none());
        unknown
            .map(|&node| (node, self.accepts(Some(node), self.cluster.nodes[node].meets(&exists, &ALWAYS))))
            .collect()
    }

    /// The nodes with one of the values, and those irregular ones that pass `ask`.
    fn with_values(&self, key: &Text, values: &[Text], negated: bool, ask: impl Fn(&Node) -> Truth) -> NodeSet {
        let (column, mut nodes) = (self.column(key), self.none());
        nodes.extend(values.iter().filter_map(|value| column.domains.get(value)).flatten().copied());
        if negated {
            nodes.toggle_range(..);
        }
        column
            .irregular
            .iter()
            .for_each(|&node| nodes.set(node, self.accepts(Some(node), ask(&self.cluster.nodes[node]))));
        nodes
    }

    fn meeting(&self, requirement: &Requirement, steps: &Steps) -> NodeSet {
        let (ask, accepts_absence) = (|node: &Node| node.meets(requirement, steps), requirement.accepts(None));
        if matches!(requirement.operator, Operator::In | Operator::NotIn) {
            return self.with_values(&requirement.key, &requirement.values, accepts_absence, ask);
        }
        let column = self.column(&requirement.key);
        let unlike_absence: Vec<_> = column
            .domains
            .keys()
            .filter(|value| requirement.accepts(Some(value)) != accepts_absence)
            .cloned()
            .collect();
        self.with_values(&requirement.key, &unlike_absence, accepts_absence, ask)
    }

    pub fn meeting_all(&self, requirements: &[Requirement], steps: &Steps) -> NodeSet {
        let mut nodes = self.all();
        requirements.iter().for_each(|requirement| nodes &= self.meeting(requirement, steps));
        nodes
    }

    pub fn selected_by(&self, selector: &Selector, steps: &Steps) -> NodeSet {
        let is_open = selector.open.clone().is_some_and(|why| !self.accepts(None, Truth::Maybe(why)));
        let mut nodes = if is_open { self.none() } else { self.all() };
        for wanted in selector.labels() {
            let ask = |node: &Node| node.has(wanted, steps);
            nodes &= match &wanted.value {
                LabelValue::Known(value) => self.with_values(&wanted.key, std::slice::from_ref(value), false, ask),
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
            term.fields.iter().for_each(|field| matching &= self.filtered(|_, node| field.accepts(Some(&node.name))));
            nodes |= matching;
        }
        nodes
    }

    /// The nodes whose taints let a pod with these tolerations in.
    pub fn tolerated(&self, pod: &Pod, tolerations: &[Toleration]) -> NodeSet {
        let mut nodes = self.all();
        for (sample, members) in &self.taint_groups {
            let answer = match (sample.taints.iter().any(|taint| taint.repels(tolerations)), &sample.open_taints) {
                (true, _) => pod.open_tolerations.clone().map_or(Truth::No, Truth::Maybe),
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
        &self.volume_reach[volume]
    }

    /// The volumes that the node can use, and that name no claim.
    pub fn volumes_at(&self, node: usize) -> impl Iterator<Item = usize> {
        self.volumes_by_node[node].iter().chain(&self.volumes_by_node[self.rank.len()]).copied()
    }
}
