//! kube-scheduler's default scoring, but for the images that nodes hold. The weights are its default profile's.

use std::cmp::Reverse;
use std::rc::Rc;

use indexmap::IndexMap;

use super::filters::{StaticFilters, Template, View};
use super::index::{Column, Index, NodeSet};
use super::ranking::Load;
use super::state::{PodSet, State};
use crate::model::{Amount, Effect, Kind, Node, NodeTerm, Pod, PodTerm, Replicas, Truth};
use crate::source::Text;

/// Past so many steps, a pod goes to the least allocated node, which takes no look at the others.
const MOST_STEPS: usize = 500_000;

const HIGHEST: i64 = 100;
/// The topology keys and `maxSkew` by which a controller's pods are spread if they have no constraint.
const DEFAULT_SPREAD: [(&str, usize); 2] = [("kubernetes.io/hostname", 3), ("topology.kubernetes.io/zone", 5)];

/// A step is a look at one node for one pod, or at one other template for one workload.
pub fn is_affordable(index: &Index) -> bool {
    let templates = index.workloads.len() + index.cluster.pods.len();
    let mut steps = 0;
    for workload in index.workloads.iter().filter(|workload| !workload.is_all_running()) {
        if let Replicas::Exactly(count) | Replicas::Between { most: count, .. } = workload.replicas {
            steps += count.saturating_sub(workload.running.len()) * index.node_count() + templates;
        }
    }
    steps <= MOST_STEPS
}

/// Scores the nodes for the pods of one template.
pub struct Scorer {
    load: Load,
    /// CPU and memory as they are requested, with no small default.
    requests: [i64; 2],
    /// By node: how many of its `PreferNoSchedule` taints the pod does not tolerate.
    soft_taints: Vec<i64>,
    /// By node: the weights of the preferred terms that it matches.
    node_affinity: Vec<i64>,
    pod_affinity: Vec<Tally>,
    spread: Vec<SoftSpread>,
    /// The nodes that spread is scored on.
    has_every_key: NodeSet,
}

/// A number for each domain of one topology key.
struct Tally {
    column: Rc<Column>,
    by_domain: Vec<i64>,
    /// What each of the template's own pods adds.
    own: i64,
}

struct SoftSpread {
    pods: Tally,
    max_skew: usize,
}

impl Tally {
    fn new(index: &Index, key: &str, own: i64) -> Self {
        let column = index.column(&key.into());
        Self { by_domain: vec![0; column.domain_count()], column, own }
    }

    fn add(&mut self, node: usize, amount: i64) {
        if let Some(domain) = self.column.domain_of[node] {
            self.by_domain[domain as usize] += amount;
        }
    }

    fn at(&self, node: usize) -> Option<i64> {
        Some(self.by_domain[self.column.domain_of[node]? as usize])
    }
}

impl Scorer {
    pub fn new(template: &Template, static_filters: &StaticFilters, state: &State) -> Self {
        let Template { index, pod, workload, .. } = template;
        let preferred = pod.preferences.as_ref().map_or(&[][..], |preferences| &preferences.nodes);
        let weights_at = |node: &Node| {
            let matches =
                |term: &NodeTerm| !term.is_empty() && matches!(term.matches(node, &workload.steps), Truth::Yes);
            preferred.iter().filter(|(_, term)| matches(term)).map(|(weight, _)| weight).sum()
        };
        let mut scorer = Self {
            load: Load::requested(pod),
            requests: ["cpu", "memory"].map(|resource| Amount::of(&pod.requests, resource).map_or(0, Amount::units)),
            soft_taints: index.cluster.nodes.iter().map(|node| soft_taints(pod, node)).collect(),
            node_affinity: index.cluster.nodes.iter().map(weights_at).collect(),
            pod_affinity: pod_affinity(template, state),
            spread: Vec::new(),
            has_every_key: index.all(),
        };
        scorer.add_own_spread(template, static_filters, state);
        if pod.spread.is_empty() && scorer.spread.is_empty() {
            scorer.add_default_spread(template, state);
        }
        scorer
    }

    fn add_own_spread(&mut self, template: &Template, static_filters: &StaticFilters, state: &State) {
        for spread in template.pod.preferences.iter().flat_map(|preferences| &preferences.spread) {
            let mut pods =
                Tally::new(template.index, &spread.topology.name, spread.counts(&template.pod.labels).into());
            let is_counted = |set: &&PodSet| {
                !set.is_terminating && set.namespace == template.namespace && spread.counts(&set.pod.labels)
            };
            for node in state.pod_sets.iter().filter(is_counted).flat_map(|set| &set.nodes).map(|&node| node as usize) {
                if (!spread.honours_affinity || static_filters.selected.contains(node))
                    && (!spread.honours_taints || static_filters.tolerated.contains(node))
                {
                    pods.add(node, 1);
                }
            }
            self.has_every_key.intersect_with(&pods.column.labelled);
            self.spread.push(SoftSpread { pods, max_skew: spread.max_skew });
        }
    }

    fn add_default_spread(&mut self, template: &Template, state: &State) {
        if matches!(template.workload.kind, Kind::Pod | Kind::Job | Kind::CronJob) {
            return;
        }
        let is_own = |set: &&PodSet| !set.is_terminating && set.workload.as_ref() == Some(&template.workload.id);
        for (key, max_skew) in DEFAULT_SPREAD {
            let mut pods = Tally::new(template.index, key, 1);
            for &node in state.pod_sets.iter().filter(is_own).flat_map(|set| &set.nodes) {
                pods.add(node as usize, 1);
            }
            self.spread.push(SoftSpread { pods, max_skew });
        }
    }

    pub fn placed(&mut self, node: usize) {
        for tally in self.pod_affinity.iter_mut().chain(self.spread.iter_mut().map(|spread| &mut spread.pods)) {
            tally.add(node, tally.own);
        }
    }

    /// The scheduler breaks a tie at random. Here the least allocated wins it, and then the first by name.
    pub fn best(&self, view: View, feasible: &NodeSet) -> Option<usize> {
        let nodes: Vec<_> = feasible.ones().collect();
        let taints = shares_of_the_most(nodes.iter().map(|&node| self.soft_taints[node]).collect());
        let node_affinity = shares_of_the_most(nodes.iter().map(|&node| self.node_affinity[node]).collect());
        let pod_affinity = self.pod_affinity_scores(&nodes);
        let spread = self.spread_scores(feasible);
        let ranking = &view.state.ranking;
        let best = (0..nodes.len()).min_by_key(|&at| {
            let node = nodes[at];
            let score = 3 * (HIGHEST - taints[at])
                + 2 * (node_affinity[at] + pod_affinity[at] + spread[at])
                + self.least_allocated(view.state, node)
                + self.balanced_allocation(view.state, node);
            let fullness = ranking.usage(node).fullness(self.load, ranking.size(node));
            (Reverse(score), fullness.to_bits(), view.index.name_rank[node])
        });
        best.map(|at| nodes[at])
    }

    fn pod_affinity_scores(&self, nodes: &[usize]) -> Vec<i64> {
        let sum_at = |&node: &usize| self.pod_affinity.iter().filter_map(|tally| tally.at(node)).sum();
        let sums: Vec<i64> = nodes.iter().map(sum_at).collect();
        let least = sums.iter().copied().min().unwrap_or(0);
        shares_of_the_most(sums.iter().map(|sum| sum - least).collect())
    }

    fn spread_scores(&self, feasible: &NodeSet) -> Vec<i64> {
        let scored = feasible & &self.has_every_key;
        let mut crowding = vec![0.0; feasible.len()];
        for SoftSpread { pods, max_skew } in &self.spread {
            // The nodes that lack the key count as one more domain.
            let domains = pods.column.domains_among(&scored) + usize::from(!scored.is_subset(&pods.column.labelled));
            let weight = ((domains + 2) as f64).ln();
            for node in scored.ones() {
                crowding[node] += pods.at(node).map_or(0.0, |count| count as f64 * weight + (max_skew - 1) as f64);
            }
        }
        let rounded = |node: usize| crowding[node].round() as i64;
        let least = scored.ones().map(rounded).min().unwrap_or(0);
        let most = scored.ones().map(rounded).max().unwrap_or(0);
        let score = |node| (HIGHEST * (most + least - rounded(node))).checked_div(most).unwrap_or(HIGHEST);
        feasible.ones().map(|node| if scored.contains(node) { score(node) } else { 0 }).collect()
    }

    fn least_allocated(&self, state: &State, node: usize) -> i64 {
        let (size, load) = (state.ranking.size(node), state.ranking.usage(node).with_pod(self.load).load());
        if size.cpu.is_infinite() {
            return HIGHEST;
        }
        let left = |size: f64, load: f64| ((size - load).max(0.0) * HIGHEST as f64 / size) as i64;
        (left(size.cpu, load.cpu) + left(size.memory, load.memory)) / 2
    }

    /// A pod that requests neither CPU nor memory is not scored.
    fn balanced_allocation(&self, state: &State, node: usize) -> i64 {
        let share_taken = |name: &str, request: i64| {
            let Some(resource) = state.resources.get(name) else { return 0.0 };
            let taken = resource.allocatable[node].saturating_sub(resource.free(node)).saturating_add(request);
            (taken as f64 / resource.allocatable[node] as f64).min(1.0)
        };
        match self.requests {
            [0, 0] => 0,
            [cpu, memory] => {
                let deviation = (share_taken("cpu", cpu) - share_taken("memory", memory)).abs() / 2.0;
                ((1.0 - deviation) * HIGHEST as f64) as i64
            }
        }
    }
}

fn shares_of_the_most(mut values: Vec<i64>) -> Vec<i64> {
    let most = values.iter().copied().max().unwrap_or(0);
    for value in &mut values {
        *value = (HIGHEST * *value).checked_div(most).unwrap_or(0);
    }
    values
}

fn soft_taints(pod: &Pod, node: &Node) -> i64 {
    let soft = node.taints.iter().filter(|taint| taint.effect == Effect::PreferNoSchedule);
    soft.filter(|taint| !pod.tolerations.iter().any(|toleration| toleration.covers(taint))).count() as i64
}

fn preferred_terms(pod: &Pod) -> impl Iterator<Item = (i64, &PodTerm)> {
    pod.preferences.iter().flat_map(|preferences| &preferences.pods).map(|(weight, term)| (*weight, term))
}

/// The terms by which a pod that has a node draws others to it, or away. A required affinity weighs 1.
fn terms_for_others(pod: &Pod) -> impl Iterator<Item = (i64, &PodTerm)> {
    preferred_terms(pod).chain(pod.affinity.iter().map(|term| (1, term)))
}

/// A tally for each topology key of the pod's terms, and of other pods' terms that select it.
fn pod_affinity(template: &Template, state: &State) -> Vec<Tally> {
    let Template { index, pod, namespace, .. } = template;
    let selects = |term, own, namespace, labels| index.cluster.term_selects(term, own, namespace, labels);
    let mut tallies = IndexMap::<Text, Tally>::new();
    let mut add = |term: &PodTerm, weight: i64, set: Option<&PodSet>| {
        let key = &term.topology.name;
        let tally = tallies.entry(key.clone()).or_insert_with(|| Tally::new(index, key, 0));
        match set {
            Some(set) => set.nodes.iter().for_each(|&node| tally.add(node as usize, weight)),
            None => tally.own += weight,
        }
    };
    // Between two of its own pods, a term counts from both sides.
    for (weight, term) in preferred_terms(pod).chain(terms_for_others(pod)) {
        if selects(term, namespace, namespace, &pod.labels) {
            add(term, weight, None);
        }
    }
    for set in &state.pod_sets {
        for (weight, term) in preferred_terms(pod) {
            if selects(term, namespace, &set.namespace, &set.pod.labels) {
                add(term, weight, Some(set));
            }
        }
        for (weight, term) in terms_for_others(&set.pod) {
            if selects(term, &set.namespace, namespace, &pod.labels) {
                add(term, weight, Some(set));
            }
        }
    }
    tallies.into_values().collect()
}
