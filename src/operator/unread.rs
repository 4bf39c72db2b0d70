//! The fields of a resource that may move or resize its pods, and that its profile neither declares nor reads.

use std::sync::Arc;

use foldhash::HashSet;

use super::declared::{Declared, Level};
use crate::model::Finding;
use crate::source::{Data, Entry, Span, Unknown, Value};

/// Words that show a key to be about placement, whatever its value.
const OF_PLACEMENT: [&str; 8] = [
    "nodeselector",
    "toleration",
    "affinity",
    "topologyspread",
    "priorityclass",
    "runtimeclass",
    "schedulername",
    "hostnetwork",
];
/// Words that show a key to be about pods, if its value is a mapping or a list.
const OF_PODS: [&str; 9] =
    ["podtemplate", "podspec", "containers", "sidecar", "placement", "scheduling", "patch", "override", "overlay"];

/// An annotation's key is under `metadata` and `annotations`.
const DEPTH_OF_ANNOTATIONS: usize = 2;

pub struct UnreadField {
    pub why: Arc<Unknown>,
    /// The places of the keys and items that it is under, the nearest last.
    pub within: Vec<Span>,
}

/// `read` has the places of all that the profile's expressions have used.
pub fn fields(resource: &Value, declared: &[Declared], read: &HashSet<Span>, maker: &str) -> Vec<UnreadField> {
    let mut search = Search { read, maker, within: Vec::new(), found: Vec::new() };
    let top = Level::top(declared);
    for entry in resource.entries() {
        if entry.key.as_str() != Some("status") {
            search.entry(entry, &top);
        }
    }
    search.found
}

/// Takes the findings at these keys out, as fields that bear on every workload.
pub fn instead_of_warnings(findings: &mut Vec<Finding>, keys: &[Span], reason: &str) -> Vec<UnreadField> {
    let at_the_keys = findings.extract_if(.., |finding| finding.span().is_some_and(|span| keys.contains(&span)));
    at_the_keys
        .map(|finding| UnreadField { why: Unknown::new(reason, finding.span()).into(), within: Vec::new() })
        .collect()
}

/// Adds all that went into a workload or a claim. A section that is only pointed at has not been read.
pub fn mark_as_read(made: &Value, read: &mut HashSet<Span>) {
    for entry in made.entries().filter(|it| it.key.as_str() != Some("at")) {
        read.extend(entry.key.span.map(Span::start));
        mark_as_read(&entry.value, read);
    }
    for item in made.as_list().unwrap_or_default() {
        mark_as_read(item, read);
    }
}

struct Search<'a> {
    read: &'a HashSet<Span>,
    maker: &'a str,
    within: Vec<Span>,
    found: Vec<UnreadField>,
}

impl Search<'_> {
    /// `level` is that of the mapping which has the entry.
    fn entry(&mut self, entry: &Entry, level: &Level) {
        let Some(span) = entry.key.span else { return };
        if !entry.value.is_truthy() {
            return;
        }
        let key = entry.key.as_key();
        let below = level.under(&key);
        if below.fields.is_empty()
            && !self.read.contains(&span.start())
            && may_move_or_resize_pods(&key, &entry.value, level.depth)
        {
            let reason =
                format!("the profile of {} does not read `{key}`, which may move or resize its pods", self.maker);
            let why =
                Unknown::new(reason, Some(span)).remedy("write a profile that reads it, and load that with --profile");
            self.found.push(UnreadField { why: why.into(), within: self.within.clone() });
            return;
        }
        self.within.push(span);
        self.value(&entry.value, &below);
        self.within.pop();
    }

    fn value(&mut self, value: &Value, level: &Level) {
        // A field that is declared, with none below it, is the profile's whole.
        if !level.fields.is_empty() && level.deeper_fields().next().is_none() {
            return;
        }
        for entry in value.entries() {
            self.entry(entry, level);
        }
        for item in value.as_list().unwrap_or_default() {
            let outside = self.within.len();
            self.within.extend(item.span);
            self.value(item, &level.under("*"));
            self.within.truncate(outside);
        }
    }
}

fn may_move_or_resize_pods(key: &str, value: &Value, depth: usize) -> bool {
    let name = key.to_lowercase().replace(['_', '-'], "");
    let is_a_collection = matches!(value.data, Data::Map(_) | Data::List(_));
    // Among the labels and annotations, only a patch of a pod's `spec` counts.
    if name.contains(['/', '.']) {
        let patches_a_pod = |text: &str| text.contains("/spec/") || text.contains("\"spec\"");
        return depth == DEPTH_OF_ANNOTATIONS && name.contains("patch") && value.as_str().is_some_and(patches_a_pod);
    }
    if name.ends_with("securitycontext") {
        return false;
    }
    (OF_PLACEMENT.iter().any(|word| name.contains(word)) && !name.contains("session"))
        || (is_a_collection && OF_PODS.iter().any(|word| name.contains(word)))
        || (name.ends_with("resources") && ["requests", "limits"].iter().any(|part| value.get(part).is_some()))
        || (matches!(&*name, "replicas" | "replicacount") && matches!(value.data, Data::Int(_)))
        || name == "nodename"
}
