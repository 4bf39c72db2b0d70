//! The filters of one pod template, and the diagnosis of a pod that they let onto no node.

use std::collections::BTreeMap;

use super::filters::{Filter, View};
use super::index::NodeSet;
use super::obstacle::{Diagnosis, FreeResource, Obstacle, Reason};
use super::survey::{Precision, Survey};
use crate::model::{Block, Pod, Workload};

/// How many of the nearest nodes a diagnosis keeps.
pub const MOST_NEAREST: usize = 100;
/// The same for a pod that no node could take, where what each node has against it is a side matter.
const MOST_NEAREST_IF_HOPELESS: usize = 25;

pub struct Attempt {
    filters: Vec<Box<dyn Filter>>,
    /// Reused by `refusal`, which is called for every pod.
    scratch: Vec<Obstacle>,
}

/// What all the filters have against one node.
struct Examination {
    obstacles: Vec<Obstacle>,
    /// How many of the first obstacles the scheduler reports.
    reported: usize,
}

/// The part of a diagnosis that comes from the nodes.
struct NodeResults {
    /// By the scheduler's phrase: how many nodes it is said of.
    counts: BTreeMap<String, usize>,
    nearest: Vec<(usize, Vec<Obstacle>)>,
    /// The nodes that have nothing against the pod but a lack of resources.
    usable: NodeSet,
}

impl Attempt {
    pub fn new(filters: Vec<Box<dyn Filter>>) -> Self {
        Self { filters, scratch: Vec::new() }
    }

    /// Stops at the first filter that refuses, as the scheduler does.
    pub fn refusal(&mut self, view: View, node: usize) -> Option<Reason> {
        self.scratch.clear();
        for filter in &self.filters {
            filter.examine(view, node, &mut self.scratch);
            if let Some(obstacle) = self.scratch.first() {
                return Some(obstacle.reason());
            }
        }
        None
    }

    /// Everything against the node.
    pub fn obstacles(&self, view: View, node: usize) -> Vec<Obstacle> {
        self.examine(view, node).obstacles
    }

    fn examine(&self, view: View, node: usize) -> Examination {
        let mut obstacles = Vec::new();
        let mut reported = 0;
        for filter in &self.filters {
            filter.examine(view, node, &mut obstacles);
            if reported == 0 && !obstacles.is_empty() {
                reported = if filter.reports_all() { obstacles.len() } else { 1 };
            }
        }
        Examination { obstacles, reported }
    }

    /// Tells the filters that a pod went to the node. True if a node that was refused may pass now.
    pub fn placed(&mut self, node: usize) -> bool {
        let mut is_reopened = false;
        for filter in &mut self.filters {
            is_reopened |= filter.placed(node);
        }
        is_reopened
    }

    pub fn survey(&self, view: View) -> Survey {
        Survey::of(&self.filters, view, Precision::Exact)
    }

    /// A quicker survey, which may pass a node that `refusal` would not.
    pub fn rough_survey(&self, view: View) -> Survey {
        Survey::of(&self.filters, view, Precision::Rough)
    }

    /// The nodes of `among` with the least against them, each with all of it.
    pub fn nearest(&self, view: View, survey: &Survey, among: NodeSet, most: usize) -> Vec<(usize, Vec<Obstacle>)> {
        let nodes = survey.nearest(view.index, among, most);
        nodes.into_iter().map(|node| (node, self.obstacles(view, node))).collect()
    }

    /// `only` is the node that the pod is meant for, as a DaemonSet's is.
    pub fn diagnose(&self, view: View, workload: &Workload, blocks: Vec<Block>, only: Option<usize>) -> Diagnosis {
        let claims = &view.state.claims;
        let mut diagnosis = Diagnosis { blocks, hopeless_claims: claims.hopeless(view.claims), ..Diagnosis::default() };
        let most = if diagnosis.is_hopeless() { MOST_NEAREST_IF_HOPELESS } else { MOST_NEAREST };
        let NodeResults { counts, nearest, usable } = match only {
            Some(node) => self.results_on_one_node(view, node),
            None => self.results_on_all_nodes(view, workload, most),
        };
        diagnosis.message = message(view.index.node_count(), &diagnosis.blocks, counts);
        diagnosis.is_cut = nearest.len() == most && view.index.node_count() > most;
        diagnosis.nearest = nearest;
        diagnosis.free = free_resource(view, &workload.pod, &usable);
        if diagnosis.is_hopeless() || diagnosis.obstacles().any(|obstacle| matches!(obstacle, Obstacle::NoVolume(_))) {
            diagnosis.taken_by = claims.takers();
        }
        diagnosis
    }

    fn results_on_one_node(&self, view: View, node: usize) -> NodeResults {
        let Examination { obstacles, reported } = self.examine(view, node);
        let mut counts = BTreeMap::new();
        for obstacle in &obstacles[..reported] {
            counts.insert(obstacle.phrase(), 1);
        }
        let other_nodes = view.index.node_count() - 1;
        if other_nodes > 0 {
            counts.insert(Obstacle::NotNamed.phrase(), other_nodes);
        }
        let is_usable = obstacles.iter().all(|obstacle| obstacle.reason() == Reason::Resources);
        let usable = if is_usable { NodeSet::from_iter([node]) } else { NodeSet::new() };
        NodeResults { counts, nearest: vec![(node, obstacles)], usable }
    }

    fn results_on_all_nodes(&self, view: View, workload: &Workload, most: usize) -> NodeResults {
        let survey = self.survey(view);
        let mut among = view.index.all();
        if workload.policy.keeps_to_its_selector {
            let selected = survey.passing(view.index, |reason| reason != Reason::Selector);
            if !selected.is_clear() {
                among = selected;
            }
        }
        NodeResults {
            counts: self.count_phrases(view, &survey),
            nearest: self.nearest(view, &survey, among, most),
            usable: survey.passing(view.index, |reason| reason == Reason::Resources),
        }
    }

    /// How many nodes the scheduler gives each of its phrases. A node counts only for the first filter that refuses it.
    fn count_phrases(&self, view: View, survey: &Survey) -> BTreeMap<String, usize> {
        let mut not_refused = view.index.all();
        let mut phrases = BTreeMap::<String, NodeSet>::new();
        for of_filter in survey.objections.chunk_by(|one, next| one.filter == next.filter) {
            let filter = &self.filters[of_filter[0].filter];
            let reported_together = if filter.reports_all() { of_filter.len() } else { 1 };
            for objections in of_filter.chunks(reported_together) {
                for objection in objections {
                    if !objection.nodes.is_disjoint(&not_refused) {
                        let mut nodes = not_refused.clone();
                        nodes.intersect_with(&objection.nodes);
                        phrases.entry(objection.obstacle.phrase()).or_default().union_with(&nodes);
                    }
                }
                for objection in objections {
                    not_refused.difference_with(&objection.nodes);
                }
            }
        }
        phrases.into_iter().map(|(phrase, nodes)| (phrase, nodes.count_ones(..))).collect()
    }
}

/// The scheduler's words, unless it would have none.
fn message(nodes: usize, blocks: &[Block], counts: BTreeMap<String, usize>) -> Option<String> {
    let reasons = match blocks.first() {
        Some(block) => block.phrase()?,
        None => {
            // The scheduler sorts these as text, count included.
            let mut parts: Vec<_> = counts.iter().map(|(phrase, count)| format!("{count} {phrase}")).collect();
            parts.sort();
            parts.join(", ")
        }
    };
    if nodes == 0 {
        return Some("no nodes available to schedule pods".to_owned());
    }
    Some(format!("0/{nodes} nodes are available: {reasons}."))
}

/// What the `usable` nodes have left of each resource that all of them lack.
fn free_resource(view: View, pod: &Pod, usable: &NodeSet) -> Vec<FreeResource> {
    let mut lacking = Vec::new();
    for request in &pod.requests {
        let resource = &view.state.resources[&request.resource];
        if usable.is_clear() || !usable.is_subset(resource.lacking(request.units())) {
            continue;
        }
        let mut left = FreeResource { resource: request.resource.clone(), total: 0, most_on_one: 0, largest_node: 0 };
        for node in usable.ones() {
            left.total = left.total.saturating_add(resource.free(node).max(0));
            left.most_on_one = left.most_on_one.max(resource.free(node));
            left.largest_node = left.largest_node.max(resource.allocatable[node]);
        }
        lacking.push(left);
    }
    lacking
}
