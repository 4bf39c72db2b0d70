//! The few settings of `ansible.cfg` and the environment that change how an inventory is read.
//!
//! The rules are those of Ansible's `config/base.yml` and `config/manager.py`.

use std::env;
use std::path::{Path, PathBuf};

use configparser::ini::{Ini, IniDefault};
use regex_lite::Regex;

use super::vault::file_of_identity;
use super::words::unquote;
use crate::source::{Disk, Failure};

const FILE_NAME: &str = "ansible.cfg";

/// A setting's variable of the environment, and its sections and keys in the file, the one that wins first.
struct Key(&'static str, &'static [(&'static str, &'static str)]);

const INVENTORY: Key = Key("ANSIBLE_INVENTORY", &[("defaults", "inventory")]);
const PLAYBOOK_DIR: Key = Key("ANSIBLE_PLAYBOOK_DIR", &[("defaults", "playbook_dir")]);
const HASH_BEHAVIOUR: Key = Key("ANSIBLE_HASH_BEHAVIOUR", &[("defaults", "hash_behaviour")]);
const PASSWORD_FILE: Key = Key("ANSIBLE_VAULT_PASSWORD_FILE", &[("defaults", "vault_password_file")]);
const IDENTITIES: Key = Key("ANSIBLE_VAULT_IDENTITY_LIST", &[("defaults", "vault_identity_list")]);
const IGNORED_ENDINGS: Key =
    Key("ANSIBLE_INVENTORY_IGNORE", &[("inventory", "ignore_extensions"), ("defaults", "inventory_ignore_extensions")]);
const IGNORED_PATTERNS: Key = Key(
    "ANSIBLE_INVENTORY_IGNORE_REGEX",
    &[("inventory", "ignore_patterns"), ("defaults", "inventory_ignore_patterns")],
);

const USUAL_IGNORED_ENDINGS: [&str; 13] =
    ["~", ".bak", ".swp", ".rpm", ".md", ".txt", ".rst", ".orig", ".cfg", ".retry", ".pyo", ".pyc", ".ini"];

#[derive(Debug, Default)]
pub struct AnsibleConfig {
    pub inventory: Vec<PathBuf>,
    /// The file or the variable of the environment that names the inventory.
    pub inventory_named_in: String,
    pub playbook_dir: Option<PathBuf>,
    pub vault_password_files: Vec<PathBuf>,
    pub ignored: IgnoredNames,
    pub merges_mappings: bool,
}

/// The names to skip in an inventory folder.
#[derive(Clone, Debug, Default)]
pub struct IgnoredNames {
    pub endings: Vec<String>,
    pub patterns: Vec<Regex>,
}

impl AnsibleConfig {
    /// The settings of a run of Ansible in `folder`, which is empty for the current one.
    pub fn of_a_run_in(disk: &Disk, folder: &Path) -> Result<Self, Failure> {
        let mut settings = Settings { disk, ini: Ini::new(), path: PathBuf::new(), run_in: folder };
        if let Some(path) = settings.find_file() {
            settings.ini = parse(&disk.read(&path)?.text).map_err(|fault| {
                Failure::new(format!("{}: {fault}, so Ansible would refuse the file", path.display()))
            })?;
            settings.path = path;
        }
        let inventory_named_in = match env::var_os(INVENTORY.0) {
            Some(_) => INVENTORY.0.to_owned(),
            None => settings.path.display().to_string(),
        };
        Ok(Self {
            inventory: settings.paths(&INVENTORY),
            inventory_named_in,
            playbook_dir: settings.path(&PLAYBOOK_DIR),
            vault_password_files: settings.password_files(),
            ignored: settings.ignored_names()?,
            merges_mappings: settings.get(&HASH_BEHAVIOUR).is_some_and(|setting| unquote(&setting.text) == "merge"),
        })
    }
}

/// Whether a run of Ansible in the folder takes an `ansible.cfg` from there. Anyone could have put one in a folder
/// that all may write to, so Ansible passes over that.
pub fn has_own_file(disk: &Disk, folder: &Path) -> bool {
    disk.is_file(&folder.join(FILE_NAME)) && !disk.is_world_writable(folder)
}

struct Settings<'a> {
    disk: &'a Disk,
    /// Both are empty if there is no file.
    ini: Ini,
    path: PathBuf,
    run_in: &'a Path,
}

struct Setting<'a> {
    text: String,
    /// The folder that its paths are relative to.
    folder: &'a Path,
}

impl Setting<'_> {
    fn items(&self) -> impl Iterator<Item = &str> {
        self.text.split(',').map(str::trim).filter(|item| !item.is_empty())
    }
}

impl Settings<'_> {
    fn find_file(&self) -> Option<PathBuf> {
        let here = Path::new("");
        let mut paths = Vec::new();
        if let Ok(named) = env::var("ANSIBLE_CONFIG") {
            let named = self.resolved(&named, here);
            paths.push(if self.disk.is_folder(&named) { named.join(FILE_NAME) } else { named });
        }
        if has_own_file(self.disk, self.run_in) {
            paths.push(self.run_in.join(FILE_NAME));
        }
        paths.extend(["~/.ansible.cfg", "/etc/ansible/ansible.cfg"].map(|usual| self.resolved(usual, here)));
        paths.into_iter().find(|path| self.disk.is_file(path))
    }

    fn get(&self, Key(variable, keys): &Key) -> Option<Setting<'_>> {
        if let Ok(text) = env::var(variable) {
            return Some(Setting { text, folder: Path::new("") });
        }
        let text = keys.iter().find_map(|(section, key)| self.written(section, key))?;
        Some(Setting { text: text.to_owned(), folder: self.path.parent()? })
    }

    /// To Python's parser a key may be in any case, a section may not, and every section inherits from `[DEFAULT]`.
    fn written(&self, section: &str, key: &str) -> Option<&str> {
        let sections = self.ini.get_map_ref();
        let mut entries = sections.get(section)?.iter().chain(sections.get("DEFAULT").into_iter().flatten());
        let (_, value) = entries.find(|(name, _)| name.eq_ignore_ascii_case(key))?;
        value.as_deref()
    }

    fn path(&self, key: &Key) -> Option<PathBuf> {
        let setting = self.get(key).filter(|setting| !setting.text.is_empty())?;
        Some(self.resolved(&setting.text, setting.folder))
    }

    fn paths(&self, key: &Key) -> Vec<PathBuf> {
        let Some(setting) = self.get(key) else { return Vec::new() };
        setting.items().map(|path| self.resolved(path, setting.folder)).collect()
    }

    fn list(&self, key: &Key) -> Option<Vec<String>> {
        Some(self.get(key)?.items().map(|item| unquote(item).to_owned()).collect())
    }

    fn password_files(&self) -> Vec<PathBuf> {
        let mut files = Vec::from_iter(self.path(&PASSWORD_FILE));
        for identity in self.list(&IDENTITIES).unwrap_or_default() {
            files.extend(file_of_identity(&identity).map(|file| self.resolved(file, self.run_in)));
        }
        files
    }

    fn ignored_names(&self) -> Result<IgnoredNames, Failure> {
        let endings = self.list(&IGNORED_ENDINGS).unwrap_or_else(|| USUAL_IGNORED_ENDINGS.map(String::from).into());
        let mut patterns = Vec::new();
        for pattern in self.list(&IGNORED_PATTERNS).unwrap_or_default() {
            let unusable = |error| {
                let home =
                    env::var(IGNORED_PATTERNS.0).map_or(self.path.display().to_string(), |_| IGNORED_PATTERNS.0.into());
                Failure::new(format!(
                    "{home}: nodefit cannot use the pattern {pattern} to skip inventory files: {error}"
                ))
            };
            patterns.push(Regex::new(&pattern).map_err(unusable)?);
        }
        Ok(IgnoredNames { endings, patterns })
    }

    fn resolved(&self, written: &str, folder: &Path) -> PathBuf {
        let path = expanded(written);
        match path.strip_prefix("{{CWD}}") {
            Ok(below) => self.run_in.join(below),
            Err(_) => folder.join(path),
        }
    }
}

/// Expands `~` and `$NAME`, as Ansible does in a path.
pub fn expanded(written: &str) -> PathBuf {
    let home = || env::home_dir().map(|home| home.display().to_string());
    shellexpand::full_with_context_no_errors(written, home, |name| env::var(name).ok()).into_owned().into()
}

/// The crate lets pass two faults that Python's parser refuses.
fn parse(text: &str) -> Result<Ini, String> {
    let mut dialect = IniDefault::default();
    dialect.default_section = String::new();
    dialect.case_sensitive = true;
    dialect.multiline = true;
    dialect.enable_inline_comments = false;
    let mut ini = Ini::new_from_defaults(dialect);
    let text = Vec::from_iter(text.lines().map(without_comment)).join("\n");
    ini.read(text.clone())?;
    for (section, entries) in ini.get_map_ref() {
        let is_refused = |line: &str| {
            let key = line.split(['=', ':']).next().unwrap_or(line).trim();
            entries.get(key).is_some_and(|value| section.is_empty() || (value.is_none() && key == line.trim()))
        };
        if let Some(index) = text.lines().position(is_refused) {
            let fault = if section.is_empty() { "stands before any [section]" } else { "has no `=`" };
            return Err(format!("line {} {fault}", index + 1));
        }
    }
    Ok(ini)
}

/// A `;` starts a comment only after a blank or a tab. A `#` within a line never does.
fn without_comment(line: &str) -> &str {
    let mut marks = line.match_indices(';').map(|(at, _)| at);
    let start = marks.find(|&at| at == 0 || line[..at].ends_with(char::is_whitespace));
    line[..start.unwrap_or(line.len())].trim_end()
}
