//! What the end of a file's name in `group_vars` or `host_vars` says of whether it is meant to be read.

use std::path::Path;

use super::may_be_yaml;
use crate::source::spelling;

const READ_ENDINGS: [&str; 3] = ["yml", "yaml", "json"];
/// Endings that people give to a file of settings, and that Ansible passes over.
const MISTAKEN_ENDINGS: [&str; 8] = ["ini", "txt", "cfg", "conf", "var", "vars", "ym", "ylm"];
/// The last word of the name of a file that is kept from Ansible on purpose.
const SET_ASIDE: [&str; 20] = [
    "bak", "bk", "bkp", "backup", "copy", "default", "disabled", "dist", "example", "j2", "md", "off", "old", "orig",
    "rej", "sample", "save", "template", "tmpl", "tpl",
];

pub fn without_ending(name: &str) -> &str {
    match name.rsplit_once('.') {
        Some((stem, ending)) if READ_ENDINGS.contains(&ending) => stem,
        _ => name,
    }
}

pub fn has_mistaken_ending(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_mistaken = MISTAKEN_ENDINGS.contains(&&*ending)
        || READ_ENDINGS.contains(&&*ending)
        || spelling::is_slip(&ending, "yaml", 1);
    is_mistaken && !may_be_yaml(path)
}

pub fn is_set_aside(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let last_word = without_ending(&name).rsplit_once(['.', '_', '-']).map(|(_, word)| word);
    name.starts_with('_') || name.ends_with('~') || last_word.is_some_and(|word| SET_ASIDE.contains(&word))
}
