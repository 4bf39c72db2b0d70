//! Tries every node for every pod, until all have one or the budget is spent.
//!
//! Most pods only take away from what others can use, so their order does not matter. Workloads that can help each other
//! form a group, within which every order is tried too.

use std::cmp::Reverse;
use std::hash::{BuildHasher, Hash};
use std::rc::Rc;
use std::sync::Arc;

use foldhash::{HashMap, HashSet, quality};

use super::bounds::Usable;
use super::preemption::Victims;
use super::{Demand, Opinion, Proof, Prover, start};
use crate::model::Amount;
use crate::placement::Rescue;
use crate::placement::filters::StaticFilters;
use crate::placement::index::NodeSet;
use crate::placement::obstacle::Reason;
use crate::placement::pass::{Pass, PodToPlace};

/// The steps of all the searches for one target. A step puts one pod to the filters, or on a node.
pub const MOST_STEPS: usize = 20_000;
/// A step counts once more for so many nodes.
const NODES_IN_A_STEP: usize = 100;
/// A search recurses for each pod.
const MOST_PODS: usize = 300;

pub struct OutOfSteps;

/// Workloads by their positions.
type Group = Vec<usize>;

impl<'a> Prover<'a> {
    pub(super) fn search(&mut self, subjects: &[usize], usable: &mut Usable, steps: &mut usize) {
        if *steps > 0 {
            self.search_own_groups(subjects, usable, steps);
        }
        let open = self.open(subjects);
        if *steps == 0 || open.is_empty() {
            return;
        }
        let demand = self.demand(&open);
        let groups = self.groups(&demand, usable);
        let Some(opinion) = self.answer(&groups, &demand, usable, steps) else { return };
        for subject in open {
            self.opinions[subject] = Some(opinion.clone());
        }
    }

    /// A subject's own group is a smaller search, and a closer proof.
    fn search_own_groups(&mut self, subjects: &[usize], usable: &mut Usable, steps: &mut usize) {
        let demand = self.demand(subjects);
        let groups = self.groups(&demand, usable);
        for group in groups.iter().filter(|_| groups.len() > 1) {
            // Most of the steps are kept for the other groups, and for the search of all together.
            let share = *steps / 4;
            if share == 0 {
                return;
            }
            let own: Vec<_> = group.iter().copied().filter(|member| subjects.contains(member)).collect();
            let mut left = share;
            if !own.is_empty()
                && let Some(Opinion::Proved(proof)) =
                    self.answer(std::slice::from_ref(group), &demand, usable, &mut left)
            {
                own.into_iter().for_each(|subject| self.prove(subject, &proof));
            }
            *steps -= share - left;
        }
    }

    /// The hardest to place first, so that a search which fails does so early.
    fn groups(&mut self, demand: &Demand, usable: &mut Usable) -> Vec<Group> {
        let members: Vec<_> = (0..demand.len()).filter(|&position| !demand[position].is_empty()).collect();
        let has_volumes = !self.index.cluster.storage.volumes.is_empty();
        let mut leaders: Vec<_> = (0..demand.len()).collect();
        let mut first_with_a_claim = None;
        for &position in &members {
            let mut related = self.helpers(position);
            related.retain(|&helper| !demand[helper].is_empty());
            // Which volume a claim gets, and what is evicted, go by what came before.
            if has_volumes && !self.index.workloads[position].pod.mounts.is_empty() {
                related.push(*first_with_a_claim.get_or_insert(position));
            }
            if self.preempts() {
                related.push(members[0]);
            }
            for other in related {
                let (one, other) = (leader(&mut leaders, position), leader(&mut leaders, other));
                leaders[one] = other;
            }
        }

        let mut by_hardness = members;
        by_hardness.sort_by_cached_key(|&position| self.ease(position, usable));
        let mut groups = indexmap::IndexMap::<usize, Group>::new();
        for position in by_hardness {
            groups.entry(leader(&mut leaders, position)).or_default().push(position);
        }
        groups.into_values().collect()
    }

    fn ease(&mut self, position: usize, usable: &mut Usable) -> impl Ord + use<> {
        let workload = &self.index.workloads[position];
        let nodes = self.usable(position, usable);
        let share = |request: &Amount| {
            let resource = self.empty.state.resources.get(&request.resource)?;
            let most_free = nodes.ones().map(|node| resource.free(node)).max()?;
            request.units().saturating_mul(1000).checked_div(most_free)
        };
        let largest_share = workload.pod.requests.iter().filter_map(share).max();
        let choices = if self.is_daemon_set(position) { 0 } else { nodes.count_ones(..) };
        (Reverse(self.level(position)), choices, !workload.needs_a_node_for_each_pod(), Reverse(largest_share))
    }

    /// None if the search decides nothing.
    fn answer(&mut self, groups: &[Group], demand: &Demand, usable: &Usable, steps: &mut usize) -> Option<Opinion> {
        // Setting a search up takes a look at every node and running pod.
        *steps = steps.saturating_sub((self.index.node_count() + self.index.cluster.pods.len()) / NODES_IN_A_STEP);
        // If the first groups cannot be placed, neither can all.
        let mut pods = 0;
        let is_within_the_limit = |group: &&Group| {
            pods += group.iter().map(|&position| demand[position].len()).sum::<usize>();
            pods <= MOST_PODS
        };
        let taken = groups.iter().take_while(is_within_the_limit).count();
        let members = groups[..taken].concat();
        let replicas = |&position: &usize| (position, self.replicas(position, demand));
        let mut with_every_pod = self.preempts().then(|| start::pass(self.index, &self.settled, |_| true));
        let mut search = Search {
            replicas: members.iter().map(replicas).collect(),
            contents: self.node_classes(&members, demand, usable),
            victims: with_every_pod.as_ref().map(Victims::new),
            pass: with_every_pod.as_mut().unwrap_or(&mut self.empty),
            groups: &groups[..taken],
            steps,
            seen: HashSet::default(),
            state_key: 0,
            evicts: false,
            deepest_group: 0,
        };
        match search.place_from(0) {
            Ok(true) if taken == groups.len() => {
                Some(Opinion::Rescued(if search.evicts { Rescue::Preemption } else { Rescue::Packing }))
            }
            Ok(false) => {
                let mut workloads = groups[..=search.deepest_group].concat();
                workloads.sort_unstable();
                // A pod that was left out may be what lets another in.
                let is_left_out =
                    |helper: usize| demand[helper].len() < self.pending[helper].len() && !self.is_proved(helper);
                let lacks_a_helper =
                    workloads.iter().any(|&position| self.helpers(position).into_iter().any(is_left_out));
                let proof = Proof::Search { workloads, with_evictions: self.preempts() };
                (!lacks_a_helper).then(|| Opinion::Proved(Arc::new(proof)))
            }
            _ => None,
        }
    }

    fn replicas(&self, position: usize, demand: &Demand) -> Replicas {
        let workload = &self.index.workloads[position];
        let are_unlike = self.has_unlike_pods(position);
        let is_helped = !workload.pod.affinity.is_empty() || !workload.pod.spread.is_empty();
        Replicas {
            left: demand[position].clone(),
            static_filters: StaticFilters::new(self.index, workload).into(),
            are_daemons: self.is_daemon_set(position),
            are_unlike,
            go_in_any_order: are_unlike && is_helped && !workload.policy.is_ordered,
        }
    }

    /// By node: a hash that is the same for nodes which none of the workloads can tell apart.
    fn node_classes(&self, members: &[usize], demand: &Demand, usable: &Usable) -> Vec<u64> {
        let index = self.index;
        let pods = || members.iter().map(|&position| &index.workloads[position].pod);
        if self.preempts()
            || pods().any(|pod| !(pod.affinity.is_empty() && pod.spread.is_empty() && pod.mounts.is_empty()))
        {
            return (0..index.node_count()).map(hash).collect();
        }
        let columns: Vec<_> =
            pods().flat_map(|pod| &pod.anti_affinity).map(|term| index.nodes.column(&term.topology.name)).collect();
        let mut allowed = Vec::new();
        for &position in members {
            let own_nodes = self.is_daemon_set(position).then(|| NodeSet::from_iter(demand[position].iter().copied()));
            allowed.push(own_nodes.unwrap_or_else(|| (*usable[&position]).clone()));
        }
        let class = |node: usize| {
            let free = self.empty.state.resources.values().map(|resource| resource.free(node));
            let domains =
                columns.iter().map(|column| column.domain_of[node].map(|it| (!column.is_per_node).then_some(it)));
            let is_allowed = allowed.iter().map(|nodes| nodes.contains(node));
            hash((Vec::from_iter(free), Vec::from_iter(domains), Vec::from_iter(is_allowed)))
        };
        (0..index.node_count()).map(class).collect()
    }
}

/// The one workload that stands for a group.
fn leader(leaders: &mut [usize], mut position: usize) -> usize {
    while leaders[position] != position {
        leaders[position] = leaders[leaders[position]];
        position = leaders[position];
    }
    position
}

/// The same on every run, so that the count of steps is too.
fn hash(value: impl Hash) -> u64 {
    quality::FixedState::default().hash_one(value)
}

/// The pods of one workload.
struct Replicas {
    left: Vec<usize>,
    static_filters: Rc<StaticFilters>,
    are_daemons: bool,
    are_unlike: bool,
    go_in_any_order: bool,
}

struct Search<'a, 's> {
    pass: &'s mut Pass<'a>,
    groups: &'s [Group],
    /// By workload's position.
    replicas: HashMap<usize, Replicas>,
    victims: Option<Victims>,
    steps: &'s mut usize,
    /// By node: the sum of the hashes of its class and of each pod that it has got.
    contents: Vec<u64>,
    /// Made from `contents`. It is the same for states that differ only by swapping like pods, or like nodes.
    state_key: u64,
    seen: HashSet<u64>,
    /// Whether the placement that was found has an eviction.
    evicts: bool,
    deepest_group: usize,
}

impl Search<'_, '_> {
    /// Whether the pods that are left can be placed, from this group on.
    fn place_from(&mut self, group: usize) -> Result<bool, OutOfSteps> {
        let Some(members) = self.groups.get(group) else { return Ok(true) };
        self.deepest_group = self.deepest_group.max(group);
        if members.iter().all(|position| self.replicas[position].left.is_empty()) {
            return self.place_from(group + 1);
        }
        for &position in members {
            let Replicas { left, go_in_any_order, .. } = &self.replicas[&position];
            let choices = if *go_in_any_order { left.len() } else { left.len().min(1) };
            for at in 0..choices {
                let replica = self.left(position).remove(at);
                let is_found = self.place_pod(group, position, replica);
                self.left(position).insert(at, replica);
                if is_found? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn left(&mut self, position: usize) -> &mut Vec<usize> {
        &mut self.replicas.get_mut(&position).expect("every member has replicas").left
    }

    fn place_pod(&mut self, group: usize, position: usize, replica: usize) -> Result<bool, OutOfSteps> {
        let index = self.pass.index;
        let Replicas { static_filters, are_daemons, .. } = &self.replicas[&position];
        let (static_filters, are_daemons) = (static_filters.clone(), *are_daemons);
        let pod = PodToPlace { position, replica, static_filters: &static_filters };
        spend(self.steps, self.pass)?;
        let Some(survey) = self.pass.survey(pod) else { return Ok(false) };
        let in_order = |nodes: NodeSet| -> Vec<usize> {
            index.nodes.in_name_order(&nodes).filter(|&node| !are_daemons || node == replica).collect()
        };

        let mut feasible = in_order(survey.feasible(index));
        let mut tried = HashSet::default();
        feasible.retain(|&node| tried.insert(self.contents[node]));
        for &node in &feasible {
            if self.try_on(group, pod, node, &[])? {
                return Ok(true);
            }
        }
        // The scheduler preempts only for a pod that has no node.
        if feasible.is_empty() && self.victims.is_some() {
            for node in in_order(survey.passing(index, |reason| reason > Reason::Selector)) {
                if let Some(victims) = &self.victims
                    && let Some(evicted) = victims.choose(self.pass, pod, node, self.steps)?
                    && self.try_on(group, pod, node, &evicted)?
                {
                    self.evicts = true;
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn try_on(&mut self, group: usize, pod: PodToPlace, node: usize, evicted: &[usize]) -> Result<bool, OutOfSteps> {
        spend(self.steps, self.pass)?;
        self.pass.state.begin_trial();
        for &pod_set in evicted {
            self.pass.state.evict(pod_set, node);
        }
        let claims = self.pass.put(pod, node);
        let bindings: Vec<_> = claims.iter().map(|&claim| self.pass.state.claims.states[claim].binding).collect();
        let replica = self.replicas[&pod.position].are_unlike.then_some(pod.replica);
        let (content, state_key) = (self.contents[node], self.state_key);
        self.contents[node] = content.wrapping_add(hash((pod.position, replica, bindings, evicted)));
        self.state_key = state_key.wrapping_sub(hash(content)).wrapping_add(hash(self.contents[node]));

        let is_found = if self.seen.insert(self.state_key) { self.place_from(group) } else { Ok(false) };
        (self.contents[node], self.state_key) = (content, state_key);
        self.pass.state.end_trial();
        is_found
    }
}

pub fn spend(steps: &mut usize, pass: &Pass) -> Result<(), OutOfSteps> {
    *steps = steps.saturating_sub(1 + pass.index.node_count() / NODES_IN_A_STEP);
    if *steps == 0 { Err(OutOfSteps) } else { Ok(()) }
}
