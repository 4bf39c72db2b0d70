//! Telling an inventory from its text, even one that does not parse.

use std::collections::HashSet;
use std::path::Path;

use super::{folder, ini, vault};

fn key(line: &str) -> Option<&str> {
    line.split_once(':').map(|(key, _)| key.trim_matches(['"', '\'']))
}

fn opens_group(line: &str) -> bool {
    matches!(key(line), Some("hosts" | "children" | "vars"))
}

/// The groups that the text appears to declare.
pub fn declared_groups<'a>(path: &Path, text: &'a str) -> HashSet<&'a str> {
    let text = text.trim_start_matches('\u{feff}');
    if text.trim_start().starts_with('{') && text.contains("\"hosts\"") {
        let parts: Vec<_> = text.split('"').collect();
        return parts.windows(2).filter(|pair| pair[1].trim_start().starts_with(':')).map(|pair| pair[0]).collect();
    }
    let lines: Vec<_> = ini::significant_lines(text).collect();
    let sections = lines.iter().filter_map(|line| ini::header(line)).map(|(group, _)| group);
    let keys = lines
        .windows(2)
        .filter(|pair| opens_group(pair[1]) && folder::may_be_yaml(path))
        .filter_map(|pair| key(pair[0]));
    sections.chain(keys.filter(|key| !key.starts_with('-'))).collect()
}

pub fn is_ini(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "ini")
}

fn is_named_like_one(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.contains("hosts") || name.contains("inventory")
}

/// Whether a file that the user named can be meant as an inventory.
pub fn may_be_inventory(path: &Path, text: &str) -> bool {
    is_named_like_one(path)
        || vault::is_vaulted(text)
        || text.contains("\"_meta\"")
        || !declared_groups(path, text).is_empty()
}

/// Whether a file met in a folder is an inventory itself, and not a template, a script or a page that holds one.
pub fn stands_alone(path: &Path, text: &str) -> bool {
    const OTHER_KINDS: [&str; 20] = [
        "j2", "jinja", "jinja2", "tpl", "tftpl", "tmpl", "template", "erb", "md", "rst", "adoc", "html", "sh", "py",
        "tf", "bak", "orig", "swp", "retry", "log",
    ];
    let is_other_kind = path.extension().is_some_and(|ending| OTHER_KINDS.iter().any(|other| ending == *other));
    let lines = || ini::significant_lines(text.trim_start_matches('\u{feff}')).filter(|line| *line != "---");
    let starts_as_one = match lines().take(2).collect::<Vec<_>>()[..] {
        [first, ..] if ini::header(first).is_some() || first.starts_with('{') => true,
        [_, second] => opens_group(second),
        _ => false,
    };
    let is_template =
        || lines().any(|line| ["{%", "{{", "%{", "${", "<%"].iter().any(|opener| line.starts_with(opener)));
    let is_backup = path.as_os_str().as_encoded_bytes().ends_with(b"~");
    !is_other_kind
        && !is_backup
        && !text.starts_with("#!")
        && (starts_as_one || is_named_like_one(path))
        && !is_template()
}
