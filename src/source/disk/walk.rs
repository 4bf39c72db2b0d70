//! Lists what is beneath a folder, with the overlay's files added and removed.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use super::Disk;

/// Which entries a walk through a folder takes.
#[derive(Clone, Copy, Default)]
pub struct Walk {
    /// The `.gitignore` files of the repository, and none from outside it.
    pub heeds_ignore_files: bool,
    pub skips_hidden: bool,
    pub follows_links: bool,
}

impl Disk {
    /// The folder itself and all that is beneath it, in the order of names. `wanted` gets each entry's name, and
    /// whether it is a folder.
    pub fn walk(
        &self,
        folder: &Path,
        walk: Walk,
        wanted: impl Fn(&str, bool) -> bool + Clone + Send + Sync + 'static,
    ) -> Box<dyn Iterator<Item = io::Result<PathBuf>> + '_> {
        let is_in_a_repository = walk.heeds_ignore_files && self.repository_of(&self.resolve(folder)).is_some();
        let stored = stored_in(folder, walk, is_in_a_repository, wanted.clone());
        if self.overlaid.is_empty() {
            return Box::new(stored);
        }
        let mut entries = Vec::new();
        for added in self.added_in(folder) {
            if is_reached(added, walk, &wanted) {
                entries.push(Ok(folder.join(added)));
            }
        }
        let is_only_in_overlay = !folder.exists() && !entries.is_empty();
        if !is_only_in_overlay {
            entries.extend(stored.filter(|entry| !entry.as_ref().is_ok_and(|path| self.overlaid_at(path).is_some())));
        }
        entries.sort_by_cached_key(|entry| entry.as_ref().ok().cloned());
        Box::new(entries.into_iter())
    }
}

/// Whether a walk takes a file and each folder on the way to it. The path is relative to where the walk starts.
fn is_reached(file: &Path, walk: Walk, wanted: &impl Fn(&str, bool) -> bool) -> bool {
    for path in file.ancestors() {
        let Some(name) = path.file_name().map(OsStr::to_string_lossy) else { continue };
        let is_folder = path != file;
        if (walk.skips_hidden && name.starts_with('.')) || !wanted(&name, is_folder) {
            return false;
        }
    }
    true
}

fn stored_in<F: Fn(&str, bool) -> bool + Send + Sync + 'static>(
    folder: &Path,
    walk: Walk,
    is_in_a_repository: bool,
    wanted: F,
) -> impl Iterator<Item = io::Result<PathBuf>> + use<F> {
    let entries = WalkBuilder::new(folder)
        .standard_filters(false)
        .git_ignore(walk.heeds_ignore_files)
        // With git required, the look at the folders above stops at the repository's root.
        .require_git(is_in_a_repository)
        .parents(is_in_a_repository)
        .hidden(walk.skips_hidden)
        .follow_links(walk.follows_links)
        .sort_by_file_name(OsStr::cmp)
        .filter_entry(move |entry| {
            wanted(&entry.file_name().to_string_lossy(), entry.file_type().is_some_and(|kind| kind.is_dir()))
        })
        .build();
    entries.map(|entry| entry.map(ignore::DirEntry::into_path).map_err(cause_of))
}

/// The walker's error names the path again around the cause, which has it already.
fn cause_of(error: ignore::Error) -> io::Error {
    match error.io_error() {
        Some(cause) => io::Error::new(cause.kind(), cause.to_string()),
        None => io::Error::other(error),
    }
}
