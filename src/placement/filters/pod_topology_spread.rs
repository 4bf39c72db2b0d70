use std::rc::Rc;

use foldhash::HashMap;

use super::{Filter, Subject, View};
use crate::model::{Labels, Replicas, Requirement, Spread};
use crate::placement::index::{Column, NodeSet};
use crate::placement::obstacle::Obstacle;
use crate::placement::state::State;

struct Constraint {
    column: Rc<Column>,
    unknown: HashMap<usize, bool>,
    /// The nodes that form domains, and whose pods count.
    counted: NodeSet,
    /// By domain; None where no counted node is in it.
    pods: Vec<Option<usize>>,
    /// By node, for a pod that names its node and so sees a domain of one.
    pods_if_pinned: Option<Vec<usize>>,
    domains: usize,
    fewest: usize,
    /// How many domains have the fewest.
    at_fewest: usize,
    max_skew: usize,
    min_domains: usize,
    matches_itself: bool,
    counts_itself: bool,
}

struct PodTopologySpread(Vec<Constraint>);

pub fn prepare(subject: &Subject, state: &State, selected: &NodeSet, tolerated: &NodeSet) -> Option<Box<dyn Filter>> {
    let Subject { index, pod, .. } = subject;
    if pod.spread.is_empty() {
        return None;
    }
    let columns: Vec<_> = pod.spread.iter().map(|spread| index.column(&spread.topology.name)).collect();
    let labelled = index.filtered(|node, _| columns.iter().all(|column| column.domain_of[node].is_some()));
    let constraint = |(spread, column): (&Spread, &Rc<Column>)| {
        let mut counted = labelled.clone();
        for (_, nodes) in [(spread.honours_affinity, selected), (spread.honours_taints, tolerated)]
            .iter()
            .filter(|(honours, _)| *honours)
        {
            counted &= *nodes;
        }
        Constraint::new(subject, state, spread, column.clone(), counted)
    };
    Some(Box::new(PodTopologySpread(pod.spread.iter().zip(&columns).map(constraint).collect())))
}

impl Constraint {
    fn new(subject: &Subject, state: &State, spread: &Spread, column: Rc<Column>, counted: NodeSet) -> Self {
        let matches = |labels: &Labels| {
            spread.selector.as_ref().is_some_and(|selector| Requirement::all_accept(selector, labels))
        };
        // An empty selector matches the new pod, and counts no other.
        let counts =
            |labels: &Labels| matches(labels) && spread.selector.as_ref().is_some_and(|selector| !selector.is_empty());
        let mut pods = vec![None; column.domain_count()];
        counted.ones().filter_map(|node| column.domain_of[node]).for_each(|domain| pods[domain as usize] = Some(0));
        let is_pinned = spread.honours_affinity && matches!(subject.workload.replicas, Replicas::EveryNode);
        let mut constraint = Self {
            unknown: subject.index.unknown_domains(&spread.topology.name),
            pods_if_pinned: is_pinned.then(|| vec![0; counted.len()]),
            domains: pods.iter().flatten().count(),
            fewest: 0,
            at_fewest: 0,
            max_skew: spread.max_skew,
            min_domains: spread.min_domains,
            matches_itself: matches(&subject.pod.labels),
            counts_itself: counts(&subject.pod.labels),
            column,
            counted,
            pods,
        };
        let families =
            state.families.iter().filter(|family| !family.is_terminating && family.namespace == subject.namespace);
        families
            .filter(|family| counts(&family.pod.labels))
            .flat_map(|family| &family.nodes)
            .for_each(|&node| _ = constraint.count(node as usize));
        constraint.find_fewest();
        constraint
    }

    /// Counts a pod, and gives how many its domain had before.
    fn count(&mut self, node: usize) -> Option<usize> {
        let domain = self.column.domain_of[node].filter(|_| self.counted.contains(node))?;
        self.pods_if_pinned.iter_mut().for_each(|pods| pods[node] += 1);
        self.pods[domain as usize].as_mut().map(|pods| std::mem::replace(pods, *pods + 1))
    }

    fn find_fewest(&mut self) {
        self.fewest = self.pods.iter().flatten().copied().min().unwrap_or(0);
        self.at_fewest = self.pods.iter().filter(|&&pods| pods == Some(self.fewest)).count();
    }
}

impl Filter for PodTopologySpread {
    fn examine(&self, _: View, node: usize, found: &mut Vec<Obstacle>) {
        for (spread, constraint) in self.0.iter().enumerate() {
            let Some(domain) = constraint.column.domain_of[node] else {
                found.extend((constraint.unknown.get(&node) != Some(&true)).then_some(Obstacle::NoTopology { spread }));
                continue;
            };
            let (here, fewest, domains) = match &constraint.pods_if_pinned {
                Some(pods) => (pods[node], pods[node], 1),
                None => (constraint.pods[domain as usize].unwrap_or(0), constraint.fewest, constraint.domains),
            };
            let fewest = if domains < constraint.min_domains { 0 } else { fewest };
            // Nodes whose domain is unknown may make up for too few known ones.
            let may_have_more =
                fewest == 0 && domains < constraint.min_domains && constraint.unknown.values().any(|&passes| passes);
            if here + usize::from(constraint.matches_itself) > fewest + constraint.max_skew && !may_have_more {
                found.push(Obstacle::Skew { spread, here, fewest, domains });
            }
        }
    }

    fn placed(&mut self, node: usize) -> bool {
        let mut has_risen = false;
        for constraint in self.0.iter_mut().filter(|constraint| constraint.counts_itself) {
            if constraint.count(node) == Some(constraint.fewest) {
                constraint.at_fewest -= 1;
                if constraint.at_fewest == 0 {
                    constraint.find_fewest();
                    has_risen = true;
                }
            }
        }
        has_risen
    }
}
