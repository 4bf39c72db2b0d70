//! All that a build has gathered so far, which kustomize calls its accumulator.

use std::sync::Arc;

use foldhash::HashMap;

use super::BUILD_FIRST;
use super::fields::Tables;
use super::resource::Resource;
use crate::kube::Object;
use crate::model::Finding;
use crate::render::Pin;
use crate::render::budget::Budget;
use crate::render::helm::Render;
use crate::source::{Failure, Refusal, Span, Unknown, Value, limits};

#[derive(Clone, Default)]
pub struct Gathered {
    pub resources: Vec<Resource>,
    /// What `configurations` add to the built-in tables.
    pub tables: Tables,
    /// The `definitions` of `openapi`, which take the place of the built-in merge keys.
    pub definitions: Option<Value>,
    pub vars: Vec<Value>,
    /// A stand-in for each part that is not rendered, and so may give further objects.
    pub unread: Vec<Object>,
    pub pins: Vec<Pin>,
    pub renders: Vec<Arc<Render>>,
    pub warnings: Vec<Finding>,
    /// How many kustomizations went into it.
    pub kustomizations: usize,
    /// The work that went into it, against `limits::BUILD_STEPS`.
    pub steps: usize,
    pub budget: Budget,
}

impl Gathered {
    pub fn add_base(&mut self, base: &Self) {
        self.resources.extend_from_slice(&base.resources);
        self.tables.add(&base.tables);
        self.tables.add_defaults();
        self.definitions = self.definitions.take().or_else(|| base.definitions.clone());
        self.vars.extend_from_slice(&base.vars);
        self.unread.extend_from_slice(&base.unread);
        self.pins.extend_from_slice(&base.pins);
        self.renders.extend_from_slice(&base.renders);
        self.warnings.extend_from_slice(&base.warnings);
        self.kustomizations += base.kustomizations;
        self.steps += base.steps;
        self.budget.add(base.budget);
    }

    pub fn values(&self) -> Vec<Value> {
        self.resources.iter().map(|resource| resource.value.clone()).collect()
    }

    /// Counts entries that are each about to be tried on every object.
    pub fn count_passes(&mut self, entries: &[Value]) -> Result<(), Failure> {
        self.count_steps(entries, self.resources.len())
    }

    pub fn count_steps(&mut self, entries: &[Value], objects: usize) -> Result<(), Failure> {
        let Some(first) = entries.first() else { return Ok(()) };
        self.steps = self.steps.saturating_add(entries.len().saturating_mul(objects));
        if self.steps <= limits::BUILD_STEPS {
            return Ok(());
        }
        let message = format!("this takes the build over the limit of {} steps", limits::BUILD_STEPS);
        Err(Failure::at(first.span.map(Span::start), message))
    }

    /// For something that names an object which is not there. That is no fault if a part that is not rendered may give it.
    pub fn refuse_if_all_is_read(&self, refusal: Refusal) -> Result<(), Refusal> {
        if self.unread.is_empty() { Err(refusal) } else { Ok(()) }
    }

    /// Says of each resource that `entry` reaches that `what` may change it.
    pub fn mark_unverified(&mut self, entry: &Value, what: &str, reaches: impl Fn(&Resource) -> bool) {
        let why = Arc::new(
            Unknown::new(format!("{what} may change it"), entry.span.map(|it| it.start())).remedy(BUILD_FIRST),
        );
        for resource in self.resources.iter_mut().filter(|resource| reaches(resource)) {
            resource.unverified.get_or_insert_with(|| why.clone());
        }
    }

    /// The positions of the first two resources that have one id.
    pub fn first_duplicate(&self) -> Option<(usize, usize)> {
        let mut seen = HashMap::default();
        self.resources.iter().enumerate().find_map(|(later, it)| Some((seen.insert(it.id(), later)?, later)))
    }

    /// For an `entry` that has renamed objects.
    pub fn refuse_duplicates(&self, entry: &Value) -> Result<(), Refusal> {
        match self.first_duplicate() {
            Some((earlier, _)) => {
                Err(entry.refusal(format!("this makes two objects the {}", self.resources[earlier].id())))
            }
            None => Ok(()),
        }
    }
}
