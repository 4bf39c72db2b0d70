//! What a key's name says of the values under it.

use crate::source::secrets::is_secret_name;

/// What the keys above a value say of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Section {
    #[default]
    Other,
    /// Labels, selectors, taints or sizes.
    Placement,
    /// A Secret's data, a container's environment, and the like.
    Secret,
}

impl Section {
    /// The section of the value of `key`, where that key is in this one.
    pub fn under(self, key: &str) -> Self {
        const SECRET_KEYS: [&str; 10] =
            ["data", "stringData", "binaryData", "env", "args", "command", "literals", "annotations", "edits", "user"];
        const PLACEMENT_ENDINGS: [&str; 14] = [
            "selector",
            "selectors",
            "labels",
            "taints",
            "tolerations",
            "affinity",
            "constraints",
            "topologies",
            "node_groups",
            "requests",
            "limits",
            "allocatable",
            "capacity",
            "overhead",
        ];
        let lower = key.to_ascii_lowercase();
        let is_secret = match self {
            Self::Secret => true,
            Self::Placement => matches!(key, "env" | "edits"),
            Self::Other => SECRET_KEYS.contains(&key) || lower.ends_with("env") || is_secret_name(key),
        };
        if is_secret {
            Self::Secret
        } else if key == "hard" || PLACEMENT_ENDINGS.iter().any(|ending| lower.ends_with(ending)) {
            Self::Placement
        } else {
            self
        }
    }
}

/// Whether the key's own value is safe to show. That says nothing of the keys beneath it.
pub fn is_harmless(key: &str) -> bool {
    const NAMES: [&str; 37] = [
        "name",
        "op",
        "role",
        "namespace",
        "kind",
        "image",
        "path",
        "ip",
        "port",
        "cpu",
        "memory",
        "size",
        "count",
        "members",
        "instances",
        "storage",
        "accessModes",
        "provisioner",
        "claimName",
        "volumeName",
        "nodeName",
        "type",
        "uid",
        "class",
        "chart",
        "behavior",
        "scopes",
        "minAvailable",
        "maxUnavailable",
        "maxSurge",
        "parallelism",
        "completions",
        "runAsUser",
        "procMount",
        "drop",
        "ansible_host",
        "ansible_connection",
    ];
    const ENDINGS: [&str; 20] = [
        "ansible_user",
        "AccountName",
        "ClassName",
        "Count",
        "Replicas",
        "_mode",
        "Seconds",
        "Mode",
        "Policy",
        "Port",
        "Version",
        "_ip",
        "_member_name",
        "_port",
        "_release",
        "_type",
        "_version",
        "hostname",
        "node_group_name",
        "replicas",
    ];
    NAMES.contains(&key) || ENDINGS.iter().any(|ending| key.ends_with(ending))
}
