//! `node_taints` into a node's taints.

use crate::installer::playbook::pods::unknown_part;
use crate::installer::playbook::settings::{Setting, Settings};
use crate::model::{Change, Effect, Finding, Node, Rule, Taint};
use crate::source::{Span, Unknown, Value};

const FORM: &str = r#"write it as ["key=value:NoSchedule"]; on a host line, put single quotes around that"#;

pub fn add(settings: Settings, node: &mut Node) {
    let Some(setting) = settings.get("node_taints").filter(|setting| setting.value.is_truthy()) else { return };
    let by_kubelet = settings.behaves("kubelet-taints");
    let Some(items) = setting.value.as_list() else {
        match setting.value.known() {
            Err(why) => node.more_taints = Some(why),
            Ok(value) if by_kubelet => {
                settings.report(refusal(settings, node, &setting, value.span, "this must be a list"))
            }
            Ok(_) => settings.report(passed_over(&setting)),
        }
        return;
    };
    for item in items {
        if let Some(why) = unknown_part(item) {
            node.more_taints = Some(why);
            continue;
        }
        if item.as_map().is_some() {
            settings.report(as_a_mapping(
                refusal(settings, node, &setting, item.span, "this is a mapping, and a taint is a string here"),
                item,
            ));
            continue;
        }
        // The items are joined into one argument of the kubelet, or into the arguments of `kubectl taint`.
        let text = item.python_str();
        for word in text.split(if by_kubelet { ',' } else { ' ' }).filter(|word| !word.is_empty()) {
            if let Err(fault) = apply(node, word, item, !by_kubelet) {
                settings.report(refusal(settings, node, &setting, item.span, fault));
            }
        }
    }
}

fn passed_over(setting: &Setting) -> Finding {
    let as_list = setting.value.as_str().map(|text| Change::whole(&format!("[\"{text}\"]")));
    Finding::warning(Rule::IgnoredVariable, "`node_taints` is not a list, so it taints no node")
        .at(setting.span(), format!("this is {}", setting.value.type_name()))
        .concerning(setting.subject())
        .note("the playbook silently ignores it")
        .help(FORM)
        .suggest(as_list.and_then(|change| change.at(setting.own_value_span())))
}

/// With `can_remove`, a word that ends in `-` takes a taint off, as it does for `kubectl taint`.
fn apply(node: &mut Node, word: &str, item: &Value, can_remove: bool) -> Result<(), &'static str> {
    let word = word.trim_matches(['"', '\'']);
    if can_remove && let Some(unwanted) = word.strip_suffix('-') {
        let (pair, effect) = match unwanted.split_once(':') {
            Some((pair, effect)) => (pair, Some(effect.parse::<Effect>()?)),
            None => (unwanted, None),
        };
        let key = pair.split('=').next().unwrap_or(pair);
        let is_unwanted = |taint: &Taint| *taint.key == *key && effect.is_none_or(|effect| effect == taint.effect);
        node.taints.retain(|taint| !is_unwanted(taint));
        return Ok(());
    }
    let taint = Taint { secret: item.secret, ..Taint::parse(word, item.span)? };
    node.taints.retain(|old| (&old.key, old.effect) != (&taint.key, taint.effect));
    node.taints.push(taint);
    Ok(())
}

/// Adds the string that the mapping stands for: Kubernetes' own form, or `key=value: Effect` with a blank in it.
fn as_a_mapping(finding: Finding, item: &Value) -> Finding {
    let text = |key: &str| item.get(key).filter(|value| !value.is_null()).map(Value::python_str);
    let entries = Vec::from_iter(item.entries());
    let meant = match (text("key"), text("value"), text("effect"), &entries[..]) {
        (Some(key), Some(value), Some(effect), _) => format!("{key}={value}:{effect}"),
        (Some(key), None, Some(effect), _) => format!("{key}:{effect}"),
        (.., [only]) => format!("{}:{}", only.key.python_str(), only.value.python_str()),
        _ => return finding,
    };
    if item.has_a_secret() || Taint::parse(&meant, None).is_err() {
        return finding;
    }
    Finding { help: vec![format!("write it as \"{meant}\"")], ..finding }
}

/// The error for a malformed taint. Also leaves the node's taints unknown.
fn refusal(settings: Settings, node: &mut Node, setting: &Setting, span: Option<Span>, fault: &str) -> Finding {
    node.more_taints = Some(Unknown::reported());
    let outcome = if settings.behaves("kubelet-taints") {
        "the kubelet would not start"
    } else {
        "the playbook would stop when it taints the node"
    };
    setting.malformed(Rule::MalformedLabel, span, fault).note(outcome).help(FORM)
}
