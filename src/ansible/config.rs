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
    /// The file or the variable of the environment that names the inventory.
    pub inventory_named_in: String,
    pub vault_password_file: Option<PathBuf>,
    /// Endings of the names to skip in an inventory folder.
    pub ignored_endings: Vec<String>,
    pub merges_mappings: bool,
}

impl AnsibleConfig {
    pub fn find(disk: &Disk) -> Result<Self, Failure> {
        let file = ConfigFile::find(disk)?;
        let inventory = match file.setting("ANSIBLE_INVENTORY", "inventory") {
            Some(setting) => setting.items().map(|path| resolved(path, setting.folder)).collect(),
            None => Vec::new(),
        };
        let inventory_named_in = match env::var_os("ANSIBLE_INVENTORY") {
            Some(_) => "ANSIBLE_INVENTORY".to_owned(),
            None => file.name.clone(),
        };
        let vault_password_file = file
            .setting("ANSIBLE_VAULT_PASSWORD_FILE", "vault_password_file")
            .map(|setting| resolved(&setting.text, setting.folder));
        let ignored_endings = match file.setting("ANSIBLE_INVENTORY_IGNORE", "inventory_ignore_extensions") {
            Some(setting) => setting.items().map(String::from).collect(),
            None => IGNORED_ENDINGS.map(String::from).into(),
        };
        let merges_mappings =
            file.setting("ANSIBLE_HASH_BEHAVIOUR", "hash_behaviour").is_some_and(|setting| setting.text == "merge");
        Ok(Self { inventory, inventory_named_in, vault_password_file, ignored_endings, merges_mappings })
    }
}

/// `ansible.cfg`; empty if there is none.
#[derive(Default)]
struct ConfigFile {
    ini: Ini,
    name: String,
    folder: PathBuf,
}

struct Setting<'a> {
    text: String,
    /// The folder that its paths are relative to.
    folder: &'a Path,
}

impl ConfigFile {
    fn find(disk: &Disk) -> Result<Self, Failure> {
        let mut paths = Vec::new();
        if let Some(named) = env::var_os("ANSIBLE_CONFIG").map(PathBuf::from) {
            paths.push(if disk.is_folder(&named) { named.join("ansible.cfg") } else { named });
        }
        for usual in ["ansible.cfg", "~/.ansible.cfg", "/etc/ansible/ansible.cfg"] {
            paths.push(resolved(usual, Path::new("")));
        }
        let Some(path) = paths.iter().find(|path| disk.is_file(path)) else { return Ok(Self::default()) };
        let folder = path.parent().unwrap_or(Path::new(""));
        Ok(Self { ini: parse(disk, path)?, name: path.display().to_string(), folder: folder.to_owned() })
    }

    /// The environment's `variable`, or else the file's `key`. None if the one in force is empty.
    fn setting(&self, variable: &str, key: &str) -> Option<Setting<'_>> {
        let setting = match env::var(variable) {
            Ok(text) => Setting { text, folder: Path::new("") },
            Err(_) => {
                let written = self.ini.get_from(Some("defaults"), key)?;
                let (before_comment, _) = written.split_once(" ;").unwrap_or((written, ""));
                Setting { text: before_comment.trim().to_owned(), folder: &self.folder }
            }
        };
        if setting.text.is_empty() { None } else { Some(setting) }
    }
}

impl Setting<'_> {
    fn items(&self) -> impl Iterator<Item = &str> {
        self.text.split(',').map(str::trim).filter(|item| !item.is_empty())
    }
}

fn parse(disk: &Disk, path: &Path) -> Result<Ini, Failure> {
    let options =
        ParseOption { enabled_escape: false, enabled_indented_mutiline_value: true, ..ParseOption::default() };
    Ini::load_from_str_opt(&disk.read(path)?.text, options)
        .map_err(|error| Failure::new(format!("{}:{}:{}: {}", path.display(), error.line, error.col, error.msg)))
}

fn resolved(path: &str, folder: &Path) -> PathBuf {
    if let Some(in_home) = path.strip_prefix("~/").or(path.strip_prefix("$HOME/"))
        && let Some(home) = env::home_dir()
    {
        return home.join(in_home);
    }
    folder.join(path)
}
