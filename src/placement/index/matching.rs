//! The nodes that match a selector, a node affinity or a pod's tolerations.

use foldhash::HashMap;

use super::{Column, Index, NodeSet};
use crate::model::{
    ALWAYS, Label, LabelValue, Node, NodeTerm, Operator, Pod, Requirement, Selector, Steps, Toleration, Truth,
};
use crate::source::Text;

impl Index<'_> {
    pub fn filtered(&self, keep: impl Fn(usize, &Node) -> bool) -> NodeSet {
        let mut nodes = self.none();
        for (position, node) in self.cluster.nodes.iter().enumerate() {
            if keep(position, node) {
                nodes.insert(position);
            }
        }
        nodes
    }

    pub fn selected_by(&self, selector: &Selector, steps: &Steps) -> NodeSet {
        let mut nodes = match &selector.more_terms {
            Some(why) if !self.accepts(None, Truth::Maybe(why.clone())) => self.none(),
            _ => self.all(),
        };
        for wanted in selector.labels() {
            nodes &= self.having(wanted, steps);
        }
        nodes
    }

    fn having(&self, wanted: &Label, steps: &Steps) -> NodeSet {
        let LabelValue::Known(value) = &wanted.value else {
            return self.filtered(|position, node| self.accepts(Some(position), node.has(wanted, steps)));
        };
        let column = self.nodes.column(&wanted.key);
        let mut nodes = self.none();
        if let Some(domain) = column.domain(value) {
            column.add_members(domain, &mut nodes);
        }
        self.settle_irregular(&column, &mut nodes, |node| node.has(wanted, steps));
        nodes
    }

    /// The nodes that match a node affinity. That is every node, if there are no terms.
    pub fn matching_any(&self, terms: &[NodeTerm], steps: &Steps) -> NodeSet {
        if terms.is_empty() {
            return self.all();
        }
        let mut nodes = self.none();
        for term in terms.iter().filter(|term| !term.is_empty()) {
            let mut matching = self.meeting_all(&term.labels, steps);
            for field in &term.fields {
                matching &= self.named_by(field);
            }
            nodes |= matching;
        }
        nodes
    }

    pub fn meeting_all(&self, requirements: &[Requirement], steps: &Steps) -> NodeSet {
        let mut nodes = self.all();
        for requirement in requirements {
            nodes &= self.meeting(requirement, steps);
        }
        nodes
    }

    fn meeting(&self, requirement: &Requirement, steps: &Steps) -> NodeSet {
        let column = self.nodes.column(&requirement.key);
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
        if matches!(requirement.operator, Operator::NotIn | Operator::DoesNotExist) {
            nodes.toggle_range(..);
        }
        self.settle_irregular(&column, &mut nodes, |node| node.meets(requirement, steps));
        nodes
    }

    /// The nodes whose name meets a requirement, which is `In` or `NotIn`.
    fn named_by(&self, field: &Requirement) -> NodeSet {
        let mut nodes = self.none();
        for name in &field.values {
            nodes.extend(self.nodes.called(name));
        }
        if field.accepts(None) {
            nodes.toggle_range(..);
        }
        nodes
    }

    fn in_domains(&self, column: &Column, domains: impl Iterator<Item = usize>) -> NodeSet {
        let mut nodes = self.none();
        for domain in domains {
            column.add_members(domain, &mut nodes);
        }
        nodes
    }

    /// Puts each node whose label is irregular in or out of `nodes`, as `ask` says.
    fn settle_irregular(&self, column: &Column, nodes: &mut NodeSet, ask: impl Fn(&Node) -> Truth) {
        for &node in &column.irregular {
            nodes.set(node, self.accepts(Some(node), ask(&self.cluster.nodes[node])));
        }
    }

    /// The nodes that may or may not have the key, each with whether this outlook lets a pod there.
    pub fn unknown_domains(&self, key: &Text) -> HashMap<usize, bool> {
        let column = self.nodes.column(key);
        let exists = Requirement::exists(key.clone());
        let mut unknown = HashMap::default();
        for &node in &column.irregular {
            if column.domain_of[node].is_none() {
                let has_key = self.cluster.nodes[node].meets(&exists, &ALWAYS);
                unknown.insert(node, self.accepts(Some(node), has_key));
            }
        }
        unknown
    }

    /// The nodes whose taints let a pod with these tolerations in.
    pub fn tolerated(&self, pod: &Pod, tolerations: &[Toleration]) -> NodeSet {
        let mut nodes = self.all();
        for group in &self.nodes.taint_groups {
            if !self.accepts(None, self.cluster.nodes[group.sample].admits(pod, tolerations)) {
                nodes.difference_with(&group.nodes);
            }
        }
        nodes
    }
}
