//! Pods by their labels, and terms by the labels that they select, so that neither is tried against all of the other.

use std::hash::BuildHasher;

use foldhash::{HashMap, HashSet};

use crate::model::{Labels, Operator, PodTerm, Requirement, Workload};
use crate::source::Text;

/// A namespace, or any; and a label, or any.
type Heading<'a> = (Option<&'a str>, Option<(&'a str, &'a str)>);

/// Numbers under headings. A look-up gives candidates, among them all that match, in order.
#[derive(Default)]
pub struct Directory {
    /// By the hash of a heading, since a stray candidate does no harm.
    lists: HashMap<u64, Vec<usize>>,
    /// Each entry's heading and number, oldest first.
    entries: Vec<(u64, usize)>,
}

/// What the workloads select pods by. No pod needs a heading for anything else.
#[derive(Default)]
pub struct Interests<'a> {
    keys: HashSet<&'a str>,
    crosses_namespaces: bool,
}

impl<'a> Interests<'a> {
    pub fn of(workloads: &'a [Workload]) -> Self {
        let terms = || workloads.iter().flat_map(|own| own.pod.affinity.iter().chain(&own.pod.anti_affinity));
        let spread = workloads.iter().flat_map(|workload| &workload.pod.spread).map(|spread| &spread.selector);
        let requirements = terms().map(|term| &term.selector).chain(spread).flatten().flatten();
        Self {
            keys: requirements.map(|requirement| &*requirement.key).collect(),
            crosses_namespaces: terms().any(|term| term.namespace_selector.is_some()),
        }
    }
}

/// The namespaces that a term of a pod in `own` looks in.
pub fn scope<'a>(term: &'a PodTerm, own: &'a Text) -> Vec<Option<&'a str>> {
    match (&term.namespace_selector, &term.namespaces[..]) {
        (Some(_), _) => vec![None],
        (None, []) => vec![Some(own)],
        (None, listed) => listed.iter().map(|namespace| Some(&**namespace)).collect(),
    }
}

/// Those of a pod with these labels.
fn headings<'a>(namespace: Option<&'a str>, labels: &'a Labels) -> impl Iterator<Item = Heading<'a>> {
    labels.iter().map(|(key, value)| Some((&**key, &**value))).chain([None]).map(move |label| (namespace, label))
}

impl Directory {
    fn hash(&self, heading: Heading) -> u64 {
        self.lists.hasher().hash_one(heading)
    }

    fn under(&self, heading: u64) -> &[usize] {
        self.lists.get(&heading).map_or(&[], Vec::as_slice)
    }

    fn add(&mut self, heading: u64, number: usize) {
        self.lists.entry(heading).or_default().push(number);
        self.entries.push((heading, number));
    }

    /// Takes out what was last added, if that has this number.
    pub fn remove_last(&mut self, number: usize) {
        while let Some((heading, _)) = self.entries.pop_if(|(_, last)| *last == number) {
            self.lists.get_mut(&heading).and_then(Vec::pop);
        }
    }

    fn gather(&self, headings: impl IntoIterator<Item = u64>) -> Vec<usize> {
        let mut numbers = Vec::from_iter(headings.into_iter().flat_map(|heading| self.under(heading)).copied());
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }

    /// Headings of which each pod that is selected has one; the least crowded of those that there are.
    fn covering(&self, scope: &[Option<&str>], selector: &[Requirement]) -> Vec<u64> {
        let of = |requirement: &Requirement| {
            let labels = || requirement.values.iter().map(|value| Some((&*requirement.key, &**value)));
            Vec::from_iter(scope.iter().flat_map(|&within| labels().map(move |label| self.hash((within, label)))))
        };
        let choices = selector.iter().filter(|requirement| requirement.operator == Operator::In).map(of);
        choices
            .min_by_key(|headings| headings.iter().map(|&heading| self.under(heading).len()).sum::<usize>())
            .unwrap_or_else(|| scope.iter().map(|&within| self.hash((within, None))).collect())
    }

    pub fn add_pod(&mut self, number: usize, namespace: &str, labels: &Labels, interests: &Interests) {
        for within in [Some(namespace)].into_iter().chain(interests.crosses_namespaces.then_some(None)) {
            headings(within, labels)
                .filter(|(_, label)| label.is_none_or(|(key, _)| interests.keys.contains(key)))
                .for_each(|heading| self.add(self.hash(heading), number));
        }
    }

    /// `selector` is one of the workloads' own.
    pub fn pods(&self, scope: &[Option<&str>], selector: Option<&[Requirement]>) -> Vec<usize> {
        self.gather(selector.map(|selector| self.covering(scope, selector)).unwrap_or_default())
    }

    pub fn add_term(&mut self, number: usize, term: &PodTerm, own: &Text) {
        let headings = term.selector.as_ref().map(|selector| self.covering(&scope(term, own), selector));
        headings.into_iter().flatten().for_each(|heading| self.add(heading, number));
    }

    /// Those that may select such a pod.
    pub fn terms(&self, namespace: &str, labels: &Labels) -> Vec<usize> {
        self.gather(headings(Some(namespace), labels).chain(headings(None, labels)).map(|heading| self.hash(heading)))
    }
}
