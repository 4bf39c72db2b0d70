//! A component's pod: its labels, and the tolerations and affinity that variables give it.

use std::sync::Arc;

use super::profile::Component;
use super::settings::Settings;
use crate::kube::{Faults, Field, selectors, template};
use crate::model::keys::HOSTNAME;
use crate::model::{Finding, Kind, Named, Pod, PodTerm, Requirement, Rule, Subject, Toleration};
use crate::source::{Unknown, Value};

/// Sets `unverified` if the pod may have an affinity that is not known.
pub fn of(
    settings: Settings,
    component: &Component,
    kind: &Kind,
    findings: &mut Vec<Finding>,
    unverified: &mut Option<Arc<Unknown>>,
) -> Pod {
    let labels = component.pod_labels.iter().map(|(key, value)| (key.as_str().into(), value.as_str().into()));
    let mut pod = Pod { labels: labels.collect(), ..Pod::default() };
    for source in settings.choose(&component.tolerations, unverified).into_iter().flatten() {
        let name = settings.first_given(source).map(|setting| setting.name).unwrap_or_default();
        if let Some(list) = settings.value_of(source) {
            add_tolerations(&mut pod, &name, &list, findings);
        }
    }
    if *kind == Kind::DaemonSet {
        pod.tolerations.extend(Toleration::of_daemons(false));
    }
    if component.apart.as_ref().is_some_and(|when| settings.holds(when)) {
        pod.anti_affinity.push(PodTerm::of_pods_with(&pod.labels, Named { name: HOSTNAME.into(), span: None }));
    }
    if let Some(affinity) = component.affinity.as_ref().and_then(|source| settings.value_of(source)) {
        let why = add_affinity(&mut pod, &affinity);
        *unverified = unverified.take().or(why);
    }
    pod
}

/// The variable with which to add a toleration, if this release has one.
pub fn tolerations_variable(settings: Settings, component: &Component) -> Option<String> {
    let is_read = |name: &&String| settings.profile.variables.get(*name).is_none_or(|it| settings.holds(&it.read));
    let sources = settings.pick(&component.tolerations)?;
    let mut variables = sources.iter().filter_map(|source| settings.pick(&source.from)).flatten();
    variables.find(is_read).cloned()
}

pub fn unknown_part(value: &Value) -> Option<Arc<Unknown>> {
    let mut why = None;
    value.any(&mut |part| {
        why = part.known().err();
        why.is_some()
    });
    why
}

/// A secret counts as unknown, since affinities and the names of volumes are printed as they are.
pub fn unknown_or_secret_part(value: &Value) -> Option<Arc<Unknown>> {
    let secret = || Arc::new(Unknown::new("part of a setting is secret", value.span));
    unknown_part(value).or_else(|| value.has_a_secret().then(secret))
}

fn add_tolerations(pod: &mut Pod, variable: &str, list: &Value, findings: &mut Vec<Finding>) {
    for item in list.items_or_itself() {
        if let Some(why) = unknown_part(item) {
            pod.more_tolerations = Some(why);
            continue;
        }
        let faults = Faults::default();
        let toleration = selectors::toleration(Field::called("toleration", item, &faults));
        let fault = match faults.errors.take().into_iter().next() {
            _ if list.as_list().is_none() => "this must be a list".to_owned(),
            Some(_) if item.has_a_secret() => "this is not a valid toleration".to_owned(),
            Some(error) => error.message,
            None => {
                pod.tolerations.push(toleration);
                pod.more_tolerations = pod.more_tolerations.take().or(faults.placeholder.take());
                continue;
            }
        };
        pod.more_tolerations = Some(Unknown::reported());
        let finding = Finding::error(Rule::InvalidObject, format!("`{variable}` is malformed"))
            .concerning(Subject::Variable(variable.into()))
            .at(item.span, fault)
            .note("the playbook would stop when the API server refuses the manifest")
            .help(r#"write it as [{"key": "name", "operator": "Exists", "effect": "NoSchedule"}]"#);
        findings.push(finding);
    }
}

/// Gives the reason instead, if the affinity is not known or does not read.
fn add_affinity(pod: &mut Pod, affinity: &Value) -> Option<Arc<Unknown>> {
    if let Some(why) = unknown_or_secret_part(affinity) {
        return Some(why);
    }
    let faults = Faults::default();
    template::add_affinity(pod, Field::called("affinity", affinity, &faults));
    if faults.errors.take().is_empty() {
        return faults.placeholder.take();
    }
    Some(Arc::new(Unknown::new("its affinity is not one that the API server takes", affinity.span)))
}

pub fn equalities(labels: &Value) -> Vec<Requirement> {
    labels
        .entries()
        .map(|entry| Requirement::equal(entry.key.as_key(), entry.value.python_str().into(), entry.span()))
        .collect()
}
