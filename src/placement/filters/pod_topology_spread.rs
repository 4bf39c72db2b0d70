use std::rc::Rc;

use foldhash::HashMap;

use super::{Filter, Template, View};
use crate::model::{Labels, Replicas, Requirement, Spread};
use crate::placement::column::Column;
use crate::placement::index::NodeSet;
use crate::placement::obstacle::Obstacle;
use crate::placement::state::State;
use crate::placement::survey::Survey;

struct Constraint {
    column: Rc<Column>,
    unknown: HashMap<usize, bool>,
    /// The nodes that form domains, and whose pods count.
    counted: NodeSet,
    /// By domain; and each domain that has any, with a node of it.
    pods: Vec<u32>,
    occupied: Vec<(usize, usize)>,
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

pub fn prepare(template: &Template, state: &State, selected: &NodeSet, tolerated: &NodeSet) -> Option<Box<dyn Filter>> {
    let Template { index, pod, .. } = template;
    if pod.spread.is_empty() {
        return None;
    }
    let columns: Vec<_> = pod.spread.iter().map(|spread| index.column(&spread.topology.name)).collect();
    let mut labelled = index.all();
    columns.iter().for_each(|column| labelled.intersect_with(&column.labelled));
    let constraint = |(spread, column): (&Spread, &Rc<Column>)| {
        let mut counted = labelled.clone();
        for (_, nodes) in [(spread.honours_affinity, selected), (spread.honours_taints, tolerated)]
            .iter()
            .filter(|(honours, _)| *honours)
        {
            counted &= *nodes;
        }
        Constraint::new(template, state, spread, column.clone(), counted)
    };
    Some(Box::new(PodTopologySpread(pod.spread.iter().zip(&columns).map(constraint).collect())))
}

impl Constraint {
    fn new(template: &Template, state: &State, spread: &Spread, column: Rc<Column>, counted: NodeSet) -> Self {
        let matches = |labels: &Labels| {
            spread.selector.as_ref().is_some_and(|selector| Requirement::all_accept(selector, labels))
        };
        // An empty selector matches the new pod, and counts no other.
        let counts =
            |labels: &Labels| matches(labels) && spread.selector.as_ref().is_some_and(|selector| !selector.is_empty());
        let is_pinned = spread.honours_affinity && matches!(template.workload.replicas, Replicas::EveryNode);
        let mut constraint = Self {
            unknown: template.index.unknown_domains(&spread.topology.name),
            pods_if_pinned: is_pinned.then(|| vec![0; counted.len()]),
            pods: vec![0; column.domain_count()],
            occupied: Vec::new(),
            domains: column.domains_among(&counted),
            fewest: 0,
            at_fewest: 0,
            max_skew: spread.max_skew,
            min_domains: spread.min_domains,
            matches_itself: matches(&template.pod.labels),
            counts_itself: counts(&template.pod.labels),
            column,
            counted,
        };
        let candidates = state.labelled.pods(&[Some(&template.namespace)], spread.selector.as_deref());
        for family in candidates.into_iter().map(|family| &state.families[family]) {
            if !family.is_terminating && family.namespace == template.namespace && counts(&family.pod.labels) {
                let outage = template.outage.filter(|outage| (outage.evicts)(&family.pod));
                let nodes = family.nodes.iter().map(|&node| node as usize);
                nodes
                    .filter(|&node| !outage.is_some_and(|outage| outage.nodes.contains(node)))
                    .for_each(|node| _ = constraint.count(node));
            }
        }
        constraint.find_fewest();
        constraint
    }

    /// Counts a pod, and gives how many its domain had before.
    fn count(&mut self, node: usize) -> Option<usize> {
        let domain = self.column.domain_of[node].filter(|_| self.counted.contains(node))?;
        self.pods_if_pinned.iter_mut().for_each(|pods| pods[node] += 1);
        let before = self.pods[domain as usize];
        self.pods[domain as usize] += 1;
        self.occupied.extend((before == 0).then_some((domain as usize, node)));
        Some(before as usize)
    }

    fn find_fewest(&mut self) {
        let (counts, empty) =
            (self.occupied.iter().map(|&(domain, _)| self.pods[domain] as usize), self.domains - self.occupied.len());
        self.fewest = if empty > 0 { 0 } else { counts.clone().min().unwrap_or(0) };
        self.at_fewest = if empty > 0 { empty } else { counts.filter(|&pods| pods == self.fewest).count() };
    }

    /// What one more pod would break, in a domain that has `here`.
    fn skew(&self, spread: usize, here: usize) -> Option<Obstacle> {
        let (fewest, domains) = if self.pods_if_pinned.is_some() { (here, 1) } else { (self.fewest, self.domains) };
        let fewest = if domains < self.min_domains { 0 } else { fewest };
        // Nodes whose domain is unknown may make up for too few known ones.
        let may_have_more = || domains < self.min_domains && self.unknown.values().any(|&passes| passes);
        (here + usize::from(self.matches_itself) > fewest + self.max_skew && !may_have_more())
            .then_some(Obstacle::Skew { spread, here, fewest, domains })
    }
}

impl Filter for PodTopologySpread {
    fn examine(&self, _: View, node: usize, found: &mut Vec<Obstacle>) {
        for (spread, constraint) in self.0.iter().enumerate() {
            let Some(domain) = constraint.column.domain_of[node] else {
                found.extend((constraint.unknown.get(&node) != Some(&true)).then_some(Obstacle::NoTopology { spread }));
                continue;
            };
            let here =
                constraint.pods_if_pinned.as_ref().map_or(constraint.pods[domain as usize] as usize, |pods| pods[node]);
            found.extend(constraint.skew(spread, here));
        }
    }

    fn survey(&self, view: View, survey: &mut Survey) {
        // Otherwise only a domain that has pods can have too many.
        if self.0.iter().any(|constraint| constraint.pods_if_pinned.is_some() || constraint.max_skew == 0) {
            return survey.examine_each(self, view, 0..view.index.rank.len());
        }
        for (spread, constraint) in self.0.iter().enumerate() {
            let mut labelled = constraint.column.labelled.clone();
            labelled.extend(constraint.unknown.iter().filter(|(_, passes)| **passes).map(|(&node, _)| node));
            survey.allow_only(&labelled, || Obstacle::NoTopology { spread });
            let (mut crowded, mut sample) = (view.index.none(), None);
            for &(domain, node) in &constraint.occupied {
                if let Some(skew) = constraint.skew(spread, constraint.pods[domain] as usize) {
                    constraint.column.add_neighbours(node, &mut crowded);
                    sample = Some(skew);
                }
            }
            if let Some(skew) = sample {
                survey.object(crowded, || skew);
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
