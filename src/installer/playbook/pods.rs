//! A component's pod: its labels, and the tolerations and affinity that variables give it.

use std::sync::Arc;

use super::schema::Component;
use super::settings::Settings;
use crate::model::{Effect, Finding, Labels, Named, NodeTerm, Operator, Pod, PodTerm, Requirement, Rule, Toleration};
use crate::source::{Data, Text, Unknown, Value};

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";

/// Sets `doubt` if the pod may have an affinity that is not known.
pub fn of(
    settings: Settings,
    component: &Component,
    kind: &str,
    findings: &mut Vec<Finding>,
    doubt: &mut Option<Arc<Unknown>>,
) -> Pod {
    let labels = component.pod_labels.iter().map(|(key, value)| (key.as_str().into(), value.as_str().into()));
    let mut pod = Pod { labels: labels.collect(), ..Pod::default() };
    for source in settings.choose(&component.tolerations, doubt).into_iter().flatten() {
        let name = settings.first_given(source).map(|setting| setting.name).unwrap_or_default();
        settings.value_of(source).iter().for_each(|list| add_tolerations(&mut pod, &name, list, findings));
    }
    if kind == "DaemonSet" {
        pod.tolerations.extend(Toleration::of_daemons(false));
    }
    if component.apart.as_ref().is_some_and(|when| settings.holds(when)) {
        pod.anti_affinity.push(one_per_host(&pod.labels));
    }
    if let Some(affinity) = component.affinity.as_ref().and_then(|source| settings.value_of(source)) {
        let unread = || Arc::new(Unknown::new("its affinity is not one that the API server takes", affinity.span));
        let why =
            unknown_or_secret_part(&affinity).or_else(|| add_affinity(&mut pod, &affinity).is_none().then(unread));
        *doubt = doubt.take().or(why);
    }
    pod
}

/// The variable with which to add a toleration, if this release has one.
pub fn tolerations_variable(settings: Settings, component: &Component) -> Option<String> {
    let is_read = |name: &&String| settings.installer.variables.get(*name).is_none_or(|it| settings.holds(&it.read));
    settings
        .pick(&component.tolerations)?
        .iter()
        .filter_map(|source| settings.pick(&source.from))
        .flatten()
        .find(is_read)
        .cloned()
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
    for item in list.as_list().unwrap_or(std::slice::from_ref(list)) {
        if let Some(why) = unknown_part(item) {
            pod.open_tolerations = Some(why);
            continue;
        }
        match list.as_list().ok_or("this must be a list").and_then(|_| toleration(item)) {
            Ok(toleration) => pod.tolerations.push(toleration),
            Err(fault) => {
                pod.open_tolerations = Some(Unknown::reported());
                let finding = Finding::error(Rule::InvalidObject, format!("`{variable}` is malformed"))
                    .at(item.span, fault)
                    .note("the playbook would stop when the API server refuses the manifest")
                    .help(r#"write it as [{"key": "name", "operator": "Exists", "effect": "NoSchedule"}]"#);
                findings.push(finding);
            }
        }
    }
}

fn toleration(item: &Value) -> Result<Toleration, &'static str> {
    let map = item.as_map().ok_or("a toleration is a mapping")?;
    let field = |name: &str| match map.get(name).filter(|value| !value.is_null()) {
        Some(value) => value.as_str().ok_or("the API takes only strings here: quote the value"),
        None => Ok(""),
    };
    let (key, value) = (field("key")?, field("value")?);
    let value = match field("operator")? {
        "Exists" if value.is_empty() => None,
        "Exists" => return Err("with the operator Exists there must be no value"),
        "" | "Equal" if key.is_empty() => return Err("with no key the operator must be Exists"),
        "" | "Equal" => Some(value.into()),
        _ => return Err("the operator must be Equal or Exists"),
    };
    let effect = Some(field("effect")?).filter(|name| !name.is_empty()).map(str::parse::<Effect>).transpose()?;
    let seconds = map.get("tolerationSeconds").and_then(|seconds| seconds.python_str().parse().ok());
    let span = map.entry("key").and_then(|entry| entry.span()).or(item.span);
    Ok(Toleration { key: (!key.is_empty()).then(|| key.into()), value, effect, seconds, span })
}

fn one_per_host(labels: &Labels) -> PodTerm {
    let equal = |(key, value): &(Text, Text)| Requirement::equal(key.clone(), value.clone(), None);
    PodTerm {
        selector: Some(labels.iter().map(equal).collect()),
        namespaces: Vec::new(),
        namespace_selector: None,
        topology: Named { name: "kubernetes.io/hostname".into(), span: None },
    }
}

/// None if it has a shape that the API server would not take.
fn add_affinity(pod: &mut Pod, affinity: &Value) -> Option<()> {
    let kinds = ["nodeAffinity", "podAffinity", "podAntiAffinity"];
    affinity.as_map()?.entries().all(|entry| kinds.contains(&&*entry.key.as_key())).then_some(())?;
    let [of_nodes, near, apart] = kinds.map(|kind| affinity.get(kind).and_then(|terms| terms.get(REQUIRED)));
    if let Some(required) = of_nodes.filter(|required| !required.is_null()) {
        pod.node_affinity = each(Some(required.get("nodeSelectorTerms")?), node_term)?;
    }
    pod.affinity = each(near, pod_term)?;
    pod.anti_affinity.extend(each(apart, pod_term)?);
    Some(())
}

fn each<T>(list: Option<&Value>, read: impl Fn(&Value) -> Option<T>) -> Option<Vec<T>> {
    list.filter(|list| !list.is_null()).map_or(Some(Vec::new()), |list| list.as_list()?.iter().map(read).collect())
}

fn text(value: &Value) -> Option<Text> {
    if matches!(value.data, Data::Null) { Some("".into()) } else { value.as_str().map(Into::into) }
}

fn node_term(term: &Value) -> Option<NodeTerm> {
    let [labels, fields] = ["matchExpressions", "matchFields"].map(|key| each(term.get(key), requirement));
    Some(NodeTerm { labels: labels?, fields: fields?, span: term.span })
}

fn pod_term(term: &Value) -> Option<PodTerm> {
    let selector = |key: &str| term.get(key).map_or(Some(None), |selector| label_selector(selector).map(Some));
    let topology = term.get("topologyKey")?;
    Some(PodTerm {
        selector: selector("labelSelector")?,
        namespaces: each(term.get("namespaces"), text)?,
        namespace_selector: selector("namespaceSelector")?,
        topology: Named { name: text(topology)?, span: topology.span },
    })
}

fn label_selector(selector: &Value) -> Option<Vec<Requirement>> {
    let labels = selector.get("matchLabels").map(equalities).unwrap_or_default();
    Some([labels, each(selector.get("matchExpressions"), requirement)?].concat())
}

pub fn equalities(labels: &Value) -> Vec<Requirement> {
    let entries = labels.as_map().into_iter().flat_map(|map| map.entries());
    entries.map(|entry| Requirement::equal(entry.key.as_key(), entry.value.python_str().into(), entry.span())).collect()
}

fn requirement(expression: &Value) -> Option<Requirement> {
    let (key, values) = (expression.get("key")?, expression.get("values"));
    let operator = expression.get("operator")?.as_str()?;
    Some(Requirement {
        key: text(key)?,
        operator: Operator::NAMES.iter().find(|(name, _)| *name == operator)?.1,
        values: each(values, text)?,
        span: values.and_then(|values| values.as_list()?.first()).unwrap_or(key).span,
    })
}
