//! Labels that something other than the installer gives nodes, of which only the start of the key is known.

use std::sync::Arc;

use indexmap::IndexSet;

use crate::model::{Cluster, Label, LabelValue, NodeTerm, Workload};
use crate::source::{Text, Unknown};

/// How the keys begin that add-ons give nodes by what they find there, and the add-on for each.
const OF_ADD_ONS: [(&str, &str); 9] = [
    ("feature.node.kubernetes.io/", "Node Feature Discovery"),
    ("nvidia.com/", "NVIDIA's GPU operator"),
    ("amd.com/", "AMD's node labeller"),
    ("intel.com/", "Intel's device plugins"),
    ("kubevirt.io/", "KubeVirt"),
    ("extensions.talos.dev/", "Talos"),
    ("plan.upgrade.cattle.io/", "the system upgrade controller"),
    ("topology.ebs.csi.aws.com/", "the CSI driver"),
    ("csi.hetzner.cloud/", "the CSI driver"),
];

#[derive(Default)]
pub struct LateLabels(Vec<LateLabel>);

struct LateLabel {
    prefix: String,
    why: Arc<Unknown>,
    /// A playbook does not wait for an add-on, so its own components must do without such a label.
    is_of_an_add_on: bool,
}

impl LateLabels {
    pub(super) fn of_add_ons() -> Self {
        let mut late = Self::default();
        for (prefix, add_on) in OF_ADD_ONS {
            let why = Unknown::new(format!("{add_on} gives such a label only once a node runs"), None);
            let why = why.remedy("add the output of `kubectl get nodes -o yaml`").into();
            late.0.push(LateLabel { prefix: prefix.to_owned(), why, is_of_an_add_on: true });
        }
        late
    }

    pub(super) fn add(&mut self, prefix: &str, why: Unknown) {
        self.0.push(LateLabel { prefix: prefix.to_owned(), why: Arc::new(why), is_of_an_add_on: false });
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
        let components = workloads.iter().filter(|workload| workload.origin.component().is_some());
        let of_components: IndexSet<_> = components.flat_map(keys_of).collect();
        for key in keys {
            let is_its = |prefix: &str| key.starts_with(prefix) || key.contains(&format!(".{prefix}"));
            let applies =
                |late: &&LateLabel| is_its(&late.prefix) && !(late.is_of_an_add_on && of_components.contains(&key));
            let Some(LateLabel { why, .. }) = self.0.iter().find(applies) else { continue };
            let planned = cluster.nodes.iter_mut().filter(|node| !node.exists() && !node.is_on_demand);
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
