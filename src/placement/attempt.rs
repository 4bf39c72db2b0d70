//! The filters of one template, ready to be put to nodes.

use std::collections::BTreeMap;

use super::claims::Binding;
use super::filters::{Filter, View};
use super::obstacle::{Block, Diagnosis, Obstacle, Reason, RoomLeft};
use crate::model::{Amount, Pod};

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

    /// `only` is the node that the pod is meant for, as a DaemonSet's is.
    pub fn diagnose(&self, view: View, pod: &Pod, blocks: Vec<Block>, only: Option<usize>) -> Diagnosis {
        let nodes = &view.index.cluster.nodes;
        let (mut counts, mut nearest) = (BTreeMap::new(), Vec::new());
        for node in only.map_or(0..nodes.len(), |node| node..node + 1) {
            let (obstacles, reported) = self.obstacles(view, node);
            let mut phrases: Vec<_> = obstacles[..reported].iter().map(Obstacle::phrase).collect();
            phrases.sort();
            phrases.dedup();
            phrases.into_iter().for_each(|phrase| *counts.entry(phrase).or_insert(0) += 1);
            nearest.push((node, obstacles));
        }
        if only.is_some() && nodes.len() > 1 {
            counts.insert(Obstacle::NotNamed.phrase(), nodes.len() - 1);
        }
        let room = room_left(view, pod, &nearest);
        // Being the wrong kind of node weighs more than being busy.
        let distance = |obstacles: &[Obstacle]| {
            obstacles.iter().map(|obstacle| if obstacle.reason() <= Reason::Selector { 3 } else { 2 }).sum::<usize>()
        };
        nearest.sort_by_cached_key(|(node, obstacles)| (distance(obstacles), view.index.rank[*node]));
        nearest.truncate(MOST_NEAREST);

        let claims = &view.state.claims;
        let waiting =
            view.claims.iter().map(|&claim| &claims.states[claim]).filter(|held| held.binding == Binding::Waiting);
        let hopeless = waiting.filter(|held| {
            !held.class.is_some_and(|class| class.provisions()) && claims.suitable(&held.claim).next().is_none()
        });
        let taken_by = claims
            .taken_by
            .iter()
            .filter(|_| !pod.mounts.is_empty())
            .map(|claim| claim.map(|claim| claims.states[claim].claim.clone()));
        Diagnosis {
            message: message(nodes.len(), &blocks, counts),
            hopeless_claims: hopeless.map(|held| held.claim.clone()).collect(),
            taken_by: taken_by.collect(),
            blocks,
            nearest,
            room,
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

fn room_left(view: View, pod: &Pod, examined: &[(usize, Vec<Obstacle>)]) -> Vec<RoomLeft> {
    let usable = || {
        examined
            .iter()
            .filter(|(_, obstacles)| obstacles.iter().all(|obstacle| obstacle.reason() == Reason::Room))
            .map(|(node, _)| *node)
    };
    let left = |request: &Amount| {
        let free = || usable().map(|node| view.state.free[&request.resource][node].max(0));
        let size =
            |node: usize| Some(Amount::of(view.index.cluster.nodes[node].room.as_ref()?, &request.resource)?.units());
        let (total, largest_node) = (free().fold(0, i64::saturating_add), usable().filter_map(size).max().unwrap_or(0));
        let most_on_one = free().max().filter(|&most| most < request.units())?;
        Some(RoomLeft { resource: request.resource.clone(), total, most_on_one, largest_node })
    };
    pod.requests.iter().filter_map(left).collect()
}
