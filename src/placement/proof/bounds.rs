//! Workloads that can use only some nodes, and together need more of something than those have.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::{Demand, Limit, Proof, Prover};
use crate::model::{Amount, HostPort, Mount, PodTerm};
use crate::placement::filters::StaticFilters;
use crate::placement::index::NodeSet;
use crate::placement::obstacle::{Obstacle, Reason};
use crate::placement::pass::PodToPlace;
use crate::source::Text;

/// How many different requests a resource is cut into pieces of.
const MOST_SIZES: usize = 20;
/// How many workloads are compared, each with each, to see whether they keep apart.
const MOST_APART: usize = 200;

/// By workload, once it is asked for: the nodes that could take one of its pods in some order.
pub type Usable = HashMap<usize, Arc<NodeSet>>;

/// Some nodes, and the pods that can go to no other.
struct Pen {
    nodes: Arc<NodeSet>,
    /// By workload's position: how many pods.
    pods: IndexMap<usize, usize>,
    /// By resource, once it is asked for: the least request of the pods that are too many, and the proof.
    resource_proofs: HashMap<Text, Option<(i64, Arc<Proof>)>>,
}

impl Prover<'_> {
    pub(super) fn apply_bounds(&mut self, subjects: &[usize], usable: &mut Usable) {
        let demand = self.demand(subjects);
        let mut by_nodes = IndexMap::<_, Vec<usize>>::new();
        for position in (0..demand.len()).filter(|&position| !demand[position].is_empty()) {
            let nodes = self.usable(position, usable);
            by_nodes.entry(Arc::as_ptr(&nodes)).or_default().push(position);
        }
        let groups: Vec<_> = by_nodes.into_values().map(|members| (usable[&members[0]].clone(), members)).collect();

        // Sets of nodes are interned, so an address stands for one.
        let mut pens = HashMap::default();
        let mut widened = HashMap::default();
        for &subject in subjects.iter().filter(|&&subject| !demand[subject].is_empty()) {
            let own = usable[&subject].clone();
            let wide = widened.entry(Arc::as_ptr(&own)).or_insert_with(|| self.with_overlapping(&own, &groups)).clone();
            let mut proof = self.lack_of_a_partner(subject, usable).or_else(|| self.lack_of_volumes(subject, usable));
            for nodes in [own, wide] {
                if proof.is_none() {
                    let pen = pens.entry(Arc::as_ptr(&nodes)).or_insert_with(|| self.pen(nodes, &groups, &demand));
                    proof = self.overflow(subject, pen);
                }
            }
            if let Some(proof) = proof {
                self.prove(subject, &proof);
            }
        }
    }

    pub(super) fn usable(&mut self, position: usize, usable: &mut Usable) -> Arc<NodeSet> {
        usable.entry(position).or_insert_with(|| self.index.intern(self.find_usable(position))).clone()
    }

    fn find_usable(&mut self, position: usize) -> NodeSet {
        let (index, workload) = (self.index, &self.index.workloads[position]);
        let mut nodes = index.none();
        if workload.is_on_every_node() {
            nodes.extend(self.pending[position].iter().copied());
        } else if let Some(&replica) = self.pending[position].first() {
            let has_own_claims = workload.pod.mounts.iter().any(|mount| !matches!(mount, Mount::Claim(_)));
            let may_change = |reason| match reason {
                Reason::Spread | Reason::Affinity => true,
                Reason::Volume => has_own_claims,
                _ => false,
            };
            let pod = PodToPlace { position, replica, static_filters: &StaticFilters::new(index, workload) };
            nodes = self.empty.survey(pod).map_or_else(|| index.all(), |survey| survey.passing(index, may_change));
        }
        nodes
    }

    /// Adds the nodes of each group that has one of these, until there is no other.
    fn with_overlapping(&self, nodes: &NodeSet, groups: &[(Arc<NodeSet>, Vec<usize>)]) -> Arc<NodeSet> {
        let mut wide = nodes.clone();
        loop {
            let before = wide.count_ones(..);
            for (others, members) in groups {
                let are_daemons = members.iter().all(|&member| self.is_daemon_set(member));
                if !are_daemons && !others.is_disjoint(&wide) {
                    wide.union_with(others);
                }
            }
            if wide.count_ones(..) == before {
                return self.index.intern(wide);
            }
        }
    }

    pub(super) fn is_daemon_set(&self, position: usize) -> bool {
        self.index.workloads[position].is_on_every_node()
    }

    fn pen(&self, nodes: Arc<NodeSet>, groups: &[(Arc<NodeSet>, Vec<usize>)], demand: &Demand) -> Pen {
        let mut pods = IndexMap::new();
        for (own, members) in groups {
            let is_within = own.is_subset(&nodes);
            for &member in members {
                if self.is_daemon_set(member) {
                    pods.insert(member, demand[member].iter().filter(|&&node| nodes.contains(node)).count());
                } else if is_within {
                    pods.insert(member, demand[member].len());
                }
            }
        }
        pods.retain(|_, count| *count > 0);
        pods.sort_keys();
        Pen { nodes, pods, resource_proofs: HashMap::default() }
    }

    fn overflow(&self, subject: usize, pen: &mut Pen) -> Option<Arc<Proof>> {
        let pod = &self.index.workloads[subject].pod;
        let requests = pod.requests.iter().map(|request| (request.resource.clone(), request.units()));
        for (resource, units) in requests.chain([("pods".into(), 1)]) {
            if !pen.resource_proofs.contains_key(&resource) {
                pen.resource_proofs.insert(resource.clone(), self.lack_of_a_resource(&resource, pen));
            }
            if let Some((least, proof)) = &pen.resource_proofs[&resource]
                && units >= *least
            {
                return Some(proof.clone());
            }
        }
        let of_ports = pod.ports.iter().find_map(|port| self.lack_of_a_port(port, pen));
        of_ports.or_else(|| pod.anti_affinity.iter().find_map(|term| self.lack_of_domains(subject, term, pen)))
    }

    /// Counts in pieces: first of one unit, then of each request. What is left of a node after its whole pieces is of no
    /// use to a pod that needs one.
    fn lack_of_a_resource(&self, name: &Text, pen: &Pen) -> Option<(i64, Arc<Proof>)> {
        let resource = self.empty.state.resources.get(name)?;
        let request_of = |&position: &usize| match &**name {
            "pods" => Some((position, 1)),
            _ => Some((position, Amount::of(&self.index.workloads[position].pod.requests, name)?.units())),
        };
        let requests: Vec<_> = pen.pods.keys().filter_map(request_of).collect();
        let sizes: BTreeSet<_> = requests.iter().map(|&(_, units)| units).filter(|&units| units > 1).collect();
        let largest: Vec<_> = sizes.into_iter().rev().take(MOST_SIZES).collect();
        for size in std::iter::once(1).chain(largest.into_iter().rev()) {
            let pieces =
                pen.nodes.ones().fold(0, |sum: i64, node| sum.saturating_add(resource.free(node).max(0) / size));
            let each =
                requests.iter().filter(|&&(_, units)| units >= size).map(|&(position, units)| (position, units / size));
            let limit = if size == 1 { Limit::Resource(name.clone()) } else { Limit::Pieces(name.clone(), size) };
            if let Some(proof) = pen.bound(limit, each, pieces) {
                return Some((size, proof));
            }
        }
        None
    }

    /// Two addresses that each clash with "every address" do not clash with one another.
    fn lack_of_a_port(&self, port: &HostPort, pen: &Pen) -> Option<Arc<Proof>> {
        let takes_it = |own: &HostPort| own.is_same_as(port) || (own.address.is_none() && own.clashes_with(port));
        let takers = pen.pods.keys().filter(|&&position| self.index.workloads[position].pod.ports.iter().any(takes_it));
        pen.bound(Limit::Port(port.clone()), takers.map(|&position| (position, 1)), pen.nodes.count_ones(..) as i64)
    }

    /// Gathers workloads of which no two pods may share a domain of the term's key.
    fn lack_of_domains(&self, subject: usize, term: &PodTerm, pen: &Pen) -> Option<Arc<Proof>> {
        let (index, key) = (self.index, &term.topology.name);
        let column = index.nodes.column(key);
        if !pen.nodes.is_subset(&column.labelled) {
            return None;
        }
        let repels = |one: usize, other: usize| {
            let (one, other) = (&index.workloads[one], &index.workloads[other]);
            let (own, namespace) = (one.namespace_or_default(), other.namespace_or_default());
            let selects = |term| index.cluster.term_selects(term, &own, &namespace, &other.pod.labels);
            one.pod.anti_affinity.iter().any(|term| term.topology.name == *key && selects(term))
        };
        let mut apart = Vec::new();
        for candidate in std::iter::once(subject).chain(self.selected_by(subject, term)).take(MOST_APART) {
            let is_apart_itself =
                pen.pods.get(&candidate).is_some_and(|&pods| pods == 1 || repels(candidate, candidate));
            if is_apart_itself
                && apart
                    .iter()
                    .all(|&other| other != candidate && (repels(candidate, other) || repels(other, candidate)))
            {
                apart.push(candidate);
            }
        }
        if !apart.contains(&subject) {
            return None;
        }
        apart.sort_unstable();
        let domains = column.domains_among(&pen.nodes) as i64;
        pen.bound(Limit::AntiAffinity(key.clone()), apart.into_iter().map(|position| (position, 1)), domains)
    }

    fn lack_of_a_partner(&mut self, position: usize, usable: &mut Usable) -> Option<Arc<Proof>> {
        let (index, workload) = (self.index, &self.index.workloads[position]);
        if workload.pod.affinity.is_empty() || self.preempts() {
            return None;
        }
        let static_filters = &StaticFilters::new(index, workload);
        let survey = self.empty.survey(PodToPlace { position, replica: self.pending[position][0], static_filters })?;
        let mut left = (*usable[&position]).clone();
        for objection in survey.objections {
            let Obstacle::Affinity { term } = objection.obstacle else { continue };
            let term = &workload.pod.affinity[term];
            let column = index.nodes.column(&term.topology.name);
            let mut within_reach = index.none();
            for partner in self.selected_by(position, term).into_iter().filter(|&partner| partner != position) {
                for node in self.usable(partner, usable).ones() {
                    if !within_reach.contains(node) {
                        column.add_neighbours(node, &mut within_reach);
                    }
                }
            }
            let mut closed = objection.nodes;
            closed.difference_with(&within_reach);
            left.difference_with(&closed);
        }
        left.is_clear().then(|| Arc::new(Proof::NoPartner))
    }
}

impl Pen {
    /// `each` has the workloads that count, with what one pod of each needs.
    fn bound(&self, limit: Limit, each: impl Iterator<Item = (usize, i64)>, available: i64) -> Option<Arc<Proof>> {
        let mut workloads = Vec::new();
        let mut needed: i64 = 0;
        for (position, units) in each {
            workloads.push(position);
            needed = needed.saturating_add(units.saturating_mul(self.pods[&position] as i64));
        }
        (needed > available)
            .then(|| Arc::new(Proof::Bound { workloads, nodes: self.nodes.ones().collect(), limit, needed, available }))
    }
}
