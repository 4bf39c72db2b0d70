//! Spreads independent work over the cores, with the result that one core would give.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use foldhash::HashMap;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::Failure;

/// That of a main thread, for which the limits on nesting are set.
const STACK_BYTES: usize = 8 << 20;

/// None if the system refuses more threads.
static POOL: LazyLock<Option<ThreadPool>> =
    LazyLock::new(|| ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().ok());

pub fn thread_count() -> usize {
    POOL.as_ref().map_or(1, ThreadPool::current_num_threads)
}

/// The results in the order of the items.
pub fn map<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    match if items.len() > 1 { POOL.as_ref() } else { None } {
        Some(pool) => pool.install(|| items.into_par_iter().map(&work).collect()),
        None => items.into_iter().map(work).collect(),
    }
}

/// Like `map`, but with the failure of the first item that has one. The items after that may be left undone.
pub fn each<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> Result<R, Failure> + Sync) -> Result<Vec<R>, Failure> {
    let first_failed = AtomicUsize::new(usize::MAX);
    let unless_too_late = |(position, item)| {
        if position > first_failed.load(Ordering::Relaxed) {
            return None;
        }
        Some(work(item).inspect_err(|_| _ = first_failed.fetch_min(position, Ordering::Relaxed)))
    };
    map(items.into_iter().enumerate().collect(), unless_too_late).into_iter().flatten().collect()
}

/// Answers that all its clones share. Two threads may both work one out, and the first to finish is kept.
#[derive(Debug)]
pub struct Memo<K, V>(Arc<Mutex<HashMap<K, V>>>);

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get(key).cloned()
    }

    /// The answer that is kept, or else that of `work`. No lock is held meanwhile.
    pub fn get_or(&self, key: &K, work: impl FnOnce() -> V) -> V
    where
        K: Clone,
    {
        self.get(key).unwrap_or_else(|| self.keep(key.clone(), work()))
    }

    /// Gives the answer that is kept.
    pub fn keep(&self, key: K, value: V) -> V {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert(value).clone()
    }
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<K, V> Clone for Memo<K, V> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
