//! Which targets of `nodefit.toml` a running play is for, and whether its inventory stands for theirs.

use std::path::{Path, PathBuf};

use super::Request;
use crate::ansible::RunningPlay;
use crate::installer::playbook::{INSTALLERS, Installer};
use crate::source::Disk;

/// False for a play on `localhost` alone, which is checked as a command line without `-i` is.
pub fn has_an_inventory(disk: &Disk, play: &RunningPlay) -> bool {
    !play.inventories(disk).is_empty() || is_of_an_installer(play)
}

fn is_of_an_installer(play: &RunningPlay) -> bool {
    INSTALLERS.iter().flat_map(Installer::all_groups).any(|group| play.has_group(group))
}

/// Whether a target's `inventories`, or else its `paths`, name the play's inventory. Either may name a folder where the other names the file in it.
pub fn is_named_by(disk: &Disk, play: &RunningPlay, inventories: &[PathBuf], paths: &[PathBuf]) -> bool {
    let sources: Vec<_> = play.inventories(disk).iter().map(|source| disk.resolve(source)).collect();
    let is_the_plays = |path: &PathBuf| {
        let path = disk.resolve(path);
        sources.iter().any(|source| source.starts_with(&path) || path.starts_with(source))
    };
    if inventories.is_empty() { paths.iter().any(is_the_plays) } else { inventories.iter().all(is_the_plays) }
}

/// Puts the play's inventory in the place of the request's, unless the play is for other hosts than the cluster's.
pub fn applied(disk: &Disk, mut request: Request) -> Request {
    let Some(play) = request.play.clone() else { return request };
    let stands_in = match request.target {
        Some(_) => is_of_an_installer(&play) || is_named_by(disk, &play, &request.inventories, &request.paths),
        None => has_an_inventory(disk, &play),
    };
    if !stands_in {
        request.play = None;
        request.extra_variables.extend(play.extra_flags_to_read_again(disk).cloned());
        return request;
    }
    request.inventories = play.inventories(disk);
    if request.target.is_some() {
        let is_part_of_it =
            |path: &Path| request.inventories.iter().any(|source| disk.resolve(path).starts_with(disk.resolve(source)));
        request.paths.retain(|path| !is_part_of_it(path));
    }
    if request.inventories.is_empty() {
        request.inventories.push("the play".into());
    }
    request
}
