//! The few settings of `ansible.cfg` and the environment that change how an inventory is read.

use std::env;
use std::path::{Path, PathBuf};

use ini::{Ini, ParseOption};

use crate::source::{Disk, Failure};

const IGNORED_ENDINGS: [&str; 13] =
    ["~", ".bak", ".swp", ".rpm", ".md", ".txt", ".rst", ".orig", ".cfg", ".retry", ".pyo", ".pyc", ".ini"];

#[derive(Debug)]
pub struct AnsibleConfig {
    pub inventory: Vec<PathBuf>,
    pub vault_password_file: Option<PathBuf>,
    /// Endings of the names to skip in an inventory folder.
    pub ignored_endings: Vec<String>,
    pub merges_mappings: bool,
}

impl AnsibleConfig {
    pub fn find(disk: &Disk) -> Result<Self, Failure> {
        let named = env::var_os("ANSIBLE_CONFIG").map(PathBuf::from);
        let named = named.map(|path| if disk.is_folder(&path) { path.join("ansible.cfg") } else { path });
        let usual =
            ["ansible.cfg", "~/.ansible.cfg", "/etc/ansible/ansible.cfg"].map(|path| resolved(path, Path::new("")));
        let path = named.into_iter().chain(usual).find(|path| disk.is_file(path));
        let file = path.as_deref().map(|path| parse(disk, path)).transpose()?.unwrap_or_default();
        let folder = path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));

        // A setting, and the folder that its paths are relative to.
        let setting = |variable: &str, key: &str| {
            let in_file = || {
                file.get_from(Some("defaults"), key)?.split(" ;").next().map(|text| (text.trim().to_owned(), folder))
            };
            env::var(variable)
                .ok()
                .map(|text| (text, Path::new("")))
                .or_else(in_file)
                .filter(|(text, _)| !text.is_empty())
        };
        let list = |text: &str| {
            text.split(',').map(str::trim).filter(|item| !item.is_empty()).map(String::from).collect::<Vec<_>>()
        };
        Ok(Self {
            inventory: setting("ANSIBLE_INVENTORY", "inventory")
                .map(|(text, folder)| list(&text).iter().map(|path| resolved(path, folder)).collect())
                .unwrap_or_default(),
            vault_password_file: setting("ANSIBLE_VAULT_PASSWORD_FILE", "vault_password_file")
                .map(|(path, folder)| resolved(&path, folder)),
            ignored_endings: setting("ANSIBLE_INVENTORY_IGNORE", "inventory_ignore_extensions")
                .map_or_else(|| IGNORED_ENDINGS.map(String::from).into(), |(text, _)| list(&text)),
            merges_mappings: setting("ANSIBLE_HASH_BEHAVIOUR", "hash_behaviour")
                .is_some_and(|(text, _)| text == "merge"),
        })
    }
}

fn parse(disk: &Disk, path: &Path) -> Result<Ini, Failure> {
    let options =
        ParseOption { enabled_escape: false, enabled_indented_mutiline_value: true, ..ParseOption::default() };
    Ini::load_from_str_opt(&disk.read(path)?.text, options)
        .map_err(|error| Failure::new(format!("{}:{}:{}: {}", path.display(), error.line, error.col, error.msg)))
}

fn resolved(path: &str, folder: &Path) -> PathBuf {
    let in_home = ["~/", "$HOME/"].iter().find_map(|prefix| path.strip_prefix(prefix));
    in_home.zip(env::home_dir()).map_or_else(|| folder.join(path), |(rest, home)| home.join(rest))
}
