//! The one way to read the disk. An overlay can change, add and remove files, to try a fix or to check another
//! revision.

mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Cursor, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use walk::Walk;

use super::parallel::Memo;
use super::{Failure, Opened, SourceFile, limits};

/// A file, whichever link leads to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DiskId {
    Stored(file_id::FileId),
    /// Its position among the files that the overlay adds.
    Added(usize),
}

/// What a path leads to, once links are followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathKind {
    File {
        bytes: u64,
        is_executable: bool,
    },
    Folder,
    /// A pipe or a device.
    Other,
}

/// What the overlay does at a path.
#[derive(Clone, Debug)]
enum Overlaid {
    Added(Arc<[u8]>),
    Removed,
}

#[derive(Clone, Debug, Default)]
pub struct Disk {
    changed: BTreeMap<DiskId, Arc<[u8]>>,
    /// By resolved path.
    overlaid: BTreeMap<PathBuf, Overlaid>,
    /// Standard input, if it has been kept to be read again.
    stdin: Option<Arc<[u8]>>,
    /// A search asks about the same paths many times. Only what exists is kept, since a run may write to its cache.
    kinds: Memo<OsString, PathKind>,
    ids: Memo<OsString, DiskId>,
    real_paths: Memo<OsString, PathBuf>,
}

impl Disk {
    /// Gives a file other content, under each of its names.
    pub fn change(&mut self, file: DiskId, content: &[u8]) {
        self.changed.insert(file, content.into());
    }

    pub fn add(&mut self, path: &Path, content: &[u8]) {
        self.overlaid.insert(self.resolve(path), Overlaid::Added(content.into()));
    }

    pub fn remove(&mut self, path: &Path) {
        self.overlaid.insert(self.resolve(path), Overlaid::Removed);
    }

    /// Reads standard input, and keeps it for whoever opens `-` later.
    pub fn keep_stdin(&mut self) -> Result<SourceFile, Failure> {
        let (path, mut bytes) = (Path::new("-"), Vec::new());
        if self.stdin.is_some() {
            return self.read(path);
        }
        // One byte past the limit is enough to be refused.
        io::stdin().take(limits::FILE_BYTES + 1).read_to_end(&mut bytes).map_err(|error| Failure::io(path, &error))?;
        self.stdin = Some(bytes.into());
        self.read(path)
    }

    /// `-` is standard input.
    pub fn open(&self, path: &Path) -> Result<Opened, Failure> {
        if path == Path::new("-") {
            let content: Box<dyn Read> = match &self.stdin {
                Some(kept) => Box::new(Cursor::new(kept.clone())),
                None => Box::new(io::stdin()),
            };
            return Opened::new("<stdin>".to_owned(), None, content);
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
        let mut content = self.content(path, self.id(path)).map_err(|error| Failure::io(path, &error))?;
        content.read_to_end(&mut bytes).map_err(|error| Failure::io(path, &error))?;
        Ok(bytes)
    }

    fn content(&self, path: &Path, id: Option<DiskId>) -> io::Result<Box<dyn Read>> {
        if let Some(content) = id.and_then(|id| self.changed.get(&id)) {
            return Ok(Box::new(Cursor::new(content.clone())));
        }
        match self.overlaid_at(path) {
            Some(Overlaid::Added(content)) => Ok(Box::new(Cursor::new(content.clone()))),
            Some(Overlaid::Removed) => Err(ErrorKind::NotFound.into()),
            None => Ok(Box::new(File::open(path)?)),
        }
    }

    fn overlaid_at(&self, path: &Path) -> Option<&Overlaid> {
        if self.overlaid.is_empty() { None } else { self.overlaid.get(&self.resolve(path)) }
    }

    /// The added files in a folder and beneath it, by their paths from there.
    fn added_in(&self, folder: &Path) -> Vec<&Path> {
        if self.overlaid.is_empty() {
            return Vec::new();
        }
        let folder = self.resolve(folder);
        let added = self.overlaid.iter().filter(|(_, overlaid)| matches!(overlaid, Overlaid::Added(_)));
        added.filter_map(|(path, _)| path.strip_prefix(&folder).ok()).collect()
    }

    pub fn kind(&self, path: &Path) -> io::Result<PathKind> {
        match self.overlaid_at(path) {
            Some(Overlaid::Added(content)) => {
                return Ok(PathKind::File { bytes: content.len() as u64, is_executable: false });
            }
            Some(Overlaid::Removed) => return Err(ErrorKind::NotFound.into()),
            None if !self.added_in(path).is_empty() => return Ok(PathKind::Folder),
            None => {}
        }
        remembered(&self.kinds, path, || {
            let metadata = path.metadata()?;
            Ok(if metadata.is_file() {
                PathKind::File { bytes: metadata.len(), is_executable: mode(&metadata) & 0o111 != 0 }
            } else if metadata.is_dir() {
                PathKind::Folder
            } else {
                PathKind::Other
            })
        })
    }

    /// The names directly in a folder. There are none if it cannot be read.
    pub fn names_in(&self, folder: &Path) -> Vec<OsString> {
        let stored = std::fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
        let mut names: BTreeSet<_> = stored.map(|entry| entry.file_name()).collect();
        names.retain(|name| !matches!(self.overlaid_at(&folder.join(name)), Some(Overlaid::Removed)));
        names.extend(self.added_in(folder).into_iter().filter_map(|added| Some(added.iter().next()?.to_owned())));
        names.into_iter().collect()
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

    pub fn is_world_writable(&self, folder: &Path) -> bool {
        Path::new(".").join(folder).metadata().is_ok_and(|metadata| mode(&metadata) & 0o002 != 0)
    }

    /// A file's length in bytes. None for anything else.
    pub fn size(&self, path: &Path) -> Option<u64> {
        match self.kind(path) {
            Ok(PathKind::File { bytes, .. }) => Some(bytes),
            _ => None,
        }
    }

    pub fn id(&self, path: &Path) -> Option<DiskId> {
        match self.overlaid_at(path) {
            Some(Overlaid::Added(_)) => Some(DiskId::Added(self.overlaid.range(..self.resolve(path)).count())),
            Some(Overlaid::Removed) => None,
            None => remembered(&self.ids, path, || file_id::get_file_id(path).map(DiskId::Stored)).ok(),
        }
    }

    /// The absolute path without links. None if nothing is there.
    pub fn real_path(&self, path: &Path) -> Option<PathBuf> {
        if self.overlaid.is_empty() {
            return self.stored_real_path(path).ok();
        }
        if self.exists(path) { Some(self.resolve(path)) } else { None }
    }

    /// As `canonicalize` gives it, which looks at every folder on the way each time.
    fn stored_real_path(&self, path: &Path) -> io::Result<PathBuf> {
        remembered(&self.real_paths, path, || {
            let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return path.canonicalize() };
            // Joined again, since a slash at the end would hide a link.
            if folder.join(name).symlink_metadata()?.is_symlink() {
                return path.canonicalize();
            }
            Ok(self.stored_real_path(if folder == Path::new("") { Path::new(".") } else { folder })?.join(name))
        })
    }

    /// The absolute path, with links resolved as far as the path exists.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        const MOST_LINKS: usize = 40;
        if let Ok(real) = self.stored_real_path(path) {
            return real;
        }
        let mut path = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
        // A link whose target has gone still says where that was.
        for _ in 0..MOST_LINKS {
            let (Ok(target), Some(folder)) = (path.read_link(), path.parent()) else { break };
            path = folder.join(target);
        }
        for above in path.ancestors() {
            if let (Ok(real), Ok(rest)) = (self.stored_real_path(above), path.strip_prefix(above)) {
                return real.components().chain(rest.components()).collect();
            }
        }
        path
    }

    /// The path as it is if it has no link in it, and otherwise the one that it leads to.
    pub fn without_links(&self, path: &Path) -> PathBuf {
        let real = self.resolve(path);
        if self.current_folder().join(path) == real {
            return path.to_owned();
        }
        pathdiff::diff_paths(&real, self.current_folder()).filter(|_| path.is_relative()).unwrap_or(real)
    }

    /// What a pattern such as `apps/*/prod` matches in a folder, in the order of names.
    pub fn glob(&self, folder: &Path, pattern: &str) -> Result<Vec<PathBuf>, glob::PatternError> {
        let folder = PathBuf::from(glob::Pattern::escape(&folder.to_string_lossy()));
        Ok(glob::glob(&folder.join(pattern).to_string_lossy())?.flatten().collect())
    }

    pub fn is_link(&self, path: &Path) -> bool {
        path.is_symlink()
    }

    pub fn current_folder(&self) -> PathBuf {
        self.resolve(Path::new("."))
    }

    /// The nearest folder with `.git`, from a resolved path upwards.
    pub fn repository_of<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        path.ancestors().find(|folder| self.exists(&folder.join(".git")))
    }

    /// The root of a folder's repository. Without `.git` that is the current folder, or for a folder outside that, itself.
    pub fn root_of(&self, folder: &Path) -> PathBuf {
        let (folder, here) = (self.resolve(folder), self.current_folder());
        self.repository_of(&folder).unwrap_or(if folder.starts_with(&here) { &here } else { &folder }).to_owned()
    }

    /// The folder and those above it up to the root, each as it is reached from here.
    pub fn folders_up_from(&self, folder: &Path) -> Vec<PathBuf> {
        let (root, folder, here) = (self.root_of(folder), self.resolve(folder), self.current_folder());
        let within = folder.ancestors().take_while(|above| above.starts_with(&root));
        within.filter_map(|above| pathdiff::diff_paths(above, &here)).collect()
    }
}

fn remembered<V: Clone>(memo: &Memo<OsString, V>, path: &Path, ask: impl FnOnce() -> io::Result<V>) -> io::Result<V> {
    match memo.get(path.as_os_str()) {
        Some(known) => Ok(known),
        None => Ok(memo.keep(path.into(), ask()?)),
    }
}

#[cfg(unix)]
fn mode(metadata: &std::fs::Metadata) -> u32 {
    std::os::unix::fs::MetadataExt::mode(metadata)
}

#[cfg(not(unix))]
fn mode(_: &std::fs::Metadata) -> u32 {
    0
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
