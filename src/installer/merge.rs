//! A source's nodes into the cluster. A host that the cluster has already is one node, with the facts of both.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::mem::discriminant;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::model::keys::HOSTNAME;
use crate::model::{ALWAYS, Cluster, Label, LabelValue, Listing, LostLabel, Node, Truth, Workload};
use crate::source::Unknown;

pub fn merge_nodes(cluster: &mut Cluster, planned: Vec<Node>) {
    if planned.is_empty() {
        return;
    }
    if cluster.nodes.is_empty() || planned.iter().all(|node| node.is_on_demand) {
        cluster.nodes.extend(planned);
        return;
    }
    let (named, mut nameless): (Vec<_>, Vec<_>) = planned.into_iter().partition(|node| node.origin.host.is_some());
    let has_unknown_names = named.iter().chain(&nameless).any(has_an_unknown_name);
    let has_hosts = !named.is_empty();
    let listed = std::mem::replace(&mut *cluster.nodes, named);
    let mut hosts = Hosts::new(&cluster.nodes);
    // A node is more likely the machine that says most about it.
    nameless.sort_by_key(|node| Reverse(node.labels.len() + node.taints.len()));
    let mut nameless = Nameless::new(nameless);
    for mut node in listed {
        if let Some(position) = hosts.take(&node) {
            overlay(&mut cluster.nodes[position], node);
            continue;
        }
        if node.origin.listing == Some(Listing::Manifest) && node.allocatable.is_none() && has_unknown_names {
            node = with_its_machine(node, &mut nameless);
        } else {
            nameless.take(|machine| may_be(machine, &node));
        }
        cluster.nodes.push(node);
    }
    if cluster.is_complete && has_hosts {
        mark_absent_hosts(&mut cluster.nodes);
    }
    cluster.nodes.extend(nameless.runs.into_iter().flatten());
}

/// The machines with no name that no listed node has been matched to.
struct Nameless {
    /// Machines that are alike and stand together, as those of a pool do. None is empty.
    runs: Vec<VecDeque<Node>>,
}

impl Nameless {
    fn new(machines: Vec<Node>) -> Self {
        let mut runs = Vec::<VecDeque<Node>>::new();
        for machine in machines {
            match runs.last_mut() {
                Some(run) if are_alike(&run[0], &machine) => run.push_back(machine),
                _ => runs.push(VecDeque::from([machine])),
            }
        }
        Self { runs }
    }

    /// Takes out the first that passes a test, which may look only at what `are_alike` compares.
    fn take(&mut self, test: impl Fn(&Node) -> bool) -> Option<Node> {
        let position = self.runs.iter().position(|run| test(&run[0]))?;
        let machine = self.runs[position].pop_front();
        if self.runs[position].is_empty() {
            self.runs.remove(position);
        }
        machine
    }
}

/// Whether the files give two machines the same role, labels and keys of taints.
fn are_alike(one: &Node, other: &Node) -> bool {
    let [labels, others] = [one, other]
        .map(|node| written_labels(node).map(|label| (&label.key, discriminant(&label.value), label.value.text())));
    one.origin.group == other.origin.group
        && labels.eq(others)
        && one.taints.iter().map(|taint| &taint.key).eq(other.taints.iter().map(|taint| &taint.key))
}

fn written_labels(machine: &Node) -> impl Iterator<Item = &Label> {
    machine.labels.iter().filter(|label| label.span.is_some())
}

/// A Node that only adds to a machine, where no machine is known to have its name. That name may have the machine's role.
fn with_its_machine(mut addition: Node, nameless: &mut Nameless) -> Node {
    let has_its_role = |machine: &Node| machine.origin.group.as_ref().is_some_and(|role| addition.name.contains(role));
    let reason = format!("the files do not say which machine the Node {} adds to", addition.name);
    let why = Arc::new(Unknown::new(reason, addition.origin.listed_at));
    let by_role = nameless.take(has_its_role);
    let is_a_guess = by_role.is_none();
    let Some(mut machine) = by_role.or_else(|| nameless.take(|machine| machine.taints.is_empty())) else {
        addition.more_labels.get_or_insert(why);
        return addition;
    };
    machine.add(Label::known(HOSTNAME, &addition.name));
    overlay(&mut machine, addition);
    if is_a_guess {
        machine.more_labels.get_or_insert(why);
    }
    machine
}

fn has_an_unknown_name(node: &Node) -> bool {
    let is_assumed = |label: &Label| &*label.key == HOSTNAME && matches!(label.value, LabelValue::Likely(..));
    !node.exists() && node.labels.iter().any(is_assumed)
}

/// A machine with no name is taken to be a listed node that has all the labels and taints which its files give it.
fn may_be(machine: &Node, listed: &Node) -> bool {
    written_labels(machine).all(|label| listed.has(label, &ALWAYS).is_possible())
        && machine.taints.iter().all(|own| listed.taints.iter().any(|taint| taint.key == own.key))
}

/// A pod that asks for a node by a name which none is known to have may mean one whose name is not known.
pub fn mark_users_of_unknown_names(cluster: &Cluster, workloads: &mut [Workload]) {
    if !cluster.nodes.iter().any(has_an_unknown_name) {
        return;
    }
    let known: HashSet<&str> = cluster.nodes.iter().map(|node| &*node.name).collect();
    for workload in workloads {
        let pod = &workload.pod;
        let of_affinity = pod.node_affinity.iter().flat_map(|term| &term.fields);
        let of_affinity = of_affinity.flat_map(|field| field.values.iter().map(|name| (name, field.span)));
        let mut names = pod.node_name.iter().map(|name| (&name.name, name.span)).chain(of_affinity);
        if let Some((_, span)) = names.find(|(name, _)| !known.contains(&***name)) {
            let why = Unknown::new("it asks for a node by name, and the files do not name every node", span);
            workload.unverified.get_or_insert(why.remedy("add the output of `kubectl get nodes -o yaml`").into());
        }
    }
}

/// Finds the host that a listed node is. A cluster often knows a host by another name than its inventory does.
struct Hosts {
    by_name: HashMap<String, usize>,
    /// None where several hosts share it.
    by_short_name: HashMap<String, Option<usize>>,
    taken: HashSet<usize>,
}

impl Hosts {
    fn new(planned: &[Node]) -> Self {
        let mut hosts =
            Self { by_name: HashMap::default(), by_short_name: HashMap::default(), taken: HashSet::default() };
        for (position, node) in planned.iter().enumerate() {
            hosts.by_name.insert(node.name.to_lowercase(), position);
            hosts.by_name.insert(node.title().to_lowercase(), position);
            hosts
                .by_short_name
                .entry(short(&node.name).to_lowercase())
                .and_modify(|only| *only = None)
                .or_insert(Some(position));
        }
        hosts
    }

    /// No host is given twice.
    fn take(&mut self, node: &Node) -> Option<usize> {
        let name = &*node.name.to_lowercase();
        let mut names = std::iter::once(name).chain(node.origin.aliases.iter().map(|alias| &**alias));
        let exact = names.find_map(|name| self.by_name.get(&name.to_lowercase()).copied());
        // `a.east` is not `a.west`, so one of the two must have no domain.
        let loose = || self.by_name.get(short(name)).copied().or_else(|| *self.by_short_name.get(name)?);
        let position = exact.or_else(loose)?;
        self.taken.insert(position).then_some(position)
    }
}

/// The name without its domain. An address stays whole, since its first part says nothing.
fn short(name: &str) -> &str {
    name.split('.').next().filter(|first| first.parse::<u8>().is_err()).unwrap_or(name)
}

fn overlay(planned: &mut Node, listed: Node) {
    // A manifest only adds to a node, and a table may not show labels.
    let has_all_labels = match listed.origin.listing {
        Some(Listing::Live) => true,
        Some(Listing::Table) => listed.more_labels.is_none(),
        Some(Listing::Manifest) | None => false,
    };
    if has_all_labels {
        start_from(planned, &listed);
    } else {
        for label in listed.labels {
            planned.add(label);
        }
    }
    planned.taints.retain(|own| listed.taints.iter().all(|taint| (&taint.key, taint.effect) != (&own.key, own.effect)));
    planned.taints.extend(listed.taints);
    planned.name = listed.name;
    if listed.allocatable.is_some() {
        planned.allocatable = listed.allocatable;
        planned.is_whole_machine = false;
    }
    planned.volume_limits = listed.volume_limits;
    planned.origin.listing = listed.origin.listing;
}

/// Gives the host the labels and the state that its node has now, and then what the installer still adds.
fn start_from(planned: &mut Node, listed: &Node) {
    let is_new = planned.origin.is_new;
    let is_from_the_inventory = |label: &&Label| label.added_by.is_none() && !label.is_built_in();
    let drifted =
        planned.final_labels().filter(is_from_the_inventory).filter(|label| !listed.has(label, &ALWAYS).is_possible());
    planned.origin.drifted = drifted.cloned().collect();

    // The installer still adds its components' labels, and all of a new node's.
    for label in std::mem::replace(&mut planned.labels, listed.labels.clone()) {
        if label.added_by.is_some() || (is_new && !label.is_built_in()) {
            planned.add(label);
        }
    }
    if !is_new {
        let why = "the node in the cluster does not have this";
        planned
            .origin
            .lost_labels
            .extend(planned.origin.drifted.iter().map(|label| LostLabel { label: label.clone(), why }));
        planned.origin.labelled_at = listed.origin.labelled_at;
        planned.origin.group = None;
        planned.more_labels = None;
    }
    // A taint that comes of the host's groups is given only when it joins.
    planned.taints.retain(|taint| is_new && taint.span != planned.origin.listed_at);
    planned.more_labels = listed.more_labels.clone().or(planned.more_labels.take());
    planned.more_taints = listed.more_taints.clone();
    planned.schedulable = listed.schedulable.clone();
    planned.origin.cordon = listed.origin.cordon.clone();
}

/// A host that the cluster lacks may never be a node, if the installer is not told to add it. It may also be there
/// already under another name.
fn mark_absent_hosts(nodes: &mut [Node]) {
    let has_other_nodes = nodes.iter().any(|node| node.exists() && node.origin.host.is_none());
    for node in nodes.iter_mut().filter(|node| !node.exists() && (has_other_nodes || !node.origin.is_new)) {
        let why = Unknown::new(format!("{} is not in the cluster", node.title()), node.origin.listed_at);
        node.schedulable = Truth::all([node.schedulable.clone(), Truth::Maybe(Arc::new(why))]);
    }
}
