//! Charts and bases that are in other repositories, and the folder that keeps them and the renders.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use sha2::{Digest, Sha256};

use crate::source::{Disk, own_files};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct RemoteChart {
    /// `https://…` or `oci://…`, without the chart's name; or the whole address of an archive.
    pub repository: String,
    pub name: String,
    /// Empty for the newest. In a registry it may be a digest.
    pub version: String,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct RemoteBase {
    pub repository: String,
    /// Empty for the default branch.
    pub revision: String,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remote {
    Chart(RemoteChart),
    Base(RemoteBase),
}

#[derive(Default)]
pub struct Cache {
    /// None if there is no home to keep it in.
    pub folder: Option<PathBuf>,
    /// All that has been asked for and is not there.
    missing: Mutex<BTreeSet<Remote>>,
}

impl RemoteChart {
    /// Of a URL that ends in the chart's name, or is that of its archive.
    pub fn at(url: &str, version: &str) -> Self {
        let path = without_query(url).trim_end_matches('/');
        let (repository, name) = path.rsplit_once('/').unwrap_or(("", path));
        let mut chart = Self { repository: repository.to_owned(), name: name.to_owned(), version: version.to_owned() };
        if chart.is_an_archive() {
            chart.repository = url.to_owned();
        }
        chart
    }

    pub fn is_an_archive(&self) -> bool {
        self.name.ends_with(".tgz")
    }
}

impl RemoteBase {
    /// With the folder in it that kustomize would build. None for the address of one file.
    pub fn parse(address: &str) -> Option<(Self, &str)> {
        if [".yaml", ".yml", ".json"].iter().any(|ending| without_query(address).ends_with(ending)) {
            return None;
        }
        let address = address.strip_prefix("git::").unwrap_or(address);
        let (address, query) = address.split_once('?').unwrap_or((address, ""));
        let parameter = |start| query.split('&').find_map(|pair| pair.strip_prefix(start));
        let revision = parameter("ref=").or(parameter("version=")).unwrap_or_default();
        let start = address.find("://").map_or(0, |at| at + "://".len());
        let is_like_scp = start == 0 && address.starts_with("git@");
        let (repository, inside) = address.split_at(start + repository_length(&address[start..], is_like_scp));
        let scheme = if start == 0 && !is_like_scp { "https://" } else { "" };
        let base = Self { repository: format!("{scheme}{repository}"), revision: revision.to_owned() };
        Some((base, inside.trim_matches('/')))
    }
}

fn without_query(address: &str) -> &str {
    address.split_once('?').map_or(address, |(before, _)| before)
}

/// How much of an address, after its scheme, names the repository. After kustomize's `api/internal/git/repospec.go`.
fn repository_length(address: &str, is_like_scp: bool) -> usize {
    // Azure DevOps has the repository's name after this step.
    if let Some((_, rest)) = address.split_once("/_git/") {
        return address.len() - rest.len() + rest.find('/').unwrap_or(rest.len());
    }
    if let Some(at) = address.find("//") {
        return at;
    }
    if let Some(at) = address.find(".git/") {
        return at + ".git".len();
    }
    // Without a mark, the repository is the host and two more steps. In `git@host:team/name` a colon ends the host.
    let slashes = if is_like_scp { 1 } else { 2 };
    address.match_indices('/').nth(slashes).map_or(address.len(), |(at, _)| at)
}

impl Cache {
    /// `NODEFIT_CACHE_DIR`, else `nodefit` among the user's caches.
    pub fn of_user() -> Self {
        let of = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let caches = || of("XDG_CACHE_HOME").or_else(|| Some(of("HOME")?.join(".cache")));
        Self { folder: of("NODEFIT_CACHE_DIR").or_else(|| Some(caches()?.join("nodefit"))), ..Self::default() }
    }

    /// A name is a digest, since an address may hold a token.
    fn place(&self, kind: &str, key: &str) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(kind).join(hex::encode(&Sha256::digest(key)[..20])))
    }

    pub fn place_of(&self, remote: &Remote) -> Option<PathBuf> {
        match remote {
            Remote::Chart(it) => Some(
                self.place("charts", &format!("{} {} {}", it.repository, it.name, it.version))?.with_extension("tgz"),
            ),
            Remote::Base(it) => self.place("bases", &format!("{} {}", it.repository, it.revision)),
        }
    }

    fn find(&self, remote: Remote) -> Option<PathBuf> {
        let found = self.place_of(&remote).filter(|path| path.exists());
        if found.is_none() {
            self.missing.lock().unwrap_or_else(PoisonError::into_inner).insert(remote);
        }
        found
    }

    pub fn chart(&self, chart: &RemoteChart) -> Option<PathBuf> {
        self.find(Remote::Chart(chart.clone()))
    }

    pub fn base(&self, base: RemoteBase) -> Option<PathBuf> {
        self.find(Remote::Base(base))
    }

    /// The checkout that a real path is in, if it is in one.
    pub fn base_around(&self, path: &Path) -> Option<PathBuf> {
        let bases = Disk::default().real_path(&self.folder.as_ref()?.join("bases"))?;
        Some(bases.join(path.strip_prefix(&bases).ok()?.iter().next()?))
    }

    pub fn take_missing(&self) -> BTreeSet<Remote> {
        std::mem::take(&mut self.missing.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn render(&self, key: &str) -> Option<String> {
        own_files::read(&self.place("renders", key)?)
    }

    /// A cache that cannot be written only makes the next run slower.
    pub fn keep_render(&self, key: &str, text: &str) {
        if let Some(path) = self.place("renders", key) {
            _ = own_files::replace(&path, text.as_bytes());
        }
    }
}

/// Each repository and revision is what kustomize 5.8.1 gives to `git fetch`.
#[cfg(test)]
#[test]
fn the_address_of_a_base_is_cut_as_kustomize_cuts_it() {
    let cases = [
        ("git::https://a.test/team/repo//base", "https://a.test/team/repo", "", "base"),
        ("https://a.test/org/team/_git/repo/base?ref=v1", "https://a.test/org/team/_git/repo", "v1", "base"),
        ("https://a.test/org/team/_git/repo//base?ref=v1", "https://a.test/org/team/_git/repo", "v1", "base"),
        ("https://a.test/org/team/_git/repo", "https://a.test/org/team/_git/repo", "", ""),
        ("https://a.test/team/repo/base?version=v1&ref=v2", "https://a.test/team/repo", "v2", "base"),
        ("git@a.test:team/repo/base", "git@a.test:team/repo", "", "base"),
    ];
    for (address, repository, revision, folder) in cases {
        let (base, inside) = RemoteBase::parse(address).unwrap();
        assert_eq!((&*base.repository, &*base.revision, inside), (repository, revision, folder));
    }
}
