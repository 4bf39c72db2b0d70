//! The files that a search of a folder takes in.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use foldhash::HashSet;
use serde::Deserialize;

use crate::check::changed::Changed;
use crate::kube::{Object, Unread};
use crate::source::{Disk, Unknown, Walk};

/// Ansible finds the first two from an inventory, and the rest hold no one's files.
const PASSED_OVER: [&str; 5] = ["group_vars", "host_vars", ".git", ".hg", ".svn"];

const WITHOUT_IGNORED: Walk = Walk { heeds_ignore_files: true, skips_hidden: false, follows_links: false };

static CHECKOUTS: LazyLock<Vec<Checkout>> = LazyLock::new(|| {
    serde_json::from_str(include_str!(concat!(env!("OUT_DIR"), "/checkouts.json"))).expect("every search loads these")
});

/// A copy of an installer, as `schemas/checkouts.yaml` explains it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Checkout {
    signs: Vec<String>,
    own: Vec<String>,
    samples: Vec<String>,
}

#[derive(Default)]
pub struct Listing {
    pub files: BTreeSet<PathBuf>,
    /// What stands for each folder that was not entered.
    pub unread: Vec<Object>,
    folders: Vec<PathBuf>,
    links_to_folders: Vec<PathBuf>,
}

impl Listing {
    pub fn of(disk: &Disk, root: &Path, changed: Option<&Changed>) -> Self {
        let mut listing = Self::default();
        listing.add(disk, root, WITHOUT_IGNORED);
        if let Some(changed) = changed {
            listing.add_ignored(disk, root, changed);
        }
        listing.follow_links(disk, root);
        listing.drop_installers_files(disk, changed);
        listing
    }

    fn add(&mut self, disk: &Disk, folder: &Path, walk: Walk) {
        for entry in disk.walk(folder, walk, |name, _| !PASSED_OVER.contains(&name)) {
            let path = match entry {
                Ok(path) => path,
                Err(error) => {
                    let why = Unknown::new(format!("not all of it can be listed: {error}"), None);
                    let why = why.remedy("allow it to be read, or put it in .gitignore");
                    self.unread.push(Unread::Folder.object(&folder.display().to_string(), why));
                    continue;
                }
            };
            let shown = path.strip_prefix(".").unwrap_or(&path).to_owned();
            if disk.is_file(&shown) || (!disk.exists(&path) && disk.is_link(&path)) {
                self.files.insert(shown);
            } else if disk.is_folder(&path) && path != folder && disk.is_link(&path) {
                self.links_to_folders.push(shown);
            } else if disk.is_folder(&path) {
                self.folders.push(shown);
            }
        }
    }

    /// A file that is being committed is in the repository, whatever `.gitignore` says. So are those that it works with.
    fn add_ignored(&mut self, disk: &Disk, root: &Path, changed: &Changed) {
        let real_root = disk.resolve(root);
        let root = root.strip_prefix(".").unwrap_or(root);
        for file in changed.as_named() {
            let Ok(below) = file.strip_prefix(&real_root) else { continue };
            let path = root.join(below);
            let is_passed_over = |folder: &Path| PASSED_OVER.iter().any(|name| folder.ends_with(name));
            let unlisted_folders =
                path.ancestors().skip(1).take_while(|folder| !self.folders.iter().any(|known| known == folder));
            let Some(ignored) = unlisted_folders.last() else {
                // Its folder is listed, so at most the file itself is ignored.
                if disk.is_file(&path) {
                    self.files.insert(path);
                }
                continue;
            };
            if is_passed_over(ignored) || !disk.is_folder(ignored) {
                continue;
            }
            // `inventory/*` ignores the folders beside it too, and those may link to the file.
            let above = ignored.parent().filter(|above| *above != root);
            self.add(disk, above.unwrap_or(ignored), Walk::default());
        }
    }

    /// A link is followed within the repository, unless its folder has been listed by another name.
    fn follow_links(&mut self, disk: &Disk, root: &Path) {
        if self.links_to_folders.is_empty() {
            return;
        }
        let (real_root, repository) = (disk.resolve(root), disk.root_of(root));
        let mut listed = HashSet::default();
        let mut counted = 0;
        while let Some(link) = self.links_to_folders.pop() {
            listed.extend(self.folders[counted..].iter().map(|folder| disk.resolve(folder)));
            counted = self.folders.len();
            let real = disk.resolve(&link);
            if listed.contains(&real) || real_root.starts_with(&real) {
                continue;
            }
            if real.starts_with(&repository) {
                self.add(disk, &link, WITHOUT_IGNORED);
            } else {
                let why = Unknown::new("it is a link that leads out of the repository", None);
                self.unread.push(
                    Unread::Folder.object(&link.display().to_string(), why.remedy("name it to have it searched")),
                );
            }
        }
    }

    /// A copy of an installer has templates, tests and samples, which are no cluster of the user's.
    fn drop_installers_files(&mut self, disk: &Disk, changed: Option<&Changed>) {
        for checkout in &*CHECKOUTS {
            for sign in &checkout.signs {
                for marked in self.folders.iter().filter(|folder| folder.ends_with(sign)) {
                    let Some(top) = marked.ancestors().nth(Path::new(sign).components().count()) else { continue };
                    let mut its: Vec<_> = checkout.own.iter().map(|own| top.join(own)).collect();
                    let samples =
                        checkout.samples.iter().flat_map(|pattern| disk.glob(top, pattern).unwrap_or_default());
                    its.extend(samples.filter(|sample| changed.is_none_or(|changed| !changed.has_any_in(sample))));
                    self.files.retain(|file| !its.iter().any(|path| file.starts_with(path)));
                }
            }
        }
    }
}
