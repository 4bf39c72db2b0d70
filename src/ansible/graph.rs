//! The groups and hosts of an inventory, and which belongs to which.

mod building;
mod corrections;
mod precedence;
mod ranking;

use std::path::PathBuf;
use std::sync::Arc;

pub(super) use corrections::Correction;
use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};

use super::variables::{Definition, Variables};
use super::{Quirk, UnreadVariables};
use crate::source::{DiskId, Span, Text, Unknown};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GroupId(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct HostId(usize);

/// What a file of variables is for.
#[derive(Clone, Copy, Debug)]
pub enum Owner {
    Group(GroupId),
    Host(HostId),
}

pub const ALL: GroupId = GroupId(0);
pub const UNGROUPED: GroupId = GroupId(1);

#[derive(Clone, Debug, Default)]
struct Group {
    declared_at: Option<Span>,
    priority: Option<i128>,
    parents: Vec<GroupId>,
    children: Vec<GroupId>,
    hosts: IndexSet<HostId>,
    variables: Variables,
}

#[derive(Clone, Debug, Default)]
struct Host {
    listings: Vec<Listing>,
    /// Its groups and their ancestors but for `all`, the one whose variables win first.
    groups: Arc<[GroupId]>,
    variables: Variables,
    facts: Variables,
    corrections: HashMap<Text, Correction>,
}

/// A line that puts a host in a group.
#[derive(Clone, Debug)]
struct Listing {
    group: GroupId,
    span: Span,
}

/// The `group_vars` and `host_vars` of one folder.
#[derive(Clone, Debug, Default)]
pub struct VarsFolder {
    pub path: PathBuf,
    pub groups: HashMap<GroupId, Variables>,
    pub hosts: HashMap<HostId, Variables>,
}

#[derive(Clone, Debug)]
pub struct Inventory {
    groups: IndexMap<Text, Group, RandomState>,
    hosts: IndexMap<Text, Host, RandomState>,
    /// One member of `hosts` that is not a host: see `add_stand_in`.
    stand_in: Option<HostId>,
    /// Every definition by name, in the order of the files.
    index: IndexMap<Text, Vec<Definition>, RandomState>,
    /// The names that some host has a definition of for itself.
    host_variables: HashSet<Text>,
    pub(super) folders: Vec<VarsFolder>,
    /// The files of variables that have been opened.
    pub(super) variable_files: HashSet<DiskId>,
    /// Empty until `find_unread_variables` is called.
    pub unread_variables: Vec<UnreadVariables>,
    pub(super) extra: Variables,
    /// Ansible's `hash_behaviour = merge`.
    pub(super) merges_mappings: bool,
    /// Ansible makes a host of a stray `name=value`. A check does not, since the value may be a password.
    pub(super) drops_stray_settings: bool,
    /// Whether it came from a running play, and not from files that the user named.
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
            host_variables: HashSet::default(),
            folders: Vec::new(),
            variable_files: HashSet::default(),
            unread_variables: Vec::new(),
            extra: Variables::default(),
            merges_mappings: false,
            drops_stray_settings: false,
            is_of_a_play: false,
            quirks: Vec::new(),
        }
    }
}

impl Inventory {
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

    pub fn hosts_of(&self, owner: Owner) -> IndexSet<HostId> {
        match owner {
            Owner::Group(group) => self.hosts_in(self.group_name(group)),
            Owner::Host(host) => IndexSet::from([host]),
        }
    }

    pub fn owner_name(&self, owner: Owner) -> &str {
        match owner {
            Owner::Group(group) => self.group_name(group),
            Owner::Host(host) => self.host_name(host),
        }
    }

    /// Where the group is declared, or the host listed.
    pub fn owner_span(&self, owner: Owner) -> Option<Span> {
        match owner {
            Owner::Group(group) => self.groups[group.0].declared_at,
            Owner::Host(host) => Some(self.hosts[host.0].listings.first()?.span),
        }
    }

    /// Whether a group is another, or one of its descendants.
    pub fn is_within(&self, group: &str, outer: &str) -> bool {
        let ancestors = self.reachable(self.group_id(group), |group| &group.parents);
        ancestors.iter().any(|&ancestor| self.group_name(ancestor) == outer)
    }

    /// The host's groups but for `all`, the one whose variables win first.
    pub fn groups_of(&self, host: HostId) -> &[GroupId] {
        &self.hosts[host.0].groups
    }

    /// The line that puts the host in that group, or else its last.
    pub fn listing(&self, host: HostId, group: &str) -> Option<Span> {
        let listings = &self.hosts[host.0].listings;
        let group = self.group_id(group);
        let in_group = listings.iter().rfind(|listing| Some(listing.group) == group);
        Some(in_group.or(listings.last())?.span)
    }

    /// The vaulted files of variables that were not opened.
    pub fn locked_files(&self) -> impl Iterator<Item = Span> {
        self.quirks.iter().filter_map(|quirk| match quirk {
            Quirk::LockedVariables(span) => Some(*span),
            _ => None,
        })
    }

    /// Why hosts may be missing, if a source could not be read.
    pub fn more_hosts(&self) -> Option<&Unknown> {
        self.quirks.iter().find_map(|quirk| match quirk {
            Quirk::UnreadSource(unknown) => Some(unknown),
            _ => None,
        })
    }
}
