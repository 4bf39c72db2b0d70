//! The Ansible roles that install k3s and RKE2, and the evidence that an inventory is for one of them.

use super::Distribution;
use crate::ansible::Inventory;
use crate::model::NodeCures;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Author {
    K3sIo,
    TechnoTim,
    Lablabs,
    RancherFederal,
}

pub struct Role {
    pub(super) author: Author,
    pub name: &'static str,
    pub(super) distribution: Distribution,
    /// The group of the servers, that of the agents and their parent, each with the variable that renames it.
    groups: [(&'static str, &'static str); 3],
    /// Prefixes of variables. Beside the servers' group, an inventory needs a variable with one of them, if there are
    /// any.
    pub marks: &'static [&'static str],
    /// Whether the parent group does as well as a mark.
    pub is_told_by_parent: bool,
    pub(super) version_variables: &'static [&'static str],
    /// Those that give nodes their labels and taints, or turn add-ons off.
    pub(super) node_variables: &'static [&'static str],
    pub(super) cures: NodeCures,
}

const K3S_IO: Role = Role {
    author: Author::K3sIo,
    name: "k3s-io/k3s-ansible",
    distribution: Distribution::K3s,
    groups: [("server", "server_group"), ("agent", "agent_group"), ("k3s_cluster", "")],
    marks: &["k3s_version"],
    is_told_by_parent: true,
    version_variables: &["k3s_version"],
    node_variables: &["extra_server_args", "extra_agent_args", "server_config_yaml", "agent_config_yaml"],
    cures: NodeCures { label_home: "a `--node-label` in `extra_agent_args`", untaint: None },
};

/// The first that fits is taken.
pub static ROLES: [Role; 5] = [
    Role {
        author: Author::Lablabs,
        name: "lablabs/ansible-role-rke2",
        distribution: Distribution::Rke2,
        groups: [
            ("masters", "rke2_servers_group_name"),
            ("workers", "rke2_agents_group_name"),
            ("k8s_cluster", "rke2_cluster_group_name"),
        ],
        marks: &["rke2_"],
        is_told_by_parent: false,
        version_variables: &["rke2_version"],
        node_variables: &[
            "k8s_node_label",
            "rke2_server_node_taints",
            "rke2_agent_node_taints",
            "rke2_server_options",
            "rke2_agent_options",
            "rke2_disable",
            "rke2_ingress_controller",
        ],
        cures: NodeCures { label_home: "the `k8s_node_label` of a host or a group", untaint: None },
    },
    Role {
        author: Author::RancherFederal,
        name: "rancherfederal/rke2-ansible",
        distribution: Distribution::Rke2,
        groups: [("rke2_servers", ""), ("rke2_agents", ""), ("rke2_cluster", "")],
        marks: &[],
        is_told_by_parent: true,
        version_variables: &["rke2_install_version", "install_rke2_version"],
        node_variables: &["cluster_rke2_config", "group_rke2_config", "rke2_config"],
        cures: NodeCures { label_home: "`node-label` in a `host_rke2_config` or a `group_rke2_config`", untaint: None },
    },
    K3S_IO,
    Role {
        author: Author::TechnoTim,
        name: "techno-tim/k3s-ansible",
        groups: [("master", "group_name_master"), ("node", ""), ("k3s_cluster", "")],
        ..K3S_IO
    },
    // k3s-io's role had these groups until November 2023.
    Role { groups: [("master", ""), ("node", ""), ("k3s_cluster", "")], ..K3S_IO },
];

/// What tells techno-tim's inventories from the old ones of k3s-io, which have the same groups.
const OF_TECHNO_TIM: [&str; 4] = ["apiserver_endpoint", "k3s_token", "flannel_iface", "group_name_master"];
/// Another role for k3s uses `k3s_cluster` too, with these.
const OF_ANOTHER_ROLE: [&str; 4] = ["k3s_release_version", "k3s_control_node", "k3s_server", "k3s_agent"];

impl Role {
    pub fn of(inventory: &Inventory) -> Option<&'static Self> {
        let defines = |name: &&str| !inventory.defined_anywhere(name).is_empty();
        if OF_ANOTHER_ROLE.iter().any(defines) {
            return None;
        }
        let fits = |role: &&Self| {
            let [servers, _, parent] = role.groups_in(inventory);
            let is_marked = |name: &str| role.marks.iter().any(|mark| name.starts_with(mark));
            let has_evidence = role.marks.is_empty()
                || (role.is_told_by_parent && inventory.declares(parent))
                || inventory.every_definition().any(|definitions| is_marked(&definitions[0].name));
            inventory.declares(servers)
                && has_evidence
                && (role.author != Author::TechnoTim || OF_TECHNO_TIM.iter().any(defines))
        };
        ROLES.iter().find(fits)
    }

    /// Its name, and what tells it.
    pub fn evidence(&self) -> String {
        let [servers, _, parent] = self.usual_groups();
        match self.marks.first() {
            None => format!("{} by [{servers}]", self.name),
            Some(_) if self.is_told_by_parent => format!("{} by [{servers}] with [{parent}]", self.name),
            Some(mark) => format!("{} by [{servers}] with a variable `{mark}…`", self.name),
        }
    }

    /// Those of the servers, the agents and their parent, unless the inventory renames them.
    pub fn usual_groups(&self) -> [&'static str; 3] {
        self.groups.map(|(name, _)| name)
    }

    pub(super) fn groups_in<'a>(&self, inventory: &'a Inventory) -> [&'a str; 3] {
        self.groups.map(|(name, variable)| {
            let renamed = inventory.defined_anywhere(variable).last().and_then(|definition| definition.value.as_str());
            renamed.unwrap_or(name)
        })
    }
}
