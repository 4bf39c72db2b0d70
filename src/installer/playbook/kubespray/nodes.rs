//! A node for each host of the cluster, with the labels of the kubelet, of kubeadm and of `node_labels`.

use std::sync::Arc;

use super::{KUBERNETES_LEAD, gpus, taints};
use crate::ansible::{HostId, Inventory, unquote};
use crate::installer::flags::Flags;
use crate::installer::kubeadm;
use crate::installer::machine::Machine;
use crate::installer::playbook::Release;
use crate::installer::playbook::hosts::Hosts;
use crate::installer::playbook::labels::Parsed;
use crate::installer::playbook::settings::{Setting, Settings};
use crate::installer::wording::Wording;
use crate::model::keys::{CONTROL_PLANE, HOSTNAME, MASTER};
use crate::model::{Change, Finding, Label, LabelValue, LostLabel, Node, NodeOrigin, Rule, Syntax, Taint};
use crate::source::{Data, Phrase, Sources, Span, Unknown, Value};

pub fn nodes(settings: Settings, hosts: &Hosts, sources: &Sources, wording: &mut Wording) -> Vec<Node> {
    wording.label_home = "the `node_labels` of a host or a group".to_owned();
    wording.outsiders = hosts.outsiders(settings, "node_labels", |setting| as_applied(&setting.value).labels);
    gpus::report_unknown_hosts(settings, hosts);
    let inventory = settings.inventory();
    let workers = inventory.hosts_in("kube_node");
    let route_reflectors = inventory.hosts_in("calico_rr");
    let roles = control_plane_roles(settings);
    let taint_keys = control_plane_taints(settings);
    let kubelet = kubelet_labels();

    let mut nodes = Vec::new();
    for &host in &hosts.nodes {
        let settings = settings.of(host);
        let is_master = hosts.masters.contains(&host);
        let listing = inventory.listing(host, if is_master { "kube_control_plane" } else { "kube_node" });
        let mut node = bare_node(settings, listing, &kubelet);
        if is_master {
            node.labels.extend(roles.iter().cloned());
        }
        if is_master && !workers.contains(&host) {
            node.taints.extend(taint_keys.iter().map(|key| Taint::no_schedule(key, listing)));
        } else if route_reflectors.contains(&host) && !workers.contains(&host) {
            node.taints.push(Taint::no_schedule("node-role.kubernetes.io/calico-rr", listing));
        }
        gpus::mark(settings, &mut node);
        let mut node = with_kubelet_settings(settings, sources, node);
        add_labels(settings, &mut node);
        taints::add(settings, &mut node);
        nodes.push(node);
    }
    nodes
}

/// The keys of the taints of a host that is in the control plane alone.
fn control_plane_taints(settings: Settings) -> Vec<&'static str> {
    let mut keys = Vec::new();
    if settings.behaves("master-taint") {
        keys.push(MASTER);
    }
    if settings.behaves("control-plane-taint") {
        keys.push(CONTROL_PLANE);
    }
    keys
}

fn kubelet_labels() -> Vec<Label> {
    let why = Arc::new(Unknown::new("an inventory does not say what processor a host has", None));
    let labels = |prefix| {
        let arch = Label::new(&format!("{prefix}kubernetes.io/arch"), LabelValue::Likely("amd64".into(), why.clone()));
        [Label::known(&format!("{prefix}kubernetes.io/os"), "linux"), arch]
    };
    ["", "beta."].map(labels).concat()
}

/// The minor version of Kubernetes, if the inventory names one.
pub fn stated_kubernetes(settings: Settings) -> Option<u32> {
    Some(Release::within(&settings.text("kube_version")?.python_str())?.1)
}

/// kubeadm's labels go by the version of Kubernetes.
fn control_plane_roles(settings: Settings) -> Vec<Label> {
    let minor = stated_kubernetes(settings).unwrap_or(settings.build.release().1 + KUBERNETES_LEAD);
    kubeadm::role_labels(minor).iter().map(|key| Label::known(key, "")).collect()
}

fn bare_node(settings: Settings, listing: Option<Span>, kubelet: &[Label]) -> Node {
    let host = settings.inventory().host_name(settings.host);
    let chosen = settings.written("kube_override_hostname").map(|setting| setting.value);
    let assumed = || {
        let why = Unknown::new("the node is named after its machine, which may not be its name in the inventory", None);
        LabelValue::Likely(host.to_lowercase().into(), Arc::new(why))
    };
    let value = match &chosen {
        Some(Value { data: Data::Unknown(why), .. }) => LabelValue::Likely(host.to_lowercase().into(), why.clone()),
        Some(name) if name.is_truthy() => LabelValue::Known(name.python_str().to_lowercase().into()),
        None if !settings.behaves("named-by-the-cloud") => LabelValue::Known(host.to_lowercase().into()),
        _ => assumed(),
    };
    let (span, secret) = chosen.map(|name| (name.span, name.secret)).unwrap_or_default();
    let hostname = Label { span, secret, ..Label::new(HOSTNAME, value) };
    Node {
        name: hostname.value.text().filter(|_| !secret).unwrap_or(host).to_owned(),
        labels: [&[hostname], kubelet].concat(),
        // scale.yml adds any host that the cluster lacks.
        origin: NodeOrigin { host: Some(host.to_owned()), is_new: true, ..NodeOrigin::at(listing) },
        ..Node::default()
    }
}

fn add_labels(settings: Settings, node: &mut Node) {
    let Some(setting) = settings.get("node_labels") else { return };
    match &setting.value.data {
        Data::Unknown(why) => node.more_labels = Some(why.clone()),
        Data::Map(_) => {
            let parsed = as_applied(&setting.value);
            if let Some(fault) = parsed.faults.first() {
                let error = setting.malformed(Rule::MalformedLabel, fault.span, fault.why);
                settings.report(error.note("the playbook would stop when it labels the node"));
            }
            node.more_labels = parsed.more_labels.or(node.more_labels.take());
            for label in parsed.labels {
                node.add(label);
            }
        }
        _ if setting.value.is_truthy() => skip(settings, node, &setting),
        _ => {}
    }
    if setting.value.is_truthy() {
        node.origin.labelled_at = setting.span().or(node.origin.labelled_at);
    }
    node.origin.lost_labels.extend(replaced_labels(settings.inventory(), settings.host, node));
}

/// The labels go on a command line, which takes a pair of quotes off a value.
fn as_applied(mapping: &Value) -> Parsed {
    let mut unquoted = |part: &Value| match part.as_str() {
        Some(text) => part.with(Data::Text(unquote(text).into())),
        None => part.clone(),
    };
    mapping.map_parts(&mut unquoted).as_map().map(Parsed::mapping).unwrap_or_default()
}

/// Reports `node_labels` that are no mapping, and keeps what they were meant to say.
fn skip(settings: Settings, node: &mut Node, setting: &Setting) {
    let meant = Label::intended(&setting.value).unwrap_or_default();
    let written = if meant.is_empty() { r#"{"key": "value"}"#.to_owned() } else { Syntax::Mapping.write(&meant) };
    let mut finding = Finding::warning(Rule::IgnoredVariable, "`node_labels` is not a mapping, so it labels no node")
        .at(setting.span(), format!("this is {}", setting.value.type_name()))
        .concerning(setting.subject())
        .note("the playbook silently ignores it")
        .help(format!("write it as {written}; on a host line, put single quotes around that"));
    if !meant.is_empty() {
        finding = finding.suggest(Change::whole(&written).at(setting.own_value_span()));
    }
    settings.report(finding);
    let why = "this is not a mapping, so the playbook ignores it";
    for label in meant {
        node.origin.lost_labels.push(LostLabel { label: Label { span: setting.span(), ..label }, why });
    }
}

/// The labels of the definitions that lose: Ansible does not merge mappings.
fn replaced_labels(inventory: &Inventory, host: HostId, node: &Node) -> Vec<LostLabel> {
    let losers = inventory.definitions(host, "node_labels").skip(1).flat_map(|loser| as_applied(&loser.value).labels);
    let why = "some nodes lose this: another `node_labels` replaces the whole mapping for them";
    let lost = losers.filter(|label| !node.labels.iter().any(|own| own.is_same_as(label)));
    lost.map(|label| LostLabel { label, why }).collect()
}

/// The kubelet can be told to label and taint its own node.
fn with_kubelet_settings(settings: Settings, sources: &Sources, node: Node) -> Node {
    let mut machine = Machine::of_node(sources, node);
    for setting in ["kubelet_custom_flags", "kubelet_node_custom_flags"].into_iter().filter_map(|it| settings.get(it)) {
        let lines: Vec<_> = setting.value.items_or_itself().iter().map(|line| Phrase::of(sources, line)).collect();
        let flags = Flags::parse(&lines);
        machine.register_terms(&flags.items("node-labels"));
        machine.register_taints(&flags.items("register-with-taints"));
    }
    let of_its_file = ["kubelet_config_extra_args", "kubelet_node_config_extra_args"];
    for setting in of_its_file.into_iter().filter_map(|name| settings.get(name)) {
        if setting.value.get("registerWithTaints").is_some() {
            let why = Unknown::new(format!("`{}` has the kubelet taint its node", setting.name), setting.span());
            machine.node.more_taints = Some(Arc::new(why.remedy("use `node_taints` instead")));
        }
    }
    settings.report_all(machine.findings);
    machine.node
}
