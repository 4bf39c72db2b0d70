//! `nvidia_gpu_nodes`: the hosts that get the label and the taint of a GPU.

use crate::ansible::literal;
use crate::installer::playbook::hosts::Hosts;
use crate::installer::playbook::settings::Settings;
use crate::model::{Finding, Label, LabelValue, Node, Rule, Taint, Truth};
use crate::source::{Value, spelling};

pub fn mark(settings: Settings, node: &mut Node) {
    const KEY: &str = "nvidia.com/gpu";
    let Some(hosts) = settings.get("nvidia_gpu_nodes").map(|setting| literal::revive(&setting.value)) else { return };
    let is_this =
        |item: &Value| item.known().map_or_else(Truth::Maybe, |name| (name.python_str() == node.title()).into());
    let is_listed = match hosts.as_str() {
        // In a string, Python's `in` looks for a part.
        Some(text) => text.contains(node.title()).into(),
        None => Truth::any(hosts.items_or_itself().iter().map(is_this)),
    };
    match Truth::all([settings.flag(settings.get("nvidia_accelerator_enabled"), &mut Vec::new()), is_listed]) {
        Truth::Yes => {
            node.add(Label { span: hosts.span, ..Label::known(KEY, "true") });
            node.taints.push(Taint::no_schedule(KEY, hosts.span));
        }
        Truth::Maybe(why) => {
            node.add(Label::new(KEY, LabelValue::Unknown(why.clone())));
            node.more_taints = Some(why);
        }
        Truth::No => {}
    }
}

/// The playbook compares each name with the inventory's, and passes over one that is no node's.
pub fn report_unknown_hosts(settings: Settings, hosts: &Hosts) {
    let settings = settings.of(*hosts.nodes.last().unwrap_or(&settings.host));
    let Some(setting) = settings.get("nvidia_gpu_nodes") else { return };
    if !settings.flag(settings.get("nvidia_accelerator_enabled"), &mut Vec::new()).is_certain() {
        return;
    }
    let inventory = settings.inventory();
    let names = || hosts.nodes.iter().map(|&host| inventory.host_name(host));
    let list = literal::revive(&setting.value);
    for item in list.as_list().unwrap_or_default().iter().filter(|item| item.known().is_ok() && !item.secret) {
        let name = item.python_str();
        let host = inventory.host_id(&name);
        if host.is_some_and(|host| hosts.nodes.contains(&host)) {
            continue;
        }
        let message = format!("`{}` in `nvidia_gpu_nodes` is not a node of the inventory", item.shown());
        let finding = Finding::warning(Rule::IgnoredVariable, message)
            .at(item.span.or(setting.span()), "so no node gets the GPU's label for it")
            .anchored(setting.name_span())
            .concerning(setting.subject());
        settings.report(match (host, spelling::closest(&name, names())) {
            (Some(_), _) => finding.help(format!("list it in {}", settings.profile.words.node_home)),
            (None, Some(meant)) => finding.help(format!("did you mean `{meant}`?")),
            (None, None) => {
                finding.help("write the host's name in the inventory, not its address or its machine's name")
            }
        });
    }
}
