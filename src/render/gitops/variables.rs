//! The variables of a Kustomization's `postBuild`.

use std::cell::Cell;
use std::sync::Arc;

use foldhash::HashMap;

use crate::kube::Document;
use crate::render::budget::Budget;
use crate::source::{Data, Failure, Span, Text, Unknown, Value};

#[derive(Default)]
pub struct Variables {
    known: HashMap<Text, Value>,
    /// Why any other may have a value too.
    others: Option<Arc<Unknown>>,
    /// Has what these have filled in.
    budget: Cell<Budget>,
}

impl Variables {
    /// With none yet, and with what others have spent of the budget.
    pub fn new(budget: Budget) -> Self {
        Self { budget: Cell::new(budget), ..Self::default() }
    }

    pub fn budget(&self) -> Budget {
        self.budget.get()
    }

    pub fn count_filled(&self, bytes: usize, place: &Value) -> Result<(), Failure> {
        let mut budget = self.budget();
        budget.spend(bytes, place)?;
        self.budget.set(budget);
        Ok(())
    }

    /// An entry of `substituteFrom`, and its object if that is in the files. A later one wins.
    pub fn add_holder(&mut self, reference: &Value, holder: Option<&Document>) {
        let title = format!(
            "the {} `{}`",
            reference.text_at(&["kind"]),
            reference.get("name").map(Value::shown).unwrap_or_default()
        );
        let at = reference.get("name").and_then(|name| name.span);
        let unknown = |reason: String, remedy: &str| Arc::new(Unknown::new(reason, at).remedy(remedy));
        let Some(holder) = holder.filter(|holder| holder.unverified.is_none()) else {
            self.known.clear();
            let reason = format!("it has a variable that may come from {title}, which is not in the files");
            self.others =
                Some(unknown(reason, "add that to the files, or give the variable under `postBuild.substitute`"));
            return;
        };
        let is_a_secret = &*holder.kind == "Secret";
        let secret = unknown(
            format!("it has a variable from {title}, which a report must not show"),
            "keep what places pods in a ConfigMap",
        );
        for entry in
            ["data", "stringData"].iter().filter_map(|section| holder.value.get(section)).flat_map(Value::entries)
        {
            let is_hidden = is_a_secret || entry.value.secret || entry.value.is_encrypted();
            let value = if is_hidden { Value::new(Data::Unknown(secret.clone()), None) } else { entry.value.clone() };
            self.known.insert(entry.key.as_key(), value);
        }
    }

    pub fn add_own(&mut self, substitute: Option<&Value>) {
        self.known
            .extend(substitute.into_iter().flat_map(Value::entries).map(|it| (it.key.as_key(), it.value.clone())));
    }

    pub fn is_empty(&self) -> bool {
        self.known.is_empty() && self.others.is_none()
    }

    /// Its text, and where that is written. None if it is not set.
    pub fn get(&self, name: &str) -> Result<Option<(String, Option<Span>)>, Arc<Unknown>> {
        match (self.known.get(name), &self.others) {
            (Some(value), _) => Ok(Some((value.known()?.as_key().replace('\n', ""), value.span))),
            (None, Some(why)) => Err(why.clone()),
            (None, None) => Ok(None),
        }
    }
}
