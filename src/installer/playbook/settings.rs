//! A variable as the installer sees it: old names, fallbacks and defaults included.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::build::Build;
use super::profile::{Choice, Profile, Source};
use crate::ansible::{Definition, HostId, Inventory, Resolved, Resolver, literal};
use crate::model::{Finding, Rule, Subject};
use crate::source::{Data, Span, Text, Value};

#[derive(Clone, Debug)]
pub struct Setting {
    /// The variable that gave the value, which may be a fallback of the one asked for.
    pub name: Text,
    pub value: Value,
    /// None for a default.
    pub definition: Option<Definition>,
    pub via: Vec<Definition>,
    /// Whether it comes from `-e`.
    pub is_extra: bool,
}

impl Setting {
    pub fn subject(&self) -> Subject {
        Subject::Variable(self.name.clone())
    }

    pub fn span(&self) -> Option<Span> {
        self.definition.as_ref().map(Definition::span)
    }

    /// Where its value is written, unless a template takes that from another variable, which may have other uses.
    pub fn own_value_span(&self) -> Option<Span> {
        self.value.span.filter(|&value| self.span().is_some_and(|definition| definition.contains(value)))
    }

    pub fn name_span(&self) -> Option<Span> {
        self.definition.as_ref().map(|definition| definition.name_span)
    }

    /// The error for a part of its value, which is at `span` if it has a place of its own.
    pub fn malformed(&self, rule: Rule, span: Option<Span>, why: &str) -> Finding {
        Finding::error(rule, format!("`{}` is malformed", self.name))
            .at(span.or(self.span()), why)
            .anchored(self.name_span())
            .concerning(self.subject())
    }
}

/// A definition in force, and the different one that it replaces.
#[derive(Debug)]
pub struct Override {
    pub winner: Definition,
    pub loser: Definition,
    /// The winner, and those between the two.
    pub above: Vec<Span>,
    /// One file gives a group a value and a part of that group another, as people do on purpose.
    pub is_refinement: bool,
}

/// What an evaluation touched, from which to ask what would happen otherwise.
#[derive(Debug, Default)]
pub struct Trail {
    /// Builds of this release at which some answer changes.
    pub turning_points: BTreeSet<Build>,
    /// By the depth of the losing definition, and the places of the winner and the loser.
    pub overrides: BTreeMap<(usize, Span, Span), Override>,
    /// Variables that were looked for on the first master, and are set only for other hosts.
    pub out_of_reach: BTreeSet<String>,
}

/// The variables of one host, for one build.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    pub profile: &'a Profile,
    pub resolver: &'a Arc<Resolver>,
    pub build: &'a Build,
    pub host: HostId,
    /// False for the first master, on which the installer reads what concerns the whole cluster.
    pub per_host: bool,
    pub trail: &'a RefCell<Trail>,
    pub findings: &'a RefCell<Vec<Finding>>,
}

impl<'a> Settings<'a> {
    pub fn of(self, host: HostId) -> Self {
        Self { host, per_host: true, ..self }
    }

    pub fn inventory(self) -> &'a Inventory {
        &self.resolver.inventory
    }

    pub fn report(self, finding: Finding) {
        self.findings.borrow_mut().push(finding);
    }

    pub fn report_all(self, findings: impl IntoIterator<Item = Finding>) {
        self.findings.borrow_mut().extend(findings);
    }

    /// The variable of exactly this name, if the user set it.
    pub fn written(self, name: &str) -> Option<Setting> {
        if !self.resolver.may_be_defined(name) {
            return None;
        }
        let Some(Resolved { value, definition, via }) = self.resolver.get(self.host, name) else {
            if !self.per_host && !self.profile.is_per_host(name) {
                self.trail.borrow_mut().out_of_reach.insert(name.to_owned());
            }
            return None;
        };
        for read in via.iter().chain([&definition]) {
            self.note_override(&read.name);
        }
        Some(Setting {
            name: definition.name.clone(),
            value,
            definition: Some(definition),
            via,
            is_extra: self.inventory().is_extra_variable(name),
        })
    }

    fn note_override(self, name: &str) {
        const DEEPEST: usize = 4;
        if self.inventory().defined_anywhere(name).len() < 2 || self.inventory().is_extra_variable(name) {
            return;
        }
        let definitions: Vec<_> = self.resolver.definitions(self.host, name).take(DEEPEST).collect();
        for (depth, loser) in definitions.iter().enumerate().skip(1) {
            let winner = definitions[0];
            let overrides = &mut self.trail.borrow_mut().overrides;
            let key = (depth, winner.name_span, loser.name_span);
            if !overrides.contains_key(&key) && winner.value.python_str() != loser.value.python_str() {
                let is_refinement =
                    winner.name_span.file == loser.name_span.file && !self.inventory().is_repeated(self.host, name);
                let above = definitions[..depth].iter().map(|definition| definition.name_span).collect();
                overrides.insert(
                    key,
                    Override { winner: winner.clone(), loser: Definition::clone(loser), above, is_refinement },
                );
            }
        }
    }

    pub fn get(self, name: &str) -> Option<Setting> {
        let Some(variable) = self.profile.variables.get(name) else { return self.written(name) };
        // The installer copies an old name as a fact, which only -e outranks.
        if let Some(old_name) = &variable.old_name
            && self.behaves("old-names-copied")
            && !self.inventory().is_extra_variable(name)
            && let Some(old) = self.written(old_name)
        {
            return Some(old);
        }
        if let Some((whole, path)) = variable.inside.split_first()
            && let Some(whole) = self.written(whole)
        {
            let root = literal::revive(&whole.value);
            let part = path.iter().try_fold(&root, |part, key| part_or_unknown(part, key))?;
            return Some(Setting { name: variable.inside.join(".").into(), value: part.clone(), ..whole });
        }
        let fallbacks = || self.pick(&variable.fallbacks).into_iter().flatten().map(String::as_str);
        let own = self.holds(&variable.read).then_some(name);
        let written = own.into_iter().chain(fallbacks()).find_map(|name| self.written(name));
        written.or_else(|| std::iter::once(name).chain(fallbacks()).find_map(|name| self.default(name)))
    }

    fn default(self, name: &str) -> Option<Setting> {
        let default = Value::from(self.pick(&self.profile.variables.get(name)?.default)?);
        let mut via = Vec::new();
        let value = self.resolver.expand(self.host, name, &default, &mut via);
        Some(Setting { name: name.into(), value, definition: None, via, is_extra: false })
    }

    /// The variable as a name, unless it is unset, empty or unknown.
    pub fn text(self, name: &str) -> Option<Value> {
        self.get(name)
            .map(|setting| setting.value)
            .filter(|value| value.is_truthy() && !matches!(value.data, Data::Unknown(_)))
    }

    pub fn first_given(self, source: &'a Source) -> Option<Setting> {
        let names = self.pick(&source.from).into_iter().flatten();
        names.filter_map(|name| self.get(name)).find(|setting| setting.value.is_truthy())
    }

    pub fn value_of(self, source: &'a Source) -> Option<Value> {
        self.first_given(source).map(|setting| setting.value).or_else(|| self.profile_value(source))
    }

    /// What a source gives if none of its variables does.
    pub fn profile_value(self, source: &'a Source) -> Option<Value> {
        Some(self.filled_in(&self.pick(&source.otherwise)?.into()))
    }

    /// A value of the profile's, which may hold templates.
    pub fn filled_in(self, value: &Value) -> Value {
        self.resolver.expand(self.host, "a default", value, &mut Vec::new())
    }

    /// As `choose`, for a choice that depends on nothing unknown, such as one by the build.
    pub fn pick<T>(self, choice: &'a Choice<T>) -> Option<&'a T> {
        self.choose(choice, &mut None)
    }

    pub fn behaves(self, behaviour: &str) -> bool {
        self.profile.behaviours.get(behaviour).is_some_and(|when| self.holds(when))
    }
}

/// The value under a key. Of an unknown value, every part is that unknown.
pub fn part_or_unknown<'a>(value: &'a Value, key: &str) -> Option<&'a Value> {
    if value.known().is_ok() { value.get(key) } else { Some(value) }
}
