use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use super::{Filter, Template, View};
use crate::model::{Labels, Named, PodTerm, Truth};
use crate::placement::column::Column;
use crate::placement::directory::{Directory, scope};
use crate::placement::index::{Index, NodeSet};
use crate::placement::obstacle::{Holder, Obstacle};
use crate::placement::state::{Family, State};
use crate::placement::survey::Survey;
use crate::source::{Text, Unknown};

/// The domains of one topology key that hold a matching pod.
struct Domains {
    column: Rc<Column>,
    unknown: HashMap<usize, bool>,
    /// All their nodes.
    occupied: NodeSet,
    /// Whether any pod matches, in a domain or not.
    is_used: bool,
    /// Whether the template's own pods match.
    matches_itself: bool,
}

impl Domains {
    fn new(index: &Index, topology: &Named, nodes: impl Iterator<Item = u32>, matches_itself: bool) -> Self {
        let column = index.column(&topology.name);
        let occupied = index.none();
        let mut domains =
            Self { unknown: index.unknown_domains(&topology.name), column, occupied, is_used: false, matches_itself };
        nodes.for_each(|node| domains.add(node as usize));
        domains
    }

    fn add(&mut self, node: usize) {
        if !self.occupied.contains(node) {
            self.column.add_neighbours(node, &mut self.occupied);
        }
        self.is_used = true;
    }

    /// None if the node has no domain.
    fn holds(&self, node: usize) -> Option<bool> {
        self.column.domain_of[node].map(|_| self.occupied.contains(node))
    }

    fn repels(&self, node: usize) -> bool {
        self.holds(node).unwrap_or_else(|| self.is_used && self.unknown.get(&node) == Some(&false))
    }

    /// The nodes whose domain is unknown, and which this outlook lets a pod onto, or does not.
    fn unknown(&self, passing: bool) -> impl Iterator<Item = usize> {
        self.unknown.iter().filter(move |(_, passes)| **passes == passing).map(|(&node, _)| node)
    }

    fn repelled(&self) -> NodeSet {
        let mut nodes = self.occupied.clone();
        nodes.extend(self.unknown(false).filter(|_| self.is_used));
        nodes
    }
}

struct InterPodAffinity {
    attracting: Vec<Domains>,
    /// No pod matches yet, and either the first of its own will do or an unlisted one is assumed.
    may_start_anywhere: bool,
    repelling: Vec<Domains>,
    /// Other pods' anti-affinity to this one: the pod, its term, and where it is.
    repelled_by: Vec<(Holder, Named, Domains)>,
    /// The nodes that have one of its pods, where each needs a node of its own.
    own_nodes: Option<NodeSet>,
}

pub fn prepare(template: &Template, state: &State) -> Option<Box<dyn Filter>> {
    let Template { index, pod, namespace, workload, .. } = template;
    let selects = |terms: &[PodTerm], other: &Text, labels: &Labels| {
        terms.iter().all(|term| index.cluster.term_selects(term, namespace, other, labels))
    };
    let candidates = |pods: &Directory, term: &PodTerm| pods.pods(&scope(term, namespace), term.selector.as_deref());
    let domains = |terms: &[PodTerm], term: &PodTerm| {
        let families = candidates(&state.labelled, term)
            .into_iter()
            .map(|family| &state.families[family])
            .filter(|family| selects(terms, &family.namespace, &family.pod.labels));
        Domains::new(
            index,
            &term.topology,
            families.flat_map(|family| family.nodes.iter().copied()),
            selects(terms, namespace, &pod.labels),
        )
    };
    // One pod must match every term of affinity, whereas each term of anti-affinity stands alone.
    let mut attracting: Vec<_> = pod.affinity.iter().map(|term| domains(&pod.affinity, term)).collect();
    let repelling: Vec<_> = pod.anti_affinity.iter().map(|term| domains(std::slice::from_ref(term), term)).collect();
    // Its own pods' terms are those of `repelling`, unless they are of the revision before.
    let is_own = |family: &Family| Some(family.holder) == template.own_pods;
    let mut repelled_by = Vec::new();
    let rivals = state.repelling.terms(namespace, &pod.labels).into_iter().map(|family| &state.families[family]);
    for family in rivals.filter(|family| !family.nodes.is_empty() && !is_own(family)) {
        for term in family
            .pod
            .anti_affinity
            .iter()
            .filter(|term| index.cluster.term_selects(term, &family.namespace, namespace, &pod.labels))
        {
            repelled_by.push((
                family.holder,
                term.topology.clone(),
                Domains::new(index, &term.topology, family.nodes.iter().copied(), false),
            ));
        }
    }
    let has_no_partner = attracting.iter().all(|domains| domains.occupied.is_clear());
    let mut may_start_anywhere = has_no_partner && attracting.iter().all(|domains| domains.matches_itself);
    if let Some(term) =
        pod.affinity.first().filter(|_| has_no_partner && !may_start_anywhere && !index.cluster.is_complete)
    {
        let mut partners =
            candidates(index.workloads_by_label(), term).into_iter().map(|other| &index.workloads[other]);
        if !partners.any(|other| selects(&pod.affinity, &other.namespace_or_default(), &other.pod.labels)) {
            let why = Unknown::new("no pod that it must be near is listed", term.topology.span)
                .remedy("add the output of `kubectl get pods -A -o yaml`, or pass --complete if there are no more");
            may_start_anywhere = index.accepts(None, Truth::Maybe(Arc::new(why)));
            attracting.iter_mut().for_each(|domains| domains.matches_itself = false);
        }
    }
    let own_nodes = workload.policy.one_per_node.then(|| index.none());
    let is_idle = attracting.is_empty() && repelling.is_empty() && repelled_by.is_empty() && own_nodes.is_none();
    (!is_idle)
        .then(|| Box::new(InterPodAffinity { attracting, may_start_anywhere, repelling, repelled_by, own_nodes }) as _)
}

impl Filter for InterPodAffinity {
    fn examine(&self, _: View, node: usize, found: &mut Vec<Obstacle>) {
        for (term, domains) in self.attracting.iter().enumerate() {
            let passes = domains
                .holds(node)
                .map_or(domains.unknown.get(&node) == Some(&true), |holds| holds || self.may_start_anywhere);
            found.extend((!passes).then_some(Obstacle::Affinity { term }));
        }
        for (term, domains) in self.repelling.iter().enumerate() {
            found.extend(domains.repels(node).then_some(Obstacle::AntiAffinity { term: Some(term) }));
        }
        found.extend(
            self.own_nodes.as_ref().filter(|own| own.contains(node)).map(|_| Obstacle::AntiAffinity { term: None }),
        );
        let repelled = self.repelled_by.iter().filter(|(.., domains)| domains.repels(node));
        found.extend(repelled.map(|(by, term, _)| Obstacle::Repelled { by: *by, term: term.clone() }));
    }

    fn survey(&self, _: View, survey: &mut Survey) {
        for (term, domains) in self.attracting.iter().enumerate() {
            let mut near = if self.may_start_anywhere { &domains.column.labelled } else { &domains.occupied }.clone();
            near.extend(domains.unknown(true));
            survey.allow_only(&near, || Obstacle::Affinity { term });
        }
        for (term, domains) in self.repelling.iter().enumerate() {
            survey.object(domains.repelled(), || Obstacle::AntiAffinity { term: Some(term) });
        }
        self.own_nodes.iter().for_each(|own| survey.object(own.clone(), || Obstacle::AntiAffinity { term: None }));
        for (by, term, domains) in &self.repelled_by {
            survey.object(domains.repelled(), || Obstacle::Repelled { by: *by, term: term.clone() });
        }
    }

    fn placed(&mut self, node: usize) -> bool {
        self.attracting
            .iter_mut()
            .chain(&mut self.repelling)
            .filter(|domains| domains.matches_itself)
            .for_each(|domains| domains.add(node));
        self.may_start_anywhere &= self.attracting.iter().all(|domains| domains.occupied.is_clear());
        self.own_nodes.iter_mut().for_each(|own| own.insert(node));
        false
    }
}
