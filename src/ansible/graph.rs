//! Groups, hosts, and which definition of a variable wins for a host.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

use super::Quirk;
use super::pattern::{
    Hosts, {self},
};
use super::variables::{Definition, Variables};
use crate::source::{Data, Problem, Refusal, Span, Text, Unknown, Value, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GroupId(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct HostId(usize);

pub const ALL: GroupId = GroupId(0);
pub const UNGROUPED: GroupId = GroupId(1);

#[derive(Debug, Default)]
struct Group {
    declared_at: Option<Span>,
    priority: Option<i128>,
    parents: Vec<GroupId>,
    children: Vec<GroupId>,
    hosts: IndexSet<HostId>,
    variables: Variables,
}

#[derive(Debug, Default)]
struct Host {
    /// Each line that lists the host, with its section's group.
    listings: Vec<(GroupId, Span)>,
    /// Its groups and their ancestors but for `all`, the one whose variables win first.
    groups: Arc<[GroupId]>,
    variables: Variables,
    corrections: HashMap<Text, Correction>,
}

/// A variable on which a running play differs from the files.
#[derive(Debug)]
pub(super) struct Correction {
    /// The only one, or none.
    pub definition: Option<Definition>,
    /// Whether it comes from a group in the inventory, which any file in `group_vars` outranks.
    pub is_of_group: bool,
}

/// The `group_vars` and `host_vars` of one folder.
#[derive(Debug, Default)]
pub struct VarsFolder {
    pub path: PathBuf,
    pub groups: HashMap<GroupId, Variables>,
    pub hosts: HashMap<HostId, Variables>,
}

#[derive(Debug)]
pub struct Inventory {
    groups: IndexMap<Text, Group, RandomState>,
    hosts: IndexMap<Text, Host, RandomState>,
    /// One member of `hosts` that is not a host: see `add_stand_in`.
    stand_in: Option<HostId>,
    /// Every definition by name, in the order of the files.
    index: IndexMap<Text, Vec<Definition>, RandomState>,
    pub(super) folders: Vec<VarsFolder>,
    pub(super) extra: Variables,
    /// Ansible's `hash_behaviour = merge`.
    pub(super) merges_mappings: bool,
    /// Ansible makes a host of a stray `name=value`. A check does not, since the value may be a password.
    pub(super) drops_stray_settings: bool,
    /// It is that of a running play, and not one that the user has named.
    pub is_of_a_play: bool,
    pub quirks: Vec<Quirk>,
}

impl Default for Inventory {
    fn default() -> Self {
        Self {
            groups: ["all", "ungrouped"].into_iter().map(|name| (name.into(), Group::default())).collect(),
            hosts: IndexMap::default(),
            stand_in: None,
            index: IndexMap::default(),
            folders: Vec::new(),
            extra: Variables::default(),
            merges_mappings: false,
            drops_stray_settings: false,
            is_of_a_play: false,
            quirks: Vec::new(),
        }
    }
}

impl Inventory {
    pub(super) fn add_group(&mut self, name: &str, span: Span) -> GroupId {
        let entry = self.groups.entry(name.into());
        let id = GroupId(entry.index());
        entry.or_default().declared_at.get_or_insert(span);
        id
    }

    pub(super) fn add_child(&mut self, parent: GroupId, child: GroupId, span: Span) -> Result<(), Refusal> {
        if child == ALL || self.reachable([parent], |group| &group.parents).contains(&child) {
            return Err(Refusal::new(
                span,
                format!("the group `{}` would be its own ancestor", self.group_name(child)),
            ));
        }
        if !self.groups[child.0].parents.contains(&parent) {
            self.groups[child.0].parents.push(parent);
            self.groups[parent.0].children.push(child);
        }
        Ok(())
    }

    pub(super) fn add_host(&mut self, name: &str) -> HostId {
        let entry = self.hosts.entry(name.into());
        let id = HostId(entry.index());
        entry.or_default();
        id
    }

    pub(super) fn add_hosts(
        &mut self,
        group: GroupId,
        hosts: &Hosts,
        span: Span,
        definitions: &[Definition],
    ) -> Result<(), Problem> {
        for name in &hosts.names {
            if name.is_empty() {
                return Err(Refusal::new(span, "a host's name is empty").into());
            }
            let is_new = !self.hosts.contains_key(name.as_str());
            let id = self.add_host(name);
            self.hosts[id.0].listings.push((group, span));
            self.groups[group.0].hosts.insert(id);
            if let Some(port) = hosts.port.filter(|&port| is_new && port != 0) {
                let value = Value::new(Data::Int(port), span);
                self.hosts[id.0].variables.extend([Definition::new("ansible_port".into(), span, value)]);
            }
            // Ansible looks a name up among the groups first, so such a host's variables go to the group.
            match self.group_id(name) {
                Some(namesake) => {
                    definitions.iter().try_for_each(|each| self.set_group_variable(namesake, each.clone()))?
                }
                None => self.hosts[id.0].variables.extend(definitions.iter().cloned()),
            }
        }
        if self.hosts.len() > limits::HOSTS {
            return Err(pattern::too_many_hosts(span).into());
        }
        Ok(())
    }

    pub(super) fn set_host_variables(&mut self, host: HostId, definitions: impl Iterator<Item = Definition>) {
        self.hosts[host.0].variables.extend(definitions);
    }

    pub(super) fn set_group_variable(&mut self, group: GroupId, definition: Definition) -> Result<(), Refusal> {
        let group = &mut self.groups[group.0];
        if &*definition.name != "ansible_group_priority" {
            group.variables.extend([definition]);
            return Ok(());
        }
        group.priority = match &definition.value.data {
            Data::Int(number) => Some(*number),
            Data::Float(number) => Some(*number as i128),
            Data::Bool(flag) => Some(i128::from(*flag)),
            Data::Text(text) => {
                let refusal = |_| Refusal::new(definition.span(), "`ansible_group_priority` must be a number");
                Some(text.trim().parse().map_err(refusal)?)
            }
            _ => group.priority,
        };
        Ok(())
    }

    /// Takes over the settings of another inventory, and the variables of the hosts and groups that both have.
    pub(super) fn inherit(&mut self, other: Self) {
        for (name, group) in other.groups {
            if let Some(own) = self.groups.get_mut(&name) {
                (own.variables, own.priority) = (group.variables, group.priority);
            }
        }
        for (name, host) in other.hosts {
            if let Some(own) = self.hosts.get_mut(&name) {
                own.variables = host.variables;
            }
        }
        (self.merges_mappings, self.drops_stray_settings) = (other.merges_mappings, other.drops_stray_settings);
        self.quirks = other.quirks;
    }

    /// Sets a host's variable, or unsets it, whatever else defines it.
    pub(super) fn correct(&mut self, host: HostId, name: &str, correction: Correction) {
        self.hosts[host.0].corrections.insert(name.into(), correction);
    }

    /// For a group that the play had yet to make, so that Ansible had not read its files.
    pub(super) fn drop_outranked_corrections(&mut self, name: &str) {
        let Some(group) = self.group_id(name) else { return };
        for host in self.hosts_in(name) {
            let files = || self.folders.iter().filter_map(|folder| folder.groups.get(&group));
            self.hosts[host.0].corrections.retain(|name, correction| {
                !(correction.is_of_group && files().any(|variables| variables.get(name).next().is_some()))
            });
        }
    }

    /// Adds an unlisted host, to read the variables of groups whose hosts are not known.
    pub(super) fn add_stand_in(&mut self, groups: &[String]) {
        let listing = |name: &String| {
            self.groups.get_full(name.as_str()).and_then(|(at, _, group)| Some((GroupId(at), group.declared_at?)))
        };
        let host = Host { listings: groups.iter().filter_map(listing).collect(), ..Host::default() };
        self.stand_in = Some(HostId(self.hosts.insert_full("".into(), host).0));
    }

    /// Settles `ungrouped` and each host's order of groups, once every source is read.
    pub(super) fn rank_groups(&mut self) {
        let depths = self.depths();
        let mut ranked: HashMap<Vec<GroupId>, Arc<[GroupId]>> = HashMap::default();
        for index in 0..self.hosts.len() {
            let listed = self.hosts[index].listings.iter().map(|&(group, _)| group);
            let mut direct: Vec<_> = listed.filter(|&group| group != ALL && group != UNGROUPED).collect();
            let ungrouped = &mut self.groups[UNGROUPED.0].hosts;
            if !direct.is_empty() {
                ungrouped.swap_remove(&HostId(index));
            } else if self.stand_in != Some(HostId(index)) {
                ungrouped.insert(HostId(index));
                direct.push(UNGROUPED);
            }
            let groups = ranked.entry(direct).or_insert_with_key(|direct| {
                let mut groups = Vec::from_iter(self.reachable(direct.iter().copied(), |group| &group.parents));
                groups.retain(|&group| group != ALL);
                groups.sort_by_key(|&group| {
                    (depths[group.0], self.groups[group.0].priority.unwrap_or(1), self.group_name(group))
                });
                groups.into_iter().rev().collect()
            });
            self.hosts[index].groups = groups.clone();
        }
    }

    /// The longest path to each group from `all`.
    fn depths(&self) -> Vec<usize> {
        let mut waiting: Vec<usize> = self.groups.values().map(|group| group.parents.len()).collect();
        let mut ready: Vec<usize> = (0..waiting.len()).filter(|&group| waiting[group] == 0).collect();
        let mut depths = vec![1; waiting.len()];
        depths[ALL.0] = 0;
        while let Some(parent) = ready.pop() {
            for &GroupId(child) in &self.groups[parent].children {
                depths[child] = depths[child].max(depths[parent] + 1);
                waiting[child] -= 1;
                ready.extend((waiting[child] == 0).then_some(child));
            }
        }
        depths
    }

    pub(super) fn index_definitions(&mut self) {
        let in_folders = self.folders.iter().flat_map(|folder| folder.groups.values().chain(folder.hosts.values()));
        let in_groups = self.groups.values().map(|group| &group.variables);
        let in_hosts = self.hosts.values().map(|host| &host.variables);
        let written = in_groups.chain(in_hosts).chain(in_folders).chain([&self.extra]).flat_map(Variables::all);
        let corrections = self.hosts.values().flat_map(|host| host.corrections.values());
        for definition in written.chain(corrections.flat_map(|correction| &correction.definition)) {
            self.index.entry(definition.name.clone()).or_default().push(definition.clone());
        }
        for definitions in self.index.values_mut() {
            definitions.sort_by_key(|definition| definition.name_span);
            definitions.dedup_by_key(|definition| definition.name_span);
        }
        self.index.sort_unstable_by(|_, one, _, other| one[0].name_span.cmp(&other[0].name_span));
    }

    /// The given groups and all that `next` leads to, nearest first.
    fn reachable(
        &self,
        start: impl IntoIterator<Item = GroupId>,
        next: fn(&Group) -> &Vec<GroupId>,
    ) -> IndexSet<GroupId> {
        let mut found = IndexSet::from_iter(start);
        let mut visited = 0;
        while let Some(&GroupId(group)) = found.get_index(visited) {
            found.extend(next(&self.groups[group]));
            visited += 1;
        }
        found
    }

    pub fn group_id(&self, name: &str) -> Option<GroupId> {
        self.groups.get_index_of(name).map(GroupId)
    }

    pub fn group_name(&self, group: GroupId) -> &str {
        self.groups.get_index(group.0).map_or("", |(name, _)| name)
    }

    pub fn group_names(&self) -> impl Iterator<Item = &str> {
        self.groups.keys().map(|name| &**name)
    }

    pub fn group_span(&self, name: &str) -> Option<Span> {
        self.groups.get(name)?.declared_at
    }

    pub fn host_id(&self, name: &str) -> Option<HostId> {
        self.hosts.get_index_of(name).map(HostId)
    }

    pub fn host_name(&self, host: HostId) -> &str {
        self.hosts.get_index(host.0).map_or("", |(name, _)| name)
    }

    pub fn stand_in(&self) -> Option<HostId> {
        self.stand_in
    }

    pub fn hosts(&self) -> impl Iterator<Item = HostId> {
        (0..self.hosts.len()).map(HostId).filter(|&host| Some(host) != self.stand_in)
    }

    /// A group's hosts with those of its children, in Ansible's order.
    pub fn hosts_in(&self, name: &str) -> IndexSet<HostId> {
        match self.group_id(name) {
            Some(ALL) => self.hosts().collect(),
            group => {
                let family = self.reachable(group, |group| &group.children);
                family.iter().flat_map(|member| &self.groups[member.0].hosts).copied().collect()
            }
        }
    }

    /// Whether a group is another, or one of its descendants.
    pub fn is_within(&self, group: &str, outer: &str) -> bool {
        self.reachable(self.group_id(group), |group| &group.parents)
            .iter()
            .any(|&ancestor| self.group_name(ancestor) == outer)
    }

    /// The host's groups but for `all`, the one whose variables win first.
    pub fn groups_of(&self, host: HostId) -> &[GroupId] {
        &self.hosts[host.0].groups
    }

    /// The line that puts the host in that group, or else its last.
    pub fn listing(&self, host: HostId, group: &str) -> Option<Span> {
        let (listings, wanted) = (&self.hosts[host.0].listings, self.group_id(group));
        listings.iter().rfind(|(group, _)| Some(*group) == wanted).or(listings.last()).map(|&(_, span)| span)
    }

    /// Every set of variables that applies to the host, from the highest precedence to the lowest.
    fn layers(&self, host: HostId) -> impl Iterator<Item = &Variables> {
        let own = &self.hosts[host.0];
        let folders = || self.folders.iter().rev();
        std::iter::once(&self.extra)
            .chain(folders().filter_map(move |folder| folder.hosts.get(&host)))
            .chain([&own.variables])
            .chain(folders().flat_map(|folder| own.groups.iter().filter_map(|group| folder.groups.get(group))))
            .chain(folders().filter_map(|folder| folder.groups.get(&ALL)))
            .chain(own.groups.iter().chain([&ALL]).map(|group| &self.groups[group.0].variables))
    }

    /// The definitions of a variable for a host, the one in force first.
    pub fn definitions<'a>(&'a self, host: HostId, name: &'a str) -> impl Iterator<Item = &'a Definition> {
        let correction = self.hosts[host.0].corrections.get(name).map(|correction| &correction.definition);
        let layers = self.layers(host).take_while(move |_| correction.is_none());
        correction.into_iter().flatten().chain(layers.flat_map(move |layer| layer.get(name)))
    }

    /// A locked file that would outrank every definition of the variable for the host, or be merged into them.
    pub fn locked_over(&self, host: HostId, name: &str) -> Option<Span> {
        for layer in self.layers(host) {
            let is_merged = |definition: &Definition| self.merges_mappings && definition.value.as_map().is_some();
            match layer.get(name).next() {
                Some(definition) if !is_merged(definition) => return layer.locked_over(name),
                _ if layer.locked.is_some() => return layer.locked,
                _ => {}
            }
        }
        None
    }

    /// The vaulted files of variables that were not opened.
    pub fn locked_files(&self) -> impl Iterator<Item = Span> {
        self.quirks.iter().filter_map(|quirk| match quirk {
            Quirk::LockedVariables(span) => Some(*span),
            _ => None,
        })
    }

    /// Whether the host or group that gives the variable its value sets it more than once.
    pub fn is_repeated(&self, host: HostId, name: &str) -> bool {
        self.layers(host).map(|layer| layer.get(name).count()).find(|&count| count > 0).is_some_and(|count| count > 1)
    }

    pub fn variable_names(&self, host: HostId) -> BTreeSet<&str> {
        let corrections = &self.hosts[host.0].corrections;
        let written = self.layers(host).flat_map(Variables::all).filter(|each| !corrections.contains_key(&each.name));
        written
            .chain(corrections.values().flat_map(|each| &each.definition))
            .map(|definition| &*definition.name)
            .collect()
    }

    /// The untemplated value that `definitions` of one variable come to.
    pub fn combined<'a>(&self, mut definitions: impl Iterator<Item = &'a Definition>) -> Option<Value> {
        let winner = definitions.next()?.value.clone();
        if !self.merges_mappings {
            return Some(winner);
        }
        let below = definitions.take_while(|lower| lower.value.as_map().is_some());
        Some(below.fold(winner, |upper, lower| merged(&lower.value, &upper)))
    }

    /// A variable's definitions for any host or group.
    pub fn defined_anywhere(&self, name: &str) -> &[Definition] {
        self.index.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn every_definition(&self) -> impl Iterator<Item = &[Definition]> {
        self.index.values().map(Vec::as_slice)
    }

    pub fn is_extra_variable(&self, name: &str) -> bool {
        self.extra.get(name).next().is_some()
    }

    /// Why hosts may be missing, if a source could not be read.
    pub fn gap(&self) -> Option<&Unknown> {
        self.quirks.iter().find_map(|quirk| match quirk {
            Quirk::UnreadSource(unknown) => Some(unknown),
            _ => None,
        })
    }

    pub(super) fn is_whole(&self) -> bool {
        self.gap().is_none()
    }
}

/// `upper` laid over `lower`, at every level where both are mappings.
pub(super) fn merged(lower: &Value, upper: &Value) -> Value {
    let (Some(below), Some(above)) = (lower.as_map(), upper.as_map()) else { return upper.clone() };
    let kept = below.entries().map(|entry| (entry.key.clone(), entry.value.clone()));
    let laid_over = above.entries().map(|entry| {
        let value = below.get(&entry.key.as_key()).map_or_else(|| entry.value.clone(), |old| merged(old, &entry.value));
        (entry.key.clone(), value)
    });
    upper.with(Data::Map(Arc::new(kept.chain(laid_over).collect())))
}
