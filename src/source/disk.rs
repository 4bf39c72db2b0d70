//! The one way to read the disk. An overlay can change, add and remove files, to try a fix or to check another revision.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{
    Cursor, ErrorKind, Read, {self},
};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::WalkBuilder;

use super::{Failure, Opened, SourceFile};

/// A file, whichever link leads to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DiskId {
    Stored(file_id::FileId),
    /// Its position among the files that the overlay adds.
    Added(usize),
}

/// What a path leads to, once links are followed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PathKind {
    File {
        bytes: u64,
        is_executable: bool,
    },
    Folder,
    /// A pipe or a device.
    Other,
}

/// Which entries a walk through a folder takes.
#[derive(Clone, Copy, Default)]
pub struct Walk {
    pub heeds_ignore_files: bool,
    pub skips_hidden: bool,
    pub follows_links: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Disk {
    changed: BTreeMap<DiskId, Arc<[u8]>>,
    /// By resolved path: the content of a file that is added, or None for one that is removed.
    placed: BTreeMap<PathBuf, Option<Arc<[u8]>>>,
}

impl Disk {
    /// Gives a file other content, under each of its names.
    pub fn change(&mut self, file: DiskId, content: &[u8]) {
        self.changed.insert(file, content.into());
    }

    pub fn add(&mut self, path: &Path, content: &[u8]) {
        self.placed.insert(self.resolve(path), Some(content.into()));
    }

    pub fn remove(&mut self, path: &Path) {
        self.placed.insert(self.resolve(path), None);
    }

    /// `-` is standard input.
    pub fn open(&self, path: &Path) -> Result<Opened, Failure> {
        if path == Path::new("-") {
            return Opened::new("<stdin>".to_owned(), None, Box::new(io::stdin()));
        }
        let id = if self.is_file(path) { self.id(path) } else { None };
        let content = self.content(path, id).map_err(|error| Failure::io(path, &error))?;
        Opened::new(path.display().to_string(), id.map(|id| (path.to_owned(), id)), content)
    }

    pub fn read(&self, path: &Path) -> Result<SourceFile, Failure> {
        self.open(path)?.whole()
    }

    /// For a file that need not be text, such as a password.
    pub fn read_bytes(&self, path: &Path) -> Result<Vec<u8>, Failure> {
        let mut bytes = Vec::new();
        let outcome = self.content(path, self.id(path)).and_then(|mut content| content.read_to_end(&mut bytes));
        outcome.map_err(|error| Failure::io(path, &error))?;
        Ok(bytes)
    }

    fn content(&self, path: &Path, id: Option<DiskId>) -> io::Result<Box<dyn Read>> {
        if let Some(content) = id.and_then(|id| self.changed.get(&id)) {
            return Ok(Box::new(Cursor::new(content.clone())));
        }
        match self.placed_at(path) {
            Some(Some(content)) => Ok(Box::new(Cursor::new(content.clone()))),
            Some(None) => Err(ErrorKind::NotFound.into()),
            None => Ok(Box::new(File::open(path)?)),
        }
    }

    fn placed_at(&self, path: &Path) -> Option<&Option<Arc<[u8]>>> {
        if self.placed.is_empty() { None } else { self.placed.get(&self.resolve(path)) }
    }

    /// The added files in a folder and beneath it, by their paths from there.
    fn added_in(&self, folder: &Path) -> Vec<&Path> {
        if self.placed.is_empty() {
            return Vec::new();
        }
        let folder = self.resolve(folder);
        let added = self.placed.iter().filter(|(_, content)| content.is_some());
        added.filter_map(|(path, _)| path.strip_prefix(&folder).ok()).collect()
    }

    pub fn kind(&self, path: &Path) -> io::Result<PathKind> {
        match self.placed_at(path) {
            Some(Some(content)) => return Ok(PathKind::File { bytes: content.len() as u64, is_executable: false }),
            Some(None) => return Err(ErrorKind::NotFound.into()),
            None if !self.added_in(path).is_empty() => return Ok(PathKind::Folder),
            None => {}
        }
        let metadata = path.metadata()?;
        Ok(if metadata.is_file() {
            PathKind::File { bytes: metadata.len(), is_executable: is_executable(&metadata) }
        } else if metadata.is_dir() {
            PathKind::Folder
        } else {
            PathKind::Other
        })
    }

    pub fn exists(&self, path: &Path) -> bool {
        self.kind(path).is_ok()
    }

    pub fn is_file(&self, path: &Path) -> bool {
        self.size(path).is_some()
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        matches!(self.kind(path), Ok(PathKind::Folder))
    }

    pub fn is_executable(&self, path: &Path) -> bool {
        matches!(self.kind(path), Ok(PathKind::File { is_executable: true, .. }))
    }

    /// In bytes. None unless it is a file.
    pub fn size(&self, path: &Path) -> Option<u64> {
        match self.kind(path) {
            Ok(PathKind::File { bytes, .. }) => Some(bytes),
            _ => None,
        }
    }

    pub fn id(&self, path: &Path) -> Option<DiskId> {
        match self.placed_at(path) {
            Some(Some(_)) => Some(DiskId::Added(self.placed.range(..self.resolve(path)).count())),
            Some(None) => None,
            None => file_id::get_file_id(path).ok().map(DiskId::Stored),
        }
    }

    /// The absolute path without links. None if nothing is there.
    pub fn real_path(&self, path: &Path) -> Option<PathBuf> {
        if self.placed.is_empty() { path.canonicalize().ok() } else { self.exists(path).then(|| self.resolve(path)) }
    }

    /// The absolute path, with links resolved as far as the path exists.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        let path = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
        for above in path.ancestors() {
            if let (Ok(real), Ok(rest)) = (above.canonicalize(), path.strip_prefix(above)) {
                return real.components().chain(rest.components()).collect();
            }
        }
        path
    }

    pub fn current_folder(&self) -> PathBuf {
        self.resolve(Path::new("."))
    }

    /// The nearest folder with `.git`, from a resolved path upwards.
    pub fn repository_of<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        path.ancestors().find(|folder| self.exists(&folder.join(".git")))
    }

    /// The folder itself and all that is beneath it, in the order of names. `wanted` gets each entry's name, and
    /// whether it is a folder.
    pub fn walk(
        &self,
        folder: &Path,
        walk: Walk,
        wanted: impl Fn(&str, bool) -> bool + Clone + Send + Sync + 'static,
    ) -> Box<dyn Iterator<Item = io::Result<PathBuf>> + '_> {
        let stored = stored_in(folder, walk, wanted.clone());
        if self.placed.is_empty() {
            return Box::new(stored);
        }
        let is_taken = |below: &&Path| {
            let takes = |path: &Path| {
                let name = path.file_name().map(OsStr::to_string_lossy);
                name.is_none_or(|name| !(walk.skips_hidden && name.starts_with('.')) && wanted(&name, path != *below))
            };
            below.ancestors().all(takes)
        };
        let mut entries =
            Vec::from_iter(self.added_in(folder).into_iter().filter(is_taken).map(|it| Ok(folder.join(it))));
        if folder.exists() || entries.is_empty() {
            entries.extend(stored.filter(|entry| !entry.as_ref().is_ok_and(|path| self.placed_at(path).is_some())));
        }
        entries.sort_by_cached_key(|entry| entry.as_ref().ok().cloned());
        Box::new(entries.into_iter())
    }
}

fn stored_in<F: Fn(&str, bool) -> bool + Send + Sync + 'static>(
    folder: &Path,
    walk: Walk,
    wanted: F,
) -> impl Iterator<Item = io::Result<PathBuf>> + use<F> {
    let entries = WalkBuilder::new(folder)
        .standard_filters(walk.heeds_ignore_files)
        .require_git(false)
        .git_global(false)
        .hidden(walk.skips_hidden)
        .follow_links(walk.follows_links)
        .sort_by_file_name(OsStr::cmp)
        .filter_entry(move |entry| {
            wanted(&entry.file_name().to_string_lossy(), entry.file_type().is_some_and(|kind| kind.is_dir()))
        })
        .build();
    entries.map(|entry| match entry {
        Ok(entry) => Ok(entry.into_path()),
        // The walker's error names the path again around the cause, which has it already.
        Err(error) => Err(match error.io_error() {
            Some(cause) => io::Error::new(cause.kind(), cause.to_string()),
            None => io::Error::other(error),
        }),
    })
}

#[cfg(unix)]
fn is_executable(metadata: &std::fs::Metadata) -> bool {
    use std::os::unix::fs::PermissionsExt;
    metadata.permissions().mode() & 0o111 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &std::fs::Metadata) -> bool {
    false
}

#[cfg(test)]
#[test]
fn an_overlay_changes_adds_and_removes_files() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    for name in ["a", "c", "d"] {
        std::fs::write(path(name), "stored").unwrap();
    }
    let mut disk = Disk::default();
    disk.change(disk.id(&path("a")).unwrap(), b"changed");
    disk.add(&path("b/new"), b"added");
    disk.add(&path(".hidden/new"), b"added");
    disk.remove(&path("c"));

    let entries = disk.walk(folder.path(), Walk { skips_hidden: true, ..Walk::default() }, |_, _| true).flatten();
    let files = Vec::from_iter(entries.filter(|entry| disk.is_file(entry)));
    assert_eq!(files, ["a", "b/new", "d"].map(path));
    assert_eq!(Vec::from_iter(files.iter().map(|file| disk.read(file).unwrap().text)), ["changed", "added", "stored"]);
    assert!(disk.is_folder(&path("b")) && !disk.exists(&path("c")) && disk.read(&path("c")).is_err());
    assert_eq!(disk.walk(&path("b"), Walk::default(), |_, _| true).map(Result::unwrap).count(), 1);
}
