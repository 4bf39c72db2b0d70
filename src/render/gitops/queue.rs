//! The objects that have yet to be followed. The one that lacks least goes first, and of equals the one that came first.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::flux::{self, Lacks};
use super::{Destination, Key};
use crate::kube::Document;

pub struct Waiting {
    pub document: Document,
    /// The cluster that the object itself is in.
    pub home: Destination,
    pub depth: usize,
}

/// Each object goes by its number in the order of arrival.
#[derive(Default)]
pub struct Queue {
    /// None once it has been taken.
    objects: Vec<Option<(Waiting, Lacks)>>,
    ranked: BTreeSet<(Lacks, usize)>,
    /// Those whose rank is not known, or may have changed.
    stale: BTreeSet<usize>,
    /// Those that refer to each key.
    awaiting: HashMap<Key, Vec<usize>>,
}

impl Queue {
    pub fn push(&mut self, waiting: Waiting) {
        let number = self.objects.len();
        for key in flux::awaited(&waiting.document, &waiting.home) {
            self.awaiting.entry(key).or_default().push(number);
        }
        self.objects.push(Some((waiting, Lacks::default())));
        self.stale.insert(number);
    }

    /// To be called when an object with this key has been met.
    pub fn wake(&mut self, key: &Key) {
        self.stale.extend(self.awaiting.remove(key).unwrap_or_default());
    }

    pub fn take(&mut self, lacks: impl Fn(&Waiting) -> Lacks) -> Option<Waiting> {
        for number in std::mem::take(&mut self.stale) {
            if let Some((waiting, rank)) = &mut self.objects[number] {
                self.ranked.remove(&(*rank, number));
                *rank = lacks(waiting);
                self.ranked.insert((*rank, number));
            }
        }
        let (_, number) = self.ranked.pop_first()?;
        self.objects[number].take().map(|(waiting, _)| waiting)
    }
}
