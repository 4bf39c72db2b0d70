//! The changes made during a trial, so that they can be taken back.

pub struct UndoLog<T> {
    /// None outside a trial.
    changes: Option<Vec<T>>,
}

impl<T> UndoLog<T> {
    pub fn new() -> Self {
        Self { changes: None }
    }

    pub fn begin(&mut self) {
        self.changes = Some(Vec::new());
    }

    /// Does nothing outside a trial.
    pub fn record(&mut self, change: T) {
        if let Some(changes) = &mut self.changes {
            changes.push(change);
        }
    }

    /// Ends the trial, and gives its changes, the latest first.
    pub fn end(&mut self) -> impl Iterator<Item = T> + use<T> {
        self.changes.take().unwrap_or_default().into_iter().rev()
    }
}
