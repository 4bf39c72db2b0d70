//! The filters of one template, ready to be put to nodes.

use std::collections::BTreeMap;

use super::filters::{Filter, View};
use super::index::NodeSet;
use super::obstacle::{Diagnosis, Obstacle, Reason, RoomLeft};
use super::survey::Survey;
use crate::model::{Amount, Block, Pod, Workload};

/// How many of the nearest nodes a diagnosis keeps.
pub const MOST_NEAREST: usize = 100;

pub struct Attempt {
    filters: Vec<Box<dyn Filter>>,
    scratch: Vec<Obstacle>,
}

impl Attempt {
    pub fn new(filters: Vec<Box<dyn Filter>>) -> Self {
        Self { filters, scratch: Vec::new() }
    }

    /// Stops at the first filter that refuses, as the scheduler does.
    pub fn refusal(&mut self, view: View, node: usize) -> Option<Reason> {
        self.scratch.clear();
        self.filters.iter().find_map(|filter| {
            filter.examine(view, node, &mut self.scratch);
            self.scratch.first().map(Obstacle::reason)
        })
    }

    /// Everything against the node, and how many of the first of those the scheduler reports.
    pub fn obstacles(&self, view: View, node: usize) -> (Vec<Obstacle>, usize) {
        let (mut found, mut reported) = (Vec::new(), 0);
        for filter in &self.filters {
            filter.examine(view, node, &mut found);
            if reported == 0 {
                reported = if filter.reports_all() { found.len() } else { found.len().min(1) };
            }
        }
        (found, reported)
    }

    /// True if a node that was refused may pass now.
    pub fn placed(&mut self, node: usize) -> bool {
        self.filters.iter_mut().fold(false, |reopened, filter| filter.placed(node) | reopened)
    }

    pub fn survey(&self, view: View) -> Survey {
        Survey::of(&self.filters, view, false)
    }

    /// It may pass a node that `refusal` would not.
    pub fn rough_survey(&self, view: View) -> Survey {
        Survey::of(&self.filters, view, true)
    }

    /// Those of `among` with the least against them, each with all of it.
    pub fn nearest(&self, view: View, survey: &Survey, among: NodeSet, most: usize) -> Vec<(usize, Vec<Obstacle>)> {
        let nodes = survey.nearest(view.index, among, most);
        nodes.into_iter().map(|node| (node, self.obstacles(view, node).0)).collect()
    }

    /// How many nodes the scheduler gives each of its phrases.
    fn tally(&self, view: View, survey: &Survey) -> BTreeMap<String, usize> {
        let (mut left, mut phrases) = (view.index.all(), BTreeMap::<_, NodeSet>::new());
        for of_filter in survey.objections.chunk_by(|one, next| one.filter == next.filter) {
            let reports_all = self.filters[of_filter[0].filter].reports_all();
            for together in of_filter.chunks(if reports_all { of_filter.len() } else { 1 }) {
                for objection in together.iter().filter(|objection| !objection.nodes.is_disjoint(&left)) {
                    let mut nodes = left.clone();
                    nodes.intersect_with(&objection.nodes);
                    phrases.entry(objection.obstacle.phrase()).or_default().union_with(&nodes);
                }
                together.iter().for_each(|objection| left.difference_with(&objection.nodes));
            }
        }
        phrases.into_iter().map(|(phrase, nodes)| (phrase, nodes.count_ones(..))).collect()
    }

    /// `only` is the node that the pod is meant for, as a DaemonSet's is.
    pub fn diagnose(&self, view: View, workload: &Workload, blocks: Vec<Block>, only: Option<usize>) -> Diagnosis {
        let (index, claims) = (view.index, &view.state.claims);
        let (counts, nearest, usable): (_, _, NodeSet) = if let Some(node) = only {
            let (obstacles, reported) = self.obstacles(view, node);
            let mut counts = BTreeMap::from_iter(obstacles[..reported].iter().map(|obstacle| (obstacle.phrase(), 1)));
            counts.extend((index.rank.len() > 1).then(|| (Obstacle::NotNamed.phrase(), index.rank.len() - 1)));
            let is_usable = obstacles.iter().all(|obstacle| obstacle.reason() == Reason::Room);
            (counts, vec![(node, obstacles)], is_usable.then_some(node).into_iter().collect())
        } else {
            let survey = self.survey(view);
            let usable = survey.passing(index, |reason| reason == Reason::Room);
            let mut among = index.all();
            if workload.policy.keeps_to_its_selector {
                let selected = survey.passing(index, |reason| reason != Reason::Selector);
                if !selected.is_clear() {
                    among = selected;
                }
            }
            (self.tally(view, &survey), self.nearest(view, &survey, among, MOST_NEAREST), usable)
        };
        let hopeless_claims = claims.hopeless(view.claims);
        let lacks_a_volume = !(blocks.is_empty() && hopeless_claims.is_empty())
            || nearest.iter().flat_map(|(_, all)| all).any(|one| matches!(one, Obstacle::NoVolume(_)));
        Diagnosis {
            message: message(index.rank.len(), &blocks, counts),
            taken_by: if lacks_a_volume { claims.takers() } else { Default::default() },
            room: room_left(view, &workload.pod, &usable),
            hopeless_claims,
            blocks,
            nearest,
        }
    }
}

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
    Some(if nodes == 0 {
        "no nodes available to schedule pods".to_owned()
    } else {
        format!("0/{nodes} nodes are available: {reasons}.")
    })
}

/// `usable` are the nodes that have nothing against the pod but their room.
fn room_left(view: View, pod: &Pod, usable: &NodeSet) -> Vec<RoomLeft> {
    let left = |request: &Amount| {
        let room = &view.state.rooms[&request.resource];
        if usable.is_clear() || !usable.is_subset(room.lacking(request.units())) {
            return None;
        }
        let mut left = RoomLeft { resource: request.resource.clone(), total: 0, most_on_one: 0, largest_node: 0 };
        for node in usable.ones() {
            left.total = left.total.saturating_add(room.free(node).max(0));
            left.most_on_one = left.most_on_one.max(room.free(node));
            left.largest_node = left.largest_node.max(room.whole[node]);
        }
        Some(left)
    };
    pod.requests.iter().filter_map(left).collect()
}
