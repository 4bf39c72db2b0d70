//! The changes made during trials, so that they can be taken back. A trial may lie within another.

pub struct UndoLog<T> {
    changes: Vec<T>,
    /// For each open trial: how many changes came before it.
    starts: Vec<usize>,
}

impl<T> UndoLog<T> {
    pub fn new() -> Self {
        Self { changes: Vec::new(), starts: Vec::new() }
    }

    pub fn begin(&mut self) {
        self.starts.push(self.changes.len());
    }

    /// Does nothing outside a trial.
    pub fn record(&mut self, change: T) {
        if !self.starts.is_empty() {
            self.changes.push(change);
        }
    }

    /// Ends the innermost trial, and gives its changes, the latest first.
    pub fn end(&mut self) -> impl Iterator<Item = T> + use<T> {
        self.changes.split_off(self.starts.pop().unwrap_or(0)).into_iter().rev()
    }
}
