//! An installer's plan, laid over the cluster that exists.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::model::{ALWAYS, Cluster, Label, LostLabel, Node, Truth};
use crate::source::{Text, Unknown};

fn short(name: &str) -> &str {
    // The first part of an address says nothing.
    name.split('.').next().filter(|first| first.parse::<u8>().is_err()).unwrap_or(name)
}

/// Finds the installer's node that a real one is. A cluster often knows a host by another name than its inventory does.
pub struct Planned {
    by_name: HashMap<String, usize>,
    /// None where several hosts share it.
    by_short_name: HashMap<String, Option<usize>>,
    taken: HashSet<usize>,
}

impl Planned {
    pub fn new(nodes: &[Node]) -> Self {
        let (mut by_name, mut by_short_name) = (HashMap::default(), HashMap::default());
        for (index, node) in nodes.iter().enumerate() {
            by_name.extend([&*node.name, node.title()].map(|name| (name.to_lowercase(), index)));
            by_short_name
                .entry(short(&node.name).to_lowercase())
                .and_modify(|only| *only = None)
                .or_insert(Some(index));
        }
        Self { by_name, by_short_name, taken: HashSet::default() }
    }

    pub fn take(&mut self, name: &str, aliases: &[Text]) -> Option<usize> {
        let names = || std::iter::once(name).chain(aliases.iter().map(|alias| &**alias));
        let exact = names().find_map(|name| self.by_name.get(name).copied());
        // `a.east` is not `a.west`, so one of the two must have no domain.
        let loose = || self.by_name.get(short(name)).copied().or_else(|| *self.by_short_name.get(name)?);
        exact.or_else(loose).filter(|&index| self.taken.insert(index))
    }
}

/// With `is_as_dumped`, `real` has all of the node's labels, and is not a manifest that only adds some.
pub fn overlay(planned: &mut Node, mut real: Node, is_as_dumped: bool) {
    let is_given = |label: &&Label| label.added_by.is_none() && !label.is_built_in();
    let lacking = planned.final_labels().filter(is_given).filter(|label| !real.has(label, &ALWAYS).is_possible());
    planned.drifted = lacking.filter(|_| is_as_dumped).cloned().collect();
    let mut labels = std::mem::take(&mut real.labels);
    if is_as_dumped {
        // The installer still adds its components' labels, and all of a new node's.
        let is_to_come = |label: &Label| label.added_by.is_some() || (planned.is_new && !label.is_built_in());
        std::mem::swap(&mut labels, &mut planned.labels);
        labels.retain(is_to_come);
        if !planned.is_new {
            let lost =
                |label: &Label| LostLabel { label: label.clone(), why: "the node in the cluster does not have this" };
            planned.lost_labels.extend(planned.drifted.iter().map(lost));
            (planned.labelled_at, planned.group, planned.open) = (real.labelled_at, None, None);
        }
        // A taint that comes of the host's groups is given only when it joins.
        planned.taints.retain(|taint| planned.is_new && taint.span != planned.listed_at);
        planned.open = real.open.or(planned.open.take());
        (planned.schedulable, planned.cordon, planned.open_taints) = (real.schedulable, real.cordon, real.open_taints);
    }
    labels.into_iter().for_each(|label| planned.add(label));
    planned.taints.retain(|own| real.taints.iter().all(|taint| (&taint.key, taint.effect) != (&own.key, own.effect)));
    planned.taints.extend(real.taints);
    (planned.name, planned.exists, planned.room, planned.volume_limits) =
        (real.name, true, real.room, real.volume_limits);
}

/// A host that the cluster lacks may never be a node if the installer is not told to add it, or be one that is there under another name.
pub fn doubt_absent_hosts(cluster: &mut Cluster) {
    if !cluster.is_complete || cluster.nodes.iter().all(|node| !node.exists) {
        return;
    }
    let has_strangers = cluster.nodes.iter().any(|node| node.exists && node.host.is_none());
    for node in
        cluster.nodes.iter_mut().filter(|node| node.host.is_some() && !node.exists && (has_strangers || !node.is_new))
    {
        let why = Unknown::new(format!("{} is not in the cluster", node.title()), node.listed_at);
        node.schedulable = Truth::all([node.schedulable.clone(), Truth::Maybe(Arc::new(why))]);
    }
}
