//! Which release an inventory is likely to be for: none names it.

use std::sync::Arc;

use super::KUBERNETES_LEAD;
use crate::ansible::{HostId, Resolver, is_true};
use crate::installer::playbook::{Basis, Installer, Release};

/// Each with the last release that has it, the earliest first.
const REMOVED_ADDONS: [(&str, u32); 5] = [
    ("cephfs_provisioner_enabled", 27),
    ("rbd_provisioner_enabled", 27),
    ("ingress_nginx_enabled", 30),
    ("dashboard_enabled", 30),
    ("deploy_netchecker", 30),
];
/// Each with the first release that has it.
const LATE_ADDONS: [(&str, u32); 2] = [("scheduler_plugins_enabled", 25), ("node_feature_discovery_enabled", 25)];
const LAST_WITH_WEAVE: u32 = 28;
const LAST_WITH_HYPHENS: u32 = 15;
const FIRST_TO_MAKE_THE_CLUSTER_GROUP: u32 = 27;

pub fn guessed_release(installer: &Installer, resolver: &Arc<Resolver>, host: HostId) -> (Release, Basis) {
    let inventory = &resolver.inventory;
    let value = |name: &str| resolver.get(host, name).map(|resolved| resolved.value).filter(|value| !value.secret);
    let has_hyphens = inventory.declares("kube-master") && !inventory.declares("kube_control_plane");
    let newest = installer.releases[installer.releases.len() - 1].1;
    let oldest = match (has_hyphens, inventory.declares("k8s_cluster") || inventory.declares("k8s-cluster")) {
        (true, _) => installer.releases[0].1,
        (false, true) => LAST_WITH_HYPHENS + 1,
        (false, false) => FIRST_TO_MAKE_THE_CLUSTER_GROUP,
    };
    let kubernetes = value("kube_version").and_then(|version| Release::within(&version.python_str()));
    let is_on = |(flag, _): &(&str, u32)| value(flag).as_ref().is_some_and(is_true);
    let has_weave = value("kube_network_plugin").is_some_and(|plugin| plugin.as_str() == Some("weave"));
    let removed = REMOVED_ADDONS.into_iter().find(is_on).map(|(_, last)| last);
    let removed = removed.into_iter().chain(has_weave.then_some(LAST_WITH_WEAVE)).min();
    // A release also installs the two versions of Kubernetes before its default.
    let (minor, sign, (behind, ahead)) = match (kubernetes, removed) {
        (Some(Release(_, minor)), _) => (minor.saturating_sub(KUBERNETES_LEAD), "guessed from kube_version", (0, 2)),
        _ if has_hyphens => (LAST_WITH_HYPHENS, "guessed from its group names", (3, 1)),
        (None, Some(last)) => (last, "guessed from an add-on that later ones lack", (3, 0)),
        (None, None) => (newest, "assumed", (3, 0)),
    };
    let oldest = LATE_ADDONS.into_iter().filter(is_on).map(|(_, first)| first).fold(oldest, u32::max);
    let minor = minor.clamp(oldest, newest);
    let others = (minor - behind).max(oldest)..=(minor + ahead).min(newest);
    let others = others.filter(|&other| other != minor).map(|other| Release(2, other));
    (Release(2, minor), Basis::Guess(sign, others.collect()))
}
