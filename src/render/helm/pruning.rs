//! Cuts a render down to what bears on pods, to store it or to compare it with another.

use super::output::{Printed, SOURCE, parse_apart};
use super::read_fields;
use super::unknowns::UNKNOWN;
use crate::kube::other_kinds::Nature;
use crate::kube::{self, Document};
use crate::source::{Entry, Value, list};

/// The groups of the custom resources that charts often bring along. Nothing reads those of them that make no pods.
const UNREAD_GROUPS: [&str; 9] = [
    "monitoring.coreos.com",
    "cert-manager.io",
    "external-secrets.io",
    "gateway.networking.k8s.io",
    "networking.istio.io",
    "traefik.io",
    "traefik.containo.us",
    "cilium.io",
    "grafana.integreatly.org",
];

/// Operators keep their settings in ConfigMaps that are named for them.
fn bears_on_no_pod(document: &Document) -> bool {
    match &*document.kind {
        "Secret" => true,
        "ConfigMap" => {
            !["operator", "monitoring-config", "config-defaults"].iter().any(|part| document.name().contains(part))
        }
        _ => {
            document.nature() == Some(Nature::Podless) || (!document.is_custom() && document.built_in_kind().is_none())
        }
    }
}

/// Only what a check reads, which is fit to be stored. None if it has an object for an operator, which may read any field.
pub fn pruned(text: &str) -> Option<String> {
    let mut kept = String::new();
    for Printed { template, document } in parse_apart(text)? {
        // Admission and operators look for some resources that make no pods, such as a policy that mutates them.
        let may_be_read = document.nature() == Some(Nature::Podless) && !UNREAD_GROUPS.contains(&document.group());
        if bears_on_no_pod(&document) && !may_be_read && kube::kinds::misnamed(&document).is_none() {
            continue;
        }
        if document.is_custom() || &*document.kind == "ConfigMap" {
            return None;
        }
        let fields = serde_saphyr::to_string(&read_fields::only(&document.value)).ok()?;
        kept += &format!("---{SOURCE}{template}\n{fields}");
    }
    Some(kept)
}

/// Whether two renders differ only where the first shows an unknown value.
pub fn have_the_same_pods(text: &str, other: &str) -> bool {
    fn is_like(one: &Value, other: &Value) -> bool {
        if let (Some(items), Some(others)) = (one.as_list(), other.as_list()) {
            return items.len() == others.len() && items.iter().zip(others).all(|(one, other)| is_like(one, other));
        }
        if one.as_map().is_some() {
            let has_its_like =
                |entry: &Entry| other.get(&entry.key.as_key()).is_some_and(|it| is_like(&entry.value, it));
            return one.entries().count() == other.entries().count() && one.entries().all(has_its_like);
        }
        one.as_key().contains(UNKNOWN) || one.is_same_as(other)
    }
    let objects = |text| {
        let documents = parse_apart(text).unwrap_or_default().into_iter().map(|it| it.document);
        list(documents.filter(|it| !bears_on_no_pod(it)).map(|it| read_fields::only(&it.value)))
    };
    is_like(&objects(text), &objects(other))
}
