//! kube-scheduler's default scoring, but for the images that nodes hold. The weights are its default profile's.

use std::sync::Arc;

use indexmap::IndexMap;

use super::filters::{StaticFilters, Template, View};
use super::index::{Column, Index, NodeSet};
use super::ranking::{Load, Usage};
use super::resource::Resource;
use super::state::{PodSet, State};
use crate::model::keys::{HOSTNAME, ZONE};
use crate::model::{Amount, Effect, Kind, Node, NodeTerm, Pod, PodTerm, Replicas, Truth};
use crate::source::Text;

/// Past so many steps, a pod goes to the least allocated node, which takes no look at the others.
const MOST_STEPS: usize = 500_000;

const HIGHEST: i64 = 100;
const TAINT_TOLERATION_WEIGHT: i64 = 3;
const NODE_AFFINITY_WEIGHT: i64 = 2;
const INTER_POD_AFFINITY_WEIGHT: i64 = 2;
const POD_TOPOLOGY_SPREAD_WEIGHT: i64 = 2;
/// That of NodeResourcesFit, and of NodeResourcesBalancedAllocation.
const RESOURCES_WEIGHT: i64 = 1;
/// The topology keys and `maxSkew` by which a controller's pods are spread if they have no constraint.
const DEFAULT_SPREAD: [(&str, usize); 2] = [(HOSTNAME, 3), (ZONE, 5)];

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
    /// By node: how many of its `PreferNoSchedule` taints the pod does not tolerate. None if no node has such a taint.
    soft_taints: Option<Vec<i64>>,
    /// By node: the weights of the preferred terms that it matches. None if the pod has no such term.
    node_affinity: Option<Vec<i64>>,
    pod_affinity: Vec<Tally>,
    spread: Vec<SoftSpread>,
    /// The nodes that spread is scored on.
    has_every_key: NodeSet,
}

/// A number for each domain of one topology key.
struct Tally {
    column: Arc<Column>,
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
        let column = index.nodes.column(&key.into());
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
        let nodes = &index.cluster.nodes;
        let preferred = pod.preferences.as_ref().map_or(&[][..], |preferences| &preferences.nodes);
        let weights_at = |node: &Node| {
            let matches =
                |term: &NodeTerm| !term.is_empty() && matches!(term.matches(node, &workload.steps), Truth::Yes);
            preferred.iter().filter(|(_, term)| matches(term)).map(|(weight, _)| weight).sum()
        };
        let mut scorer = Self {
            load: Load::requested(pod),
            requests: ["cpu", "memory"].map(|resource| Amount::of(&pod.requests, resource).map_or(0, Amount::units)),
            soft_taints: index.nodes.has_soft_taints.then(|| nodes.iter().map(|node| soft_taints(pod, node)).collect()),
            node_affinity: (!preferred.is_empty()).then(|| nodes.iter().map(weights_at).collect()),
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
    pub fn best(&self, View { index, state, .. }: View, feasible: &NodeSet) -> Option<usize> {
        let nodes: Vec<_> = feasible.ones().collect();
        let mut scores = vec![0; nodes.len()];
        let mut add = |weight: i64, of_plugin: Vec<i64>| {
            for (score, own) in scores.iter_mut().zip(of_plugin) {
                *score += weight * own;
            }
        };
        let normalize = |by_node: &[i64]| normalized(nodes.iter().map(|&node| by_node[node]).collect());
        // A plugin that would give every node the same score is left out.
        if let Some(soft_taints) = &self.soft_taints {
            add(-TAINT_TOLERATION_WEIGHT, normalize(soft_taints));
        }
        if let Some(node_affinity) = &self.node_affinity {
            add(NODE_AFFINITY_WEIGHT, normalize(node_affinity));
        }
        if !self.pod_affinity.is_empty() {
            add(INTER_POD_AFFINITY_WEIGHT, self.pod_affinity_scores(&nodes));
        }
        if !self.spread.is_empty() {
            add(POD_TOPOLOGY_SPREAD_WEIGHT, self.spread_scores(feasible, &nodes));
        }
        add(
            RESOURCES_WEIGHT,
            nodes
                .iter()
                .map(|&node| self.least_allocated(index.nodes.sizes[node], state.ranking.usage(node)))
                .collect(),
        );
        if self.requests != [0, 0] {
            add(RESOURCES_WEIGHT, self.balanced_allocation_scores(state, &nodes));
        }

        let highest = scores.iter().copied().max()?;
        let tied = nodes.iter().zip(scores).filter(|&(_, score)| score == highest).map(|(&node, _)| node);
        tied.min_by_key(|&node| {
            let fullness = state.ranking.usage(node).fullness(self.load, index.nodes.sizes[node]);
            (fullness.to_bits(), index.nodes.name_rank[node])
        })
    }

    fn pod_affinity_scores(&self, nodes: &[usize]) -> Vec<i64> {
        let sum_at = |&node: &usize| self.pod_affinity.iter().filter_map(|tally| tally.at(node)).sum();
        let sums: Vec<i64> = nodes.iter().map(sum_at).collect();
        let least = sums.iter().copied().min().unwrap_or(0);
        normalized(sums.iter().map(|sum| sum - least).collect())
    }

    /// `nodes` are those of `feasible`.
    fn spread_scores(&self, feasible: &NodeSet, nodes: &[usize]) -> Vec<i64> {
        let scored = feasible & &self.has_every_key;
        let mut crowding = vec![0.0; nodes.len()];
        for SoftSpread { pods, max_skew } in &self.spread {
            // The nodes that lack the key count as one more domain.
            let domains = pods.column.domains_among(&scored) + usize::from(!scored.is_subset(&pods.column.labelled));
            let weight = ((domains + 2) as f64).ln();
            for (sum, &node) in crowding.iter_mut().zip(nodes) {
                *sum += pods.at(node).map_or(0.0, |count| count as f64 * weight + (max_skew - 1) as f64);
            }
        }
        let rounded = |(sum, &node): (f64, &usize)| scored.contains(node).then(|| sum.round() as i64);
        let crowding: Vec<_> = crowding.into_iter().zip(nodes).map(rounded).collect();
        let least = crowding.iter().flatten().min().unwrap_or(&0);
        let most = crowding.iter().flatten().max().unwrap_or(&0);
        let score = |own: i64| (HIGHEST * (most + least - own)).checked_div(*most).unwrap_or(HIGHEST);
        crowding.iter().map(|own| own.map_or(0, score)).collect()
    }

    fn least_allocated(&self, size: Load, usage: Usage) -> i64 {
        if size.cpu.is_infinite() {
            return HIGHEST;
        }
        let load = usage.with_pod(self.load).load();
        let left = |size: f64, load: f64| ((size - load).max(0.0) * HIGHEST as f64 / size) as i64;
        (left(size.cpu, load.cpu) + left(size.memory, load.memory)) / 2
    }

    fn balanced_allocation_scores(&self, state: &State, nodes: &[usize]) -> Vec<i64> {
        let share_taken = |resource: Option<&Resource>, request: i64, node: usize| {
            let Some(resource) = resource else { return 0.0 };
            let taken = resource.allocatable[node].saturating_sub(resource.free(node)).saturating_add(request);
            (taken as f64 / resource.allocatable[node] as f64).min(1.0)
        };
        let (cpu, memory) = (state.resources.get("cpu"), state.resources.get("memory"));
        let [cpu_request, memory_request] = self.requests;
        let score = |&node: &usize| {
            let deviation =
                (share_taken(cpu, cpu_request, node) - share_taken(memory, memory_request, node)).abs() / 2.0;
            ((1.0 - deviation) * HIGHEST as f64) as i64
        };
        nodes.iter().map(score).collect()
    }
}

fn normalized(mut values: Vec<i64>) -> Vec<i64> {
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
