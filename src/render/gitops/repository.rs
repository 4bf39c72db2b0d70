//! The repository that is being checked, and whether a source is that one.

use std::path::{Component, Path, PathBuf};

use configparser::ini::Ini;

use super::unread;
use crate::source::{Disk, Unknown, Value};

pub const CHECK_IT_THERE: &str = "check that repository too, or pipe in what it builds";

pub struct Repository {
    /// As it is reached from here.
    pub root: PathBuf,
    pub real: PathBuf,
    /// As `address_of` gives them.
    remotes: Vec<String>,
}

impl Repository {
    pub fn of(disk: &Disk, near: &Path) -> Self {
        let (real, here) = (disk.root_of(near), disk.current_folder());
        let root = pathdiff::diff_paths(&real, &here).filter(|_| here.starts_with(&real) || real.starts_with(&here));
        Self { root: root.unwrap_or_else(|| real.clone()), remotes: remotes(disk, &real).unwrap_or_default(), real }
    }

    /// Without a remote, any URL may be its own.
    pub fn refuse_another(&self, url: Option<&Value>) -> Result<(), Unknown> {
        let Some(url) = url.filter(|_| !self.remotes.is_empty()) else { return Ok(()) };
        let text = url.known().map_err(|why| Unknown::clone(&why))?.as_str().unwrap_or_default();
        if self.remotes.contains(&address_of(text)) {
            return Ok(());
        }
        let remedy = format!("{CHECK_IT_THERE}; if it is this one, add its URL with `git remote add`");
        Err(unread("the URL of its source is none of this repository's git remotes", url, &remedy))
    }

    /// What a source's `path` names, as it is reached from here.
    pub fn locate(&self, disk: &Disk, path: &Value) -> Result<PathBuf, Unknown> {
        const REMEDY: &str = "give a path from the repository's root";
        let written = Path::new(path.as_str().ok_or_else(|| unread("its path is not a string", path, REMEDY))?);
        let steps = written.components().filter(|step| matches!(step, Component::Normal(_) | Component::ParentDir));
        let folder: PathBuf = self.root.components().chain(steps).collect();
        if !disk.resolve(&folder).starts_with(&self.real) {
            return Err(Unknown::new("its path leads out of the repository", path.span).remedy(REMEDY));
        }
        Ok(folder)
    }
}

/// Read from git's own file, since checking runs no program. A work tree's `.git` says where that is.
fn remotes(disk: &Disk, root: &Path) -> Option<Vec<String>> {
    let read = |path: &Path| disk.read(path).ok().filter(|_| disk.is_file(path)).map(|file| file.text);
    let mut folder = root.join(".git");
    if disk.is_file(&folder) {
        folder = root.join(read(&folder)?.strip_prefix("gitdir:")?.trim());
        folder = folder.join(read(&folder.join("commondir")).unwrap_or_default().trim());
    }
    let sections = Ini::new().read(read(&folder.join("config"))?).ok()?;
    let remotes = sections.into_iter().filter(|(name, _)| name.starts_with("remote "));
    Some(remotes.filter_map(|(_, mut settings)| Some(address_of(&settings.remove("url")??))).collect())
}

/// `host/owner/name`, whichever way it is reached.
fn address_of(url: &str) -> String {
    let url = url.trim().trim_matches('"').to_lowercase();
    let rest = url.split_once("://").map_or(url.replacen(':', "/", 1), |(_, rest)| rest.to_owned());
    let (authority, path) = rest.split_once('/').unwrap_or((&rest, ""));
    let host = authority.rsplit('@').next().and_then(|host| host.split(':').next()).unwrap_or_default();
    format!("{}/{}", host.trim_start_matches("ssh."), path.trim_matches('/').trim_end_matches(".git"))
}
