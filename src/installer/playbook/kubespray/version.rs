//! Which release an inventory is likely to be for: none names it.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::KUBERNETES_LEAD;
use crate::ansible::{HostId, Resolver, is_true};
use crate::installer::playbook::{Basis, Guess, Installer, Release};
use crate::source::Value;

/// The flags of add-ons, each with the last release that has it.
const REMOVED_ADDONS: [(&str, u32); 5] = [
    ("cephfs_provisioner_enabled", 27),
    ("rbd_provisioner_enabled", 27),
    ("ingress_nginx_enabled", 30),
    ("dashboard_enabled", 30),
    ("deploy_netchecker", 30),
];
/// The flags of add-ons, each with the first release that has it.
const LATE_ADDONS: [(&str, u32); 2] = [("scheduler_plugins_enabled", 25), ("node_feature_discovery_enabled", 25)];
const LAST_WITH_KUBE_DNS: u32 = 8;
const LAST_WITH_WEAVE: u32 = 28;
const LAST_WITH_HYPHENS: u32 = 15;
const LAST_WITH_A_V: u32 = 27;
const FIRST_TO_MAKE_THE_CLUSTER_GROUP: u32 = 27;

/// The likeliest release, by its second number.
struct Pick {
    release: u32,
    how: &'static str,
    /// How many earlier and later ones it could be for too.
    earlier: u32,
    later: u32,
}

/// The variables of the control plane's first host.
#[derive(Clone, Copy)]
struct Signs<'a> {
    resolver: &'a Arc<Resolver>,
    host: HostId,
}

pub fn guessed_release(installer: &Installer, resolver: &Arc<Resolver>, host: HostId) -> (Release, Basis) {
    let signs = Signs { resolver, host };
    let newest = installer.releases[installer.releases.len() - 1].1;
    let oldest = signs.oldest_possible(installer);
    let pick = signs.pick(newest);
    // The oldest that is known also installs the Kubernetes of the one before it.
    if signs.has_hyphens() && pick.release + 1 < installer.releases[0].1 {
        return (
            Release(2, pick.release),
            Basis::Guess(Guess { how: pick.how, near: Vec::new(), possible: Vec::new() }),
        );
    }

    // How `kube_version` is spelt rules releases out, unless that would leave none that installs it.
    let likely = pick.release.clamp(oldest, newest);
    let (oldest, newest) = match signs.kubernetes_has_a_v() {
        Some(true) if likely <= LAST_WITH_A_V => (oldest, LAST_WITH_A_V),
        Some(false) if likely + pick.later > LAST_WITH_A_V => (oldest.max(LAST_WITH_A_V + 1), newest),
        _ => (oldest, newest),
    };
    let release = pick.release.clamp(oldest, newest);
    let others =
        |range: RangeInclusive<u32>| range.filter(|&other| other != release).map(|it| Release(2, it)).collect();
    let guess = Guess {
        how: pick.how,
        near: others((release - pick.earlier).max(oldest)..=(release + pick.later).min(newest)),
        possible: others(oldest.max(signs.first_with_its_kubernetes())..=newest),
    };
    (Release(2, release), Basis::Guess(guess))
}

impl Signs<'_> {
    /// None for a secret too, since it would show through the release that is printed.
    fn value(self, name: &str) -> Option<Value> {
        self.resolver.get(self.host, name).map(|resolved| resolved.value).filter(|value| !value.secret)
    }

    fn is_on(self, flag: &str) -> bool {
        self.value(flag).as_ref().is_some_and(is_true)
    }

    fn has_hyphens(self) -> bool {
        let inventory = &self.resolver.inventory;
        inventory.declares("kube-master") && !inventory.declares("kube_control_plane")
    }

    fn kubernetes_has_a_v(self) -> Option<bool> {
        Some(self.value("kube_version")?.known().ok()?.python_str().starts_with('v'))
    }

    fn kubernetes_minor(self) -> Option<u32> {
        Some(Release::within(&self.value("kube_version")?.python_str())?.1)
    }

    /// No release has checksums for more than one version of Kubernetes past its default, unless they are given.
    fn first_with_its_kubernetes(self) -> u32 {
        match self.kubernetes_minor() {
            Some(minor) if self.value("kubelet_checksums").is_none() => minor.saturating_sub(KUBERNETES_LEAD + 1),
            _ => 0,
        }
    }

    fn pick(self, newest: u32) -> Pick {
        if let Some(minor) = self.kubernetes_minor() {
            // A release also installs the two versions of Kubernetes before its default.
            let release = minor.saturating_sub(KUBERNETES_LEAD);
            Pick { release, how: "guessed from kube_version", earlier: 0, later: 2 }
        } else if self.has_hyphens()
            && self.value("dns_mode").is_some_and(|mode| mode.python_str().ends_with("kubedns"))
        {
            Pick { release: LAST_WITH_KUBE_DNS, how: "guessed from dns_mode", earlier: 0, later: 0 }
        } else if self.has_hyphens() {
            Pick { release: LAST_WITH_HYPHENS, how: "guessed from its group names", earlier: 3, later: 1 }
        } else if let Some(release) = self.last_with_its_addons() {
            Pick { release, how: "guessed from an add-on that later releases lack", earlier: 3, later: 0 }
        } else {
            Pick { release: newest, how: "assumed", earlier: 3, later: 0 }
        }
    }

    /// None if no add-on that is on has been removed.
    fn last_with_its_addons(self) -> Option<u32> {
        let mut lasts: Vec<_> =
            REMOVED_ADDONS.into_iter().filter(|(flag, _)| self.is_on(flag)).map(|(_, last)| last).collect();
        if self.value("kube_network_plugin").is_some_and(|plugin| plugin.as_str() == Some("weave")) {
            lasts.push(LAST_WITH_WEAVE);
        }
        lasts.into_iter().min()
    }

    fn oldest_possible(self, installer: &Installer) -> u32 {
        let inventory = &self.resolver.inventory;
        let mut oldest = if self.has_hyphens() {
            installer.releases[0].1
        } else if inventory.declares("k8s_cluster") || inventory.declares("k8s-cluster") {
            LAST_WITH_HYPHENS + 1
        } else {
            FIRST_TO_MAKE_THE_CLUSTER_GROUP
        };
        for (flag, first) in LATE_ADDONS {
            if self.is_on(flag) {
                oldest = oldest.max(first);
            }
        }
        oldest
    }
}
