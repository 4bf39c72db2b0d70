//! Labels up to 3.9: `openshift_node_labels`, and the roles that 3.9 hands out.

use super::COMPUTE;
use crate::ansible::literal;
use crate::installer::playbook::hosts::Hosts;
use crate::installer::playbook::labels::{Fault, Parsed};
use crate::installer::playbook::profile::Form;
use crate::installer::playbook::selectors;
use crate::installer::playbook::settings::{Setting, Settings, part_or_unknown};
use crate::installer::wording::Wording;
use crate::model::{ALWAYS, Change, Finding, Label, LabelValue, Node, Rule, Selector, Syntax, Truth};
use crate::source::Data;

pub fn label(settings: Settings, hosts: &Hosts, nodes: &mut [Node], wording: &mut Wording) {
    wording.label_home = "a host's `openshift_node_labels`".to_owned();
    wording.outsiders = hosts.outsiders(settings, "openshift_node_labels", |setting| mapping(settings, setting).labels);
    let labels_masters = settings.behaves("masters-labelled");
    for (node, &host) in nodes.iter_mut().zip(&hosts.nodes) {
        let settings = settings.of(host);
        if let Some((setting, parsed)) = kubelet_labels(settings) {
            give(settings, node, &setting, parsed);
        }
        let mut variables = vec!["openshift_node_labels"];
        if labels_masters && hosts.masters.contains(&host) {
            variables.push("openshift_master_node_labels");
        }
        for setting in variables.into_iter().filter_map(|name| settings.get(name)) {
            give(settings, node, &setting, mapping(settings, &setting));
        }
    }
    if settings.behaves("compute-labelled") {
        give_compute_role(settings, hosts, nodes);
    }
}

pub fn kubelet_labels(settings: Settings) -> Option<(Setting, Parsed)> {
    let setting = settings.get("openshift_node_kubelet_args")?;
    let arguments = literal::revive(&setting.value);
    let labels = part_or_unknown(&arguments, "node-labels")?;
    let parsed = Parsed::pairs(labels, true);
    Some((setting, parsed))
}

/// A string that spells a mapping counts as one.
pub fn mapping(settings: Settings, setting: &Setting) -> Parsed {
    let (value, is_strict) = (literal::revive(&setting.value), settings.behaves("labels-parsed-by-python"));
    let is_python = || setting.value.as_str().is_none_or(|text| literal::parse(text, &|_| None).is_ok());
    let mut parsed = Parsed::default();
    match &value.data {
        Data::Map(map) if !is_strict || is_python() => parsed = Parsed::mapping(map),
        Data::Unknown(why) => parsed.more_labels = Some(why.clone()),
        _ if !is_strict && !value.is_truthy() => {}
        _ => parsed.fault(value.span, "this must be a mapping, with quotes on each key and value"),
    }
    parsed
}

fn give(settings: Settings, node: &mut Node, setting: &Setting, parsed: Parsed) {
    if let Some(fault) = parsed.faults.first() {
        settings.report(malformed(setting, fault));
    }
    node.origin.labelled_at = setting.span().or(node.origin.labelled_at);
    node.more_labels = node.more_labels.take().or(parsed.more_labels);
    for label in parsed.labels {
        node.add(label);
    }
}

fn malformed(setting: &Setting, fault: &Fault) -> Finding {
    let finding = setting
        .malformed(Rule::MalformedLabel, fault.span, fault.why)
        .note("the playbook would stop when it labels the node");
    if *setting.name == *"openshift_node_kubelet_args" {
        return finding.help("write `node-labels` as a list of key=value strings");
    }
    let help = |mapping: &str| format!("write it as {mapping}; on a host line, put double quotes around that");
    let Some(labels) = Label::intended(&setting.value) else { return finding.help(help("{'key': 'value'}")) };
    let mapping = Syntax::Mapping.write(&labels).replace('"', "'");
    let change = Change::Whole(vec![format!("\"{mapping}\""), mapping.clone()]);
    finding.suggest(change.at(setting.own_value_span())).help(help(&mapping))
}

/// The installer turns each `=` of the infra selector into `!=`, so one matching term withholds the role.
fn give_compute_role(settings: Settings, hosts: &Hosts, nodes: &mut [Node]) {
    let mut findings = Vec::new();
    let infra = match settings.get("openshift_hosted_infra_selector") {
        Some(setting) => selectors::parse(&setting, Form::Text, &mut findings),
        None => Selector::default(),
    };
    settings.report_all(findings);
    let is_alone = hosts.nodes.union(&hosts.masters).count() == 1 && settings.behaves("lone-host-is-compute");
    let master = Label::known(super::MASTER, "true");
    let role = Label::known(COMPUTE, "true");
    for node in nodes {
        let has_each = infra.labels().chain([&master]).map(|label| node.has(label, &ALWAYS));
        let is_withheld =
            if is_alone { Truth::No } else { Truth::any(has_each.chain(infra.more_terms.clone().map(Truth::Maybe))) };
        match is_withheld {
            Truth::No => node.add(role.clone()),
            Truth::Maybe(why) if !node.has(&role, &ALWAYS).is_certain() => {
                node.add(Label::new(COMPUTE, LabelValue::Unknown(why)));
            }
            _ => {}
        }
    }
}
