//! Pods by their labels, and terms by the labels that they select, so that neither is tried against all of the other.

use std::hash::BuildHasher;

use foldhash::{HashMap, HashSet};

use crate::model::{Labels, Operator, PodTerm, Requirement, Workload};
use crate::source::Text;

/// What a pod or a term is filed under. None stands for any.
#[derive(Clone, Copy, Hash)]
struct Key<'a> {
    namespace: Option<&'a str>,
    label: Option<(&'a str, &'a str)>,
}

/// Holds either pods or terms, by their numbers. A look-up gives sorted candidates, which include all that match.
#[derive(Default)]
pub struct LabelIndex {
    /// By the hash of a key, since a stray candidate does no harm.
    lists: HashMap<u64, Vec<usize>>,
    /// Oldest first, so that a trial's can be taken out again.
    entries: Vec<Entry>,
}

struct Entry {
    hash: u64,
    number: usize,
}

/// What the workloads select pods by. No pod needs to be filed under anything else.
#[derive(Default)]
pub struct SelectedLabels<'a> {
    keys: HashSet<&'a str>,
    crosses_namespaces: bool,
}

impl<'a> SelectedLabels<'a> {
    pub fn of(workloads: &'a [Workload]) -> Self {
        let mut selected = Self::default();
        for Workload { pod, .. } in workloads {
            for term in pod.affinity.iter().chain(&pod.anti_affinity) {
                selected.add_keys(term.selector.as_deref());
                selected.crosses_namespaces |= term.namespace_selector.is_some();
            }
            for spread in &pod.spread {
                selected.add_keys(spread.selector.as_deref());
            }
        }
        selected
    }

    fn add_keys(&mut self, selector: Option<&'a [Requirement]>) {
        for requirement in selector.unwrap_or_default() {
            self.keys.insert(&requirement.key);
        }
    }
}

/// The namespaces that a term of a pod in `own` looks in. None stands for any.
pub fn scope<'a>(term: &'a PodTerm, own: &'a Text) -> Vec<Option<&'a str>> {
    if term.namespace_selector.is_some() {
        vec![None]
    } else if term.namespaces.is_empty() {
        vec![Some(own)]
    } else {
        term.namespaces.iter().map(|namespace| Some(&**namespace)).collect()
    }
}

impl LabelIndex {
    pub fn add_pod(&mut self, number: usize, namespace: &str, labels: &Labels, selected: &SelectedLabels) {
        self.add_pod_in(Some(namespace), number, labels, selected);
        if selected.crosses_namespaces {
            self.add_pod_in(None, number, labels, selected);
        }
    }

    fn add_pod_in(&mut self, namespace: Option<&str>, number: usize, labels: &Labels, selected: &SelectedLabels) {
        for (key, value) in labels {
            if selected.keys.contains(&**key) {
                self.add(self.hash(Key { namespace, label: Some((key, value)) }), number);
            }
        }
        self.add(self.hash(Key { namespace, label: None }), number);
    }

    /// The pods that `selector` may select. It must be one of the workloads' own.
    pub fn pods(&self, scope: &[Option<&str>], selector: Option<&[Requirement]>) -> Vec<usize> {
        let Some(selector) = selector else { return Vec::new() };
        let mut numbers = Vec::new();
        for hash in self.covering_keys(scope, selector) {
            numbers.extend(self.under(hash));
        }
        sorted_once_each(numbers)
    }

    /// `own` is the namespace of the pod that has the term.
    pub fn add_term(&mut self, number: usize, term: &PodTerm, own: &Text) {
        let Some(selector) = &term.selector else { return };
        for hash in self.covering_keys(&scope(term, own), selector) {
            self.add(hash, number);
        }
    }

    /// The terms that may select a pod with this namespace and these labels.
    pub fn terms(&self, namespace: &str, labels: &Labels) -> Vec<usize> {
        let mut numbers = Vec::new();
        for namespace in [Some(namespace), None] {
            for (key, value) in labels {
                numbers.extend(self.under(self.hash(Key { namespace, label: Some((key, value)) })));
            }
            numbers.extend(self.under(self.hash(Key { namespace, label: None })));
        }
        sorted_once_each(numbers)
    }

    /// Takes out what was last added, if that has this number.
    pub fn remove_last(&mut self, number: usize) {
        while let Some(entry) = self.entries.pop_if(|last| last.number == number) {
            if let Some(list) = self.lists.get_mut(&entry.hash) {
                list.pop();
            }
        }
    }

    /// The hashes of keys of which every selected pod has one. Any `In` requirement gives such keys, so the least
    /// crowded is taken.
    fn covering_keys(&self, scope: &[Option<&str>], selector: &[Requirement]) -> Vec<u64> {
        let least_crowded = selector
            .iter()
            .filter(|requirement| requirement.operator == Operator::In)
            .map(|requirement| self.keys_of_values(scope, requirement))
            .min_by_key(|hashes| hashes.iter().map(|&hash| self.under(hash).len()).sum::<usize>());
        match least_crowded {
            Some(hashes) => hashes,
            None => scope.iter().map(|&namespace| self.hash(Key { namespace, label: None })).collect(),
        }
    }

    fn keys_of_values(&self, scope: &[Option<&str>], requirement: &Requirement) -> Vec<u64> {
        let mut hashes = Vec::new();
        for &namespace in scope {
            for value in &requirement.values {
                hashes.push(self.hash(Key { namespace, label: Some((&requirement.key, value)) }));
            }
        }
        hashes
    }

    fn hash(&self, key: Key) -> u64 {
        self.lists.hasher().hash_one(key)
    }

    fn under(&self, hash: u64) -> &[usize] {
        self.lists.get(&hash).map_or(&[], Vec::as_slice)
    }

    fn add(&mut self, hash: u64, number: usize) {
        self.lists.entry(hash).or_default().push(number);
        self.entries.push(Entry { hash, number });
    }
}

fn sorted_once_each(mut numbers: Vec<usize>) -> Vec<usize> {
    numbers.sort_unstable();
    numbers.dedup();
    numbers
}
