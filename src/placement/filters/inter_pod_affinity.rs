//! kube-scheduler's InterPodAffinity plugin: the pod's affinity, its anti-affinity, and existing pods' anti-affinity.

use std::sync::Arc;

use foldhash::HashMap;

use super::{Filter, Template, View};
use crate::model::{Labels, Named, PodTerm, Truth};
use crate::placement::index::{Column, Index, NodeSet};
use crate::placement::label_index::scope;
use crate::placement::obstacle::{Holder, Obstacle};
use crate::placement::state::{PodSet, State};
use crate::placement::survey::Survey;
use crate::source::{Text, Unknown};

struct InterPodAffinity {
    /// By term of the pod's affinity.
    affinity: Vec<Domains>,
    /// No pod matches yet, and either the first of its own will do or an unlisted one is assumed.
    may_start_anywhere: bool,
    /// By term of the pod's anti-affinity.
    anti_affinity: Vec<Domains>,
    existing_anti_affinity: Vec<ExistingTerm>,
    /// The nodes that have one of its pods, where each needs a node of its own.
    own_nodes: Option<NodeSet>,
}

/// A term of other pods' anti-affinity that selects this pod.
struct ExistingTerm {
    holder: Holder,
    topology: Named,
    /// Where those pods are.
    domains: Domains,
}

impl ExistingTerm {
    fn obstacle(&self) -> Obstacle {
        Obstacle::Repelled { by: self.holder, term: self.topology.clone() }
    }
}

/// The domains of one topology key that hold a matching pod.
struct Domains {
    column: Arc<Column>,
    /// The nodes that may or may not have the key, each with whether this outlook lets a pod there.
    unknown: HashMap<usize, bool>,
    /// All the nodes of those domains.
    occupied: NodeSet,
    /// Whether any pod matches, in a domain or not.
    has_a_pod: bool,
    /// Whether the template's own pods match.
    matches_itself: bool,
}

impl Domains {
    fn new(index: &Index, topology: &Named) -> Self {
        Self {
            column: index.nodes.column(&topology.name),
            unknown: index.unknown_domains(&topology.name),
            occupied: index.none(),
            has_a_pod: false,
            matches_itself: false,
        }
    }

    fn add_pods(&mut self, set: &PodSet) {
        for &node in &set.nodes {
            self.add_pod(node as usize);
        }
    }

    fn add_pod(&mut self, node: usize) {
        if !self.occupied.contains(node) {
            self.column.add_neighbours(node, &mut self.occupied);
        }
        self.has_a_pod = true;
    }

    /// Whether a term of affinity lets the pod onto the node.
    fn attracts(&self, node: usize, may_start_anywhere: bool) -> bool {
        match self.column.domain_of[node] {
            Some(_) => self.occupied.contains(node) || may_start_anywhere,
            None => self.unknown.get(&node) == Some(&true),
        }
    }

    /// The nodes of which `attracts` is true.
    fn attracting_nodes(&self, may_start_anywhere: bool) -> NodeSet {
        let mut nodes = if may_start_anywhere { self.column.labelled.clone() } else { self.occupied.clone() };
        for (&node, &passes) in &self.unknown {
            if passes {
                nodes.insert(node);
            }
        }
        nodes
    }

    /// Whether a term of anti-affinity keeps the pod off the node.
    fn repels(&self, node: usize) -> bool {
        match self.column.domain_of[node] {
            Some(_) => self.occupied.contains(node),
            None => self.has_a_pod && self.unknown.get(&node) == Some(&false),
        }
    }

    /// The nodes of which `repels` is true.
    fn repelling_nodes(&self) -> NodeSet {
        let mut nodes = self.occupied.clone();
        for (&node, &passes) in &self.unknown {
            if self.has_a_pod && !passes {
                nodes.insert(node);
            }
        }
        nodes
    }
}

pub fn prepare(template: &Template, state: &State) -> Option<Box<dyn Filter>> {
    let Template { index, pod, workload, .. } = template;
    // One pod must match every term of affinity, whereas each term of anti-affinity stands alone.
    let mut affinity = Vec::with_capacity(pod.affinity.len());
    for term in &pod.affinity {
        affinity.push(domains_of(template, state, term, &pod.affinity));
    }
    let mut anti_affinity = Vec::with_capacity(pod.anti_affinity.len());
    for term in &pod.anti_affinity {
        anti_affinity.push(domains_of(template, state, term, std::slice::from_ref(term)));
    }
    let existing_anti_affinity = existing_terms(template, state);
    let own_nodes = workload.policy.one_per_node.then(|| nodes_of_own_pods(template, state));
    if affinity.is_empty() && anti_affinity.is_empty() && existing_anti_affinity.is_empty() && own_nodes.is_none() {
        return None;
    }

    let has_no_partner = affinity.iter().all(|domains| domains.occupied.is_clear());
    let mut may_start_anywhere = has_no_partner && affinity.iter().all(|domains| domains.matches_itself);
    if has_no_partner
        && !may_start_anywhere
        && let Some(why) = unlisted_partner(template)
    {
        may_start_anywhere = index.accepts(None, Truth::Maybe(why));
        for domains in &mut affinity {
            domains.matches_itself = false;
        }
    }
    Some(Box::new(InterPodAffinity { affinity, may_start_anywhere, anti_affinity, existing_anti_affinity, own_nodes }))
}

fn nodes_of_own_pods(template: &Template, state: &State) -> NodeSet {
    let mut nodes = template.index.none();
    for set in state.pod_sets.iter().filter(|set| Some(set.holder) == template.own_pods) {
        nodes.extend(set.nodes.iter().map(|&node| node as usize));
    }
    nodes
}

/// Whether all of the template's `terms` select a pod with this namespace and these labels.
fn selects(template: &Template, terms: &[PodTerm], namespace: &Text, labels: &Labels) -> bool {
    terms.iter().all(|term| template.index.cluster.term_selects(term, &template.namespace, namespace, labels))
}

/// The domains of `term` that hold a pod which all of `terms` select.
fn domains_of(template: &Template, state: &State, term: &PodTerm, terms: &[PodTerm]) -> Domains {
    let mut domains = Domains::new(template.index, &term.topology);
    domains.matches_itself = selects(template, terms, &template.namespace, &template.pod.labels);
    for number in state.pod_sets_by_label.pods(&scope(term, &template.namespace), term.selector.as_deref()) {
        let set = &state.pod_sets[number];
        if selects(template, terms, &set.namespace, &set.pod.labels) {
            domains.add_pods(set);
        }
    }
    domains
}

fn existing_terms(template: &Template, state: &State) -> Vec<ExistingTerm> {
    let Template { index, pod, namespace, .. } = template;
    let mut terms = Vec::new();
    for number in state.pod_sets_by_anti_affinity.terms(namespace, &pod.labels) {
        let set = &state.pod_sets[number];
        // The terms of the template's own pods are this pod's too, and are checked as such.
        if set.nodes.is_empty() || Some(set.holder) == template.own_pods {
            continue;
        }
        for term in &set.pod.anti_affinity {
            if index.cluster.term_selects(term, &set.namespace, namespace, &pod.labels) {
                let mut domains = Domains::new(index, &term.topology);
                domains.add_pods(set);
                terms.push(ExistingTerm { holder: set.holder, topology: term.topology.clone(), domains });
            }
        }
    }
    terms
}

/// Why a pod that this one must be near may exist unlisted. None if a listed workload makes such a pod.
fn unlisted_partner(template: &Template) -> Option<Arc<Unknown>> {
    let Template { index, pod, namespace, .. } = template;
    if index.cluster.is_complete {
        return None;
    }
    let term = pod.affinity.first()?;
    for position in index.workloads_by_label().pods(&scope(term, namespace), term.selector.as_deref()) {
        let other = &index.workloads[position];
        if selects(template, &pod.affinity, &other.namespace_or_default(), &other.pod.labels) {
            return None;
        }
    }
    let why = Unknown::new("no pod that it must be near is listed", term.topology.span)
        .remedy("add the output of `kubectl get pods -A -o yaml`, or pass --complete if there are no more");
    Some(Arc::new(why))
}

impl Filter for InterPodAffinity {
    fn examine(&self, _: View, node: usize, found: &mut Vec<Obstacle>) {
        for (term, domains) in self.affinity.iter().enumerate() {
            if !domains.attracts(node, self.may_start_anywhere) {
                found.push(Obstacle::Affinity { term });
            }
        }
        for (term, domains) in self.anti_affinity.iter().enumerate() {
            if domains.repels(node) {
                found.push(Obstacle::AntiAffinity { term: Some(term) });
            }
        }
        if self.own_nodes.as_ref().is_some_and(|own| own.contains(node)) {
            found.push(Obstacle::AntiAffinity { term: None });
        }
        for existing in &self.existing_anti_affinity {
            if existing.domains.repels(node) {
                found.push(existing.obstacle());
            }
        }
    }

    fn survey(&self, _: View, survey: &mut Survey) {
        for (term, domains) in self.affinity.iter().enumerate() {
            survey.allow_only(&domains.attracting_nodes(self.may_start_anywhere), || Obstacle::Affinity { term });
        }
        for (term, domains) in self.anti_affinity.iter().enumerate() {
            survey.object(domains.repelling_nodes(), || Obstacle::AntiAffinity { term: Some(term) });
        }
        if let Some(own) = &self.own_nodes {
            survey.object(own.clone(), || Obstacle::AntiAffinity { term: None });
        }
        for existing in &self.existing_anti_affinity {
            survey.object(existing.domains.repelling_nodes(), || existing.obstacle());
        }
    }

    fn placed(&mut self, node: usize) -> bool {
        for domains in self.affinity.iter_mut().chain(&mut self.anti_affinity) {
            if domains.matches_itself {
                domains.add_pod(node);
            }
        }
        self.may_start_anywhere &= self.affinity.iter().all(|domains| domains.occupied.is_clear());
        if let Some(own) = &mut self.own_nodes {
            own.insert(node);
        }
        false
    }
}
