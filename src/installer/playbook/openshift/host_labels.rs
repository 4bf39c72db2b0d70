//! Labels up to 3.9: `openshift_node_labels`, and the roles that 3.9 hands out.

use super::COMPUTE;
use crate::ansible::literal;
use crate::installer::playbook::hosts::Hosts;
use crate::installer::playbook::labels::Parsed;
use crate::installer::playbook::schema::Form;
use crate::installer::playbook::selectors;
use crate::installer::playbook::settings::{Setting, Settings};
use crate::installer::wording::Wording;
use crate::model::{ALWAYS, Change, Finding, Label, LabelValue, Node, Rule, Syntax, Truth};
use crate::source::Data;

pub fn label(settings: Settings, hosts: &Hosts, nodes: &mut [Node], wording: &mut Wording) {
    wording.label_home = "a host's `openshift_node_labels`".to_owned();
    let labels_masters = settings.behaves("masters-labelled");
    for (node, &host) in nodes.iter_mut().zip(&hosts.nodes) {
        let settings = settings.of(host);
        if let Some((setting, parsed)) = kubelet_labels(settings) {
            give(settings, node, &setting, parsed);
        }
        let of_master = (labels_masters && hosts.masters.contains(&host)).then_some("openshift_master_node_labels");
        for setting in ["openshift_node_labels"].into_iter().chain(of_master).filter_map(|name| settings.get(name)) {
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
    let labels = arguments.known().map_or(Some(&arguments), |arguments| arguments.get("node-labels"))?;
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
        let rewritten = Label::intended(&setting.value).map(|labels| Syntax::Mapping.write(&labels).replace('"', "'"));

        let is_of_kubelet = *setting.name == *"openshift_node_kubelet_args";
        let change = rewritten
            .as_ref()
            .filter(|_| !is_of_kubelet)
            .map(|text| Change::Whole(vec![format!("\"{text}\""), text.clone()]));
        let finding = Finding::error(Rule::MalformedLabel, format!("`{}` is malformed", setting.name))
            .at(fault.span.or(setting.span()), fault.why)
            .anchored(setting.name_span())
            .concerning(setting.subject())
            .note("the playbook would stop when it labels the node")
            .suggest(change.and_then(|change| change.at(setting.own_value_span())))
            .help(if is_of_kubelet {
                "write `node-labels` as a list of key=value strings".to_owned()
            } else {
                format!(
                    "write it as {}; on a host line, put double quotes around that",
                    rewritten.as_deref().unwrap_or("{'key': 'value'}")
                )
            });
        settings.report(finding);
    }
    node.origin.labelled_at = setting.span().or(node.origin.labelled_at);
    node.more_labels = node.more_labels.take().or(parsed.more_labels);
    parsed.labels.into_iter().for_each(|label| node.add(label));
}

/// The installer turns each `=` of the infra selector into `!=`, so one matching term withholds the role.
fn give_compute_role(settings: Settings, hosts: &Hosts, nodes: &mut [Node]) {
    let mut findings = Vec::new();
    let infra = settings
        .get("openshift_hosted_infra_selector")
        .map(|setting| selectors::parse(&setting, Form::Text, &mut findings));
    findings.into_iter().for_each(|finding| settings.report(finding));
    let (infra, master) = (infra.unwrap_or_default(), Label::known(super::MASTER, "true"));
    let is_alone = hosts.nodes.union(&hosts.masters).count() == 1 && settings.behaves("lone-host-is-compute");
    let role = Label::known(COMPUTE, "true");
    for node in nodes {
        let excluded = infra.labels().chain([&master]).map(|label| node.has(label, &ALWAYS));
        match if is_alone { Truth::No } else { Truth::any(excluded.chain(infra.more_terms.clone().map(Truth::Maybe))) }
        {
            Truth::No => node.add(role.clone()),
            Truth::Maybe(why) if !node.has(&role, &ALWAYS).is_certain() => {
                node.add(Label::new(COMPUTE, LabelValue::Unknown(why)))
            }
            _ => {}
        }
    }
}
