//! The rows of the tables into nodes.

use std::sync::Arc;

use indexmap::IndexMap;

use super::Release;
use super::system::{System, is_controller};
use super::tables::{Fact, Role, Row, State};
use crate::installer::Context;
use crate::model::keys::{CONTROL_PLANE, HOSTNAME, MASTER};
use crate::model::{Effect, Label, LabelValue, Listing, Named, Node, NodeOrigin, Taint};
use crate::source::{Span, Text, Unknown};

const GET_YAML: &str = "use the output of `kubectl get nodes -o yaml`";

struct Host {
    name: Named,
    /// None if only a table of labels has the host.
    role: Option<Role>,
    state: Option<State>,
    state_at: Option<Span>,
    labels: Vec<Label>,
}

/// The hosts that no Node object gives, and why there may be more.
pub(super) fn nodes(rows: &[Row], context: &Context, release: Option<Release>) -> (Vec<Node>, Option<Arc<Unknown>>) {
    let mut hosts = hosts(rows);
    if hosts.is_empty() {
        return (Vec::new(), None);
    }
    let more_hosts = more_hosts(rows, &hosts, context);
    for node in &context.cluster.nodes {
        hosts.shift_remove(node.name.as_str());
    }
    hosts.sort_by_key(|_, host| host.name.span);

    let are_all_labels_shown = context.is_complete || empty_tables_cover_unlabelled_hosts(rows, &hosts);
    let mut nodes = Vec::new();
    for (name, host) in hosts {
        if host.role != Some(Role::Other) {
            let has_a_listing = rows.iter().any(|row| matches!(row.fact, Fact::Listing) && row.host.name == name);
            nodes.push(node(host, are_all_labels_shown || has_a_listing));
        }
    }
    let system = System { nodes: nodes.iter().collect() };
    if system.is_standard() {
        taint_controllers(&mut nodes, release);
    }
    (nodes, more_hosts)
}

fn hosts(rows: &[Row]) -> IndexMap<Text, Host> {
    let mut hosts = IndexMap::<_, Host>::new();
    for Row { host: name, fact } in rows {
        let new = || Host { name: name.clone(), role: None, state: None, state_at: None, labels: Vec::new() };
        match fact {
            Fact::Listing => {
                // A later listing takes the place of an earlier one.
                if let Some(host) = hosts.get_mut(&name.name) {
                    host.labels.clear();
                }
            }
            Fact::Label(label) => hosts.entry(name.name.clone()).or_insert_with(new).labels.push(label.clone()),
            &Fact::Host { role, state, state_at } => {
                let host = hosts.entry(name.name.clone()).or_insert_with(new);
                host.name = name.clone();
                host.role = Some(role);
                host.state = state;
                host.state_at = state_at;
            }
            Fact::CutOff => {}
        }
    }
    hosts
}

/// Why the system may have hosts that no table lists.
fn more_hosts(rows: &[Row], hosts: &IndexMap<Text, Host>, context: &Context) -> Option<Arc<Unknown>> {
    if context.is_complete {
        return None;
    }
    let why = if context.cluster.nodes.is_empty() && hosts.values().all(|host| host.role.is_none()) {
        Unknown::new("no table lists all the hosts", None)
    } else {
        let cut_off = rows.iter().rfind(|row| matches!(row.fact, Fact::CutOff))?;
        Unknown::new("the list of hosts is cut off", cut_off.host.span)
    };
    Some(Arc::new(why.remedy("give the whole output of `system host-list`")))
}

/// An empty table does not name its host, and may be that of a storage host. So the tables are counted.
fn empty_tables_cover_unlabelled_hosts(rows: &[Row], hosts: &IndexMap<Text, Host>) -> bool {
    let empty_tables = rows.iter().filter(|row| matches!(row.fact, Fact::Listing) && row.host.name.is_empty()).count();
    let mut not_nodes = 0;
    let mut unlabelled = 0;
    for host in hosts.values() {
        if host.role == Some(Role::Other) {
            not_nodes += 1;
        } else if host.labels.is_empty() {
            unlabelled += 1;
        }
    }
    empty_tables >= unlabelled + not_nodes || (empty_tables == unlabelled && unlabelled != not_nodes)
}

fn taint_controllers(nodes: &mut [Node], release: Option<Release>) {
    let why = Unknown::new("later releases taint the controllers of a standard system, and no table shows that", None);
    let why = Arc::new(why.remedy(GET_YAML));
    for node in nodes.iter_mut().filter(|node| is_controller(node)) {
        match release {
            Some(Release::Three) => {}
            Some(Release::Twelve) => node.taints.push(Taint::no_schedule(CONTROL_PLANE, node.origin.listed_at)),
            None => _ = node.more_taints.get_or_insert(why.clone()),
        }
    }
}

fn node(host: Host, are_labels_shown: bool) -> Node {
    let Named { name, span } = host.name;
    let mut node = Node {
        name: name.to_string(),
        origin: NodeOrigin {
            listing: Some(Listing::Table),
            labelled_at: host.labels.first().and_then(|label| label.span).or(span),
            ..NodeOrigin::at(span)
        },
        ..Node::default()
    };
    if host.role == Some(Role::Controller) {
        node.origin.group = Some("controller".to_owned());
    }

    node.labels = kubernetes_labels(&node);
    if host.labels.is_empty() && !are_labels_shown {
        let why = Unknown::new(format!("no table gives the labels of {name}"), span);
        let remedy =
            format!("add the output of `system host-label-list {name}`; if it prints nothing, pass --complete");
        node.more_labels = Some(Arc::new(why.remedy(remedy)));
    }
    for label in host.labels {
        node.add(label);
    }

    if let Some(state) = host.state {
        node.taints = taints_of_state(state, host.state_at);
    } else {
        let why = Unknown::new(format!("no table gives the state of {name}"), span);
        node.more_taints = Some(Arc::new(why.remedy("add the output of `system host-list`")));
    }
    node
}

/// The labels that the kubelet and kubeadm give a node.
fn kubernetes_labels(node: &Node) -> Vec<Label> {
    let not_shown = || {
        let why = Unknown::new("the tables do not show Kubernetes' own labels", node.origin.listed_at);
        Arc::new(why.remedy(GET_YAML))
    };
    let mut labels = vec![
        Label::known(HOSTNAME, &node.name),
        Label::known("kubernetes.io/os", "linux"),
        Label::new("kubernetes.io/arch", LabelValue::Likely("amd64".into(), not_shown())),
    ];
    if is_controller(node) {
        labels.push(Label::new(CONTROL_PLANE, LabelValue::Unknown(not_shown())));
        labels.push(Label::new(MASTER, LabelValue::Unknown(not_shown())));
    }
    labels
}

fn taints_of_state(state: State, span: Option<Span>) -> Vec<Taint> {
    let disabled =
        Taint { value: "disabled".into(), effect: Effect::NoExecute, ..Taint::no_schedule("services", span) };
    let unreachable = Taint::no_schedule("node.kubernetes.io/unreachable", span);
    match state {
        State::Working => Vec::new(),
        State::Disabled => vec![disabled],
        State::Unreachable => vec![disabled, unreachable.clone(), Taint { effect: Effect::NoExecute, ..unreachable }],
    }
}
