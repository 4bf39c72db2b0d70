//! Orders each host's groups as Ansible does for their variables: by depth, then priority, then name.

use std::sync::Arc;

use foldhash::HashMap;

use super::{ALL, GroupId, HostId, Inventory, UNGROUPED};

impl Inventory {
    /// Settles `ungrouped` and each host's order of groups, once every source is read.
    pub(in crate::ansible) fn rank_groups(&mut self) {
        let depths = self.depths();
        // Hosts that are listed in the same groups share one order.
        let mut orders: HashMap<Vec<GroupId>, Arc<[GroupId]>> = HashMap::default();
        for host in (0..self.hosts.len()).map(HostId) {
            let listed = self.hosts[host.0].listings.iter().map(|listing| listing.group);
            let mut direct: Vec<_> = listed.filter(|&group| group != ALL && group != UNGROUPED).collect();
            let ungrouped = &mut self.groups[UNGROUPED.0].hosts;
            if !direct.is_empty() {
                ungrouped.swap_remove(&host);
            } else if self.stand_in != Some(host) {
                ungrouped.insert(host);
                direct.push(UNGROUPED);
            }
            let order = orders.entry(direct).or_insert_with_key(|direct| self.ranked(direct, &depths));
            self.hosts[host.0].groups = order.clone();
        }
    }

    /// The groups and their ancestors but for `all`, the one whose variables win first.
    fn ranked(&self, direct: &[GroupId], depths: &[usize]) -> Arc<[GroupId]> {
        let mut groups = Vec::from_iter(self.reachable(direct.iter().copied(), |group| &group.parents));
        groups.retain(|&group| group != ALL);
        groups.sort_by_key(|&group| {
            let priority = self.groups[group.0].priority.unwrap_or(1);
            (depths[group.0], priority, self.group_name(group))
        });
        groups.into_iter().rev().collect()
    }

    /// The longest path to each group from `all`.
    fn depths(&self) -> Vec<usize> {
        let mut depths = vec![1; self.groups.len()];
        depths[ALL.0] = 0;
        // A group's depth is final once all its parents have been visited.
        let mut parents_left: Vec<usize> = self.groups.values().map(|group| group.parents.len()).collect();
        let mut ready: Vec<usize> = (0..self.groups.len()).filter(|&group| parents_left[group] == 0).collect();
        while let Some(parent) = ready.pop() {
            for &GroupId(child) in &self.groups[parent].children {
                depths[child] = depths[child].max(depths[parent] + 1);
                parents_left[child] -= 1;
                if parents_left[child] == 0 {
                    ready.push(child);
                }
            }
        }
        depths
    }
}
