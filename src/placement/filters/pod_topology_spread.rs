//! kube-scheduler's PodTopologySpread plugin: no domain may get more than `maxSkew` matching pods above the emptiest.

use std::sync::Arc;

use foldhash::HashMap;

use super::{Filter, Template, View};
use crate::model::Spread;
use crate::placement::index::{Column, NodeSet};
use crate::placement::obstacle::Obstacle;
use crate::placement::state::State;
use crate::placement::survey::Survey;

struct PodTopologySpread {
    constraints: Vec<Constraint>,
}

struct Constraint {
    column: Arc<Column>,
    /// The nodes that may or may not have the topology key, each with whether this outlook lets a pod there.
    unknown: HashMap<usize, bool>,
    /// The nodes that form domains, and whose pods count.
    counted: NodeSet,
    /// By domain: how many matching pods it has.
    pods: Vec<u32>,
    occupied: Vec<OccupiedDomain>,
    /// The same count by node, for a DaemonSet's pod, which names its node and so sees a domain of one.
    pods_if_pinned: Option<Vec<usize>>,
    domains: usize,
    /// How many matching pods the emptiest domain has.
    fewest: usize,
    /// How many domains have the fewest.
    at_fewest: usize,
    max_skew: usize,
    min_domains: usize,
    /// Whether the pod being placed adds to the skew.
    matches_itself: bool,
    /// Whether the template's pods count once they are placed.
    counts_itself: bool,
}

/// A domain that has a matching pod, and one node of it.
struct OccupiedDomain {
    domain: usize,
    node: usize,
}

pub fn prepare(template: &Template, state: &State, selected: &NodeSet, tolerated: &NodeSet) -> Option<Box<dyn Filter>> {
    let Template { index, pod, .. } = template;
    if pod.spread.is_empty() {
        return None;
    }
    // A node that lacks the key of any constraint forms no domain for the others either.
    let columns: Vec<_> = pod.spread.iter().map(|spread| index.nodes.column(&spread.topology.name)).collect();
    let mut labelled = index.all();
    for column in &columns {
        labelled.intersect_with(&column.labelled);
    }
    let mut constraints = Vec::with_capacity(columns.len());
    for (spread, column) in pod.spread.iter().zip(columns) {
        let mut counted = labelled.clone();
        if spread.honours_affinity {
            counted &= selected;
        }
        if spread.honours_taints {
            counted &= tolerated;
        }
        let mut constraint = Constraint::new(template, spread, column, counted);
        constraint.count_existing_pods(template, state, spread);
        constraint.find_fewest();
        constraints.push(constraint);
    }
    Some(Box::new(PodTopologySpread { constraints }))
}

impl Constraint {
    fn new(template: &Template, spread: &Spread, column: Arc<Column>, counted: NodeSet) -> Self {
        let is_pinned = spread.honours_affinity && template.workload.is_on_every_node();
        Self {
            unknown: template.index.unknown_domains(&spread.topology.name),
            pods_if_pinned: is_pinned.then(|| vec![0; counted.len()]),
            pods: vec![0; column.domain_count()],
            occupied: Vec::new(),
            domains: column.domains_among(&counted),
            fewest: 0,
            at_fewest: 0,
            max_skew: spread.max_skew,
            min_domains: spread.min_domains,
            matches_itself: spread.selects(&template.pod.labels),
            counts_itself: spread.counts(&template.pod.labels),
            column,
            counted,
        }
    }

    /// Terminating pods do not count, and so neither do those that an outage has evicted.
    fn count_existing_pods(&mut self, template: &Template, state: &State, spread: &Spread) {
        for number in state.pod_sets_by_label.pods(&[Some(&template.namespace)], spread.selector.as_deref()) {
            let set = &state.pod_sets[number];
            if set.is_terminating || set.namespace != template.namespace || !spread.counts(&set.pod.labels) {
                continue;
            }
            let evicting_outage = template.outage.filter(|outage| (outage.evicts)(&set.pod));
            for &node in &set.nodes {
                let is_evicted = evicting_outage.is_some_and(|outage| outage.nodes.contains(node as usize));
                if !is_evicted {
                    self.count_pod(node as usize);
                }
            }
        }
    }

    /// Gives how many pods the node's domain had before, unless the node forms no domain.
    fn count_pod(&mut self, node: usize) -> Option<usize> {
        let domain = self.column.domain_of[node]? as usize;
        if !self.counted.contains(node) {
            return None;
        }
        if let Some(pods) = &mut self.pods_if_pinned {
            pods[node] += 1;
        }
        let before = self.pods[domain];
        self.pods[domain] += 1;
        if before == 0 {
            self.occupied.push(OccupiedDomain { domain, node });
        }
        Some(before as usize)
    }

    fn find_fewest(&mut self) {
        let empty_domains = self.domains - self.occupied.len();
        if empty_domains > 0 {
            self.fewest = 0;
            self.at_fewest = empty_domains;
            return;
        }
        let counts = self.occupied.iter().map(|occupied| self.pods[occupied.domain] as usize);
        self.fewest = counts.clone().min().unwrap_or(0);
        self.at_fewest = counts.filter(|&pods| pods == self.fewest).count();
    }

    /// The obstacle to one more pod in a domain that has `here`, if any. `spread` is this constraint's position.
    fn skew(&self, spread: usize, here: usize) -> Option<Obstacle> {
        let (fewest, domains) = if self.pods_if_pinned.is_some() { (here, 1) } else { (self.fewest, self.domains) };
        let has_too_few_domains = domains < self.min_domains;
        let fewest = if has_too_few_domains { 0 } else { fewest };
        let with_this_pod = if self.matches_itself { here + 1 } else { here };
        if with_this_pod <= fewest + self.max_skew {
            return None;
        }
        // Nodes whose domain is unknown may make up for too few known ones.
        if has_too_few_domains && self.unknown.values().any(|&passes| passes) {
            return None;
        }
        Some(Obstacle::Skew { spread, here, fewest, domains })
    }

    fn obstacle_at(&self, spread: usize, node: usize) -> Option<Obstacle> {
        let Some(domain) = self.column.domain_of[node] else {
            let may_have_the_key = self.unknown.get(&node) == Some(&true);
            return if may_have_the_key { None } else { Some(Obstacle::NoTopology { spread }) };
        };
        let here = match &self.pods_if_pinned {
            Some(pods) => pods[node],
            None => self.pods[domain as usize] as usize,
        };
        self.skew(spread, here)
    }

    fn survey_missing_key(&self, spread: usize, survey: &mut Survey) {
        let mut labelled = self.column.labelled.clone();
        for (&node, &passes) in &self.unknown {
            if passes {
                labelled.insert(node);
            }
        }
        survey.allow_only(&labelled, || Obstacle::NoTopology { spread });
    }

    fn survey_occupied_domains(&self, spread: usize, view: View, survey: &mut Survey) {
        let mut crowded = view.index.none();
        let mut sample = None;
        for &OccupiedDomain { domain, node } in &self.occupied {
            if let Some(skew) = self.skew(spread, self.pods[domain] as usize) {
                self.column.add_neighbours(node, &mut crowded);
                sample = Some(skew);
            }
        }
        if let Some(skew) = sample {
            survey.object(crowded, || skew);
        }
    }
}

impl Filter for PodTopologySpread {
    fn examine(&self, _: View, node: usize, found: &mut Vec<Obstacle>) {
        for (spread, constraint) in self.constraints.iter().enumerate() {
            if let Some(obstacle) = constraint.obstacle_at(spread, node) {
                found.push(obstacle);
            }
        }
    }

    fn survey(&self, view: View, survey: &mut Survey) {
        // A pinned pod counts by node, and with no skew allowed even an empty domain refuses.
        if self.constraints.iter().any(|constraint| constraint.pods_if_pinned.is_some() || constraint.max_skew == 0) {
            survey.examine_each(self, view, 0..view.index.node_count());
            return;
        }
        for (spread, constraint) in self.constraints.iter().enumerate() {
            constraint.survey_missing_key(spread, survey);
            constraint.survey_occupied_domains(spread, view, survey);
        }
    }

    fn placed(&mut self, node: usize) -> bool {
        let mut has_fewest_risen = false;
        for constraint in self.constraints.iter_mut().filter(|constraint| constraint.counts_itself) {
            if constraint.count_pod(node) == Some(constraint.fewest) {
                constraint.at_fewest -= 1;
                if constraint.at_fewest == 0 {
                    constraint.find_fewest();
                    has_fewest_risen = true;
                }
            }
        }
        has_fewest_risen
    }
}
