//! The rows of the tables into nodes, and what the platform makes of its hosts.

use std::sync::Arc;

use indexmap::IndexMap;

use super::Release;
use super::tables::{Role, Row, State};
use crate::kube::object::{Body, Object};
use crate::model::{ALWAYS, Effect, Label, LabelValue, Named, Node, Requirement, Taint, Truth};
use crate::source::{Span, Unknown};

const CONTROL_PLANE: &str = "openstack-control-plane";
const COMPUTE: &str = "openstack-compute-node";
const ROLE: &str = "node-role.kubernetes.io/control-plane";

struct Host {
    name: Named,
    row: Option<(Role, Option<State>, Option<Span>)>,
    labels: Vec<Label>,
}

/// A node that is also given as an object is taken from there. Gives why there may be more hosts.
pub fn make_nodes(objects: &mut Vec<Object>, release: Option<Release>, is_complete: bool) -> Option<Unknown> {
    let mut gap = None;
    let (mut hosts, mut asked) = (IndexMap::<_, Host>::new(), Vec::new());
    for object in objects.extract_if(.., |object| matches!(object.body, Body::Row(_))) {
        let Body::Row(row) = object.body else { continue };
        let new = || Host { name: object.name.clone(), row: None, labels: Vec::new() };
        match *row {
            Row::Listing => {
                // A later listing takes the place of an earlier one.
                hosts.get_mut(&object.name.name).into_iter().for_each(|host| host.labels.clear());
                asked.push(object.name.name.clone());
            }
            Row::CutOff => gap = Some(Unknown::new("the list of hosts is cut off", object.name.span)),
            Row::Label(label) => hosts.entry(object.name.name.clone()).or_insert_with(new).labels.push(label),
            Row::Host { role, state, span } => {
                let host = hosts.entry(object.name.name.clone()).or_insert_with(new);
                (host.name, host.row) = (object.name.clone(), Some((role, state, span)));
            }
        }
    }
    if hosts.is_empty() {
        return None;
    }
    if hosts.values().all(|host| host.row.is_none()) && objects.iter().all(|object| &*object.kind != "Node") {
        gap = Some(Unknown::new("no table lists all the hosts", None));
    }
    objects.iter().filter(|object| &*object.kind == "Node").for_each(|node| _ = hosts.shift_remove(&node.name.name));
    hosts.sort_by_key(|_, host| host.name.span);
    // An empty table does not name its host, and may be that of a storage host.
    let empty_tables = asked.iter().filter(|host| host.is_empty()).count();
    let others = hosts.extract_if(.., |_, host| matches!(host.row, Some((Role::Other, ..)))).count();
    let unlabelled = hosts.values().filter(|host| host.labels.is_empty()).count();
    let are_all_shown =
        is_complete || empty_tables >= unlabelled + others || (empty_tables == unlabelled && unlabelled != others);
    let mut nodes: Vec<_> = hosts
        .into_iter()
        .map(|(name, host)| (host.name.clone(), node(host, are_all_shown || asked.contains(&name))))
        .collect();
    if is_standard(nodes.iter().map(|(_, node)| node)) {
        let why =
            Unknown::new("later releases taint the controllers of a standard system, and no table shows that", None);
        let why = Arc::new(why.remedy("use the output of `kubectl get nodes -o yaml`"));
        for (_, node) in nodes.iter_mut().filter(|(_, node)| is_controller(node)) {
            match release {
                Some(Release::Three) => {}
                Some(Release::Twelve) => node.taints.push(Taint::no_schedule(ROLE, node.listed_at)),
                None => _ = node.open_taints.get_or_insert(why.clone()),
            }
        }
    }
    let object = |(name, node): (Named, Node)| {
        Object::new("Node", name, Body::Node { node: node.into(), status: Box::default() })
    };
    objects.extend(nodes.into_iter().map(object));
    gap.filter(|_| !is_complete).map(|gap| gap.remedy("give the whole output of `system host-list`"))
}

fn node(Host { name, row, labels }: Host, is_shown: bool) -> Node {
    let unknown = |reason: String, remedy: String| Arc::new(Unknown::new(reason, name.span).remedy(remedy));
    let unshown = || {
        unknown(
            "the tables do not show Kubernetes' own labels".into(),
            "use the output of `kubectl get nodes -o yaml`".into(),
        )
    };
    let host = &name.name;
    let (role, state, span) = row.map_or((None, None, None), |(role, state, span)| (Some(role), state, span));
    let mut node = Node {
        name: host.to_string(),
        exists: true,
        group: (role == Some(Role::Controller)).then(|| "controller".to_owned()),
        listed_at: name.span,
        labelled_at: labels.first().and_then(|label| label.span).or(name.span),
        open: (labels.is_empty() && !is_shown).then(|| {
            unknown(
                format!("no table gives the labels of {host}"),
                format!("add the output of `system host-label-list {host}`; if it prints nothing, pass --complete"),
            )
        }),
        open_taints: state.is_none().then(|| {
            unknown(format!("no table gives the state of {host}"), "add the output of `system host-list`".into())
        }),
        labels: vec![
            Label::known("kubernetes.io/hostname", host),
            Label::known("kubernetes.io/os", "linux"),
            Label::new("kubernetes.io/arch", LabelValue::Likely("amd64".into(), unshown())),
        ],
        ..Node::default()
    };
    if is_controller(&node) {
        let roles = [ROLE, "node-role.kubernetes.io/master"];
        node.labels.extend(roles.map(|key| Label::new(key, LabelValue::Unknown(unshown()))));
    }
    labels.into_iter().for_each(|label| node.add(label));
    if state >= Some(State::Disabled) {
        node.taints.push(Taint {
            value: "disabled".into(),
            effect: Effect::NoExecute,
            ..Taint::no_schedule("services", span)
        });
    }
    if state == Some(State::Unreachable) {
        let taint = Taint::no_schedule("node.kubernetes.io/unreachable", span);
        node.taints.extend([taint.clone(), Taint { effect: Effect::NoExecute, ..taint }]);
    }
    node
}

/// The platform names its controllers itself.
fn is_controller(node: &Node) -> bool {
    node.group.is_some() || matches!(&*node.name, "controller-0" | "controller-1")
}

fn has_key(node: &Node, key: &str) -> Truth {
    node.meets(&Requirement::exists(key.into()), &ALWAYS)
}

/// An all-in-one system has its controllers double as compute hosts.
fn is_standard<'a>(mut nodes: impl Iterator<Item = &'a Node> + Clone) -> bool {
    nodes.clone().any(|node| !is_controller(node))
        && !nodes.any(|node| is_controller(node) && has_key(node, COMPUTE).is_certain())
}

pub struct System<'a> {
    pub nodes: Vec<&'a Node>,
}

impl<'a> System<'a> {
    pub fn of(objects: &'a [Object]) -> Self {
        let node = |object: &'a Object| {
            if let Body::Node { node, .. } = &object.body { Some((&node.name, &**node)) } else { None }
        };
        Self { nodes: objects.iter().filter_map(node).collect::<IndexMap<_, _>>().into_values().collect() }
    }

    pub fn controllers(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().copied().filter(|node| is_controller(node))
    }

    pub fn needs_a_tie_breaker(&self) -> bool {
        self.controllers().count() > 1 && is_standard(self.nodes.iter().copied())
    }

    /// The replicas that the platform gives most components, at least and at most, with why those may differ.
    pub(super) fn replicas(&self, release: Release) -> (usize, usize, Option<Arc<Unknown>>) {
        let is_working = |node: &Node| match node.taints.iter().any(|taint| taint.effect == Effect::NoExecute) {
            true => Truth::No,
            false => node.open_taints.clone().map_or(Truth::Yes, Truth::Maybe),
        };
        let counted: Vec<_> = match release {
            Release::Three => self.nodes.iter().map(|node| has_key(node, CONTROL_PLANE)).collect(),
            Release::Twelve => self.controllers().map(is_working).collect(),
        };
        let count = |test: fn(&Truth) -> bool| counted.iter().filter(|truth| test(truth)).count().max(1);
        (count(Truth::is_certain), count(Truth::is_possible), counted.iter().cloned().find_map(Truth::doubt))
    }
}
