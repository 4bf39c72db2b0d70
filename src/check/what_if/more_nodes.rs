//! How many more nodes would cure a shortfall of room, ports or anti-affinity.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use crate::check::pipeline::Analysis;
use crate::model::keys::HOSTNAME;
use crate::model::wording::agree;
use crate::model::{Amount, Cluster, Label, Node, Place, Rule, RunningPod, Workload, WorkloadId};
use crate::placement::{self, Obstacle, Placement, Reason, Scene};

/// How many nodes and pods may be placed in all. It is a count, so that the answer is the same on any machine.
const BUDGET: usize = 100_000;

pub fn add_counts(analysis: &mut Analysis) {
    let Analysis { cluster, workloads, placements, findings, .. } = analysis;
    let scene = Scene { cluster, workloads, placements };
    let mut short = HashMap::<&WorkloadId, Vec<usize>>::default();
    for (position, (workload, _)) in scene.each().enumerate().filter(|(_, (_, placement))| placement.is_short()) {
        short.entry(&workload.id).or_default().push(position);
    }
    let mut search = Search::new(scene);
    for finding in findings {
        if !finding.is_error() || !matches!(finding.rule, Rule::InsufficientResources | Rule::TooFewNodes) {
            continue;
        }
        let positions: Vec<_> = finding.workloads.iter().filter_map(|id| short.get(id)).flatten().copied().collect();
        if let Some(model) = model(scene, &positions)
            && let Some(count) = search.fewest(model, &positions)
        {
            let (nodes, name) = (agree(count, "node", "nodes"), cluster.nodes[model].title());
            finding.notes.push(format!("{count} more {nodes} like {name} would be enough"));
            if let Some(span) =
                cluster.nodes[model].origin.listed_at.filter(|_| cluster.nodes[model].origin.cures.is_some())
                && finding.places.iter().all(|place| place.span != span)
            {
                finding.places.push(Place::new(span, format!("the node {name} comes from this")));
            }
        }
    }
}

/// The node to add more of: one that would suit the first of the workloads if it were empty. A worker is best.
fn model(scene: Scene, positions: &[usize]) -> Option<usize> {
    if !positions.iter().all(|&position| can_use_more_nodes(&scene.workloads[position])) {
        return None;
    }
    let first = *positions.first()?;
    let is_only_full = |obstacles: &[Obstacle]| {
        obstacles.iter().all(|it| matches!(it.reason(), Reason::Resources | Reason::Ports | Reason::AntiAffinity))
    };
    let size = |node: &Node, resource: &str| Some(Amount::of(node.allocatable.as_ref()?, resource)?.units());
    let is_large_enough = |node: &Node| {
        let requests = &scene.workloads[first].pod.requests;
        requests.iter().all(|request| size(node, &request.resource).is_none_or(|size| size >= request.units()))
    };

    let nodes = &scene.cluster.nodes;
    let nearest = &scene.placements[first].outcome.diagnosis.as_ref()?.nearest;
    let models = nearest.iter().filter(|(node, obstacles)| is_only_full(obstacles) && is_large_enough(&nodes[*node]));
    models.map(|&(node, _)| node).min_by_key(|&position| {
        let node = &nodes[position];
        (node.is_of_the_control_plane(), Reverse((size(node, "cpu"), size(node, "memory"))))
    })
}

/// False if more nodes bring more pods, and for StarlingX, which has a set number of controllers.
fn can_use_more_nodes(workload: &Workload) -> bool {
    let grows = workload.is_on_every_node()
        || workload.origin.component().is_some_and(|component| component.has_a_pod_for_each_match);
    !grows && !workload.is_of_starlingx()
}

struct Search<'a> {
    scene: Scene<'a>,
    /// With a node for each pod that has none, more nodes would change nothing.
    most: usize,
    cost_of_a_trial: usize,
    budget: usize,
    /// By model and count: the workloads that are still short, or None if one that was whole is.
    trials: HashMap<(usize, usize), Option<HashSet<usize>>>,
}

impl<'a> Search<'a> {
    fn new(scene: Scene<'a>) -> Self {
        let outcomes = || scene.placements.iter().map(|placement| &placement.outcome);
        let most = outcomes().map(|outcome| outcome.wanted.saturating_sub(outcome.placed)).sum();
        let pods = scene.cluster.pods.len() + outcomes().map(|outcome| outcome.wanted.max(1)).sum::<usize>();
        let cost_of_a_trial = scene.cluster.nodes.len() + most + pods;
        Self { scene, most, cost_of_a_trial, budget: BUDGET, trials: HashMap::default() }
    }

    /// None if no count cures the workloads, or the budget is spent.
    fn fewest(&mut self, model: usize, positions: &[usize]) -> Option<usize> {
        // One with the most, and then a bisection.
        let trials = self.most.checked_ilog2()? as usize + 2;
        if trials * self.cost_of_a_trial > BUDGET || !self.cures(model, self.most, positions)? {
            return None;
        }
        let (mut too_few, mut enough) = (0, self.most);
        while too_few + 1 < enough {
            let count = too_few.midpoint(enough);
            if self.cures(model, count, positions)? {
                enough = count;
            } else {
                too_few = count;
            }
        }
        Some(enough)
    }

    /// None if the budget is spent.
    fn cures(&mut self, model: usize, count: usize, positions: &[usize]) -> Option<bool> {
        if !self.trials.contains_key(&(model, count)) {
            self.budget = self.budget.checked_sub(self.cost_of_a_trial)?;
            let cluster = grown(self.scene.cluster, model, count);
            let placements =
                placement::place(&cluster, &placement::NodeIndex::new(&cluster.nodes), self.scene.workloads);
            self.trials.insert((model, count), self.still_short(&placements));
        }
        let short = self.trials[&(model, count)].as_ref();
        Some(short.is_some_and(|short| positions.iter().all(|position| !short.contains(position))))
    }

    fn still_short(&self, placements: &[Placement]) -> Option<HashSet<usize>> {
        let short: HashSet<_> = (0..placements.len()).filter(|&at| placements[at].outcome.is_short).collect();
        let was_short_or_may_fit =
            |&at: &usize| self.scene.placements[at].outcome.is_short || placements[at].rescue.is_some();
        short.iter().all(was_short_or_may_fit).then_some(short)
    }
}

/// The cluster with `count` copies of a node, each with the pods that DaemonSets which are not listed run there.
fn grown(cluster: &Cluster, model: usize, count: usize) -> Cluster {
    // The DaemonSet controller ties each pod to its node with `matchFields`.
    let is_a_daemon = |running: &&RunningPod| {
        let is_pinned = running.pod.node_affinity.iter().any(|term| !term.fields.is_empty());
        running.node == model && is_pinned && running.kept_by.is_none() && running.replaced_by.is_none()
    };
    let daemons: Vec<_> = cluster.pods.iter().filter(is_a_daemon).collect();
    let mut grown = cluster.clone();
    for number in 1..=count {
        let mut node = cluster.nodes[model].clone();
        node.name = format!("{}-copy-{number}", node.name);
        node.add(Label::known(HOSTNAME, &node.name));
        grown.pods.extend(daemons.iter().map(|&pod| RunningPod { node: grown.nodes.len(), ..pod.clone() }));
        grown.nodes.push(node);
    }
    grown
}
