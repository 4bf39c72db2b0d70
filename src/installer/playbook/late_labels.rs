//! Labels that something other than the installer gives nodes, of which only the start of the key is known.

use std::sync::Arc;

use indexmap::IndexSet;

use super::settings::Settings;
use crate::model::{Cluster, Label, LabelValue, NodeTerm, Workload};
use crate::source::{Text, Unknown};

#[derive(Default)]
pub struct LateLabels(Vec<(String, Arc<Unknown>)>);

impl LateLabels {
    pub(super) fn of(settings: Settings) -> Self {
        let mut prefixes = Vec::new();
        for late in &settings.profile.late_labels {
            if settings.test(&late.when, &mut Vec::new()).is_possible() {
                let why = Arc::new(Unknown::new(&late.why, None).remedy("select a label that the inventory gives"));
                prefixes.extend(late.prefixes.iter().map(|prefix| (prefix.clone(), why.clone())));
            }
        }
        Self(prefixes)
    }

    pub fn append(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// Gives each planned node an unknown value for each such key that something asks about.
    pub fn apply(&self, cluster: &mut Cluster, workloads: &[Workload]) {
        if self.0.is_empty() {
            return;
        }
        let of_volumes = cluster.storage.volumes.iter().map(|volume| &volume.node_affinity);
        let of_classes = cluster.storage.classes.iter().map(|class| &class.allowed_topologies);
        let of_storage = of_volumes.chain(of_classes).flat_map(|terms| keys_in(terms));
        let keys: IndexSet<_> = workloads.iter().flat_map(keys_of).chain(of_storage).cloned().collect();
        for key in keys {
            let Some((_, why)) = self.0.iter().find(|(prefix, _)| key.starts_with(prefix)) else { continue };
            let planned = cluster.nodes.iter_mut().filter(|node| node.origin.host.is_some() && !node.exists());
            for node in planned.filter(|node| node.labels.iter().all(|label| label.key != key)) {
                node.add(Label::new(&key, LabelValue::Unknown(why.clone())));
            }
        }
    }
}

fn keys_in(terms: &[NodeTerm]) -> impl Iterator<Item = &Text> {
    terms.iter().flat_map(|term| &term.labels).map(|requirement| &requirement.key)
}

fn keys_of(workload: &Workload) -> impl Iterator<Item = &Text> {
    let pod = &workload.pod;
    let of_selector = workload.terms().map(|term| &term.label.key);
    let of_pod_affinity = pod.affinity.iter().chain(&pod.anti_affinity).map(|term| &term.topology.name);
    let of_spread = pod.spread.iter().map(|spread| &spread.topology.name);
    of_selector.chain(keys_in(&pod.node_affinity)).chain(of_pod_affinity).chain(of_spread)
}
