//! Finds the definitions of a variable, and the one that wins for a host.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{ALL, HostId, Inventory};
use crate::ansible::variables::{Definition, Variables};
use crate::source::{Data, Span, Value};

impl Inventory {
    /// Every set of variables that applies to the host, from the highest precedence to the lowest.
    fn layers(&self, host: HostId) -> impl Iterator<Item = &Variables> {
        let own = &self.hosts[host.0];
        let folders = || self.folders.iter().rev();
        let host_vars = folders().filter_map(move |folder| folder.hosts.get(&host));
        let group_vars = folders().flat_map(|folder| own.groups.iter().filter_map(|group| folder.groups.get(group)));
        let group_vars_of_all = folders().filter_map(|folder| folder.groups.get(&ALL));
        let groups_in_inventory = own.groups.iter().chain([&ALL]).map(|group| &self.groups[group.0].variables);
        [&self.extra, &own.facts]
            .into_iter()
            .chain(host_vars)
            .chain([&own.variables])
            .chain(group_vars)
            .chain(group_vars_of_all)
            .chain(groups_in_inventory)
    }

    /// The definitions of a variable for a host, the one in force first.
    pub fn definitions<'a>(&'a self, host: HostId, name: &'a str) -> impl Iterator<Item = &'a Definition> {
        // A running play's correction replaces all that the files say.
        let (corrected, most_layers) = match self.hosts[host.0].corrections.get(name) {
            Some(correction) => (correction.definition.as_ref(), 0),
            None => (None, usize::MAX),
        };
        let written = self.layers(host).take(most_layers).flat_map(move |layer| layer.get(name));
        corrected.into_iter().chain(written)
    }

    /// A locked file that would outrank every definition of the variable for the host, or be merged into them.
    pub fn locked_over(&self, host: HostId, name: &str) -> Option<Span> {
        for layer in self.layers(host) {
            if let Some(definition) = layer.get(name).next() {
                let merges_with_lower = self.merges_mappings && definition.value.as_map().is_some();
                if !merges_with_lower {
                    return layer.locked_over(name);
                }
            }
            if layer.locked.is_some() {
                return layer.locked;
            }
        }
        None
    }

    /// Whether the host or group that gives the variable its value sets it more than once.
    pub fn is_repeated(&self, host: HostId, name: &str) -> bool {
        let winner = self.layers(host).find(|layer| layer.defines(name));
        winner.is_some_and(|layer| layer.get(name).count() > 1)
    }

    pub fn variable_names(&self, host: HostId) -> BTreeSet<&str> {
        let corrections = &self.hosts[host.0].corrections;
        let written = self.layers(host).flat_map(Variables::all).filter(|each| !corrections.contains_key(&each.name));
        let corrected = corrections.values().filter_map(|correction| correction.definition.as_ref());
        written.chain(corrected).map(|definition| &*definition.name).collect()
    }

    /// The untemplated value that `definitions` of one variable come to.
    pub fn combined<'a>(&self, mut definitions: impl Iterator<Item = &'a Definition>) -> Option<Value> {
        let mut value = definitions.next()?.value.clone();
        if self.merges_mappings {
            for lower in definitions.take_while(|lower| lower.value.as_map().is_some()) {
                value = merged(&lower.value, &value);
            }
        }
        Some(value)
    }

    pub fn is_set_for_a_host(&self, name: &str) -> bool {
        self.host_variables.contains(name)
    }

    pub fn is_extra_variable(&self, name: &str) -> bool {
        self.extra.defines(name)
    }

    /// Gathers what `defined_anywhere` and `every_definition` give.
    pub(in crate::ansible) fn index_definitions(&mut self) {
        let of_groups = self.groups.values().map(|group| &group.variables);
        let of_groups = of_groups.chain(self.folders.iter().flat_map(|folder| folder.groups.values()));
        for definition in of_groups.chain([&self.extra]).flat_map(Variables::all) {
            self.index.entry(definition.name.clone()).or_default().push(definition.clone());
        }

        let of_hosts = self.hosts.values().flat_map(|host| [&host.variables, &host.facts]);
        let of_hosts = of_hosts.chain(self.folders.iter().flat_map(|folder| folder.hosts.values()));
        let corrections = self.hosts.values().flat_map(|host| host.corrections.values());
        let corrected = corrections.filter_map(|correction| correction.definition.as_ref());
        for definition in of_hosts.flat_map(Variables::all).chain(corrected) {
            self.index.entry(definition.name.clone()).or_default().push(definition.clone());
            self.host_variables.insert(definition.name.clone());
        }

        for definitions in self.index.values_mut() {
            definitions.sort_by_key(|definition| definition.name_span);
            definitions.dedup_by_key(|definition| definition.name_span);
        }
        self.index.sort_unstable_by(|_, one, _, other| one[0].name_span.cmp(&other[0].name_span));
    }

    /// A variable's definitions for any host or group.
    pub fn defined_anywhere(&self, name: &str) -> &[Definition] {
        self.index.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn every_definition(&self) -> impl Iterator<Item = &[Definition]> {
        self.index.values().map(Vec::as_slice)
    }
}

/// `upper` laid over `lower`, at every level where both are mappings.
fn merged(lower: &Value, upper: &Value) -> Value {
    let (Some(below), Some(above)) = (lower.as_map(), upper.as_map()) else { return upper.clone() };
    let kept = below.entries().map(|entry| (entry.key.clone(), entry.value.clone()));
    let laid_over = above.entries().map(|entry| {
        let value = match below.get(&entry.key.as_key()) {
            Some(old) => merged(old, &entry.value),
            None => entry.value.clone(),
        };
        (entry.key.clone(), value)
    });
    upper.with(Data::Map(Arc::new(kept.chain(laid_over).collect())))
}
