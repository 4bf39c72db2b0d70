//! Where a value stands: the keys above it, told from indentation so that a broken file has them too.

use super::tokens;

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
        const SECRET: [&str; 10] =
            ["data", "stringData", "binaryData", "env", "args", "command", "literals", "annotations", "edits", "user"];
        const PLACEMENT: [&str; 14] = [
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
            Self::Other => {
                SECRET.contains(&key) || lower.ends_with("env") || crate::source::secrets::is_secret_name(key)
            }
        };
        if is_secret {
            Self::Secret
        } else if PLACEMENT.iter().any(|ending| lower.ends_with(ending)) {
            Self::Placement
        } else {
            self
        }
    }
}

/// Whether the key's own value is safe to show. That says nothing of the keys beneath it.
pub fn is_harmless(key: &str) -> bool {
    const NAMES: [&str; 19] = [
        "name",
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
        "storage",
        "accessModes",
        "provisioner",
        "claimName",
        "volumeName",
        "nodeName",
        "ansible_host",
        "ansible_connection",
    ];
    const ENDINGS: [&str; 17] = [
        "ansible_user",
        "AccountName",
        "ClassName",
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

/// Twice the indentation, and one more for a list's item, which may be indented no further than its key.
fn level(line: &str) -> usize {
    let text = line.trim_start();
    2 * (line.len() - text.len()) + usize::from(text.starts_with("- "))
}

fn significant<'a>(lines: impl Iterator<Item = &'a str>) -> impl Iterator<Item = &'a str> {
    lines.filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'))
}

/// The section that a line is in, and the nearest key above it. `before` is the text up to the line.
pub fn above<'a>(before: &'a str, line: &str) -> (Section, &'a str) {
    let (mut keys, mut inner) = (Vec::new(), level(line));
    for earlier in significant(before.rsplit(['\n', '\r'])) {
        if inner == 0 {
            break;
        }
        let key_at = earlier.len() - earlier.trim_start_matches([' ', '\t', '-']).len();
        if 2 * key_at < inner
            && let Some((key, value_at)) = tokens::yaml_key(earlier, key_at)
        {
            let is_whole_value = earlier[value_at..].split('#').next().is_some_and(|rest| rest.trim().len() <= 2);
            // A flow collection that goes on from there has keys of its own, which are not looked for.
            keys.push(if is_whole_value || Section::Other.under(key) == Section::Secret { key } else { "" });
        }
        inner = inner.min(level(earlier));
    }
    (keys.iter().rev().fold(Section::Other, |section, key| section.under(key)), keys.first().copied().unwrap_or(""))
}

/// Whether the next line is beneath this one, which makes a lone word a key that has lost its colon.
pub fn has_children(line: &str, after: &str) -> bool {
    significant(after.split(['\n', '\r'])).next().is_some_and(|next| level(next) > level(line))
}

/// Whether the last line of the text is a part of a secret, or the key above one.
pub fn ends_in_a_secret(text: &str) -> bool {
    let Some(last) = significant(text.rsplit(['\n', '\r'])).next() else { return false };
    let (section, _) = above(&text[..last.as_ptr().addr() - text.as_ptr().addr()], last);
    let key = tokens::yaml_key(last, last.len() - last.trim_start_matches([' ', '\t', '-']).len());
    key.map_or(section, |(key, _)| section.under(key)) == Section::Secret
}
