//! The nodes that the installer will make: their names, built-in labels and schedulability.

use std::sync::{Arc, LazyLock};

use super::{host_labels, node_groups};
use crate::ansible::HostId;
use crate::installer::playbook::hosts::Hosts;
use crate::installer::playbook::settings::{Setting, Settings};
use crate::installer::wording::Wording;
use crate::model::keys::HOSTNAME;
use crate::model::{Label, LabelValue, Node, NodeOrigin, Place, Truth};
use crate::source::Unknown;

/// In the order of `hosts.nodes`.
pub fn nodes(settings: Settings, hosts: &Hosts, wording: &mut Wording) -> Vec<Node> {
    let by_groups = settings.behaves("node-groups");
    let name_variable = if by_groups { "openshift_kubelet_name_override" } else { "openshift_hostname" };
    let node = |&host: &HostId| {
        let mut node = bare_node(settings.of(host), hosts.masters.contains(&host), name_variable);
        node.origin.is_new = hosts.new_nodes.contains(&host);
        node
    };
    let mut nodes: Vec<_> = hosts.nodes.iter().map(node).collect();
    if by_groups {
        node_groups::label(settings, hosts, &mut nodes, wording);
    } else {
        host_labels::label(settings, hosts, &mut nodes, wording);
    }
    nodes
}

fn bare_node(settings: Settings, is_master: bool, name_variable: &str) -> Node {
    static OF_THE_KUBELET: LazyLock<[Label; 2]> = LazyLock::new(|| {
        let why = Arc::new(Unknown::new("an inventory does not say what processor a host has", None));
        [
            Label::known("beta.kubernetes.io/os", "linux"),
            Label::new("beta.kubernetes.io/arch", LabelValue::Likely("amd64".into(), why)),
        ]
    });
    static OF_THE_CLOUD: LazyLock<[Label; 3]> = LazyLock::new(|| {
        let unknown =
            Unknown::new("the cloud provider gives a node its type, region and zone only when it joins", None);
        let why = Arc::new(unknown.remedy("select a label that the inventory gives"));
        [
            "beta.kubernetes.io/instance-type",
            "failure-domain.beta.kubernetes.io/region",
            "failure-domain.beta.kubernetes.io/zone",
        ]
        .map(|key| Label::new(key, LabelValue::Unknown(why.clone())))
    });
    let inventory = settings.inventory();
    let (host, listing) = (inventory.host_name(settings.host), inventory.listing(settings.host, "nodes"));
    let cloud =
        settings.get("openshift_cloudprovider_kind").map(|setting| setting.value).filter(|kind| kind.is_truthy());
    let is_gce = cloud.as_ref().is_some_and(|kind| kind.as_str() == Some("gce"));
    let hostname = hostname_label(settings, name_variable, is_gce);
    let name = hostname.value.text().filter(|_| !hostname.secret).unwrap_or(host).to_owned();
    let mut labels = vec![hostname];
    labels.extend_from_slice(&*OF_THE_KUBELET);
    if cloud.is_some() {
        labels.extend_from_slice(&*OF_THE_CLOUD);
    }
    let (schedulable, cordon) = schedulability(settings, is_master);
    let origin = NodeOrigin { host: Some(host.to_owned()), cordon, ..NodeOrigin::at(listing) };
    Node { name, labels, schedulable, origin, ..Node::default() }
}

fn hostname_label(settings: Settings, name_variable: &str, is_gce: bool) -> Label {
    static ASSUMED: LazyLock<Arc<Unknown>> = LazyLock::new(|| {
        let unknown =
            Unknown::new("a node is named after its machine, which may not be its name in the inventory", None);
        Arc::new(unknown.remedy("select a label that the inventory gives"))
    });
    match settings.text(name_variable) {
        Some(name) if !is_gce => {
            Label { span: name.span, secret: name.secret, ..Label::known(HOSTNAME, &name.python_str().to_lowercase()) }
        }
        _ => {
            let host = settings.inventory().host_name(settings.host);
            let name = match host.split_once('.') {
                Some((short, _)) if is_gce => short,
                _ => host,
            };
            Label::new(HOSTNAME, LabelValue::Likely(name.to_lowercase().into(), ASSUMED.clone()))
        }
    }
}

fn schedulability(settings: Settings, is_master: bool) -> (Truth, Option<Place>) {
    let masters_run_pods = settings.behaves("masters-schedulable");
    let is_empty = |setting: &Setting| setting.value.is_null() || setting.value.as_str() == Some("");
    match settings.get("openshift_schedulable") {
        // The early releases drop an empty fact.
        Some(setting) if masters_run_pods || !is_empty(&setting) => {
            let cordon = setting.span().map(|span| Place::new(span, "is made unschedulable"));
            (settings.flag(Some(setting), &mut Vec::new()), cordon)
        }
        _ if is_master && !masters_run_pods => {
            let listing = settings.inventory().listing(settings.host, "nodes");
            (Truth::No, listing.map(|span| Place::new(span, "is a master, which this release makes unschedulable")))
        }
        _ => (Truth::Yes, None),
    }
}
