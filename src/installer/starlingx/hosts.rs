//! The rows of the tables into nodes, and what the platform makes of its hosts.

use std::sync::Arc;

use indexmap::IndexMap;

use super::Release;
use super::tables::{Fact, Role, Row, State};
use crate::installer::Context;
use crate::model::{ALWAYS, Effect, Label, LabelValue, Listing, Named, Node, NodeOrigin, Requirement, Taint, Truth};
use crate::source::{Span, Text, Unknown};

const CONTROL_PLANE: &str = "openstack-control-plane";
const COMPUTE: &str = "openstack-compute-node";
const ROLE: &str = "node-role.kubernetes.io/control-plane";

struct Host {
    name: Named,
    row: Option<(Role, Option<State>, Option<Span>)>,
    labels: Vec<Label>,
}

/// The hosts that no Node object gives, and why there may be more.
pub(super) fn nodes(rows: &[Row], context: &Context, release: Option<Release>) -> (Vec<Node>, Option<Arc<Unknown>>) {
    let mut hosts = hosts(rows);
    if hosts.is_empty() {
        return (Vec::new(), None);
    }
    let listed = &context.cluster.nodes;
    let more_hosts = if context.is_complete {
        None
    } else if listed.is_empty() && hosts.values().all(|host| host.row.is_none()) {
        Some(Unknown::new("no table lists all the hosts", None))
    } else {
        let cut = rows.iter().rfind(|row| matches!(row.fact, Fact::CutOff));
        cut.map(|row| Unknown::new("the list of hosts is cut off", row.host.span))
    };
    for node in listed {
        hosts.shift_remove(node.name.as_str());
    }
    hosts.sort_by_key(|_, host| host.name.span);

    let asked: Vec<_> = rows.iter().filter(|row| matches!(row.fact, Fact::Listing)).map(|row| &row.host.name).collect();
    // An empty table does not name its host, and may be that of a storage host.
    let empty_tables = asked.iter().filter(|host| host.is_empty()).count();
    let others = hosts.extract_if(.., |_, host| matches!(host.row, Some((Role::Other, ..)))).count();
    let unlabelled = hosts.values().filter(|host| host.labels.is_empty()).count();
    let are_all_shown = context.is_complete
        || empty_tables >= unlabelled + others
        || (empty_tables == unlabelled && unlabelled != others);
    let mut nodes: Vec<_> =
        hosts.into_iter().map(|(name, host)| node(host, are_all_shown || asked.contains(&&name))).collect();
    if is_standard(nodes.iter()) {
        taint_controllers(&mut nodes, release);
    }
    (nodes, more_hosts.map(|why| Arc::new(why.remedy("give the whole output of `system host-list`"))))
}

fn hosts(rows: &[Row]) -> IndexMap<Text, Host> {
    let mut hosts = IndexMap::<_, Host>::new();
    for Row { host: name, fact } in rows {
        let new = || Host { name: name.clone(), row: None, labels: Vec::new() };
        match fact {
            Fact::Listing => {
                // A later listing takes the place of an earlier one.
                if let Some(host) = hosts.get_mut(&name.name) {
                    host.labels.clear();
                }
            }
            Fact::Label(label) => hosts.entry(name.name.clone()).or_insert_with(new).labels.push(label.clone()),
            &Fact::Host { role, state, span } => {
                let host = hosts.entry(name.name.clone()).or_insert_with(new);
                host.name = name.clone();
                host.row = Some((role, state, span));
            }
            Fact::CutOff => {}
        }
    }
    hosts
}

fn taint_controllers(nodes: &mut [Node], release: Option<Release>) {
    let why = Unknown::new("later releases taint the controllers of a standard system, and no table shows that", None);
    let why = Arc::new(why.remedy("use the output of `kubectl get nodes -o yaml`"));
    for node in nodes.iter_mut().filter(|node| is_controller(node)) {
        match release {
            Some(Release::Three) => {}
            Some(Release::Twelve) => node.taints.push(Taint::no_schedule(ROLE, node.origin.listed_at)),
            None => _ = node.more_taints.get_or_insert(why.clone()),
        }
    }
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
        origin: NodeOrigin {
            listing: Some(Listing::Table),
            group: (role == Some(Role::Controller)).then(|| "controller".to_owned()),
            labelled_at: labels.first().and_then(|label| label.span).or(name.span),
            ..NodeOrigin::at(name.span)
        },
        more_labels: (labels.is_empty() && !is_shown).then(|| {
            unknown(
                format!("no table gives the labels of {host}"),
                format!("add the output of `system host-label-list {host}`; if it prints nothing, pass --complete"),
            )
        }),
        more_taints: state.is_none().then(|| {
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
    node.origin.group.is_some() || matches!(&*node.name, "controller-0" | "controller-1")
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

impl System<'_> {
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
            false => node.more_taints.clone().map_or(Truth::Yes, Truth::Maybe),
        };
        let counted: Vec<_> = match release {
            Release::Three => self.nodes.iter().map(|node| has_key(node, CONTROL_PLANE)).collect(),
            Release::Twelve => self.controllers().map(is_working).collect(),
        };
        let count = |test: fn(&Truth) -> bool| counted.iter().filter(|truth| test(truth)).count().max(1);
        (count(Truth::is_certain), count(Truth::is_possible), counted.iter().cloned().find_map(Truth::unknown))
    }
}
